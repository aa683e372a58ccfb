"""Right answers to the problems of the errata. Each takes a problem's arguments as plain data."""

from bisect import bisect_left, insort
from collections import Counter, deque
from itertools import accumulate, product
from string import ascii_lowercase, digits


def stone_moves(stones: list[int]) -> list[int]:
    row, count = sorted(stones), len(stones)
    gaps = (row[-1] - row[1] + 2 - count, row[-2] - row[0] + 2 - count)
    if 0 in gaps:  # all but one end stone are packed, and that one may not land at an end
        return [min(2, max(gaps)), max(gaps)]
    packed = max(bisect_left(row, first + count) - at for at, first in enumerate(row))
    return [count - packed, max(gaps)]


def sortable_into(source: str, target: str) -> bool:
    """Return whether sorting parts of `source` can give `target`.

    A digit can move left past larger digits only.
    """
    waiting = [deque(at for at, each in enumerate(source) if each == digit) for digit in digits]
    for digit in map(int, target):
        if not waiting[digit] or any(q and q[0] < waiting[digit][0] for q in waiting[:digit]):
            return False
        waiting[digit].popleft()
    return True


def in_alien_order(words: list[str], order: str) -> bool:
    return words == sorted(words, key=lambda word: list(map(order.index, word)))


def magic_squares(grid: list[list[int]]) -> int:
    def is_magic(cells: list[int]) -> bool:
        lines = [cells[0:3], cells[3:6], cells[6:9], cells[0::3], cells[1::3], cells[2::3]]
        lines += [cells[0::4], cells[2:7:2]]
        return sorted(cells) == [*range(1, 10)] and all(sum(line) == 15 for line in lines)

    return sum(
        is_magic([cell for row in grid[top : top + 3] for cell in row[left : left + 3]])
        for top in range(len(grid) - 2)
        for left in range(len(grid[0]) - 2)
    )


def closest_points(points: list[list[int]], k: int) -> list[list[int]]:
    return sorted(points, key=lambda point: point[0] ** 2 + point[1] ** 2)[:k]


def affordable_count(costs: list[int], coins: int) -> int:
    return sum(spent <= coins for spent in accumulate(sorted(costs)))


def arithmetic_subsequences(values: list[int]) -> int:
    ending: list[dict[int, int]] = []  # at each position, by step, those of two items or more
    total = 0
    for last in values:
        here: dict[int, int] = {}
        for earlier, there in zip(values, ending, strict=False):
            total += (longer := there.get(last - earlier, 0))
            here[last - earlier] = here.get(last - earlier, 0) + longer + 1
        ending.append(here)
    return total


def least_distant_difference(values: list[int], apart: int) -> int:
    seen: list[int] = []
    gaps = []
    for earlier, value in zip(values, values[apart:], strict=False):
        insort(seen, earlier)
        at = bisect_left(seen, value)
        gaps += [abs(value - near) for near in seen[max(at - 1, 0) : at + 1]]
    return min(gaps)


def word_of_prefixes(table: list[list[int]]) -> str:
    size = len(table)
    firsts = [next((at for at, common in enumerate(row) if common), 0) for row in table]
    letters = dict(zip(dict.fromkeys(firsts), ascii_lowercase, strict=False))
    for a, b in product(range(size), repeat=2):
        onward = table[a + 1][b + 1] if max(a, b) + 1 < size else 0
        if firsts[a] not in letters or table[a][b] != (firsts[a] == firsts[b]) * (1 + onward):
            return ""
    return "".join(letters[first] for first in firsts)


def commonest_first(text: str) -> str:
    return "".join(letter * count for letter, count in Counter(text).most_common())
