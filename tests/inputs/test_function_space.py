from itertools import islice

import pytest

from falsework.core.signature import Parameter, Signature, Type
from falsework.inputs import FunctionSpace
from tests.inputs.test_domain import DOMAINS, MEANT
from tests.support.domains import ANY, INT, INTS, ROWS, STR, WORDS, domain, entry, listed


def space(description, signature, *examples):
    return FunctionSpace(domain(description, signature, *examples), description)


@pytest.mark.parametrize("name", DOMAINS)
def test_every_input_of_a_hunt_is_what_the_description_means(name):
    inputs = FunctionSpace(DOMAINS[name])
    drawn = inputs.sample(40)
    mutants = inputs.mutations(drawn[-1], [7, "x"], 15)
    assert len(drawn) > 15 and mutants
    drawn += [*inputs.edges(), *inputs.around([4, "("]), *mutants]
    assert [args for args in drawn if not MEANT[name](*args)] == []


def test_edges_that_nothing_rules_out_come_simplest_first_and_raise_no_doubt():
    inputs = space("", entry(xs=ANY, x=ANY), ([3, 1, 4], 1))
    edges = inputs.edges()
    assert edges[0] == ([], 0)
    assert any(len(xs) == 1 for xs, _ in edges)
    assert any(len(xs) > 1 and max(xs) < 0 for xs, _ in edges)
    assert any(len(xs) > 1 and len(set(xs)) == 1 for xs, _ in edges)
    assert set(map(inputs.doubt, edges)) == {""}
    assert not inputs.is_typical(edges[0])


@pytest.mark.parametrize(
    ("type_", "edge"),
    [
        (STR, ""),
        (Type("float"), 0.5),
        (Type("bool"), False),
        (Type("optional", (INT,)), None),
        (Type("set", (INT,)), set()),
        (Type("tuple", (INT,)), ()),
        (Type("dict", (STR, INT)), {}),
        (ROWS, [[]]),
        (WORDS, [""]),
    ],
)
def test_each_type_has_its_edge_and_its_neighbours(type_, edge):
    inputs = space("", entry(x=type_))
    assert (edge,) in inputs.edges()
    assert inputs.mutations((edge,), [], 5)


def test_an_example_with_an_odd_character_is_an_edge():
    assert {("it's",), ("its ",)} <= set(space("", entry(s=STR), ("its",)).edges())


def test_the_stated_bounds_are_edges():
    edges = space(listed("-50 <= xs[i] < 50"), entry(xs=INTS)).edges()
    assert {-50, 49} <= {xs[0] for (xs,) in edges if len(xs) > 1 and len(set(xs)) == 1}


def test_optional_parameters_vary_unless_they_are_private_or_of_unknown_type():
    def optional(name, type_, default):
        return Parameter(name, type_, required=False, keyword_only=True, default=default)

    options = (optional("key", ANY, "None"), optional("_n", INT, "0"), optional("top", INT, "9"))
    inputs = space("", Signature("clip", parameters=(Parameter("x", INT), *options)))
    full = [args for args in inputs.edges() + inputs.sample(60) if len(args) > 1]
    assert {args[1:3] for args in full} == {(None, 0)}
    assert {-1, 0, 1} <= {args[3] for args in full}
    assert inputs.untried(full) == ("other values of `key`", "other values of `_n`")


def test_constants_become_values_items_lengths_substrings_and_keys():
    signature = entry(x=INT, xs=INTS, s=STR, stock=Type("dict", (STR, INT)))
    drawn = space("", signature).around([5000, 17, "vip"])
    assert {4999, 5000, 5001} <= {x for x, *_ in drawn}
    assert any(5001 in xs for _, xs, *_ in drawn)
    assert {16, 17, 18} <= {len(xs) for _, xs, *_ in drawn}
    assert {"vip", "vipa"} <= {s for *_, s, _ in drawn}
    assert any("vip" in stock for *_, stock in drawn)


def test_strings_follow_a_described_format():
    drawn = space("True if s is like YYYY-MM-DD.", entry(s=STR), ("hello",)).sample(200)
    assert sum(len(s) == 10 and s[4] == s[7] == "-" for (s,) in drawn) >= 10


@pytest.mark.parametrize(
    ("description", "example", "meant", "doubted", "word"),
    [
        ("", ([2, 5, 6, 11],), ([1, 1, 3],), ([2, 1],), "sorted"),
        ("Its items are distinct.", ([5, 2],), ([1, 3],), ([2, 2],), "constraints|distinct"),
        ("", ([[1, 0, 2], [4, 3, 1]],), ([[2], [1]],), ([[2], [1, 3]],), "one length"),
        ("", ([5, 2], [1, 7]), ([1], [1]), ([1], [1, 2]), "one length"),
        ("", ("level",), ("xyz",), ("Xyz",), "character"),
        ("", ("12:30",), ("7:15",), ("1230",), "form"),
        ("", (["ab;c;won"],), (["x;y;z"],), (["x;y"],), ";"),
        ("", (7,), (0,), (-1,), "negative"),
        ("", ([("b", 4), ("a", 9), ("c", 1)],), ([],), ([("a", 1), ("b", 1)],), "repeats"),
        ("", ({"name": "a", "age": 3},), ({"name": "b", "age": 0},), ({"age": 3},), "keys"),
    ],
)
def test_an_input_unlike_every_example_is_doubted(description, example, meant, doubted, word):
    inputs = space(description, entry(**dict.fromkeys("pq"[: len(example)], ANY)), example)
    assert inputs.doubt(example) == inputs.doubt(meant) == ""
    assert any(each in inputs.doubt(doubted) for each in word.split("|"))


def test_a_function_that_validates_is_meant_to_get_bad_input():
    inputs = space("It raises ValueError for a bad month.", entry(month=INT), (2,))
    assert inputs.doubt((-1,)) == inputs.doubt((13,)) == ""


def test_most_inputs_are_like_the_examples_and_shrinking_keeps_them_so():
    inputs = space("", entry(marks=ANY), ([2, 5, 6, 11],))
    long = [marks for (marks,) in inputs.sample(200) if len(set(marks)) > 2]
    assert 40 < sum(marks == sorted(marks) for marks in long) < len(long) - 10
    shrunk = [marks for (marks,) in islice(inputs.smaller(([3, 8, 40],)), 200)]
    assert [] in shrunk
    assert [marks for marks in shrunk if marks != sorted(marks)] == []


def test_large_inputs_have_the_stated_size_in_several_shapes():
    inputs = space(listed("1 <= xs.length <= 40000", "0 <= xs[i] <= 10^6"), entry(xs=INTS))
    (mixed,), (equal,), (rising,) = large = inputs.large(3)
    assert inputs.states_largest and all(map(inputs.is_largest, large))
    assert len(mixed) == len(equal) == len(rising) == 40_000
    assert mixed != sorted(mixed) and len(set(equal)) == 1 and rising == sorted(rising)
    assert inputs.untried(inputs.sample(9)) == ("the largest stated size",)
    assert inputs.untried(large) == ()


def test_a_limit_on_a_product_is_reached():
    inputs = FunctionSpace(DOMAINS["grid"])
    ((grid,),) = inputs.large(1)
    assert inputs.is_largest((grid,)) and 450 <= len(grid) * len(grid[0]) <= 900


def test_a_bound_on_items_states_no_size():
    assert not space(listed("0 <= xs[i] <= 9"), entry(xs=INTS)).states_largest


def test_what_was_left_out_is_named():
    inputs = space("", entry(xs=INTS))
    assert inputs.untried([([1, 2],)]) == ("negative numbers", "zero", "empty input")
    assert inputs.untried(inputs.edges()) == ()


def test_a_seed_decides_the_inputs():
    def drawn(seed):
        inputs = space("", entry(s=STR, xs=INTS), ("a b", [1]))
        return inputs.sample(30, seed), inputs.mutations(("a", [2]), [9], 5, seed)

    assert drawn(1) == drawn(1) != drawn(2)
