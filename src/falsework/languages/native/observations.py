"""What a call left in its process's folder: the lines that it ran, its prints and its files.

The harness keeps the first two in files of its own, so they survive a crash.
"""

import os
import shutil
import stat
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from falsework.core.behaviour import Behaviour
from falsework.guest.calls.effects import bounded_text
from falsework.languages.native.coverage import Probes
from falsework.sandbox import MB

LINES = ".falsework-lines"
"""Four bytes for the last probe that ran, counted from 1, and then one byte for each probe."""
PRINTED = ".falsework-printed"

_LAST_PROBE = 4
_MAX_BYTES = 64 * MB


def with_lines(outcome: Behaviour, folder: Path, probes: Probes, cover: bool) -> Behaviour:
    """Return the behaviour with the lines that ran, if `cover` asks for them.

    A failure whose line is unknown is put at the last statement that began.
    """
    if not probes:
        return outcome
    record = _read(folder / LINES, _LAST_PROBE + len(probes))
    last = int.from_bytes(record[:_LAST_PROBE], "little")
    if not outcome.returned and outcome.line is None and 0 < last <= len(probes):
        outcome = replace(outcome, line=min(probes[last - 1], default=None))
    if not cover:
        return outcome
    ran = (lines for lines, hit in zip(probes, record[_LAST_PROBE:], strict=False) if hit)
    return replace(outcome, lines=frozenset().union(*ran))


def printed_text(folder: Path) -> str:
    return bounded_text(_read(folder / PRINTED).decode("utf-8", "replace"))


def read_files(folder: Path) -> dict[str, bytes]:
    """Return the program's files by relative path, without the hidden ones.

    The job may still be running, so each step is taken from an open folder, and follows no link.
    """
    files = {}
    with suppress(OSError, RecursionError):
        for parent, folders, names, handle in os.fwalk(folder):
            folders[:] = [name for name in folders if not name.startswith(".")]
            for name in (name for name in names if not name.startswith(".")):
                path = Path(parent, name).relative_to(folder).as_posix()
                files[path] = _read(name, folder=handle)
    return files


def remove_files(folder: Path) -> None:
    """Remove the program's files, and leave the harness's."""
    with suppress(OSError, RecursionError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                shutil.rmtree(entry, ignore_errors=True)
            elif entry.name not in (LINES, PRINTED):
                Path(entry).unlink()


def _read(path: Path | str, size: int = _MAX_BYTES, folder: int | None = None) -> bytes:
    """Return the start of a file, or nothing if the job has put anything else in its place."""
    try:
        handle = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)
    except OSError:
        return b""
    try:
        found = os.fstat(handle)
        return os.read(handle, min(size, found.st_size)) if stat.S_ISREG(found.st_mode) else b""
    finally:
        os.close(handle)
