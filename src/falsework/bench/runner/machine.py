"""Do jobs on this machine, in several processes where one could not keep the model busy."""

import asyncio
import os
import pickle
import sys
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from itertools import chain, takewhile
from typing import Self

from falsework.bench.datasets import Item
from falsework.bench.runner import shard
from falsework.bench.runner.books import Books
from falsework.bench.runner.experiment import Experiment, RunLimits, is_hosted
from falsework.bench.runner.local import Local
from falsework.bench.runner.orders import WorkOrder
from falsework.bench.runs import JobRecord
from falsework.cores import core_count
from falsework.errors import BudgetError, FalseworkError

# Reading an item, a reply and its code takes a core about a fortieth of a second.
_SLOTS_A_PROCESS = 32
_WORTHWHILE_JOBS_A_SLOT = 3
_SHARD = f"import {shard.__name__} as shard; shard.main()"


class Machine:
    def __init__(self, experiment: Experiment, books: Books) -> None:
        self._experiment = experiment
        self._books = books
        self._local = Local(experiment, books)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._local.__exit__()

    async def attempt(
        self, model: str, orders: Iterator[WorkOrder], limits: RunLimits
    ) -> FalseworkError | None:
        books = self._books
        count = min(core_count(), limits.concurrency // _SLOTS_A_PROCESS)
        few_jobs = books.left < _WORTHWHILE_JOBS_A_SLOT * limits.concurrency
        if count < 2 or few_jobs or not is_hosted(model):
            return await self._local.attempt(model, orders, limits)

        work, before = [(order.job, order.item) for order in orders], books.writer.spent()

        def undone() -> Iterator[WorkOrder]:
            return (WorkOrder(j, item, books.writer.paid(j)) for j, item in work if books.awaits(j))

        stop = await self._divide(model, undone(), limits, count)
        if isinstance(stop, BudgetError) and limits.max_cost is not None:
            left = max(limits.max_cost - (books.writer.spent() - before), 0.0)
            return await self._local.attempt(model, undone(), replace(limits, max_cost=left))
        return stop

    async def judge(self, records: Iterator[tuple[Item, JobRecord]]) -> None:
        await self._local.judge(records)

    async def _divide(
        self, model: str, orders: Iterator[WorkOrder], limits: RunLimits, count: int
    ) -> FalseworkError | None:
        """Do the orders in `count` processes, and return the first thing that stopped one."""
        stops: list[FalseworkError] = []
        orders = takewhile(lambda _: not stops, orders)

        async def one(number: int) -> None:
            part = limits.part((limits.concurrency + number) // count)
            cores, folder = core_count() // count, self._books.writer.folder
            terms = shard.Terms(self._experiment, model, part, cores, folder, os.getpid())
            if stop := await self._shard(terms, orders):
                stops.append(stop)

        await asyncio.gather(*map(one, range(count)))
        return stops[0] if stops else None

    async def _shard(
        self, terms: shard.Terms, orders: Iterator[WorkOrder]
    ) -> FalseworkError | None:
        """Feed orders to one new process, store its records, and return what stopped it."""
        pipe = asyncio.subprocess.PIPE
        process = await asyncio.create_subprocess_exec(
            sys.executable, "-P", "-c", _SHARD, stdin=pipe, stdout=pipe
        )
        assert process.stdin and process.stdout
        feeding = asyncio.create_task(_feed(process.stdin, terms, orders))
        ended = False
        try:
            while True:
                size = int.from_bytes(await process.stdout.readexactly(shard.HEADER))
                data = await process.stdout.readexactly(size)
                message: JobRecord | FalseworkError | None = pickle.loads(data)
                if not isinstance(message, JobRecord):
                    ended = True
                    return message
                self._books.enter(message)
        except asyncio.IncompleteReadError:
            ended = True
            return FalseworkError("One of the run's processes died.")
        finally:
            feeding.cancel()
            if not ended:
                with suppress(ProcessLookupError):
                    process.terminate()
            await process.communicate()
            with suppress(asyncio.CancelledError):
                await feeding


async def _feed(
    pipe: asyncio.StreamWriter, terms: shard.Terms, orders: Iterator[WorkOrder]
) -> None:
    """Send the terms and then orders. A full pipe holds the rest back for other processes."""
    pipe.transport.set_write_buffer_limits(0)
    with suppress(ConnectionError), closing(pipe):
        for message in chain([terms], orders):
            pipe.write(pickle.dumps(message))
            await pipe.drain()
            await asyncio.sleep(0)
