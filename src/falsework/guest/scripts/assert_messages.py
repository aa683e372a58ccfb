"""Making a failed `assert` say what it was and which values it compared."""

import ast
import reprlib
from types import CodeType
from typing import Any

FILENAME = "<test>"

_LONGEST_TEXT = 160
_COMPARISONS = {
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Is: "is",
    ast.IsNot: "is not",
    ast.In: "in",
    ast.NotIn: "not in",
}


def instrumented(source: str, names: dict[str, Any]) -> CodeType:
    """Compile a test, and put in `names` what its asserts now call."""
    tree = ast.parse(source, FILENAME)
    operands: dict[tuple[int, int], object] = {}

    def note(number: int, side: int, value: object) -> object:
        operands[number, side] = value
        return value

    def explain(number: int, text: str, comparison: str, *message: object) -> str:
        if comparison:
            left, right = (_show(operands[number, side]) for side in (0, 1))
            text += f", but {left} {comparison} {right} is false"
        return "; ".join([text, *map(str, message)])

    names.update(__note__=note, __explain__=explain)
    asserts = [node for node in ast.walk(tree) if isinstance(node, ast.Assert)]
    lines = source.split("\n")
    for number, node in enumerate(asserts):
        _rewrite(node, number, lines)
    return compile(ast.fix_missing_locations(tree), FILENAME, "exec", dont_inherit=True, optimize=0)


def _rewrite(node: ast.Assert, number: int, lines: list[str]) -> None:
    test = node.test
    if test.lineno == test.end_lineno:
        text = lines[test.lineno - 1].encode()[test.col_offset : test.end_col_offset].decode()
    else:
        text = ast.unparse(test)
    if len(text) > _LONGEST_TEXT:
        text = f"{text[:_LONGEST_TEXT]}..."
    comparison = ""
    if isinstance(test, ast.Compare) and len(test.ops) == 1:
        comparison = _COMPARISONS[type(test.ops[0])]
        test.left = _call("__note__", number, 0, test.left)
        test.comparators = [_call("__note__", number, 1, test.comparators[0])]
    message = [node.msg] if node.msg else []
    node.msg = _call("__explain__", number, f"assert {text}", comparison, *message)


def _call(name: str, *args: Any) -> ast.Call:
    nodes = [arg if isinstance(arg, ast.expr) else ast.Constant(arg) for arg in args]
    return ast.Call(ast.Name(name, ast.Load()), nodes, [])


def _show(value: object) -> str:
    brief = reprlib.Repr()
    brief.maxlist = brief.maxtuple = brief.maxset = brief.maxdict = 30
    brief.maxstring = brief.maxother = brief.maxlong = _LONGEST_TEXT
    try:
        text = brief.repr(value)
    except Exception:
        return f"<{type(value).__name__}>"
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}..."
