"""How much of this machine the embedded model uses."""

import math
import os
from pathlib import Path

from falsework.errors import InputError

# With the fallback model's wide attention, a longer context would pass 3 GB.
_CONTEXT = 6144
# Generation is bound by memory bandwidth, so more threads only wait for one another.
_MOST_THREADS = 16


def context_size() -> int:
    return _setting("FALSEWORK_CONTEXT") or _CONTEXT


def thread_count() -> int:
    return _setting("FALSEWORK_THREADS") or min(_cores(), _quota(), _MOST_THREADS)


def _setting(variable: str) -> int | None:
    text = os.environ.get(variable, "").strip()
    if text and not (text.isdecimal() and int(text) > 0):
        raise InputError(f"{variable} is {text!r}. Set it to a whole number above 0, or unset it.")
    return int(text) if text else None


def _cores() -> int:
    """Return how many physical cores this process may run on."""
    if not hasattr(os, "sched_getaffinity"):
        return os.cpu_count() or 1
    siblings = "/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list"
    return len({_read(siblings.format(cpu)) or cpu for cpu in os.sched_getaffinity(0)})


def _quota() -> int:
    """Return how many CPUs a container's quota allows, under either version of cgroups."""
    old = "/sys/fs/cgroup/cpu/cpu.cfs_{}_us"
    limit = _read("/sys/fs/cgroup/cpu.max").split()
    quota, period = limit or (_read(old.format("quota")), _read(old.format("period")))
    if quota.isdecimal() and period.isdecimal():
        return max(1, math.floor(int(quota) / int(period)))
    return _MOST_THREADS


def _read(path: str) -> str:
    try:
        return Path(path).read_text().strip()
    except OSError:
        return ""
