"""How hard the user's tests are to pass by luck."""

import math
from collections.abc import Sequence

from falsework.core.task import Case, Test
from falsework.core.values import Value, show

_MOST_FROM_ONE = 4.0
_STRONG = 6.0
"""Two or three small numbers come to half of this, and edits often hit those by luck."""


def are_strong(tests: Sequence[Test]) -> bool:
    return strength(tests) >= _STRONG


def strength(tests: Sequence[Test]) -> float:
    """Roughly the negative logarithm of the chance that a wrong variant passes them all."""
    worths = []
    seen: dict[str, int] = {}
    for test in tests:
        if isinstance(test, Case):
            # A wrong program that gives one answer gives it again easily.
            answer = show(test.expected, 200)
            seen[answer] = seen.get(answer, 0) + 1
            worths.append(_surprise(test.expected) / seen[answer])
        else:
            worths.append(min(_MOST_FROM_ONE, 1.5 * max(1, test.source.count("assert"))))
    # Tests are far from independent, so each further one adds less.
    return sum(w / math.sqrt(rank) for rank, w in enumerate(sorted(worths, reverse=True), start=1))


def _surprise(value: Value) -> float:
    if value is None or isinstance(value, bool):
        return 0.8
    if isinstance(value, int | float):
        size = abs(value) if abs(value) < 1e6 else 1e6
        return min(_MOST_FROM_ONE, 1.0 + 0.6 * math.log1p(size) + (size != int(size)))
    if isinstance(value, str):
        words = value.split()
        if len(words) == 1 and words[0].lower() in ("yes", "no", "true", "false"):
            return 0.8
        if len(words) == 1 and words[0].isdecimal():
            return _surprise(int(words[0][:7]))
        return min(_MOST_FROM_ONE, 1.0 + 0.4 * len(value))
    if isinstance(value, list | tuple | set | frozenset | dict):
        return min(_MOST_FROM_ONE, 1.0 + 0.5 * sum(_surprise(item) for item in list(value)[:10]))
    return 2.0
