"""Work out which variables can be seen where, and roughly what they hold."""

import ast
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from falsework.core.signature import Signature

Sort: TypeAlias = Literal["number", "collection", "callable", "unknown"]
Function: TypeAlias = ast.FunctionDef | ast.AsyncFunctionDef

_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_NUMERIC_CALLS = frozenset({"len", "int", "float", "sum", "abs", "ord", "round", "ceil", "floor"})
_COLLECTING_CALLS = frozenset(
    {"list", "set", "dict", "tuple", "str", "sorted", "deque", "defaultdict", "Counter", "input"}
)


@dataclass(eq=False)
class VariableScope:
    """The variables of one module, class, function or comprehension."""

    node: ast.AST
    outer: "VariableScope | None" = None
    bound: dict[str, int] = field(default_factory=dict)
    """The line at which each name first gets a value."""
    loops: dict[str, list[range]] = field(default_factory=dict)
    parameters: list[str] = field(default_factory=list)
    sorts: dict[str, Sort] = field(default_factory=dict)
    reads: Counter[str] = field(default_factory=Counter)

    def chain(self) -> Iterator["VariableScope"]:
        """Yield this scope, then the scopes around it that its code can see."""
        scope: VariableScope | None = self
        while scope:
            if scope is self or not isinstance(scope.node, ast.ClassDef):
                yield scope
            scope = scope.outer

    def owner(self, name: str) -> "VariableScope | None":
        return next((scope for scope in self.chain() if name in scope.bound), None)

    def sort(self, name: str) -> Sort:
        owner = self.owner(name)
        return owner.sorts.get(name, "unknown") if owner else "unknown"

    def times_read(self, name: str) -> int:
        owner = self.owner(name)
        return owner.reads[name] if owner else 0

    def is_outside_its_loops(self, name: str, line: int) -> bool:
        """Return whether the name is a loop variable, and the line lies in none of its loops."""
        owner = self.owner(name)
        loops = owner.loops.get(name) if owner else None
        return bool(loops) and not any(line in lines for lines in loops or ())

    def visible(self, line: int) -> list[str]:
        """Return the names that may have a value by this line."""
        names: list[str] = []
        ordered = True
        for scope in self.chain():
            names += [n for n, first in scope.bound.items() if first <= line or not ordered]
            ordered = ordered and isinstance(scope.node, (*_COMPREHENSIONS, ast.Lambda))
        return [name for name in dict.fromkeys(names) if name not in ("self", "cls", "_")]


def scopes_of(tree: ast.Module, entry: Signature | None) -> dict[ast.AST, VariableScope]:
    """Map each node to the scope that it lies in."""
    found: dict[ast.AST, VariableScope] = {}
    shared: list[tuple[VariableScope, str]] = []
    stack: list[tuple[ast.AST, VariableScope]] = [(tree, VariableScope(tree))]
    while stack:
        node, scope = stack.pop()
        found[node] = scope
        _bind(node, scope)
        if isinstance(node, ast.Global | ast.Nonlocal):
            shared += [(scope, name) for name in node.names]
        if isinstance(node, (Function, ast.Lambda, ast.ClassDef, *_COMPREHENSIONS)):
            scope = VariableScope(node, scope)
        stack += [(child, scope) for child in reversed(list(ast.iter_child_nodes(node)))]
    for scope, name in shared:
        line = scope.bound.pop(name, None)
        if line and scope.owner(name) is None:
            found[tree].bound[name] = line
    for node, scope in found.items():
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            (scope.owner(node.id) or scope).reads[node.id] += 1
        for name, sort in _clues(node, scope, entry):
            if sort != "unknown" and (owner := scope.owner(name)):
                owner.sorts.setdefault(name, sort)
    return found


def _bind(node: ast.AST, scope: VariableScope) -> None:
    """Record in the scope any name that the node gives a value."""
    match node:
        case ast.For(target=target):
            lines = range(node.lineno, (node.end_lineno or node.lineno) + 1)
            for name in (x.id for x in names_in(target)):
                if name in scope.loops or name not in scope.bound:
                    scope.loops.setdefault(name, []).append(lines)
        case ast.NamedExpr(target=ast.Name(id=name)):
            while isinstance(scope.node, _COMPREHENSIONS) and scope.outer:
                scope = scope.outer
            scope.bound.setdefault(name, node.lineno)
        case ast.Name(id=name, ctx=ast.Store()):
            scope.bound.setdefault(
                name, 0 if isinstance(scope.node, _COMPREHENSIONS) else node.lineno
            )
        case ast.arg(arg=name):
            scope.bound[name] = 0
            scope.parameters.append(name)
        case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
            scope.bound.setdefault(name, node.lineno)
            scope.sorts[name] = "callable"
        case ast.alias(name=name, asname=alias):
            name = alias or name.partition(".")[0]
            scope.bound.setdefault(name, node.lineno)
            scope.sorts[name] = "callable"
        case ast.ExceptHandler(name=str(name)) | ast.MatchAs(name=str(name)):
            scope.bound.setdefault(name, node.lineno)
        case ast.MatchStar(name=str(name)) | ast.MatchMapping(rest=str(name)):
            scope.bound.setdefault(name, node.lineno)


def _clues(
    node: ast.AST, scope: VariableScope, entry: Signature | None
) -> Iterator[tuple[str, Sort]]:
    """Yield what the node shows about the sorts of variables."""
    match node:
        case ast.arg(arg=name) if entry and getattr(scope.node, "name", "") == entry.name:
            kind = next((p.type.kind for p in entry.parameters if p.name == name), "any")
            if kind in ("int", "float", "str", "list", "tuple", "set", "dict"):
                yield name, "number" if kind in ("int", "float") else "collection"
        case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Tuple(elts=values)):
            for target, value in zip(targets, values, strict=False):
                if isinstance(target, ast.Name):
                    yield target.id, sort_of(value, scope)
        case ast.Assign(targets=targets, value=value):
            yield from ((t.id, sort_of(value, scope)) for t in targets if isinstance(t, ast.Name))
        case ast.For(target=target, iter=source) | ast.comprehension(target=target, iter=source):
            if isinstance(source, ast.Name):
                yield source.id, "collection"
            first = target.elts[0] if isinstance(target, ast.Tuple) and target.elts else target
            if callee(source) in ("range", "enumerate") and isinstance(first, ast.Name):
                yield first.id, "number"
        case ast.Subscript(value=ast.Name(id=name)):
            yield name, "collection"
        case ast.Call(func=ast.Name(id="len"), args=[ast.Name(id=name)]):
            yield name, "collection"
        case ast.BinOp(op=ast.Sub() | ast.FloorDiv() | ast.Div(), left=left, right=right):
            yield from ((x.id, "number") for x in (left, right) if isinstance(x, ast.Name))


def names_in(node: ast.AST) -> list[ast.Name]:
    return [each for each in ast.walk(node) if isinstance(each, ast.Name)]


def callee(node: ast.AST) -> str:
    """Return the last name of what is called, or "" if the node is no call."""
    match node:
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
            return name
    return ""


def sort_of(node: ast.expr, scope: VariableScope) -> Sort:
    """Return whether an expression is a number, a collection or callable, where that shows."""
    match node:
        case ast.Constant(value=value):
            if isinstance(value, str):
                return "collection"
            return "number" if type(value) in (int, float) else "unknown"
        case ast.Name(id=name):
            return scope.sort(name)
        case ast.UnaryOp(op=ast.USub()):
            return "number"
        case ast.BinOp(left=left, op=op, right=right):
            sorts = (sort_of(left, scope), sort_of(right, scope))
            if "collection" in sorts:
                return "collection"
            return "number" if "number" in sorts or not isinstance(op, ast.Add) else "unknown"
        case ast.Lambda():
            return "callable"
        case ast.Subscript(slice=ast.Slice()) | ast.List() | ast.Dict() | ast.Set() | ast.Tuple():
            return "collection"
    if isinstance(node, _COMPREHENSIONS) or callee(node) in _COLLECTING_CALLS:
        return "collection"
    return "number" if callee(node) in _NUMERIC_CALLS else "unknown"
