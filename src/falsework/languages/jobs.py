"""Time limits and causes of death for the jobs that run programs, in any language."""

import signal
from collections.abc import Sequence

from falsework.core.behaviour import Behaviour, Ending
from falsework.languages.protocol import Conditions
from falsework.sandbox import Exit, Limit

GARBLED = Behaviour("crashed", error="the program interfered with the report of its result")

LIMITS: dict[Limit, tuple[Ending, str]] = {
    "cpu": ("time-limit", "it ran out of time"),
    "wall": ("time-limit", "it slept or blocked until its time ran out"),
    "memory": ("memory-limit", "it ran out of memory"),
    "output": ("output-limit", "it produced too much output"),
    "disk": ("output-limit", "it wrote too much to disk"),
    "children": ("crashed", "it started too many processes"),
}
"""The ending and the message for each limit at which the sandbox ends a job."""

_GRACE = 0.25
_SECONDS_PER_BYTE = 5e-7


def cpu_limits(conditions: Conditions, count: int) -> Sequence[float]:
    """Return the CPU seconds for each of `count` inputs."""
    return conditions.cpu if isinstance(conditions.cpu, Sequence) else [conditions.cpu] * count


def wall_limit(seconds: float, size: int = 0) -> float:
    """Return how long to wait for a call that has `seconds` of CPU and an input of `size` bytes.

    The job's own timer should end it sooner. The margin is for building and reporting the values.
    """
    return 1.5 * seconds + _GRACE + size * _SECONDS_PER_BYTE


def from_exit(end: Exit, seconds: float) -> Behaviour:
    """Return why a job ended without a report, while it had `seconds` to answer."""
    limit = "cpu" if end.signal == signal.SIGXCPU else end.limit
    if limit is not None:
        ending, error = LIMITS[limit]
        return Behaviour(ending, error=error, cpu=seconds if ending == "time-limit" else 0.0)
    if end.signal is None:
        return Behaviour("crashed", error=f"it exited with status {end.code} instead of returning")
    cause = signal.strsignal(end.signal) or f"signal {end.signal}"
    if end.signal == signal.SIGSEGV:
        cause += ", as when recursion overflows the stack"
    return Behaviour("crashed", error=cause)
