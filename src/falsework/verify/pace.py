"""Keep a comparison to the inputs that its programs answer in good time."""

import math
from collections.abc import Awaitable, Callable, Sequence

from falsework.core.behaviour import Behaviour
from falsework.core.values import Args, Value

_SMALL = 20
"""Up to this magnitude, running out of time is a hang."""
_SLUGGISH = 0.25
_TRIES = 3
_LIMITS = ("time-limit", "memory-limit")


class Pace:
    """Learns from which magnitude on inputs are too much work, and passes over those."""

    def __init__(self, seconds: float, seconds_a_call: float) -> None:
        self._seconds, self._seconds_a_call = seconds, seconds_a_call
        self.spent = 0.0
        """The CPU time of all calls."""
        self._limit = math.inf
        self._answered: dict[object, float] = {}

    async def run(
        self,
        side: object,
        call: Callable[[Sequence[Args]], Awaitable[list[Behaviour]]],
        batch: Sequence[Args],
        *,
        must_finish: bool = False,
    ) -> dict[int, Behaviour]:
        """Return outcomes by position. `call` stops at a timeout, and is begun again after it
        while the budget lasts, or with `must_finish` until it hangs."""
        outcomes: dict[int, Behaviour] = {}
        sizes = [magnitude(args) for args in batch]
        waiting = list(range(len(batch)))
        for _ in range(_TRIES):
            waiting = [at for at in waiting if sizes[at] < self._limit]
            fresh = await call([batch[at] for at in waiting]) if waiting else []
            for at, outcome in zip(waiting, fresh, strict=False):
                outcomes[at] = outcome
                self._note(side, sizes[at], outcome)
            waiting = waiting[len(fresh) :]
            hangs = any(o.ending in _LIMITS for o in fresh) and self._limit == math.inf
            if hangs if must_finish else self.spent > self._seconds:
                break
        return outcomes

    def is_too_much(self, args: Args) -> bool:
        """Return whether an input is larger than any that was answered in good time."""
        return magnitude(args) >= self._limit

    def _note(self, side: object, size: float, outcome: Behaviour) -> None:
        self.spent += outcome.cpu + self._seconds_a_call
        largest = self._answered.get(side, _SMALL)
        if outcome.ending not in _LIMITS and outcome.cpu <= _SLUGGISH:
            self._answered[side] = max(largest, size)
        elif size > largest:
            self._limit = min(self._limit, size)


def magnitude(value: Value) -> float:
    """Return the largest length or number in a value. A text of numbers counts as its numbers."""
    if isinstance(value, str):
        numbers = (int(word) for word in value.split()[:8] if word.isdecimal() and len(word) < 30)
        return max([len(value), *numbers])
    if isinstance(value, list | tuple | set | frozenset | dict):
        return max([len(value), *map(magnitude, value)])
    return min(abs(value), 10**30) if isinstance(value, int | float) and value == value else 0
