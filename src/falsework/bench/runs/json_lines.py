"""Records as lines of JSON, and the names of a run's files."""

import json
from functools import cache
from typing import Any, TypeVar

from pydantic import GetPydanticSchema, TypeAdapter
from pydantic_core.core_schema import no_info_after_validator_function

from falsework.bench.runs.stored_types import STORED_FORMS

VERSION = 1
MANIFEST = "manifest.json"
RECORDS = "records.jsonl"
UNFINISHED = "unfinished"

T = TypeVar("T")

VIA_STORED_FORM = GetPydanticSchema(
    lambda kind, schema_of: no_info_after_validator_function(
        STORED_FORMS[kind].restored, schema_of(STORED_FORMS[kind])
    )
)
"""Marks a field of a borrowed type: it is read as that type's stored form, and then converted."""


def encode(value: object, indent: int | None = None) -> bytes:
    """Return the value as JSON with its version. It is ASCII, so a lone surrogate survives."""
    fields = {"version": VERSION, **vars(value)}
    return json.dumps(fields, default=_stored_fields, indent=indent).encode() + b"\n"


def decode(kind: type[T], data: bytes) -> T:
    """Return the `kind` in `data`. Raise `ValueError` unless it is whole and of this version."""
    decoded: T = _adapter(kind).validate_python(fields_of(data))  # type: ignore[arg-type]
    return decoded


def fields_of(data: bytes) -> dict[str, Any]:
    """Return the JSON object in `data`, with only its version checked."""
    fields = json.loads(data)
    if not isinstance(fields, dict) or "version" not in fields:
        raise ValueError("it has no version")
    if fields["version"] != VERSION:
        raise ValueError(f"it has version {fields['version']}, and this release reads {VERSION}")
    return fields


def _stored_fields(value: object) -> dict[str, Any]:
    form = STORED_FORMS.get(type(value))
    return vars(form.of(value) if form else value)


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
