"""Where Falsework keeps things, and how it writes them so that none is ever half written."""

import errno
import os
import re
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

PART = ".part"
_ABANDONED_AFTER = 600
"""Seconds without a change, after which a temporary file is taken for that of a killed run."""


def cache_folder() -> Path:
    """Return the folder for what can be made again. Each kind of thing has a subfolder."""
    return _folder("FALSEWORK_CACHE_DIR", platformdirs.user_cache_dir("falsework"))


def config_folder() -> Path:
    return _folder("FALSEWORK_CONFIG_DIR", platformdirs.user_config_dir("falsework"))


def state_folder() -> Path:
    """Return the folder for what cannot be made again, such as undo records."""
    return _folder("FALSEWORK_STATE_DIR", platformdirs.user_state_dir("falsework"))


def _folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().absolute()


def staging_folder(path: Path) -> Path:
    """Return the folder in which to prepare a user's file, whose own folder must exist.

    It is the state folder, so that a kill leaves nothing among the user's files. A rename cannot
    cross mounts, so on another mount it is the file's own folder.
    """
    ours = state_folder() / "staging"
    try:
        ours.mkdir(mode=0o700, parents=True, exist_ok=True)
        if ours.stat().st_dev != path.parent.stat().st_dev:
            return path.parent
    except OSError:
        return path.parent
    try:  # two bind mounts share a device, and Linux says so before it looks for the file
        (ours / "absent").rename(path.parent / PART)
    except OSError as error:
        if error.errno == errno.ENOENT:
            return ours
    return path.parent


@contextmanager
def replacing(path: Path, *, users_file: bool = False) -> Iterator[Path]:
    """Yield a private temporary file that takes the place of `path` if the block ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    folder = staging_folder(path) if users_file else path.parent
    prefix = f".{path.name[:50]}."
    _sweep(folder, prefix)
    handle, name = tempfile.mkstemp(prefix=prefix, suffix=PART, dir=folder)
    os.close(handle)
    partial = Path(name)
    try:
        yield partial
        with partial.open("rb") as written:
            os.fsync(written.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    sync_folder(path.parent)


def _sweep(folder: Path, prefix: str) -> None:
    """Delete the temporary files with this prefix that killed runs have left in `folder`."""
    ours = re.compile(re.escape(prefix) + r"[a-z0-9_]{8}" + re.escape(PART))
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if (
                ours.fullmatch(entry.name)
                and time.time() - entry.stat().st_ctime > _ABANDONED_AFTER
            ):
                Path(entry).unlink()


def sync_folder(folder: Path) -> None:
    """Flush the folder's entries to disk.

    Without this, a power cut could keep a fix and lose the undo record written before it.
    """
    with suppress(OSError):  # not every file system can
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def write_atomically(path: Path, data: bytes) -> None:
    with replacing(path) as partial:
        partial.write_bytes(data)
