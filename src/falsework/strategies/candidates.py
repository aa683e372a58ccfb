"""I1: run every candidate against the tests and the references, and rank them."""

from dataclasses import dataclass, field, replace

from falsework.core.attempt import Attempt, Reference, Suggestions
from falsework.core.result import Counterexample
from falsework.core.task import Program, Task
from falsework.events import Finished, Proposed, Started, emit
from falsework.languages import language_named
from falsework.verify.compare import Comparison, Differential
from falsework.verify.cosmetics import is_rewrite
from falsework.workspace.counterexamples import first_failure
from falsework.workspace.protocol import Checker, Report


@dataclass(frozen=True)
class Trial:
    """A candidate with what execution has shown of it."""

    attempt: Attempt
    report: Report
    comparison: Comparison = Comparison()
    failure: Counterexample | None = None

    @property
    def settled(self) -> bool:
        return self.failure is None


@dataclass
class Candidates:
    """The programs in play. The original is always the first candidate."""

    task: Task
    checker: Checker
    candidates: list[Attempt] = field(default_factory=list)
    references: list[Reference] = field(default_factory=list)
    """Those that pass the user's tests, the most trusted first."""
    suggestions: Suggestions = Suggestions()
    doubts: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.candidates.insert(0, Attempt(self.task.code, "original"))

    @property
    def differential(self) -> Differential:
        return Differential(self.checker, self.task.spec.signature, self.suggestions)

    def program(self, attempt: Attempt) -> Program:
        return Program(attempt.code, self.task.language)

    async def admit(self, program: Program | None, *, supplied: bool = False) -> None:
        """Take a reference, unless the user's tests convict it."""
        if program is None:
            return
        program = self.checker.as_reference(program)
        failure = first_failure(await self.checker.test(program), self.task.spec.signature)
        if failure is None:
            self.references.append(Reference(program, supplied))
            return
        whose = "Your" if supplied else "The model's"
        emit(Finished("I1", f"{whose} reference fails, and is discarded", failure.describe()))
        if supplied:
            self.doubts.append(f"Your reference was not used. {failure.describe()}")

    async def enter(self, attempt: Attempt | None, *, blind: bool = True) -> bool:
        """Add a candidate, and say whether it is new. One that is not blind saw the reference."""
        if attempt is None or any(attempt.code == other.code for other in self.candidates):
            return False
        seen = tuple(replace(r, blind=False) for r in self.references[:1] if not blind)
        self.candidates.append(replace(attempt, references=seen))
        if (await self.checker.test(self.program(attempt))).clean:
            emit(Proposed(self.completed(await self._leader_on_tests())))
        return True

    async def standing(self, attempt: Attempt) -> Trial:
        program = self.program(attempt)
        report = await self.checker.test(program)
        if not report.clean:
            return Trial(attempt, report, failure=first_failure(report, self.task.spec.signature))
        if not self.references:
            return Trial(attempt, report, failure=await self.differential.conviction(program, ()))
        comparison = await self.differential.compare(program, self.references[0].program)
        return Trial(attempt, report, comparison, comparison.counterexample)

    async def best(self) -> Trial:
        """The candidate that has come furthest; the earliest of equals."""
        emit(Started("I1", "Running the programs"))
        standings = [await self.standing(attempt) for attempt in self.candidates]
        best = max(standings, key=self._rank)
        emit(Finished("I1", _summary(best), best.failure.describe() if best.failure else ""))
        if best.report.clean:
            emit(Proposed(self.completed(best.attempt)))
        return best

    async def original_convicted(self) -> bool:
        """Whether more speaks against an original that fails no test than one reference does."""
        programs = [reference.program for reference in self.references]
        return await self.differential.conviction(self.task.program, programs) is not None

    def completed(self, attempt: Attempt) -> Attempt:
        """The attempt with all that a final run needs to weigh it."""
        seen = {reference.program for reference in attempt.references}
        # A reference settles what the quick repairs could not decide among themselves.
        own = () if self.references else attempt.doubts
        return replace(
            attempt,
            references=tuple(replace(r, blind=r.program not in seen) for r in self.references),
            suggestions=self.suggestions,
            doubts=(*own, *self.doubts),
        )

    async def _leader_on_tests(self) -> Attempt:
        standings = [Trial(a, await self.checker.test(self.program(a))) for a in self.candidates]
        return max(standings, key=self._rank).attempt

    def _rank(self, standing: Trial) -> tuple[int, ...]:
        attempt, report = standing.attempt, standing.report
        if not report.clean:
            return (0, report.diagnostic is None, report.passed, attempt.origin != "original")
        # A model that was shown the reference and answered with a rewrite has only copied it,
        # and a candidate that passes the tests outranks a reference.
        copied = attempt.origin == "integration" and is_rewrite(
            self.task.code, attempt.code, language_named(self.task.language)
        )
        agrees = standing.settled and standing.comparison.agreed > 0
        # The original keeps its place against all but a program that execution prefers.
        keeps = attempt.origin == "original" and standing.settled and bool(report.checks or agrees)
        unconfirmed_guess = attempt.origin == "quick" and not agrees
        changed = attempt.origin != "original"
        return (
            1,
            not copied,
            standing.settled,
            keeps,
            report.passed,
            changed,
            not unconfirmed_guess,
        )


def _summary(standing: Trial) -> str:
    report, comparison = standing.report, standing.comparison
    who = "The original" if standing.attempt.origin == "original" else "The best candidate"
    if report.diagnostic:
        return f"{who} does not compile"
    text = f"{who} passes {report.passed} of {len(report.checks)} tests"
    if comparison.counterexample:
        return f"{text}, but disagrees with the reference"
    if standing.failure and report.clean:
        return f"{text}, but crashes on another valid input"
    if comparison.agreed:
        return f"{text}, and agrees with the reference on {comparison.agreed} inputs"
    return text
