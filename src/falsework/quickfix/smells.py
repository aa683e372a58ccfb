"""Find code that nobody writes on purpose. An edit that adds some passes its tests by luck."""

import ast
from collections import Counter
from collections.abc import Iterator

from falsework.quickfix.edit_sites import LEAVES, LOOPS, ParsedProgram
from falsework.quickfix.scopes import Function

_EFFECTS = (ast.Call, ast.Yield, ast.YieldFrom, ast.Await)
_SCALING = (ast.Mult, ast.FloorDiv, ast.Pow, ast.Mod)
_CANCELLING = (ast.Sub, ast.FloorDiv, ast.Div, ast.Mod)


def smells(source: ParsedProgram) -> Counter[str]:
    """Count each kind of pointless code, such as an unused variable or a constant condition."""
    found: Counter[str] = Counter()
    for node in source.nodes:
        found.update(
            _of_statement(source, node)
            if isinstance(node, ast.stmt)
            else _of_expression(source, node)
        )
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


def _of_statement(source: ParsedProgram, node: ast.stmt) -> Iterator[str]:
    parent = source.parents[node]
    if isinstance(node, LEAVES) and node is not source.block(node)[-1]:
        yield "unreachable code"
    elif isinstance(node, LEAVES) and isinstance(parent, LOOPS) and node in parent.body:
        yield "loop that cannot repeat"
    match node:
        case ast.Pass() if not isinstance(parent, ast.ExceptHandler | Function):
            yield "empty block"
        case ast.Expr(value=value) if not isinstance(value, _EFFECTS):
            yield "statement without effect"
        case ast.If(test=ast.Constant()):
            yield "constant condition"
        case ast.Assign(targets=[one], value=other) if source.text(one) == source.text(other):
            yield "operand twice"


def _of_expression(source: ParsedProgram, node: ast.expr) -> Iterator[str]:
    operands: list[ast.expr] = []
    match node:
        case ast.BinOp(op=op, right=ast.Constant(value=0 | 1)) if isinstance(op, _SCALING):
            yield "needless arithmetic"
        case ast.BinOp(op=ast.Mult(), left=ast.Constant(value=0 | 1)):
            yield "needless arithmetic"
        case ast.BinOp(left=ast.Constant(), op=ast.Add() | ast.Sub(), right=ast.Constant()):
            yield "needless arithmetic"
        case ast.BoolOp(op=ast.And(), values=[*_, ast.Constant()]):
            yield "constant condition"
        case ast.BinOp(left=left, op=op, right=right) if isinstance(op, _CANCELLING):
            operands = [left, right]
        case ast.Compare(left=left, comparators=[right]) | ast.BoolOp(values=[left, right]):
            operands = [left, right]
        case ast.Call(func=ast.Name(id="min" | "max" | "range" | "zip"), args=[left, right]):
            operands = [left, right]
    if len({source.text(operand) for operand in operands}) == 1:
        yield "operand twice"
