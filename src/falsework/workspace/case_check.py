"""From what a program did on a case to whether it passed."""

from dataclasses import replace

from falsework.core.behaviour import Behaviour
from falsework.core.task import Case
from falsework.workspace import answers
from falsework.workspace.protocol import Callee, Check, TestResult

_VERDICTS: dict[answers.Match, TestResult] = {
    "same": "passed",
    "different": "failed",
    "undecided": "undecided",
}


async def check_case(case: Case, outcome: Behaviour, callee: Callee) -> Check:
    if not outcome.returned:
        return Check(case, outcome, "failed")
    if case.exact:
        outcome = replace(outcome, value=answers.as_returned(outcome, case.expected))
        match = answers.match_exactly(case.expected, outcome.value)
    else:
        match = await callee.match(case.args, case.expected, outcome.value)
    return Check(case, outcome, _VERDICTS[match])
