from fractions import Fraction

from falsework.core.values import Opaque
from falsework.guest import wire
from falsework.guest.project.arguments import put_together, taken_apart
from falsework.workspace.project.mutate_calls import Neighbourhood
from falsework.workspace.project.objects import Built, read_call, write_call


def test_objects_cross_as_descriptions_and_are_built_again():
    taken = taken_apart((slice(None, 2), [Fraction(1, 3)], iter([1, 2]), lambda x: x + 1))
    call = read_call(wire.dumps(taken).hex())
    assert call[0] == Built("builtins:slice", (None, 2, None))
    cut, thirds, items, step = put_together(wire.loads(bytes.fromhex(write_call(call)), Opaque))
    assert (cut, thirds, list(items), step(1)) == (slice(None, 2), [Fraction(1, 3)], [1, 2], 2)


def test_each_argument_is_varied_alone_and_keeps_its_sign():
    call = (1, "ab", Built("builtins:range", (0, 5, 1)))
    near = list(Neighbourhood([call], 0).adjacent(call))
    changed = {tuple(a != b for a, b in zip(call, other, strict=True)) for other in near}
    assert changed - {(False,) * 3} == {tuple(at == n for at in range(3)) for n in range(3)}
    assert all(other[0] > 0 for other in near)
