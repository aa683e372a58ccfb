"""The edges of each type, and the values that lie around a constant."""

from collections.abc import Callable, Iterator, Sequence

from falsework.core.constraints import Comparator, Number, Place, Relation, Rule
from falsework.core.values import Value
from falsework.inputs.arguments import Named
from falsework.inputs.assumptions import Assumer
from falsework.inputs.domain import Domain
from falsework.inputs.parts import CONTAINERS, NUMBERS, TEXTS, Part
from falsework.inputs.plan import sides
from falsework.inputs.regex_strings import is_regex
from falsework.inputs.terms import overlap

_ODD_CHARACTERS = ("'", "-", "_", ",", "7", "Z", "  ")
_LARGEST_EDGE = 1000
"""A whole argument above this is left to the large inputs, since programs may count up to it."""


def rules_for(part: Part, domain: Domain) -> Iterator[list[Rule]]:
    """Yield rules that each put a part at one edge, so that the rest can be drawn to suit."""
    if part.place is None:
        return
    scope = domain.scope
    if part.kind in NUMBERS:
        for value in (0, 1, -1) if part.steps else (0, 1, 2, -1):
            yield [_compared(part.place, "==", value)]
        several = [_compared(scope.length(Place(part.name)), ">", 1)] if part.steps else []
        if several:
            yield [_compared(part.place, "<", 0), *several]
        for bound in _stated_bounds(part.place, domain):
            if part.steps or abs(bound) <= _LARGEST_EDGE:
                yield [_compared(part.place, "==", bound), *several]
    elif part.kind in (*CONTAINERS, "str") and not part.is_record:
        for length in (0, 1) if part.steps else (0, 1, 2):
            yield [_compared(scope.length(part.place), "==", length)]
        if part.steps:
            whole = scope.length(Place(part.name))
            yield [_compared(scope.length(part.place), "==", 0), _compared(whole, "==", 1)]


def values_for(part: Part, old: Value) -> Iterator[Value]:
    """Yield edges of a whole argument, some of them made from its value in another input."""
    if part.declared.kind == "optional":
        yield None
    if part.kind == "bool":
        yield from (False, True)
    elif part.kind in NUMBERS:
        yield from (0.0, 0.5, -0.5) if part.kind == "float" else (0, 1, -1)
    elif part.kind == "dict" and old:
        yield from ({}, dict.fromkeys(old, next(iter(old.values()))))
    elif isinstance(old, str | list | tuple) and part.kind != "char" and not part.is_record:
        yield from (old[:0], old[:1], old[:1] * 2, old[:1] * len(old), old[::-1])


def with_odd_characters(text: str) -> Iterator[str]:
    """Yield the text with a mark, a digit, a capital or spaces before it, inside it and after."""
    middle = (len(text) + 1) // 2
    for odd in _ODD_CHARACTERS:
        yield text[:middle] + odd + text[middle:]
    for odd in " _.":
        yield from (odd + text, text + odd)


def values_near(constant: Value, part: Part) -> list[Value]:
    """Return the values for a part that would fall on either side of a test of the constant."""
    if isinstance(constant, str):
        if is_regex(constant):
            return []  # strings that match it are drawn by mutation
        if part.kind == "char":
            return list(dict.fromkeys(constant[:1] + constant[-1:]))
        near = [constant, f"{constant}a", f"a{constant}", constant[:-1], constant.swapcase()]
        return (
            list(dict.fromkeys(near)) if part.kind == "str" else [constant] * (part.kind == "any")
        )
    if part.kind == "float":
        return [float(constant + step) for step in (0, -0.001, 0.001, -1, 1) if constant < 1e300]
    if part.kind in NUMBERS:
        return [int(constant) + step for step in (0, -1, 1)]
    return [str(constant)] if part.kind == "str" and abs(constant) > 2 else []


def untried(parts: Sequence[Part], tried: Sequence[Named], domain: Domain) -> list[str]:
    """Name the kinds of value that the stated rules allow and that no tried input has."""
    assumer = Assumer(domain.scope, domain.constraints, domain.shown)

    def may_equal(part: Part, number: int) -> bool:
        return part.place is None or domain.allows(_compared(part.place, "==", number))

    def may_be_empty(part: Part) -> bool:
        length = part.place and domain.scope.length(part.place)
        return length is not None and not assumer.stated(length, ">", "=")

    numbers = [part for part in parts if part.kind in ("int", "float")]
    unbounded = [p for p in numbers if not (p.place and assumer.stated(p.place, ">", "="))]
    sequences = [p for p in parts if p.kind in (*CONTAINERS, "str") and not p.steps]
    texts = [
        p for p in parts if p.kind in TEXTS and not (p.place and assumer.has_alphabet(p.place))
    ]
    kinds: dict[str, tuple[list[Part], Callable[[Value], bool]]] = {
        "negative numbers": (unbounded, lambda value: type(value) in (int, float) and value < 0),
        "zero": ([part for part in unbounded if may_equal(part, 0)], lambda number: number == 0),
        "empty input": (
            [part for part in sequences if not part.is_record and may_be_empty(part)],
            lambda items: not items,
        ),
        "text beyond ASCII": (texts, lambda text: not str(text).isascii()),
    }
    return [
        kind
        for kind, (open_parts, test) in kinds.items()
        if open_parts
        and not any(test(v) for part in open_parts for given in tried for v in part.values(given))
    ]


def _stated_bounds(place: Place, domain: Domain) -> set[float]:
    """Return the least and the greatest value that the description allows, where it says."""
    steps = {"<": -1, "<=": 0, ">=": 0, ">": 1}
    return {
        rule.right.value + steps[rule.comparator]
        for rule in sides(domain.constraints.rules)
        if isinstance(rule.left, Place) and overlap(rule.left, place)
        if isinstance(rule.right, Number) and rule.comparator in steps
    }


def _compared(place: Place, sign: Comparator, number: float) -> Relation:
    return Relation(place, sign, Number(number))
