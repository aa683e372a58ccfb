"""Edits that put one expression of a Python reference into the user's code.

A small model that cannot find the faulty line often writes the right expression in a solution of
its own. Borrowing it gives a fix of one line in place of a rewrite.
"""

import ast
import builtins
from difflib import SequenceMatcher

from falsework.languages.python.parser import parse
from falsework.strategies.line_edits import LineEdit

_MOST_EDITS = 20
_FIELDS = ("test", "value", "iter")


def borrowed_edits(code: str, reference: str) -> list[LineEdit]:
    """Return the edits that change least.

    Each uses only names that the code knows. Where the old expression read variables, the new one
    reads one of them: else it could pass by leaving the user's work unused.
    """
    own, other = parse(code), parse(reference)
    if own is None or other is None:
        return []
    known, rows = _names(own) | set(vars(builtins)), code.split("\n")
    donors = {_text(reference, each): _names(each) for each in _expressions(other)}
    stored = (each for each in ast.walk(own) if isinstance(each, ast.Name))
    variables = {each.id for each in stored if isinstance(each.ctx, ast.Store)}
    likeness: dict[LineEdit, float] = {}
    for place in _expressions(own):
        row, old = rows[place.lineno - 1].encode(), _text(code, place)
        before, after = row[: place.col_offset].decode(), row[place.end_col_offset :].decode()
        read = _names(place) & variables
        for donor, names in donors.items():
            fits = names <= known and (not read or bool(read & names))
            if fits and "".join(donor.split()) != "".join(old.split()):
                edit = LineEdit(row.decode().strip(), ((before + donor + after).strip(),))
                likeness[edit] = SequenceMatcher(None, old, donor).ratio()
    return sorted(likeness, key=likeness.__getitem__, reverse=True)[:_MOST_EDITS]


def _expressions(tree: ast.Module) -> list[ast.expr]:
    """Return what statements test, assign, return or loop over, where it fits one line."""
    statements = (node for node in ast.walk(tree) if isinstance(node, ast.stmt))
    parts = (getattr(statement, field, None) for statement in statements for field in _FIELDS)
    return [part for part in parts if part and part.lineno == part.end_lineno]


def _names(node: ast.AST) -> set[str]:
    names = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
    return names | {each.arg for each in ast.walk(node) if isinstance(each, ast.arg)}


def _text(source: str, node: ast.expr) -> str:
    return ast.get_source_segment(source, node) or ""
