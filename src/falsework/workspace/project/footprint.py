"""Find the lines of the original through which alone a patch can make itself felt."""

import ast
import sys
from collections.abc import Iterator, Mapping

from falsework.core.patch import Patch
from falsework.workspace.project.functions import (
    Definition,
    Function,
    Module,
    SourceIndex,
    bound_by,
    bound_by_alias,
    names_in,
    yields,
)


def footprint(index: SourceIndex, patch: Patch) -> dict[str, int] | None:
    """Return the lines of the functions whose bodies a patch changes, as bits for each file.

    Return None if it changes anything else, such as a constant, a signature or a file of data.
    It may add imports from the standard library, and private functions and constants.
    """
    lines = {}
    for path in patch.paths:
        old, new = index.module(path), index.module(path, patch)
        if old is None or new is None or not _only_bodies_differ(old, new):
            return None
        bodies = {function.symbol: ast.dump(function.node) for function in new.functions}
        changed = [f for f in old.functions if bodies.get(f.symbol) != ast.dump(f.node)]
        lines[path] = sum(map(lines_of, changed))
    return lines


def lines_of(function: Function) -> int:
    return (1 << function.last + 1) - (1 << function.first)


def overlap(one: Mapping[str, int], other: Mapping[str, int]) -> bool:
    return any(bits & other.get(path, 0) for path, bits in one.items())


def _only_bodies_differ(old: Module, new: Module) -> bool:
    known = names_in(old.tree) | {n for s in ast.walk(old.tree) for n in _bound(s)}
    return list(_outline(old.tree, known)) == list(_outline(new.tree, known))


def _bound(node: ast.AST) -> list[str]:
    return bound_by(node) if isinstance(node, ast.stmt) else []


def _outline(scope: ast.Module | ast.ClassDef, known: set[str]) -> Iterator[object]:
    """Yield all that can be seen of a scope without running a function's body."""
    for statement in scope.body:
        names = bound_by(statement)
        is_new = isinstance(scope, ast.Module) and bool(names) and known.isdisjoint(names)
        if isinstance(statement, ast.Import | ast.ImportFrom):
            yield from _imported(statement, known)
        elif is_new and all(map(_is_private, names)) and _is_inert(statement):
            continue
        elif isinstance(statement, ast.ClassDef):
            heading = (*statement.decorator_list, *statement.bases, *statement.keywords)
            yield statement.name, [*map(ast.dump, heading)], [*_outline(statement, known)]
        elif isinstance(statement, Definition):
            header = (*statement.decorator_list, statement.args, statement.returns or ast.Pass())
            kind = type(statement), yields(statement)
            yield statement.name, kind, [*map(ast.dump, header)], ast.get_docstring(statement)
        else:
            yield ast.dump(statement)


def _imported(statement: ast.Import | ast.ImportFrom, known: set[str]) -> Iterator[object]:
    level, origin = getattr(statement, "level", 0), getattr(statement, "module", None)
    for alias in statement.names:
        top = (origin or alias.name).partition(".")[0]
        standard = not level and top in sys.stdlib_module_names and top != "__future__"
        if not standard or alias.name == "*" or bound_by_alias(alias) in known:
            yield level, origin, alias.name, alias.asname


def _is_private(name: str) -> bool:
    return name.startswith("_") and not name.startswith("__")


def _is_inert(statement: ast.AST) -> bool:
    """Return whether defining something calls nothing."""
    if isinstance(statement, Definition):
        return not statement.decorator_list and _is_inert(statement.args)
    return not any(isinstance(node, ast.Call | ast.ClassDef) for node in ast.walk(statement))
