"""Leave out of a prompt the docstrings that it holds already, and put them back afterwards."""

import ast
from collections.abc import Iterator
from typing import TypeAlias

from falsework.languages.python.parser import parse

_Function: TypeAlias = ast.FunctionDef | ast.AsyncFunctionDef


def without_told_docstrings(code: str, told: str) -> str:
    """Drop the docstrings of functions, where `told` holds the first line."""
    rows, dropped = code.split("\n"), set[int]()
    for _, function in _functions(parse(code)):
        opening = (ast.get_docstring(function) or "").partition("\n")[0].strip()
        if opening and opening in told:
            dropped.update(_docstring_rows(function, rows))
    return "\n".join(row for at, row in enumerate(rows) if at not in dropped)


def with_docstrings_of(original: str, code: str) -> str:
    """Give each function that has lost its docstring the one that it has in `original`."""
    old_rows, rows = original.split("\n"), code.split("\n")
    old = dict(_functions(parse(original)))
    for name, function in sorted(_functions(parse(code)), key=lambda pair: -pair[1].lineno):
        first = function.body[0]
        margin = rows[first.lineno - 1][: first.col_offset]
        if name not in old or ast.get_docstring(function) is not None or margin.strip():
            continue
        if lost := [old_rows[at] for at in _docstring_rows(old[name], old_rows)]:
            lost[0] = margin + lost[0].lstrip()
            at = min(node.lineno for node in (first, *getattr(first, "decorator_list", ()))) - 1
            while not rows[at - 1].strip() or rows[at - 1].lstrip().startswith("#"):
                at -= 1
            rows[at:at] = lost
    return "\n".join(rows)


def _functions(node: ast.AST | None, owner: str = "") -> Iterator[tuple[str, _Function]]:
    for child in getattr(node, "body", ()):
        if isinstance(child, _Function | ast.ClassDef):
            if not isinstance(child, ast.ClassDef):
                yield f"{owner}.{child.name}", child
            yield from _functions(child, f"{owner}.{child.name}")


def _docstring_rows(function: _Function, rows: list[str]) -> range:
    """Return the docstring's rows, or none if it shares a row or is the whole body."""
    if len(function.body) < 2 or ast.get_docstring(function) is None:
        return range(0)
    docstring, following = function.body[:2]
    last = docstring.end_lineno or docstring.lineno
    shared = rows[docstring.lineno - 1][: docstring.col_offset].strip() or last == following.lineno
    return range(0) if shared else range(docstring.lineno - 1, last)
