"""Telling Falsework what happened, and stopping what takes too long."""

from __future__ import annotations

import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from json import dumps
from typing import Any

from ...sandbox.channel import CHANNEL_FD, Channel

_ERROR_LENGTH = 2000
_WAITING = 3
_WORKING = 0.2
_MOST_CAUSES = 5


class OutOfTime(BaseException):
    """Not an `Exception`, which the code under test might swallow."""


def send(**message: Any) -> None:
    Channel(CHANNEL_FD).send(dumps(message).encode())


@contextmanager
def cpu_limit(seconds: float, *, waits: bool = False) -> Iterator[None]:
    """`waits` limits the clock too, for code that is known to hang and may do so asleep.
    That takes the alarm signal, which other tests may need."""

    used = time.process_time()

    def stop(number: int, _: object) -> None:
        nonlocal used
        if number == signal.SIGALRM:
            earlier, used = used, time.process_time()
            if used - earlier > _WORKING * seconds:  # not asleep, but on a busy machine
                return
            raise OutOfTime(f"still waiting after {_WAITING * seconds:g} s")
        raise OutOfTime(f"still running after {seconds:g} s of CPU")

    timers = [(signal.ITIMER_VIRTUAL, signal.SIGVTALRM, seconds)]
    timers += [(signal.ITIMER_REAL, signal.SIGALRM, _WAITING * seconds)] if waits else []
    for timer, number, period in timers:
        signal.signal(number, stop)
        signal.setitimer(timer, period, period)
    try:
        yield
    finally:
        for timer, _, _ in timers:
            signal.setitimer(timer, 0)


def described(error: BaseException) -> str:
    try:
        text = str(error)[:_ERROR_LENGTH]
    except Exception:
        text = ""
    return f"{type(error).__name__}: {text}" if text else type(error).__name__


def frames(error: BaseException | None, work: str) -> list[tuple[str, int]]:
    """The places in the project that an error and its causes went through, the innermost last."""
    found = []
    for _ in range(_MOST_CAUSES):
        trace = error.__traceback__ if error is not None else None
        while trace is not None:
            name = trace.tb_frame.f_code.co_filename
            if name.startswith(work + "/") and trace.tb_lineno:
                found.append((name[len(work) + 1 :], trace.tb_lineno))
            trace = trace.tb_next
        error = error.__cause__ if error is not None else None
    return found if len(found) <= 60 else found[:30] + found[-30:]
