"""Where Falsework keeps things, and how it writes them so that none is ever half written."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    """For what can be made again: one subfolder for each kind of thing."""
    return _folder("FALSEWORK_CACHE_DIR", platformdirs.user_cache_dir("falsework"))


def config_folder() -> Path:
    return _folder("FALSEWORK_CONFIG_DIR", platformdirs.user_config_dir("falsework"))


def state_folder() -> Path:
    """For what cannot be made again, such as undo records."""
    return _folder("FALSEWORK_STATE_DIR", platformdirs.user_state_dir("falsework"))


def _folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().absolute()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a private temporary file that takes the place of `path` if the block ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    handle, name = tempfile.mkstemp(prefix=f".{path.name[:80]}.", suffix=".part", dir=path.parent)
    os.close(handle)
    partial = Path(name)
    try:
        yield partial
        with partial.open("rb") as written:
            os.fsync(written.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_atomically(path: Path, data: bytes) -> None:
    with replacing(path) as partial:
        partial.write_bytes(data)
