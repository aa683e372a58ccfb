"""Change a number or a text a little, towards the edges and the constants of the changed code."""

import math
import re
from collections.abc import Callable, Sequence
from random import Random

from falsework.changes.hints import Hints, matching_text

_TOKEN = re.compile(r"[^\W\d_]+|\d+|\s+|.", re.DOTALL)
_ODD_TEXT = (*" \n\t-_.,:/\\'\"*!#%+0aAzé", "  ", "\r\n", "..", "//", "10", "ß", "日")
_ABOUT_NON_FINITE = frozenset({"isnan", "isinf", "isfinite", "inf", "nan", "OverflowError"})
_LARGEST = 10**120
_LONGEST = 1200


def other_integer(value: int, hints: Hints, rng: Random) -> int:
    near = rng.choice((-1, 0, 0, 1))
    constant = int(_constant(hints, rng))
    base = rng.choice((10, 10, 2, constant))
    options: list[Callable[[], int]] = [
        lambda: rng.choice((0, 0, 1, 1, 2, -1)),
        lambda: rng.randint(-3, 12),
        lambda: rng.randint(0, 6),
        lambda: value + rng.choice((-2, -1, -1, 1, 1, 2)),
        lambda: rng.choice((-value, 2 * value, value // 2, value * 10, value // 10)),
        lambda: constant + near,
        lambda: constant + near,
        lambda: (
            rng.choice((value * constant, value + constant, constant * rng.randint(2, 9))) + near
        ),
        lambda: base ** rng.choice((1, 2, 2, 3, 3, 4, 6, 9)) + near,
        lambda: round(value * rng.uniform(0, 2)),
    ]
    return _within(rng.choice(options)() if abs(value) < _LARGEST else near, value)


def other_float(value: float, hints: Hints, rng: Random) -> float:
    if not math.isfinite(value):
        return rng.choice((-value, 0.0, 1.5))
    constant = _constant(hints, rng)
    options: list[Callable[[], float]] = [
        lambda: rng.choice((0.0, 1.0, -1.0, 0.5, 1.5, 2.5, -0.5, 0.1)),
        lambda: round(rng.uniform(-2, 10), rng.randint(0, 3)),
        lambda: value + rng.choice((-1, -0.5, -0.001, 0.001, 0.5, 1)),
        lambda: value * rng.choice((-1, 2, 0.5, 10, 0.1, 1000, 0.001)),
        lambda: constant + rng.choice((0, 0, -0.5, -0.001, 0.001, 0.5)),
        lambda: other_integer(int(value), hints, rng) - rng.choice((0, 0, 0.5, 0.04)),
    ]
    if hints.words & _ABOUT_NON_FINITE or "inf" in hints.texts:
        options.append(lambda: rng.choice((math.inf, -math.inf, math.nan)))
    return float(rng.choice(options)())


def other_text(value: str, seen: Sequence[str], hints: Hints, rng: Random) -> str:
    """`seen` holds the texts that other calls have in this place."""
    tokens = _TOKEN.findall(value) if rng.random() < 0.7 else list(value)
    start = rng.choice((0, len(tokens), *[rng.randint(0, len(tokens))] * 3))
    end = min(len(tokens), start + rng.choice((1, 1, 1, 2, 3)))
    head, middle, tail = (
        "".join(part) for part in (tokens[:start], tokens[start:end], tokens[end:])
    )
    piece = _piece(seen or [value], hints, rng)
    options: list[Callable[[], str]] = [
        *[lambda: head + piece + middle + tail] * 4,
        *[lambda: head + piece + tail] * 3,
        lambda: head + tail,
        lambda: head + middle * rng.choice((2, 2, 3, other_length(hints, rng))) + tail,
        lambda: rng.choice((head, middle + tail, "", piece, piece)),
        lambda: rng.choice((head + middle.swapcase() + tail, value.upper(), value.title())),
        lambda: re.sub(r"\d{1,30}", lambda found: _renumbered(found[0], hints, rng), value),
        lambda: (value * _LONGEST)[: other_length(hints, rng)],
    ]
    return rng.choice(options)()[:_LONGEST]


def other_length(hints: Hints, rng: Random) -> int:
    """Return a length at or beside one of the code's constants."""
    length = int(abs(_constant(hints, rng))) + rng.choice((-1, 0, 1))
    return length if 0 <= length <= _LONGEST else rng.randint(0, 4)


def _piece(seen: Sequence[str], hints: Hints, rng: Random) -> str:
    chance = rng.random()
    if hints.patterns and chance < 0.2:
        return matching_text(rng.choice(hints.patterns), rng)
    if hints.texts and chance < 0.55:
        text = rng.choice(hints.texts)
        return text if rng.random() < 0.7 else rng.choice(_TOKEN.findall(text))
    tokens = _TOKEN.findall(rng.choice(seen))
    if tokens and chance < 0.75:
        start = rng.randrange(len(tokens))
        return "".join(tokens[start : start + rng.choice((1, 1, 2, 3, len(tokens)))])
    return rng.choice(_ODD_TEXT)


def _renumbered(digits: str, hints: Hints, rng: Random) -> str:
    return digits if rng.random() < 0.5 else str(abs(other_integer(int(digits), hints, rng)))


def _constant(hints: Hints, rng: Random) -> float:
    constant = rng.choice(hints.numbers) if hints.numbers else rng.choice((3, 10, 100))
    return constant if abs(constant) < _LARGEST else 1


def _within(number: int, fallback: int) -> int:
    return number if abs(number) < _LARGEST else fallback
