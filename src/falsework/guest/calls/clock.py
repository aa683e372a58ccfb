"""A CPU limit that interrupts the program without ending the job."""

import signal
import time
from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")

_REPEAT = 0.02  # the interruption is repeated, in case the program catches it
_POLL_SECONDS = 0.0005
BRIEF = 0.02
"""The CPU timer moves in ticks of several milliseconds, too coarse for a limit below this."""


class TimeUp(BaseException):
    """Raised inside the program when its time is spent."""


class Clock:
    """Runs work under a time limit. A job has one, since it takes over the process's timers."""

    def __init__(self) -> None:
        self.spent = 0.0
        """CPU seconds of the last `limit`."""
        self._armed = False
        self._expired = False
        self._due = 0.0
        signal.signal(signal.SIGPROF, self._interrupt)

    def limit(self, seconds: float, work: Callable[[], T]) -> T:
        """Return the result of `work`, or raise `TimeUp` after `seconds` of CPU."""
        self._expired = False
        start = _cpu()
        try:
            self._armed = True
            signal.setitimer(signal.ITIMER_PROF, max(seconds, 0.001), _REPEAT)
            result = work()
        except Exception:
            self._armed = False
            if not self._expired:
                raise
        finally:
            self._armed = False
            signal.setitimer(signal.ITIMER_PROF, 0)
            self.spent = _cpu() - start
        if self._expired:
            raise TimeUp
        return result

    def limit_waiting(self, seconds: float, wall: float, work: Callable[[], T]) -> T:
        """Like `limit`, but also stop after `wall` seconds, in case the work sleeps or blocks."""
        signal.signal(signal.SIGALRM, self._interrupt)
        signal.setitimer(signal.ITIMER_REAL, wall, _REPEAT)
        try:
            return self.limit(seconds, work)
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)

    def limit_briefly(self, seconds: float, work: Callable[[], T]) -> T:
        """Like `limit`, exact to a fraction of a millisecond: an alarm polls the CPU time."""
        self._due = _cpu() + seconds
        signal.signal(signal.SIGALRM, self._interrupt_if_due)
        signal.setitimer(signal.ITIMER_REAL, seconds + _POLL_SECONDS, _POLL_SECONDS)
        try:
            return self.limit(BRIEF, work)
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)

    def _interrupt_if_due(self, *_: Any) -> None:
        if _cpu() > self._due and not self._expired:
            self._interrupt()

    def _interrupt(self, *_: Any) -> None:
        if self._armed:
            self._expired = True
            raise TimeUp


def _cpu() -> float:
    # Around a running timer, Linux brings the process's clock up to date only at ticks, or when
    # a thread's clock is read.
    time.thread_time()
    return time.process_time()
