"""Compile terms into functions. Each is compiled once, since thousands of inputs are checked."""

import operator
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import TypeAlias

from falsework.core.constraints import (
    Apply,
    Distinct,
    Index,
    Number,
    Place,
    Rearranges,
    Relation,
    Rule,
    Subsequence,
    Term,
    Within,
)
from falsework.core.values import Value
from falsework.inputs.arguments import Named

Positions: TypeAlias = dict[str, int]
Evaluator: TypeAlias = Callable[[Named, Positions], Value]
"""Raises `LookupError` where a place does not exist."""


def _power(base: float, exponent: float) -> Value:
    return base ** min(exponent, 400)


_FUNCTIONS: dict[str, Callable[..., Value]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "%": operator.mod,
    "^": _power,
    "abs": abs,
    "int": int,
    "min": min,
    "max": max,
    "sum": sum,
}
_AGGREGATES = ("sum", "min", "max")


def applied(name: str, *operands: Term) -> Term:
    """Return a function applied to terms, as a number if they are all numbers."""
    numbers = [each.value for each in operands if isinstance(each, Number)]
    if len(numbers) < len(operands):
        return Apply(name, operands)
    value = _FUNCTIONS[name](*numbers)
    return Number(int(value) if value == int(value) else float(value))


def is_aggregate(term: Term) -> bool:
    """Return whether the term ranges over a place, as `sum(xs[i])` does."""
    return isinstance(term, Apply) and term.operator in _AGGREGATES and len(term.operands) == 1


def parts(term: Term, aggregated: bool = True) -> Iterator[Term]:
    """Yield the term and all within it. Without `aggregated`, skip what aggregates hold."""
    yield term
    if isinstance(term, Place):
        for step in term.steps:
            yield from parts(step, aggregated)
    elif isinstance(term, Apply) and (aggregated or not is_aggregate(term)):
        for operand in term.operands:
            yield from parts(operand, aggregated)


def places(term: Term) -> list[Place]:
    return [part for part in parts(term) if isinstance(part, Place)]


def places_of(rule: Rule) -> list[Place]:
    if isinstance(rule, Relation):
        return places(rule.left) + places(rule.right)
    if isinstance(rule, Distinct):
        return list(rule.places)
    if isinstance(rule, Within | Rearranges | Subsequence):
        return [rule.place, rule.source]
    return [rule.place]


def indices(term: Term) -> set[str]:
    """Return the names of the term's free indices."""
    return {part.name for part in parts(term, aggregated=False) if isinstance(part, Index)}


@lru_cache(maxsize=4096)
def evaluator(term: Term) -> Evaluator:
    if isinstance(term, Number):
        return lambda _, __: term.value
    if isinstance(term, Index):
        return lambda _, at: at[term.name]
    if isinstance(term, Place):
        return _place_evaluator(term)
    function = _FUNCTIONS[term.operator]
    if is_aggregate(term) and isinstance(term.operands[0], Place):
        gather = collector(term.operands[0])

        def aggregate(given: Named, _: Positions) -> Value:
            values = gather(given)
            if not values and function is not sum:
                raise LookupError
            return function(values)

        return aggregate
    operands = [evaluator(operand) for operand in term.operands]
    return lambda given, at: function(*[operand(given, at) for operand in operands])


def _count_nodes(tree: Value) -> int:
    return len(tree) - int(tree.count(None))


_MEASURES: dict[str, Callable[[Value], int] | None] = {
    "value": None,
    "length": len,
    "nodes": _count_nodes,
}


def _place_evaluator(place: Place) -> Evaluator:
    steps = [evaluator(step) for step in place.steps]
    measure = _MEASURES[place.measure]

    def evaluate(given: Named, at: Positions) -> Value:
        value = given[place.name]
        for step in steps:
            position = step(given, at)
            if position < 0 or value is None:
                raise LookupError
            value = value[int(position)]
        if value is None:
            raise LookupError
        return measure(value) if measure else value

    return evaluate


@lru_cache(maxsize=4096)
def collector(place: Place) -> Callable[[Named], list[Value]]:
    """Return a function that lists the values at a place, for every position of its indices."""
    steps = [None if indices(step) else evaluator(step) for step in place.steps]
    measure = _MEASURES[place.measure]

    def collect(given: Named) -> list[Value]:
        whole = given[place.name]
        found = [] if whole is None else [whole]
        for step in steps:
            if step is None:
                found = [item for each in found for item in each if item is not None]
            else:
                at = int(step(given, {}))
                found = [each[at] for each in found if 0 <= at < len(each) and each[at] is not None]
        return [measure(each) for each in found] if measure else found

    return collect


def overlap(first: Place, second: Place) -> bool:
    """Whether two places can mean the same part, as `edges[i][j]` and `edges[i][0]` can."""
    if (first.name, first.measure) != (second.name, second.measure):
        return False
    return len(first.steps) == len(second.steps) and all(
        isinstance(one, Index) or isinstance(other, Index) or one == other
        for one, other in zip(first.steps, second.steps, strict=True)
    )
