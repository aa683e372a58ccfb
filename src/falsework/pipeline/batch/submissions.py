"""Find the submissions among the files and folders that the user named."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from falsework.errors import InputError
from falsework.languages import LANGUAGES
from falsework.text import notebook

_BY_PRODUCTS = ("__MACOSX", "__pycache__", "node_modules")


@dataclass
class Submissions:
    files: list[Path] = field(default_factory=list)
    """Each gets a row, in this order."""
    refused: dict[Path, InputError] = field(default_factory=dict)
    """Those of the files that are not to be opened, and why."""
    left_out: list[Path] = field(default_factory=list)
    """Files in the folders that are no source files."""


def find_submissions(named: Sequence[Path], teachers: Iterable[Path]) -> Submissions:
    """Return the named files, and the source files at any depth of the named folders.

    `teachers` are the description, the tests, the reference and the like. They may lie among the
    submissions, and are none.
    """
    suffixes = {suffix for language in LANGUAGES.values() for suffix in language.suffixes}
    suffixes.add(notebook.SUFFIX)
    found, taken = Submissions(), set(map(_place, teachers))
    for path in named:
        in_folder = path.is_dir()
        for file in _files_in(path, taken) if in_folder else [path]:
            if _place(file) in taken:
                continue
            taken.add(_place(file))
            if in_folder and file.suffix.lower() not in suffixes:
                found.left_out.append(file)
                continue
            found.files.append(file)
            # An archive can hold a link to the teacher's solution, or to any other file.
            if in_folder and (file.is_symlink() or not file.is_file()):
                found.refused[file] = InputError(
                    f"{file} is a link or a special file, so it was not opened. "
                    "To check it all the same, name it by itself."
                )
    if not found.files:
        raise InputError(
            f"There are no submissions in {', '.join(map(str, named))}. "
            f"Their names must end in one of: {', '.join(sorted(suffixes))}."
        )
    return found


def _files_in(folder: Path, taken: set[Path]) -> Iterator[Path]:
    """Yield the files under a folder in natural order, without hidden ones and environments."""
    try:
        entries = sorted(folder.iterdir(), key=_natural_order)
    except OSError as error:
        raise InputError(f"The folder {folder} cannot be read: {error.strerror}.") from None
    for entry in entries:
        if entry.name.startswith(".") or entry.name in _BY_PRODUCTS:
            continue
        if entry.is_symlink() or not entry.is_dir():
            yield entry
        elif _place(entry) not in taken and not os.path.lexists(entry / "pyvenv.cfg"):
            yield from _files_in(entry, taken)


def _place(path: Path) -> Path:
    """Return one spelling for all that name this entry of a folder. A link stays itself."""
    return Path(os.path.realpath(path.parent), path.name)


def _natural_order(path: Path) -> list[str]:
    """Return a sort key that puts `2.py` before `10.py`."""
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name.casefold()), path.name]
