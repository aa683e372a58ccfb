"""Problems whose solution in the dataset is wrong, each with a right one.

No test expects a wrong answer: an input is kept only where the two agree. LeetCode accepted the
wrong solution, so it has none of the other inputs, and accepts its copies too.
"""

from bisect import bisect_left
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from string import ascii_lowercase, digits

from falsework.values import Args, Value


@dataclass(frozen=True)
class Erratum:
    answer: Callable[..., Value]
    """Ours, so it runs outside the sandbox, and serves every language."""
    proof: Args
    """An input on which the dataset's Python solution is wrong."""
    right: Value


def _stone_moves(stones: list[int]) -> list[int]:
    row, count = sorted(stones), len(stones)
    gaps = (row[-1] - row[1] + 2 - count, row[-2] - row[0] + 2 - count)
    if 0 in gaps:  # all but one end stone are packed, and that one may not land at an end
        return [min(2, max(gaps)), max(gaps)]
    packed = max(bisect_left(row, first + count) - at for at, first in enumerate(row))
    return [count - packed, max(gaps)]


def _sortable_into(source: str, target: str) -> bool:
    """A digit can move left past larger digits only."""
    waiting = [deque(at for at, each in enumerate(source) if each == digit) for digit in digits]
    for digit in map(int, target):
        if not waiting[digit] or any(q and q[0] < waiting[digit][0] for q in waiting[:digit]):
            return False
        waiting[digit].popleft()
    return True


def _in_alien_order(words: list[str], order: str) -> bool:
    return words == sorted(words, key=lambda word: list(map(order.index, word)))


def _magic_squares(grid: list[list[int]]) -> int:
    def is_magic(cells: list[int]) -> bool:
        lines = [cells[0:3], cells[3:6], cells[6:9], cells[0::3], cells[1::3], cells[2::3]]
        lines += [cells[0::4], cells[2:7:2]]
        return sorted(cells) == [*range(1, 10)] and all(sum(line) == 15 for line in lines)

    return sum(
        is_magic([cell for row in grid[top : top + 3] for cell in row[left : left + 3]])
        for top in range(len(grid) - 2)
        for left in range(len(grid[0]) - 2)
    )


ERRATA: dict[str, Erratum] = {
    "magic-squares-in-grid": Erratum(_magic_squares, ([[1, 5, 9], [6, 7, 2], [8, 3, 4]],), 0),
    "verifying-an-alien-dictionary": Erratum(
        _in_alien_order, (["aab", "ab"], ascii_lowercase), True
    ),
    "check-if-string-is-transformable-with-substring-sort-operations": Erratum(
        _sortable_into, ("0111", "0101"), False
    ),
    "moving-stones-until-consecutive-ii": Erratum(_stone_moves, ([12, 13, 11, 7, 6, 10],), [2, 2]),
}
