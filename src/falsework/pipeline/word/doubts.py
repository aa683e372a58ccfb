"""Say what execution left open."""

from collections.abc import Iterator
from dataclasses import replace

from falsework.core.result import Counterexample, Doubt
from falsework.core.task import Case, Task
from falsework.core.values import show
from falsework.pipeline.verdict import Support, Verdict
from falsework.pipeline.word.project import project_doubts
from falsework.workspace.counterexamples import show_call
from falsework.workspace.protocol import Report

_DOUBTFUL_EXAMPLES = {
    "random": "The code's answer is random, so {name} shows only one of many.",
    "dated": "The code reads the date, so {name} may have been right on another day.",
    "alone": "The code and a reference agree with each other against {name}. Check it for a slip.",
}


def doubts_of(verdict: Verdict) -> Iterator[Doubt]:
    task = verdict.task
    if doubtful := verdict.doubtful_example:
        yield Doubt(_DOUBTFUL_EXAMPLES[doubtful.reason].format(name=doubtful.name or "a test"))
    if departure := verdict.departure:
        departure = replace(departure, source="the proposal")
        yield _disputed(task, departure)
    if verdict.is_offered:
        report = verdict.suite or verdict.after or Report()
        yield from _open_questions(task, report, verdict.attempt_support, in_result=True)
    elif verdict.before and not verdict.failure:
        yield from _open_questions(task, verdict.before, verdict.original_support, in_result=False)
    if verdict.is_offered and verdict.may_pass_by_luck:
        yield Doubt(
            "The tests chose this edit among a small model's guesses, and are few enough to be "
            "passed by luck. Read it, or add a test."
        )
    if verdict.is_offered and verdict.rests_on_exit_status:
        yield Doubt(
            "A search among small edits found this one, and only the command's exit status checked "
            "it. Unless the command tests its answers, it may just avoid the crash. Read it."
        )
    if verdict.conviction:
        yield from map(Doubt, _caveats(task, verdict.conviction))
    yield from map(Doubt, verdict.attempt.doubts)
    for refusal in verdict.refusals:
        yield Doubt(
            f"A change to {refusal.changed} passes the failing test, but was refused because "
            f"{replace(refusal.broken, line=None).describe()}"
        )
    yield from project_doubts(verdict)


def _open_questions(
    task: Task, report: Report, support: Support, *, in_result: bool
) -> Iterator[Doubt]:
    """Yield what execution left open about a program that fails no test."""
    entry = task.spec.signature
    yield from map(Doubt, report.doubts)
    for check in report.checks:
        if check.verdict == "undecided" and isinstance(case := check.test, Case):
            yield Doubt(
                f"{show_call(entry, case.args)} gives {show(check.outcome.value)} where "
                f"{case.name} has {show(case.expected)}. The description allows several answers, "
                "so that neither passes nor fails."
            )
    if support.dispute:
        yield _disputed(
            task, replace(support.dispute, program="result" if in_result else "original")
        )
    if support.answers_refused is not None:
        yield Doubt(
            f"The reference raises an error for {show_call(entry, support.answers_refused)}, and "
            "this code answers. Nothing says which is meant."
        )


def _disputed(task: Task, dispute: Counterexample) -> Doubt:
    sentences = [f"{dispute.describe()}."]
    if dispute.kind != "too-slow":
        valid = "That is a bug if the input is valid."
        sentences.append("Either may be wrong." if dispute.source else valid)
    return Doubt(" ".join([*sentences, *_caveats(task, dispute)]), dispute)


def _caveats(task: Task, found: Counterexample) -> list[str]:
    """Return why a generated input may prove nothing."""
    unread = task.spec.constraints.unread[:1]
    said = [f"Check that the input obeys this, which was not read: {text}" for text in unread]
    return [*filter(None, [found.caveat]), *said]
