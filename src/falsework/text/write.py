"""Writing a fix into the user's file, and taking it back."""

import base64
import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from falsework.errors import InputError
from falsework.storage import replacing, state_folder, write_atomically
from falsework.text.source import Source

RECORD_VERSION = 1
RECORDS_KEPT = 200


@dataclass(frozen=True)
class _Record:
    stored_at: Path
    target: Path
    before: bytes
    after_digest: str


def write_fix(source: Source, new_text: str) -> None:
    """Replace the file's text in one step, unless it has changed since it was read."""
    if source.path is None:
        raise InputError("This code came from no file, so there is nowhere to write the fix.")
    new = source.encode(new_text)
    if new == source.raw:
        return
    target = source.path.resolve()
    changed = f"{source.path} changed after it was read, so the fix was not written. Run again."
    with _journal(f"write {source.path}") as folder:
        if not target.is_file() or target.read_bytes() != source.raw:
            raise InputError(changed)
        record = _store_record(folder, target, source.raw, new)
        try:
            _swap(target, source.raw, new, changed)
        except (InputError, OSError):
            record.unlink()
            raise
        for stale in _record_files(folder)[RECORDS_KEPT:]:
            stale.unlink()


def undo(path: Path | None = None) -> Path:
    """Take back the latest write, or the latest to `path`, and return the file restored."""
    wanted = path.resolve() if path else None
    with _journal("undo the fix") as folder:
        records = map(_load_record, _record_files(folder))
        record = next((r for r in records if wanted in (None, r.target)), None)
        if record is None:
            where = f" to {path}" if path else ""
            raise InputError(f"Nothing to undo: no fix has been written{where}.")
        target = record.target
        edited = (
            f"{target} was edited or removed after the fix was written, so it was left alone. "
            "Take that change back first, or name another file to undo."
        )
        current = target.read_bytes() if target.is_file() else None
        if current != record.before:
            if current is None or _digest(current) != record.after_digest:
                raise InputError(edited)
            _swap(target, current, record.before, edited)
        record.stored_at.unlink()
        return target


@contextmanager
def _journal(action: str) -> Iterator[Path]:
    """The folder of undo records, held against other runs."""
    from filelock import FileLock

    folder = state_folder() / "undo"
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(folder / "lock"):
            yield folder
    except OSError as error:
        where = f" ({error.filename})" if error.filename else ""
        raise InputError(f"Could not {action}: {error.strerror}{where}.") from error


def _swap(target: Path, old: bytes, new: bytes, changed: str) -> None:
    if not os.access(target, os.W_OK):
        raise InputError(f"{target} is read-only, so it was left alone. Make it writable first.")
    with replacing(target) as partial:
        partial.write_bytes(new)
        _copy_owner(target, partial)
        shutil.copystat(target, partial)
        os.utime(partial)  # or build tools and `.pyc` files would miss the change
        if target.read_bytes() != old:  # an editor takes no lock of ours
            raise InputError(changed)


def _copy_owner(target: Path, partial: Path) -> None:
    theirs, ours = target.stat(), partial.stat()
    if (theirs.st_uid, theirs.st_gid) == (ours.st_uid, ours.st_gid):
        return
    try:
        os.chown(partial, theirs.st_uid, theirs.st_gid)
    except PermissionError:
        raise InputError(
            f"Replacing {target} would change its owner, so it was left alone. "
            "Apply the diff by hand."
        ) from None


def _record_files(folder: Path) -> list[Path]:
    """Latest first."""
    return sorted((file for file in folder.glob("*.json") if file.stem.isdecimal()), reverse=True)


def _store_record(folder: Path, target: Path, before: bytes, after: bytes) -> Path:
    number = max((int(file.stem) for file in _record_files(folder)), default=0) + 1
    record = {
        "version": RECORD_VERSION,
        "path": str(target),
        "before": base64.b64encode(before).decode(),
        "after_sha256": _digest(after),
    }
    file = folder / f"{number:012d}.json"
    write_atomically(file, json.dumps(record).encode())
    return file


def _load_record(file: Path) -> _Record:
    try:
        record = json.loads(file.read_bytes())
        if record["version"] == RECORD_VERSION:
            before = base64.b64decode(record["before"], validate=True)
            return _Record(file, Path(record["path"]), before, record["after_sha256"])
    except (ValueError, KeyError, TypeError):
        aside = file.replace(file.with_suffix(".damaged"))
        raise InputError(
            f"An undo record was damaged, and is set aside as {aside}. Nothing was restored. "
            "Run undo again to go on with the earlier writes."
        ) from None
    raise InputError(f"The undo record {file} is from another version of Falsework. Use that one.")


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
