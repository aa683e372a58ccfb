"""Keep the working copy equal to the pristine one, whatever a run has done to it.

This is done from inside the sandbox, where a link that a test has left can lead nowhere.
"""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path


def restore(pristine: Path, work: Path, keep: Iterable[str]) -> None:
    """Undo every change to the copy, except to the files in `keep`, which are to be overlaid."""
    _restore(pristine, work, {work / name for name in keep})


def overlay(path: Path, content: bytes | None) -> None:
    """Give a file of the copy this content, or remove it for None."""
    if path.is_file() and path.read_bytes() == content:
        return
    mode = path.stat().st_mode if path.exists() else 0o644
    _remove(path)
    if content is not None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        path.chmod(mode)


def _restore(pristine: Path, work: Path, keep: set[Path]) -> None:
    work.mkdir(parents=True, exist_ok=True)
    present = {entry.name: entry for entry in os.scandir(work)}
    present.pop("__pycache__", None)
    for wanted in os.scandir(pristine):
        found, path = present.pop(wanted.name, None), work / wanted.name
        if wanted.is_dir(follow_symlinks=False):
            if found and not found.is_dir(follow_symlinks=False):
                _remove(path)
            _restore(Path(wanted.path), path, keep)
        elif not found or (path not in keep and not _same(wanted, found)):
            if found:
                _remove(path)
            shutil.copy2(wanted.path, path, follow_symlinks=False)
    for name in present:
        _remove(work / name)


def _same(one: os.DirEntry[str], other: os.DirEntry[str]) -> bool:
    if one.is_symlink() or other.is_symlink():
        both = one.is_symlink() and other.is_symlink()
        return both and os.readlink(one.path) == os.readlink(other.path)  # noqa: PTH115 - 3.9
    first, second = one.stat(), other.stat()
    return (first.st_size, first.st_mtime_ns) == (second.st_size, second.st_mtime_ns)


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
        return
    path.unlink(missing_ok=True)
    # Bytecode is matched to its source by size and second, which two variants may share.
    apart = [Path(f"{sys.pycache_prefix}{path.parent}")] if sys.pycache_prefix else []
    for folder in (path.parent / "__pycache__", *apart):
        for cached in folder.glob(f"{path.stem}.*.pyc"):
            cached.unlink()
