"""What a Dask worker runs: a batch of jobs, on an event loop of its own."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from distributed import Queue, get_client, get_worker

from falsework.bench.datasets import Item
from falsework.bench.runner.experiment import Experiment, RunLimits
from falsework.bench.runner.local import Local, while_wanted
from falsework.bench.runner.manifests import installation
from falsework.bench.runner.orders import WorkOrder
from falsework.bench.runs import Exchange, JobKey, JobRecord
from falsework.bench.runs.json_lines import encode
from falsework.errors import FalseworkError, InputError


@dataclass(frozen=True)
class Batch:
    """Either `orders` to attempt, or `records` to judge."""

    key: str
    queue: str
    experiment: Experiment
    installation: Mapping[str, str]
    limits: RunLimits
    orders: Sequence[WorkOrder] = ()
    records: Sequence[tuple[Item, JobRecord]] = ()

    def run(self) -> FalseworkError | None:
        """Do the batch, and return what stopped the model early. Results travel by the queue."""
        client: Any = get_client()
        # Dask would run a dead worker's batch again as it was, and pay for its requests twice.
        if client.get_metadata([self.queue, self.key], None):
            return None
        client.set_metadata([self.queue, self.key], True)
        if installation() != self.installation:
            raise InputError(
                f"The worker at {get_worker().address} has other prompts or another release of "
                "Falsework. Install the same one on every machine."
            )
        queue = Queue(self.queue, client)  # type: ignore[no-untyped-call]
        try:
            with Local(self.experiment, _QueueOutbox(queue)) as site:
                return asyncio.run(while_wanted(self._on(site), _wanted(self.key)))
        finally:
            queue.close()  # type: ignore[no-untyped-call]

    async def _on(self, site: Local) -> FalseworkError | None:
        if self.orders:
            return await site.attempt(self.orders[0].job.model, iter(self.orders), self.limits)
        await site.judge(iter(self.records))
        return None


class _QueueOutbox:
    """Puts results in a queue on the scheduler, where they outlive this worker."""

    def __init__(self, queue: Any) -> None:
        self._queue = queue

    async def note(self, job: JobKey, exchange: Exchange) -> None:
        await self._send("exchange", job, exchange)

    async def add(self, record: JobRecord) -> None:
        await self._send("record", record.job, record)

    async def _send(self, kind: str, job: JobKey, content: object) -> None:
        await asyncio.to_thread(self._queue.put, [kind, list(job), encode(content)])


def _wanted(key: str) -> Callable[[], bool]:
    """Return a function that says whether the batch has not been cancelled."""
    tasks = get_worker().state.tasks
    return lambda: key in tasks and tasks[key].state != "cancelled"
