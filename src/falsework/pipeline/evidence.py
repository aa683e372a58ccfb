"""How far execution vouches for one program."""

from dataclasses import dataclass, replace
from typing import Literal

from falsework.core.attempt import Attempt
from falsework.core.result import Counterexample, Doubt, Evidence
from falsework.core.task import Case, Program, Task
from falsework.core.values import show
from falsework.verify.compare import Comparison, Differential, distinct
from falsework.workspace.counterexamples import show_call
from falsework.workspace.file.collect_inputs import ENOUGH
from falsework.workspace.protocol import Report


@dataclass(frozen=True)
class Weight:
    """What is known of a program that fails none of the user's tests."""

    report: Report
    cross_check: Comparison | None = None
    """Its conclusive agreement with an independent reference, if no reference disputes it."""
    agreed: int = 0
    """The most inputs on which it agreed with any reference, independent or not."""
    doubts: tuple[Doubt, ...] = ()
    independent: bool = False
    """An independent reference was at hand, whatever came of it."""

    @property
    def evidence(self) -> Evidence | None:
        if self.cross_check:
            return "cross-checked"
        return "tested" if self.report.passes_all else None

    @property
    def disputed(self) -> bool:
        return any(doubt.counterexample for doubt in self.doubts)

    @property
    def summary(self) -> str:
        total, passed = len(self.report.checks), self.report.passed
        share = (
            f"{passed} of your {total} tests" if passed < total else f"all {total} of your tests"
        )
        tests = {(1, 1): "your one test", (2, 2): "both of your tests"}.get((passed, total), share)
        if self.cross_check:
            whole, count = self.cross_check.whole, self.cross_check.agreed
            inputs = "every valid input" if whole else f"{count} generated inputs"
            agrees = f"agrees with an independent reference on {inputs}"
            return f"It passes {tests} and {agrees}." if total else f"It {agrees}."
        if self.independent and self.agreed < ENOUGH and not self.disputed:
            few = f"a reference agreed on {self.agreed} generated inputs, too few for a cross-check"
            return f"It passes {tests}; {few}." if total else f"There were no tests, and {few}."
        if not total:
            return "There were no tests to run, and no independent reference confirmed it."
        if self.disputed:
            return f"It passes {tests}, but another input leaves a doubt."
        if self.agreed and not self.independent:
            return f"It passes {tests}; its agreement with a reference is no independent check."
        return f"It passes {tests}; no independent reference confirmed it."


async def weigh(task: Task, code: str, attempt: Attempt, differential: Differential) -> Weight:
    program = Program(code, task.language)
    report = await differential.checker.test(program)
    drafts = {code, attempt.draft or code} if code == attempt.code else {code}
    doubts = [*map(Doubt, report.doubts), *_undecided(task, report)]
    cross_check, agreed, dispute, slow = None, 0, None, None
    any_independent = False
    for reference in attempt.references:
        comparison = await differential.compare(program, reference.program)
        dispute, slow = dispute or comparison.counterexample, slow or comparison.slow
        independent = reference.blind and all(
            distinct(Program(draft, task.language), reference.program, task.spec.signature)
            for draft in drafts
        )
        if independent and comparison.conclusive:
            cross_check = cross_check or comparison
        agreed, any_independent = max(agreed, comparison.agreed), any_independent or independent
    if not attempt.references:
        dispute = await differential.crash(program)
    if found := dispute or slow:
        doubts.append(_doubt(task, replace(found, program=_role(task, code))))
    return Weight(report, None if dispute else cross_check, agreed, tuple(doubts), any_independent)


def caveat(task: Task) -> str:
    """Why a generated input may prove nothing."""
    unread = task.spec.constraints.unread
    return f" Check that the input obeys this, which was not read: {unread[0]}" if unread else ""


def _role(task: Task, code: str) -> Literal["original", "result"]:
    return "original" if code == task.code else "result"


def _doubt(task: Task, dispute: Counterexample) -> Doubt:
    if dispute.kind == "too-slow":
        reading = ""
    elif dispute.source:
        reading = " Either may be wrong."
    else:
        reading = " That is a bug if the input is valid."
    return Doubt(f"{dispute.describe()}.{reading}{caveat(task)}", dispute)


def _undecided(task: Task, report: Report) -> list[Doubt]:
    return [
        Doubt(
            f"{show_call(task.spec.signature, check.test.args)} gives {show(check.outcome.value)} "
            f"where {check.test.name} has {show(check.test.expected)}. The description allows "
            "several answers, so that neither passes nor fails."
        )
        for check in report.checks
        if check.verdict == "undecided" and isinstance(check.test, Case)
    ]
