"""Rank the functions that a failing test runs by how likely each is to hold the fault."""

import ast
import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from falsework.workspace.project.failing_trace import FailingTrace
from falsework.workspace.project.functions import Function, last_line, names_in
from falsework.workspace.project.runs import Place, TestRun

_INNERMOST = 4.0
_ON_TRACEBACK = 1.5
_NAMED_BY_TEST = 2.0
_CALLED_BY_TEST = 2.0
_EARLIER_IN_TEST = 0.4
_WRAPPER = 0.5
_CONSTRUCTOR = 0.6
_ONLY_LOADING = 0.05
_LARGEST_STATEMENT = 12
_RECURRING = 4
_OPERATORS = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "truediv",
    ast.FloorDiv: "floordiv",
    ast.Mod: "mod",
    ast.Pow: "pow",
    ast.BitAnd: "and",
    ast.BitOr: "or",
    ast.BitXor: "xor",
    ast.Lt: "lt",
    ast.LtE: "le",
    ast.Gt: "gt",
    ast.GtE: "ge",
    ast.In: "contains",
    ast.NotIn: "contains",
    ast.Subscript: "getitem",
}


def rank(
    trace: FailingTrace,
    before: Mapping[str, TestRun],
    reached: Mapping[str, frozenset[Place]],
    in_suite: frozenset[Place] | None = None,
) -> list[Function]:
    """The likeliest first. `reached` holds the statements that each other test executes, and
    `in_suite` those that the failing test executes when it runs among them."""
    passing = Counter(
        place for node, run in before.items() if run.passed for place in reached[node]
    )
    failed = [
        reached[node]
        for node, run in before.items()
        if run.outcome == "failed" and not run.obstacle and reached[node]
    ]
    failing = Counter(place for places in failed for place in places)
    commonest = max(passing.values(), default=0)

    def suspicion(place: Place) -> float:
        """The square of Ochiai's coefficient, with the failing test counted in."""
        failures = 1 + failing[place]
        # What an earlier test has done once for all, such as filling a cache, serves them all.
        passes = commonest if in_suite and place not in in_suite else passing[place]
        return failures**2 / ((1 + len(failed)) * (failures + passes))

    by_traceback = _by_traceback(trace)

    def score(function: Function) -> float:
        executed = list(_executed(function, trace.executed[function]))
        # A fault is as likely in one piece of code as in another, until tests clear some.
        mass = sum(_size(s) * suspicion((function.module.name, s.lineno)) for s in executed)
        place = by_traceback.get(function, 1.0) * _by_calls(function, executed, trace)
        return math.sqrt(mass) * place

    return sorted(trace.executed, key=lambda function: (-score(function), function.label))


def _by_traceback(trace: FailingTrace) -> dict[Function, float]:
    stack = [
        (function, line)
        for path, line in trace.frames
        for function in trace.executed
        if path == function.module.name and function.first <= line <= function.last
    ]
    depths = Counter(function for function, _ in stack)
    foremost = [function for function, _ in stack[-1:]]
    if trace.endless:
        recurring = [function for function, depth in depths.items() if depth >= _RECURRING]
        foremost = recurring or [f for f, line in stack if _loops_at(f, line)] or foremost
    return dict.fromkeys(depths, _ON_TRACEBACK) | dict.fromkeys(foremost, _INNERMOST)


def _loops_at(function: Function, line: int) -> bool:
    loops = (node for node in ast.walk(function.node) if isinstance(node, ast.While))
    return any(loop.lineno <= line <= last_line(loop) for loop in loops)


def _by_calls(function: Function, executed: Sequence[ast.stmt], trace: FailingTrace) -> float:
    """What the function's place in the call graph says."""
    if function in trace.loading:
        return _ONLY_LOADING
    factor = _CONSTRUCTOR if function.name in ("__init__", "__new__") else 1.0
    others = {other.name for other in trace.executed if other != function}
    if len(executed) == 1 and names_in(executed[0]) & others:
        factor *= _WRAPPER
    if trace.test is None:
        return factor
    if _words(function.name) and _words(function.name) <= _words(trace.test.qualified):
        factor *= _NAMED_BY_TEST
    if failing := _statement_at(trace.test, trace.test_line):
        during = range(failing.lineno, last_line(failing) + 1)
        if any(line in during for line in trace.callers.values()):
            factor *= 1.0 if trace.callers.get(function, 0) in during else _EARLIER_IN_TEST
    return factor * (_CALLED_BY_TEST if function.name in _called_in(trace.test.node) else 1.0)


def _called_in(test: ast.AST) -> set[str]:
    """The names in a test, and the special methods behind its operators and builtins."""
    names = names_in(test)
    kinds = set(map(type, ast.walk(test)))
    operators = {name for kind, name in _OPERATORS.items() if kind in kinds}
    return names | {f"__{name}__" for name in names | operators}


def _executed(function: Function, lines: set[int]) -> Iterator[ast.stmt]:
    for node in ast.walk(function.node):
        if isinstance(node, ast.stmt) and node is not function.node:
            parts = _own_parts(node)
            last = max((getattr(part, "end_lineno", 0) for part in parts), default=0)
            if not lines.isdisjoint(range(node.lineno, max(last, node.lineno) + 1)):
                yield node


def _own_parts(statement: ast.stmt) -> list[ast.AST]:
    """A statement's expressions, without the blocks under it."""
    return [c for c in ast.iter_child_nodes(statement) if isinstance(c, ast.expr | ast.withitem)]


def _size(statement: ast.stmt) -> int:
    nodes = (node for part in _own_parts(statement) for node in ast.walk(part))
    return min(_LARGEST_STATEMENT, 1 + sum(isinstance(node, ast.expr) for node in nodes))


def _statement_at(test: Function, line: int) -> ast.stmt | None:
    holding = [
        node
        for node in ast.walk(test.node)
        if isinstance(node, ast.stmt) and node.lineno <= line <= last_line(node)
    ]
    return max(holding, key=lambda node: node.lineno, default=None)


def _words(name: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", name)}
