"""Do jobs in this process."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import ExitStack, suppress
from functools import cached_property
from itertools import takewhile
from typing import Self, TypeVar

from falsework.bench.datasets import Item
from falsework.bench.judge import Judge
from falsework.bench.runner.attempt_item import attempt, task_of
from falsework.bench.runner.experiment import Experiment, RunLimits
from falsework.bench.runner.gate import Gate, StoppedError
from falsework.bench.runner.label_record import judged, labelled
from falsework.bench.runner.orders import Ledger, WorkOrder
from falsework.bench.runs import JobRecord
from falsework.core.patch import ORIGINAL
from falsework.cores import core_count
from falsework.errors import FalseworkError, InputError, ModelError
from falsework.models import open_model, profile_of
from falsework.sandbox import Sandbox
from falsework.workspace.file.workspace import FileWorkspace

T = TypeVar("T")

_SECONDS_BETWEEN_LOOKS = 0.1


class Local:
    def __init__(self, experiment: Experiment, ledger: Ledger, cores: int | None = None) -> None:
        self._experiment = experiment
        self._ledger = ledger
        self._cores = cores or core_count()
        self._stack = ExitStack()
        self._sandbox = self._stack.enter_context(Sandbox())
        self._tried = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    async def attempt(
        self, model: str, orders: Iterator[WorkOrder], limits: RunLimits
    ) -> FalseworkError | None:
        cores = asyncio.Semaphore(self._cores)
        base_url = self._experiment.base_url_for(model)
        try:
            opened = open_model(model, base_url=base_url, timeout=limits.timeout)
        except ModelError as error:
            return error
        gate = Gate(opened, limits) if opened else None
        alone = opened is not None and not profile_of(opened).concurrent
        trying = asyncio.Lock()

        async def do(order: WorkOrder) -> None:
            async with trying:
                await self._try_sandbox(order.item)
            with suppress(StoppedError):
                record = await attempt(
                    order, self._experiment, gate, self._ledger, self._sandbox, cores
                )
                await self._ledger.add(record)
                if alone and record.error is None:
                    await self._judge_one((order.item, record))

        # Spare jobs keep the model busy while others read, run and store their programs.
        busy = limits.concurrency * 5 // 4 if gate else 0
        width = 1 if alone else busy + self._cores
        try:
            await _each(takewhile(lambda _: not (gate and gate.stopped), orders), do, width)
        finally:
            if opened:
                await opened.aclose()
        return gate.stopped if gate else None

    async def judge(self, records: Iterator[tuple[Item, JobRecord]]) -> None:
        await _each(records, self._judge_one, self._cores)

    @cached_property
    def _judge(self) -> Judge:
        experiment = self._experiment
        judge = Judge(experiment.dataset, experiment.language, experiment.data)
        return self._stack.enter_context(judge)

    async def _judge_one(self, work: tuple[Item, JobRecord]) -> None:
        item, record = work
        if record.status is None:
            task = task_of(item, self._experiment.seed, self._experiment.rounds)
            record = await labelled(record, item, task, self._sandbox)
        await self._ledger.add(await judged(record, self._judge))

    async def _try_sandbox(self, item: Item) -> None:
        """A sandbox or toolchain that fails must do so before any request is paid for."""
        if not self._tried:
            with suppress(InputError):
                task = task_of(item, self._experiment.seed, self._experiment.rounds)
                await FileWorkspace(task, self._sandbox).test(ORIGINAL)
                self._tried = True


async def while_wanted(
    work: Awaitable[FalseworkError | None], wanted: Callable[[], bool]
) -> FalseworkError | None:
    """Do the work of another process, and stop spending once that one has been killed."""
    job = asyncio.ensure_future(work)
    while wanted() and not job.done():
        await asyncio.wait([job], timeout=_SECONDS_BETWEEN_LOOKS)
    job.cancel()
    with suppress(asyncio.CancelledError):
        return await job
    return None


async def _each(things: Iterator[T], do: Callable[[T], Awaitable[None]], width: int) -> None:
    """At most `width` at once, and no more than that many are drawn ahead."""

    async def work() -> None:
        for thing in things:
            await do(thing)
            await asyncio.sleep(0)  # a job that is wholly replayed never yields

    workers = [asyncio.create_task(work()) for _ in range(width)]
    try:
        await asyncio.gather(*workers)
    finally:
        for worker in workers:
            worker.cancel()
        await asyncio.gather(*workers, return_exceptions=True)
