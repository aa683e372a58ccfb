from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from falsework.bench.datasets import Item
from falsework.bench.runner.choose_items import choose
from falsework.errors import InputError

STRATA = {
    ("logic", "easy"): 40,
    ("logic", "hard"): 7,
    ("syntax", "easy"): 23,
    ("multiple", None): 1,
}
ITEMS = [
    Item(f"{kind}/{level}/{n}", "slug", "python", "", "", None, None, "", None, level, kind, ())
    for (kind, level), size in STRATA.items()
    for n in range(size)
]


@given(st.integers(1, len(ITEMS)), st.integers())
def test_each_stratum_gets_its_share_to_within_one_item(limit, seed):
    chosen = choose(ITEMS, (), limit, seed)
    counts = Counter((item.category, item.difficulty) for item in chosen)
    assert len(set(chosen)) == limit
    assert all(abs(counts[key] - limit * size / len(ITEMS)) < 1 for key, size in STRATA.items())


def test_the_seed_alone_decides_the_sample():
    assert set(choose(ITEMS, (), 9, 1)) == set(choose(ITEMS[::-1], (), 9, 1))
    assert choose(ITEMS, (), 9, 1) != choose(ITEMS, (), 9, 2)


def test_an_unknown_id_and_an_empty_sample_are_refused():
    with pytest.raises(InputError, match="no item 'nope'"):
        choose(ITEMS, ("nope",), None, 0)
    with pytest.raises(InputError, match="--limit"):
        choose(ITEMS, (), 0, 0)
