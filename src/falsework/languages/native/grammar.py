"""Parsing with tree-sitter, which is imported on first use to keep start-up short."""

import importlib
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from falsework.core.behaviour import Diagnostic
from falsework.languages.native.lexer import joined, word_set

if TYPE_CHECKING:
    from tree_sitter import Language, Node

_NAMES = ("identifier", "field_identifier", "type_identifier")
_BINDERS = word_set(
    "variable_declarator formal_parameter catch_formal_parameter enhanced_for_statement "
    "method_declaration class_declaration record_declaration class_specifier "
    "struct_specifier alias_declaration"
)
_LISTS_OF_NAMES = ("structured_binding_declarator", "inferred_parameters", "reference_declarator")


def first_error(language: str, code: str) -> Diagnostic | None:
    """Return the first place at which the grammar fails."""
    node = parse(language, code)
    if not node.has_error:
        return None
    while not node.is_missing:
        faulty = next((child for child in node.children if child.has_error), None)
        if faulty is None:
            break
        node = faulty
    row, column = node.start_point
    if node.is_missing:
        return Diagnostic(f"expected '{node.type}'", row + 1, column + 1)
    near = _text(node).partition("\n")[0][:40]
    return Diagnostic(f"syntax error near '{near}'", row + 1, column + 1)


def bound_names(language: str, code: str) -> set[str]:
    """Return the names of the variables, functions and classes that the code declares."""
    return {_text(node) for node in _declared(parse(language, code))}


@lru_cache(maxsize=1024)
def declared_name(language: str, words: Sequence[str]) -> str | None:
    """Return the name that one parameter or field declares: empty if none, None if unreadable."""
    before, after = ("void f(", ") {}") if language == "c" else ("class A { void f(", ") {} };")
    root = parse(language, before + joined(words) + after)
    if root.has_error:
        return None
    inside = (node for node in _declared(root) if node.start_byte >= len(before))
    # The tag in `struct node* head` is declared too.
    return next((_text(node) for node in inside if node.type != "type_identifier"), "")


def _declared(root: "Node") -> Iterator["Node"]:
    """Yield the node of each name that is declared under `root`."""
    stack = [root]
    while stack:
        node = stack.pop()
        children = node.named_children
        stack += reversed(children)
        named = node.children_by_field_name("declarator")
        if node.type in _BINDERS:
            named += node.children_by_field_name("name")
        elif node.type == "lambda_expression":
            named += node.children_by_field_name("parameters")
        elif node.type in _LISTS_OF_NAMES:
            named += children
        yield from (child for child in named if child.type in _NAMES)


def _text(node: "Node") -> str:
    return (node.text or b"").decode("utf-8", "replace")


def parse(language: str, code: str) -> "Node":
    from tree_sitter import Parser

    return Parser(_grammar(language)).parse(code.encode("utf-8", "replace")).root_node


@cache
def _grammar(language: str) -> "Language":
    from tree_sitter import Language

    return Language(importlib.import_module(f"tree_sitter_{language}").language())
