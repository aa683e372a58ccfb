"""Compile rules into functions that check arguments."""

import math
import operator
from collections import Counter
from collections.abc import Callable, Iterator
from typing import TypeAlias

from falsework.core.constraints import (
    Alphabet,
    Comparator,
    Distinct,
    Index,
    Occurs,
    OneOf,
    Place,
    Rearranges,
    Relation,
    Rule,
    Subsequence,
    Within,
)
from falsework.core.values import Value
from falsework.inputs.arguments import Named
from falsework.inputs.terms import Positions, collector, evaluator, indices, parts
from falsework.inputs.traits import TRAITS, frozen, unrepeated

Check: TypeAlias = Callable[[Named], bool]

COMPARE: dict[Comparator, Callable[[Value, Value], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}
MIRRORED: dict[Comparator, Comparator] = dict(
    zip(COMPARE, (">", ">=", "==", "!=", "<=", "<"), strict=True)
)


def checker(rule: Rule) -> Check:
    """Return a function that says whether arguments obey the rule.

    A rule about an absent part holds. A value of the wrong type breaks it.
    """
    check = _relation(rule) if isinstance(rule, Relation) else _fact(rule)

    def guarded(given: Named) -> bool:
        try:
            return check(given)
        except LookupError:
            return True
        except (TypeError, ValueError, AttributeError, ArithmeticError):
            return False

    return guarded


def _fact(rule: Rule) -> Check:
    """Compile any rule other than a relation."""
    assert not isinstance(rule, Relation)
    if isinstance(rule, Distinct):
        pools = [collector(place) for place in rule.places]
        return lambda given: unrepeated([value for pool in pools for value in pool(given)])
    values = collector(rule.place)
    if isinstance(rule, OneOf):
        return lambda given: all(value in rule.choices for value in values(given))
    if isinstance(rule, Alphabet):
        allowed = frozenset(rule.characters)
        return lambda given: allowed.issuperset("".join(values(given)))
    if isinstance(rule, Within):
        source = collector(rule.source)
        return lambda given: set(map(frozen, source(given))).issuperset(map(frozen, values(given)))
    if isinstance(rule, Rearranges):
        whole = evaluator(rule.source)
        return lambda given: all(
            Counter(map(frozen, each)) == Counter(map(frozen, whole(given, {})))
            for each in values(given)
        )
    if isinstance(rule, Subsequence):
        whole = evaluator(rule.source)
        return lambda given: all(_is_subsequence(each, whole(given, {})) for each in values(given))
    if isinstance(rule, Occurs):
        most = math.inf if rule.most is None else rule.most
        return lambda given: rule.least <= values(given).count(rule.value) <= most
    trait = TRAITS[rule.kind]
    return lambda given: all(map(trait, values(given)))


def _is_subsequence(part: Value, whole: Value) -> bool:
    rest = iter(whole)
    return all(item in rest for item in part)


def _relation(rule: Relation) -> Check:
    """Compile a relation, with shortcuts for those that need no loop over positions."""
    if indices(rule.right) and not indices(rule.left):
        rule = Relation(rule.right, MIRRORED[rule.comparator], rule.left)
    compare, left, right = COMPARE[rule.comparator], evaluator(rule.left), evaluator(rule.right)
    if not indices(rule.left):
        return lambda given: compare(left(given, {}), right(given, {}))
    if isinstance(rule.left, Place) and not indices(rule.right) and _ranges_freely(rule.left):
        values = collector(rule.left)
        extreme = {"<": max, "<=": max, ">": min, ">=": min}.get(rule.comparator)

        def against_one(given: Named) -> bool:
            found, limit = values(given), right(given, {})
            if found and extreme:
                return compare(extreme(found), limit)
            return all(compare(value, limit) for value in found)

        return against_one
    positions = position_lister(rule)

    def everywhere(given: Named) -> bool:
        for at in positions(given):
            try:
                if not compare(left(given, at), right(given, at)):
                    return False
            except LookupError:
                continue
        return True

    return everywhere


def _ranges_freely(place: Place) -> bool:
    """Return whether the place's indices are plain and independent, as in `grid[i][j]`."""
    moving = [step for step in place.steps if indices(step)]
    return all(isinstance(step, Index) for step in moving) and len(set(moving)) == len(moving)


def position_lister(rule: Relation) -> Callable[[Named], Iterator[Positions]]:
    """Return a function that yields every assignment of the rule's indices.

    Each index runs over the first sequence that it is seen to index.
    """
    lengths = {}
    for part in (*parts(rule.left, aggregated=False), *parts(rule.right, aggregated=False)):
        if isinstance(part, Place):
            for depth, step in enumerate(part.steps):
                if isinstance(step, Index) and step.name not in lengths:
                    lengths[step.name] = evaluator(Place(part.name, part.steps[:depth], "length"))
    loops = list(lengths.items())

    def run(given: Named, at: Positions, depth: int) -> Iterator[Positions]:
        if depth == len(loops):
            yield at
            return
        name, length = loops[depth]
        for position in range(length(given, at)):
            at[name] = position
            if depth + 1 == len(loops):
                yield at
            else:
                yield from run(given, at, depth + 1)

    return lambda given: run(given, {}, 0)
