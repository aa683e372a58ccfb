"""Run an attempt beside the original and the references, and gather the facts of its verdict."""

from dataclasses import replace
from typing import Any

from falsework.core.attempt import Attempt, Reference
from falsework.core.patch import ORIGINAL, Patch
from falsework.core.result import Counterexample
from falsework.core.task import Task
from falsework.core.values import show
from falsework.events import Finished, Started, emit
from falsework.pipeline.verdict import Refusal, Support, Verdict
from falsework.verify.compare import Policy, compare
from falsework.verify.convict import Examiner
from falsework.workspace.counterexamples import from_check
from falsework.workspace.protocol import Report, Workspace, file_edits

_SIFTING = Policy(shrink=False, old_cpu=0.1, least_cpu=0.1)


class Assessment:
    """`verdict` grows as `complete` goes on, so that a run which is cut short keeps what it saw."""

    def __init__(self, task: Task, attempt: Attempt, workspace: Workspace, *, fixing: bool) -> None:
        self.verdict = Verdict(task, attempt, fixing, file_edits(workspace, attempt.patch))
        self._task, self._attempt, self._workspace = task, attempt, workspace
        self._examiner = Examiner(workspace, task.focus, attempt.suggestions)
        self._references: dict[Patch, Reference] = {}

    async def complete(self) -> Verdict:
        patch = self._attempt.patch
        before = await self._workspace.test(ORIGINAL)
        self._note(before=before)
        after = await self._workspace.test(patch)
        self._note(after=after, refusals=self._refusals(after))
        if self.verdict.is_viable:
            suite = await self._whole_suite(after)
            self._note(suite=suite, refusals=self._refusals(suite))
        if before.clean or self.verdict.is_viable:
            self._references = await self._usable_references()
        if before.clean:
            await self._seek_conviction(before)
        if not self.verdict.failure:
            self._note(original_support=await self._support(ORIGINAL))
        if self.verdict.is_offered and self._examiner.callee.confines(patch):
            self._note(attempt_support=await self._support(patch))
        return self.verdict

    def _note(self, **facts: Any) -> None:
        self.verdict = replace(self.verdict, **facts)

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

    async def _usable_references(self) -> dict[Patch, Reference]:
        """Return the references that fail no test, by their stand-ins.

        A strategy that executes nothing has not used the user's, but is checked like any other.
        """
        references = list(self._attempt.references)
        if self._task.reference and not any(reference.supplied for reference in references):
            references.append(Reference(self._task.reference, supplied=True))
        usable: dict[Patch, Reference] = {}
        for reference in references:
            stand_in = self._examiner.callee.stand_in(reference.program)
            if (await self._workspace.test(stand_in)).clean:
                usable.setdefault(stand_in, reference)
        return usable

    async def _seek_conviction(self, before: Report) -> None:
        if self.verdict.is_viable and (found := await self._majority_counterexample()):
            self._note(conviction=found, escapes_conviction=True)
        elif found := await self._confirmed_failure(before):
            self._note(conviction=found)
            if self.verdict.is_viable:
                self._note(escapes_conviction=await self._is_free_of_crash(found))

    async def _majority_counterexample(self) -> Counterexample | None:
        """Return an input on which the attempt and a reference that it did not copy agree against
        the original."""
        for stand_in, reference in self._references.items():
            if (reference.blind or reference.supplied) and (
                found := await self._examiner.dispute(ORIGINAL, stand_in, self._attempt.patch)
            ):
                return found
        return None

    async def _confirmed_failure(self, before: Report) -> Counterexample | None:
        # In `fix`, a program that passes the user's tests outranks their reference.
        believe_user = not (self.verdict.fixing and before.checks)
        for stand_in, reference in self._references.items():
            if (reference.supplied and believe_user) and (
                found := await self._examiner.dispute(ORIGINAL, stand_in)
            ):
                return found
        return await self._examiner.conviction(ORIGINAL, list(self._references))

    async def _is_free_of_crash(self, failure: Counterexample) -> bool:
        """Return whether the failure is a crash, and the attempt crashes neither there nor else."""
        patch = self._attempt.patch
        is_crash = failure.kind == "error" and not failure.source
        if not is_crash or failure.args is None or await self._examiner.crash(patch):
            return False
        outcomes = await self._examiner.callee.call(patch, [failure.args])
        return all(outcome.returned for outcome in outcomes)

    async def _support(self, patch: Patch) -> Support:
        examiner = self._examiner
        if not self._references:
            return Support(dispute=await examiner.crash(patch))
        versions = {patch, self._attempt.unminimised or patch} if patch else {patch}
        support = Support()
        difference = slow = None
        for stand_in, reference in self._references.items():
            comparison = await examiner.against(patch, stand_in)
            difference, slow = difference or comparison.difference, slow or comparison.slow
            independent = reference.blind and all(examiner.distinct(v, stand_in) for v in versions)
            confirms = independent and comparison.conclusive
            support = Support(
                cross_check=support.cross_check or (comparison if confirms else None),
                agreed=max(support.agreed, len(comparison.agreed)),
                independent=support.independent or independent,
            )
        if difference:
            return replace(support, cross_check=None, dispute=examiner.counterexample(difference))
        only_in_test = bool(support.cross_check) and await self._bug_shows_only_in_test(patch)
        dispute = examiner.counterexample(slow, slow=True)
        return replace(support, dispute=dispute, bug_shows_only_in_test=only_in_test)

    async def _bug_shows_only_in_test(self, patch: Patch) -> bool:
        """Return whether a project's fix changes nothing but the failing test's own calls."""
        inputs = await self._examiner.callee.inputs(self._attempt.suggestions)
        if not inputs.failing:
            return False
        tested = {show(args, None) for args in inputs.failing}
        others = [args for args in inputs.usual if show(args, None) not in tested]
        policy = replace(_SIFTING, suggestions=self._attempt.suggestions, batches=[others])
        comparison = await compare(self._workspace, patch, ORIGINAL, self._task.focus, policy)
        return comparison.difference is None
