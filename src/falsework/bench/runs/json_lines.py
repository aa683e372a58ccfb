"""Records as lines of JSON, and the names of a run's files."""

import json
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter

VERSION = 1
MANIFEST = "manifest.json"
RECORDS = "records.jsonl"
UNFINISHED = "unfinished"

T = TypeVar("T")


def encode(value: object, indent: int | None = None) -> bytes:
    """ASCII, so that a lone surrogate in a program survives."""
    fields = {"version": VERSION, **vars(value)}
    return json.dumps(fields, default=vars, indent=indent).encode() + b"\n"


def decode(kind: type[T], data: bytes) -> T:
    """Raise `ValueError` for anything but a whole `kind` of this version."""
    decoded: T = _adapter(kind).validate_python(fields_of(data))  # type: ignore[arg-type]
    return decoded


def fields_of(data: bytes) -> dict[str, Any]:
    fields = json.loads(data)
    if not isinstance(fields, dict) or "version" not in fields:
        raise ValueError("it has no version")
    if fields["version"] != VERSION:
        raise ValueError(f"it has version {fields['version']}, and this release reads {VERSION}")
    return fields


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
