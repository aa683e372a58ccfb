"""What a call does besides returning, reported at a bounded size."""

import contextlib
import io
import os
import sys
import zlib
from collections import deque
from typing import Any

from .. import wire
from ..snapshots import fields
from . import nodes

LONGEST_TEXT = 10_000
"""How much is kept of printed text and of each file. A checksum stands for the rest."""
MOST_FILES = 32
MOST_ITEMS = 10_000
"""How many items a field of `self` may hold, and an argument gain, and still be reported."""

_SCALARS = frozenset({type(None), bool, int, float, complex})
_COLLECTIONS = (list, tuple, set, frozenset, deque)


class Printed(io.RawIOBase):
    """Takes the place of standard output. Whatever reaches the real descriptors is discarded."""

    def __init__(self) -> None:
        self._start = b""
        self._length = self._checksum = 0
        null = os.open(os.devnull, os.O_WRONLY)
        os.dup2(null, 1)
        os.dup2(null, 2)
        os.close(null)
        self._stream = io.TextIOWrapper(io.BufferedWriter(self), "utf-8", "backslashreplace")
        vars(sys).update(stdout=self._stream, __stdout__=self._stream)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1

    def write(self, data: Any, /) -> int:
        self._start += data[: LONGEST_TEXT - len(self._start)]
        self._length += len(data)
        self._checksum = zlib.crc32(data, self._checksum)
        return len(data)

    def take(self) -> str:
        """Return what was printed since the last time."""
        try:
            sys.stdout.flush()
            self._stream.flush()
        except Exception:  # the program has closed or replaced the stream
            pass
        text = self._start.decode("utf-8", "replace")
        if self._length > LONGEST_TEXT:
            text += _the_rest(self._length, self._checksum)
        self._start, self._length, self._checksum = b"", 0, 0
        return text


def bounded_files(files: dict[str, str]) -> tuple[tuple[str, str], ...]:
    """Return the first `MOST_FILES` files, each cut to `LONGEST_TEXT` characters."""
    return tuple((name, bounded_text(text)) for name, text in list(files.items())[:MOST_FILES])


def bounded_text(text: str) -> str:
    if len(text) <= LONGEST_TEXT:
        return text
    data = text.encode("utf-8", "replace")
    return text[:LONGEST_TEXT] + _the_rest(len(data), zlib.crc32(data))


def _the_rest(length: int, checksum: int) -> str:
    return f"... ({length:,} bytes in all, checksum {checksum:08x})"


def packed_fields(instance: object) -> Any:
    """Return an instance's fields by name, packed."""
    state = fields(instance) or {}
    return {"dict": [(str(name), packed(value, None, MOST_ITEMS)) for name, value in state.items()]}


def packed(value: Any, shape: nodes.Shape, most_items: int) -> Any:
    """Pack a value that is no answer, so that nothing in it can fail the call or be used up."""
    state = "too large to compare"
    try:
        if _fits(value, most_items):
            return wire.pack(nodes.with_empties(value, shape), nodes.notation, drain=False)
    except Exception as error:
        state = "a cycle" if isinstance(error, nodes.Cycle) else "unreadable"
    return {"opaque": [type(value).__name__, state]}


def _fits(value: Any, most_items: int) -> bool:
    """Return whether a value holds at most so many items, without looking at many more."""
    waiting, seen = [value], set()
    while waiting and most_items >= 0:
        value = waiting.pop()
        if isinstance(value, (str, bytes)):
            most_items -= len(value) // 8
        elif type(value) not in _SCALARS and id(value) not in seen and not callable(value):
            seen.add(id(value))
            members = _members(value)
            most_items -= len(members)
            if most_items >= 0 and not _SCALARS.issuperset(map(type, members)):
                waiting.extend(members)
    return most_items >= 0


def _members(value: Any) -> Any:
    if isinstance(value, _COLLECTIONS):
        return value
    if isinstance(value, dict):
        return value.values()
    with contextlib.suppress(TypeError):
        return range(memoryview(value).nbytes // 8)
    return (fields(value) or {}).values()
