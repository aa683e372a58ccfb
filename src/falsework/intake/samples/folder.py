"""Read a folder of tests: pairs such as `1.in` and `1.out`."""

import re
from collections.abc import Sequence
from pathlib import Path

from falsework.core.task import Case
from falsework.errors import InputError
from falsework.text.limits import FOLDER_BYTES, MOST_PAIRS, too_large
from falsework.text.source import read_data

_ANSWERS = (".out", ".ans", ".a")
_NAMED_INPUT = re.compile(r"(?<![a-z])in(put)?(?=s?(?![a-z]))")


def folder_samples(folder: Path) -> tuple[Case, ...]:
    """Return the tests in a folder and below it, under any of the usual judges' names."""
    inputs = [path for path in folder.rglob("*.in") if path.name[0] != "."]
    inputs = inputs or [path for path in folder.rglob("*.txt") if _NAMED_INPUT.match(path.name)]
    inputs = inputs or [path for path in folder.rglob("[0-9]*") if _is_polygon_test(path)]
    if not inputs:
        raise InputError(f"{folder} holds no tests. Put pairs such as 1.in and 1.out in it.")
    return read_pairs(inputs, folder)


def read_pairs(
    inputs: Sequence[Path], folder: Path, answer_suffixes: Sequence[str] = _ANSWERS
) -> tuple[Case, ...]:
    """Return a case for each input file and the answer beside it, named from `folder`."""
    if len(inputs) > MOST_PAIRS:
        raise InputError(f"{folder} holds {len(inputs)} tests; the most is {MOST_PAIRS}.")
    pairs = [
        (given, _answer_to(given, folder, answer_suffixes))
        for given in sorted(inputs, key=_naturally)
    ]
    files = [path for pair in pairs for path in pair if path.is_file()]
    if sum(path.stat().st_size for path in files) > FOLDER_BYTES:
        raise too_large(f"The folder {folder}", FOLDER_BYTES)
    return tuple(
        Case((read_data(given),), read_data(answer), str(given.relative_to(folder)))
        for given, answer in pairs
    )


def _is_polygon_test(path: Path) -> bool:
    return path.name.isdecimal() and path.with_suffix(".a").is_file()


def _answer_to(given: Path, folder: Path, suffixes: Sequence[str]) -> Path:
    """Return the answer's file: `1.out` for `1.in`, `output/output1.txt` for `input/input1.txt`."""
    renamed = folder / _NAMED_INPUT.sub(r"out\1", str(given.relative_to(folder)))
    for answer in (*map(given.with_suffix, suffixes), Path(f"{given}.a"), renamed):
        if answer != given and answer.is_file():
            return answer
    raise InputError(f"{given} has no answer. Put {renamed.name} beside it.")


def _naturally(path: Path) -> list[tuple[int, str]]:
    parts = re.split(r"([0-9]+)", str(path))
    return [(int(part), "") if at % 2 else (0, part) for at, part in enumerate(parts)]
