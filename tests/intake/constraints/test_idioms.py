import pytest

from falsework.core.signature import Signature
from tests.support.domains import INT, INTS, ROWS, STR, WORDS, domain, entry, listed, reading

XS, S, GRID, WS = entry(xs=INTS), entry(s=STR), entry(grid=ROWS), entry(ws=WORDS)
NEAR = "If near[x] contains y, then near[y] contains x."

CONDITIONS = [
    (listed("There is at least one 7 in grid."), GRID, ([[1, 7]],), ([[1, 2]],)),
    (listed("xs contains at most two 0s."), XS, ([0, 0, 1],), ([0, 0, 0],)),
    (
        listed("ws[i] consists of 'a', 'b' and '.'", "ws has exactly one of each 'a' and 'b'."),
        WS,
        (["a.", ".b"],),
        (["ab", ".b"],),
    ),
    (listed(NEAR), entry(near=ROWS), ([[1], [0], []],), ([[1], []],)),
    (listed("The graph is connected.", NEAR), entry(near=ROWS), ([[1], [0]],), ([[1], [0], []],)),
    (listed("grid[v] does not contain v."), GRID, ([[1], [0]],), ([[1], [1]],)),
    (listed("xs contains at least one duplicate."), XS, ([3, 3],), ([3, 4],)),
    (listed("s contains at least one word."), S, (" a",), ("  ",)),
    (listed("t is a subsequence of s."), entry(t=STR, s=STR), ("ac", "abc"), ("ca", "abc")),
    (listed("All the strings of ws have the same length."), WS, (["no", "on"],), (["n", "on"],)),
    (listed("s does not contain '#' or '\\\\'."), S, ("a-b",), ("a\\",)),
    (listed("xs is a permutation of [2, 4, 6]."), XS, ([6, 2, 4],), ([2, 4],)),
    (
        listed("1 <= n <= 30", "xs is a permutation of the integers in the range [1, n]."),
        entry(xs=INTS, n=INT),
        ([2, 1], 2),
        ([2, 3], 2),
    ),
    (
        "Each edges[i] = [a, b] joins two towns.\n"
        + listed("0 <= a, b <= 9", "There are no duplicate edges."),
        entry(edges=ROWS),
        ([[0, 1]],),
        ([[0, 1], [1, 0]],),
    ),
    (
        "Given two strings of the same length s and t, compare them.",
        entry(s=STR, t=STR),
        ("ab", "ba"),
        ("ab", "b"),
    ),
    (listed("sum(xs) is odd."), XS, ([1, 2],), ([1, 1],)),
    (listed("s has only lowercase letters."), S, ("a b",), ("A b",)),
    (listed("1 <= s <= 3"), S, ("abc",), ("abcd",)),
    (listed("rows == grid.length", "1 <= row <= 2"), GRID, ([[1]],), ([[1]] * 3,)),
    ("A mouse runs in an n*n grid.", GRID, ([[1]],), ([[1, 2]],)),
    ("Given some strings ws, each of equal length.", WS, (["a", "b"],), (["a", "bc"],)),
    (
        "Given a matrix grid that is sorted row-wise and column-wise, count.",
        GRID,
        ([[1, 3], [2, 4]],),
        ([[1, 5], [2, 4]],),
    ),
    (
        "The digits come in reverse.\n" + listed("0 <= xs[i] <= 9", "xs has no leading zeros."),
        XS,
        ([0, 1],),
        ([1, 0],),
    ),
    (
        listed("grid[i][j] is 0 or 1", "grid[i][i] == 1", "grid.length == grid[i].length"),
        GRID,
        ([[1, 0], [0, 1]],),
        ([[1, 1], [1, 0]],),
    ),
]


@pytest.mark.parametrize(("text", "signature", "good", "bad"), CONDITIONS)
def test_a_set_wording_tells_inputs_apart(text, signature, good, bad):
    assert reading(text, signature, good).unread == ()
    inputs = domain(text, signature, good)
    assert inputs.valid(good)
    assert not inputs.valid(bad)


@pytest.mark.parametrize(("text", "signature", "good", "_"), CONDITIONS)
def test_inputs_can_be_drawn_under_a_set_wording(text, signature, good, _):
    inputs = domain(text, signature, good)
    assert len(inputs.sample(25)) >= min(20, len(inputs.whole(20) or range(20)))


def test_a_rule_on_the_diagonal_leaves_the_other_cells_free():
    text = listed("grid[i][j] is 0 or 1", "grid[i][i] == 1", "grid.length == grid[i].length")
    assert any(len(grid) > 4 and 0 in grid[0] for (grid,) in domain(text, GRID).sample(30))


@pytest.mark.parametrize(
    "line", ["There is at least one 7 in xs if k is odd", "xs is a subsequence of nothing"]
)
def test_a_qualified_or_unknown_wording_is_not_half_read(line):
    constraints = reading(listed(line), entry(xs=INTS, k=INT))
    assert (constraints.unread, constraints.rules) == ((line,), ())


@pytest.mark.parametrize(
    ("opening", "example", "ragged"),
    [
        ("Add up the matrix.", [[1, 2], [3, 4]], False),
        ("Add up the matrix.", [[1, 2], [3]], True),
        ("Add up the jagged matrix.", [[1, 2], [3, 4]], True),
        ("Add up the lists.", [[1, 2], [3, 4]], True),
    ],
)
def test_a_matrix_has_rows_of_one_length_unless_shown_otherwise(opening, example, ragged):
    inputs = domain(f"{opening}\n" + listed("1 <= grid[i].length <= 9"), GRID, (example,))
    assert any(len(set(map(len, grid))) > 1 for (grid,) in inputs.sample(40)) == ragged


def test_a_range_of_calls_limits_them():
    counter = Signature("Tally", "design", methods=(entry("add", step=INT),))
    assert reading(listed("The number of calls is in the range [1, 40]."), counter).calls == 40
