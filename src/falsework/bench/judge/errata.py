"""Problems whose solution in the dataset is wrong, each with a right one.

No test expects a wrong answer: an input is kept only where the two agree. LeetCode accepted the
wrong solution, so it has none of the other inputs, and accepts its copies too.
"""

from collections.abc import Callable
from dataclasses import dataclass
from string import ascii_lowercase

from falsework.bench.judge import corrections
from falsework.core.values import Args, Value


@dataclass(frozen=True)
class Erratum:
    answer: Callable[..., Value]
    """Ours, so it runs outside the sandbox."""
    proof: Args
    """An input on which the dataset's solution is wrong."""
    right: Value
    language: str = "python"
    """That of the wrong solution."""


ERRATA: dict[str, Erratum] = {
    "magic-squares-in-grid": Erratum(
        corrections.magic_squares, ([[1, 5, 9], [6, 7, 2], [8, 3, 4]],), 0
    ),
    "verifying-an-alien-dictionary": Erratum(
        corrections.in_alien_order, (["aab", "ab"], ascii_lowercase), True
    ),
    "check-if-string-is-transformable-with-substring-sort-operations": Erratum(
        corrections.sortable_into, ("0111", "0101"), False
    ),
    "moving-stones-until-consecutive-ii": Erratum(
        corrections.stone_moves, ([12, 13, 11, 7, 6, 10],), [2, 2]
    ),
    "find-the-string-with-lcp": Erratum(
        corrections.word_of_prefixes, ([[3, 1, 1], [1, 2, 0], [1, 0, 1]],), "", "cpp"
    ),
    "k-closest-points-to-origin": Erratum(
        corrections.closest_points, ([[10_000, 1], [10_000, 0]], 1), [[10_000, 0]], "cpp"
    ),
    "minimum-absolute-difference-between-elements-with-constraint": Erratum(
        corrections.least_distant_difference, ([3, 3, 1, 1], 2), 2, "cpp"
    ),
    "arithmetic-slices-ii-subsequence": Erratum(
        corrections.arithmetic_subsequences, ([1 - 2**31, 0, 2**31 - 1],), 1, "java"
    ),
    "maximum-ice-cream-bars": Erratum(
        corrections.affordable_count, ([100_000] * 30_000, 1), 0, "java"
    ),
    "sort-characters-by-frequency": Erratum(
        corrections.commonest_first, ("a" * 65_536,), "a" * 65_536, "java"
    ),
}
