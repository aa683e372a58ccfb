"""Intervals and tests for items that come in clusters: one problem's items pass or fail together.

Nothing here draws random numbers, so the same run always gives the same report.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv

ALPHA = 0.05

_Column: TypeAlias = NDArray[np.float64]


@dataclass(frozen=True)
class Rate:
    """A share of items, with its 95% interval, all from 0 to 1."""

    value: float
    low: float
    high: float
    passed: int
    items: int
    problems: int


@dataclass(frozen=True)
class Difference:
    """How much more often one method passes than another on the same items, from -1 to 1."""

    value: float
    low: float
    high: float
    wins: int
    losses: int
    items: int
    problems: int
    p: float


def rate(outcomes: Iterable[tuple[str, bool]]) -> Rate | None:
    """Return the pass rate of (problem, passed) pairs, or None if there are none."""
    passes, sizes = _by_problem(outcomes)
    if not sizes.size:
        return None
    passed, items = int(passes.sum()), int(sizes.sum())
    return Rate(passed / items, *_interval(passes, sizes), passed, items, sizes.size)


def difference(pairs: Sequence[tuple[str, bool, bool]]) -> Difference | None:
    """Compare (problem, first passed, second passed) triples; None if there are none."""
    if not pairs:
        return None
    leads, sizes = _by_problem((problem, int(a) - int(b)) for problem, a, b in pairs)
    wins = sum(first > second for _, first, second in pairs)
    losses = sum(first < second for _, first, second in pairs)
    # A loss, a tie and a win score 0, 1/2 and 1, which makes the lead a share like any other.
    low, high = (2 * end - 1 for end in _interval((leads + sizes) / 2, sizes))
    value = (wins - losses) / len(pairs)
    return Difference(value, low, high, wins, losses, len(pairs), sizes.size, _sign_flip_p(leads))


def holm(p_values: Sequence[float]) -> list[float]:
    """Return the p-values, raised so that the chance of any false finding is bounded."""
    adjusted = [1.0] * len(p_values)
    highest = 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, (len(p_values) - rank) * p_values[index])
        adjusted[index] = min(1.0, highest)
    return adjusted


def _by_problem(scores: Iterable[tuple[str, int]]) -> tuple[_Column, _Column]:
    """Return each problem's total score, and its number of items."""
    grouped: defaultdict[str, list[int]] = defaultdict(list)
    for problem, score in scores:
        grouped[problem].append(score)
    ordered = [grouped[problem] for problem in sorted(grouped)]
    return np.array([*map(sum, ordered)], float), np.array([*map(len, ordered)], float)


def _interval(scores: _Column, sizes: _Column) -> tuple[float, float]:
    return _lower_bound(scores, sizes), 1 - _lower_bound(sizes - scores, sizes)


def _lower_bound(scores: _Column, sizes: _Column) -> float:
    """Return Clopper and Pearson's lower bound, carried over to clusters.

    One imagined problem that fails throughout joins the real ones, and a beta distribution is
    fitted to the mean and variance of their Bayesian bootstrap. Without that problem, the interval
    would have no width at 100%, or whenever a few problems happened to agree.
    """
    if not scores.any():
        return 0.0
    typical_size = (sizes**2).sum() / sizes.sum()
    scores, sizes = np.append(scores, 0.0), np.append(sizes, typical_size)
    mean = scores.sum() / sizes.sum()
    spread = ((scores - mean * sizes) ** 2).sum() / sizes.sum() ** 2
    variance = spread * sizes.size / (sizes.size + 1)
    weight = mean * (1 - mean) / variance - 1
    return float(betaincinv(mean * weight, (1 - mean) * weight, ALPHA / 2))


def _sign_flip_p(leads: _Column) -> float:
    """Return the exact chance of so large a lead, if each problem's could have gone either way."""
    chances = np.ones(1)  # by the sum of the leads that go to the first method
    for lead in np.abs(leads[leads != 0]).astype(int):
        chances = (np.pad(chances, (0, lead)) + np.pad(chances, (lead, 0))) / 2
    totals = 2 * np.arange(chances.size) - (chances.size - 1)
    return min(1.0, float(chances[np.abs(totals) >= abs(leads.sum())].sum()))
