"""Where Falsework keeps things, and how it writes them so that none is ever half written."""

import os
import re
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

_PART = ".part"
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


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a private temporary file that takes the place of `path` if the block ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    prefix = f".{path.name[:50]}."
    _sweep(path.parent, prefix)
    handle, name = tempfile.mkstemp(prefix=prefix, suffix=_PART, dir=path.parent)
    os.close(handle)
    partial = Path(name)
    try:
        yield partial
        with partial.open("rb") as written:
            os.fsync(written.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    _sync_names(path.parent)


def _sweep(folder: Path, prefix: str) -> None:
    """Delete the temporary files with this prefix that killed runs have left in `folder`."""
    ours = re.compile(re.escape(prefix) + r"[a-z0-9_]{8}" + re.escape(_PART))
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if (
                ours.fullmatch(entry.name)
                and time.time() - entry.stat().st_ctime > _ABANDONED_AFTER
            ):
                Path(entry).unlink()


def _sync_names(folder: Path) -> None:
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
