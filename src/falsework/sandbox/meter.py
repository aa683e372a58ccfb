"""What a job's processes have used so far. A job is one process group."""

import os
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Reading:
    cpu: float = 0.0
    resident: int = 0
    threads: int = 0


def members(group: int) -> list[int]:
    """Return the processes of a group, zombies included."""
    if sys.platform != "linux":
        return [int(row[0]) for row in _ps(group)]
    found = []
    for name in os.listdir("/proc"):  # noqa: PTH208 - read many times a second
        with suppress(OSError):
            if name.isdigit() and os.getpgid(int(name)) == group:
                found.append(int(name))
    return found


def parent(pid: int) -> int:
    """Return the process's parent, or 0 if it has gone."""
    with suppress(OSError, IndexError):
        return int(_stat(f"/proc/{pid}/stat")[1])
    return 0


def read(group: int, pids: list[int]) -> Reading:
    if sys.platform != "linux":
        rows = _ps(group)
        seconds = sum(_seconds(row[3]) for row in rows)
        return Reading(seconds, sum(int(row[4]) for row in rows) * 1024, len(rows))
    cpu, pages, threads = 0.0, 0, 0
    for pid in pids:
        with suppress(OSError, IndexError):
            fields = _stat(f"/proc/{pid}/stat")
            reaped = (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")
            cpu += reaped + time.clock_gettime(~pid << 3 | 2)  # clock_getcpuclockid(pid)
            threads += int(fields[17])
            pages += int(fields[21])
    return Reading(cpu, pages * os.sysconf("SC_PAGE_SIZE"), threads)


def scheduling(group: int, pids: list[int]) -> tuple[bool, float]:
    """Return whether any thread wants a CPU now, and the seconds that all have queued for one."""
    if sys.platform != "linux":
        return any(row[2].startswith("R") for row in _ps(group)), 0.0
    runnable, queued = False, 0
    for pid in pids:
        with suppress(OSError):
            for task in Path(f"/proc/{pid}/task").iterdir():
                with suppress(OSError, IndexError):
                    runnable |= _stat(f"{task}/stat")[0] == b"R"
                    queued += int((task / "schedstat").read_bytes().split()[1])
    return runnable, queued / 1e9


def unlinked_bytes(pids: list[int], device: int) -> int:
    """Return the size of the files on `device` that were deleted but are still held open."""
    sizes = {}
    for pid in pids:
        with suppress(OSError), os.scandir(f"/proc/{pid}/fd") as entries:
            for entry in entries:
                with suppress(OSError):
                    status = entry.stat()
                    if status.st_nlink == 0 and status.st_dev == device:
                        sizes[status.st_ino] = status.st_size
    return sum(sizes.values())


def _stat(path: str) -> list[bytes]:
    """Return a stat file's fields after the name, which a program may fill with brackets."""
    fd = os.open(path, os.O_RDONLY)
    try:
        return os.read(fd, 2048).rpartition(b")")[2].split()
    finally:
        os.close(fd)


def _ps(group: int) -> list[list[str]]:
    import subprocess

    command = ["/bin/ps", "-A", "-o", "pid=,pgid=,state=,time=,rss="]
    listing = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    return [row for row in map(str.split, listing.splitlines()) if row[1] == str(group)]


def _seconds(clock: str) -> float:
    return sum(float(part) * 60.0**place for place, part in enumerate(reversed(clock.split(":"))))
