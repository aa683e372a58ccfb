"""Put proposed definitions into a module, each in the place of the one that has its name."""

import ast
import builtins
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TypeAlias

from falsework.languages.python.rows import Change, apply
from falsework.workspace.project.excerpt import (
    docstring_lines,
    header_end,
    is_text,
    margin_of,
    rows_at,
)
from falsework.workspace.project.functions import (
    Definition,
    Module,
    bound_by,
    bound_by_alias,
    first_line,
    last_line,
    names_in,
    statements,
)

Import: TypeAlias = ast.Import | ast.ImportFrom
Scope: TypeAlias = ast.Module | ast.ClassDef


class ModuleEdit:
    """The changes that one proposal makes to one module."""

    def __init__(self, module: Module, proposal_rows: Sequence[str]) -> None:
        self.module = module
        self.replaced: dict[ast.stmt, ast.stmt] = {}
        """For statements of the module, their new versions."""
        self._proposal_rows = proposal_rows
        self._changes: list[Change] = []
        self._added: list[ast.stmt] = []

    def text(self) -> str:
        return apply(self.module.rows, self._changes)

    @property
    def used(self) -> set[str]:
        """The names that the new code needs when it runs."""
        new = (*self.replaced.values(), *self._added)
        parts = [part for node in new for part in _running_parts(node)]
        running = set().union(*map(names_in, parts))
        return set().union(*map(names_in, new)) - (self._only_for_types - running)

    def replace(self, old: ast.stmt, new: ast.stmt) -> None:
        self.replaced[old] = new
        if ast.dump(old) == ast.dump(new):
            return
        margin = margin_of(self.module.rows[old.lineno - 1])
        if isinstance(old, Definition) and isinstance(new, Definition):
            rows = self._function_rows(old, new, margin)
        else:
            rows = self._rows(new, margin)
        self._changes.append((first_line(old) - 1, last_line(old), rows))

    def replace_header(self, old: ast.ClassDef, new: ast.ClassDef) -> None:
        """Take a class's bases and decorators, if the proposal gives any and they differ."""
        if _heading(new) not in (_heading(old), []) and new.body[0].lineno > new.lineno:
            margin = margin_of(self.module.rows[old.lineno - 1])
            count = header_end(new, self._proposal_rows) - first_line(new) + 1
            start = first_line(old) if new.decorator_list else old.lineno
            end = header_end(old, self.module.rows)
            self._changes.append((start - 1, end, self._rows(new, margin)[:count]))
            self._added += map(ast.Expr, (*new.bases, *new.decorator_list))

    def add(self, new: ast.stmt, scope: Scope, others: Sequence[ast.stmt]) -> None:
        """Add a definition: in a class after what was replaced, else above what first needs it.

        `others` are all that are being added, through which it may be needed.
        """
        self._added.append(new)
        if isinstance(scope, ast.ClassDef):
            neighbours = [old for old in self.replaced if old in scope.body] or scope.body
            end = max(map(last_line, neighbours))
            margin = margin_of(self.module.rows[scope.body[0].lineno - 1])
            self._changes.append((end, end, ["", *self._rows(new, margin)]))
            return
        names = set(bound_by(new))
        for _ in others:
            names |= {name for each in others if names & names_in(each) for name in bound_by(each)}
        users = [old for old, version in self.replaced.items() if names & names_in(version)]
        users = users or [top for top in scope.body if names & names_in(top)]
        first = min(map(first_line, users), default=len(self.module.rows) + 1)
        holder = next((top for top in scope.body if last_line(top) >= first), None)
        if holder is None:
            end = last_line(scope.body[-1]) if scope.body else 0
            self._changes.append((end, end, ["", "", *self._rows(new, "")]))
            return
        start = first_line(holder) - 1
        while start > 2 and self.module.rows[start - 1].startswith("#"):
            start -= 1
        self._changes.append((start, start, [*self._rows(new, ""), "", ""]))

    def add_import(self, new: Import) -> bool:
        """Add what the new code needs of an import. Return whether nothing of it is missing."""
        declares = isinstance(new, ast.ImportFrom) and new.module is None
        known = self.taken if declares else self.taken - self._only_for_types
        unknown = [alias for alias in new.names if bound_by_alias(alias) not in known]
        used = self.used | names_in(self.module.tree) - self._only_for_types
        if needed := [alias for alias in unknown if bound_by_alias(alias) in used]:
            plain = isinstance(new, ast.Import)
            level = 0 if isinstance(new, ast.Import) else new.level
            origin = getattr(new, "module", None)
            statement = ast.Import(needed) if plain else ast.ImportFrom(origin, needed, level)
            end = self._end_of_imports
            self._changes.insert(0, (end, end, [ast.unparse(statement)]))
        return bool(needed) or not unknown

    @cached_property
    def taken(self) -> set[str]:
        """The names that mean something to the module already."""
        tree = self.module.tree
        read = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
        return names_bound(tree) | (read & set(dir(builtins)))

    def _rows(self, statement: ast.stmt, margin: str) -> list[str]:
        return [text for text, _ in rows_at(statement, self._proposal_rows, margin)]

    def _function_rows(self, old: Definition, new: Definition, margin: str) -> list[str]:
        """Return the new function with the old docstring, and old decorators if it has none."""
        old_rows, new_rows = self.module.rows, self._proposal_rows
        docstring, unwanted = docstring_lines(old, old_rows), docstring_lines(new, new_rows)
        rows = [row for row in rows_at(new, new_rows, margin) if row[1] not in unwanted]
        texts = [text for text, _ in rows]
        header = header_end(new, new_rows) - first_line(new) + 1
        if docstring and header < len(rows):
            kept = [old_rows[line - 1] for line in docstring]
            body = next(text for text, line in rows if line == first_line(new.body[-1]))
            opening = old.body[0].lineno - docstring.start
            kept[opening] = margin_of(body) + kept[opening].lstrip()
            texts[header:header] = kept
        decorators = [] if new.decorator_list else old_rows[first_line(old) - 1 : old.lineno - 1]
        return [*decorators, *texts]

    @cached_property
    def _only_for_types(self) -> set[str]:
        """The names that are imported under `if TYPE_CHECKING`, and so not when the code runs."""
        every = list(statements(self.module.tree))
        guards = [s for s in every if isinstance(s, ast.If) and "TYPE_CHECKING" in names_in(s.test)]
        unrun = [s for guard in guards for s in guard.body if isinstance(s, Import)]
        real = {name for s in every if s not in unrun for name in bound_by(s)}
        return {name for s in unrun for name in bound_by(s)} - real

    @cached_property
    def _end_of_imports(self) -> int:
        body = self.module.tree.body
        end = first_line(body[0]) - 1 if body else 0
        for at, statement in enumerate(body):
            if not isinstance(statement, Import) and (at or not is_text(statement)):
                break
            end = last_line(statement)
        return end


def names_bound(scope: ast.AST) -> set[str]:
    return {name for statement in statements(scope) for name in bound_by(statement)}


def counterpart(new: ast.stmt, scope: Scope, preferred: ast.stmt | None) -> ast.stmt | None:
    """Return the statement of a scope that a proposed one stands for, if there is one.

    Of several with its name, such as a property's getter and setter, that is one with the same
    decorators: `preferred` if it is among them, else the last.
    """
    names = bound_by(new)
    named = [old for old in statements(scope) if bound_by(old) == names and _is_like(old, new)]
    alike = [old for old in named if _decorators(old) == _decorators(new)] or named
    if preferred in alike or (preferred in named and not _decorators(new)):
        return preferred
    return alike[-1] if names and alike else None


def _is_like(old: ast.stmt, new: ast.stmt) -> bool:
    return not isinstance(old, Import) and isinstance(old, ast.ClassDef) == isinstance(
        new, ast.ClassDef
    )


def _decorators(statement: ast.stmt) -> list[str]:
    return [ast.dump(each) for each in getattr(statement, "decorator_list", ())]


def _heading(node: ast.ClassDef) -> list[str]:
    return [ast.dump(part) for part in (*node.decorator_list, *node.bases, *node.keywords)]


def _running_parts(node: ast.stmt) -> Iterator[ast.AST]:
    """Yield a statement without the annotations of its header."""
    yield from (*node.body, *node.decorator_list) if isinstance(node, Definition) else (node,)
