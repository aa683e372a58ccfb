from math import inf, nan

import pytest
from hypothesis import given
from hypothesis import strategies as st

from falsework.core.behaviour import Behaviour
from falsework.core.task import Answers
from falsework.workspace.answers import answer_of, match, match_exactly, match_output

PLAIN, MANY = Answers(), Answers(many_valid=True)
ANY, GROUPS = Answers(any_order=True), Answers(any_order=True, any_inner_order=True)
DATA = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=2),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.integers(), inner, max_size=2),
    max_leaves=6,
)


@pytest.mark.parametrize(
    ("left", "right", "answers"),
    [
        ([(1, 2)], ([1, 2],), PLAIN),
        ({"a": 0.1 + 0.2}, {"a": 0.3}, PLAIN),
        (1e12, 1e12 + 1, PLAIN),
        (2, 2.0000000001, PLAIN),
        ([nan], [float("nan")], PLAIN),
        ({3, 1}, [3, 1], PLAIN),
        (True, 1, PLAIN),
        ([[1, 2], [0, None]], [(0, None), (1, 2)], ANY),
        ([[1, 2], [4, 3]], [[3, 4], [2, 1]], GROUPS),
        ([None, [1, 2]], [None, [2, 1]], Answers(any_inner_order=True)),
    ],
)
def test_one_answer_in_two_forms_is_the_same(left, right, answers):
    assert match(left, right, answers) == match(right, left, answers) == "same"


@pytest.mark.parametrize(
    ("left", "right", "answers"),
    [
        (10**30, 10**30 + 1, PLAIN),
        (10**20 + 1, 1e20, PLAIN),
        (10**9, 10**9 + 0.5, PLAIN),
        (10**400, 1.5, PLAIN),
        (inf, 1e308, PLAIN),
        (nan, 0.0, PLAIN),
        (True, "true", PLAIN),
        ("ab", ["a", "b"], PLAIN),
        ([1, 2], [2, 1], PLAIN),
        ({1}, [1, 1], PLAIN),
        ([1, 1, 2], [1, 2, 2], ANY),
        ([[1, 2]], [[2, 1]], ANY),
        (-1, 3, MANY),
        ("", "ab", MANY),
        ([], [1], MANY),
        (True, False, MANY),
        ([1], [[1]], MANY),
        (3, "3", MANY),
    ],
)
def test_answers_that_cannot_both_be_right_differ(left, right, answers):
    assert match(left, right, answers) == match(right, left, answers) == "different"


@pytest.mark.parametrize(("left", "right"), [(0, 5), ("ab", "ba"), ([1, 2], [3, 4, 5])])
def test_a_mismatch_convicts_no_one_where_many_answers_are_valid(left, right):
    assert match(left, right, MANY) == "undecided"


@given(st.data(), st.lists(DATA, max_size=5))
def test_any_order_accepts_every_permutation(data, members):
    assert match(members, data.draw(st.permutations(members)), ANY) == "same"


def test_an_exact_match_is_pythons_own_but_for_nan():
    assert match_exactly([1, 2], (1, 2)) == match_exactly(0.3, 0.1 + 0.2) == "different"
    assert match_exactly({"a": [nan, 1]}, {"a": [float("nan"), 1.0]}) == "same"


def test_the_answer_may_be_the_counted_start_of_an_argument():
    def answer(count, answers):
        return answer_of(Behaviour("returned", count, ([7, 8, 8],)), answers)

    counted = Answers(in_place=0, counted=True)
    assert answer(2, PLAIN) == 2
    assert answer(None, Answers(in_place=0)) == [7, 8, 8]
    assert answer(2, counted) == [7, 8]
    assert match([7, 8], answer(-1, counted), counted) == "different"
    assert match([7, 8, 8], answer(9, counted), counted) == "different"


@pytest.mark.parametrize(
    ("expected", "actual", "answers", "verdict"),
    [
        ("1 2\n", "1\r\n2", PLAIN, "same"),
        ("0.5", "0.50000001", PLAIN, "same"),
        ("007", "7", PLAIN, "different"),
        ("1000000000", "1000000001.0", PLAIN, "different"),
        ("1 2\n3 4", "3 4\n1 2", ANY, "same"),
        ("1 2", "2 3", MANY, "undecided"),
        ("-1", "2 3", MANY, "different"),
    ],
)
def test_printed_output_is_compared_word_by_word(expected, actual, answers, verdict):
    assert match_output(expected, actual, answers) == verdict
