"""Rules for arrays: promises about their items, and answers that chance seldom reaches."""

import math
from collections import Counter
from itertools import accumulate
from random import Random

from falsework.bench.judge.rules.rule import Rule
from falsework.core.values import Args


def _shuffled(rng: Random, items: list[int]) -> list[int]:
    return rng.sample(items, len(items))


def _nudged(rng: Random, items: list[int]) -> list[int]:
    """Return the items in any order, sometimes with one of them off by one."""
    items = _shuffled(rng, items)
    items[0] += rng.random() < 0.3
    return items


def one_closest_sum(values: list[int], target: int) -> bool:
    one = two = three = 0  # sets of sums, as bits, with 1000 added to each value
    for shift in (value + 1000 for value in values):
        one, two, three = one | 1 << shift, two | one << shift, three | two << shift
    gaps = [abs(at - 3000 - target) for at, bit in enumerate(f"{three:b}"[::-1]) if bit == "1"]
    return gaps.count(min(gaps)) == 1


def at_most_one_start(gas: list[int], cost: list[int]) -> bool:
    """Return whether at most one station can begin a whole circuit.

    Any station where the tank is lowest can, and so can one that fuel to spare makes up for.
    """
    tank = [0, *accumulate(gained - spent for gained, spent in zip(gas, cost, strict=True))]
    before, after = list(accumulate(tank, min)), list(accumulate(tank[::-1], min))[::-1]
    return sum(tank[at] <= min(after[at], before[at] + tank[-1]) for at in range(len(gas))) <= 1


def circuit(rng: Random, size: int) -> Args:
    gas = rng.choices(range(rng.choice((6, 10_000))), k=size)
    return gas, _nudged(rng, gas)


def one_pair_adds_up(values: list[int], target: int) -> bool:
    counts = Counter(values)
    return sum(n * (counts[target - v] - (2 * v == target)) for v, n in counts.items()) == 2


def sorted_with_one_pair(rng: Random, size: int) -> Args:
    """Draw multiples of three, and two numbers that alone can add up to the target."""
    reach = min(size, 160)
    pair = [3 * rng.randint(-reach, reach) + 1 for _ in range(2)]
    others = rng.choices(range(-3 * reach, 3 * reach + 1, 3), k=min(size, 29_000))
    return sorted(others + pair), sum(pair)


def clear_kth_distance(points: list[list[int]], k: int) -> bool:
    distances = sorted(x * x + y * y for x, y in points)
    return distances[k - 1] not in distances[k : k + 1]


def products_fit(values: list[int]) -> bool:
    return math.prod(abs(value) for value in values if abs(value) > 1) < 2**31


def mostly_ones(rng: Random, size: int) -> Args:
    factors = rng.choices(range(-30, 31), k=min(size, 6))
    return (_shuffled(rng, factors + rng.choices((1, -1), k=max(1, size - 6))),)


def one_duplicate(rng: Random, size: int) -> Args:
    repeated, *others = rng.sample(range(1, size + 1), rng.choice((size, rng.randint(1, size))))
    return (_shuffled(rng, others + [repeated] * (size + 1 - len(others))),)


def one_single(rng: Random, size: int) -> Args:
    reach = min(rng.choice((size, 30_000)), 30_000)
    values = rng.sample(range(-reach, reach + 1), min(size, 15_000))
    return (_shuffled(rng, values + values[1:]),)


def half_one_value(rng: Random, size: int) -> Args:
    half = min(size + 1, 5000)
    repeated, *others = rng.sample(range(rng.choice((half + 1, 10_001))), half + 1)
    return (_shuffled(rng, others + [repeated] * half),)


def _repeats(values: list[int]) -> list[int]:
    """Return the count of each value that occurs more than once."""
    return [count for count in Counter(values).values() if count > 1]


def groups_fill_up(sizes: list[int]) -> bool:
    return all(count % size == 0 for size, count in Counter(sizes).items())


def whole_groups(rng: Random, size: int) -> Args:
    sizes = rng.choices(range(1, rng.randint(2, min(size + 1, 20))), k=1 + min(size, 48) // 2)
    return (_shuffled(rng, [each for each in sizes for _ in range(each)]),)


def runs_of_one_length(rng: Random, size: int) -> Args:
    length = rng.randint(1, 5)
    starts = rng.choices(range(1, size + 2), k=1 + size // 6)
    return _nudged(rng, [start + step for start in starts for step in range(length)]), length


def runs_of_any_length(rng: Random, size: int) -> Args:
    starts = rng.choices(range(-3, min(size, 900)), k=1 + min(size, 6000) // 4)
    runs = (range(start, start + rng.choice((2, 3, 3, 3, 4, 5))) for start in starts)
    return (sorted(value for run in runs for value in run),)


def pairs_of_one_sum(rng: Random, size: int) -> Args:
    total = rng.randint(2, rng.choice((9, 1000)))
    halves = rng.choices(range(1, total), k=1 + size // 3)
    return (_nudged(rng, halves + [total - half for half in halves]),)


def progression(rng: Random, size: int) -> Args:
    first, step = rng.randint(-50, 50), rng.choice((0, 1, 2, 7, 900))
    return (_nudged(rng, [first + at * step for at in range(min(size + 1, 1000))]),)


def near_perfect_number(rng: Random, _: int) -> Args:
    """Draw a number of Euclid's form, which is perfect or looks as if it were."""
    power = rng.randint(2, 13)
    return (2 ** (power - 1) * (2**power - 1),)


RULES = {
    "3sum-closest": Rule(valid=one_closest_sum),
    "can-make-arithmetic-progression-from-sequence": Rule(draw=progression),
    "combination-sum": Rule(admits=lambda found: len(found) < 150),
    "combinations": Rule(valid=lambda n, k: math.comb(n, k) <= 2000),
    "divide-array-in-sets-of-k-consecutive-numbers": Rule(draw=runs_of_one_length),
    "divide-players-into-teams-of-equal-skill": Rule(draw=pairs_of_one_sum),
    "find-the-duplicate-number": Rule(
        valid=lambda values: len(_repeats(values)) == 1, draw=one_duplicate
    ),
    "gas-station": Rule(valid=at_most_one_start, draw=circuit),
    "k-closest-points-to-origin": Rule(valid=clear_kth_distance),
    "merge-two-2d-arrays-by-summing-values": Rule(
        also="1 <= nums2[i][j] <= 1000\nnums1 and nums2 are sorted\n"
        "nums1[i][0] is unique\nnums2[i][0] is unique"
    ),
    "n-repeated-element-in-size-2n-array": Rule(
        valid=lambda values: _repeats(values) == [len(values) // 2], draw=half_one_value
    ),
    "perfect-number": Rule(draw=near_perfect_number),
    "product-of-array-except-self": Rule(valid=products_fit, draw=mostly_ones),
    "single-number": Rule(
        valid=lambda values: _repeats(values) == [2] * (len(values) // 2) and len(values) % 2 == 1,
        draw=one_single,
    ),
    "split-array-into-consecutive-subsequences": Rule(draw=runs_of_any_length),
    "two-sum-ii-input-array-is-sorted": Rule(valid=one_pair_adds_up, draw=sorted_with_one_pair),
}
