"""Choose the items of a run."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence

from falsework.bench.datasets import Item
from falsework.errors import InputError


def choose(items: Sequence[Item], ids: Sequence[str], limit: int | None, seed: int) -> list[Item]:
    """Return the named items or else all, cut down to `limit`, in the dataset's order."""
    if not items:
        raise InputError("The dataset holds no items in this language. Check --data.")
    known, named = {item.id for item in items}, set(ids)
    if unknown := [name for name in ids if name not in known]:
        raise InputError(f"There is no item {unknown[0]!r}. Ids look like {items[0].id!r}.")
    if limit is not None and limit < 1:
        raise InputError(f"--limit must be 1 or more, not {limit}.")
    items = [item for item in items if not named or item.id in named]
    return items if limit is None or limit >= len(items) else _sample(items, limit, seed)


def _sample(items: Sequence[Item], size: int, seed: int) -> list[Item]:
    """Return a sample that is stratified by category and difficulty.

    The draws are evenly spaced over the items sorted by stratum. So each stratum gets its share to
    within one item, and every item has the same chance.
    """
    strata: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for item in items:
        strata[item.category, item.difficulty or ""].append(item.id)
    ordered = [
        name
        for stratum in sorted(strata)
        for name in sorted(strata[stratum], key=lambda name: _draw(seed, name))
    ]
    start = _draw(seed, "") % len(ordered)
    chosen = {ordered[(start + n * len(ordered)) // size] for n in range(size)}
    return [item for item in items if item.id in chosen]


def _draw(seed: int, name: str) -> int:
    """Return a number that looks random. Unlike `random`'s, it is the same in every Python."""
    return int.from_bytes(hashlib.sha256(ascii((seed, name)).encode()).digest())
