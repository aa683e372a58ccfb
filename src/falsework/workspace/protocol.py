"""How strategies get programs executed."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol, TypeAlias

from falsework.core.attempt import Suggestions
from falsework.core.behaviour import Behaviour, Diagnostic
from falsework.core.task import Program, Test
from falsework.core.values import Args, Value
from falsework.sandbox import WarmJob
from falsework.workspace.answers import Match

TestResult: TypeAlias = Literal["passed", "failed", "undecided"]


@dataclass(frozen=True)
class Check:
    """One of the user's tests, run."""

    test: Test
    outcome: Behaviour
    verdict: TestResult
    """Undecided: it was skipped, or gave another answer where several may be right."""


@dataclass(frozen=True)
class Report:
    """A program on all of the user's tests."""

    checks: tuple[Check, ...] = ()
    diagnostic: Diagnostic | None = None
    doubts: tuple[str, ...] = ()
    """What could not be checked."""

    @property
    def failures(self) -> tuple[Check, ...]:
        return tuple(check for check in self.checks if check.verdict == "failed")

    @property
    def passed(self) -> int:
        return sum(check.verdict == "passed" for check in self.checks)

    @property
    def clean(self) -> bool:
        """It compiles and fails no test, though there may be none."""
        return self.diagnostic is None and not self.failures

    @property
    def passes_all(self) -> bool:
        return self.diagnostic is None and 0 < self.passed == len(self.checks)


@dataclass(frozen=True)
class Inputs:
    """Distinct valid inputs beyond the user's tests."""

    usual: tuple[Args, ...] = ()
    """Smallest first."""
    whole: bool = False
    """With the user's tests, they are all the inputs that there are."""
    trusted: bool = False
    """Constraints were stated and all understood, so even a crash on one of them convicts."""
    reference_cpu: float = 0.3
    """A reference may be brute force: an input that takes it longer than this is passed over."""
    large: Callable[[], Sequence[Args]] = tuple
    smaller: Callable[[Args], Iterable[Args]] = lambda _: ()


@dataclass(frozen=True, eq=False)
class SearchBudget:
    """Marks runs that only guide a search: they may share a process, and be cut short."""

    deadline: float
    """By `time.monotonic`. `screen` may end its list with the first check that comes later."""
    spare: WarmJob = field(default_factory=WarmJob)


class Checker(Protocol):
    """Runs whole files in the sandbox. An outcome's `value` is always the answer, even where the
    function leaves it in an argument. Asking the same thing twice costs one run."""

    async def test(self, program: Program, *, cover: bool = False) -> Report: ...

    async def screen(
        self, codes: Sequence[str], test: Test, *, cpu: float, search: SearchBudget | None = None
    ) -> list[Check]:
        """Many variants of the task's code on one test, cheaply. Confirm a pass with `test`."""

    async def run(
        self,
        program: Program,
        inputs: Sequence[Args],
        *,
        cpu: float = 2.0,
        cover: bool = False,
        max_timeouts: int = 2,
        search: SearchBudget | None = None,
    ) -> list[Behaviour]:
        """Return what each input did, in order. The list ends early once `max_timeouts` inputs
        have run out of time, or all together have used ten times `cpu`."""

    async def trace(self, program: Program, test: Test) -> Behaviour:
        """One test, with the blocks that it executes, where the language can tell."""

    async def inputs(self, suggestions: Suggestions) -> Inputs: ...

    async def match(self, args: Args, expected: Value, actual: Value) -> Match: ...

    def as_reference(self, program: Program) -> Program:
        """Make another author's solution callable in place of the task's code."""
