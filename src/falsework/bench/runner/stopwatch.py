"""A job's processing time: what it would take with the model and the machine to itself."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeVar

from falsework.bench.runner.cores import Seat
from falsework.workspace.file.callee import Execute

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


def on_a_core(seat: Seat, stopwatch: Stopwatch) -> Execute:
    """Return a way to run programs that waits for a free core, and counts only the time on it."""

    async def timed(work: Callable[..., T], *args: object) -> tuple[T, float]:
        async with seat.executing():
            began = time.monotonic()
            return await asyncio.to_thread(work, *args), time.monotonic() - began

    async def execute(work: Callable[..., T], *args: object) -> T:
        result, _ = await stopwatch.charge(timed(work, *args), lambda pair: pair[1])
        return result

    return execute
