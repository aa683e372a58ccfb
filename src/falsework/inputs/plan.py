"""Rules sorted by the part of the input that they govern, so that drawing need not search them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from falsework.core.constraints import (
    Alphabet,
    Apply,
    Comparator,
    Distinct,
    Index,
    Number,
    Occurs,
    OneOf,
    Place,
    Rearranges,
    Relation,
    Rule,
    Subsequence,
    Term,
    Trait,
    Within,
)
from falsework.core.signature import Type
from falsework.core.values import Value
from falsework.inputs.arguments import SEQUENCES, Named, item_type
from falsework.inputs.assumptions import seen_at
from falsework.inputs.evaluate import MIRRORED
from falsework.inputs.scope import Scope
from falsework.inputs.terms import Evaluator, evaluator, indices, parts, places, places_of


@dataclass(frozen=True)
class Bound:
    """A comparison with something that is known only once other parts are drawn."""

    comparator: Comparator
    limit: Evaluator
    depths: tuple[tuple[str, int], ...]
    """The limit's indices, each with the step of this part's path that gives its value."""


@dataclass(frozen=True)
class ValueBounds:
    """The fixed range of a number or a length, and the bounds that depend on other parts."""

    low: float = -math.inf
    high: float = math.inf
    bounds: tuple[Bound, ...] = ()
    multiples: tuple[tuple[Evaluator, int], ...] = ()
    """Divisors, each with the remainder that it must leave."""

    @property
    def by_position(self) -> bool:
        return any(bound.depths for bound in self.bounds)

    def resolve(
        self, given: Named, path: tuple[int, ...], step: float = 1
    ) -> tuple[Value, Value, list[Value]]:
        """Return the least and greatest value allowed, and the values between that are not."""
        low, high, excluded = self.low, self.high, []
        for bound in self.bounds:
            try:
                limit = bound.limit(given, {name: path[at] for name, at in bound.depths})
            except (LookupError, TypeError, ValueError, ArithmeticError):
                continue
            if bound.comparator == "!=":
                excluded.append(limit)
            elif isinstance(limit, int | float):
                low, high = _narrowed(low, high, bound.comparator, limit, step)
        return low, high, excluded


def _narrowed(
    low: float, high: float, comparator: Comparator, limit: float, step: float
) -> tuple[float, float]:
    """Return the range, cut by one comparison. `step` is the gap that `<` and `>` leave."""
    if comparator in ("<", "<=", "=="):
        top = limit - step if comparator == "<" else limit
        high = min(high, math.ceil(top) if comparator == "<" and step == 1 else top)
        high = math.floor(high) if step == 1 else high
    if comparator in (">", ">=", "=="):
        bottom = limit + step if comparator == ">" else limit
        low = max(low, math.floor(bottom) if comparator == ">" and step == 1 else bottom)
        low = math.ceil(low) if step == 1 else low
    return low, high


@dataclass(frozen=True)
class Slot:
    """One part of the input, with all that governs it."""

    type: Type
    nullable: bool = False
    value: ValueBounds = ValueBounds()
    length: ValueBounds = ValueBounds()
    choices: tuple[Value, ...] = ()
    alphabet: str = ""
    traits: frozenset[str] = frozenset()
    pools: tuple[Distinct, ...] = ()
    """The rules by which it must differ from other parts."""
    within: Place | None = None
    rearranges: Place | None = None
    part_of: Place | None = None
    sizing: bool = False
    """Whether it is a number that decides how long something is."""
    seen: tuple[Value, ...] = ()
    """What the examples hold here."""
    item: "Slot | None" = None
    columns: tuple[tuple[int, "Slot"], ...] = ()
    """The items that have rules or types of their own."""
    key: "Slot | None" = None
    nested: int = 0
    """How many levels of sequences of open length lie below."""

    @property
    def has_free_items(self) -> bool:
        """Whether the items depend neither on their position nor on each other."""
        item = self.item
        return not (
            item is None or self.columns or item.pools or item.value.by_position or item.nullable
        )

    @property
    def is_drawn_one_by_one(self) -> bool:
        """Whether the items cannot be drawn in bulk, which is ten times as fast."""
        if self.item is None or self.type.kind == "str":
            return False
        return not (self.has_free_items and (self.item.type.kind == "int" or self.item.choices))


def _governs(pattern: Term, place: Place) -> bool:
    """Return whether a rule's term, such as `xs[i]`, covers the place, such as `xs[0]`."""
    if not isinstance(pattern, Place) or len(pattern.steps) != len(place.steps):
        return False
    return (pattern.name, pattern.measure) == (place.name, place.measure) and all(
        isinstance(wanted, Index) or wanted == step
        for wanted, step in zip(pattern.steps, place.steps, strict=True)
    )


def sides(rules: Sequence[Rule]) -> Iterator[Relation]:
    """Yield every relation both ways round, so that each term appears on the left."""
    for rule in rules:
        if isinstance(rule, Relation):
            yield rule
            yield Relation(rule.right, MIRRORED[rule.comparator], rule.left)


class Plan:
    """A slot for each parameter, in an order in which they can be drawn."""

    def __init__(self, scope: Scope, rules: Sequence[Rule], shown: Sequence[Named]) -> None:
        self._scope, self._rules, self._shown = scope, rules, shown
        self._relations = list(sides(rules))
        # The first row's length stands for that of all rows, and needs no slot of its own.
        self._places = [at for rule in rules for at in places_of(rule) if at.measure == "value"]
        slots = {name: self._slot(Place(name), type_) for name, type_ in scope.types.items()}
        self.slots = {name: slots[name] for name in self._order(slots)}
        self.pins = [
            (rule.left, evaluator(rule.right))
            for rule in self._relations
            if isinstance(rule.left, Place) and _is_computed_item(rule.left)
            if rule.comparator == "==" and isinstance(rule.right, Number)
        ]
        """Items at computed positions, such as the last, which are set after the rest is drawn."""
        self.counted = [rule for rule in rules if isinstance(rule, Occurs)]

    def _slot(self, place: Place, type_: Type) -> Slot:
        nullable = type_.kind == "optional"
        if nullable:
            type_ = type_.items[0] if type_.items else Type()
        own = [
            rule
            for rule in self._rules
            if not isinstance(rule, Relation | Distinct) and _governs(rule.place, place)
        ]
        choices = [rule.choices for rule in own if isinstance(rule, OneOf)]
        alphabets = [rule.characters for rule in own if isinstance(rule, Alphabet)]
        item, columns, key = self._parts(place, type_)
        return Slot(
            type=type_,
            nullable=nullable,
            value=self._limits(place, type_),
            length=self._limits(self._scope.length(place), Type("int")),
            choices=tuple(_common(choices)),
            alphabet="".join(_common(alphabets)),
            traits=frozenset(rule.kind for rule in own if isinstance(rule, Trait)),
            pools=tuple(
                rule
                for rule in self._rules
                if isinstance(rule, Distinct) and any(_governs(at, place) for at in rule.places)
            ),
            within=next((rule.source for rule in own if isinstance(rule, Within)), None),
            rearranges=next((rule.source for rule in own if isinstance(rule, Rearranges)), None),
            part_of=next((rule.source for rule in own if isinstance(rule, Subsequence)), None),
            sizing=self._is_sizing(place),
            seen=tuple(seen_at(place, self._shown)[:200]),
            item=item,
            columns=columns,
            key=key,
            nested=item.nested + _is_open(item) if item else 0,
        )

    def _parts(
        self, place: Place, type_: Type
    ) -> tuple[Slot | None, tuple[tuple[int, Slot], ...], Slot | None]:
        """Return the slots of a container's items, of its own columns, and of a dict's keys."""
        if type_.kind == "dict":
            shown = [each for each in seen_at(place, self._shown) if isinstance(each, dict)]
            key, item = type_.items if len(type_.items) == 2 else (Type("str"), Type("int"))
            items = _by_example(item, [value for each in shown for value in each.values()])
            return items, (), _by_example(key, [name for each in shown for name in each])
        if type_.kind not in (*SEQUENCES, "str"):
            return None, (), None
        depth = len(place.steps)
        named = {
            int(step.value)
            for other in self._places
            if other.name == place.name and len(other.steps) > depth
            if isinstance(step := other.steps[depth], Number)
        }
        if type_.kind == "tuple" and len(type_.items) > 1:
            named = set(range(len(type_.items)))
        columns = tuple(
            (at, self._slot(place.at(at), item_type(type_, at))) for at in sorted(named)
        )
        return self._slot(place.each(), item_type(type_)), columns, None

    def _limits(self, place: Place, type_: Type) -> ValueBounds:
        """Collect the bounds that the relations put on a place."""
        low, high = -math.inf, math.inf
        if type_.bits:
            low, high = -(2 ** (type_.bits - 1)), 2 ** (type_.bits - 1) - 1
        bounds, multiples = [], []
        for rule in self._relations:
            left, right = rule.left, rule.right
            if isinstance(left, Apply) and left.operator == "%" and isinstance(right, Number):
                if _governs(left.operands[0], place) and rule.comparator == "==":
                    multiples.append((evaluator(left.operands[1]), int(right.value)))
            elif not isinstance(left, Place) or not _applies(left, place):
                continue
            elif isinstance(right, Number) and _is_diagonal(left):
                bounds.append(_on_diagonal(rule.comparator, right))
            elif isinstance(right, Number) and rule.comparator != "!=":
                step = 0.01 if type_.kind == "float" else 1
                low, high = _narrowed(low, high, rule.comparator, right.value, step)
            elif bound := _bound(left, rule.comparator, right):
                bounds.append(bound)
        return ValueBounds(low, high, tuple(bounds), tuple(multiples))

    def _is_sizing(self, place: Place) -> bool:
        """Return whether the place is a parameter that bounds the length of a sequence."""
        return not place.steps and any(
            place in parts(rule.right)
            for rule in self._relations
            if isinstance(rule.left, Place) and rule.left.measure != "value"
            if rule.comparator in ("==", "<", "<=")
        )

    def _order(self, slots: dict[str, Slot]) -> list[str]:
        """Return the parameters in an order in which each follows those that bound it."""
        needs: dict[str, set[str]] = {name: set() for name in slots}
        for rule in self._rules:
            if isinstance(rule, Within | Rearranges | Subsequence):
                needs[rule.place.name] |= {rule.source.name} - {rule.place.name}
        for relation in self._relations:
            left, right = relation.left, relation.right
            if isinstance(left, Place) and (
                not isinstance(right, Place) or _draw_rank(left, slots) > _draw_rank(right, slots)
            ):
                needs[left.name] |= {place.name for place in places(right)} - {left.name}
        order: list[str] = []
        while waiting := [name for name in slots if name not in order]:
            order.append(min(waiting, key=lambda name: len(needs[name] - set(order))))
        return order


def _is_computed_item(place: Place) -> bool:
    """Return whether the place is one item whose position depends on others, as `xs[n - 1]`."""
    return place.measure == "value" and any(map(places, place.steps)) and not indices(place)


def _applies(pattern: Place, place: Place) -> bool:
    """Return `_governs`, but let a bound on the first row's length cover every row."""
    if pattern.measure != "value" and pattern.steps[-1:] == (Number(0),):
        pattern = Place(pattern.name, (*pattern.steps[:-1], Index("_")), pattern.measure)
    return _governs(pattern, place)


def _draw_rank(place: Place, slots: dict[str, Slot]) -> int:
    """Rank a place: sizes are drawn first, then lengths, then other numbers, then items."""
    if place.measure != "value":
        return 1
    if place.steps:
        return 3
    return 0 if slots[place.name].sizing else 2


def _bound(place: Place, comparator: Comparator, limit: Term) -> Bound | None:
    """Return the comparison as a `Bound`, or None if the place does not fix its indices."""
    depths = {step.name: at for at, step in enumerate(place.steps) if isinstance(step, Index)}
    repeated = len(depths) < sum(isinstance(step, Index) for step in place.steps)
    if repeated or not indices(limit) <= set(depths):
        return None
    return Bound(
        comparator, evaluator(limit), tuple((name, depths[name]) for name in indices(limit))
    )


def _is_diagonal(place: Place) -> bool:
    return len(place.steps) == 2 and place.steps[0] == place.steps[1] and bool(indices(place))


def _on_diagonal(comparator: Comparator, limit: Number) -> Bound:
    def where_equal(_: Named, at: dict[str, int]) -> Value:
        if at["row"] != at["column"]:
            raise LookupError
        return limit.value

    return Bound(comparator, where_equal, (("row", 0), ("column", 1)))


def _common(groups: Sequence[Sequence[Value]]) -> list[Value]:
    """Return the members of the first group that every group has."""
    return [each for each in groups[0] if all(each in group for group in groups)] if groups else []


def _is_open(slot: Slot) -> bool:
    """Return whether the slot is a sequence that may be long."""
    return slot.item is not None and slot.length.high > 12 and not slot.choices


def _by_example(type_: Type, seen: list[Value]) -> Slot:
    """Return a slot for a dict's keys or values. Rules cannot name those, so examples decide."""
    numbers = [each for each in seen if isinstance(each, int | float)]
    inner = [item for each in seen if isinstance(each, list | tuple | set | str) for item in each]
    sequence = type_.kind in (*SEQUENCES, "str")
    return Slot(
        type=type_,
        value=ValueBounds(low=-math.inf if min(numbers, default=0) < 0 else min([1, *numbers])),
        length=ValueBounds(low=0 if any(each in ([], "") for each in seen) else 1),
        alphabet="".join(sorted(set(inner))) if type_.kind == "str" else "",
        seen=tuple(seen[:200]),
        item=_by_example(item_type(type_), inner) if sequence else None,
    )
