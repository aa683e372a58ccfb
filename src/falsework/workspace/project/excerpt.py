"""Show one function of a module by itself, and move statements between margins."""

import ast
from collections.abc import Sequence
from typing import TypeAlias

from falsework.workspace.project.functions import Definition, Function, first_line, last_line

Row: TypeAlias = tuple[str, int]
"""A line's text, and its number in the file that it came from."""


def excerpt_of(function: Function) -> str:
    """Return the function without its docstring, under the bare header of its class."""
    header = [f"class {function.owner.name}:"] if function.owner else []
    return "\n".join([*header, *(text for text, _ in excerpt_rows(function)), ""])


def excerpt_rows(function: Function) -> list[Row]:
    """Return the function's own lines in `excerpt_of`."""
    rows, node = function.module.rows, function.node
    margin = margin_of(rows[node.lineno - 1]) if function.owner else ""
    docstring = docstring_lines(node, rows)
    return [row for row in rows_at(node, rows, margin) if row[1] not in docstring]


def rows_at(statement: ast.stmt, rows: Sequence[str], margin: str) -> list[Row]:
    """Return a statement's lines, moved to a margin without touching the inside of its strings."""
    old = margin_of(rows[statement.lineno - 1])
    quoted = {
        line
        for node in ast.walk(statement)
        if isinstance(node, ast.Constant | ast.JoinedStr)
        for line in range(node.lineno + 1, (node.end_lineno or 0) + 1)
    }
    moved: list[Row] = []
    for line in range(first_line(statement), last_line(statement) + 1):
        text = rows[line - 1]
        movable = line not in quoted and text.strip() and text.startswith(old)
        moved.append((margin + text[len(old) :] if movable else text, line))
    return moved


def margin_of(row: str) -> str:
    return row[: len(row) - len(row.lstrip(" \t"))]


def is_text(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(value=ast.Constant(value=str())):
            return True
    return False


def header_end(node: Definition | ast.ClassDef, rows: Sequence[str]) -> int:
    """Return the last line of a definition's header."""
    body = node.body[0]
    line = first_line(body)
    if rows[body.lineno - 1].encode()[: body.col_offset].strip():  # the body is on the same line
        return last_line(node)
    while line - 1 > node.lineno and rows[line - 2].strip()[:1] in ("", "#"):
        line -= 1
    return line - 1


def docstring_lines(node: Definition, rows: Sequence[str]) -> range:
    """Return the lines from the header to the end of the docstring, and the blank ones after it."""
    if not is_text(node.body[0]) or len(node.body) == 1:
        return range(0)
    end = last_line(node.body[0])
    if node.body[1].lineno == end:
        return range(0)
    while not rows[end].strip():
        end += 1
    return range(header_end(node, rows) + 1, end + 1)
