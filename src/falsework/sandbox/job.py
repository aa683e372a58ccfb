"""Falsework's side of one running job."""

import json
import os
import select
import signal
import socket
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from typing import Any, Self

from falsework.errors import SandboxError
from falsework.sandbox import meter
from falsework.sandbox.channel import HEADER, framed
from falsework.sandbox.terms import Exit, Limit, Limits

_TICK_MS = 20
_PROMPT_MS = 2
_BULK = 8192
# Short-lived children can keep a job busy while their CPU time is counted nowhere. So the clock
# never stands quite still: it runs at least as it would with this many rivals for each core.
_HEAVIEST_LOAD = 100


class _Stopwatch:
    """Counts time as an idle machine would: CPU time and sleep, but no queueing for a CPU."""

    def __init__(self, jobs: Sequence["Job"]) -> None:
        self._jobs = jobs
        self._time = time.monotonic()
        self._started = self._used = jobs[0].cpu()
        self._others = sum(job.cpu() for job in jobs[1:])
        self._queued: float | None = None
        self.cpu = 0.0

    def skip_next_tick(self) -> None:
        """Count no sleep at the next tick."""
        self._queued = None

    def tick(self) -> float:
        """Bring `cpu` up to date, and return the seconds slept since the last tick."""
        now = time.monotonic()
        if now - self._time < _TICK_MS / 1000:
            return 0.0
        used, others = self._jobs[0].cpu(), sum(job.cpu() for job in self._jobs[1:])
        states = [meter.scheduling(job.pid, job.pids()) for job in self._jobs]
        queued = sum(seconds for _, seconds in states)
        # A long gap means that we were stopped ourselves, as by Ctrl-Z.
        passed = min(now - self._time, 0.5)
        slept = max(0.0, passed / _HEAVIEST_LOAD - (used - self._used))
        if self._queued is not None and not any(runnable for runnable, _ in states):
            busy = used - self._used + others - self._others + max(0.0, queued - self._queued)
            slept = max(slept, passed - busy)
        self._time, self._used, self._others, self._queued = now, used, others, queued
        self.cpu = used - self._started
        return slept


class Job:
    """A confined process and its children. One thread at a time may use a job."""

    def __init__(
        self,
        channel: socket.socket,
        status: socket.socket,
        streams: tuple[int, int],
        limits: Limits,
        has_children: bool,
        resources: ExitStack,
    ) -> None:
        self._channel, self._status, self._streams = channel, status, streams
        self._limits, self._has_children, self._resources = limits, has_children, resources
        self._inbox, self._outbox, self._partial_status = bytearray(), memoryview(b""), b""
        self._open = True
        self._facts: dict[str, Any] = {}
        self._limit: Limit | None = None
        self._exit: Exit | None = None
        self._cpu = self._slept = 0.0
        channel.setblocking(False)
        while "pid" not in self._facts:
            self._read_status()
        self.pid: int = self._facts["pid"]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(SandboxError):
            self.finish()

    def send(self, message: bytes) -> None:
        """Send one message. It is dropped if the job has ended, as `receive` then shows."""
        self._outbox = memoryview(framed(message))
        if not self._ended:
            self._write()
        if self._outbox:
            self._wait(lambda: not self._outbox, None, ())

    def receive(
        self, timeout: float | None = None, *, alongside: Sequence["Job"] = ()
    ) -> bytes | None:
        """Return the next message, or None once the job has ended.

        A job that computes or sleeps for `timeout` seconds without answering is ended. It does
        not count as sleeping while one of the jobs `alongside`, such as its peer, is at work.
        """
        if not self._has_message():
            self._wait(self._has_message, timeout, alongside)
        if not self._has_message():
            return None
        end = HEADER + self._announced()
        message = bytes(self._inbox[HEADER:end])
        del self._inbox[:end]
        return message

    def cpu(self) -> float:
        """Return the CPU seconds used so far."""
        used = self._facts["cpu"] if self._ended else meter.read(self.pid, self.pids()).cpu
        self._cpu = max(self._cpu, used)
        return self._cpu

    def pids(self) -> list[int]:
        if self._ended:
            return []
        return meter.members(self.pid) if self._has_children else [self.pid]

    def wait(self, timeout: float | None = None) -> Exit:
        """Let the job run to its end or to a limit, then `finish` it."""
        self._wait(lambda: False, timeout, ())
        return self.finish()

    def finish(self) -> Exit:
        """Kill what is left of the job, free what it held, and return how it ended."""
        if self._exit is None:
            with self._resources:
                self._end(None)
                stdout, stderr = (_kept(fd, self._limits.kept) for fd in self._streams)
            code, limit = self._facts["code"], self._facts["limit"] or self._limit
            self._exit = Exit(
                code=code if code >= 0 else None,
                signal=-code if code < 0 else None,
                cpu=self.cpu(),
                memory=self._facts["memory"],
                stdout=stdout,
                stderr=stderr,
                limit=limit,
            )
        return self._exit

    @property
    def _ended(self) -> bool:
        return "code" in self._facts

    def _announced(self) -> int:
        """Return the length that the next message declares, or 0 before its header has come."""
        return int.from_bytes(self._inbox[:HEADER], "big") if len(self._inbox) >= HEADER else 0

    def _has_message(self) -> bool:
        size = self._announced()
        return size <= self._limits.frame and len(self._inbox) >= HEADER + size

    def _wait(
        self, done: Callable[[], bool], timeout: float | None, others: Sequence["Job"]
    ) -> None:
        """Exchange data until `done()`, and end the job if it passes a limit meanwhile."""
        self._raise_failure()
        # Most answers come at once, and then nothing need be measured.
        if not self._ended:
            self._exchange(_PROMPT_MS)
            if done():
                return
        watch, slept_before = _Stopwatch([self, *others]), self._slept
        while not self._ended:
            backlog = len(self._outbox) - len(self._inbox)
            self._exchange(_TICK_MS)
            if done():
                return
            # While a large message crosses, the job may be asleep only because we are slow.
            if backlog - (len(self._outbox) - len(self._inbox)) >= _BULK:
                watch.skip_next_tick()
            self._slept += watch.tick()
            slept = self._slept - slept_before
            if max(self._announced(), len(self._inbox) - HEADER) > self._limits.frame:
                self._end("output")
            elif timeout is not None and watch.cpu + slept > timeout:
                self._end("cpu" if watch.cpu > slept else "wall")
            elif self._cpu + self._slept > self._limits.wall:
                self._end("wall")
        while self._exit is None and not done() and self._read():
            pass
        if self._announced() > self._limits.frame:
            self._limit = "output"

    def _exchange(self, milliseconds: int) -> None:
        poll = select.poll()
        poll.register(self._status, select.POLLIN)
        if self._open:
            poll.register(self._channel, select.POLLIN | (select.POLLOUT if self._outbox else 0))
        for fd, _ in poll.poll(milliseconds):
            if fd == self._status.fileno():
                self._read_status()
            else:
                self._read()
                self._write()

    def _read(self) -> bool:
        try:
            data = self._channel.recv(1 << 18)
        except BlockingIOError:
            return False
        except ConnectionError:
            data = b""
        self._inbox += data
        self._open = bool(data)
        return self._open

    def _write(self) -> None:
        try:
            if self._outbox:
                self._outbox = self._outbox[self._channel.send(self._outbox) :]
        except BlockingIOError:
            pass
        except OSError:
            self._outbox = memoryview(b"")

    def _end(self, limit: Limit | None) -> None:
        self._raise_failure()
        if self._ended:
            return
        self._limit = self._limit or limit
        with suppress(OSError):
            self._status.shutdown(socket.SHUT_WR)
        while not self._ended:
            self._read_status()

    def _read_status(self) -> None:
        """Read the server's next report, one JSON object a line, into `_facts`."""
        try:
            data = self._status.recv(1 << 16)
        except ConnectionError:
            data = b""
        *lines, self._partial_status = (self._partial_status + data).split(b"\n")
        for line in lines:
            self._facts.update(json.loads(line))
        if not data:
            self._facts["error"] = "its fork server died. Run `falsework doctor`"
            if "pid" in self._facts:
                with suppress(OSError):
                    os.killpg(self._facts["pid"], signal.SIGKILL)
        self._raise_failure()

    def _raise_failure(self) -> None:
        if "error" in self._facts:
            raise SandboxError(f"The sandbox could not run a program: {self._facts['error']}.")


def _kept(fd: int, most: int) -> bytes:
    """Return a stream's content, without its middle if it is longer than `most` bytes."""
    size = os.fstat(fd).st_size
    if size <= most:
        return os.pread(fd, size, 0)
    gap = b"\n[...]\n"
    half = max(0, most - len(gap)) // 2
    return os.pread(fd, half, 0) + gap + os.pread(fd, half, size - half)
