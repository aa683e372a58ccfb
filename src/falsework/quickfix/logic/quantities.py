"""Edits for the wrong constant, a bound or an index that is off by one, and the wrong slice."""

import ast
from collections.abc import Iterator

from falsework.quickfix.edit import Edit
from falsework.quickfix.edit_sites import ParsedProgram
from falsework.quickfix.scopes import callee, sort_of


def _integer(node: ast.AST) -> int | None:
    match node:
        case ast.Constant(value=int(value)) if not isinstance(value, bool) and value < 10**30:
            return value
        case ast.UnaryOp(op=ast.USub(), operand=operand) if inner := _integer(operand):
            return -inner
    return None


def other_number(source: ParsedProgram, node: ast.expr) -> Iterator[Edit]:
    value, parent = _integer(node), source.parents[node]
    if value is None or _integer(parent) is not None:
        return
    options = {value + 1: 1.3, value - 1: 1.3}
    if value in (1, -1):
        options |= {0: 2.5, 2 * value: 0.7, -value: 0.7}
    elif value == 0:
        options |= {1: 1.8, -1: 0.8, 2: 0.2}
    else:
        options[value - (1 if value > 0 else -1)] = 3.0
        options = {0: 0.4, 1: 0.5, -value: 0.2, 2: 0.2, 10: 0.1, value * 10: 0.1} | options
    options = dict.fromkeys(source.numbers[:6], 0.1) | options
    if isinstance(parent, ast.BinOp | ast.AugAssign) and isinstance(parent.op, ast.Add | ast.Sub):
        options = {number: weight for number, weight in options.items() if number > 0}
    in_table = isinstance(parent, ast.List | ast.Tuple | ast.Dict) and len(source.text(parent)) > 20
    for number, weight in options.items():
        if number != value:
            yield _in_context(source, node, str(number), weight / (3 if in_table else 1))
    if value == 0 and isinstance(parent, ast.Assign):
        yield source.replace(node, 'float("inf")', 0.2)
        yield source.replace(node, 'float("-inf")', 0.2)


def _in_context(source: ParsedProgram, node: ast.expr, text: str, weight: float) -> Edit:
    """Return an edit that replaces a node, and is described by the expression around it."""
    parent = source.parents[node]
    if isinstance(parent, ast.expr | ast.Assign | ast.AugAssign | ast.Return):
        return source.within(parent, *source.span(node), text, weight)
    return source.replace(node, text, weight)


def other_literal(source: ParsedProgram, node: ast.expr) -> Iterator[Edit]:
    options: dict[str, float] = {}
    text = source.text(node)
    match node:
        case ast.Constant(value=bool(value)):
            options = {str(not value): 2.5}
        case ast.Constant(value=None) if isinstance(source.parents[node], ast.Return):
            options = dict.fromkeys(("0", "-1", "[]", '""', "False"), 0.4)
        case ast.Constant(value=float(value)) if value < 1e30:
            options = {str(number): 0.5 for number in (int(value), value - 1, value + 1, 0.0)}
        case ast.Constant(value=str(value)) if text[1:-1] == value:
            options = {text[0] + new + text[0]: w for new, w in _other_texts(value).items()}
            options |= _unquoted(value)
        case ast.Name(id="inf") | ast.Attribute(attr="inf"):
            options = {f"-{text}": 2}
        case ast.List(elts=[]):
            options = {"[0]": 0.2, "set()": 0.1, "()": 0.2}
        case ast.Tuple(elts=[]):
            options = {"[]": 1.0}
        case ast.Dict(keys=[]):
            options = {"set()": 0.5, "[]": 0.5}
    yield from (_in_context(source, node, new, w) for new, w in options.items() if new != text)


def _unquoted(value: str) -> dict[str, float]:
    """Return the values that a string may have been meant as, with their weights."""
    if value.lstrip("-") == "inf":
        return {f'float("{value}")': 4}
    if value in ("True", "False", "None"):
        return {value: 6}
    return {value: 0.5} if value.isascii() and value.isdecimal() and value[0] != "0" else {}


def _other_texts(value: str) -> dict[str, float]:
    if value.lstrip("-") == "inf":
        return {"inf" if value[0] == "-" else "-inf": 2.5}
    options = {value.swapcase(): 0.4, value.strip(): 0.8, "": 0.4} if value else {" ": 0.7}
    if len(value) == 1 and value.isalnum():
        options |= {c: 0.8 for c in (chr(ord(value) - 1), chr(ord(value) + 1)) if c.isalnum()}
    return options


def off_by_one(source: ParsedProgram, node: ast.expr) -> Iterator[Edit]:
    if not isinstance(node, ast.Name | ast.Call | ast.BinOp | ast.Subscript | ast.Attribute):
        return
    sort = sort_of(node, source.scopes[node])
    shifted = isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub)
    if sort in ("collection", "callable") or isinstance(getattr(node, "ctx", None), ast.Store):
        return
    if shifted and _integer(getattr(node, "right", node)) is not None:
        return
    weight = _bound_weight(source.parents[node], node) * (1 if sort == "number" else 0.4)
    if weight:
        low = isinstance(node, ast.BinOp) and isinstance(
            node.op, ast.BitAnd | ast.BitOr | ast.BitXor | ast.LShift | ast.RShift
        )
        text = source.operand(node) if low else source.text(node)
        yield source.substitute(node, f"{text} + 1", weight)
        yield source.substitute(node, f"{text} - 1", weight)


def _bound_weight(parent: ast.AST, node: ast.expr) -> float:
    """Return how often a 1 is forgotten in a place like this."""
    match parent:
        case ast.Call(args=args) if node in args:
            if callee(parent) == "range":
                return 2.0
            return 0.0 if callee(parent) in ("len", "ord", "isinstance") else 0.35
        case ast.Slice():
            return 1.5
        case ast.Subscript(slice=index) if index is node:
            return 0.7
        case ast.Compare(comparators=others):
            return 0.4 if node in others else 0.1
        case ast.Assign() | ast.Return() | ast.AugAssign() | ast.Tuple():
            return 0.8 if callee(node) == "len" else 0.35
        case ast.BinOp(op=ast.Mult(), left=ast.List()):
            return 1.2
        case ast.BinOp(op=ast.FloorDiv() | ast.Div() | ast.Mult()):
            return 0.12
    return 0.0


def missing_factor(source: ParsedProgram, node: ast.expr) -> Iterator[Edit]:
    """Yield edits that halve or double a formula."""
    if not isinstance(node, ast.BinOp) or sort_of(node, source.scopes[node]) == "collection":
        return
    if isinstance(source.parents[node], ast.Assign | ast.Return):
        start, end = source.span(node)
        bracketed = source.code[start - 1] + source.code[end : end + 1] == "()"
        for factor, weight in (("/ 2", 0.5), ("// 2", 0.4), ("* 2", 0.25)):
            if bracketed:
                yield Edit(((end + 1, end + 1, f" {factor}"),), node.lineno, weight)
            else:
                yield source.replace(node, f"{source.operand(node)} {factor}", weight)


def other_slice(source: ParsedProgram, node: ast.expr) -> Iterator[Edit]:
    if not isinstance(node, ast.Subscript) or isinstance(node.ctx, ast.Store):
        return
    cut = node.slice
    if not isinstance(cut, ast.Slice):
        yield source.reduce(node, node.value, 0.6 if _integer(cut) is not None else 0.1)
        yield source.reduce(node, cut, 0.1)
        return
    yield source.reduce(node, node.value, 1.5)
    lower, upper, step = (source.text(x) if x else "" for x in (cut.lower, cut.upper, cut.step))
    tail = f":{step}" if step else ""
    forms = {
        f"{upper}:{lower}{tail}": 0.6,
        f"{lower}:{upper}": 0.8,
        f"{lower or 1}:{upper}{tail}": 0.2,
    }
    if lower and upper:
        forms |= {f":{upper}{tail}": 0.4, f"{lower}:{tail}": 0.4}
    for form, weight in forms.items():
        if form != f"{lower}:{upper}{tail}":
            yield source.within(node, *source.span(cut), form, weight)
