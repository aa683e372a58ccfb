"""What a workspace offers: reading, editing, testing and calling code under a patch."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol, TypeAlias

from falsework.core.attempt import Suggestions
from falsework.core.behaviour import Behaviour, Diagnostic
from falsework.core.patch import ORIGINAL, Patch, Symbol
from falsework.core.signature import Signature
from falsework.core.task import Case, Program, Test
from falsework.core.values import Args, Value
from falsework.errors import InputError
from falsework.sandbox import WarmJob
from falsework.text.file_edit import FileEdit
from falsework.text.source import Source
from falsework.workspace.answers import Match

TestResult: TypeAlias = Literal["passed", "failed", "undecided"]

ENOUGH = 30
"""Agreement on this many distinct inputs is what `cross-checked` asks for."""


@dataclass(frozen=True)
class Check:
    """What one test did, and whether that is a pass."""

    test: Test
    outcome: Behaviour
    verdict: TestResult
    """Undecided: it was skipped or never ran the code, or another answer may be right too."""


@dataclass(frozen=True)
class Tally:
    """What a project's whole suite says of a patch that passes the failing test."""

    kept: int
    """Tests that passed before, and still do."""
    mended: int
    """Other tests that failed before, and now pass."""
    is_command: bool = False
    """The failing test is a command."""
    unaffected: int = 0
    """Tests that passed before and were not run again, because the patch cannot reach them."""


@dataclass(frozen=True)
class Report:
    """The results of the user's tests under one patch."""

    checks: tuple[Check, ...] = ()
    diagnostic: Diagnostic | None = None
    doubts: tuple[str, ...] = ()
    """What could not be checked."""
    goals: frozenset[str] = frozenset()
    """In a project, the names of the failing tests that are to be mended."""
    tally: Tally | None = None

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
        """It passes a test, and all others but scripts that were skipped or never called it."""
        counted = [c for c in self.checks if c.verdict != "undecided" or isinstance(c.test, Case)]
        return self.diagnostic is None and 0 < self.passed == len(counted)


@dataclass(frozen=True)
class Inputs:
    """Distinct valid inputs beyond the user's tests."""

    usual: tuple[Args, ...] = ()
    """The edges, then the rest, smallest first. Those that raise a doubt come last."""
    whole: bool = False
    """With the user's tests, they are all the inputs that there are."""
    trusted: bool = False
    """Constraints were stated and all understood, so even a crash on one of them convicts."""
    reference_cpu: float = 0.3
    """A reference may be brute force: an input that takes it longer than this is passed over."""
    large: Callable[[], Sequence[Args]] = tuple
    """Draws inputs of the largest stated size, in several shapes."""
    smaller: Callable[[Args], Iterable[Args]] = lambda _: ()
    """Yields simpler inputs. None of them raises a new doubt."""
    edges: tuple[Args, ...] = ()
    """Empty, zero, negative, equal and the like, where nothing rules them out."""
    around: Callable[[Sequence[Value]], Sequence[Args]] = lambda _: ()
    """Builds inputs from the programs' constants and their neighbours."""
    mutations: Callable[[Args, Sequence[Value], int, int], Sequence[Args]] = lambda *_: ()
    """Given an input, constants, a count and a seed, draws neighbours of the input."""
    doubt: Callable[[Args], str] = lambda _: ""
    """Gives one clause on why the user may not have meant an input, or "" if they did."""
    typical: Callable[[Args], bool] = lambda _: True
    """Whether an input stays with what is stated or shown. Only then does a bare crash convict."""
    untried: Callable[[Sequence[Args]], tuple[str, ...]] = lambda _: ()
    """Names the kinds of input that are allowed and not among these, as "negative numbers"."""
    states_largest: bool = False
    is_largest: Callable[[Args], bool] = lambda _: False
    screen: Callable[[Args], Args | None] = lambda args: args
    """Makes an input from elsewhere valid, as all of these are, or returns None if it cannot."""
    failing: tuple[Args, ...] = ()
    """In a project, the calls that the failing test itself makes."""


@dataclass(eq=False)
class SearchBudget:
    """Marks runs that only guide a search: they may share a process, and be cut short."""

    deadline: float
    """By `time.monotonic`. `screen` may end its list with the first check that comes later."""
    spare: WarmJob = field(default_factory=WarmJob)


@dataclass(frozen=True)
class Placement:
    """A proposal as a patch."""

    patch: Patch
    left_out: tuple[str, ...] = ()
    """The parts of the proposal that were not taken."""


class RefusedEdit(InputError):
    """A proposal does not apply, or touches what a fix may not."""


class Workspace(Protocol):
    """One file or a project, which is never changed: all runs in the sandbox, under a patch.

    Line numbers are those of the real files. Asking the same thing twice costs one run.
    """

    def source(self, path: str) -> Source:
        """Return a file as it was saved. One that does not exist is empty."""

    def read(self, patch: Patch, path: str) -> str | None:
        """Return a file's text under a patch, or None if there is no such file."""

    def edit(
        self, patch: Patch, proposal: str, focus: Symbol, *, confined: bool = False
    ) -> Placement:
        """Add a unified diff, a whole file or single definitions to a patch.

        Code that names no place goes to `focus`. With `confined`, no other definition of a
        project is changed. Raises `RefusedEdit`.
        """

    def callee(self, symbol: Symbol) -> "Callee":
        """Return the means to call one function."""

    async def test(self, patch: Patch, scope: Literal["near", "all"] = "near") -> Report:
        """Run the tests. In a project, `near` is the failing one and those reaching the patch."""

    async def executed(self, patch: Patch, path: str) -> frozenset[int]:
        """Return lines of a file that the tests execute. Some may be missed."""


class Callee(Protocol):
    """One function of a workspace, in every version that a patch makes of it."""

    @property
    def signature(self) -> Signature | None: ...

    def program(self, patch: Patch) -> Program:
        """Return the whole file that holds it."""

    def excerpt(self, patch: Patch) -> Program:
        """Return as much of that file as it takes to read it."""

    def stand_in(self, reference: Program) -> Patch:
        """Return the patch that puts another author's solution in its place."""

    def confines(self, patch: Patch) -> bool:
        """Return whether calling it can show all that a patch changes."""

    def prefilter(self) -> "Prefilter":
        """Return the cheap way to try many variants of it."""

    async def inputs(self, suggestions: Suggestions) -> Inputs: ...

    async def call(
        self,
        patch: Patch,
        inputs: Sequence[Args],
        *,
        cpu: float = 2.0,
        cover: bool = False,
        max_timeouts: int = 2,
    ) -> list[Behaviour]:
        """Return what each input did. `value` is the answer, even one left in an argument.

        The list ends early once `max_timeouts` inputs have run out of time, or all together have
        used ten times `cpu`.
        """

    async def call_in_turn(self, patch: Patch, inputs: Sequence[Args]) -> list[Behaviour]:
        """Make the calls in one loaded program, so that each sees the state that the last left."""

    async def trace(self, patch: Patch, test: Test) -> Behaviour:
        """Run one test, and report the blocks that it executes where the language can tell."""

    async def match(self, args: Args, expected: Value, actual: Value) -> Match: ...


class Prefilter(Protocol):
    """Tries variants of one text. They may share a process, so confirm a pass with `test`."""

    def variant(self, patch: Patch) -> str:
        """Return the text to vary. Lines that `screen` and `run` report are lines of a variant."""

    @property
    def goals(self) -> tuple[Test, ...]:
        """The tests that a variant must pass."""

    def patch(self, code: str) -> Patch:
        """Return the patch that a variant stands for."""

    def real_line(self, line: int) -> int:
        """Return where a line of the original's variant is in the real file."""

    async def screen(
        self, codes: Sequence[str], test: Test, *, cpu: float, search: SearchBudget
    ) -> list[Check]:
        """Run many variants on one test."""

    async def run(
        self, code: str, inputs: Sequence[Args], *, cpu: float, search: SearchBudget
    ) -> list[Behaviour]:
        """Run one variant on inputs, with coverage, until one of them runs out of time."""


def file_edits(workspace: Workspace, patch: Patch) -> tuple[FileEdit, ...]:
    """Return each file of a patch beside its original."""
    return tuple(
        FileEdit(path, workspace.source(path), text, is_new=workspace.read(ORIGINAL, path) is None)
        for path, text in patch.files
    )
