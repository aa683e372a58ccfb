"""Matching two versions of a text, in time that grows in step with their length."""

import math
from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Sequence
from difflib import Match, SequenceMatcher

_SMALL = 250_000
"""Pairs of items. `difflib` gives the best matches, but its work grows with this product."""
_DEEPEST = 8
_RUN = 24
_UNIQUE = (False, 1)
"""The best rarity: the two texts' counts of an item do not differ, and are 1."""

_Block = tuple[int, int, int]


class Alignment(SequenceMatcher[str]):
    """`difflib`'s matcher, which for long texts sees only what lies between their rarest lines."""

    def __init__(self, old: Sequence[str], new: Sequence[str], *, autojunk: bool = False) -> None:
        self._old, self._new = old, new
        super().__init__(None, old, new, autojunk)

    def get_matching_blocks(self) -> list[Match]:
        if len(self._old) * len(self._new) <= _SMALL:
            return super().get_matching_blocks()
        joined: list[Match] = []
        for i, j, size in _blocks(self._old, self._new, _DEEPEST):
            if joined and (i - joined[-1].a, j - joined[-1].b) == (joined[-1].size,) * 2:
                joined[-1] = joined[-1]._replace(size=joined[-1].size + size)
            elif size:
                joined.append(Match(i, j, size))
        return [*joined, Match(len(self._old), len(self._new), 0)]


def common_ends(old: Sequence[str], new: Sequence[str]) -> tuple[int, int]:
    """Return how many items agree at the start, and how many more at the end."""
    shorter = min(len(old), len(new))
    head = next((n for n in range(shorter) if old[n] != new[n]), shorter)
    return head, next((n for n in range(shorter - head) if old[~n] != new[~n]), shorter - head)


def _blocks(old: Sequence[str], new: Sequence[str], depth: int) -> list[_Block]:
    head, tail = common_ends(old, new)
    inner = _between(old[head : len(old) - tail], new[head : len(new) - tail], depth)
    moved = [(head + i, head + j, size) for i, j, size in inner]
    return [(0, 0, head), *moved, (len(old) - tail, len(new) - tail, tail)]


def _between(old: Sequence[str], new: Sequence[str], depth: int) -> Sequence[_Block]:
    if not (old and new and depth):
        return []
    if len(old) * len(new) <= _SMALL:
        return SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
    anchors = _anchors(old, new)
    blocks: list[_Block] = []
    i = j = 0
    for a, b in [*anchors, (len(old), len(new))] if anchors else ():
        blocks += [(i + x, j + y, size) for x, y, size in _blocks(old[i:a], new[j:b], depth - 1)]
        blocks.append((a, b, int(a < len(old))))
        i, j = a + 1, b + 1
    return blocks


def _anchors(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """Return the most (old, new) places of the rarest shared items that do not cross."""
    rarity, pairs = _rarest_pairs(old, new)
    if pairs and rarity != _UNIQUE:
        _, pairs = min((rarity, pairs), _rarest_pairs(_runs(old), _runs(new)))
    return _rising(pairs)


def _runs(items: Sequence[str]) -> list[tuple[str, ...]]:
    return list(zip(*(items[start:] for start in range(_RUN)), strict=False))


def _rarest_pairs(
    old: Sequence[Hashable], new: Sequence[Hashable]
) -> tuple[tuple[bool, float], list[tuple[int, int]]]:
    """Return the rarity of the rarest shared items, and their positions paired in order."""
    ours, theirs = Counter(old), Counter(new)
    rarity = {item: (n != theirs[item], n) for item, n in ours.items() if item in theirs}
    rarest = min(rarity.values(), default=(True, math.inf))
    places: defaultdict[Hashable, deque[int]] = defaultdict(deque)
    for j, item in enumerate(new):
        if rarity.get(item) == rarest:
            places[item].append(j)
    return rarest, [(i, places[item].popleft()) for i, item in enumerate(old) if places.get(item)]


def _rising(pairs: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """Return a longest subsequence of the pairs whose second members rise."""
    tops: list[int] = []
    piles = []
    for _, j in pairs:
        pile = bisect_left(tops, j)
        tops[pile : pile + 1] = [j]
        piles.append(pile)
    chosen: list[tuple[int, int]] = []
    for pair, pile in zip(reversed(pairs), reversed(piles), strict=True):
        if pile == len(tops) - len(chosen) - 1:
            chosen.append(pair)
    return chosen[::-1]
