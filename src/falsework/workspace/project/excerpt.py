"""Take one function out of its module, and put another version of it back.

Strategies work on the cutting alone, so that prompts are short. Only the function returns to the
module, with the imports and helpers that it needs: all else in a reply is dropped here.
"""

import ast
import builtins
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

from falsework.core.behaviour import Diagnostic
from falsework.languages.python.parser import diagnose, parse
from falsework.workspace.project.functions import (
    Definition,
    Function,
    bound_by,
    bound_by_alias,
    first_line,
    last_line,
    names_in,
    statements,
)

_Row: TypeAlias = tuple[str, int | None]
"""A line's text, and its number in the cutting."""
_Import: TypeAlias = ast.Import | ast.ImportFrom


@dataclass(frozen=True)
class Graft:
    """A whole module."""

    code: str
    first: int
    """The line on which the function begins, with its decorators."""
    origins: Mapping[int, int]
    """For the lines that came from the cutting, their numbers there."""


class Stock:
    """A module, ready to take other versions of one function."""

    def __init__(self, function: Function) -> None:
        self.function = function
        self._rows, node = function.module.rows, function.node
        self._margin = _margin(self._rows[node.lineno - 1])
        self._docstring = _docstring_lines(node, self._rows)

    @cached_property
    def cutting(self) -> str:
        """The function without its docstring, under the bare header of its class."""
        function, owner = self.function, self.function.owner
        rows = _rows_of(function.node, self._rows, self._margin if owner else "")
        kept = [text for text, line in rows if line not in self._docstring]
        return "\n".join([*self._borrowed, *([f"class {owner.name}:"] if owner else []), *kept, ""])

    @property
    def _borrowed(self) -> list[str]:
        """A line that declares the module's names, which would otherwise look undefined."""
        function = self.function
        bound = {name for s in statements(function.module.tree) for name in bound_by(s)}
        used = {node.id for node in ast.walk(function.node) if isinstance(node, ast.Name)}
        own = function.owner.name if function.owner else function.name
        names = sorted((used & bound) - {own})
        return [f"from . import {', '.join(names)}", ""] if names else []

    def graft(self, cutting: str) -> Graft | Diagnostic:
        if problem := diagnose(cutting):
            return problem
        tree, rows = parse(cutting) or ast.Module([], []), cutting.split("\n")
        owner = self.function.owner
        classes = [s for s in tree.body if isinstance(s, ast.ClassDef)]
        members = [m for c in classes if owner and c.name == owner.name for m in c.body]
        node = self._version_among(members if owner else tree.body)
        if node is None:
            return Diagnostic(f"{self.function.qualified} is not defined")
        helpers = self._needed(node, tree.body, members)
        version = self._version(node, rows)
        methods = [
            row for h in helpers if h in members for row in self._apart(h, rows, self._margin)
        ]
        imports = [(self._import_text(h), None) for h in helpers if isinstance(h, _Import)]
        beside = [h for h in helpers if h not in members and not isinstance(h, _Import)]
        above = [row for h in beside for row in (*_rows_of(h, rows, ""), ("", None), ("", None))]
        return self._assembled(imports, above, version, methods)

    def _assembled(
        self, imports: Sequence[_Row], above: list[_Row], version: list[_Row], methods: list[_Row]
    ) -> Graft:
        function = self.function
        old: list[_Row] = [(text, None) for text in self._rows]
        top = next(s for s in function.module.tree.body if last_line(s) >= function.last)
        start = first_line(top) - 1
        while start > 2 and self._rows[start - 1].startswith("#"):
            start -= 1
        opening = min(self._end_of_imports, start)
        head = [*old[:opening], *imports, *old[opening:start], *above]
        head += old[start : function.first - 1]
        whole = [*head, *version, *methods, *old[function.last :]]
        origins = {number: line for number, (_, line) in enumerate(whole, 1) if line}
        return Graft("\n".join(text for text, _ in whole), len(head) + 1, origins)

    def _version_among(self, body: Sequence[ast.stmt]) -> Definition | None:
        """A property's getter and setter share a name, and differ in their decorators."""
        named = [s for s in body if isinstance(s, Definition) and s.name == self.function.name]
        wanted = list(map(ast.dump, self.function.node.decorator_list))
        alike = [s for s in named if list(map(ast.dump, s.decorator_list)) == wanted]
        return (alike or named)[-1] if named else None

    def _version(self, node: Definition, rows: list[str]) -> list[_Row]:
        """The new function, with the original's docstring, and its decorators if it has none."""
        original = self.function
        unwanted = _docstring_lines(node, rows)
        new = [row for row in _rows_of(node, rows, self._margin) if row[1] not in unwanted]
        header = _header_end(node, rows) - first_line(node) + 1
        if self._docstring and header < len(new):
            kept = [self._rows[line - 1] for line in self._docstring]
            body = next(text for text, line in new if line == first_line(node.body[-1]))
            at = original.node.body[0].lineno - self._docstring.start
            kept[at] = _margin(body) + kept[at].lstrip()
            new[header:header] = [(text, None) for text in kept]
        lost = (
            [] if node.decorator_list else self._rows[original.first - 1 : original.node.lineno - 1]
        )
        return [*((text, None) for text in lost), *new]

    def _needed(
        self, node: Definition, top: Sequence[ast.stmt], members: Sequence[ast.stmt]
    ) -> list[ast.stmt]:
        """The statements that bind new names which the function uses, in the reply's order."""
        owner = self.function.owner
        inherent = {name for s in statements(owner) for name in bound_by(s)} if owner else set()
        running = set().union(*map(names_in, (*node.body, *node.decorator_list)))
        used = names_in(node) - (self._only_for_types - running)
        needed: list[ast.stmt] = []
        while True:
            fresh = [s for s in top if self._is_news(s, used)]
            fresh += [s for s in members if set(bound_by(s)) & (used - inherent) and not _magic(s)]
            if len(fresh) == len(needed):
                return fresh
            needed = fresh
            used = used.union(*map(names_in, needed))

    def _is_news(self, statement: ast.stmt, used: set[str]) -> bool:
        if isinstance(statement, _Import):
            return any(bound_by_alias(alias) in used for alias in self._unknown(statement))
        names = set(bound_by(statement))
        return bool(names & used) and not names & self._taken and not _magic(statement)

    def _unknown(self, statement: _Import) -> list[ast.alias]:
        declares = isinstance(statement, ast.ImportFrom) and statement.module is None
        taken = self._taken if declares else self._taken - self._only_for_types
        return [alias for alias in statement.names if bound_by_alias(alias) not in taken]

    def _import_text(self, statement: _Import) -> str:
        if isinstance(statement, ast.Import):
            return ast.unparse(ast.Import(self._unknown(statement)))
        return ast.unparse(
            ast.ImportFrom(statement.module, self._unknown(statement), statement.level)
        )

    @staticmethod
    def _apart(statement: ast.stmt, rows: list[str], margin: str) -> list[_Row]:
        return [("", None), *_rows_of(statement, rows, margin)]

    @cached_property
    def _taken(self) -> set[str]:
        """The names whose meaning for the rest of the module must not change."""
        tree = self.function.module.tree
        bound = {name for statement in statements(tree) for name in bound_by(statement)}
        read = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
        return bound | (read & set(dir(builtins)))

    @cached_property
    def _only_for_types(self) -> set[str]:
        """The names that are imported under `if TYPE_CHECKING`, and so not when the code runs."""
        every = list(statements(self.function.module.tree))
        guards = [s for s in every if isinstance(s, ast.If) and "TYPE_CHECKING" in names_in(s.test)]
        unrun = [s for guard in guards for s in guard.body if isinstance(s, _Import)]
        real = {name for s in every if s not in unrun for name in bound_by(s)}
        return {name for s in unrun for name in bound_by(s)} - real

    @cached_property
    def _end_of_imports(self) -> int:
        body = self.function.module.tree.body
        end = first_line(body[0]) - 1
        for at, statement in enumerate(body):
            if not isinstance(statement, _Import) and (at or not _is_text(statement)):
                break
            end = last_line(statement)
        return end


def _magic(statement: ast.stmt) -> bool:
    return any(name.startswith("__") and name.endswith("__") for name in bound_by(statement))


def _is_text(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(value=ast.Constant(value=str())):
            return True
    return False


def _margin(row: str) -> str:
    return row[: len(row) - len(row.lstrip(" \t"))]


def _header_end(node: Definition, rows: Sequence[str]) -> int:
    body = node.body[0]
    line = first_line(body)
    if rows[body.lineno - 1].encode()[: body.col_offset].strip():  # the body is on the same line
        return last_line(node)
    while line - 1 > node.lineno and rows[line - 2].strip()[:1] in ("", "#"):
        line -= 1
    return line - 1


def _docstring_lines(node: Definition, rows: Sequence[str]) -> range:
    """From the header to the end of the docstring, and the blank lines after it."""
    if not _is_text(node.body[0]) or len(node.body) == 1:
        return range(0)
    end = last_line(node.body[0])
    if node.body[1].lineno == end:
        return range(0)
    while not rows[end].strip():
        end += 1
    return range(_header_end(node, rows) + 1, end + 1)


def _rows_of(statement: ast.stmt, rows: Sequence[str], margin: str) -> list[_Row]:
    """A statement's lines, moved to a margin without touching the inside of its strings."""
    old = _margin(rows[statement.lineno - 1])
    quoted = {
        line
        for node in ast.walk(statement)
        if isinstance(node, ast.Constant | ast.JoinedStr)
        for line in range(node.lineno + 1, (node.end_lineno or 0) + 1)
    }
    moved: list[_Row] = []
    for line in range(first_line(statement), last_line(statement) + 1):
        text = rows[line - 1]
        movable = line not in quoted and text.strip() and text.startswith(old)
        moved.append((margin + text[len(old) :] if movable else text, line))
    return moved
