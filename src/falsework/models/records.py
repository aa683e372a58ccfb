"""Small versioned JSON files of things that can be found out again."""

import json
from pathlib import Path
from typing import Any

from falsework.storage import write_atomically

_VERSION = 1


def read_record(path: Path) -> dict[str, Any]:
    """Return a record's fields: none if it is missing, damaged or of another version."""
    try:
        record = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return record if isinstance(record, dict) and record.get("version") == _VERSION else {}


def write_record(path: Path, **fields: object) -> None:
    write_atomically(path, json.dumps({"version": _VERSION, **fields}).encode())
