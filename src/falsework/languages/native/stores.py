"""What is kept between programs: built toolchains on disk, and builds for each sandbox."""

import hashlib
import json
import os
import shutil
import stat
import threading
import weakref
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Generic, TypeVar

from falsework.errors import SandboxError
from falsework.sandbox import Exit, Sandbox
from falsework.storage import cache_folder, replacing, write_atomically

T = TypeVar("T")

_VERSION = 1
_READY = "ready"


class PerSandbox(Generic[T]):
    """One value for each open sandbox, made on first use from a folder that lasts as long."""

    def __init__(self, make: Callable[[Sandbox, Path, ExitStack], T]) -> None:
        self._make = make
        self._lock = threading.Lock()
        self._open: dict[Sandbox, tuple[T, Path, Callable[[], object]]] = {}

    def __getitem__(self, sandbox: Sandbox) -> T:
        with self._lock:
            # A sandbox removes its folders when it closes, and has then ended the jobs as well.
            for closed in [key for key, kept in self._open.items() if not kept[1].exists()]:
                self._open.pop(closed)[2]()
            if sandbox not in self._open:
                with ExitStack() as stack:
                    folder = stack.enter_context(sandbox.scratch())
                    value = self._make(sandbox, folder, stack)
                    close = weakref.finalize(self, stack.pop_all().close)  # at exit, at the latest
                self._open[sandbox] = value, folder, close
            return self._open[sandbox][0]


def toolchains() -> Path:
    """Return the folder in the cache that holds built toolchains."""
    return cache_folder() / "toolchains" / f"v{_VERSION}"


def identity(program: Path) -> str:
    """Return a text that changes when the program is upgraded."""
    real = program.resolve()
    return f"{real} {real.stat().st_size} {real.stat().st_mtime_ns}"


def built(root: Path, kind: str, key: Iterable[str], build: Callable[[Path], None]) -> Path:
    """Return the folder that `build` fills, once for each key, however many processes ask."""
    digest = hashlib.blake2b("\0".join(key).encode(), digest_size=8).hexdigest()
    folder = root / f"{kind}-{digest}"
    if _is_whole(folder):
        return folder
    from filelock import FileLock

    try:
        root.mkdir(parents=True, exist_ok=True)
        with FileLock(root / f"{folder.name}.lock"):
            if not _is_whole(folder):
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                build(folder)
                sizes = {path.name: path.stat().st_size for path in folder.iterdir()}
                write_atomically(folder / _READY, json.dumps(sizes).encode())
    except OSError as error:
        raise SandboxError(
            f"Cannot keep a toolchain in {root}: {error}. Set FALSEWORK_CACHE_DIR to a folder "
            "with room."
        ) from None
    return folder


def _is_whole(folder: Path) -> bool:
    """Return whether a build ended, and its files still have the sizes that it recorded."""
    try:
        sizes = json.loads((folder / _READY).read_bytes() or b"{}")
        return all((folder / name).stat().st_size == size for name, size in sizes.items())
    except (OSError, ValueError, AttributeError):
        return False


def keep(made: Path, target: Path) -> None:
    """Copy a file that a job made to where jobs cannot write. A link is refused, not followed."""
    handle = os.open(made, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    with os.fdopen(handle, "rb") as source, replacing(target) as partial:
        if not stat.S_ISREG(os.fstat(handle).st_mode):
            raise OSError(f"{made.name} is not a regular file")
        with partial.open("wb") as copy:
            shutil.copyfileobj(source, copy, 1 << 20)


def require(end: Exit, doing: str, advice: str) -> None:
    """Raise `SandboxError` if a step failed that involves no foreign code."""
    if not end.ok:
        lines = (end.stderr + end.stdout).decode("utf-8", "replace").strip().splitlines()
        said = next((line for line in lines if "error" in line.lower()), "".join(lines[:1]))
        cause = f"over its {end.limit} limit" if end.limit else said[:300] or "no message"
        raise SandboxError(f"Could not {doing} ({cause}). {advice}")
