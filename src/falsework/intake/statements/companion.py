"""Read the JSON that the Competitive Companion browser extension sends to editors."""

import json
import re

from falsework.core.task import Case
from falsework.errors import InputError
from falsework.intake.statements.statement import Statement, seconds
from falsework.text.limits import check_count
from falsework.text.source import with_lf

_OPENING = re.compile(r'(?>(?:\s*+(?:```|//|#).*+\n){0,9})\s*+(?=\{\s*+")')
"""What may stand before the JSON: a Markdown fence, or comments."""
_NO_WORDING = (
    "Competitive Companion's JSON holds samples and no statement. "
    "If several answers are right, give a --checker."
)


def companion_statement(text: str, place: str) -> Statement | None:
    """Return the problem that the text holds, or None if it is no such JSON."""
    opening = _OPENING.match(text)
    if not (opening and re.search(r'"(?:tests|timeLimit)"\s*+:', text)):
        return None
    try:
        problem, _ = json.JSONDecoder().raw_decode(text, opening.end())
    except (ValueError, RecursionError) as error:
        line, cause = getattr(error, "lineno", 1), getattr(error, "msg", "too long or too deep")
        raise InputError(f"{place}, line {line}: not valid JSON ({cause}).") from None
    tests = problem.get("tests")
    if not isinstance(tests, list):
        raise InputError(f'{place} has no list of "tests", as Competitive Companion writes one.')
    check_count(len(tests), place)
    return Statement(
        text="",
        samples=tuple(_sample(test, number, place) for number, test in enumerate(tests, 1)),
        time_limit=seconds(problem.get("timeLimit"), per_second=1000),
        interactive=problem.get("interactive") is True,
        warnings=(_NO_WORDING,),
    )


def _sample(test: object, number: int, place: str) -> Case:
    match test:
        case {"input": str(given), "output": str(answer)}:
            given, answer = (text.encode(errors="replace").decode() for text in (given, answer))
            return Case((with_lf(given),), with_lf(answer), f"sample {number}")
    raise InputError(f'{place}: test {number} needs an "input" and an "output", both strings.')
