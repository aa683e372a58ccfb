from itertools import islice

import pytest

from falsework.intake.stdin_format import read_stdin_format


def rows(text):
    return [[int(word) for word in line.split()] for line in text.splitlines()]


def is_list(text):
    (n,), xs = rows(text)
    return 2 <= n == len(xs) <= 3000 and all(1 <= x <= 50 for x in xs)


def is_cases(text):
    (count,), *rest = rows(text)
    cases = list(zip(rest[::2], rest[1::2], strict=True))
    return len(cases) == count and all(1 <= k <= n == len(xs) <= 900 for (n, k), xs in cases)


def is_tree(text):
    (n,), *edges = rows(text)
    groups = {node: {node} for node in range(1, n + 1)}
    for u, v in edges:
        joined = groups[u] | groups[v]
        groups |= dict.fromkeys(joined, joined)
    return len(edges) == n - 1 and len(groups[1]) == n


def is_grid(text):
    head, *lines = text.splitlines()
    height, width = map(int, head.split())
    return len(lines) == height and all(len(x) == width and set(x) <= set("#.") for x in lines)


PROBLEMS = {
    "list": (
        "Input\nFirst n, then x_1,\\ldots,x_n.\nConstraints\n"
        "2 \\le n \\le 3 \\cdot 10^3\n1 \\le x_i \\le 50",
        "3\n1 5 6\n",
        is_list,
    ),
    "worded": ("Read n (2 <= n <= 3000), then n integers from 1 to 50.", "3\n1 5 6\n", is_list),
    "cases": (
        "Input\nThe number of test cases t (1 ≤ t ≤ 99). Each has n and k (1 ≤ k ≤ n ≤ 900), "
        "then the values ($0 \\le a_i \\le 10^9$).",
        "3\n1 1\n5\n3 2\n1 2 3\n2 1\n7 0\n",
        is_cases,
    ),
    "tree": (
        "A tree has n nodes (2 <= n <= 200). Each edge is u and v (1 <= u, v <= n).",
        "4\n1 2\n3 1\n3 4\n",
        is_tree,
    ),
    "grid": ("Input\nH W\nConstraints\n1 <= H, W <= 40", "2 3\n#..\n.#.\n", is_grid),
}


@pytest.mark.parametrize("name", PROBLEMS)
def test_inputs_have_the_format_of_the_sample_and_obey_the_statement(name):
    statement, sample, is_meant = PROBLEMS[name]
    inputs = read_stdin_format(statement, [sample])
    drawn, large = inputs.sample(40), inputs.large(2)
    assert len(drawn) > 20 and len(large) == 2 and all(map(inputs.is_largest, large))
    for more in (inputs.edges(), inputs.around([7]), inputs.mutations((sample,), [], 10)):
        assert more
        drawn += more
    drawn += islice(inputs.smaller((sample,)), 20)
    assert [text for (text,) in drawn + large if not is_meant(text)] == []


def test_some_inputs_have_several_cases():
    statement, sample, _ = PROBLEMS["cases"]
    assert {text[0] for (text,) in read_stdin_format(statement, [sample]).sample(40)} == set("123")


@pytest.mark.parametrize(
    ("statement", "word"),
    [
        ("Print half of n (1 <= n <= 1000).", None),
        ("Print half of n.", "inferred"),
        ("Print half of n (1 <= n <= 1000, 2n < 99).", "inferred"),
        ("Print half of n (1 <= n <= 3).", "inferred"),
        ("Print half of n (1 <= n <= 1000). It is guaranteed to be even.", "condition"),
    ],
)
def test_only_a_format_whose_every_bound_is_read_is_beyond_doubt(statement, word):
    doubt = read_stdin_format(statement, ["8\n"]).doubt(("6\n",))
    assert word in doubt if word else doubt == ""


@pytest.mark.parametrize("samples", [[], [""], ["1 2\n", "a\nb\nc\n"]])
def test_samples_that_share_no_layout_give_no_inputs(samples):
    assert read_stdin_format("1 <= n <= 5", samples) is None
