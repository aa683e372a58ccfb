"""Guess rules from the examples where a description is silent.

An invalid input makes a false counterexample, so drawing stays with what the examples show.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations

from falsework.core.constraints import (
    Alphabet,
    Constraints,
    Index,
    Number,
    OneOf,
    Place,
    Rearranges,
    Relation,
    Rule,
    Trait,
    Within,
)
from falsework.core.values import Value
from falsework.inputs.arguments import NODES, SEQUENCES, Named
from falsework.inputs.evaluate import MIRRORED, checker
from falsework.inputs.scope import Scope
from falsework.inputs.terms import collector, overlap

_POSITIONS = frozenset(["i", "j", "idx", "index", "pos", "position", "start"])


def seen_at(place: Place, shown: Sequence[Named]) -> list[Value]:
    """Return the values that the examples hold at a place."""
    try:
        return [
            value for given in shown if place.name in given for value in collector(place)(given)
        ]
    except (TypeError, LookupError):
        return []


class Assumer:
    """Proposes rules for each place. `assumed` keeps those that every example obeys."""

    def __init__(self, scope: Scope, constraints: Constraints, shown: Sequence[Named]) -> None:
        self.scope, self.constraints, self.shown = scope, constraints, shown

    def stated(self, place: Place, *comparators: str) -> bool:
        """Whether a rule holds the place on one of these sides."""
        for rule in self.constraints.rules:
            if isinstance(rule, Relation):
                sides = ((rule.left, rule.comparator), (rule.right, MIRRORED[rule.comparator]))
                for term, sign in sides:
                    if isinstance(term, Place) and sign[0] in comparators and overlap(place, term):
                        return True
            elif isinstance(rule, OneOf | Within | Alphabet | Rearranges):
                measured = Place(rule.place.name, rule.place.steps, place.measure)
                fixes = place.measure == "value" or isinstance(rule, OneOf | Rearranges)
                if fixes and overlap(place, measured):
                    return True
        return False

    def has_alphabet(self, place: Place) -> bool:
        """Whether a rule gives the characters, of the string as a whole or of each position."""
        each = place.each()
        listed = (rule for rule in self.constraints.rules if isinstance(rule, OneOf | Alphabet))
        return self.stated(place) or any(
            overlap(each, rule.place) and isinstance(rule.place.steps[-1], Index) for rule in listed
        )

    def about(self, place: Place) -> Iterator[Rule]:
        """Yield guesses about a place and all its parts."""
        kind = self.scope.kind(place)
        seen = seen_at(place, self.shown)
        if kind in ("int", "float", "any"):
            yield from self.about_numbers(place, seen)
        if kind in ("str", "char") and any(seen) and not self.has_alphabet(place):
            characters = "".join(sorted({each for text in seen for each in str(text)}))
            yield Alphabet(place, characters)
        if self.scope.is_sequence(place):
            yield from self.about_length(place, seen)
        # The rows of an adjacency list follow from the graph, whatever those of the examples share.
        if kind in SEQUENCES and Trait(place, "mutual") not in self.constraints.rules:
            columns = len(self.scope.type(place).items)
            for part in map(place.at, range(columns)) if columns > 1 else [place.each()]:
                yield from self.about(part)

    def about_numbers(self, place: Place, seen: list[Value]) -> Iterator[Rule]:
        if not self.stated(place, ">", "=") and not self.constraints.negatives:
            yield Relation(place, ">=", Number(0))
            if seen:
                yield Relation(place, ">", Number(0))
        if self.stated(place, "<", "="):
            return
        if place.steps and len(seen) >= 8:
            yield OneOf(place, (0, 1))
        sequences = self.scope.of_kind(*SEQUENCES, "str")
        if not place.steps and len(sequences) == 1 and place.name in {"k", *_POSITIONS}:
            length = self.scope.length(sequences[0])
            yield Relation(place, "<=" if place.name == "k" else "<", length)

    def about_length(self, place: Place, seen: list[Value]) -> Iterator[Rule]:
        length = self.scope.length(place)
        if not self.stated(length, ">", "=") and not self.constraints.empties:
            yield Relation(length, ">=", Number(1))
        if place.steps and self.is_rectangular(place):
            first = Place(place.name, place.steps[:-1]).at(0)
            yield Relation(length, "==", self.scope.length(first))
        if self.stated(length, "<", "=") or not seen or self.scope.kind(place) in NODES:
            return
        rows = bool(place.steps) and self.scope.kind(place) != "str"
        if rows and len(seen) >= 2:
            parent = Place(place.name, place.steps[:-1])
            yield Relation(length, "==", self.scope.length(parent.at(0)))
            if (len(seen[0]) == 2 and len(seen) > 2) or self.scope.kind(place) == "tuple":
                yield Relation(length, "==", Number(len(seen[0])))
            if len({len(row) for row in seen}) > 1 or len(seen[0]) > 2:
                yield Relation(length, "==", self.scope.length(parent))
        if len(seen) >= 4 and hasattr(seen[0], "__len__") and len(seen[0]):
            yield Relation(length, "==", Number(len(seen[0])))

    def is_rectangular(self, row: Place) -> bool:
        """Whether the rows are meant to be of one length, though a bound seems to let them vary."""
        whole, length = Place(row.name, row.steps[:-1]), self.scope.length(row)
        if self.stated(length, "=") or not self.stated(length, "<"):
            return False
        if self.constraints.matrices:
            return True
        relations = (rule for rule in self.constraints.rules if isinstance(rule, Relation))
        if any(self.scope.length(whole.at(0)) in (rule.left, rule.right) for rule in relations):
            return True  # to bound only the first row is to speak of a grid
        tables = [table for table in seen_at(whole, self.shown) if len(table) > 1]
        return len(tables) >= 3 and sum(map(len, tables)) >= 8

    def about_pairs(self) -> Iterator[Rule]:
        """Yield the guess that two sequences of unstated length are equally long."""
        lengths = map(self.scope.length, self.scope.of_kind("list", "tuple", "str"))
        free = [length for length in lengths if not self.stated(length, "<", "=")]
        if len(self.shown) >= 2:
            yield from (Relation(second, "==", first) for first, second in combinations(free, 2))


def assumed(scope: Scope, constraints: Constraints, shown: Sequence[Named]) -> tuple[Rule, ...]:
    """Return the guessed rules that every example obeys."""
    assumer = Assumer(scope, constraints, shown)
    guesses = [rule for name in scope.types for rule in assumer.about(Place(name))]
    guesses += assumer.about_pairs()
    return tuple(rule for rule in guesses if all(map(checker(rule), shown)))
