"""What happened when a program ran."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from falsework.core.values import Args, Value

Ending: TypeAlias = Literal[
    "returned", "raised", "compile-error", "time-limit", "memory-limit", "output-limit", "crashed"
]


@dataclass(frozen=True)
class Diagnostic:
    """Why a program does not parse or compile."""

    message: str
    line: int | None = None
    column: int | None = None
    path: str = ""
    """In a project, the file that `line` is in."""


@dataclass(frozen=True)
class Block:
    """One execution of a basic block, with the variables as they stood after it."""

    first_line: int
    last_line: int
    variables: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Behaviour:
    """All that one call, or one test script, did."""

    ending: Ending
    value: Value = None
    """What was returned: a design class's list of results, a whole program's standard output."""
    arguments: Args | None = None
    """The arguments after the call, if they were asked for."""
    error: str = ""
    """One line, such as `IndexError: list index out of range`."""
    line: int | None = None
    """The line of the program at which it failed."""
    cpu: float = 0.0
    lines: frozenset[int] = frozenset()
    """The lines executed, if they were asked for."""
    trace: tuple[Block, ...] = ()
    calls: tuple[tuple[Args, Value], ...] = ()
    """For a test script: the first and last calls that it made to the entry point, with results."""
    printed: str = ""
    """What a function wrote to standard output, if effects were asked for."""
    receiver: Value = None
    """The fields of `self` after a method's call, by name, if effects were asked for."""
    files: tuple[tuple[str, str], ...] = ()
    """The relative path and the text of each file that it wrote, if effects were asked for."""
    path: str = ""
    """The file that `line` is in, where a workspace has several."""

    @property
    def returned(self) -> bool:
        return self.ending == "returned"
