from collections import deque
from itertools import islice
from math import inf

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from falsework.core.signature import Parameter, Signature
from falsework.inputs.shrink import simpler_arguments, weight
from tests.support.domains import (
    ANY,
    INT,
    INTS,
    NARY,
    ROWS,
    STR,
    TREE,
    WORDS,
    domain,
    entry,
    listed,
)

TOWNS = domain(
    "Towns have sizes, and links[i] = [ai, bi] is a road.\n"
    + listed(
        "1 <= n <= 500",
        "sizes.length == n",
        "1 <= sizes[i] <= 50",
        "links.length == n - 1",
        "0 <= ai, bi < n",
        "links is a valid tree.",
    ),
    entry(n=INT, sizes=INTS, links=ROWS),
)
GRID = domain(
    listed(
        "m == grid.length",
        "n == grid[i].length",
        "1 <= m, n <= 300",
        "m * n <= 900",
        "grid[i][j] is 0 or 1.",
        "grid[m - 1][n - 1] == 0",
    ),
    entry(grid=ROWS),
)
PAIRED = domain(
    listed("1 <= k <= xs.length == ys.length <= 1000", "-109 <= xs[i], ys[i] <= 109"),
    entry(xs=INTS, ys=INTS, k=INT),
)
DOMAINS = {
    "tree of edges": TOWNS,
    "grid": GRID,
    "linked lengths": PAIRED,
    "own length": domain(listed("0 <= xs[i] < xs.length", "xs[i] != i"), entry(xs=INTS)),
    "search tree": domain("Given a binary search tree root.", entry(root=TREE)),
    "n-ary tree": domain("", entry(root=NARY)),
    "words": domain(
        listed("1 <= words[i].length <= 3", "All the strings of words are unique."),
        entry(words=WORDS),
    ),
    "brackets": domain(
        listed("s[i] is '(' or ')'.", "s is a balanced bracket sequence."), entry(s=STR)
    ),
    "dict": domain("", entry(stock=ANY), ({"fig": 2, "nut": 1},)),
    "design": domain(
        listed("1 <= size <= 9", "0 <= at < size", "At most 100 calls will be made."),
        Signature("Row", "design", (Parameter("size", INT),), methods=(entry("flip", at=INT),)),
    ),
}


def joins_towns(n, sizes, links):
    reached = {0}
    for _ in links:
        reached |= {end for link in links if reached & set(link) for end in link}
    counted = len(sizes) == len(links) + 1 == n <= 500
    return counted and reached == set(range(n)) and all(1 <= size <= 50 for size in sizes)


def is_grid(grid):
    cells = [cell for row in grid for cell in row]
    rectangular = len(set(map(len, grid))) == 1
    return rectangular and len(cells) <= 900 and set(cells) <= {0, 1} and cells[-1] == 0


def is_search_tree(root):
    gaps = deque([(-inf, inf)])
    for value in root:
        low, high = gaps.popleft()
        if value is not None:
            if not low <= value <= high:
                return False
            gaps += [(low, value), (value, high)]
    return True


def is_nary_tree(root):
    """Each None opens the children of a node that has come before it."""
    heads = [root[:end] for end in range(1, len(root) + 1)]
    return root[1:2] in ([], [None]) and all(2 * head.count(None) <= len(head) for head in heads)


def is_balanced(s):
    while "()" in s:
        s = s.replace("()", "")
    return not s


def flips_inside(names, calls):
    (size,), *flips = calls
    called = names == ["Row", *["flip"] * len(flips)] and len(flips) <= 100
    return called and 1 <= size <= 9 and all(0 <= at < size for (at,) in flips)


MEANT = {
    "tree of edges": joins_towns,
    "grid": is_grid,
    "linked lengths": lambda xs, ys, k: (
        1 <= k <= len(xs) == len(ys) <= 1000 and max(map(abs, xs + ys)) <= 10**9
    ),
    "own length": lambda xs: all(0 <= x < len(xs) and x != at for at, x in enumerate(xs)),
    "search tree": is_search_tree,
    "n-ary tree": is_nary_tree,
    "words": lambda words: (
        len(set(words)) == len(words) and all(1 <= len(word) <= 3 for word in words)
    ),
    "brackets": is_balanced,
    "dict": lambda stock: all((type(k), type(n)) == (str, int) for k, n in stock.items()),
    "design": flips_inside,
}
"""Each domain's description again, written without the rules under test."""


@pytest.mark.parametrize("name", DOMAINS)
@settings(max_examples=3)
@given(seed=st.integers(0, 10**6))
def test_drawn_and_shrunk_inputs_are_what_the_description_means(name, seed):
    inputs = DOMAINS[name]
    drawn = inputs.sample(25, seed)
    assert len(set(map(repr, drawn))) == 25
    largest = max(drawn, key=weight)
    shrunk = list(islice(inputs.smaller(largest), 30))
    assert max(map(weight, shrunk)) < weight(largest)
    assert [args for args in drawn + shrunk if not MEANT[name](*args)] == []


def shrink(inputs, args, fails):
    while smaller := next(filter(lambda each: fails(*each), inputs.smaller(args)), None):
        args = smaller
    return args


def test_a_seed_decides_the_sample():
    assert PAIRED.sample(30, 1) == PAIRED.sample(30, 1) != PAIRED.sample(30, 2)


def test_a_sample_begins_with_the_smallest_input_and_reaches_the_bounds():
    drawn = PAIRED.sample(100)
    assert drawn[0] == ([0], [0], 1)
    assert {-(10**9), 10**9} <= {x for xs, _, _ in drawn for x in xs}
    assert 8 <= max(len(xs) for xs, _, _ in drawn) <= 12


def test_grids_come_in_many_shapes():
    assert len({(len(grid), len(grid[0])) for (grid,) in GRID.sample(100)}) > 20


def test_a_target_often_occurs_and_often_does_not():
    drawn = domain(listed("0 <= xs[i], x <= 109"), entry(xs=INTS, x=INT)).sample(100)
    assert 20 < sum(x in xs for xs, x in drawn) < 80


def test_with_nothing_stated_inputs_stay_like_the_examples():
    drawn = domain("", entry(xs=ANY, s=ANY), ([3, 1, 4], "ab")).sample(100)
    assert len(drawn) == 100
    assert all(min(xs) > 0 and s and set(s) <= {"a", "b"} for xs, s in drawn)


def test_examples_and_wording_admit_negatives_and_empties():
    for inputs in (
        domain("", entry(xs=ANY), ([-3, 1],), ([],)),
        domain("The list may be empty or hold negative numbers.", entry(xs=INTS)),
    ):
        drawn = inputs.sample(50)
        assert ([],) in drawn
        assert any(x < 0 for (xs,) in drawn for x in xs)


@pytest.mark.parametrize("args", [([1], [1]), ([1], [1], "1"), ([True], [1], 1), (1, 1, 1)])
def test_arguments_of_the_wrong_number_or_type_are_invalid(args):
    assert not PAIRED.valid(args)


def test_large_inputs_come_near_the_stated_limits():
    assert [len(xs) for xs, _, _ in PAIRED.large(3)] == [1000] * 3
    assert [n for n, _, _ in TOWNS.large(1)] == [500]
    assert [200 < len(grid) * len(grid[0]) <= 900 for (grid,) in GRID.large(2)] == [True, True]


def test_there_are_no_large_inputs_without_stated_limits():
    assert domain("", entry(xs=INTS), ([1],)).large(3) == []


def test_a_small_domain_is_listed_whole():
    pairs = domain(listed("1 <= k <= n <= 3"), entry(n=INT, k=INT))
    assert sorted(pairs.whole(6)) == [(1, 1), (2, 1), (2, 2), (3, 1), (3, 2), (3, 3)]
    assert pairs.whole(5) is None
    bits = domain(listed("1 <= s.length <= 2", "s[i] is '0' or '1'."), entry(s=STR))
    assert len(bits.whole(10)) == 6


def test_a_domain_that_is_only_assumed_to_be_small_is_not_whole():
    assert domain(listed("s.length == 1"), entry(s=STR), ("a",)).whole(100) is None


def test_shrinking_keeps_linked_lengths():
    start = ([40, -7, 99, 12, 5], [8, 8, 61, 3, 2], 5)
    assert shrink(PAIRED, start, lambda xs, ys, k: max(xs) > 50) == ([51], [0], 1)


def test_shrinking_keeps_a_tree_of_edges_whole():
    start = (6, [9, 2, 30, 4, 7, 1], [[3, 0], [0, 5], [5, 1], [2, 5], [4, 2]])
    n, sizes, links = shrink(TOWNS, start, lambda n, sizes, links: n > 1 and 30 in sizes)
    assert (n, sorted(sizes), len(links)) == (2, [1, 30], 1)


def test_shrinking_drops_calls_and_nodes():
    calls = (["Row", "flip", "flip", "flip"], [[8], [1], [5], [2]])
    assert shrink(DOMAINS["design"], calls, lambda _, values: [5] in values[1:])[1] == [[6], [5]]
    tree = ([5, 2, 9, 1, 3, 7],)
    assert shrink(DOMAINS["search tree"], tree, lambda root: 7 in root) == ([7],)


def test_a_whole_program_has_no_drawn_inputs():
    inputs = domain(listed("1 <= n <= 5"), Signature("main", "program"))
    assert (inputs.sample(5), inputs.large(1), inputs.whole(9)) == ([], [], None)


@pytest.mark.parametrize(
    ("bound", "type_", "examples"),
    [
        ("1 <= rows[0].length <= 9", ROWS, [[[1, 0], [0, 1]]]),
        ("1 <= rows[i].length <= 9", WORDS, [["ab", "cd", "ef"], ["a", "b"], ["abc"] * 3]),
    ],
)
def test_rows_stay_of_one_length_where_the_description_speaks_of_a_grid(bound, type_, examples):
    stated = listed("1 <= rows.length <= 9", bound)
    grids = domain(stated, entry(rows=type_), *[(example,) for example in examples])
    drawn = grids.sample(40)
    drawn += [smaller for args in drawn[-5:] for smaller in grids.smaller(args)]
    assert len(drawn) > 40
    assert all(len(set(map(len, rows))) == 1 for (rows,) in drawn)


def test_lists_of_neighbours_are_not_shrunk_as_edges():
    graph = ([[1, 2], [0], [0]],)
    as_plain_rows = list(simpler_arguments(graph, [ROWS], []))
    assert ([[1, 2], [0]],) in as_plain_rows
    assert list(simpler_arguments(graph, [ROWS], [0])) == as_plain_rows
