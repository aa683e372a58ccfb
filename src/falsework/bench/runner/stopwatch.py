"""A job's processing time: what it would take with the model and the machine to itself."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeVar

from falsework.bench.runner.cores import Seat
from falsework.core.attempt import Suggestions
from falsework.core.behaviour import Behaviour
from falsework.core.task import Program, Test
from falsework.core.values import Args, Value
from falsework.workspace.answers import Match
from falsework.workspace.protocol import Check, Checker, Inputs, Report

T = TypeVar("T")


@dataclass
class _Lane:
    """One asyncio task of a job, and how far its own clock has come."""

    task: asyncio.Task[Any] | None
    seconds: float
    busy_since: float | None
    """When it last came back from a wait. None once it has started tasks, as it waits for them."""
    children: list["_Lane"] = field(default_factory=list)

    def settle(self) -> None:
        now = time.monotonic()
        if self.busy_since is not None:
            self.seconds += now - self.busy_since
        ended = (child for child in self.children if child.task and child.task.done())
        self.seconds = max([self.seconds, *(child.furthest() for child in ended)])
        self.busy_since = now

    def furthest(self) -> float:
        return max([self.seconds, *(child.furthest() for child in self.children)])


_lanes: ContextVar[_Lane] = ContextVar("lanes")


class Stopwatch:
    """Times the longest path through the work of the task that makes it.

    So two requests that were sent together count once, even if they queued or are replayed.
    """

    def __init__(self) -> None:
        self._root = _Lane(asyncio.current_task(), 0.0, time.monotonic())
        _lanes.set(self._root)

    async def charge(self, work: Awaitable[T], seconds: Callable[[T], float]) -> T:
        """Await the work, and count the time that `seconds` gives instead of the time it took."""
        lane = _own_lane()
        lane.settle()
        try:
            result = await work
            lane.seconds += seconds(result)
            return result
        finally:
            lane.busy_since = time.monotonic()

    def stop(self) -> float:
        self._root.settle()
        return self._root.furthest()


def _own_lane() -> _Lane:
    lane, task = _lanes.get(), asyncio.current_task()
    if lane.task is not task:
        parent, lane = lane, _Lane(task, lane.seconds, time.monotonic())
        parent.busy_since = None
        parent.children.append(lane)
        _lanes.set(lane)
    return lane


class TimedChecker:
    """A checker that waits for a free core, and counts only the time that it has one."""

    def __init__(self, checker: Checker, seat: Seat, stopwatch: Stopwatch) -> None:
        self._checker = checker
        self._seat = seat
        self._stopwatch = stopwatch

    async def test(self, program: Program, *, cover: bool = False) -> Report:
        return await self._timed(lambda: self._checker.test(program, cover=cover))

    async def screen(self, codes: Sequence[str], test: Test, **how: Any) -> list[Check]:
        return await self._timed(lambda: self._checker.screen(codes, test, **how))

    async def run(self, program: Program, inputs: Sequence[Args], **how: Any) -> list[Behaviour]:
        return await self._timed(lambda: self._checker.run(program, inputs, **how))

    async def trace(self, program: Program, test: Test) -> Behaviour:
        return await self._timed(lambda: self._checker.trace(program, test))

    async def inputs(self, suggestions: Suggestions) -> Inputs:
        return await self._timed(lambda: self._checker.inputs(suggestions))

    async def match(self, args: Args, expected: Value, actual: Value) -> Match:
        return await self._checker.match(args, expected, actual)

    def as_reference(self, program: Program) -> Program:
        return self._checker.as_reference(program)

    async def _timed(self, work: Callable[[], Awaitable[T]]) -> T:
        async def on_a_core() -> tuple[T, float]:
            async with self._seat.executing():
                began = time.monotonic()
                return await work(), time.monotonic() - began

        result, _ = await self._stopwatch.charge(on_a_core(), lambda timed: timed[1])
        return result
