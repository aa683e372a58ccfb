"""Draw inputs of the largest size that a description states."""

import math
from collections.abc import Sequence
from dataclasses import replace
from random import Random

from falsework.core.constraints import Apply, Number, Place, Relation, Rule
from falsework.core.values import Args
from falsework.inputs.arguments import Named, named
from falsework.inputs.domain import Domain
from falsework.inputs.draw import DrawBudget
from falsework.inputs.plan import sides
from falsework.inputs.style import Style
from falsework.inputs.terms import collector, evaluator, indices, places

MOST_CELLS = 1_000_000
"""The most items that are drawn for one argument, whatever is stated."""

_LARGE = Style(MOST_CELLS, ceiling=math.inf, cells=MOST_CELLS, large=True, distinct_rows=300)
_SHAPES = (
    replace(_LARGE, reach="wide"),
    replace(_LARGE, reach="highest"),
    replace(_LARGE, reach="wide", pattern="ascending"),
    replace(_LARGE, reach="narrow"),
    replace(_LARGE, reach="wide", pattern="descending"),
    replace(_LARGE, reach="bounds"),
)
_CELLS_IN_ALL = 500_000
_PARTS = 400_000
"""How many parts may be drawn one by one, as rows that must differ are, for all the inputs."""
_SPARE_PARTS = 5000


def size_limits(domain: Domain) -> list[Relation]:
    """Return the stated upper bounds on the size of an input.

    These bound lengths or the numbers that decide them. An input of numbers alone is as large as
    they are.
    """
    relations = list(sides(domain.constraints.rules))
    sizes = {
        place
        for rule in relations
        if any(each.measure != "value" for each in places(rule.left))
        if rule.comparator in ("<", "<=", "==")
        for place in places(rule.left) + places(rule.right)
        if place.measure != "value" or not place.steps
    }
    if not any(map(domain.scope.is_sequence, map(Place, domain.scope.types))):
        sizes = set(domain.scope.of_kind("int"))
    return [
        rule
        for rule in relations
        if rule.comparator in ("<", "<=") and isinstance(rule.right, Number)
        if places(rule.left) and sizes.issuperset(places(rule.left))
    ]


def reaches(limits: Sequence[Relation], given: Named) -> bool:
    """Return whether the arguments meet a limit on their size, and not merely a small one.

    A limit on a product or a sum counts as met from half of it.
    """
    tops = [rule.right.value for rule in limits if isinstance(rule.right, Number)]
    for rule, top in zip(limits, tops, strict=True):
        try:
            if isinstance(rule.left, Place):
                met = max(collector(rule.left)(given), default=0) >= top - 1
            else:
                met = 2 * evaluator(rule.left)(given, dict.fromkeys(indices(rule.left), 0)) >= top
        except (LookupError, TypeError, ArithmeticError):
            continue
        if met and top >= min(max(tops), MOST_CELLS) / 10:
            return True
    return False


def draw(
    domain: Domain, rules: Sequence[Rule], limits: Sequence[Relation], count: int, rng: Random
) -> list[Args]:
    """Draw up to `count` valid inputs in different shapes, as large as the rules let them be.

    There are fewer where each is very large. Those that meet a limit come first.
    """

    budget = DrawBudget(_PARTS)
    products = _limits_on_products(limits)

    def is_largest(args: Args) -> bool:
        return reaches(limits, next(named(domain.signature, args)))

    def first_valid(shape: Style, rooms: Sequence[int], *more: Rule) -> tuple[Args, int] | None:
        for room in rooms:
            budget.left = max(budget.left, _SPARE_PARTS)
            # A number that only bounds a length may be far above the room for items.
            style = replace(shape, size=room if room < MOST_CELLS else 10**18, cells=room)
            if products:
                style = replace(style, outer_shares=(0.5, 0.5, 0.7))
            for args in domain.draw_under([*rules, *more], [style], rng, budget):
                return args, room
        return None

    # A limit on a sum or a product is met by trying smaller inputs.
    tops = {int(rule.right.value) for rule in limits if isinstance(rule.right, Number)}
    smaller = {top // divisor for top in tops for divisor in (1, 4, 30, 300)}
    most = min([MOST_CELLS, *products])
    rooms = sorted({most} | {n for n in smaller | {1000} if 10 <= n < most}, reverse=True)
    found: list[Args] = []
    fitting = rooms
    for shape in _SHAPES[: count + 1]:
        if len(found) >= count or sum(map(_cells, found)) > _CELLS_IN_ALL:
            break
        if drawn := first_valid(shape, fitting[:2] if found else fitting):
            found += [drawn[0]] if drawn[0] not in found else []
            fitting = rooms[rooms.index(drawn[1]) :]
    for limit in limits[:3]:
        if found and isinstance(limit.left, Place) and not any(map(is_largest, found)):
            at_limit = Relation(limit.left, "==", limit.right)
            if drawn := first_valid(_SHAPES[0], rooms[:2], at_limit):
                found[-1] = drawn[0]
    return sorted(found, key=lambda args: not is_largest(args))


def _limits_on_products(limits: Sequence[Relation]) -> list[int]:
    return [
        int(rule.right.value)
        for rule in limits
        if isinstance(rule.left, Apply) and rule.left.operator == "*"
        if isinstance(rule.right, Number)
    ]


def _cells(args: Args) -> float:
    """Return a rough measure of the work of drawing, checking and passing an input."""
    costs: dict[type, float] = {str: 0.2, list: 1, tuple: 1}
    sequences = [each for each in args if type(each) in costs and each]
    rows = sum(6 * len(each) for each in sequences if isinstance(each[0], list | tuple))
    return rows + sum(costs[type(each)] * len(each) for each in sequences)
