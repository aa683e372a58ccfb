"""Run an attempt beside the original and the references, and gather the facts of its verdict."""

from dataclasses import replace
from typing import Any

from falsework.core.attempt import Attempt, Reference
from falsework.core.patch import ORIGINAL, Patch
from falsework.core.result import Counterexample
from falsework.core.task import Case, Task
from falsework.core.values import Args
from falsework.events import Finished, Started, emit
from falsework.pipeline.doubtful_examples import doubtful_example
from falsework.pipeline.support import support_of
from falsework.pipeline.verdict import Refusal, Verdict
from falsework.verify.compare import compare
from falsework.verify.convict import Examiner
from falsework.workspace.case_check import check_case
from falsework.workspace.counterexamples import from_check, plainest_failure
from falsework.workspace.protocol import Report, Workspace, file_edits


class Assessment:
    """`verdict` grows as `complete` goes on, so that a run which is cut short keeps what it saw."""

    def __init__(self, task: Task, attempt: Attempt, workspace: Workspace, *, fixing: bool) -> None:
        self.verdict = Verdict(task, attempt, fixing, file_edits(workspace, attempt.patch))
        self._task, self._attempt, self._workspace = task, attempt, workspace
        self._examiner = Examiner(task, workspace, attempt.suggestions)
        self._references: dict[Patch, Reference] = {}
        """Those that fail no test, by their stand-ins."""

    async def complete(self) -> Verdict:
        patch, examiner = self._attempt.patch, self._examiner
        before = await self._workspace.test(ORIGINAL)
        offered = self._offered_references()
        doubtful = await doubtful_example(examiner, before, list(offered))
        self._note(before=before, doubtful_example=doubtful, earlier=await self._earlier(before))
        after = await self._workspace.test(patch)
        self._note(after=after, refusals=self._refusals(after))
        if self.verdict.is_viable:
            suite = await self._whole_suite(after)
            self._note(suite=suite, refusals=self._refusals(suite))
        for stand_in in offered if before.clean or self.verdict.is_viable else ():
            if (await self._workspace.test(stand_in)).clean:
                self._references[stand_in] = offered[stand_in]
        if before.clean:
            await self._seek_conviction()
        if not self.verdict.failure:
            support = await support_of(examiner, ORIGINAL, ORIGINAL, self._references)
            self._note(original_support=support)
        if self.verdict.is_offered and examiner.callee.confines(patch):
            draft = self._attempt.unminimised or patch
            self._note(attempt_support=await support_of(examiner, patch, draft, self._references))
        if self.verdict.is_offered and not self.verdict.failure:
            self._note(departure=await examiner.dispute(ORIGINAL, patch))
        return self.verdict

    def _note(self, **facts: Any) -> None:
        self.verdict = replace(self.verdict, **facts)

    async def _earlier(self, before: Report) -> tuple[Args, ...]:
        """Return the calls of the cases before the failing one, if it passes when run alone."""
        case = plainest_failure(before).test if before.failures else None
        cases = [check.test for check in before.checks if isinstance(check.test, Case)]
        entry, callee = self._task.spec.signature, self._examiner.callee
        if not isinstance(case, Case) or case is cases[0] or not entry or entry.kind == "program":
            return ()
        alone = await callee.call(ORIGINAL, [case.args], cpu=0.5, max_timeouts=1)
        passes = [
            (await check_case(case, outcome, callee)).verdict == "passed" for outcome in alone
        ]
        return tuple(each.args for each in cases[: cases.index(case)]) if any(passes) else ()

    async def _whole_suite(self, near: Report) -> Report:
        if not near.goals:
            return near
        emit(Started("suite", "Running the whole suite on the fix"))
        report = await self._workspace.test(self._attempt.patch, "all")
        broken = "\n".join(check.test.name for check in report.failures)
        text = "The fix breaks another test" if broken else "No test that passed before fails"
        emit(Finished("suite", text, broken))
        return report

    def _refusals(self, report: Report) -> tuple[Refusal, ...]:
        if not (report.goals and report.failures) or report.failures[0].test.name in report.goals:
            return ()
        confined = self._examiner.callee.confines(self._attempt.patch)
        changed = self._task.focus.name if confined else ", ".join(self._attempt.patch.paths)
        return (Refusal(changed, from_check(report.failures[0], None)),)

    def _offered_references(self) -> dict[Patch, Reference]:
        """Return every reference by its stand-in, whether or not it passes the tests.

        A strategy that executes nothing has not used the user's, but is checked like any other.
        """
        references = list(self._attempt.references)
        if self._task.reference and not any(reference.supplied for reference in references):
            references.append(Reference(self._task.reference, supplied=True))
        offered: dict[Patch, Reference] = {}
        for reference in references:
            offered.setdefault(self._examiner.callee.stand_in(reference.program), reference)
        return offered

    async def _seek_conviction(self) -> None:
        if self.verdict.is_viable and (found := await self._majority_counterexample()):
            self._note(conviction=found, escapes_conviction=True)
        elif found := await self._confirmed_failure():
            self._note(conviction=found)
            if self.verdict.is_viable and found.args is not None:
                self._note(
                    escapes_conviction=await self._escapes(found, found.args),
                    shares_conviction=await self._does_the_same(found.args),
                )

    async def _majority_counterexample(self) -> Counterexample | None:
        """Return an input on which the attempt and a reference that it did not copy agree against
        the original."""
        for stand_in, reference in self._references.items():
            if (reference.blind or reference.supplied) and (
                found := await self._examiner.dispute(ORIGINAL, stand_in, self._attempt.patch)
            ):
                return found
        return None

    async def _confirmed_failure(self) -> Counterexample | None:
        for stand_in, reference in self._references.items():
            if reference.supplied and (found := await self._examiner.dispute(ORIGINAL, stand_in)):
                return found
        return await self._examiner.conviction(ORIGINAL, list(self._references))

    async def _escapes(self, failure: Counterexample, args: Args) -> bool:
        """Return whether the failure is a crash or a stated limit, and the attempt has neither."""
        patch, examiner = self._attempt.patch, self._examiner
        if failure.source or await examiner.crash(patch) or await examiner.over_the_limit(patch):
            return False
        return all(outcome.returned for outcome in await examiner.callee.call(patch, [args]))

    async def _does_the_same(self, args: Args) -> bool:
        patch = self._attempt.patch
        policy = replace(self._examiner.policy(patch, ORIGINAL), batches=[[args]], in_turn=None)
        rules = replace(policy.rules, stated=None)
        policy = replace(policy, rules=rules, shrink=False)
        same = await compare(self._workspace, ORIGINAL, patch, self._task.focus, policy)
        return bool(same.agreed)
