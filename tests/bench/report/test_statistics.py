from itertools import product
from statistics import fmean

import numpy as np
import pytest
from scipy.stats import binomtest

from falsework.bench.report import paper
from falsework.bench.report.statistics import difference, holm, rate


@pytest.mark.parametrize(("passed", "items"), [(0, 1), (1, 1), (0, 20), (7, 20), (20, 20)])
def test_with_one_item_a_problem_the_interval_is_clopper_and_pearsons(passed, items):
    found = rate((str(n), n < passed) for n in range(items))
    assert (found.low, found.high) == pytest.approx(binomtest(passed, items).proportion_ci())


@pytest.mark.parametrize("passed", [0, 7, 20])
def test_copies_of_an_item_add_no_certainty(passed):
    outcomes = [(str(n), n < passed) for n in range(20)]
    once, often = rate(outcomes), rate(outcomes * 50)
    assert (often.low, often.high) == pytest.approx((once.low, once.high))


def test_one_problem_says_next_to_nothing():
    found = rate(("only", n % 2 == 0) for n in range(100))
    assert found.low < 0.05 and found.high > 0.95


def test_no_items_have_no_rate():
    assert rate([]) is None and difference([]) is None


def problems(random, count, mean):
    """Problems of uneven size whose items are strongly alike."""
    sizes, chances = random.geometric(1 / 6, count), random.beta(2 * mean, 2 - 2 * mean, count)
    return [(str(n), chances[n]) for n in range(count) for _ in range(sizes[n])]


@pytest.mark.parametrize(("count", "mean"), [(3, 0.5), (10, 0.9), (40, 0.98), (100, 0.7)])
def test_intervals_hold_the_true_rate(count, mean):
    random = np.random.default_rng(0)
    rates = [
        rate((name, random.random() < chance) for name, chance in problems(random, count, mean))
        for _ in range(400)
    ]
    assert fmean(found.low <= mean <= found.high for found in rates) >= 0.93


def test_equal_methods_are_seldom_told_apart():
    random = np.random.default_rng(0)
    found = []
    for _ in range(300):
        items = problems(random, 40, 0.5)
        found.append(difference([(n, random.random() < c, random.random() > c) for n, c in items]))
    assert fmean(each.p < 0.05 for each in found) <= 0.07
    assert fmean(each.low <= 0 <= each.high for each in found) >= 0.93


def test_the_p_value_is_that_of_trying_every_sign():
    leads = [3, -1, 2, 2, 0, 5, -2, 1]
    pairs = [(str(n), lead > 0, lead < 0) for n, lead in enumerate(leads) for _ in range(abs(lead))]
    totals = [abs(np.dot(signs, leads)) for signs in product((1, -1), repeat=len(leads))]
    assert difference(pairs).p == pytest.approx(fmean(total >= sum(leads) for total in totals))


def test_many_wins_on_one_problem_are_no_finding_but_on_many_problems_they_are():
    assert difference([("only", True, False)] * 30).p == 1
    spread = difference([(str(n), True, False) for n in range(30)])
    assert spread.p < 1e-6 and spread.low > 0


def test_methods_that_always_agree_still_have_an_interval():
    found = difference([(str(n), True, True) for n in range(10)])
    assert found.p == 1 and found.low < 0 < found.high


def test_holm_steps_down_and_keeps_the_order():
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])


def test_the_papers_figures_agree_with_each_other():
    for method in paper.TABLE_1.values():
        assert fmean(method.by_model) == pytest.approx(method.mean, abs=0.006)
    assert paper.TABLE_2["sr"].passed == paper.TABLE_1["sr"].by_model[1]
