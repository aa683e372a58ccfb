"""Answer checkers, for problems with many right answers. Each takes the answer first."""

import math
from collections import Counter
from itertools import groupby, pairwise

from falsework.core.values import Value
from falsework.inputs.traits import children, in_order

_ENOUGH_POINTS = 2000


def no_zero_pair(answer: Value, total: int) -> bool:
    positive = all(each > 0 and "0" not in str(each) for each in answer)
    return len(answer) == 2 and sum(answer) == total and positive


def balanced_search_tree(answer: Value, values: list[int]) -> bool:
    tree = list(answer)
    heights: dict[int | None, int] = {None: 0}
    for node, (left, right) in reversed(children(tree).items()):
        if abs(heights[left] - heights[right]) > 1:
            return False
        heights[node] = 1 + max(heights[left], heights[right])
    return [tree[node] for node in in_order(tree)] == values


def peak(answer: int, values: list[int]) -> bool:
    return 0 <= answer < len(values) and values[answer] == max(
        values[max(answer - 1, 0) : answer + 2]
    )


def inner_value(answer: int, values: list[int]) -> bool:
    return answer in (sorted(values)[1:-1] or [-1])


def has_these_neighbours(answer: Value, pairs: list[list[int]]) -> bool:
    return Counter(map(frozenset, pairwise(answer))) == Counter(map(frozenset, pairs))


def chains_every_pair(answer: Value, pairs: list[list[int]]) -> bool:
    chained = all(first[1] == second[0] for first, second in pairwise(answer))
    return chained and Counter(map(tuple, answer)) == Counter(map(tuple, pairs))


def no_item_is_an_average(answer: Value, values: list[int]) -> bool:
    steps = [second - first for first, second in pairwise(answer)]
    return sorted(answer) == sorted(values) and all(a != b for a, b in pairwise(steps))


def gray_code(answer: Value, bits: int) -> bool:
    cyclic = all((a ^ b).bit_count() == 1 for a, b in pairwise([*answer, 0]))
    return answer[0] == 0 and cyclic and sorted(answer) == [*range(2**bits)]


def groups_of_these_sizes(answer: Value, sizes: list[int]) -> bool:
    everyone = sorted(person for group in answer for person in group) == [*range(len(sizes))]
    return everyone and all({sizes[person] for person in g} == {len(g)} for g in answer)


def commonest_first(answer: str, text: str) -> bool:
    runs = [len(list(run)) for _, run in groupby(answer)]
    counts = Counter(text)
    return Counter(answer) == counts and runs == sorted(counts.values(), reverse=True)


def uniform_in_circle(answer: Value, names: list[str], calls: list[list[float]]) -> bool:
    """Return whether all points are inside, and many fill sixteen equal parts evenly."""
    radius, x_centre, y_centre = calls[0]
    parts: Counter[tuple[int, bool, bool]] = Counter()
    for x, y in answer[1:]:
        distance = math.hypot(x - x_centre, y - y_centre)
        if not distance <= radius + 1e-5:
            return False
        parts[min(3, int(4 * (distance / radius) ** 2)), x < x_centre, y < y_centre] += 1
    share = parts.total() / 16
    # With 15 degrees of freedom, a fair program exceeds 80 once in ten billion times.
    misfit = sum((count - share) ** 2 for count in parts.values()) + (16 - len(parts)) * share**2
    return len(answer) == len(names) and (parts.total() < _ENOUGH_POINTS or misfit < 80 * share)
