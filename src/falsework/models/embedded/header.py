"""Count a GGUF file's parameters from its header.

`gguf.GGUFReader` builds an array for every token of the vocabulary, which takes seconds.
"""

import math
import mmap
import struct
from pathlib import Path

_STRING, _ARRAY = 8, 9
_WIDTHS = {0: 1, 1: 1, 2: 2, 3: 2, 4: 4, 5: 4, 6: 4, 7: 1, 10: 8, 11: 8, 12: 8}
"""The bytes of each other type of value, by the number that GGUF gives it."""


def count_parameters(path: Path) -> int:
    """Return the number of values in the file's tensors, or 0 if it cannot be read as GGUF."""
    try:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            magic, _version, tensors, entries = _read(data, "<IIQQ")
            if magic != int.from_bytes(b"GGUF", "little"):
                return 0
            for _ in range(entries):
                _skip(data, _STRING)
                _skip(data, *_read(data, "<I"))
            return sum(_tensor_size(data) for _ in range(tensors))
    except (OSError, ValueError, KeyError, OverflowError, RecursionError, struct.error):
        return 0


def _tensor_size(data: mmap.mmap) -> int:
    _skip(data, _STRING)
    (dimensions,) = _read(data, "<I")
    *shape, _type, _offset = _read(data, f"<{min(dimensions, 4)}QIQ")
    return math.prod(shape)


def _skip(data: mmap.mmap, kind: int, count: int = 1) -> None:
    """Move past `count` values of one type."""
    if kind not in (_STRING, _ARRAY):
        data.seek(_WIDTHS[kind] * count, 1)
        return
    for _ in range(count):
        if kind == _STRING:
            data.seek(struct.unpack("<Q", data.read(8))[0], 1)
        else:
            _skip(data, *_read(data, "<IQ"))


def _read(data: mmap.mmap, layout: str) -> tuple[int, ...]:
    return struct.unpack(layout, data.read(struct.calcsize(layout)))
