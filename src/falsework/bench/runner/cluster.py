"""Do jobs on a Dask cluster. Only this process writes to the run's folder."""

import asyncio
import math
import uuid
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any, Self

from distributed import Client, KilledWorker, Queue

from falsework.bench.datasets import Item
from falsework.bench.runner.batches import Batch
from falsework.bench.runner.books import Books
from falsework.bench.runner.experiment import Experiment, RunLimits
from falsework.bench.runner.manifests import digest, installation
from falsework.bench.runner.orders import WorkOrder
from falsework.bench.runs import Exchange, JobKey, JobRecord
from falsework.bench.runs.json_lines import decode
from falsework.errors import BudgetError, FalseworkError, InputError
from falsework.events import Notice, emit

_CONNECT_SECONDS = 10
_SECONDS_BETWEEN_LOOKS = 0.1
_JOBS_A_SLOT = 16
_JUDGED_A_BATCH = 64
_MOST_BATCHES_WITHOUT_PROGRESS = 20


@dataclass(frozen=True)
class _SentBatch:
    """A batch that has been sent, and its part of the run's limits."""

    future: Any
    worker: str
    work: Sequence[tuple[JobKey, Item]]
    limits: RunLimits


class Cluster:
    """Sends jobs to a scheduler's workers in batches, and stores what they hand in."""

    def __init__(self, address: str, experiment: Experiment, books: Books) -> None:
        self._address = address
        self._experiment = experiment
        self._books = books
        self._installation = installation()
        self._sent: list[_SentBatch] = []
        # The same name on resuming, to collect what workers handed in after a kill.
        manifest = books.writer.manifest
        begun = books.writer.folder.resolve(), manifest and replace(manifest, cells=(), sources={})
        self._name = f"falsework-{digest(begun)}"

    def __enter__(self) -> Self:
        try:
            self._client: Any = Client(  # type: ignore[no-untyped-call]
                self._address, timeout=_CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError, TypeError) as error:
            raise InputError(
                f"No Dask scheduler answers at --scheduler ({error}). "
                "Start one with `dask scheduler`, and give the address that it prints."
            ) from None
        with _cluster_errors():
            queue: Any = Queue(self._name, self._client)  # type: ignore[no-untyped-call]
            self._queue = queue
            self._store(queue.get(batch=True))
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError, CancelledError, RuntimeError):
            self._client.cancel([sent.future for sent in self._sent])
            self._store(self._queue.get(batch=True))
            if not self._sent:
                self._queue.close()
                self._client.set_metadata(self._name, {})
        self._client.close()

    async def attempt(
        self, model: str, orders: Iterator[WorkOrder], limits: RunLimits
    ) -> FalseworkError | None:
        work = deque((order.job, order.item) for order in orders)
        before = self._books.writer.spent()

        def share(workers: int) -> RunLimits | None:
            return self._share(limits, workers, self._books.writer.spent() - before)

        with _cluster_errors():
            stop = await self._spread(work, share, judging=False)
            if isinstance(stop, BudgetError):  # what the batches left over may do for one more
                stop = await self._spread(work, lambda _: share(1), judging=False)
        return stop

    async def judge(self, records: Iterator[tuple[Item, JobRecord]]) -> None:
        work = deque((record.job, item) for item, record in records)
        with _cluster_errors():
            await self._spread(work, lambda _: RunLimits(), judging=True)

    async def _spread(
        self,
        work: deque[tuple[JobKey, Item]],
        share: Callable[[int], RunLimits | None],
        judging: bool,
    ) -> FalseworkError | None:
        """Keep one batch on each worker until `work` is done, and return what stopped it early.

        What a batch leaves undone goes back into `work`.
        """
        stop: FalseworkError | None = None
        without_progress = 0
        while self._sent or (work and not stop):
            workers = await asyncio.to_thread(self._client.nthreads)
            if not workers:
                emit(Notice("The scheduler has no workers. Waiting for one."))
            for worker in workers.keys() - {sent.worker for sent in self._sent}:
                if work and not stop and (limits := share(len(workers))):
                    most = _JUDGED_A_BATCH if judging else _JOBS_A_SLOT * limits.concurrency
                    even_share = math.ceil(self._books.left / len(workers)) or 1
                    size = min(most, len(work), even_share)
                    self._send([work.popleft() for _ in range(size)], worker, limits, judging)
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
            # A batch has queued all its results by the time that it is seen to be done.
            returned = [sent for sent in self._sent if sent.future.done()]
            self._store(await asyncio.to_thread(self._queue.get, batch=True))
            for sent in returned:
                self._sent.remove(sent)
                stop = await asyncio.to_thread(_result, sent.future) or stop
                undone = [each for each in sent.work if self._books.awaits(each[0])]
                work.extendleft(reversed(undone))
                stalled = len(undone) == len(sent.work) and not stop
                without_progress = without_progress + 1 if stalled else 0
            if without_progress >= _MOST_BATCHES_WITHOUT_PROGRESS + len(workers):
                raise FalseworkError(
                    "Workers keep dying before they finish a job. See their logs, and give them "
                    "more memory; the same command resumes the run."
                )
        return stop

    def _share(self, limits: RunLimits, workers: int, spent: float) -> RunLimits | None:
        """Return a batch's part of the limits, or None while running batches hold all of them."""
        free = limits.concurrency - sum(sent.limits.concurrency for sent in self._sent)
        slots = min(free, math.ceil(limits.concurrency / workers))
        if not slots:
            return None
        cap = limits.max_cost
        if cap is not None:
            promised = sum(sent.limits.max_cost or 0.0 for sent in self._sent)
            cap = max(cap - spent - promised, 0.0) * slots / free
        return replace(limits.part(slots), max_cost=cap)

    def _send(
        self, work: list[tuple[JobKey, Item]], worker: str, limits: RunLimits, judging: bool
    ) -> None:
        writer, key = self._books.writer, f"falsework-{uuid.uuid4().hex}"
        batch = Batch(key, self._name, self._experiment, self._installation, limits)
        if judging:
            batch = replace(batch, records=[(item, writer.record(job)) for job, item in work])
        else:
            batch = replace(batch, orders=[WorkOrder(*each, writer.paid(each[0])) for each in work])
        future = self._client.submit(batch.run, key=key, workers=[worker], allow_other_workers=True)
        self._sent.append(_SentBatch(future, worker, work, limits))

    def _store(self, messages: Sequence[tuple[str, Sequence[str], bytes]]) -> None:
        """Store the workers' exchanges and records.

        A finished job takes only a verdict. Anything else for it comes from a batch that was given
        up.
        """
        for kind, name, content in messages:
            job = JobKey(*name)
            unfinished = not self._books.writer.finished(job)
            if kind == "exchange" and unfinished:
                self._books.writer.note(job, decode(Exchange, bytes(content)))
            elif kind == "record":
                record = decode(JobRecord, bytes(content))
                if unfinished or (record.verdict and not record.error):
                    self._books.enter(record)


def _result(future: Any) -> FalseworkError | None:
    """Return what stopped a batch's model. A batch whose worker died gives None."""
    with suppress(KilledWorker):
        stop: FalseworkError | None = future.result()
        return stop
    return None


@contextmanager
def _cluster_errors() -> Iterator[None]:
    try:
        yield
    except (OSError, CancelledError, RuntimeError, ImportError) as error:
        raise FalseworkError(
            f"The cluster failed ({type(error).__name__}: {error}). Check that the scheduler runs "
            "and that its workers have Falsework; the same command resumes the run."
        ) from None
