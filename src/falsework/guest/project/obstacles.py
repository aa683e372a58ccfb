"""Tell a test that the sandbox stopped from one that found a bug."""

from __future__ import annotations

import errno
import socket
import sys
from typing import Any

_LOCAL = ("", "localhost", "::1", "::", "0.0.0.0")
_NO_ROUTE = (errno.ENETUNREACH, errno.EHOSTUNREACH, errno.ENETDOWN, errno.EAFNOSUPPORT)


class ObstacleWatch:
    """Code often swallows a network error and fails later, so the attempts are watched too."""

    def __init__(self) -> None:
        self._remote = ""
        self._serves = False
        sys.addaudithook(self._heard)

    def reset(self) -> None:
        self._remote = ""

    def obstacle(self, error: BaseException | None, work: str) -> str:
        """What a failed test needs and cannot have, or nothing."""
        if self._remote:
            return f"needs the network (it tried to reach {self._remote})"
        for _ in range(20):
            if error is None:
                break
            if isinstance(error, OSError) and (found := self._refusal(error, work)):
                return found
            error = error.__cause__ or error.__context__
        return ""

    def _refusal(self, error: OSError, work: str) -> str:
        if isinstance(error, socket.gaierror) or error.errno in _NO_ROUTE:
            return "needs the network"
        if error.errno == errno.ECONNREFUSED and not self._serves:
            return "needs the network (a server that runs outside the sandbox)"
        if error.errno not in (errno.EACCES, errno.EPERM, errno.EROFS):
            return ""
        if error.filename is None:
            trace = error.__traceback__
            while trace and trace.tb_next:
                trace = trace.tb_next
            in_socket = trace is not None and trace.tb_frame.f_globals["__name__"] == "socket"
            return "needs the network" if in_socket else "makes a system call that is refused"
        name = str(error.filename)
        return f"needs the file {name}" if name[:1] == "/" and not name.startswith(work) else ""

    def _heard(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "socket.bind":
            self._serves = True
        elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
            self._tried(arguments[1][0])
        elif event == "socket.getaddrinfo":
            self._tried(arguments[0])

    def _tried(self, host: object) -> None:
        name = host.decode("ascii", "replace") if isinstance(host, bytes) else str(host or "")
        if name not in (*_LOCAL, socket.gethostname()) and not name.startswith("127."):
            self._remote = name[:100]
