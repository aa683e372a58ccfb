"""Sort top-level statements into those that the entry point depends on, and the rest."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

Role = Literal["needed", "shared", "optional", "demo"]
"""needed: the entry point relies on it, so its failure is the program's.
shared: a definition, or something that another definition relies on; it may fail.
optional: nothing relies on it; it gets little time and may fail.
demo: it calls the entry point and assigns nothing, so it is not run.
"""

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_DEFINITIONS = (*_FUNCTIONS, ast.ClassDef)
_IMPORTS = (ast.Import, ast.ImportFrom)


@dataclass
class _Statement:
    node: ast.stmt
    reads: set[str]
    binds: set[str]
    changes: set[str]
    """Objects that it may alter."""


def roles(body: list[ast.stmt], root: str) -> list[Role]:
    """Return each statement's role. The entry point is reached through the name `root`."""
    statements = [_Statement(node, _reads(node), _binds(node), _changes(node)) for node in body]
    users = _users(statements, root)
    _add_indirect_changes(statements, users)
    needed = _closure(statements, {root})
    defined = {s.node.name for s in statements if isinstance(s.node, _DEFINITIONS)}
    shared = _closure(statements, (defined - users) | {root})

    def role(statement: _Statement) -> Role:
        writes = statement.binds | statement.changes
        if writes & needed:
            return "needed"
        if writes & shared or isinstance(statement.node, _DEFINITIONS + _IMPORTS):
            return "shared"
        keeps = (ast.Assign, ast.AnnAssign, *_DEFINITIONS, *_IMPORTS)
        lasting = isinstance(statement.node, keeps) or any(
            isinstance(node, _DEFINITIONS + _IMPORTS) for node in _outside(statement.node)
        )
        return "demo" if statement.reads & users and not lasting else "optional"

    return [role(statement) for statement in statements]


def _users(statements: list[_Statement], root: str) -> set[str]:
    """Return the root, and the names through which a statement may come to call it."""
    keepers = (s for s in statements if isinstance(s.node, (*_DEFINITIONS, ast.Assign)))
    return _reached(((s.reads, s.binds) for s in keepers), {root})


def _add_indirect_changes(statements: list[_Statement], users: set[str]) -> None:
    """Charge a statement such as `fill_table()` with what that function changes."""
    functions = {s.node.name: s.node for s in statements if isinstance(s.node, _FUNCTIONS)}
    imported = {name for s in statements if isinstance(s.node, _IMPORTS) for name in s.binds}
    data = {name for s in statements for name in s.binds} - imported
    for statement in statements:
        if not isinstance(statement.node, _DEFINITIONS):
            for name in {name for name in statement.reads if name in functions} - users:
                function = functions[name]
                inside = {changed for node in function.body for changed in _changes(node)}
                declared = _declared(function)
                statement.binds |= declared
                statement.changes |= inside - (_locals(function) - declared)
    for statement in statements:
        statement.changes &= data
        if isinstance(statement.node, ast.Expr):
            statement.changes -= users  # `Solution.solve(1)` calls the class, and alters nothing


def _closure(statements: list[_Statement], names: set[str]) -> set[str]:
    """Return `names` and all the names that their values depend on."""
    return _reached(((s.binds | s.changes, s.reads) for s in statements), names)


def _reached(steps: Iterable[tuple[set[str], set[str]]], names: set[str]) -> set[str]:
    """Return all that `names` lead to. A step leads from any of its first set to its second."""
    onward: dict[str, list[set[str]]] = {}
    for sources, targets in steps:
        for name in sources:
            onward.setdefault(name, []).append(targets)
    reached, waiting = set(names), list(names)
    while waiting:
        for targets in onward.get(waiting.pop(), ()):
            waiting += targets - reached
            reached |= targets
    return reached


def _outside(node: ast.AST) -> Iterator[ast.AST]:
    """Yield `node` and the nodes under it, without entering a nested scope."""
    yield node
    if not isinstance(node, (*_DEFINITIONS, ast.Lambda, ast.comprehension)):
        for child in ast.iter_child_nodes(node):
            yield from _outside(child)


def _binds(statement: ast.AST) -> set[str]:
    names = set()
    for node in _outside(statement):
        if isinstance(node, _DEFINITIONS):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add((node.asname or node.name).partition(".")[0])
        elif isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
    return names


def _changes(statement: ast.AST) -> set[str]:
    """Return the names of the objects that a statement assigns into, or calls a method of."""
    names = set()
    for node in _outside(statement):
        target: ast.AST | None = None
        if isinstance(node, (ast.Attribute, ast.Subscript)) and not isinstance(node.ctx, ast.Load):
            target = node
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            target = node.value.func if isinstance(node.value.func, ast.Attribute) else None
        while isinstance(target, (ast.Attribute, ast.Subscript)):
            target = target.value
        if isinstance(target, ast.Name):
            names.add(target.id)
    return names


def _reads(node: ast.AST) -> set[str]:
    """Return the top-level names that a node uses."""
    if isinstance(node, ast.Name):
        return {node.id} if isinstance(node.ctx, ast.Load) else set()
    names = {name for child in ast.iter_child_nodes(node) for name in _reads(child)}
    if isinstance(node, (*_FUNCTIONS, ast.Lambda)):
        declared = _declared(node)
        return (names - _locals(node)) | _reads(node.args) | declared
    for loop in getattr(node, "generators", ()):
        names -= _binds(loop.target)
    return names


def _locals(function: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> set[str]:
    body: list[ast.stmt] = function.body if isinstance(function.body, list) else []
    parameters = {node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)}
    return parameters.union(*map(_binds, body))


def _declared(function: ast.AST) -> set[str]:
    """Return the names that a function declares `global`."""
    return {
        name for node in ast.walk(function) if isinstance(node, ast.Global) for name in node.names
    }
