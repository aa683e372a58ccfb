"""Inputs that lie close to recorded calls, and so are likely to be valid too."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

from falsework.core.values import Args, Value, show
from falsework.workspace.project.objects import Built

_Path = tuple[int | str, ...]
"""The way from a call to one of its parts. All the items of a collection share one step."""

_WIDEST = 8
_OF_EACH_ARGUMENT = 40


class Neighbourhood:
    """A part of a call is changed a little, or to what another call has in the same place."""

    def __init__(self, calls: Sequence[Args], seed: int) -> None:
        self._rng = Random(seed)
        self._seen: dict[_Path, dict[str, Value]] = {}
        for call in calls:
            for at, value in enumerate(call):
                self._note(value, (at,))

    def adjacent(self, call: Args) -> Iterator[Args]:
        """Calls that differ in one argument. A fix that knows only `call` is wrong on some."""
        for at, value in enumerate(call):
            changes = list(self._changes(value, (at,)))
            for changed in self._rng.sample(changes, min(len(changes), _OF_EACH_ARGUMENT)):
                yield (*call[:at], changed, *call[at + 1 :])

    def wander(self, calls: Sequence[Args], count: int) -> Iterator[Args]:
        """Calls that are a few changes away."""
        for _ in range(count if calls and calls[0] else 0):
            call = self._rng.choice(calls)
            for _ in range(self._rng.choice((1, 2, 2, 3, 4))):
                at = self._rng.randrange(len(call))
                changed = self._rng.choice(list(self._changes(call[at], (at,))) or [call[at]])
                call = (*call[:at], changed, *call[at + 1 :])
            yield call

    def _note(self, value: Value, path: _Path) -> None:
        seen = self._seen.setdefault(path, {})
        if len(seen) < 50:
            seen[show(value, None)] = value
        if isinstance(value, Built):
            for at, part in enumerate(value.args):
                self._note(part, (*path, value.maker, at))
        elif isinstance(value, list | tuple | set | frozenset | dict):
            for item in value.values() if isinstance(value, dict) else value:
                self._note(item, (*path, "item"))

    def _changes(self, value: Value, path: _Path) -> Iterator[Value]:
        seen = list(self._seen.get(path, {}).values())
        yield from self._rng.sample(seen, min(len(seen), _WIDEST))
        match value:
            case bool():
                yield not value
            case int() | float():
                yield from _numbers(value, seen)
            case str() | bytes():
                yield from self._resized(value)
                yield from (value.upper(), value.lower(), value[::-1], value * 2)
            case list() | tuple():
                yield from self._sequences(value, path)
            case set() | frozenset():
                yield from (value - {item} for item in sorted(value, key=show)[:_WIDEST])
            case dict():
                for key in list(value)[:_WIDEST]:
                    yield {k: item for k, item in value.items() if k != key}
                    yield from (
                        value | {key: c} for c in self._changes(value[key], (*path, "item"))
                    )
            case Built():
                yield from self._rebuilt(value, path)

    def _sequences(self, value: list[Value] | tuple[Value, ...], path: _Path) -> Iterator[Value]:
        if isinstance(value, list):  # a tuple is more often a record, whose length is fixed
            yield from self._resized(value)
            yield from (value[::-1], value + value, *([tuple(value)] if len(path) == 1 else []))
        for at in self._rng.sample(range(len(value)), min(len(value), 4)):
            for changed in self._changes(value[at], (*path, "item")):
                if isinstance(value, list) or type(changed) is type(value[at]):
                    yield type(value)([*value[:at], changed, *value[at + 1 :]])

    def _resized(self, value: Value) -> Iterator[Value]:
        yield value[:0]
        for at in self._rng.sample(range(len(value)), min(len(value), 4)):
            yield value[:at] + value[at + 1 :]
            yield value[: at + 1] + value[at:]
            yield value[at:] + value[:at]

    def _rebuilt(self, value: Built, path: _Path) -> Iterator[Built]:
        for at, part in enumerate(value.args):
            changes = list(self._changes(part, (*path, value.maker, at)))
            if value.maker == "builtins:slice":
                changes += [None, -9, -2, -1, 0, 1, 2, 9]
            for changed in changes:
                yield replace(value, args=(*value.args[:at], changed, *value.args[at + 1 :]))


def smaller(call: Args) -> Iterator[Args]:
    """Calls with a shorter list or text in one argument."""
    for at, value in enumerate(call):
        if isinstance(value, list | str | bytes) and len(value) > 1:
            half = len(value) // 2
            cuts = [(0, half), (half, len(value)), *((n, n + 1) for n in range(len(value))[:10])]
            for start, stop in cuts:
                yield (*call[:at], value[:start] + value[stop:], *call[at + 1 :])  # type: ignore[operator]


def _numbers(value: float, seen: Sequence[Value]) -> Iterator[float]:
    """A sign that no recorded call has in this place is not tried."""
    if isinstance(value, float) and not math.isfinite(value):
        return
    known = [value, *(other for other in seen if type(other) in (int, float))]
    near: list[float] = [value + step for step in (1, -1, 2, -2, 3, 7, -7)]
    near += [-value, 2 * value, value // 2 if isinstance(value, int) else value / 2]
    if isinstance(value, float):
        near += [value * 10, value / 10, value * 1000, value / 1000]
    elif abs(value) >= 100:  # a small integer may be a count, and ten times more work
        near += [value * 10, value // 10, value * 1000, value // 1000]
    for number in near:
        if number > 0 or min(known) < 0 or (number == 0 and min(known) == 0):
            yield number
