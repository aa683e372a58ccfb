"""The files that a program leaves in its working folder. Falsework's own side reads them too."""

import contextlib
import os
import re
import shutil
from pathlib import Path

_UNREPORTED = re.compile(r"\..*|__pycache__|tmp[a-z0-9_]{8}(\..*)?")
"""The folder is also the home and the temporary folder, where libraries keep files of their own."""


def read_files(folder: Path) -> dict[str, bytes]:
    """Return the regular files under `folder` by relative path. Links are not followed."""
    files = {}
    waiting = [""]
    while waiting:
        prefix = waiting.pop()
        with contextlib.suppress(OSError), os.scandir(f"{folder}/{prefix}") as entries:
            for entry in entries:
                if _UNREPORTED.fullmatch(entry.name):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    waiting.append(f"{prefix}{entry.name}/")
                elif entry.is_file(follow_symlinks=False):
                    files[prefix + entry.name] = Path(entry.path).read_bytes()
    return files


def write_files(folder: Path, files: dict[str, bytes]) -> None:
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def changed_files(before: dict[str, bytes], after: dict[str, bytes]) -> dict[str, str]:
    """Return the text of each file that is new or different, in the order of their paths."""
    changed = sorted(name for name, data in after.items() if before.get(name) != data)
    return {name: after[name].decode("utf-8", "backslashreplace") for name in changed}


class WorkingFolder:
    """A job's working folder, in which one call after another is made."""

    def __init__(self) -> None:
        self._path = Path.cwd()
        self._before: dict[str, bytes] = {}

    def clear(self) -> None:
        self._before = {}
        self.written(keep=False)

    def written(self, keep: bool) -> dict[str, str]:
        """Return the files written since the last time. Without `keep`, undo the writing."""
        os.chdir(self._path)
        names = os.listdir()  # noqa: PTH208 - for every call, so as cheap as can be
        if not names and not self._before:
            return {}
        after = read_files(self._path)
        written = changed_files(self._before, after)
        if keep:
            self._before = after
            return written
        for path in map(Path, names):
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path, ignore_errors=True)
            else:
                path.unlink()
        write_files(self._path, self._before)
        return written
