"""Restore what an edit of one argument broke: an order, or a count that follows a length."""

from collections.abc import Sequence
from contextlib import suppress

from falsework.core.constraints import Place, Rule, Trait
from falsework.inputs.arguments import Named
from falsework.inputs.plan import sides
from falsework.inputs.terms import evaluator, indices, places


class Repair:
    """Makes arguments obey the rules such as "`xs` is sorted" and `n == xs.length`."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self._descending = {
            rule.place.name: rule.kind == "descending"
            for rule in rules
            if isinstance(rule, Trait) and rule.kind in ("ascending", "descending")
            if not rule.place.steps
        }
        self._counts = {
            rule.left.name: evaluator(rule.right)
            for rule in sides(rules)
            if isinstance(rule.left, Place) and rule.left == Place(rule.left.name)
            if rule.comparator == "==" and not indices(rule.right)
            if any(place.measure != "value" for place in places(rule.right))
        }

    def __call__(self, given: Named) -> Named:
        repaired = dict(given)
        for name, value in given.items():
            with suppress(LookupError, TypeError, ArithmeticError):
                if name in self._counts:
                    repaired[name] = self._counts[name](given, {})
                elif name in self._descending and isinstance(value, list | tuple):
                    repaired[name] = type(value)(sorted(value, reverse=self._descending[name]))
        return repaired
