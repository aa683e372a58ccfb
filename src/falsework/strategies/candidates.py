"""I1: run every candidate against the tests and the references, and rank them."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from falsework.core.attempt import Attempt, Reference, Suggestions
from falsework.core.patch import ORIGINAL, Patch
from falsework.core.result import Counterexample
from falsework.core.task import Program, Task
from falsework.events import Finished, Proposed, Started, emit
from falsework.strategies import ask
from falsework.verify.comparison import Comparison
from falsework.verify.convict import Examiner
from falsework.verify.cosmetics import rewrites
from falsework.workspace.counterexamples import first_failure
from falsework.workspace.protocol import Report, Workspace, file_edits


@dataclass(frozen=True)
class Trial:
    """A candidate, with what execution has shown of it."""

    attempt: Attempt
    report: Report
    comparison: Comparison = Comparison()
    """With the most trusted reference."""
    failure: Counterexample | None = None
    """A failed test, a disagreement with that reference, or a crash on a valid input."""

    @property
    def passes(self) -> bool:
        return self.failure is None

    @property
    def is_original(self) -> bool:
        return self.attempt.origin == "original"


class _Rank(NamedTuple):
    """What makes one candidate better than another, the weightiest first."""

    fails_no_test: bool
    compiles: bool = True
    is_own_work: bool = True
    """A model that saw the reference and answered with a rewrite has only copied it."""
    passes: bool = False
    is_unbeaten_original: bool = False
    """The original keeps its place against all but a program that execution prefers."""
    tests_passed: int = 0
    is_change: bool = False
    is_more_than_a_guess: bool = True


@dataclass
class Candidates:
    """The patches and references in play during one run."""

    task: Task
    workspace: Workspace
    attempts: list[Attempt] = field(default_factory=lambda: [Attempt()])
    """The original is always the first."""
    references: list[Reference] = field(default_factory=list)
    """Those that pass the user's tests, the most trusted first."""
    discarded: list[Reference] = field(default_factory=list)
    """Those that fail a test. One may yet show that the test is at fault."""
    suggestions: Suggestions = Suggestions()
    doubts: list[str] = field(default_factory=list)
    leader: Trial | None = None
    """What `run_all` last returned."""
    best: Attempt = Attempt()
    """The result if the run is cut short now."""

    @property
    def original(self) -> Attempt:
        return self.attempts[0]

    @property
    def examiner(self) -> Examiner:
        return Examiner(self.task, self.workspace, self.suggestions)

    @property
    def has_users_reference(self) -> bool:
        return any(reference.supplied for reference in self.references)

    def stand_in(self, reference: Reference) -> Patch:
        return self.examiner.callee.stand_in(reference.program)

    def propose(self, attempt: Attempt) -> None:
        """Make an attempt the best so far, and tell the listeners."""
        self.best = replace(attempt, original_code=self.task.code)
        emit(Proposed(self.best))

    async def add_supplied(self) -> None:
        """Add the user's reference and candidates. Raises `RefusedEdit` for one that cannot be."""
        task = self.task
        if task.reference:
            emit(Finished("S2", "The reference was supplied", task.reference.code))
            await self.add_reference(task.reference, supplied=True)
        for proposal in task.candidates:
            patch = ask.placed(proposal, task, self.workspace, ORIGINAL)
            output = ask.output_of(patch, task, self.workspace)
            emit(Finished("A1", "A candidate was supplied", output))
            await self.add_candidate(Attempt(patch, "candidate"))

    async def add_reference(self, program: Program | None, *, supplied: bool = False) -> None:
        """Take a reference, unless the user's tests convict it."""
        if program is None:
            return
        reference = Reference(program, supplied)
        report = await self.workspace.test(self.stand_in(reference))
        failure = first_failure(report, self.task.spec.signature)
        if failure is None:
            self.references.append(reference)
            return
        self.discarded.append(reference)
        whose = "Your" if supplied else "The model's"
        emit(Finished("I1", f"{whose} reference fails, and is discarded", failure.describe()))
        if supplied:
            self.doubts.append(f"Your reference was not used. {failure.describe()}")

    async def add_candidate(self, attempt: Attempt | None, *, blind: bool = True) -> bool:
        """Add a candidate, and return whether it is new. If not blind, it saw the reference."""
        if attempt is None or any(attempt.patch == other.patch for other in self.attempts):
            return False
        seen = () if blind else tuple(replace(r, blind=False) for r in self.references[:1])
        self.attempts.append(replace(attempt, references=seen))
        if (await self.workspace.test(attempt.patch)).clean:
            on_tests = [Trial(a, await self.workspace.test(a.patch)) for a in self.attempts]
            self.propose(self.completed(max(on_tests, key=self._rank).attempt))
        return True

    async def trial(self, attempt: Attempt) -> Trial:
        """Run a candidate on the tests and, if it fails none, on other inputs."""
        patch, examiner = attempt.patch, self.examiner
        report = await self.workspace.test(patch)
        if not report.clean:
            return Trial(attempt, report, failure=first_failure(report, self.task.spec.signature))
        if not examiner.callee.confines(patch):
            return Trial(attempt, report)  # a reference for one function says nothing of others
        if not self.references:
            return Trial(attempt, report, failure=await examiner.conviction(patch, ()))
        comparison = await examiner.against(patch, self.stand_in(self.references[0]))
        difference = comparison.difference
        if difference and difference.doubt and not self.references[0].supplied:
            difference = None  # a model's word on an input that may be invalid presses nobody
        failure = examiner.counterexample(difference) or await examiner.over_the_limit(patch)
        return Trial(attempt, report, comparison, failure)

    async def run_all(self) -> Trial:
        """Run every candidate, and return the one that comes furthest: the earliest of equals."""
        emit(Started("I1", "Running the programs"))
        leader = max([await self.trial(attempt) for attempt in self.attempts], key=self._rank)
        self.leader = leader
        emit(Finished("I1", _summary(leader), leader.failure.describe() if leader.failure else ""))
        if leader.report.clean:
            self.propose(self.completed(leader.attempt))
        return leader

    async def original_convicted(self) -> bool:
        """Return whether more than one reference speaks against an original that fails no test."""
        references = [self.stand_in(reference) for reference in self.references]
        return await self.examiner.conviction(ORIGINAL, references) is not None

    def completed(self, attempt: Attempt) -> Attempt:
        """Return the attempt with all that is needed to assess it."""
        seen = {reference.program for reference in attempt.references}
        # A reference settles what the quick repairs could not decide among themselves.
        own_doubts = () if self.references else attempt.doubts
        if attempt.by_small_model:  # it makes the same mistake twice, seen or not
            seen |= {reference.program for reference in self.references if not reference.supplied}
        references = (replace(r, blind=r.blind and r.program not in seen) for r in self.references)
        return replace(
            attempt,
            references=(*references, *self.discarded),
            suggestions=self.suggestions,
            doubts=(*own_doubts, *self.doubts),
        )

    def _rank(self, trial: Trial) -> _Rank:
        attempt, report = trial.attempt, trial.report
        if not report.clean:
            return _Rank(
                fails_no_test=False,
                compiles=report.diagnostic is None,
                tests_passed=report.passed,
                is_change=not trial.is_original,
            )
        copied = attempt.origin == "integration" and rewrites(
            file_edits(self.workspace, attempt.patch), self.task
        )
        agrees = trial.passes and bool(trial.comparison.agreed)
        checked = agrees or bool(report.checks)
        return _Rank(
            fails_no_test=True,
            is_own_work=not copied,
            passes=trial.passes,
            is_unbeaten_original=trial.is_original and trial.passes and checked,
            tests_passed=report.passed,
            is_change=not trial.is_original,
            is_more_than_a_guess=attempt.origin != "quick" or agrees,
        )


def _summary(trial: Trial) -> str:
    report, comparison = trial.report, trial.comparison
    who = "The original" if trial.is_original else "The best candidate"
    if report.diagnostic:
        return f"{who} does not compile"
    text = f"{who} passes {report.passed} of {len(report.checks)} tests"
    if comparison.difference:
        return f"{text}, but disagrees with the reference"
    if trial.failure and report.clean:
        return f"{text}, but crashes on another valid input"
    if comparison.agreed:
        return f"{text}, and agrees with the reference on {len(comparison.agreed)} inputs"
    return text
