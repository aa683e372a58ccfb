"""Telling Falsework what happened, and stopping what takes too long."""

from __future__ import annotations

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from json import dumps
from types import TracebackType
from typing import Any

from ...sandbox.channel import CHANNEL_FD, Channel

_ERROR_LENGTH = 2000


class OutOfTime(BaseException):
    """Not an `Exception`, which the code under test might swallow."""


def send(**message: Any) -> None:
    Channel(CHANNEL_FD).send(dumps(message).encode())


@contextmanager
def cpu_limit(seconds: float) -> Iterator[None]:
    def stop(*_: object) -> None:
        raise OutOfTime(f"still running after {seconds:g} s of CPU")

    signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def described(error: BaseException) -> str:
    try:
        text = str(error)[:_ERROR_LENGTH]
    except Exception:
        text = ""
    return f"{type(error).__name__}: {text}" if text else type(error).__name__


def frames(trace: TracebackType | None, work: str) -> list[tuple[str, int]]:
    """The places of a traceback that lie in the project, the innermost last."""
    found = []
    while trace is not None:
        name = trace.tb_frame.f_code.co_filename
        if name.startswith(work + "/") and trace.tb_lineno:
            found.append((name[len(work) + 1 :], trace.tb_lineno))
        trace = trace.tb_next
    return found if len(found) <= 60 else found[:30] + found[-30:]
