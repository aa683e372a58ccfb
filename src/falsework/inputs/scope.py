"""Resolve the names in a description to parameters and their parts."""

import re
from collections.abc import Sequence

from falsework.core.constraints import Number, Place, Term
from falsework.core.signature import Signature, Type
from falsework.inputs.arguments import NODES, SEQUENCES, TREES, item_type

_NOUNS = {
    "array|list|vector|sequence": ("list", "tuple", "set", "linked-list"),
    "matrix|grid|board": ("list",),
    "string|word|sentence|text": ("str",),
    "tree|bst": TREES,
    "integer|number|int": ("int", "float"),
}


def _folded(name: str) -> str:
    return name.replace("_", "").lower()


class Scope:
    """The parameters, and the other names that reading has found for them and their parts."""

    def __init__(self, signature: Signature, example_names: Sequence[str]) -> None:
        self.types: dict[str, Type] = {}
        for entry in (signature, *signature.methods):
            for parameter in entry.parameters:
                self.types.setdefault(parameter.name, parameter.type)
        self.aliases: dict[str, Term] = {}
        self.directed = False
        self.backwards = False
        """Numbers are written with their last digit first."""
        self.adjacency: set[Term | None] = set()
        if list(example_names[-1:]) == list(self.types)[-1:]:  # any extra ones come first
            example_names = example_names[-len(self.types) :]
        # The description uses the examples' names, even where the signature has them swapped.
        if signature.kind == "function" and len(example_names) >= len(self.types):
            for theirs, ours in zip(example_names, self.types, strict=False):
                if theirs != ours and set(example_names) != set(self.types):
                    self.aliases[theirs] = Place(ours)

    def find(self, name: str) -> Term | None:
        """Return what a name stands for, forgiving case, underscores and a missing plural."""
        if name in self.aliases:
            return self.aliases[name]
        if name in self.types:
            return Place(name)
        if f"{name}s" in self.aliases and len(name) > 2:  # a slip such as `row` for `rows`
            return self.aliases[f"{name}s"]
        alike = [each for each in self.types if _folded(each) == _folded(name)]
        return Place(alike[0]) if len(alike) == 1 and name not in ("A", "I") else None

    def adopt(self, strangers: Sequence[tuple[str, bool]], text: str) -> None:
        """Make unknown names aliases, in order, of the parameters that the text never names.

        Each of `strangers` is such a name, with whether it is used as a sequence.
        """
        words = {_folded(word) for word in re.findall(r"\w+", text)}
        taken = set(self.aliases.values())
        for sequence in (True, False):
            names = [name for name, used in strangers if used == sequence and not self.find(name)]
            unnamed = [
                place
                for place in map(Place, self.types)
                if _folded(place.name) not in words and place not in taken
                if self.is_sequence(place) == sequence and self.kind(place) not in NODES
            ]
            if len(names) == len(unnamed):
                self.aliases.update(zip(names, unnamed, strict=True))

    def type(self, place: Place) -> Type:
        found = self.types[place.name]
        for step in place.steps:
            found = item_type(found, int(step.value) if isinstance(step, Number) else None)
        return found.items[0] if found.kind == "optional" and found.items else found

    def kind(self, place: Place) -> str:
        return self.type(place).kind if place.measure == "value" else "int"

    def is_sequence(self, place: Place) -> bool:
        return self.kind(place) in (*SEQUENCES, "str")

    def length(self, place: Place) -> Place:
        return Place(place.name, place.steps, "nodes" if self.kind(place) in TREES else "length")

    def leaves(self, place: Place) -> Place:
        """Return the place of the numbers or strings that a place holds, however deep."""
        while self.kind(place) in SEQUENCES:
            place = place.each()
        return place

    def of_kind(self, *kinds: str) -> list[Place]:
        return [place for place in map(Place, self.types) if self.kind(place) in kinds]

    def called(self, noun: str) -> list[Place]:
        """Return the parameters that a common noun, such as "array", may mean."""
        for nouns, kinds in _NOUNS.items():
            if re.fullmatch(f"(?:{nouns})s?", noun, re.I):
                return self.of_kind(*kinds)
        return []

    def structures(self, sentence: str = "") -> list[Place]:
        """Return the linked lists and trees, or only the kind that the sentence speaks of."""
        found = self.of_kind(*NODES) or [
            place.each() for place in self.of_kind("list") if self.kind(place.each()) in NODES
        ]
        trees, lists = (bool(re.search(rf"\b{noun}s?\b", sentence)) for noun in ("tree", "list"))
        meant = [each for each in found if trees == lists or trees == (self.kind(each) in TREES)]
        return meant or found

    def edge_lists(self) -> list[Place]:
        return [
            place
            for place in self.of_kind("list")
            if self.kind(place.each()) in ("list", "tuple")
            and self.kind(place.each().at(0)) in ("int", "any")
        ]
