"""Plain data: all that passes between Falsework and a program under test."""

from dataclasses import dataclass
from typing import Any, TypeAlias

Value: TypeAlias = Any
"""None, bool, int, float, complex, str, bytes, list, tuple, set, frozenset, dict or `Opaque`.

Linked lists and trees travel as lists, in LeetCode's notation, and a character as a string.
"""

Args: TypeAlias = tuple[Value, ...]
"""One input: a function's positional arguments, a design class's two lists (the names called,
then each call's arguments), or a whole program's standard input as one string."""


@dataclass(frozen=True)
class Opaque:
    """An object that is not plain data, reduced to its class name and a snapshot of its state."""

    type: str
    state: str

    def __repr__(self) -> str:
        return f"{self.type}({self.state})"
