"""Differences that a user's own test sees, though the answers are equal or nearly so."""

from falsework.core.behaviour import Behaviour
from falsework.core.task import Answers
from falsework.core.values import Opaque, Value, show
from falsework.languages.python.outcomes import Drained, Reduced

_SEQUENCES = (list, tuple)
_SETS = (set, frozenset)
_ROUNDING_NOISE = 1e-12


def as_shown(outcome: Behaviour, expected: Value) -> Value:
    """Return a result as doctest sees it, to which a `Counter` is no dict and a range no list."""
    if isinstance(outcome, Drained):
        return Opaque(outcome.type, show(outcome.value))
    if isinstance(outcome, Reduced) and outcome.shown != show(expected, None):
        name, _, state = outcome.shown.removesuffix(")").partition("(")
        return Opaque(name, state) if state else Opaque("object", outcome.shown)
    return outcome.value


def shows_as(expected: Value, actual: Value) -> bool:
    """Return whether doctest would accept `actual` where the `repr` of `expected` is wanted."""
    if type(expected) is int and type(actual) is bool:  # it lets 1 and 0 stand for True and False
        return expected == actual
    return _has_same_repr(expected, actual)


def _has_same_repr(one: Value, other: Value) -> bool:
    """Return whether two values are shown alike, but for the order of a set's members."""
    if type(one) is not type(other):
        return False
    if isinstance(one, dict):
        return _has_same_repr(list(one.items()), list(other.items()))
    if isinstance(one, _SEQUENCES):
        return len(one) == len(other) and all(map(_has_same_repr, one, other))
    if isinstance(one, _SETS):
        return {show(each, None) for each in one} == {show(each, None) for each in other}
    return repr(one) == repr(other) if isinstance(one, float) else bool(one == other)


def only_seems_equal(expected: Value, actual: Value, answers: Answers) -> bool:
    """Return whether two answers match only by leniency that the description does not grant.

    A set is no list, and zero is no small probability.
    """
    if answers.any_order or answers.any_inner_order:
        return False
    if isinstance(expected, _SEQUENCES) and isinstance(actual, _SETS):
        return True
    if isinstance(expected, float) and isinstance(actual, int | float):
        error = abs(expected - actual) if abs(expected) < answers.tolerance else 0
        is_stated = answers.tolerance != Answers().tolerance
        return not is_stated and expected != 0 and error > max(abs(expected) / 2, _ROUNDING_NOISE)
    if isinstance(expected, dict) and isinstance(actual, dict):
        expected, actual = list(expected.values()), [actual.get(key) for key in expected]
    if not (isinstance(expected, _SEQUENCES) and isinstance(actual, _SEQUENCES)):
        return False
    if set(map(type, expected)) <= {int, str, bool}:
        return False
    return any(only_seems_equal(*pair, answers) for pair in zip(expected, actual, strict=False))
