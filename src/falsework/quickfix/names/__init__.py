"""Edits for names that do not exist. Their weights are chances."""

import ast
import re

from falsework.quickfix import library
from falsework.quickfix.edit import Edit
from falsework.quickfix.edit_sites import ParsedProgram
from falsework.quickfix.names.attributes import for_attribute
from falsework.quickfix.names.variables import for_import, for_name

_UNKNOWN = re.compile(r"NameError: .*?'(\w+)'|UnboundLocalError: .*?'(\w+)'")
_NO_ATTRIBUTE = re.compile(r"AttributeError: .*?'([\w.]+)'.* has no attribute '(\w+)'")
_NO_IMPORT = re.compile(r"(?:ImportError|ModuleNotFoundError): .*?'([\w.]+)'(?: from '([\w.]+)')?")


def is_about_a_name(error: str) -> bool:
    if "'NoneType'" in error:
        return False
    return any(pattern.match(error) for pattern in (_UNKNOWN, _NO_ATTRIBUTE, _NO_IMPORT))


def is_defined_nowhere(source: ParsedProgram, error: str) -> bool:
    """Return whether no scope has the name that the error misses.

    If one has it, the fault may be one of order or of indentation.
    """
    match = _UNKNOWN.match(error)
    if match is None:
        return bool(_NO_IMPORT.match(error))
    return all((match[1] or match[2]) not in scope.bound for scope in set(source.scopes.values()))


def name_edits(source: ParsedProgram, error: str, line: int | None) -> list[Edit]:
    """Return the edits for the missing name, attribute or import that an error reports."""
    if match := _UNKNOWN.match(error):
        return list(for_name(source, match[1] or match[2], line))
    if match := _NO_ATTRIBUTE.match(error):
        return list(for_attribute(source, match[1], match[2], line))
    if match := _NO_IMPORT.match(error):
        return list(for_import(source, match[1], match[2], line))
    return []


def undefined_names(source: ParsedProgram) -> list[ast.Name]:
    """Return the uses of names that nothing defines, whether or not a test reaches them."""
    if re.search(r"\bimport +\*|\b(exec|globals)\(", source.code):
        return []
    return [
        node
        for node in source.nodes
        if isinstance(node, ast.Name)
        and source.scopes[node].owner(node.id) is None
        and not library.may_be_provided(node.id)
    ]
