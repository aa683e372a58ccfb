"""The one place where two versions of a function are run on the same inputs."""

import asyncio
import math
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Protocol, TypeAlias

from falsework.core.attempt import Suggestions
from falsework.core.behaviour import Behaviour
from falsework.core.patch import Patch, Symbol
from falsework.core.values import Args, Value, show
from falsework.workspace.answers import Match
from falsework.workspace.protocol import ENOUGH, Inputs

_NOTICEABLE, _FAR_SLOWER = 0.5, 30
_UNREACHED = Behaviour("time-limit")
_FIRST_BATCH = 50
_SHRINK_ROUNDS = 60
_SHRINK_BATCH, _SHRINK_BATCH_IF_LONG = 40, 6
_LONG_INPUT = 300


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
    """The inputs, the cheapest first. By default they are the callee's own."""
    witnesses: Sequence[Patch] = ()
    """A difference counts only where these answer as the old version does."""
    exceptions: bool = False
    """Raising is behaviour. Otherwise an input on which the old version raises is dropped."""
    judge: Callable[[Args, Behaviour, Behaviour], Awaitable[Match]] | None = None
    """Compares two behaviours, in place of the callee's rule for answers."""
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


@dataclass(frozen=True)
class Comparison:
    agreed: tuple[Pair, ...] = ()
    undecided: int = 0
    """Inputs with two answers that may both be right, or for which there was no time left."""
    whole: bool = False
    """The inputs were all that there are."""
    difference: Pair | None = None
    slow: Pair | None = None
    """An input on which the new version answers rightly, but far more slowly."""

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


async def compare(
    workspace: Callees, old: Patch, new: Patch, symbol: Symbol, policy: Policy
) -> Comparison:
    """Run both versions until an input tells them apart, and shrink that input."""
    callee = workspace.callee(symbol)
    inputs = await callee.inputs(policy.suggestions)
    sides = _Sides(callee, old, new, policy, policy.old_cpu or inputs.reference_cpu)
    total = Comparison()
    async for batch in batches_of(inputs, given=policy.batches):
        part = await sides.compare(batch)
        total = Comparison(
            agreed=total.agreed + part.agreed,
            undecided=total.undecided + part.undecided,
            slow=total.slow or part.slow,
        )
        if part.difference and policy.shrink:
            return replace(total, difference=await shrink(part.difference, inputs, sides.search))
        if part.difference:
            return replace(total, difference=part.difference)
    compared = len(total.agreed) + total.undecided
    return replace(total, whole=inputs.whole and compared == len(inputs.usual))


@dataclass(frozen=True)
class _Sides:
    callee: Comparable
    old: Patch
    new: Patch
    policy: Policy
    old_cpu: float

    async def compare(self, batch: Sequence[Args]) -> Comparison:
        agreed: list[Pair] = []
        undecided, difference = 0, None
        for pair in await self._pairs(batch):
            match = await self._match(pair)
            agreed += [pair] if match == "same" else []
            undecided += match == "undecided"
            if match == "different" and not difference and await self._witnessed(pair, batch):
                difference = pair
        slow = next(filter(_lags, agreed), None)
        return Comparison(tuple(agreed), undecided, difference=difference, slow=slow)

    async def search(self, batch: Sequence[Args]) -> Pair | None:
        return (await self.compare(batch)).difference

    async def _pairs(self, batch: Sequence[Args]) -> list[Pair]:
        """Run the old version, then the new one on the inputs that the old one answered."""
        policy = self.policy
        counted = ("returned", "raised") if policy.exceptions else ("returned",)
        olds = zip(batch, await self._call_as_old(self.old, batch), strict=False)
        answered = [(args, old) for args, old in olds if old.ending in counted]
        times = [old.cpu for _, old in answered] or [0]
        # A run ends after ten times its limit in all, so the sum counts too.
        needed = policy.slack * max(*times, sum(times) / 10)
        news = await self.callee.call(
            self.new,
            [args for args, _ in answered],
            cpu=max(policy.least_cpu, math.ceil(10 * needed) / 10),
            cover=policy.cover,
            max_timeouts=1,
        )
        news = [*news, *[_UNREACHED] * (len(answered) - len(news))]
        return [Pair(args, old, new) for (args, old), new in zip(answered, news, strict=True)]

    async def _call_as_old(self, patch: Patch, batch: Sequence[Args]) -> list[Behaviour]:
        return await self.callee.call(patch, batch, cpu=self.old_cpu, cover=False, max_timeouts=3)

    async def _match(self, pair: Pair) -> Match:
        old, new = pair.old, pair.new
        if new is _UNREACHED:
            return "undecided"
        if self.policy.judge:
            return await self.policy.judge(pair.args, old, new)
        if old.returned and new.returned:
            return await self.callee.match(pair.args, old.value, new.value)
        return "same" if (old.ending, old.error) == (new.ending, new.error) else "different"

    async def _witnessed(self, pair: Pair, batch: Sequence[Args]) -> bool:
        position = next(at for at, args in enumerate(batch) if args is pair.args)
        for witness in self.policy.witnesses:
            outcomes = await self._call_as_old(witness, batch)
            testimony = outcomes[position] if position < len(outcomes) else _UNREACHED
            if await self._match(replace(pair, new=testimony)) != "same":
                return False
        return True


def _lags(pair: Pair) -> bool:
    return pair.new.returned and pair.new.cpu > max(_NOTICEABLE, _FAR_SLOWER * pair.old.cpu)


async def batches_of(
    inputs: Inputs, *, given: Sequence[Sequence[Args]] | None = None, large: bool = True
) -> AsyncIterator[Sequence[Args]]:
    """Yield the inputs in batches, the cheapest first: most differences show in the first."""
    usual = inputs.usual[:_FIRST_BATCH], inputs.usual[_FIRST_BATCH:]
    for batch in usual if given is None else given:
        yield batch
    if large and given is None:
        yield await asyncio.to_thread(inputs.large)


Search: TypeAlias = Callable[[Sequence[Args]], Awaitable[Pair | None]]


async def shrink(found: Pair, inputs: Inputs, search: Search) -> Pair:
    """Move to a smaller input that `search` finds fault with, for as long as there is one."""
    for _ in range(_SHRINK_ROUNDS):
        if found.new.ending == "time-limit":  # each try would cost the whole limit
            break
        long = len(show(found.args, None)) > _LONG_INPUT
        size = _SHRINK_BATCH_IF_LONG if long else _SHRINK_BATCH
        smaller = await search(list(islice(inputs.smaller(found.args), size)))
        if smaller is None or smaller.new.ending == "time-limit":
            break
        found = smaller
    return found
