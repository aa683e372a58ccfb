"""Refuse a model that does not fit into memory, before the system kills the process for it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from falsework.errors import ModelError
from falsework.models.embedded.engine import gpus
from falsework.models.embedded.gguf_files import parts_of
from falsework.models.embedded.header import read_header
from falsework.models.embedded.machine import context_size

_PROC, _CGROUPS = Path("/proc"), Path("/sys/fs/cgroup")
_WORKING_BYTES = 100_000_000
"""What llama.cpp needs at the least, besides the weights and the context."""


def require_memory_for(weights: Path) -> None:
    """Raise `ModelError` if this GGUF file and its context cannot be held."""
    size = sum(part.stat().st_size for part in parts_of(weights))
    require_memory(size, context=read_header(weights).cache_bytes_a_token * context_size())


def require_memory(weights: int, context: int = 0) -> None:
    """Raise `ModelError` if so many bytes are not free. Only Linux without a GPU is checked."""
    needed = weights + context + _WORKING_BYTES
    free = min(_free_bytes(), default=needed)
    if needed <= free or gpus():
        return
    shorter = ""
    if context:
        shorter = (
            f"lower FALSEWORK_CONTEXT ({context_size()} tokens take {context / 1e6:,.0f} MB), "
        )
    raise ModelError(
        f"The embedded model needs at least {needed / 1e6:,.0f} MB of memory, and "
        f"{max(free, 0) / 1e6:,.0f} MB are free. Free some, {shorter}name a smaller or a hosted "
        "model with --model, or pass --model none."
    )


def _free_bytes() -> Iterator[int]:
    """Yield what is left under each limit: the machine's, `ulimit`'s and each cgroup's."""
    with suppress(OSError, LookupError):
        machine = _PROC / "meminfo"
        yield (_number(machine, "MemAvailable:") + _number(machine, "SwapFree:")) * 1024
    for limit, used in (("Max address space", "VmSize:"), ("Max data size", "VmData:")):
        with suppress(OSError, LookupError):
            yield (
                _number(_PROC / "self/limits", limit) - _number(_PROC / "self/status", used) * 1024
            )
    for limit_file, used in _cgroup_limits():
        with suppress(OSError, LookupError):
            yield _number(limit_file) - _number(limit_file.with_name("memory.stat"), used)


def _cgroup_limits() -> Iterator[tuple[Path, str]]:
    """Yield each file that may hold a limit, with the name of its usage in `memory.stat`."""
    yield _CGROUPS / "memory/memory.limit_in_bytes", "total_rss"
    with suppress(OSError):
        for line in (_PROC / "self/cgroup").read_text().splitlines():
            if line.startswith("0::/"):
                own = Path(line.removeprefix("0::/"))
                for group in (own, *own.parents):
                    yield _CGROUPS / group / "memory.max", "anon"


def _number(file: Path, label: str = "") -> int:
    """Return the number after `label` at a line's start. Raises `LookupError` for "unlimited"."""
    return int(re.findall(rf"(?m)^{label}[ \t]*(\d+)", file.read_text())[0])
