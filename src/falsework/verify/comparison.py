"""What `compare` is given, and what it gives back."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from falsework.core.attempt import Suggestions
from falsework.core.behaviour import Behaviour
from falsework.core.patch import Patch, Symbol
from falsework.core.result import Aspect
from falsework.core.values import Args, Value
from falsework.verify.behaviour import Rules
from falsework.verify.hunt import Aim
from falsework.workspace.answers import Match
from falsework.workspace.protocol import ENOUGH, Inputs


class Comparable(Protocol):
    """What `compare` needs of a `Callee`."""

    async def inputs(self, suggestions: Suggestions) -> Inputs: ...

    async def call(
        self, patch: Patch, inputs: Sequence[Args], *, cpu: float, cover: bool, max_timeouts: int
    ) -> list[Behaviour]: ...

    async def match(self, args: Args, expected: Value, actual: Value) -> Match: ...


class Callees(Protocol):
    """What `compare` needs of a `Workspace`."""

    def callee(self, symbol: Symbol) -> Comparable: ...


@dataclass(frozen=True)
class Policy:
    """Which inputs are tried, and what counts as a difference."""

    suggestions: Suggestions = Suggestions()
    batches: Sequence[Sequence[Args]] | None = None
    """The inputs, the cheapest first. By default they are hunted for among the callee's."""
    aim: Aim = field(default_factory=Aim)
    large: bool = True
    """A hunt ends with inputs of the largest stated size."""
    witnesses: Sequence[Patch] = ()
    """A difference counts only where these do as the old version does."""
    exceptions: bool = False
    """Raising is behaviour, as far as `rules` say. Otherwise such an input is dropped."""
    rules: Rules = field(default_factory=Rules)
    judge: Callable[[Args, Behaviour, Behaviour], Awaitable[Match]] | None = None
    """Compares two behaviours, in place of `rules` and the callee's rule for answers."""
    in_turn: Callable[[Patch, Sequence[Args]], Awaitable[list[Behaviour]]] | None = None
    """Makes calls one after another in one loaded program, to compare the state between them."""
    alone: bool = False
    """There is one version, which runs once, for `judge` to look at."""
    shrink: bool = True
    cover: bool = False
    old_cpu: float | None = None
    """Seconds for the old version on one input. By default the inputs say."""
    least_cpu: float = 3.0
    slack: float = 10
    """The new version gets `least_cpu`, or this many times the old one's time if that is more."""


@dataclass(frozen=True)
class Pair:
    """What the two versions did on one input."""

    args: Args
    old: Behaviour
    new: Behaviour
    aspect: Aspect = "value"
    """Where they differ, if they do."""
    doubt: str = ""
    """Why the user may not have meant the input."""
    earlier: tuple[Args, ...] = ()
    """The calls that must come first."""


@dataclass(frozen=True)
class Comparison:
    agreed: tuple[Pair, ...] = ()
    undecided: int = 0
    """Inputs with two answers that may both be right, or for which there was no time left."""
    dropped: int = 0
    """Inputs that the old version did not answer."""
    whole: bool = False
    """The inputs were all that there are."""
    distinct_answers: int = 0
    difference: Pair | None = None
    """One that raises no doubt, if any was found."""
    slow: Pair | None = None
    """An input on which the new version is only far slower."""
    refused: Args | None = None
    """A dropped input that the old version refuses on purpose."""

    @property
    def unanimous(self) -> bool:
        return self.difference is None and not self.undecided

    @property
    def conclusive(self) -> bool:
        """Whether they agree wherever the old version answered, and that was often enough."""
        return self.unanimous and (len(self.agreed) >= ENOUGH or self.whole)

    @property
    def lines(self) -> frozenset[int]:
        """The new version's lines that ran on the agreed inputs, under `Policy.cover`."""
        return frozenset().union(*(pair.new.lines for pair in self.agreed))
