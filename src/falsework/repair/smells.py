"""Things that nobody writes on purpose. An edit that adds one passes its tests by luck."""

import ast
from collections import Counter
from collections.abc import Iterator

from falsework.repair.scopes import Function
from falsework.repair.source import Source

_LEAVES = (ast.Return, ast.Break, ast.Continue, ast.Raise)


def smells(source: Source) -> Counter[str]:
    found = Counter(smell for node in source.nodes for smell in _of_node(source, node))
    for scope in set(source.scopes.values()):
        if isinstance(scope.node, ast.ClassDef):
            continue
        for name in scope.bound:
            if scope.reads[name] or name in ("self", "cls") or name.startswith("_"):
                continue
            if name in scope.parameters:
                found["ignored parameter"] += 1
            elif scope.outer or scope.sorts.get(name) != "callable":
                found["unused variable"] += 1
    return found


def _of_node(source: Source, node: ast.stmt | ast.expr) -> Iterator[str]:
    if isinstance(node, _LEAVES):
        if node is not source.block(node)[-1]:
            yield "unreachable code"
        elif (
            isinstance(source.parents[node], ast.For | ast.While)
            and node in source.parents[node].body
        ):  # type: ignore[attr-defined]
            yield "loop that cannot repeat"
    match node:
        case ast.Pass() if not isinstance(source.parents[node], ast.ExceptHandler | Function):
            yield "empty block"
        case ast.Expr(value=value) if not isinstance(
            value, ast.Call | ast.Yield | ast.YieldFrom | ast.Await
        ):
            yield "statement without effect"
        case ast.If(test=ast.Constant()):
            yield "constant condition"
        case ast.Assign(targets=[one], value=other) | ast.Compare(left=one, comparators=[other]):
            if source.text(one) == source.text(other):
                yield "operand twice"
        case (
            ast.BoolOp(values=[one, other])
            | ast.BinOp(
                left=one, op=ast.Sub() | ast.FloorDiv() | ast.Div() | ast.Mod(), right=other
            )
        ):
            if source.text(one) == source.text(other):
                yield "operand twice"
        case ast.Call(func=ast.Name(id="min" | "max" | "range" | "zip"), args=[one, other]):
            if source.text(one) == source.text(other):
                yield "operand twice"
    match node:
        case ast.BinOp(
            op=ast.Mult() | ast.FloorDiv() | ast.Pow() | ast.Mod(), right=ast.Constant(value=0 | 1)
        ):
            yield "needless arithmetic"
        case ast.BinOp(op=ast.Mult(), left=ast.Constant(value=0 | 1)):
            yield "needless arithmetic"
