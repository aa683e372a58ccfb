"""A fork server: one thread that starts, watches and reaps jobs, and ends them if we die."""

import gc
import json
import os
import resource
import select
import signal
import socket
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from falsework.sandbox import folders
from falsework.sandbox.channel import HEADER, Channel
from falsework.sandbox.inside import child
from falsework.sandbox.inside.backend import choose
from falsework.sandbox.inside.watch import Watch
from falsework.sandbox.order import MOST_FDS, STATUS, Order

if sys.platform == "linux":
    from falsework.sandbox.linux import kernel

_TICK = 0.02 if sys.platform == "linux" else 0.2
_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


class Server:
    def __init__(
        self, entry: child.Entry | None, root: Path, confined: bool, readable: list[str]
    ) -> None:
        self._entry, self._root = entry, root
        self._backend = choose(confined, readable)
        self._control = socket.socket(fileno=os.dup(0))
        self._control.setblocking(True)
        self._parent = os.getppid()
        self._terminated = False
        self._jobs: dict[int, Watch] = {}
        self._poll = select.poll()
        self._handlers: dict[int, Callable[[int], object]] = {}
        _renew_streams()

    def serve(self) -> None:
        """Take orders until Falsework goes, then kill every job and exit."""
        if sys.platform == "linux":
            kernel.adopt_orphans()
        woken, wake = os.pipe()
        os.set_blocking(wake, False)
        signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        signal.signal(signal.SIGTERM, lambda *_: self._terminate())
        self._listen(woken, lambda _: self._reap(woken))
        self._listen(self._control.fileno(), lambda _: self._take_order())
        gc.freeze()  # a job's collections would otherwise copy every page of ours
        try:
            self._loop()
        except (EOFError, ConnectionError):
            pass
        finally:
            self._kill_all()
        if not self._terminated:  # else Falsework may live on, and still need its folder
            folders.remove(self._root)
        os._exit(0)

    def _terminate(self) -> None:
        self._terminated = True

    def _loop(self) -> None:
        due = 0.0
        while os.getppid() == self._parent and not self._terminated:
            ready = self._poll.poll(_TICK * 1000 if self._jobs else 1000)
            # A handler may close a descriptor, and the next one reuse its number.
            for fd, events, handler in [(fd, events, self._handlers[fd]) for fd, events in ready]:
                if self._handlers.get(fd) is handler:
                    handler(events)
            if time.monotonic() >= due:
                for watch in self._jobs.values():
                    watch.check()
                due = time.monotonic() + _TICK

    def _listen(self, fd: int, handler: Callable[[int], object]) -> None:
        self._handlers[fd] = handler
        self._poll.register(fd, select.POLLIN)

    def _ignore(self, fd: int) -> None:
        if self._handlers.pop(fd, None):
            self._poll.unregister(fd)

    def _take_order(self) -> None:
        header, fds, _, _ = socket.recv_fds(self._control, HEADER, MOST_FDS)
        if len(header) < HEADER:
            raise EOFError
        message = Channel(self._control.fileno()).read(int.from_bytes(header, "big"))
        self._control.sendall(b".")  # Falsework may now close its copies of the descriptors
        try:
            self._start(Order.decode(message), fds)
        except OSError as error:
            for status in fds[STATUS : STATUS + 1]:
                _tell(status, error=str(error))
            _close(fds)

    def _start(self, order: Order, fds: list[int]) -> None:
        if len(fds) <= STATUS:
            raise OSError("too many open files")
        line = socket.socketpair() if self._backend.prepare(order) else None
        pid = os.fork()
        if pid == 0:
            child.become(order, fds, line and line[1].fileno(), self._backend, self._entry)
        watch = self._jobs[pid] = Watch(pid, order, fds[1:3], fds[STATUS])
        _close([fds[0], fds[3], *fds[STATUS + 1 :]])
        _tell(watch.status, pid=pid)
        self._listen(watch.status, lambda _: self._stop(watch))
        if line:
            line[1].close()
            with line[0], suppress(OSError):
                for watch.listener in socket.recv_fds(line[0], 1, 1)[1]:
                    self._attach_broker(watch, watch.listener)

    def _attach_broker(self, watch: Watch, listener: int) -> None:
        from falsework.sandbox.linux.broker import Broker

        broker = Broker(listener, watch.pid, watch.order)
        self._listen(listener, partial(self._serve_broker, listener, broker.answer))

    def _serve_broker(self, listener: int, answer: Callable[[], None], events: int) -> None:
        if events & select.POLLIN:
            answer()
        else:
            self._ignore(listener)

    def _stop(self, watch: Watch) -> None:
        self._ignore(watch.status)
        watch.kill()

    def _reap(self, woken: int) -> None:
        os.read(woken, 4096)
        with suppress(ChildProcessError):
            while (ended := os.wait4(-1, os.WNOHANG))[0]:
                if watch := self._jobs.pop(ended[0], None):
                    self._report_exit(watch, os.waitstatus_to_exitcode(ended[1]), ended[2])

    def _report_exit(self, watch: Watch, code: int, usage: resource.struct_rusage) -> None:
        watch.cpu = max(watch.cpu, usage.ru_utime + usage.ru_stime + _clear_group(watch.pid))
        memory = max(watch.memory, usage.ru_maxrss * _RSS_UNIT)
        _tell(watch.status, code=code, cpu=watch.cpu, memory=memory, limit=watch.limit_passed(code))
        for fd in (watch.status, watch.listener, *watch.streams):
            if fd is not None:
                self._ignore(fd)
                os.close(fd)

    def _kill_all(self) -> None:
        for watch in self._jobs.values():
            watch.kill()
        for watch in self._jobs.values():
            os.waitpid(watch.pid, 0)
            _clear_group(watch.pid)
            _tell(watch.status, error="it was closed while the program ran")


def _clear_group(group: int) -> float:
    """Kill and reap what is left of a group, and return the CPU seconds that it had used."""
    cpu = 0.0
    with suppress(OSError):
        os.killpg(group, signal.SIGKILL)
        while True:
            usage = os.wait4(-group, 0)[2]
            cpu += usage.ru_utime + usage.ru_stime
    return cpu


def _renew_streams() -> None:
    """Reopen `sys.stdin` on a file. Jobs inherit the object, which was made for our socket."""
    null = os.open(os.devnull, os.O_RDONLY)
    os.dup2(null, 0)
    os.close(null)
    stdin = open(0, encoding="utf-8", errors="surrogateescape", closefd=False)  # noqa: SIM115
    vars(sys).update(stdin=stdin, __stdin__=stdin)
    sys.stdout.flush()


def _tell(status: int, **facts: object) -> None:
    """Report to Falsework on a job's status socket."""
    with suppress(OSError):
        os.write(status, json.dumps(facts).encode() + b"\n")


def _close(fds: list[int]) -> None:
    for fd in fds:
        os.close(fd)
