"""Tell when a failing example, and not the code, may be at fault."""

import re
from collections.abc import Sequence

from falsework.core.patch import ORIGINAL, Patch
from falsework.core.task import Case
from falsework.core.values import show
from falsework.languages import language_named
from falsework.pipeline.verdict import DoubtfulExample
from falsework.verify.convict import Examiner
from falsework.workspace.protocol import Check, Report

_REPEATS = 12
_RANDOM = frozenset(
    {"random", "secrets", "uuid", "urandom", "rand", "Random", "mt19937", "random_device"}
)
_READS_THE_DATE = re.compile(
    r"\b(?:today|now|utcnow|currentTimeMillis|getInstance) \(|\b(?:localtime|gmtime|ctime) \( \)"
    r"|\btime \( (?:0 |NULL |nullptr )?\)|\btime \. strftime \( [^,]* \)|\bnew Date \( \)"
)
_ONLY_TIMES_OR_SEEDS = re.compile(
    r"\b(?:srand|seed|mt19937\w*|steady_clock|high_resolution_clock)\b"
)


async def doubtful_example(
    examiner: Examiner, before: Report, references: Sequence[Patch]
) -> DoubtfulExample | None:
    """Return why the original's failures may prove nothing, if that holds for them all.

    `references` are all that there were, those that fail a test included.
    """
    failures = before.failures
    if before.goals or not failures or not all(map(_is_wrong_answer, failures)):
        return None
    name = failures[0].test.name
    if await _varies(examiner, failures):
        return DoubtfulExample("random", name)
    if await _reads_the_date(examiner, failures):
        return DoubtfulExample("dated", name)
    for reference in references if len(failures) == 1 else ():
        if await _sides_with_the_code(examiner, failures[0], reference):
            return DoubtfulExample("alone", name)
    return None


def _is_wrong_answer(failure: Check) -> bool:
    outcome = failure.outcome
    return outcome.returned or (
        not isinstance(failure.test, Case) and outcome.ending == "raised" and outcome.line is None
    )


async def _varies(examiner: Examiner, failures: Sequence[Check]) -> bool:
    """Return whether the code draws random numbers, and its answer to each failure varies."""
    task = examiner.task
    if _RANDOM.isdisjoint(token.text for token in language_named(task.language).tokens(task.code)):
        return False
    for failure in failures:
        test = failure.test
        calls = (
            [test.args] if isinstance(test, Case) else [a for a, _ in failure.outcome.calls[-1:]]
        )
        outcomes = await examiner.callee.call_in_turn(ORIGINAL, calls * _REPEATS)
        if len({show(outcome.value) for outcome in outcomes if outcome.returned}) < 2:
            return False
    return True


async def _reads_the_date(examiner: Examiner, failures: Sequence[Check]) -> bool:
    """Return whether the tests run a line that asks for the date, or the top level has one."""
    task, words = examiner.task, dict[int, str]()
    language = language_named(task.language)
    for token in language.tokens(task.code):
        words[token.line] = f"{words.get(token.line, '')} {token.text}"
    reading = {
        line
        for line, text in words.items()
        if _READS_THE_DATE.search(text) and not _ONLY_TIMES_OR_SEEDS.search(text)
    }
    if not reading:
        return False
    functions = [d for d in language.definitions(task.code) if d.kind == "function"]
    in_bodies = {line for d in functions for line in range(d.first_line + 1, d.last_line + 1)}
    executed = await examiner.workspace.executed(ORIGINAL, task.name)
    return any(line in executed or line not in in_bodies for line in reading)


async def _sides_with_the_code(examiner: Examiner, failure: Check, reference: Patch) -> bool:
    """Return whether another program fails just that test, and is the same function as the code."""
    theirs = (await examiner.workspace.test(reference)).failures
    if [check.test for check in theirs] != [failure.test] or not examiner.distinct(
        ORIGINAL, reference
    ):
        return False
    ours, other = failure.outcome, theirs[0].outcome
    if (show(ours.value), ours.error) != (show(other.value), other.error):
        return False
    comparison = await examiner.against(ORIGINAL, reference)
    found = comparison.difference
    agree = found is None or bool(found.doubt) or found.new.ending == "time-limit"
    return agree and comparison.distinct_answers > 1
