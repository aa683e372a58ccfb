"""What a job may do and use, and how it ended."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypeAlias

MB = 1 << 20

Limit: TypeAlias = Literal["cpu", "wall", "memory", "output", "disk", "children"]
MemoryRule: TypeAlias = Literal["address", "data", "resident"]


@dataclass(frozen=True)
class Limits:
    """Seconds and bytes for a whole job, its children included."""

    cpu: float = 10.0
    wall: float = 30.0  # CPU time, plus the time that it sleeps while someone waits for it
    memory: int = 1024 * MB
    output: int = 32 * MB  # printing more than this ends the job
    disk: int = 64 * MB
    files: int = 4096
    stack: int = 64 * MB
    frame: int = 64 * MB  # the largest message that it may send
    kept: int = MB  # of each stream; a longer one loses its middle


@dataclass(frozen=True)
class Profile:
    """What a job may do besides reading its toolchain and writing its scratch folder."""

    readable: tuple[Path, ...] = ()
    environment: Mapping[str, str] = field(default_factory=dict)
    children: int = 0  # alive at one time
    chmod: bool = False  # modes and times, in scratch only
    home: bool = False  # a home and a temporary folder apart from the working folder
    loopback: bool = False  # a private network and /dev/shm, where namespaces can be had
    # "address" is RLIMIT_AS, "data" is RLIMIT_DATA (for a JVM), and "resident" sets no rlimit
    # (for ASan). Resident memory is watched under all three.
    memory_rule: MemoryRule = "address"


FUNCTION = Profile()
COMPILER = Profile(children=16, chmod=True, memory_rule="data")
PROJECT = Profile(children=64, chmod=True, home=True, loopback=True, memory_rule="resident")


@dataclass(frozen=True)
class Worker:
    """A module that a fork server imports once. Each job calls `entry(channel, peer_fd)`.

    The packages above it are not run, and a job cannot read its source, so it must import all
    that it needs of its own package at the top. `root` holds its top-level package or module.
    """

    module: str
    entry: str = "main"
    root: Path = Path(__file__).parents[2]
    hash_seed: int = 0  # it decides the order of a set of strings


@dataclass(frozen=True)
class Exit:
    """How a job ended. One of `code` and `signal` is set."""

    code: int | None
    signal: int | None
    cpu: float
    memory: int
    stdout: bytes
    stderr: bytes
    limit: Limit | None = None

    @property
    def ok(self) -> bool:
        return self.code == 0 and self.limit is None


@dataclass(frozen=True)
class Layer:
    """One means of confinement, and whether it works on this machine."""

    name: str
    active: bool
    detail: str
