"""What a job is told before anything runs, and the channel by which it is told."""

from typing import NamedTuple, Protocol

from . import nodes

Shapes = tuple[tuple[nodes.Shape, ...], nodes.Shape]
"""Of a function's parameters, and of its result."""


class JobPlan(NamedTuple):
    """The entry point and the conditions, in types that `marshal` can carry."""

    kind: str
    name: str
    owner: str | None
    shapes: Shapes
    methods: dict[str, Shapes]
    leetcode: bool
    """Whether the program may rely on LeetCode's implicit imports."""
    load_cpu: float
    arguments: bool
    cover: bool
    trace: bool

    @property
    def root(self) -> str:
        return self.owner or self.name


class JobChannel(Protocol):
    def __init__(self, fd: int) -> None: ...

    def send(self, message: bytes) -> None: ...

    def receive(self) -> bytes:
        """Raises EOFError once the other end has gone."""
