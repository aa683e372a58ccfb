"""The places where two versions of a file differ, and how to undo one of them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import product

from falsework.text.align import Alignment

_ALIKE = 0.6
_MOST_PAIRS = 2500
_SMALL = 40
_LONGEST_RUN = 8
_FEW_HUNKS = 8


@dataclass(frozen=True)
class Hunk:
    """Lines `old` of the original became lines `new`. Both count from 0."""

    old: range
    new: range

    def undone(self, original: list[str], lines: list[str]) -> list[str]:
        """Return `lines` with this hunk put back as the original has it."""
        restored = original[self.old.start : self.old.stop]
        return [*lines[: self.new.start], *restored, *lines[self.new.stop :]]


def hunks(original: list[str], lines: list[str]) -> list[Hunk]:
    """Return the runs of lines that differ, in order."""
    return [
        Hunk(range(i1, i2), range(j1, j2))
        for tag, i1, i2, j1, j2 in Alignment(original, lines).get_opcodes()
        if tag != "equal"
    ]


def pieces(original: list[str], lines: list[str]) -> Iterator[Hunk]:
    """Yield each hunk whole, then in parts: one hunk often holds the fix and a needless edit."""
    for hunk in hunks(original, lines):
        yield hunk
        if len(hunk.old) + len(hunk.new) > 1:
            yield from (part for part in _parts(hunk, original, lines) if part != hunk)


def _parts(hunk: Hunk, original: list[str], lines: list[str]) -> Iterator[Hunk]:
    """Yield each pair of like lines, and the lines between the pairs, together and singly."""
    i, j = hunk.old.start, hunk.new.start
    for old, new in [*paired(hunk, original, lines), (hunk.old.stop, hunk.new.stop)]:
        if i < old or j < new:
            yield Hunk(range(i, old), range(j, new))
            yield from (Hunk(range(k, k + 1), range(j, j)) for k in range(i, old))
            yield from (Hunk(range(i, i), range(k, k + 1)) for k in range(j, new))
        if old < hunk.old.stop:
            yield Hunk(range(old, old + 1), range(new, new + 1))
        i, j = old + 1, new + 1
    if len(hunk.old) * len(hunk.new) <= _SMALL:
        yield from _respellings(hunk, original, lines)


def _respellings(hunk: Hunk, original: list[str], lines: list[str]) -> Iterator[Hunk]:
    """Yield each old line with each run of new lines that reads much like it."""
    for i, start in product(hunk.old, hunk.new):
        for stop in range(start + 1, min(start + _LONGEST_RUN, hunk.new.stop) + 1):
            old = "".join(original[i].split())
            new = "".join(" ".join(lines[start:stop]).split())
            if old and SequenceMatcher(None, old, new).ratio() >= _ALIKE:
                yield Hunk(range(i, i + 1), range(start, stop))


def paired(hunk: Hunk, original: list[str], lines: list[str]) -> list[tuple[int, int]]:
    """Return the (old, new) lines of a hunk that are edits of one another, in order."""
    if len(hunk.old) * len(hunk.new) > _MOST_PAIRS:
        return []
    scored = [
        (SequenceMatcher(None, original[i].strip(), lines[j].strip()).ratio(), i, j)
        for i in hunk.old
        for j in hunk.new
        if original[i].strip() and lines[j].strip()
    ]
    pairs: list[tuple[int, int]] = []
    for score, i, j in sorted(scored, key=lambda found: -found[0]):
        if score >= _ALIKE and all((i - a) * (j - b) > 0 for a, b in pairs):
            pairs.append((i, j))
    return sorted(pairs)


def undo_in_bulk(
    original: list[str], lines: list[str], allowed: Callable[[list[str]], bool]
) -> list[str]:
    """Return `lines` with groups of hunks undone where `allowed` accepts the result.

    Groups are found by halving, since each call of `allowed` costs the whole file.
    """
    found = hunks(original, lines)
    waiting = [found] if len(found) > _FEW_HUNKS else []
    while waiting:
        group = waiting.pop()
        trial = list(lines)
        for hunk in reversed(group):  # the last first, so that the places of the others hold
            trial[hunk.new.start : hunk.new.stop] = original[hunk.old.start : hunk.old.stop]
        if allowed(trial):
            lines = trial
        elif len(group) > 1:
            waiting += [group[: len(group) // 2], group[len(group) // 2 :]]
    return lines


def undo_while(
    original: list[str], lines: list[str], allowed: Callable[[list[str]], bool]
) -> list[str]:
    """Return `lines` with every piece undone whose undoing `allowed` accepts."""
    refused: set[tuple[range, tuple[str, ...]]] = set()
    for _ in range(len(original) + len(lines)):
        for piece in pieces(original, lines):
            key = (piece.old, tuple(lines[piece.new.start : piece.new.stop]))
            if key in refused:
                continue
            refused.add(key)
            trial = piece.undone(original, lines)
            if allowed(trial):
                lines = trial
                break
        else:
            break
    return lines


def places(original: str, fixed: str) -> tuple[int, ...]:
    """Return the lines of the original, counted from 1, that a fix changes or adds to."""
    positions: set[int] = set()
    for hunk in hunks(original.split("\n"), fixed.split("\n")):
        line_above = max(hunk.old.start - 1, 0)
        positions.update(hunk.old or [line_above])
    return tuple(position + 1 for position in sorted(positions))
