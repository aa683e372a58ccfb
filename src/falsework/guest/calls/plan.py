"""What a job is told before anything runs, and the channel by which it is told."""

from types import CodeType
from typing import NamedTuple, Protocol

from . import nodes

MARSHAL_VERSION = 2
"""The last format without references, so that equal rows of an input never become one list."""

Shapes = tuple[tuple[nodes.Shape, ...], nodes.Shape]
"""Of a function's parameters, and of its result."""

Keywords = tuple[int, tuple[str, ...]]
"""How many of a function's arguments go by position, and the names of those that follow."""


class JobPlan(NamedTuple):
    """The entry point and the conditions, in types that `marshal` can carry."""

    kind: str
    name: str
    owner: str | None
    shapes: Shapes
    methods: dict[str, Shapes]
    keywords: dict[str, Keywords]
    """By name, for the entry point and the methods that have keyword-only parameters."""
    module: str
    """The name under which the file is imported, or "" if the code came without a file."""
    siblings: dict[str, tuple[str, CodeType | str]]
    """The path and code of each local module by name. The program's own is listed, empty."""
    leetcode: bool
    """Whether the program may rely on LeetCode's implicit imports."""
    load_cpu: float
    arguments: bool
    effects: bool
    keep_state: bool
    cover: bool
    trace: bool
    with_test: bool = False
    """Whether a test runs in the same process, where it may patch the builtins and the module."""

    @property
    def root(self) -> str:
        return self.owner or self.name


class JobChannel(Protocol):
    def __init__(self, fd: int) -> None: ...

    def send(self, message: bytes) -> None: ...

    def receive(self) -> bytes:
        """Raises EOFError once the other end has gone."""
