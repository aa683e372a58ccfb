"""What passes between a run and the place where its jobs are done."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

from falsework.bench.datasets import Item
from falsework.bench.runner.experiment import RunLimits
from falsework.bench.runs import Exchange, JobKey, JobRecord
from falsework.errors import FalseworkError


@dataclass(frozen=True)
class WorkOrder:
    job: JobKey
    item: Item
    paid: tuple[Exchange, ...] = ()
    """Requests that were answered before an interruption."""


class Ledger(Protocol):
    """Stores results. Once a call returns, what it was given outlives the caller's process."""

    async def note(self, job: JobKey, exchange: Exchange) -> None: ...

    async def add(self, record: JobRecord) -> None: ...


class Site(Protocol):
    """This machine, or a cluster."""

    async def attempt(
        self, model: str, orders: Iterator[WorkOrder], limits: RunLimits
    ) -> FalseworkError | None:
        """Run one model's jobs. The result is what stopped the model early, if anything did."""

    async def judge(self, records: Iterator[tuple[Item, JobRecord]]) -> None: ...
