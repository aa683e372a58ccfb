"""Scratch folders: measuring them, removing them, and sweeping up after a killed run."""

import errno
import os
import stat
import sys
from contextlib import suppress
from pathlib import Path

PREFIX = "falsework-sandbox-"
_MARK = "in-use"


def claim() -> tuple[Path, int]:
    """Make a private folder. Return it, and a descriptor that keeps `sweep` away while open."""
    import fcntl
    import tempfile

    root = Path(tempfile.mkdtemp(prefix=PREFIX)).resolve()
    lock = os.open(root / "new", os.O_CREAT | os.O_RDWR, 0o600)
    fcntl.flock(lock, fcntl.LOCK_EX)
    (root / "new").rename(root / _MARK)  # so that no sweeper ever sees the mark unlocked
    return root, lock


def sweep(parent: Path) -> None:
    """Remove this user's scratch folders whose owners have died."""
    import fcntl

    for root in parent.glob(f"{PREFIX}*"):
        with suppress(OSError):
            status = root.lstat()
            if stat.S_ISDIR(status.st_mode) and status.st_uid == os.getuid():
                with (root / _MARK).open("r+b") as mark:
                    fcntl.flock(mark, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    remove(root)


def remove(folder: Path) -> None:
    """Remove a folder, whatever depth and modes a job has left in it."""
    with suppress(OSError):
        folder.rmdir()
        return
    import shutil
    import subprocess

    with suppress(RecursionError):
        shutil.rmtree(folder, ignore_errors=True)
    if folder.is_dir() and not folder.is_symlink():
        for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
            with suppress(OSError):
                subprocess.run([*command, folder], capture_output=True, check=False)


def mark_programs(folder: Path) -> None:
    """Make the ELF files in `folder` executable, for a linker that was not able to."""
    for path in folder.iterdir():
        with suppress(OSError):
            fd = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
            try:
                if os.pread(fd, 4, 0) == b"\x7fELF":
                    os.fchmod(fd, 0o700)
            finally:
                os.close(fd)


def stored(folders: list[str], most_files: int = sys.maxsize) -> tuple[int, int]:
    """Return the bytes and the number of files under `folders`.

    Counting stops after `most_files`. A folder that cannot be listed counts as more than that.
    """
    size = files = 0
    pending = list(folders)
    while pending and files <= most_files:
        folder = pending.pop()
        try:
            with os.scandir(folder) as entries:
                for entry in entries:
                    files += 1
                    with suppress(FileNotFoundError):
                        size += entry.stat(follow_symlinks=False).st_size
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
        except OSError as error:
            unlisted = error.errno == errno.EACCES and os.access(folder, os.W_OK | os.X_OK)
            if unlisted or error.errno == errno.ENAMETOOLONG:
                return size, most_files + 1
    return size, files
