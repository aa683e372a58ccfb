"""The stored account of each write, from which it can be undone.

A record is `NUMBER.pending` while its files are being changed, and `NUMBER.json` otherwise.
"""

import base64
import hashlib
import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from falsework.errors import InputError
from falsework.storage import state_folder, sync_folder, write_atomically

VERSION = 2
PENDING, COMPLETE = ".pending", ".json"


@dataclass(frozen=True)
class RecordedFile:
    """One file of a write. None stands for a file that does not exist."""

    path: Path
    before: bytes | None
    after_sha256: str | None
    mode: int | None = None
    """The permissions to restore, if the write removed the file."""


@dataclass(frozen=True)
class UndoRecord:
    """One write, of any number of files."""

    stored_at: Path
    files: tuple[RecordedFile, ...]
    new_folders: tuple[Path, ...] = ()

    @property
    def paths(self) -> list[Path]:
        return [file.path for file in self.files]

    def marked(self, state: str) -> "UndoRecord":
        """Rename the stored record to `PENDING` or `COMPLETE`, and return it."""
        renamed = self.stored_at.replace(self.stored_at.with_suffix(state))
        sync_folder(renamed.parent)
        return replace(self, stored_at=renamed)


def records_folder() -> Path:
    return state_folder() / "undo"


def record_files(*states: str) -> list[Path]:
    """Return the stored records in these states, latest first."""
    files = [file for state in states for file in records_folder().glob(f"*{state}")]
    return sorted((file for file in files if file.stem.isdecimal()), reverse=True)


def digest(content: bytes | None) -> str | None:
    return None if content is None else hashlib.sha256(content).hexdigest()


def store_pending(files: list[RecordedFile], new_folders: list[Path]) -> UndoRecord:
    """Store the record of a write that is about to begin."""
    number = max((int(file.stem) for file in record_files(PENDING, COMPLETE)), default=0) + 1
    stored_at = records_folder() / f"{number:012d}{PENDING}"
    entries = [
        {
            "path": str(file.path),
            "before": None if file.before is None else base64.b64encode(file.before).decode(),
            "after_sha256": file.after_sha256,
            "mode": file.mode,
        }
        for file in files
    ]
    stored = {"version": VERSION, "files": entries, "new_folders": list(map(str, new_folders))}
    write_atomically(stored_at, json.dumps(stored).encode())
    return UndoRecord(stored_at, tuple(files), tuple(new_folders))


def load_record(file: Path) -> UndoRecord:
    """Read a record of version 1 or 2. A damaged one is set aside, so that it blocks no other."""
    try:
        stored = json.loads(file.read_bytes())
        if stored["version"] == 1:
            return UndoRecord(file, (_recorded_file(stored),))
        if stored["version"] == VERSION:
            files = tuple(map(_recorded_file, stored["files"]))
            return UndoRecord(file, files, tuple(map(Path, stored["new_folders"])))
    except (ValueError, KeyError, TypeError):
        aside = file.replace(file.with_suffix(".damaged"))
        raise InputError(
            f"An undo record was damaged, and is set aside as {aside}. Nothing was restored. "
            "Run undo again to go on with the earlier writes."
        ) from None
    raise InputError(f"The undo record {file} is from another version of Falsework. Use that one.")


def _recorded_file(entry: dict[str, Any]) -> RecordedFile:
    encoded = entry["before"]
    return RecordedFile(
        path=Path(entry["path"]),
        before=None if encoded is None else base64.b64decode(encoded, validate=True),
        after_sha256=entry["after_sha256"],
        mode=entry.get("mode"),
    )
