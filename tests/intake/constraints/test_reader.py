import pytest
from hypothesis import given
from hypothesis import strategies as st

from falsework.core.signature import Signature
from tests.support.domains import (
    ANY,
    INT,
    INTS,
    ROWS,
    STR,
    TREE,
    WORDS,
    domain,
    entry,
    listed,
    reading,
)

N, XS, S = entry(n=INT), entry(xs=INTS), entry(s=STR)
XS_K, GRID, ROOT = entry(xs=INTS, k=INT), entry(grid=ROWS), entry(root=TREE)
S_T = entry(s=STR, t=STR)
GRAPH = entry(n=INT, links=ROWS)
LINKS = "There are n towns, and links[i] = [ai, bi] joins two of them.\n"


@pytest.mark.parametrize(
    "bound",
    ["105", "10^5", "10⁵", "1e5", "10**5", "100,000", "10<sup>5</sup>", "$10^{5}$", "10 * 104"],
)
def test_a_power_reads_the_same_however_it_is_written(bound):
    numbers = domain(listed(f"- `1\u00a0≤ n &lt;= {bound}`"), N)
    assert [numbers.valid((n,)) for n in (0, 1, 100_000, 100_001)] == [False, True, True, False]


def test_105_is_itself_where_other_powers_are_written_out():
    both = domain(listed("1 <= k <= 105", "0 <= xs[i] <= 10^4"), XS_K)
    assert both.valid(([1], 105))
    assert not both.valid(([1], 106))


@pytest.mark.parametrize(
    ("text", "signature", "good", "bad"),
    [
        (listed("-231 <= n <= 231 - 1"), N, (2**31 - 1,), (2**31,)),
        (listed("|n| <= 5"), N, (-5,), (-6,)),
        (listed("1 <= k <= xs.length <= 9"), XS_K, ([4, 4], 2), ([4, 4], 3)),
        (listed("1 <= len(xs) <= 2, 0 <= k <= 3"), XS_K, ([4], 0), ([4], 4)),
        (listed("m == xs.length", "0 <= xs[i] < m"), XS, ([1, 0],), ([2, 0],)),
        (listed("xs.length == 2 * m", "1 <= m <= 2"), XS, ([1] * 4,), ([1] * 3,)),
        ("Given an array xs of length m.\n" + listed("m <= 2"), XS, ([1],), ([1] * 3,)),
        (listed("c == grid[i].length", "1 <= c <= 3"), GRID, ([[1], [2]],), ([[1], [2, 3]],)),
        ("You are given an m x m grid grid.", GRID, ([[1]],), ([[1, 2]],)),
        (listed("grid[i][j] is either 0 or 7."), GRID, ([[0, 7]],), ([[1]],)),
        (listed("xs[i] != i"), XS, ([1, 0],), ([1, 1],)),
        (listed("xs[i] < xs[i + 1]"), XS, ([1, 2],), ([1, 1],)),
        (listed("xs[i] != xs[i + 1] for all valid i."), XS, ([1, 2, 1],), ([1, 1],)),
        (listed("xs is sorted in non-increasing order."), XS, ([2, 2, 1],), ([1, 2],)),
        (listed("All the numbers in xs are distinct."), XS, ([1, 2],), ([2, 2],)),
        (listed("xs.length is odd."), XS, ([1],), ([1, 2],)),
        (listed("k occurs in xs."), XS_K, ([3], 3), ([3], 4)),
        (listed("The sum of xs[i] does not exceed 5."), XS, ([2, 3],), ([3, 3],)),
        (listed("s consists of uppercase letters and '#'."), S, ("A#",), ("a",)),
        (listed("s[i] is 'x' or 'y'."), S, ("xyx",), ("xz",)),
        (listed("s contains only digits and has no leading zeros."), S, ("10",), ("01",)),
        (listed("s has only digits and no leading zeros."), S, ("10",), ("01",)),
        (listed("s consists of lowercase letters ('a' to 'z')."), S, ("az",), ("A",)),
        (listed("s consists of characters from the set {'a', 'b'}."), S, ("ab",), ("c",)),
        (listed("xs has at least 2 elements."), XS, ([0, 0],), ([5],)),
        (listed("xs is sorted and k occurs in xs."), XS_K, ([1, 2], 2), ([1, 2], 3)),
        (listed("t has only digits, and it has an even length."), S_T, ("a", "12"), ("ab", "1")),
        (listed('ops[i] is "up" or "down".'), entry(ops=WORDS), (["up"],), (["pu"],)),
        (listed("t is an anagram of s."), entry(s=STR, t=STR), ("ab", "ba"), ("ab", "bb")),
        (LINKS + listed("0 <= ai < bi < n"), GRAPH, (2, [[0, 1]]), (2, [[1, 0]])),
        (LINKS + listed("links forms a tree."), GRAPH, (2, [[0, 1]]), (3, [[0, 1], [1, 0]])),
        (LINKS + listed("The graph is acyclic."), GRAPH, (2, [[0, 1]]), (2, [[0, 1], [1, 0]])),
        (listed("The number of nodes is in the range [1, 2]."), ROOT, ([1, None, 2],), ([],)),
        (listed("0 <= Node.val <= 3"), ROOT, ([1, None, 2],), ([1, None, 4],)),
        ("Given the root of a binary search tree, count.", ROOT, ([2, 1],), ([1, 2],)),
        ("Given a positive integer, count its divisors.", N, (1,), (0,)),
        ("Return the median of a non-empty list.", XS, ([1],), ([],)),
        ("Count up to n (2 <= n <= 7).", N, (2,), (8,)),
        ("Split it.\n\nArgs:\n    n (int): a non-negative integer", N, (0,), (-1,)),
        ("Find it. You may assume that xs is sorted.", XS, ([1, 2],), ([2, 1],)),
    ],
)
def test_a_stated_condition_tells_inputs_apart(text, signature, good, bad):
    assert reading(text, signature, good).unread == ()
    inputs = domain(text, signature, good)
    assert inputs.valid(good)
    assert not inputs.valid(bad)


def test_words_about_the_answer_do_not_bind_the_input():
    text = "Given a list xs, return a sorted list of the distinct positive numbers in it."
    assert reading(text, XS).rules == ()


def test_names_are_bound_through_the_examples():
    text = "Example:\nInput: cards = [1], turns = 1\nOutput: 1\n" + listed("turns <= cards.length")
    assert not domain(text, XS_K, ([1], 1)).valid(([1], 2))


def test_names_are_bound_by_position_without_examples():
    assert not domain(listed("1 <= turns <= cards.length"), XS_K).valid(([1], 2))


def test_an_untyped_parameter_is_read_by_its_examples():
    assert not domain(listed("1 <= xs <= 5"), entry(xs=ANY), ([1, 2],)).valid(([6],))


def test_a_reading_that_an_example_contradicts_is_dropped():
    text = listed("1 <= n <= 9")
    assert reading(text, N, (0,)).unread == ("1 <= n <= 9",)
    assert domain(text, N, (0,)).valid((0,))


@pytest.mark.parametrize(
    "line",
    [
        "xs is sorted except for one swap",
        "xs is not sorted",
        "The last digits of xs are distinct",
        "xs[i] is positive if k is even",
        "xs is sorted by k",
        "xs is a sorted binary array",
        "xs is a set of positive integers",
        "The total length of xs is at most 5 pairs",
        "xs[i]10^9",
        "1 <= unknown + other <= 4",
        "__import__('os').getcwd() <= k",
    ],
)
def test_what_is_not_understood_is_named_and_not_half_read(line):
    constraints = reading(listed(line), XS_K)
    assert (constraints.unread, constraints.rules) == ((line,), ())


def test_a_design_class_has_a_limit_on_calls_and_bounds_on_their_arguments():
    counter = Signature("Tally", "design", methods=(entry("add", step=INT),))
    inputs = domain(listed("1 <= step <= 3", "At most 2 calls will be made to add."), counter)
    assert inputs.valid((["Tally", "add"], [[], [3]]))
    assert not inputs.valid((["Tally", "add"], [[], [4]]))
    assert not inputs.valid((["Tally", *["add"] * 3], [[], [1], [1], [1]]))


PIECES = "xs k s [ ] ( ) i , <= == < 0 1 10 ^ / % - | .length sum len is in of sorted 'a' 1e999 and"


@given(st.lists(st.sampled_from(PIECES.split()), max_size=12))
def test_no_text_breaks_reading_or_loosens_another_condition(pieces):
    text = listed(" ".join(pieces), "2 <= k <= 4")
    inputs = domain(text, entry(xs=INTS, k=INT, s=STR), ([1], 3, "a"))
    drawn = inputs.sample(3)
    assert inputs.valid(([1], 3, "a"))
    assert drawn
    for xs, k, s in drawn:
        assert (type(xs), k in (2, 3, 4), type(s)) == (list, True, str)
