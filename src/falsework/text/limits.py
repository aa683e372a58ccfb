"""How much a user may bring. docs/limits.md lists the same figures."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain

from falsework.core.values import Value
from falsework.errors import InputError

SOURCE_BYTES = 1_000_000
TEXT_BYTES = 20_000_000
PAGE_BYTES = 5_000_000
SETTINGS_BYTES = 1_000_000
"""A problem package's YAML and XML files."""
FOLDER_BYTES = 500_000_000
MOST_PAIRS = 5000
MOST_TESTS = 100_000
DEEPEST = 100
"""Brackets within brackets, in a value. The harnesses report results to this depth."""
MOST_DIGITS = 100_000

_CONTAINERS = (list, tuple, set, frozenset, dict)
_DIGIT_LIMIT = threading.RLock()


def too_large(subject: str, limit: int) -> InputError:
    """Return the error for a file or text of more than `limit` bytes."""
    return InputError(
        f"{subject} is too large: the limit is {limit // 10**6} MB. "
        "Put the part that matters in a file of its own."
    )


def too_deep(place: str) -> InputError:
    """Return the error for a value that is nested more than `DEEPEST` deep."""
    return InputError(f"{place}: a value is nested over {DEEPEST} deep. Use a smaller one.")


def too_nested(subject: str) -> InputError:
    """Return the error for code that is nested too deeply to parse."""
    return InputError(
        f"{subject} is nested too deeply to read. Break its longest expression or chain into parts."
    )


def check_count(count: int, file: str) -> None:
    """Raise `InputError` if a file holds more than `MOST_TESTS` tests."""
    if count > MOST_TESTS:
        raise InputError(f"{file} holds over {MOST_TESTS:,} tests. Keep those that matter.")


def is_too_deep(*values: Value) -> bool:
    """Return whether any value is nested more than `DEEPEST` deep."""
    level = list(values)
    for _ in range(DEEPEST + 1):
        level = [value for value in level if isinstance(value, _CONTAINERS)]
        if not level:
            return False
        dict_values = [value.values() for value in level if isinstance(value, dict)]
        level = list(chain(*level, *dict_values))
    return True


@contextmanager
def long_integers() -> Iterator[None]:
    """Let Python read integers of up to `MOST_DIGITS` digits, within the block.

    Its parsers stop at 4,300 digits, which 2000! passes. The setting is process-wide.
    """
    with _DIGIT_LIMIT:
        usual = sys.get_int_max_str_digits()
        sys.set_int_max_str_digits(usual and max(usual, MOST_DIGITS))
        try:
            yield
        finally:
            sys.set_int_max_str_digits(usual)
