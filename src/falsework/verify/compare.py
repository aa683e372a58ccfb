"""Run programs side by side on generated inputs, and shrink the input that tells them apart."""

import asyncio
import math
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import dataclass
from itertools import combinations, islice
from typing import TypeAlias

from falsework.core.attempt import Suggestions
from falsework.core.behaviour import Behaviour
from falsework.core.result import Counterexample
from falsework.core.signature import Signature
from falsework.core.task import Program
from falsework.core.values import Args
from falsework.languages import language_named
from falsework.languages.reach import skeleton
from falsework.workspace.answers import Match
from falsework.workspace.counterexamples import from_outcome, show_call
from falsework.workspace.file.collect_inputs import ENOUGH
from falsework.workspace.protocol import Checker, Inputs

_PROGRAM_CPU = 3.0
_SLACK = 10
"""A program gets at least this many times the reference's time, so running out means far slower."""
_NOTICEABLE, _FAR_SLOWER = 0.5, 30
_UNREACHED = Behaviour("time-limit")
_FIRST_BATCH = 50
_SHRINK_ROUNDS = 60
_SHRINK_BATCH = 40

_Row: TypeAlias = tuple[Args, Behaviour, Behaviour]
_Search: TypeAlias = Callable[[Sequence[Args]], Awaitable[Counterexample | None]]


@dataclass(frozen=True)
class Comparison:
    agreed: int = 0
    undecided: int = 0
    """Inputs with two answers that may both be right, or for which there was no time left."""
    whole: bool = False
    counterexample: Counterexample | None = None
    slow: Counterexample | None = None
    """An input that the program answers rightly, but far more slowly."""

    @property
    def conclusive(self) -> bool:
        """They agree wherever the reference answered, and that was often enough."""
        unanimous = self.counterexample is None and not self.undecided
        return unanimous and (self.agreed >= ENOUGH or self.whole)


@dataclass(frozen=True)
class Differential:
    checker: Checker
    entry: Signature | None
    suggestions: Suggestions = Suggestions()

    async def compare(self, program: Program, reference: Program) -> Comparison:
        inputs = await self.checker.inputs(self.suggestions)
        matches: list[Match] = []
        slow = None
        async for batch in _batches(inputs):
            rows = await self._rows(program, reference, batch)
            matches += [await self._match(*row) for row in rows]
            slow = slow or next((self._too_slow(*row) for row in rows if _lags(*row[1:])), None)
            if "different" in matches:
                break
        found = await self.dispute(program, [reference]) if "different" in matches else None
        whole = inputs.whole and len(matches) == len(inputs.usual)
        return Comparison(matches.count("same"), matches.count("undecided"), whole, found, slow)

    async def dispute(self, program: Program, others: Sequence[Program]) -> Counterexample | None:
        """A small input on which all the others give one answer, and the program does not."""

        async def search(batch: Sequence[Args]) -> Counterexample | None:
            rows = await self._rows(program, others[0], batch)
            for args, expected, actual in rows:
                if await self._match(args, expected, actual) == "different" and (
                    await self._all_give(others[1:], batch, args, expected)
                ):
                    return self._counterexample(args, expected, actual)
            return None

        return await self._smallest(search)

    async def conviction(
        self, program: Program, references: Sequence[Program]
    ) -> Counterexample | None:
        """What convicts a program that fails no test, without the user's word for it: two
        distinct programs that agree against it, or a crash on an input that is surely valid."""
        for pair in combinations(references, 2):
            if distinct(*pair, self.entry) and (found := await self.dispute(program, pair)):
                return found
        trusted = (await self.checker.inputs(self.suggestions)).trusted
        return await self.crash(program) if trusted else None

    async def crash(self, program: Program) -> Counterexample | None:
        """A small input on which the program fails without meaning to."""
        lines = dict(enumerate(program.code.split("\n"), 1))

        def meant(outcome: Behaviour) -> bool:
            line = lines.get(outcome.line or 0, "")
            return not {"raise", "assert", "throw"}.isdisjoint(line.replace("(", " ").split())

        async def search(batch: Sequence[Args]) -> Counterexample | None:
            outcomes = await self._as_reference(program, batch)
            for args, outcome in zip(batch, outcomes, strict=False):
                if outcome.ending in ("raised", "crashed") and not meant(outcome):
                    return from_outcome(self.entry, args, outcome)
            return None

        return await self._smallest(search, large=False)

    async def _smallest(self, search: _Search, *, large: bool = True) -> Counterexample | None:
        inputs = await self.checker.inputs(self.suggestions)
        async for batch in _batches(inputs, large=large):
            if found := await search(batch):
                return await _shrink(found, inputs, search)
        return None

    async def _rows(
        self, program: Program, reference: Program, batch: Sequence[Args]
    ) -> list[_Row]:
        """The inputs that the reference answers, with its outcome and the program's."""
        expected = await self._as_reference(reference, batch)
        answered = [pair for pair in zip(batch, expected, strict=False) if pair[1].returned]
        slowest = max((outcome.cpu for _, outcome in answered), default=0)
        cpu = max(_PROGRAM_CPU, math.ceil(_SLACK * slowest))
        actual = await self.checker.run(
            program, [args for args, _ in answered], cpu=cpu, max_timeouts=1
        )
        actual = [*actual, *[_UNREACHED] * (len(answered) - len(actual))]
        return [(*pair, outcome) for pair, outcome in zip(answered, actual, strict=True)]

    async def _as_reference(self, program: Program, batch: Sequence[Args]) -> list[Behaviour]:
        cpu = (await self.checker.inputs(self.suggestions)).reference_cpu
        return await self.checker.run(program, batch, cpu=cpu, max_timeouts=3)

    async def _match(self, args: Args, expected: Behaviour, actual: Behaviour) -> Match:
        if not actual.returned:
            return "undecided" if actual is _UNREACHED else "different"
        return await self.checker.match(args, expected.value, actual.value)

    async def _all_give(
        self, programs: Sequence[Program], batch: Sequence[Args], args: Args, expected: Behaviour
    ) -> bool:
        position = next(index for index, other in enumerate(batch) if other is args)
        for program in programs:
            outcomes = await self._as_reference(program, batch)
            if position >= len(outcomes):
                return False
            if await self._match(args, expected, outcomes[position]) != "same":
                return False
        return True

    def _counterexample(self, args: Args, expected: Behaviour, actual: Behaviour) -> Counterexample:
        if actual.ending == "time-limit":
            return self._too_slow(args, expected, actual)
        return from_outcome(self.entry, args, actual, expected.value, "the reference")

    def _too_slow(self, args: Args, expected: Behaviour, actual: Behaviour) -> Counterexample:
        took = (
            f"took {actual.cpu:.1f}"
            if actual.returned
            else f"was stopped after {max(actual.cpu, _PROGRAM_CPU):.0f}"
        )
        error = f"it {took} s of CPU, far slower than the reference's {expected.cpu:.3f} s"
        call = show_call(self.entry, args)
        return Counterexample("too-slow", "the reference", call, args, expected.value, error=error)


def _lags(expected: Behaviour, actual: Behaviour) -> bool:
    return actual.returned and actual.cpu > max(_NOTICEABLE, _FAR_SLOWER * expected.cpu)


def distinct(one: Program, other: Program, entry: Signature | None) -> bool:
    """Whether two programs differ in more than names and layout."""
    first, second = (skeleton(p.code, language_named(p.language), entry) for p in (one, other))
    return first != second


async def _batches(inputs: Inputs, *, large: bool = True) -> AsyncIterator[Sequence[Args]]:
    yield inputs.usual[:_FIRST_BATCH]  # most disagreements show here
    yield inputs.usual[_FIRST_BATCH:]
    if large:
        yield await asyncio.to_thread(inputs.large)


async def _shrink(found: Counterexample, inputs: Inputs, search: _Search) -> Counterexample:
    """Move to a smaller input that fails, for as long as there is one."""
    for _ in range(_SHRINK_ROUNDS):
        if found.args is None or found.kind == "too-slow":  # each try would cost the whole limit
            break
        size = _SHRINK_BATCH if len(found.call) < 300 else 6
        smaller = await search(list(islice(inputs.smaller(found.args), size)))
        if smaller is None or smaller.kind == "too-slow":
            break
        found = smaller
    return found
