"""Falsework's side of one fork server."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack, suppress
from pathlib import Path

from falsework.errors import SandboxError
from falsework.sandbox import readable
from falsework.sandbox.channel import HEADER, framed
from falsework.sandbox.job import Job
from falsework.sandbox.order import Order
from falsework.sandbox.terms import Worker

BOOT = Path(__file__).with_name("inside") / "boot.py"
ENVIRONMENT = {
    "PATH": "/usr/local/bin:/usr/bin:/bin",
    "LANG": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    # By default each of these reserves address space for every core.
    "MALLOC_ARENA_MAX": "2",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}


class Launcher:
    """Starts a server from a clean environment, and hands it orders."""

    def __init__(self, worker: Worker | None, root: Path, confined: bool) -> None:
        self._lock = threading.Lock()
        self._root = root
        self._log = _anonymous_file(root)
        self._control, theirs = socket.socketpair()
        settings = {
            "worker": worker and [str(worker.root), worker.module, worker.entry],
            "root": str(root),
            "confined": confined,
            "site": readable.site_packages(),
            "readable": readable.system() + (readable.interpreter() if worker else []),
        }
        # -I would ignore PYTHONHASHSEED. With a clean environment, -s and -P are the rest of it.
        command = [sys.executable, "-s", "-P", str(BOOT), json.dumps(settings)]
        with theirs:
            self._process = subprocess.Popen(
                with_large_stack(command) if sys.platform == "darwin" else command,
                stdin=theirs.fileno(),
                stdout=self._log,
                stderr=self._log,
                cwd="/",
                env={**ENVIRONMENT, "PYTHONHASHSEED": str(worker.hash_seed if worker else 0)},
                start_new_session=True,
            )

    def alive(self, grace: float = 0.0) -> bool:
        """Return whether the server still runs after `grace` seconds in which to finish dying."""
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(grace)
        return self._process.returncode is None

    def start(
        self, order: Order, stdin: bytes, peer: socket.socket | None, resources: ExitStack
    ) -> Job:
        """Start a job, which takes over `resources` and frees them when it is finished."""
        with ExitStack() as lent:
            streams = []
            for owner in (lent, resources, resources):
                streams.append(_anonymous_file(self._root))
                owner.callback(os.close, streams[-1])
            _fill(streams[0], stdin)
            channel, their_channel = socket.socketpair()
            resources.enter_context(channel)
            lent.enter_context(their_channel)
            status, their_status = socket.socketpair()
            resources.enter_context(status)
            lent.enter_context(their_status)
            status.setblocking(True)
            ends = [their_channel, their_status, *([peer] if peer else [])]
            self._send(framed(order.encode()), streams + [end.fileno() for end in ends])
        output = (streams[1], streams[2])
        try:
            return Job(
                channel=channel,
                status=status,
                streams=output,
                limits=order.limits,
                has_children=order.children > 0,
                resources=resources,
            )
        except SandboxError as error:
            raise SandboxError(f"{error} {self._last_log_line()}".strip()) from None

    def close(self) -> None:
        """Close the control socket, upon which the server kills its jobs and exits."""
        with suppress(OSError):
            self._control.shutdown(socket.SHUT_RDWR)
        try:
            self._process.wait(10)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        with self._lock:
            self._control.close()
            os.close(self._log)
            self._log = -1

    def _send(self, message: bytes, fds: list[int]) -> None:
        """Send an order, and wait until the server has taken it.

        macOS may lose a socket that is closed while it is in transit, and refuses descriptors
        while earlier bytes fill the buffer.
        """
        try:
            with self._lock:
                socket.send_fds(self._control, [message[:HEADER]], fds)
                self._control.sendall(message[HEADER:])
                self._control.recv(1)
        except OSError:
            # If the server has gone, the job finds its status line dead and says so.
            if self.alive(grace=0.5):
                raise

    def _last_log_line(self) -> str:
        with self._lock, suppress(OSError, IndexError):
            return os.pread(self._log, 1 << 16, 0).decode(errors="replace").splitlines()[-1]
        return ""


def with_large_stack(command: list[str]) -> list[str]:
    """Return `command`, started by a shell that raises the stack to macOS's most, about 64 MB.

    Python cannot set that limit there, so jobs must inherit it.
    """
    return ["/bin/sh", "-c", 'ulimit -S -s 65500 2>/dev/null; exec "$@"', "sh", *command]


def _anonymous_file(folder: Path) -> int:
    if hasattr(os, "memfd_create"):
        return os.memfd_create("stream")
    fd, name = tempfile.mkstemp(dir=folder)
    Path(name).unlink()
    return fd


def _fill(fd: int, data: bytes) -> None:
    done = 0
    while done < len(data):
        done += os.pwrite(fd, memoryview(data)[done:], done)
