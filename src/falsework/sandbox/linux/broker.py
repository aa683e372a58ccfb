"""The calls that a filter cannot judge alone. The server answers them while the job waits.

Forks are counted, because RLIMIT_NPROC does not bind root. Modes and times are changed here on
the job's behalf, on an open file that is known to lie in scratch: Landlock does not govern them,
and a job could swap a path after it had been checked.
"""

import ctypes
import errno
import fcntl
import os
import struct
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from falsework.sandbox import meter
from falsework.sandbox.linux import kernel
from falsework.sandbox.order import Order

_RECEIVE, _SEND = 0xC0502100, 0xC0182101
_REQUEST, _RESPONSE = struct.Struct("QIIiIQ6Q"), struct.Struct("QqiI")
_DONE, _CONTINUE = 0, 1
_AT_FDCWD, _AT_SYMLINK_NOFOLLOW = -100, 0x100
_PATH_MAX = 4096
_FORK_SECONDS = 1.0


class Broker:
    def __init__(self, listener: int, group: int, order: Order) -> None:
        self._listener, self._group, self._order = listener, group, order
        self._names = {number: name for name, number in kernel.numbers().items()}
        self._forking: dict[int, float] = {}
        self._known = {group}

    def answer(self) -> None:
        request = bytearray(_REQUEST.size)
        with suppress(OSError):  # the caller may be killed at any moment
            fcntl.ioctl(self._listener, _RECEIVE, request)
            key, thread, _, number, _, _, *arguments = _REQUEST.unpack(request)
            try:
                error, flags = 0, self._decide(self._names[number], thread, arguments)
            except OSError as refusal:
                error, flags = -(refusal.errno or errno.EPERM), _DONE
            except (OverflowError, ValueError, struct.error):
                error, flags = -errno.EFAULT, _DONE
            fcntl.ioctl(self._listener, _SEND, _RESPONSE.pack(key, 0, error, flags))

    def _decide(self, name: str, thread: int, arguments: list[int]) -> int:
        first = ctypes.c_int(arguments[0]).value
        match name:
            case "fork" | "vfork" | "clone":
                self._admit_child(thread)
                return _CONTINUE
            case "chmod":
                self._chmod(thread, _AT_FDCWD, arguments[0], arguments[1])
            case "fchmod":
                self._chmod(thread, first, 0, arguments[1])
            case "fchmodat":
                self._chmod(thread, first, arguments[1], arguments[2])
            case "utimensat":
                times = _peek(thread, arguments[2], 32).ljust(32) if arguments[2] else None
                follow = not arguments[3] & _AT_SYMLINK_NOFOLLOW
                with self._opened(thread, first, arguments[1], follow) as path:
                    kernel.call("utimensat", _AT_FDCWD, bytes(path), times, 0)
            case _:  # a signal, on a kernel whose Landlock cannot keep them in
                if first <= 0 or os.getpgid(first) != self._group:
                    raise PermissionError
                return _CONTINUE
        return _DONE

    def _admit_child(self, thread: int) -> None:
        """Raise `OSError` if the job has all the children that it may have.

        A fork that was admitted but cannot be seen yet counts as a child too.
        """
        alive, now = set(meter.members(self._group)), time.monotonic()
        self._forking.pop(thread, None)
        for pid in alive - self._known:
            self._forking.pop(meter.parent(pid), None)
        self._known = alive
        self._forking = {
            other: since
            for other, since in self._forking.items()
            if now - since < _FORK_SECONDS and meter.parent(other)
        }
        if len(alive) + len(self._forking) > self._order.children:
            raise OSError(errno.EAGAIN, "too many children")
        self._forking[thread] = now

    def _chmod(self, thread: int, folder: int, address: int, mode: int) -> None:
        with self._opened(thread, folder, address, follow=True) as path:
            path.chmod(mode & 0o1777)

    @contextmanager
    def _opened(self, thread: int, folder: int, address: int, follow: bool) -> Iterator[Path]:
        """Open the file that the job's call names, and yield a path that the job cannot swap.

        Raises `PermissionError` if the file lies outside the job's writable folders.
        """
        own = f"/proc/{thread}"
        name = f"{own}/cwd" if folder == _AT_FDCWD else f"{own}/fd/{folder}"
        given = (
            os.fsdecode(_peek(thread, address, _PATH_MAX).partition(b"\0")[0]) if address else ""
        )
        if given.startswith("/proc/self/"):
            name = own + given.removeprefix("/proc/self")
        elif given:
            name = given if given.startswith("/") else f"{name}/{given}"
        fd = os.open(name, os.O_PATH | (0 if follow or not given else os.O_NOFOLLOW))
        try:
            handle = Path(f"/proc/self/fd/{fd}")
            if not any(handle.readlink().is_relative_to(root) for root in self._order.writable):
                raise PermissionError
            yield handle
        finally:
            os.close(fd)


def _peek(thread: int, address: int, size: int) -> bytes:
    """Read from the memory of a job's thread."""
    fd = os.open(f"/proc/{thread}/mem", os.O_RDONLY)
    try:
        return os.pread(fd, size, address)
    finally:
        os.close(fd)
