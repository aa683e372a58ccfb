import random

from hypothesis import given, settings
from hypothesis import strategies as st

from falsework.text.align import Alignment


@settings(max_examples=30)
@given(st.integers(), st.sampled_from([2, 30, 10**6]), st.integers(0, 20))
def test_long_texts_are_aligned_exactly_and_closely(seed, variety, edits):
    chance = random.Random(seed)
    old = [str(chance.randrange(variety)) for _ in range(700)]
    new = list(old)
    for _ in range(edits):
        at = chance.randrange(len(new))
        new[at : at + chance.randrange(2)] = ["new"] * chance.randrange(2)
    rebuilt, kept = [], 0
    for tag, first, last, start, stop in Alignment(old, new).get_opcodes():
        rebuilt += old[first:last] if tag == "equal" else new[start:stop]
        kept += (last - first) * (tag == "equal")
    assert rebuilt == new
    assert kept >= len(old) - 3 * edits
