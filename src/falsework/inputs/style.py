"""Choose the sizes and ranges for one input. Its arguments share them, so values coincide."""

import math
from dataclasses import dataclass
from random import Random
from typing import Literal, TypeAlias

Reach: TypeAlias = Literal["lowest", "narrow", "small", "wide", "bounds", "highest"]

_REACHES: dict[Reach, int] = {"small": 11, "narrow": 5, "wide": 3, "bounds": 1}
_LARGE_REACHES: tuple[Reach, ...] = ("wide", "narrow", "highest", "wide", "small", "bounds")
_PATTERNS = (*["random"] * 9, "ascending", "descending", "runs", "mirrored", "periodic")


@dataclass(frozen=True)
class Style:
    size: int
    """The greatest length of a sequence, unless a rule demands more."""
    reach: Reach = "small"
    spread: int = 5
    """How far small values lie from zero, or from the bound nearest to it."""
    ceiling: float = 10_000
    """The greatest lone number. Programs often loop that many times."""
    pattern: str = "random"
    cells: int = 150
    """About the most items in a nested sequence, all levels together."""
    large: bool = False
    outer_shares: tuple[float, ...] = (0.5, 0.5, 0.8, 1)
    """The powers of `cells` from which the number of rows of a large nested sequence is chosen."""
    distinct_rows: int = 0
    """If set, a far longer list of independent rows has so many, and then copies of them."""

    def window(self, low: float, high: float) -> tuple[float, float]:
        """Return the part of an allowed range from which values are drawn."""
        if self.reach in ("wide", "bounds", "highest"):
            top = high if high < math.inf else max(low, 0) + max(100, self.spread)
            bottom = low if low > -math.inf else min(high, 0) - max(100, self.spread)
            return (top, top) if self.reach == "highest" else (bottom, top)
        centre = min(max(0, low), high)
        spread = {"lowest": 0, "narrow": 1 + self.spread % 3}.get(self.reach, self.spread)
        return max(low, centre - spread), min(high, centre + spread)


def moderate(size: int, spread: int, rng: Random) -> Style:
    """Draw a style for an input of about `size` items."""
    return Style(
        size,
        reach=rng.choices(list(_REACHES), list(_REACHES.values()))[0],
        spread=spread * rng.choice((1, 1, 2, 2, 5)) + rng.randrange(3),
        ceiling=max(1000, size**4),
        pattern=rng.choice(_PATTERNS),
        cells=max(40, 5 * size),
    )


def large(turn: int, cells: int, rng: Random) -> Style:
    """Return a style for an input near the stated limits. Each `turn` gives another kind."""
    return Style(
        cells,
        reach=_LARGE_REACHES[turn % len(_LARGE_REACHES)],
        spread=rng.choice((10, 101, 1000)),
        ceiling=math.inf,
        pattern=("random", "random", "random", "ascending", "descending")[turn % 5],
        cells=cells,
        large=True,
    )
