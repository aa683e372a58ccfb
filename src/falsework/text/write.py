"""Write a fix into the user's files, all or none, and take it back.

The undo record is stored first, as pending. Then every new file is written under a temporary name,
and only then are they renamed into place. A record that is still pending belongs to a run that was
stopped, and `_settle` makes its files all old or all new.
"""

import os
import shutil
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from falsework.errors import InputError
from falsework.storage import PART, staging_folder, sync_folder
from falsework.text.undo_records import (
    COMPLETE,
    PENDING,
    RecordedFile,
    UndoRecord,
    digest,
    load_record,
    record_files,
    records_folder,
    store_pending,
)

RECORDS_KEPT = 200


@dataclass(frozen=True)
class FileChange:
    """A file's bytes as they were read, and as they are to be. None: the file does not exist."""

    path: Path
    before: bytes | None
    after: bytes | None


def write_files(changes: Sequence[FileChange]) -> None:
    """Make all of the changes or none, as one write that `undo` reverses.

    Raises `InputError` if a file is no longer `before`. Modes, owners and symbolic links are kept.
    """
    changes = [change for change in changes if change.before != change.after]
    if not changes:
        return
    with _locked("write " + ", ".join(str(change.path) for change in changes)):
        changes = _resolved(changes)
        _settle_pending()
        for change in changes:
            _check_replaceable(change)
        folders = {folder for change in changes for folder in change.path.parents}
        new_folders = sorted(folder for folder in folders if not folder.exists())
        record = store_pending([_recorded(change) for change in changes], new_folders)
        try:
            _replace_together(record, changes)
        finally:
            _settle(record)
        for stale in record_files(COMPLETE)[RECORDS_KEPT:]:
            stale.unlink()


def undo(path: Path | None = None) -> list[Path]:
    """Take back the latest write, or the latest that touched `path`, and return all its files."""
    wanted = path.resolve() if path else None
    with _locked("undo the fix"):
        records = map(load_record, record_files(PENDING, COMPLETE))
        record = next((r for r in records if wanted is None or wanted in r.paths), None)
        if record is None:
            where = f" to {path}" if path else ""
            raise InputError(f"Nothing to undo: no fix has been written{where}.")
        _settle_pending(but=record.stored_at)
        if record.stored_at.suffix == COMPLETE:
            _check_unedited(record)
        record = record.marked(PENDING)
        try:
            _roll_back(record)
        except BaseException:
            _settle(record)
            raise
        return record.paths


def recover() -> list[Path]:
    """Take back a write that was killed half way, and return its files. Call it before reading."""
    if not record_files(PENDING):
        return []
    with _locked("take back a write that was interrupted"):
        return _settle_pending()


@contextmanager
def _locked(action: str) -> Iterator[None]:
    """Hold the undo records against other runs, and word a failure of the disk as `action`'s."""
    from filelock import FileLock

    try:
        records_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(records_folder() / "lock"):
            yield
    except OSError as error:
        where = f" ({error.filename})" if error.filename else ""
        raise InputError(f"Could not {action}: {error.strerror}{where}.") from error


def _resolved(changes: list[FileChange]) -> list[FileChange]:
    """Return the changes by their files' real paths, so that symbolic links stay links."""
    by_target: dict[Path, FileChange] = {}
    for change in changes:
        if change.after is None and change.path.is_symlink():
            raise InputError(f"{change.path} is a link, so nothing was written. Remove it by hand.")
        real = replace(change, path=change.path.resolve())
        if by_target.setdefault(real.path, real) != real:
            raise InputError(f"The fix changes {real.path} in two ways, so nothing was written.")
    return list(by_target.values())


def _recorded(change: FileChange) -> RecordedFile:
    mode = stat.S_IMODE(change.path.stat().st_mode) if change.after is None else None
    return RecordedFile(change.path, change.before, digest(change.after), mode)


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def _is_written(file: RecordedFile) -> bool:
    return digest(_content(file.path)) == file.after_sha256


def _check_replaceable(change: FileChange) -> None:
    path = change.path
    if _content(path) != change.before or (change.before is None and path.exists()):
        raise InputError(f"{path} changed after it was read, so nothing was written. Run again.")
    if path.exists() and not os.access(path, os.W_OK):
        raise InputError(f"{path} is read-only, so it was left alone. Make it writable first.")


def _check_unedited(record: UndoRecord) -> None:
    for file in record.files:
        if not _is_written(file) and _content(file.path) != file.before:
            raise InputError(
                f"{file.path} was edited or removed after the fix was written, so nothing was "
                "restored. Take that change back first, or name another file to undo."
            )


def _settle_pending(but: Path | None = None) -> list[Path]:
    """Settle the records of killed runs, and return the files that were put back."""
    pending = [load_record(file) for file in record_files(PENDING) if file != but]
    return [path for record in pending for path in _settle(record)]


def _settle(record: UndoRecord) -> list[Path]:
    """Keep a pending write if all its files are written. Else put them back, and return those."""
    if not all(map(_is_written, record.files)):
        return _roll_back(record)
    _remove_staged(record)
    record.marked(COMPLETE)
    return []


def _roll_back(record: UndoRecord) -> list[Path]:
    """Restore each file that holds what was written, drop the record, and return those files."""
    written = [file for file in record.files if _is_written(file)]
    _remove_staged(record)
    _replace_together(record, [FileChange(f.path, _content(f.path), f.before) for f in written])
    for folder in reversed(record.new_folders):
        with suppress(OSError):  # the user has put something in it since
            folder.rmdir()
    record.stored_at.unlink()
    return [file.path for file in written]


def _replace_together(record: UndoRecord, changes: list[FileChange]) -> None:
    """Stage every file before renaming any, so that a full disk stops it with none changed."""
    modes = {file.path: file.mode for file in record.files}
    staged: dict[Path, Path] = {}
    for change in changes:
        if change.after is not None:
            change.path.parent.mkdir(parents=True, exist_ok=True)
            staged[change.path] = _staged_name(record, change.path)
            _stage(staged[change.path], change.after, change.path, modes[change.path])
    for change in changes:
        _check_replaceable(change)  # an editor takes no lock of ours
    for change in changes:
        if change.after is None:
            change.path.unlink()
        else:
            staged[change.path].replace(change.path)
    for folder in {change.path.parent for change in changes}:
        sync_folder(folder)


def _staged_name(record: UndoRecord, target: Path) -> Path:
    """Return a temporary name that follows from the record, so that a later run can find it."""
    key = digest(os.fsencode(f"{record.stored_at.with_suffix('')}\0{target}"))
    return staging_folder(target) / f".{key}{PART}"


def _remove_staged(record: UndoRecord) -> None:
    for path in record.paths:
        if path.parent.is_dir():
            _staged_name(record, path).unlink(missing_ok=True)


def _stage(staged: Path, content: bytes, target: Path, mode: int | None) -> None:
    """Write `target`'s next content to `staged`, with its owner and mode, or else with `mode`."""
    is_new = mode is None and not target.exists()
    handle = os.open(staged, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666 if is_new else 0o600)
    with os.fdopen(handle, "wb") as file:
        file.write(content)
        file.flush()
        if target.exists():
            _copy_owner(target, staged)
            shutil.copystat(target, staged)
            os.utime(staged)  # or build tools and `.pyc` files would miss the change
        elif mode is not None:
            staged.chmod(mode)
        os.fsync(handle)


def _copy_owner(target: Path, staged: Path) -> None:
    theirs, ours = target.stat(), staged.stat()
    if (theirs.st_uid, theirs.st_gid) == (ours.st_uid, ours.st_gid):
        return
    try:
        os.chown(staged, theirs.st_uid, theirs.st_gid)
    except PermissionError:
        raise InputError(
            f"Replacing {target} would change its owner, so it was left alone. "
            "Apply the diff by hand."
        ) from None
