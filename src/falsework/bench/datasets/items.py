"""What every dataset is read into."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

from falsework.errors import InputError

LANGUAGES = ("python", "cpp", "java")

Category: TypeAlias = Literal["syntax", "reference", "logic", "multiple"]


@dataclass(frozen=True)
class Item:
    """A buggy program. A strategy may see the fields down to `entry`, and none after it."""

    id: str
    slug: str
    """The problem, which several items may share."""
    language: str
    description: str
    """Statement, examples and constraints, as a user would paste them."""
    buggy_code: str
    visible_tests: str | None
    entry: str | None
    solution: str
    hidden_tests: str | None
    difficulty: str | None
    category: Category
    bug_types: tuple[str, ...]


@dataclass(frozen=True)
class Record:
    """A program that GPT-4 wrote for DebugBench's authors, and what LeetCode said of it."""

    item_id: str | None
    """The item that it fixes. None for a solution written from the description."""
    slug: str
    language: str
    code: str
    accepted: bool | None
    """None where LeetCode had not answered."""
    status: str
    """LeetCode's own words, such as `Wrong Answer`, or `STARTED` where there is no verdict."""
    tests_passed: int = 0
    """How many of LeetCode's tests it passed."""


def require_language(language: str) -> None:
    if language not in LANGUAGES:
        raise InputError(f"Unknown language {language!r}. Choose from: {', '.join(LANGUAGES)}.")


@contextmanager
def reading(file: Path) -> Iterator[str]:
    """Yield a data file's text, and turn whatever is wrong with it into one clear error."""
    try:
        yield file.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{file} cannot be read: {error.strerror}.") from None
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        cause = f"no {error}" if isinstance(error, KeyError) else error
        raise InputError(
            f"{file} is not in the dataset's format ({cause}). Get a fresh copy, or omit --data."
        ) from None
