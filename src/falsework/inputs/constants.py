"""Find the numbers and strings that a program mentions, since its branches turn on them."""

import ast
import math
import operator
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from falsework.core.values import Value
from falsework.languages import Language
from falsework.languages.python.parser import parse_expression

_MOST = 80
_LONGEST_TEXT = 200
_LONGEST_FORMULA = 15
_NUMBER = re.compile(
    r"(0[xX][\da-fA-F]{1,32}|0[bB][01]{1,64}|0[oO][0-7]{1,32})[uUlL]*"
    r"|((?:\d{1,30}\.?\d{0,30}|\.\d{1,30})(?:[eE][-+]?\d{1,3})?)[uUlLfFdD]*"
)
_TEXT = re.compile(r"""(\w{0,3})(["'].*)""", re.S)
_OPERATORS: dict[type, Callable[[Value, Value], Value]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
}
_SIGNS = ("+", "-", "*", "**", "<<")


def constants_of(code: str, language: Language) -> tuple[Value, ...]:
    """Return the distinct literals of a program, and the values of formulas such as `10**9+7`."""
    words = [token.text for token in language.tokens(code)]
    found = [*_numbers(words), *_texts(words)]
    return tuple({repr(value): value for value in found}.values())[:_MOST]


def _numbers(words: Sequence[str]) -> Iterator[float]:
    parts = [word if (number := _number(word)) is None else number for word in words]
    before = ""
    for is_formula, group in groupby(parts, lambda part: part in _SIGNS or type(part) is not str):
        run = list(group)
        if not is_formula:
            before = str(run[-1])
            continue
        yield from (part for part in run if not isinstance(part, str))
        follows_operand = before[-1:] in (")", "]") or (
            before.isidentifier() and before != "return"
        )
        formula = " ".join(map(str, run[:_LONGEST_FORMULA])).rstrip("+-*< ")
        if follows_operand:
            formula = formula.lstrip("+-*< ")
        if " " in formula and (value := _folded(parse_expression(formula))) is not None:
            yield value


def _number(word: str) -> float | None:
    """Return a numeric literal's value in any of the languages. `1e9` counts as an integer."""
    match = _NUMBER.fullmatch(re.sub("[_']", "", word)) if word[-1:] != "'" else None
    if match is None or word.startswith("_"):
        return None
    if match[1] or match[2].isdigit():
        return int(match[1], 0) if match[1] else int(match[2])
    value = float(match[2])
    if not math.isfinite(value):
        return None
    return int(value) if value.is_integer() and value < 1e19 else value


def _folded(node: ast.expr | None) -> Value:
    """Return the value of arithmetic on literals, or None if it is anything else or is huge."""
    match node:
        case ast.Constant(value=value):
            return value
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            value = _folded(operand)
            return None if value is None else -value
        case ast.BinOp(left=left, op=op, right=right):
            first, second = _folded(left), _folded(right)
            if first is None or second is None or max(abs(first), abs(second)) > 10**19:
                return None
            grows_fast = isinstance(op, ast.Pow | ast.LShift)
            if grows_fast and not (type(first) is type(second) is int and 0 <= second <= 64):
                return None
            return _OPERATORS[type(op)](first, second)
    return None


def _texts(words: Sequence[str]) -> Iterator[str]:
    for word in words:
        match = _TEXT.fullmatch(word) if len(word) <= _LONGEST_TEXT else None
        if match is None or word[0].isdigit():
            continue
        raw = "r" if "r" in match[1].lower() else ""
        node = parse_expression(raw + match[2])
        if isinstance(node, ast.Constant) and node.value not in ("", "__main__"):
            yield str(node.value)
