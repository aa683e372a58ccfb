"""Make the clock and random numbers depend on a seed alone, so that two versions can agree.

Another seed gives another time and other numbers, which shows the results that depend on them.
"""

from __future__ import annotations

import datetime
import os
import random
import time
from typing import Any

_DAY = 86_400


class Chance:
    """`start` is a moment near the present, since recorded dates may be relative to it."""

    def __init__(self, seed: int, start: float, *, dates: bool) -> None:
        self._seed, self._start = seed, start
        self._bytes = random.Random()
        self.reset()
        time.time = time.perf_counter = self._read_clock
        time.sleep = self._sleep
        os.urandom = lambda size, /: bytes(self._bytes.getrandbits(8) for _ in range(size))
        if dates:
            vars(datetime)["datetime"] = _with_our_clock(datetime.datetime)

    def reset(self) -> None:
        random.seed(self._seed)
        self._bytes.seed(self._seed)
        self._now = self._start + self._seed * 3671.789 % (_DAY / 2)

    def _read_clock(self) -> float:
        self._now += 1e-4 * (1 + self._seed % 7)
        return self._now

    def _sleep(self, seconds: Any, /) -> None:
        if seconds < 0:
            raise ValueError("sleep length must be non-negative")
        self._now += seconds


def _with_our_clock(real: Any) -> type:
    """Return a stand-in for `datetime`, whose own `now` reads the clock from C.

    It makes real instances. `type(value) is datetime` is false for them, so it is used only where
    the changed module asks for the date.
    """

    class Lenient(type):
        def __instancecheck__(cls, value: object) -> bool:
            return type.__instancecheck__(real if cls is StandIn else cls, value)

    class StandIn(real, metaclass=Lenient):  # type: ignore[misc]
        def __new__(cls, *args: Any, **kwargs: Any) -> Any:
            return real.__new__(real if cls is StandIn else cls, *args, **kwargs)

        @classmethod
        def now(cls, tz: Any = None) -> Any:
            return real.fromtimestamp(time.time(), tz)

        @classmethod
        def utcnow(cls) -> Any:
            return cls.now(datetime.timezone.utc).replace(tzinfo=None)  # noqa: UP017 - 3.11

    return StandIn
