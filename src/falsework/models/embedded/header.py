"""Read a model's size from the header of its GGUF file.

`gguf.GGUFReader` builds an array for every token of the vocabulary, which takes seconds.
"""

import math
import mmap
import struct
from dataclasses import dataclass
from pathlib import Path

_UINT32, _STRING, _ARRAY = 4, 8, 9
_WIDTHS = {0: 1, 1: 1, 2: 2, 3: 2, 4: 4, 5: 4, 6: 4, 7: 1, 10: 8, 11: 8, 12: 8}
"""The bytes of each type of number, by the code that GGUF gives the type."""
_MOST_DIMENSIONS = 4
_BYTES_A_CACHED_VALUE = 2


@dataclass(frozen=True)
class Header:
    """What is unknown is 0."""

    parameters: int = 0
    cache_bytes_a_token: int = 0
    """The memory that the keys and values of one token of context take."""


def read_header(path: Path) -> Header:
    """Return what the file declares, or an empty header if it cannot be read as GGUF."""
    try:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            if data.read(4) != b"GGUF":
                return Header()
            _version, tensors, entries = _read(data, "<IQQ")
            counts = _counts(data, entries)
            parameters = sum(_tensor_size(data) for _ in range(tensors))
    except (OSError, ValueError, KeyError, OverflowError, RecursionError, struct.error):
        return Header()
    return Header(parameters, _cached_values(counts) * _BYTES_A_CACHED_VALUE)


def _counts(data: mmap.mmap, entries: int) -> dict[bytes, int]:
    """Read the metadata, and return its 32-bit counts by key, less the architecture's prefix."""
    counts = {}
    for _ in range(entries):
        key = data.read(*_read(data, "<Q"))
        (kind,) = _read(data, "<I")
        if kind == _UINT32:
            (counts[key.partition(b".")[2]],) = _read(data, "<I")
        else:
            _skip(data, kind)
    return counts


def _cached_values(counts: dict[bytes, int]) -> int:
    """Return the values kept for each token, or 0 where layers keep less than all of them."""
    heads = counts.get(b"attention.head_count")
    if not heads or counts.keys() & {b"attention.sliding_window", b"ssm.state_size"}:
        return 0
    head_size = counts.get(b"attention.key_length", counts.get(b"embedding_length", 0) // heads)
    key_heads = counts.get(b"attention.head_count_kv", 0)
    return counts.get(b"block_count", 0) * key_heads * head_size * 2


def _tensor_size(data: mmap.mmap) -> int:
    _skip(data, _STRING)
    (dimensions,) = _read(data, "<I")
    *shape, _type, _offset = _read(data, f"<{min(dimensions, _MOST_DIMENSIONS)}QIQ")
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
