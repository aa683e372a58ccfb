"""Plain data: all that passes between Falsework and a program under test."""

import math
from dataclasses import dataclass
from typing import Any, TypeAlias

Value: TypeAlias = Any
"""None, bool, int, float, complex, str, bytes, list, tuple, set, frozenset, dict or `Opaque`.

Linked lists and trees travel as lists, in LeetCode's notation, and a character as a string.
"""

Args: TypeAlias = tuple[Value, ...]
"""One input: a function's positional arguments, a design class's two lists (the names called,
then each call's arguments), or a whole program's standard input as one string. A program may
also be given a tuple of command-line arguments and a dict of files to find in its folder."""


@dataclass(frozen=True)
class Opaque:
    """An object that is not plain data, reduced to its class name and a snapshot of its state."""

    type: str
    state: str

    def __repr__(self) -> str:
        return f"{self.type}({self.state})"


def show(value: Value, limit: int | None = 300) -> str:
    """The value as Python writes it, cut in the middle if it is longer than `limit`."""
    try:
        text = repr(value)
    except ValueError:  # an integer with more digits than `repr` will print
        text = _show_long(value)
    if limit is None or len(text) <= limit:
        return text
    tail = limit // 4
    return f"{text[: limit - tail]} ... {text[-tail:]}"


def _show_long(value: Value) -> str:
    if isinstance(value, int):
        return hex(value)
    if isinstance(value, dict):
        pairs = (f"{show(key, None)}: {show(item, None)}" for key, item in value.items())
        return "{" + ", ".join(pairs) + "}"
    items = "".join(f"{show(item, None)}, " for item in value)
    brackets = "[]" if isinstance(value, list) else "()" if isinstance(value, tuple) else "{}"
    return brackets[0] + items + brackets[1]


def to_json(value: Value) -> Value:
    """The value in JSON's terms. What JSON has no form for becomes its text."""
    if value is None or isinstance(value, bool | str):
        return value
    if isinstance(value, int):
        return value if value.bit_length() < 10_000 else hex(value)
    if isinstance(value, float):
        return value if math.isfinite(value) else repr(value)
    if isinstance(value, list | tuple):
        return [to_json(item) for item in value]
    if isinstance(value, set | frozenset):
        return [to_json(item) for item in sorted(value, key=show)]
    if isinstance(value, dict):
        return {k if isinstance(k, str) else show(k, None): to_json(v) for k, v in value.items()}
    return show(value, None)
