"""Edits for the wrong operator, operands in the wrong order, or an operand too many."""

import ast
import re
from collections.abc import Iterator
from itertools import pairwise

from falsework.quickfix.edit import Edit
from falsework.quickfix.edit_sites import ParsedProgram
from falsework.quickfix.scopes import callee, names_in, sort_of

_ALTERNATIVES: dict[str, dict[str, float]] = {
    "<": {"<=": 3, ">": 2.5, ">=": 0.8, "==": 0.6, "!=": 0.4},
    "<=": {"<": 3, ">=": 2, ">": 1, "==": 0.8, "!=": 0.2},
    ">": {">=": 3, "<": 2.5, "<=": 0.8, "==": 0.6, "!=": 0.4},
    ">=": {">": 3, "<=": 2, "<": 1, "==": 0.8, "!=": 0.2},
    "==": {"!=": 3, "<=": 0.7, ">=": 0.7, "<": 0.5, ">": 0.5, "in": 0.15},
    "!=": {"==": 3.5, "<": 0.5, ">": 0.5, "<=": 0.3, ">=": 0.3, "not in": 0.15},
    "in": {"not in": 2.5, "==": 0.2},
    "not in": {"in": 3},
    "is": {"is not": 2.5, "==": 2},
    "is not": {"is": 3, "!=": 2},
    "and": {"or": 2.5},
    "or": {"and": 3},
    "+": {"-": 2, "*": 0.5},
    "-": {"+": 2.5, "*": 0.2, "//": 0.1},
    "*": {"+": 1.2, "//": 0.4, "/": 0.3, "**": 0.4, "-": 0.3},
    "/": {"//": 2.5, "*": 1, "%": 0.8},
    "//": {"/": 1.5, "%": 1.2, "*": 1, "-": 0.3},
    "%": {"//": 1.5, "/": 0.4, "*": 0.3},
    "**": {"*": 1.5},
    "^": {"**": 1.5, "|": 1.2, "&": 1.2, "+": 0.4},
    "&": {"|": 2, "^": 1.2, "and": 1},
    "|": {"&": 2, "^": 1.2, "or": 1},
    "<<": {">>": 3},
    ">>": {"<<": 3},
}
_OPERATOR = re.compile(r"#.*|(not\s+in|is\s+not|\w+|[-+*/%&|^<>=!@]+)")
_ORDERED = (ast.Sub, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow, ast.LShift, ast.RShift)


def _between(source: ParsedProgram, left: ast.expr, right: ast.expr) -> tuple[int, int, str]:
    """Return the span and the text of the operator between two operands."""
    for match in _OPERATOR.finditer(source.code, source.span(left)[1], source.span(right)[0]):
        if match[1]:
            return match.start(), match.end(), " ".join(match[1].split())
    return 0, 0, ""


def _operands(node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.Compare(left=left, comparators=others):
            return [left, *others]
        case ast.BinOp(left=left, right=right):
            return [left, right]
        case ast.BoolOp(values=values):
            return values
    return []


def other_operator(source: ParsedProgram, node: ast.expr) -> Iterator[Edit]:
    for left, right in pairwise(_operands(node)):
        start, end, written = _between(source, left, right)
        for alternative, weight in _ALTERNATIVES.get(written, {}).items():
            crowded = alternative[0].isalpha() and not source.code[start - 1].isspace()
            yield source.within(
                node, start, end, f" {alternative} " if crowded else alternative, weight
            )


def other_assignment(source: ParsedProgram, node: ast.stmt) -> Iterator[Edit]:
    match node:
        case ast.AugAssign(target=target, value=value):
            start, end, written = _between(source, target, value)
            alternatives = _ALTERNATIVES.get(written[:-1], {})
            options = {f"{op}=": w * 1.3 for op, w in alternatives.items() if not op.isalpha()}
            options["="] = 0.8
        case ast.Assign(targets=[target], value=value) if not isinstance(target, ast.Tuple):
            start, end, written = _between(source, target, value)
            looped = any(isinstance(x, ast.For | ast.While) for x in source.ancestors(node))
            options = {"+=": 1.0, "-=": 0.25, "*=": 0.15} if looped else {"+=": 0.15}
            if written in ("=+", "=-") or source.code[end : end + 1] in "+-":
                options["+="] = 3
        case ast.Expr(value=ast.Compare(left=target, ops=[ast.Eq()], comparators=[value])):
            start, end, written = _between(source, target, value)
            options = {"=": 60, "+=": 8, "-=": 2}
        case ast.Expr(value=ast.BinOp(left=target, right=value)):
            start, end, written = _between(source, target, value)
            options = {f"{written}=": 40}
        case _:
            return
    yield from (source.within(node, start, end, op, weight) for op, weight in options.items())


def missing_extreme(source: ParsedProgram, node: ast.stmt) -> Iterator[Edit]:
    """Yield edits that wrap an assignment in a loop in `max` or `min` of the value so far."""
    loop = next((x for x in source.ancestors(node) if isinstance(x, ast.For | ast.While)), None)
    match node:
        case ast.Assign(targets=[ast.Name(id=name)], value=value) if loop:
            owner = source.scopes[node].owner(name)
        case _:
            return
    read = {x.id for x in names_in(value)}
    if not owner or owner.bound[name] >= node.lineno or name in read or not read:
        return
    if callee(value) in ("max", "min") and isinstance(value, ast.Call):
        item = getattr(loop, "target", None)
        others = [*value.args, item] if isinstance(item, ast.Name) else value.args
        for other in others:
            yield source.replace(value, f"{callee(value)}({name}, {source.text(other)})", 1.0)
    elif sort_of(value, source.scopes[node]) != "collection":
        for best in ("max", "min"):
            yield source.replace(value, f"{best}({name}, {source.text(value)})", 0.3)


def fewer_operands(source: ParsedProgram, node: ast.expr) -> Iterator[Edit]:
    """Yield edits that drop an operand or an operator."""
    match node:
        case ast.BinOp(left=left, op=op, right=right):
            additive = isinstance(op, ast.Add | ast.Sub)
            for kept, lost in ((left, right), (right, left)):
                weight = 0.8 if kept is left else 0.4
                if isinstance(lost, ast.Constant) and (
                    kept is left or isinstance(op, ast.Add | ast.Mult)
                ):
                    weight = (6 if lost.value == 1 else 2) if additive else 1.0
                yield source.reduce(node, kept, weight)
        case ast.BoolOp(values=values):
            for value in values:
                if len(values) == 2:
                    yield source.reduce(node, value, 0.5)
                else:
                    word = " and " if isinstance(node.op, ast.And) else " or "
                    rest = [x for x in values if x is not value]
                    texts = [
                        source.operand(x) if isinstance(x, ast.BoolOp) else source.text(x)
                        for x in rest
                    ]
                    yield source.replace(node, word.join(texts), 0.4)
        case ast.UnaryOp(operand=operand) if not isinstance(operand, ast.Constant):
            yield source.reduce(node, operand, 2.5)
        case ast.Compare(left=left, ops=[ast.Eq()], comparators=[ast.Constant()]):
            if isinstance(source.parents[node], ast.Assign | ast.Return):
                yield source.reduce(node, left, 3)
        case ast.Compare(
            left=left, ops=[ast.Eq()], comparators=[ast.List(elts=[]) | ast.Tuple(elts=[])]
        ):
            # An empty list does not equal an empty tuple.
            yield source.replace(node, f"len({source.text(left)}) == 0", 4)


def other_order(source: ParsedProgram, node: ast.expr) -> Iterator[Edit]:
    """Yield edits that swap two operands, items or indices."""
    match node:
        case ast.BinOp(left=left, op=op, right=right):
            if isinstance(op, _ORDERED):
                yield source.exchange(node, left, right, 1.2)
            elif isinstance(op, ast.Add):
                yield source.exchange(node, left, right, 0.15)
            yield from _regrouped(source, node)
        case ast.BoolOp(values=[left, right]):
            yield source.exchange(node, left, right, 0.2)
        case ast.IfExp(body=left, orelse=right):
            yield source.exchange(node, left, right, 1.0)
        case ast.Tuple(elts=parts) | ast.List(elts=parts) if len(parts) <= 4:
            for left, right in pairwise(parts):
                yield source.exchange(node, left, right, 0.8)
        case ast.Subscript(value=ast.Subscript(slice=left), slice=right):
            yield source.exchange(node, left, right, 0.6)


def _regrouped(source: ParsedProgram, node: ast.BinOp) -> Iterator[Edit]:
    """Yield edits that add brackets, as from `a + b

    2` to `(a + b)
    """
    start, end = source.span(node)
    if not isinstance(node.op, ast.Add | ast.Sub):
        return
    if isinstance(node.right, ast.BinOp) and source.span(node.right)[1] == end:
        stop = source.span(node.right.left)[1]
        yield source.within(node, start, stop, f"({source.code[start:stop]})", 0.7)
    if isinstance(node.left, ast.BinOp) and source.span(node.left)[0] == start:
        begin = source.span(node.left.right)[0]
        yield source.within(node, begin, end, f"({source.code[begin:end]})", 0.3)


def negation(source: ParsedProgram, node: ast.expr) -> Iterator[Edit]:
    parent = source.parents[node]
    tested = getattr(parent, "test", None) is node or isinstance(parent, ast.BoolOp)
    if tested and not isinstance(node, ast.Compare | ast.UnaryOp | ast.Constant):
        yield source.replace(node, f"not {source.operand(node)}", 0.3 if _operands(node) else 1.0)
