"""Guess rules for a program's input from its samples, where the statement's bounds are silent.

A statement promises much that is not read, so every guess that the samples bear out is kept.
"""

import re
from collections.abc import Iterator, Sequence

from falsework.core.constraints import (
    Comparator,
    Constraints,
    Number,
    Place,
    Relation,
    Rule,
    Trait,
)
from falsework.inputs.arguments import Named
from falsework.inputs.assumptions import Assumer
from falsework.inputs.evaluate import checker
from falsework.inputs.parts import Part
from falsework.inputs.scope import Scope
from falsework.inputs.stdin_layout import Layout, field_name

_ENOUGH_FOR_A_RANGE = 200
"""After so many values, as a generator gives, those beyond their range are taken as invalid."""


def fields_of(layout: Layout) -> list[Part]:
    """Return the numbers and words of one case, in reading order. A list's items are one part."""
    parts = (Part(each.name, each.type).walk() for each in layout.signature.parameters)
    return [part for walk in parts for part in walk if not part.children()]


def guessed_rules(
    layout: Layout, stated: Sequence[Rule], shown: Sequence[Named], statement: str
) -> list[Rule]:
    """Return the guesses that every sample obeys."""
    guesser = _Guesser(layout, stated, shown, statement.lower())
    guesses = [rule for part in fields_of(layout) for rule in guesser.about_field(part)]
    for parameter in layout.signature.parameters:
        guesses += guesser.about_list(Part(parameter.name, parameter.type))
    return [rule for rule in guesses if guesser.holds(rule)]


class _Guesser:
    def __init__(
        self, layout: Layout, stated: Sequence[Rule], shown: Sequence[Named], wording: str
    ) -> None:
        self.scope = Scope(layout.signature, ())
        self.assumer = Assumer(self.scope, Constraints(rules=tuple(stated)), shown)
        self.shown, self.wording = shown, wording
        self.counts = [Place(field_name(at)) for at in layout.counts]
        self.integers = self.scope.of_kind("int")

    def holds(self, rule: Rule) -> bool:
        return all(map(checker(rule), self.shown))

    def first_held(self, *rules: Rule) -> list[Rule]:
        return [rule for rule in rules if self.holds(rule)][:1]

    def about_field(self, part: Part) -> Iterator[Rule]:
        place = part.place
        assert place is not None
        seen = [value for given in self.shown for value in part.values(given)]
        earlier = [each for each in self.integers if _position(each) < _position(place)]
        if part.kind == "str":
            length = self.scope.length(place)
            yield Relation(length, ">=", Number(1))
            yield from self.first_held(*(Relation(length, "==", each) for each in earlier[::-1]))
            return
        if not self.assumer.stated(place, ">", "="):
            # Zero is no count and no label, but is a fair value where there are only numbers.
            floors = (1, 0) if self.counts else (0,)
            yield from self.first_held(*(Relation(place, ">=", Number(low)) for low in floors))
        if self.assumer.stated(place, "<", "=") or place in self.counts:
            return
        sizes = earlier if place.steps else [each for each in earlier if each in self.counts]
        yield from self.first_held(*(Relation(place, "<=", each) for each in sizes))
        if len(seen) >= _ENOUGH_FOR_A_RANGE:
            yield Relation(place, ">=", Number(min(seen)))
            yield Relation(place, "<=", Number(max(seen)))

    def about_list(self, part: Part) -> Iterator[Rule]:
        if part.kind != "list":
            return
        whole, item = Place(part.name), part.children()[0]
        yield Relation(self.scope.length(whole), ">=", Number(1))
        if re.search(r"distinct|unique|permutation|different|no two", self.wording):
            yield Trait(whole, "unrepeated")
        if re.search(r"sorted|increasing|ascending|non-?decreasing", self.wording):
            yield Trait(whole, "ascending")
        if not item.is_record or {each.kind for each in item.children()[:2]} != {"int"}:
            return
        first, second = whole.each().at(0), whole.each().at(1)
        signs: tuple[Comparator, ...] = ("<", "<=", "!=")
        yield from self.first_held(*(Relation(first, sign, second) for sign in signs))
        if re.search(r"\b(?:graph|tree|edge|road|vert|node|cit(?:y|ies)|connect)", self.wording):
            yield Trait(whole, "no-repeated-edges")
            if re.search(r"\btree|\bn ?- ?1\b", self.wording):
                yield Trait(whole, "tree-edges")
            elif re.search(r"\bconnected|reach", self.wording):
                yield Trait(whole, "connected")


def _position(place: Place) -> int:
    return int(place.name.removeprefix("field"))
