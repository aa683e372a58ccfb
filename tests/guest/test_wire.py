import math
from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from falsework.core.values import Opaque
from falsework.guest import wire

SCALARS = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False)
    | st.text(st.characters())
    | st.binary()
)
KEYS = SCALARS | st.tuples(SCALARS, SCALARS) | st.frozensets(SCALARS, max_size=3)
VALUES = st.recursive(
    KEYS | st.sets(KEYS, max_size=3),
    lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=10,
)


class Thing:
    def __init__(self, **state):
        vars(self).update(state)


def through(value):
    return wire.loads(wire.dumps(value), Opaque)


@given(VALUES)
def test_plain_data_survives(value):
    assert through(value) == value
    assert type(through(value)) is type(value)


def test_awkward_scalars_survive():
    values = [[1, -(10**6000)], [[0.5, 10**6000]], "\ud83d\ude00", -math.inf]
    assert through(values) == values
    assert math.isnan(through(math.nan))


@pytest.mark.parametrize("last", [-(2**63), 2**63, True, 1.0, None])
def test_long_lists_of_integers_survive(last):
    values = [*range(1000), last]
    assert repr(through(values)) == repr(values)


def test_objects_are_equal_when_their_states_are():
    assert through(Thing(a=Thing(b={1}), c=through)) == through(Thing(c=through, a=Thing(b={1})))
    assert through(Thing(a=[0] * 9000 + [1])) != through(Thing(a=[0] * 9000 + [2]))
    assert "0x" not in through([object(), Thing(a=object())])[1].state


def test_exact_numbers_become_plain_only_when_nothing_is_lost():
    values = [Fraction(4, 2), Decimal("0.5"), Fraction(1, 3)]
    assert through(values) == [2, 0.5, Opaque("Fraction", "1, 3")]


def test_cycles_end():
    ring, thing = [1], Thing()
    ring.append(ring)
    thing.me = thing
    assert through([ring, thing]) == [[1, Opaque("list", "...")], Opaque("Thing", "me=<again 0>")]


@pytest.mark.parametrize(
    "data",
    [
        b"",
        b"\xff",
        b"{}",
        b'{"eval":"1"}',
        b'{"set":[[]]}',
        b'{"int":1}',
        b"[" * 10**5,
        b"9" * 9999,
    ],
    ids=range(8),
)
def test_malformed_bytes_are_refused(data):
    with pytest.raises(wire.WireError):
        wire.loads(data, Opaque)
