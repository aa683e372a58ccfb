"""Guess what was meant by a name that does not exist."""

import ast
import re
from collections.abc import Iterator, Sequence

from falsework.languages.python.lexer import lex
from falsework.quickfix import library
from falsework.quickfix.edit import Edit
from falsework.quickfix.edit_sites import ParsedProgram
from falsework.quickfix.misspellings import resemblance
from falsework.quickfix.scopes import Function

_LENGTH = re.compile(r"^[nmN]$|len|size|count", re.IGNORECASE)
USUAL_CALLS = ("len", "min", "max", "sum", "abs", "sorted", "int", "str", "list", "set", "range")
_USUAL_VALUES = {"0": 0.04, "1": 0.03, "True": 0.01, "False": 0.01, "None": 0.01, "-1": 0.01}


def chance(written: str, meant: str) -> float:
    """Return the chance that one name was meant by the other, going by their spelling."""
    likeness = resemblance(written, meant)
    if likeness >= 0.66:
        return 0.8 if likeness >= 0.8 else 0.4
    return 0.1 if likeness > 0.55 else 0.0


def everywhere(source: ParsedProgram, uses: Sequence[ast.expr], text: str, weight: float) -> Edit:
    """Return an edit that replaces all the uses with the same text."""
    return Edit(tuple((*source.span(use), text) for use in uses), uses[0].lineno, weight)


def is_called(source: ParsedProgram, node: ast.expr) -> bool:
    parent = source.parents[node]
    return isinstance(parent, ast.Call) and parent.func is node


def members(source: ParsedProgram) -> dict[str, bool]:
    """Map each attribute of `self` to whether it is a method."""
    found = {}
    for node, parent in source.parents.items():
        if isinstance(node, Function) and isinstance(parent, ast.ClassDef):
            found[node.name] = True
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            found.setdefault(node.attr, False)
        elif isinstance(parent, ast.Assign) and isinstance(source.scopes[node].node, ast.ClassDef):
            found |= {x.id: False for x in parent.targets if isinstance(x, ast.Name)}
    return {name: method for name, method in found.items() if not name.endswith("__")}


def replacements(source: ParsedProgram, use: ast.expr, name: str) -> dict[str, float]:
    """Map each expression that may have been meant by the name to its chance."""
    scope, called = source.scopes[use], is_called(source, use)
    options: dict[str, float] = {}
    visible = [v for v in scope.visible(use.lineno) if (scope.sort(v) == "callable") == called]
    for other in visible:
        prior = 0.3 if not scope.times_read(other) else 0.35 / (len(visible) + 1)
        prior *= 0.4 if scope.is_outside_its_loops(other, use.lineno) else 1
        options[other] = max(chance(name, other), prior) + 0.2 * (other == name)
    if scope.owner("self"):
        for member, is_method in members(source).items():
            prior = 0.05 if is_method == called else 0.0
            options[f"self.{member}"] = max(chance(name, member), prior) + 0.2 * (member == name)
    for other in sorted(library.BUILT_IN):
        options.setdefault(other, chance(name, other) * (0.7 if called else 0.1) * other.islower())
    if called:
        options |= {other: max(options[other], 0.03) for other in USUAL_CALLS}
        options['"".join'] = 0.03
        for other, module in library.homes().items():
            if other[0] == name[0] and chance(name, other) > 0.5:
                options.setdefault(other, 0.3)
                options[f"{module}.{other}"] = 0.9 if scope.owner(module) else 0.0
    else:
        options |= _USUAL_VALUES | {f'"{name}"': 0.02, "[]": 0.01, 'float("inf")': 0.01}
        options |= {word: 0.5 for word in ("True", "False", "None") if chance(name, word) > 0.5}
        if isinstance(source.parents[use], ast.Expr):
            options |= {
                word: max(0.1, chance(name, word)) for word in ("break", "continue", "pass")
            }
        sized = [v for v in visible if scope.sort(v) == "collection"]
        options |= {
            f"len({v})": (0.2 if _LENGTH.search(name) else 0.015) / len(sized) for v in sized
        }
    if name in library.FOREIGN_NAMES:
        options[library.FOREIGN_NAMES[name]] = 0.9
    return {text: weight for text, weight in options.items() if weight and text != source.text(use)}


def removals(source: ParsedProgram, use: ast.expr) -> Iterator[Edit]:
    """Yield edits that remove the use of a missing name, or the call or statement around it."""
    node, parent = use, source.parents[use]
    while isinstance(parent, ast.Attribute | ast.Call | ast.Subscript):
        if node is not (parent.func if isinstance(parent, ast.Call) else parent.value):
            break
        node, parent = parent, source.parents[parent]
        if isinstance(node, ast.Call):
            yield from (source.reduce(node, arg, 0.15 / len(node.args)) for arg in node.args)
            yield from _for_whole_call(source, node)
    if isinstance(parent, ast.BinOp):
        other = parent.right if parent.left is node else parent.left
        yield source.reduce(parent, other, 0.15)
    elif isinstance(parent, ast.BoolOp) and len(parent.values) == 2:
        yield source.reduce(parent, parent.values[parent.values[0] is node], 0.15)
    statement = source.statement(use)
    if not isinstance(statement, ast.Return | Function):
        yield source.delete(statement, 0.2 if isinstance(statement, ast.Expr) else 0.06)
    row = source.offset(use.lineno)
    for lexeme in lex(source.rows[use.lineno - 1]):
        if lexeme.text == "//" and row + lexeme.end <= source.span(use)[0]:
            change = (row + lexeme.start, row + lexeme.end, "#")
            yield Edit((change,), use.lineno, 0.1, "had a comment in another language's syntax")


def _for_whole_call(source: ParsedProgram, call: ast.Call) -> Iterator[Edit]:
    """Yield edits that replace a call of a missing function with a value or a method call."""
    scope = source.scopes[call]
    if not isinstance(source.parents[call], ast.Expr):
        for other in scope.visible(call.lineno):
            if scope.sort(other) != "callable":
                yield source.replace(call, other, 0.015 if scope.times_read(other) else 0.2)
        yield from (source.replace(call, value, 0.015) for value in _USUAL_VALUES)
    name = source.text(call.func)
    for method in library.attributes_of("list") + library.attributes_of("str") if call.args else ():
        if chance(name.rpartition(".")[2], method) > 0.3:
            rest = ", ".join(map(source.text, call.args[1:]))
            yield source.replace(call, f"{source.operand(call.args[0])}.{method}({rest})", 0.2)
