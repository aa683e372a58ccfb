"""Make small random changes to an input, keeping the structure that no rule describes."""

from copy import deepcopy
from random import Random

from falsework.core.values import Args, Value


def mutated(args: Args, rng: Random) -> Args:
    """Return a copy with one to three small changes. It may be invalid."""
    changed = list(deepcopy(args))
    for _ in range(rng.choice((1, 1, 2, 3)) if args else 0):
        at = rng.randrange(len(changed))
        changed[at] = _changed(changed[at], rng)
    return tuple(changed)


def _changed(value: Value, rng: Random) -> Value:
    if isinstance(value, bool):
        return not value
    if isinstance(value, int | float):
        return value + rng.choice((-2, -1, -1, 1, 1, 2))
    if isinstance(value, str):
        return "".join(_rearranged(list(value), rng))
    if isinstance(value, dict) and value:
        key = rng.choice(list(value))
        return value | {key: _changed(value[key], rng)}
    if not isinstance(value, list | tuple) or not value:
        return value
    items = list(value)
    if rng.random() < 0.5:
        at = rng.randrange(len(items))
        items[at] = _changed(items[at], rng)
        return type(value)(items)
    return type(value)(_rearranged(items, rng))


def _rearranged(items: list[Value], rng: Random) -> list[Value]:
    """Delete, repeat, overwrite or swap an item, or reverse them all."""
    if not items:
        return items
    here, there = rng.randrange(len(items)), rng.randrange(len(items))
    way = rng.randrange(5)
    if way == 0:
        del items[here]
    elif way == 1:
        items.insert(here, deepcopy(items[there]))
    elif way == 2:
        items[here] = deepcopy(items[there])
    elif way == 3:
        items[here], items[there] = items[there], items[here]
    else:
        items.reverse()
    return items
