"""Copy a project's code, and link to what is bulky."""

import os
import shutil
from pathlib import Path

from falsework.errors import InputError
from falsework.sandbox import MB
from falsework.workspace.bounds import is_environment
from falsework.workspace.project.layout import OUTSIDE, Layout

_LEFT_OUT = frozenset(
    {".git", ".hg", ".svn", ".tox", ".nox", ".eggs", ".env", "node_modules", "__pycache__"}
    | {".mypy_cache", ".pytest_cache", ".ruff_cache", ".hypothesis"}
)
_LARGE_FILE = MB
_LARGE_FOLDER = 4 * MB
_MANY_FILES = 300
_DATA_COPIED = 64 * MB
_MOST_FILES = 50_000


def copy_project(layout: Layout, copy: Path, python: Path) -> list[Path]:
    """Fill `copy`, and return the originals that it links to, which tests may then read."""
    copier = _Copier(layout.root, python)
    try:
        copier.folder(layout.root, copy)
        if layout.outsider:
            (copy / OUTSIDE).mkdir(exist_ok=True)
            for file in (layout.outsider, layout.outsider.with_name("conftest.py")):
                if file.is_file() and not file.is_symlink():
                    shutil.copy2(file, copy / OUTSIDE)
    except OSError as error:
        raise InputError(
            f"Cannot copy {error.filename or layout.root}: {error.strerror}."
        ) from None
    return copier.linked


class _Copier:
    def __init__(self, root: Path, python: Path) -> None:
        self.linked: list[Path] = []
        self._root, self._python = root, python
        self._files = self._data = 0

    def folder(self, source: Path, copy: Path) -> None:
        copy.mkdir(parents=True, exist_ok=True)
        for path in sorted(source.iterdir()):
            if path.name in _LEFT_OUT or path.name.startswith(".env.") or _hides_source(path):
                continue
            if is_environment(path):
                if self._python.is_relative_to(path):  # a command may name it
                    (copy / path.name).symlink_to(path)
            elif path.is_symlink():
                (copy / path.name).symlink_to(self._destination(path))
            elif os.access(path, os.R_OK):
                self._entry(path, copy / path.name)

    def _entry(self, path: Path, copy: Path) -> None:
        self._files += 1
        if self._files > _MOST_FILES:
            raise InputError(
                f"{self._root} holds more than {_MOST_FILES:,} files, too many to copy. "
                "Run Falsework in the folder of one package."
            )
        if path.is_dir():
            if _is_bulky_data(path):
                self._link(path, copy)
            else:
                self.folder(path, copy)
        elif path.is_file():
            size = 0 if path.suffix == ".py" else path.stat().st_size
            if size > _LARGE_FILE or (size and self._data > _DATA_COPIED):
                self._link(path, copy)
            else:
                self._data += size
                shutil.copy2(path, copy)

    def _link(self, path: Path, copy: Path) -> None:
        copy.symlink_to(path)
        self.linked.append(path)

    def _destination(self, link: Path) -> Path:
        """A link into the project leads into the copy. One out of it grants nothing."""
        real = Path(os.path.realpath(link))
        inside = real.is_relative_to(self._root)
        return Path(os.path.relpath(real, link.parent)) if inside else real


def _hides_source(path: Path) -> bool:
    """Python would import what mypyc or Cython made of a module, and never see a fix."""
    return path.suffix == ".so" and (path.parent / f"{path.name.partition('.')[0]}.py").is_file()


def _is_bulky_data(folder: Path) -> bool:
    """Whether a folder is large and has no Python in it, as far as a short look can tell."""
    size = files = 0
    for parent, _, names in os.walk(folder):
        if any(name.endswith(".py") for name in names):
            return False
        files += len(names)
        if files > 10 * _MANY_FILES:
            return True
        size += sum(Path(parent, name).lstat().st_size for name in names)
    return files > _MANY_FILES or size > _LARGE_FOLDER
