from itertools import combinations
from random import Random

import pytest

from falsework.bench.judge.errata import ERRATA
from falsework.bench.judge.rules import RULES, checks, conditions


@pytest.mark.parametrize("slug", [slug for slug, rule in RULES.items() if rule.draw])
def test_a_rule_mostly_draws_what_it_calls_valid(slug):
    rule, rng = RULES[slug], Random(0)
    drawn = [rule.draw(rng, size) for size in [*range(1, 13)] * 3]
    assert sum(rule.valid(*args) for args in drawn) > len(drawn) / 2
    assert len(set(map(repr, drawn))) > 10


@pytest.mark.parametrize(
    ("check", "args", "right", "wrong"),
    [
        (checks.no_zero_pair, (21,), [9, 12], [1, 20]),
        (checks.balanced_search_tree, ([1, 2, 3],), [2, 1, 3], [1, None, 2, None, 3]),
        (checks.peak, ([4, 1, 3],), 2, -1),
        (checks.inner_value, ([4, 1, 3],), 3, -1),
        (checks.has_these_neighbours, ([[5, 6], [7, 6]],), [7, 6, 5], [6, 5, 7]),
        (checks.chains_every_pair, ([[2, 3], [1, 2]],), [[1, 2], [2, 3]], [[1, 2]]),
    ],
)
def test_a_checker_tells_right_answers_from_wrong(check, args, right, wrong):
    assert check(right, *args)
    assert not check(wrong, *args)


def test_points_that_crowd_the_centre_are_not_uniform():
    rng = Random(0)
    points = [(rng.uniform(-1, 1), rng.uniform(-1, 1)) for _ in range(4000)]
    fair = [None, *([x, y] for x, y in points if x * x + y * y < 1)]
    crowded = [None, *([x * 0.8, y * 0.8] for x, y in fair[1:])]
    assert checks.uniform_in_circle(fair, fair, [[1, 0, 0]])
    assert not checks.uniform_in_circle(crowded, fair, [[1, 0, 0]])


@pytest.mark.parametrize(
    ("condition", "args"),
    [
        (conditions.has_scores_to_use, (["4", "+"],)),
        (conditions.preorder_fits, ([2, 3, 1], [1, 2, 3])),
        (conditions.is_slanted, ("abcd", 2)),
        (conditions.end_is_reachable, ([1, 0, 5],)),
        (conditions.one_commonest_word, ("up down", [])),
        (conditions.replacements_apply, ([1, 2], [[1, 2]])),
        (conditions.has_euler_trail, ([[1, 2], [1, 3]],)),
    ],
)
def test_a_validator_refuses_what_breaks_its_condition(condition, args):
    assert not condition(*args)


@pytest.mark.parametrize("erratum", ERRATA.values())
def test_an_erratum_answers_its_proof_rightly(erratum):
    assert erratum.answer(*erratum.proof) == erratum.right


def test_the_corrected_stone_game_matches_playing_it_out():
    def play(row):
        ends = [
            play(sorted([*rest, spot]))
            for rest in (row[1:], row[:-1])
            for spot in set(range(rest[0], rest[-1])) - set(rest)
        ]
        return [1 + min(e[0] for e in ends), 1 + max(e[1] for e in ends)] if ends else [0, 0]

    answer = ERRATA["moving-stones-until-consecutive-ii"].answer
    assert all(answer(row) == play(row) for n in (3, 4, 5) for row in combinations(range(9), n))
