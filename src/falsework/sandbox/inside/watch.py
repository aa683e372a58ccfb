"""The server's watch over one job: the limits that no rlimit can hold."""

import os
import signal
import time
from contextlib import suppress
from pathlib import Path

from falsework.sandbox import folders, meter
from falsework.sandbox.order import Order
from falsework.sandbox.terms import Limit

_MOST_THREADS = 1024


class Watch:
    def __init__(self, pid: int, order: Order, streams: list[int], status: int) -> None:
        self.pid, self.order, self.streams, self.status = pid, order, streams, status
        self.listener: int | None = None
        self.limit: Limit | None = None
        self.cpu = 0.0
        self.memory = 0
        self._next_walk = 0.0

    def kill(self) -> None:
        # The process first: it has no group of its own until it has run for a moment.
        with suppress(OSError):
            os.kill(self.pid, signal.SIGKILL)
        with suppress(OSError):
            os.killpg(self.pid, signal.SIGKILL)

    def check(self) -> None:
        """Kill the job if it has passed a limit."""
        self.limit = self.limit or self._passed()
        if self.limit:
            self.kill()

    def limit_passed(self, code: int) -> Limit | None:
        """Return the limit that the ended job passed, even if it did so between two checks."""
        if self.limit:
            return self.limit
        if self._printed_too_much():
            return "output"
        if code == -signal.SIGXFSZ:
            return "disk"
        return "cpu" if self.cpu > self.order.limits.cpu else None

    def _passed(self) -> Limit | None:
        limits = self.order.limits
        pids = meter.members(self.pid) if self.order.children else [self.pid]
        reading = meter.read(self.pid, pids)
        self.cpu, self.memory = max(self.cpu, reading.cpu), max(self.memory, reading.resident)
        if self.cpu > limits.cpu:
            return "cpu"
        if self.memory > limits.memory:
            return "memory"
        # The broker refuses forks beyond the bound. This is for back ends that have none.
        if reading.threads > _MOST_THREADS or len(pids) > 2 * self.order.children + 1:
            return "children"
        if self._printed_too_much():
            return "output"
        return "disk" if self._stored_too_much(pids) else None

    def _printed_too_much(self) -> bool:
        return sum(os.fstat(fd).st_size for fd in self.streams) > self.order.limits.output

    def _stored_too_much(self, pids: list[int]) -> bool:
        if time.monotonic() < self._next_walk:
            return False
        started = time.process_time()
        most_bytes = self.order.stored[0] + self.order.limits.disk
        most_files = self.order.stored[1] + self.order.limits.files
        size, files = folders.stored(self.order.writable, most_files)
        with suppress(OSError):
            size += meter.unlinked_bytes(pids, Path(self.order.scratch).stat().st_dev)
        # Walking a large project may take a tenth of the server's time, and no more.
        self._next_walk = time.monotonic() + 10 * (time.process_time() - started)
        return size > most_bytes or files > most_files
