"""Turn a fresh fork of the server into a confined job."""

import fcntl
import json
import os
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn, TypeAlias

from falsework.sandbox.channel import CHANNEL_FD, PEER_FD, Channel
from falsework.sandbox.inside import attempts, rlimits
from falsework.sandbox.inside.backend import Backend
from falsework.sandbox.order import MOST_FDS, STATUS, Order
from falsework.sandbox.terms import Layer

Entry: TypeAlias = Callable[[Channel, int | None], object]

_STATUS_FD = 5
_BROKER_FD = 6


def become(
    order: Order, fds: list[int], broker: int | None, backend: Backend, entry: Entry | None
) -> NoReturn:
    """Run the job in this process. Nothing returns from here into the server's loop."""
    code, status = 1, fds[STATUS]
    try:
        os.setsid()
        signal.set_wakeup_fd(-1)
        for handled in (signal.SIGCHLD, signal.SIGTERM):
            signal.signal(handled, signal.SIG_DFL)
        _keep_only(fds, broker)
        status = _STATUS_FD
        os.chdir(order.cwd)
        if order.canaries:
            _report(order, order.canaries, backend)
        else:
            backend.confine(order, None if broker is None else socket.socket(fileno=_BROKER_FD))
            rlimits.apply(order)
            if entry is None:
                _execute(order)
            # With the status line closed, foreign code cannot speak for the sandbox.
            os.close(status)
            status = -1
            os.environ.update(HOME=order.scratch, TMPDIR=order.scratch)
            code = _call(entry, PEER_FD if len(fds) == MOST_FDS else None)
    except BaseException as error:
        os.write(status, json.dumps({"error": f"{type(error).__name__}: {error}"}).encode() + b"\n")
    finally:
        os._exit(code)


def _keep_only(fds: list[int], broker: int | None) -> None:
    """Move the job's descriptors to their places, and close those of the server and other jobs."""
    places = dict(enumerate([*fds[:STATUS], *fds[STATUS + 1 :]]))
    places[_STATUS_FD] = fds[STATUS]
    if broker is not None:
        places[_BROKER_FD] = broker
    lifted = {place: fcntl.fcntl(fd, fcntl.F_DUPFD, _BROKER_FD + 1) for place, fd in places.items()}
    os.closerange(0, _BROKER_FD + 1)
    for place, fd in lifted.items():
        os.dup2(fd, place, inheritable=place < _STATUS_FD)
    # Not up to the rlimit: a Python built without close_range would try a million numbers.
    os.closerange(_BROKER_FD + 1, max(map(int, os.listdir("/dev/fd"))) + 1)  # noqa: PTH208
    os.set_blocking(CHANNEL_FD, True)


def _execute(order: Order) -> NoReturn:
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execve(order.command[0], order.command, order.environment)


def _call(entry: Entry, peer: int | None) -> int:
    """Call the entry, and return the exit status that the interpreter would give."""
    try:
        entry(Channel(CHANNEL_FD), peer)
    except SystemExit as stop:
        if stop.code is None or isinstance(stop.code, int):
            return (stop.code or 0) & 0xFF
        print(stop.code, file=sys.stderr)
        return 1
    except BaseException:
        sys.__excepthook__(*sys.exc_info())
        return 1
    finally:
        for stream in (sys.stdout, sys.stderr):
            with suppress(Exception):
                stream.flush()
    return 0


def _report(order: Order, canaries: tuple[str, int], backend: Backend) -> None:
    """Run the probe: confine this process, try the canaries, and send what held."""
    layers = backend.layers(order)
    try:
        backend.confine(order, None)
        fault = attempts.fault(Path(canaries[0]), canaries[1])
    except OSError as error:
        fault = error.strerror or str(error)
    if refused := rlimits.apply(order):
        detail = f"{', '.join(refused)} cannot be set, so jobs are held by watching them alone"
    else:
        detail = "CPU, time, memory, output, disk and open files"
    layers.append(Layer("limits", not refused, detail))
    rows = [[layer.name, layer.active, layer.detail] for layer in layers]
    Channel(CHANNEL_FD).send(json.dumps({"layers": rows, "fault": fault}).encode())
