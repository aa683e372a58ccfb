"""From what a program did on a case to whether it passed."""

from dataclasses import replace

from falsework.core.behaviour import Behaviour
from falsework.core.task import Case
from falsework.core.values import Value
from falsework.workspace import answers
from falsework.workspace.protocol import Callee, Check, TestResult
from falsework.workspace.strict_answers import as_shown, shows_as

_VERDICTS: dict[answers.Match, TestResult] = {
    "same": "passed",
    "different": "failed",
    "undecided": "undecided",
}


async def check_case(case: Case, outcome: Behaviour, callee: Callee) -> Check:
    if not outcome.returned:
        return Check(case, outcome, "failed")
    if case.verbatim:
        outcome = replace(outcome, value=as_shown(outcome, case.expected))
        match: answers.Match = "same" if shows_as(case.expected, outcome.value) else "different"
    elif case.exact:
        outcome = replace(outcome, value=answers.as_returned(outcome, case.expected))
        match = answers.match_exactly(case.expected, outcome.value)
    elif case.as_printed and answers.looks_printed_as(case.expected, outcome.value):
        match = "same"
    else:
        match = await _match(case, outcome.value, callee)
        is_program = callee.signature is not None and callee.signature.kind == "program"
        if match != "same" and is_program and outcome.printed:  # the sample may show the prompts
            with_prompts = await _match(case, outcome.printed, callee)
            match = "same" if with_prompts == "same" else match
    return Check(case, outcome, _VERDICTS[match])


async def _match(case: Case, actual: Value, callee: Callee) -> answers.Match:
    expected = answers.with_trailing(case, actual) if case.trailing else case.expected
    return await callee.match(case.args, expected, actual)
