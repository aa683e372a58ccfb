"""Where the fault is likely to be, from what failing and passing tests executed."""

import ast
import math
from collections.abc import Callable

from falsework.core.behaviour import Behaviour
from falsework.quickfix.edit_sites import ParsedProgram
from falsework.quickfix.trials import Score

_CRASH_SITE = 6.0
_FEEDS_CRASH = 2.5
_ENDS_LOOP = 3.0
_MENDED = 2.0
"""A line that was written carelessly enough to need one repair may need another."""


def suspicion(
    source: ParsedProgram, standing: Score, failure: Behaviour, mended: set[int]
) -> Callable[[ast.stmt], float]:
    """Ochiai's coefficient, raised for a line that crashed and for the lines that feed it."""
    failing = [check.outcome.lines for check in standing.failures if check.outcome.lines]
    passing = [check.outcome.lines for check in standing.passes]
    crash = failure.line if failure.ending == "raised" else None
    involved = {x.id for x in source.nodes if isinstance(x, ast.Name) and x.lineno == crash}

    def score(statement: ast.stmt) -> float:
        lines = _own_lines(statement)
        if not failing or isinstance(statement, ast.FunctionDef):
            base = 1.0
        elif failure.lines and failure.lines.isdisjoint(lines):
            return 0.0
        else:
            failed = sum(not covered.isdisjoint(lines) for covered in failing)
            passed = sum(not covered.isdisjoint(lines) for covered in passing)
            base = (failed / math.sqrt(len(failing) * (failed + passed))) ** 2 if failed else 0.1
        base *= 1.0 if mended.isdisjoint(lines) else _MENDED
        if failure.ending == "time-limit" and isinstance(statement, ast.If | ast.While):
            return base * _ENDS_LOOP
        if crash in lines:
            return base * _CRASH_SITE
        return base * (_FEEDS_CRASH if involved & _governed(statement) else 1.0)

    return score


def _own_lines(statement: ast.stmt) -> range:
    body = getattr(statement, "body", None)
    last = max(statement.lineno, body[0].lineno - 1) if body else statement.end_lineno
    return range(statement.lineno, (last or statement.lineno) + 1)


def _governed(statement: ast.stmt) -> set[str]:
    """The variables that a statement sets or guards."""
    match statement:
        case ast.Assign(targets=[part, *_]) | ast.AugAssign(target=part) | ast.For(target=part):
            return {x.id for x in ast.walk(part) if isinstance(x, ast.Name)}
        case ast.If(test=part) | ast.While(test=part):
            return {x.id for x in ast.walk(part) if isinstance(x, ast.Name)}
    return set()
