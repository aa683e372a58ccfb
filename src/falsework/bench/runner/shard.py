"""One of several processes among which this machine's requests are divided.

Standard input brings its terms and then orders. Standard output takes records, then what stopped
the model, or None. Both are pipes to the run's own process, so they carry pickles.
"""

import asyncio
import gc
import os
import pickle
import signal
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from falsework.bench.runner.experiment import Experiment, RunLimits
from falsework.bench.runner.local import Local, while_wanted
from falsework.bench.runner.orders import WorkOrder
from falsework.bench.runs import Exchange, JobKey, JobRecord, RunWriter
from falsework.errors import FalseworkError

HEADER = 8
_COLLECT_AFTER = 50_000
"""Allocations. A full collection walks all of a provider's SDK, and stalls every request."""


@dataclass(frozen=True)
class Terms:
    """What a shard is to run, and its share of the run's limits and cores."""

    experiment: Experiment
    model: str
    limits: RunLimits
    cores: int
    folder: Path
    parent: int


class _Outbox:
    """Writes answers straight to the disk, and sends records to the run's own process.

    So a record that is lost on its way can be made again at no cost.
    """

    def __init__(self, folder: Path) -> None:
        self._writer = RunWriter(folder)

    async def note(self, job: JobKey, exchange: Exchange) -> None:
        self._writer.note(job, exchange)

    async def add(self, record: JobRecord) -> None:
        _send(record)


def main() -> None:
    signal.signal(signal.SIGINT, lambda *_: None)  # the run's own process decides
    gc.set_threshold(_COLLECT_AFTER)
    with suppress(BrokenPipeError, EOFError):
        terms: Terms = pickle.load(sys.stdin.buffer)
        with Local(terms.experiment, _Outbox(terms.folder), terms.cores) as site:
            work = site.attempt(terms.model, _orders(), terms.limits)
            try:
                stop = asyncio.run(while_wanted(work, lambda: os.getppid() == terms.parent))
            except FalseworkError as error:
                stop = error
        _send(stop)


def _orders() -> Iterator[WorkOrder]:
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            yield pickle.load(sys.stdin.buffer)


def _send(message: JobRecord | FalseworkError | None) -> None:
    data = pickle.dumps(message)
    left = memoryview(len(data).to_bytes(HEADER) + data)
    while left:
        left = left[os.write(sys.stdout.fileno(), left) :]
