"""Guess what the user takes for granted of an input, and say in words how one may break that.

An input that breaks an expectation is still tried, but it convicts only with that doubt.
"""

import math
import re
import string
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations

from falsework.core.constraints import (
    Alphabet,
    Comparator,
    Distinct,
    Number,
    OneOf,
    Place,
    Relation,
    Rule,
    Trait,
    TraitKind,
)
from falsework.core.values import Value
from falsework.inputs.arguments import Named
from falsework.inputs.assumptions import Assumer
from falsework.inputs.domain import Domain
from falsework.inputs.evaluate import checker
from falsework.inputs.parts import CONTAINERS, NUMBERS, TEXTS, Part
from falsework.inputs.text_formats import outline
from falsework.inputs.traits import TRAITS, frozen

_QUANTITY = re.compile(
    r"^[nkm]\d?$|\b(?:count|size|len|length|width|height|depth|radius|side|area|index|idx|pos"
    r"|position|age|price|cost|weight|mark|grade|score|amount|quantity|qty|capacity|distance"
    r"|duration|time|year|month|day|hour|minute|second|step|coin|cent|total|limit|row|col"
    r"|column|digit|base|power|exponent|rate|speed|salar(?:y|ie)|freq\w*)s?\b"
)
_SIGNED = re.compile(
    r"(?<!non-)(?<!non)(?<!not )\bnegative|\babs(?:olute)?\b|\bsign(?:ed)?\b|below"
)
_POSITIVE = re.compile(
    r"\b(?:given|takes|is|are|of|an?|two|three|for|all) positive (?:int|num|whole)|natural number"
)
_NOT_NEGATIVE = re.compile(r"\bnon-? ?negative|\bwhole number|\bunsigned")
_NOT_EMPTY = re.compile(
    r"\bnon-? ?empty|\b(?:not|never) (?:be )?empty|\bat least (?:one|two|[12]) "
)
_SORTED = re.compile(
    r"\b(?:given|takes|in|into|of|from|two|is|are|already) (?:an? |the )?(?:sorted|ordered)\b"
    r"|\bbinary search|\bbisect|\bmerge sorted"
)
_DISTINCT = re.compile(
    r"\b(?:of|are|is|all|with|has) (?:\w+ )?(?:distinct|unique|different)\b|no two|no dup"
)
_REPEATS = re.compile(r"duplicat|repeat|occurr|frequen|\bties?\b|\bdedup|\bmode\b|\bcount")
_VALIDATES = re.compile(
    r"\b(?:in)?valid(?:ate\w*)?\b|\braises?\b|\bthrows?\b|\botherwise an? error"
)
_ORDERS_BEYOND_LUCK = 6
_RANGES = {
    "month": (1, 12),
    "day": (1, 31),
    "hour": (0, 23),
    "percent": (0, 100),
    "percentage": (0, 100),
    "probability": (0, 1),
    "digit": (0, 9),
    "base": (2, 36),
}
_ENDS = ("lo hi", "low high", "lower upper", "start end", "start stop", "left right", "min max")
_CLASSES = {
    "small letter": (string.ascii_lowercase, r"lower|small letter|(?<!upper)(?<!upper.)case\b"),
    "capital letter": (string.ascii_uppercase, r"upper|capital|(?<!lower)(?<!lower.)case\b"),
    "digit": (string.digits, r"digit|numeric"),
    "space": (" ", r"space|sentence|\bwords\b"),
}
"""Kinds of character, each with the wording that admits it where no example has one."""
_ANY_CHARACTER = re.compile(r"punctuation|special char|symbol|any char|non-?(?:letter|alpha)")


@dataclass(frozen=True)
class Expectation:
    doubt: str
    """One clause on why an input that breaks it may not be meant."""
    holds: Callable[[Named], bool]
    rule: Rule | None = None
    """The same as a rule, by which inputs can be drawn."""


def words_of(name: str) -> str:
    """Return an identifier as lowercase words: "max len" for `maxLen` or `max_len`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name).lower().strip()


def has_fixed_keys(dicts: Sequence[Value]) -> bool:
    """Return whether dicts seem to be records: several with equal keys, or with unlike values."""
    if not dicts or any(set(each) != set(dicts[0]) for each in dicts):
        return False
    unlike = len({type(value) for value in dicts[0].values()} - {float}) > 1
    return bool(dicts[0]) and (len(dicts) > 1 or unlike)


def expectations(
    domain: Domain, parts: Sequence[Part], description: str, constants: Sequence[Value]
) -> list[Expectation]:
    """Return what the examples, names and wording suggest, where no stated rule decides.

    `constants` are those of a program that is taken to be right.
    """
    guesser = _Guesser(domain, parts, description, constants)
    guesses = [guess for part in parts for guess in guesser.about(part)]
    guesses += guesser.about_pairs()
    guesses += filter(None, map(_from_assumption, domain.assumed))
    return [guess for guess in guesses if all(map(guess.holds, domain.shown))]


def _of_rule(doubt: str, rule: Rule) -> Expectation:
    return Expectation(doubt, checker(rule), rule)


def _of_values(
    doubt: str, part: Part, test: Callable[[Value], bool], rule: Rule | None = None
) -> Expectation:
    return Expectation(doubt, lambda given: all(map(test, part.values(given))), rule)


def _from_assumption(rule: Rule) -> Expectation | None:
    """Word the assumptions about shape by which typical inputs are drawn."""
    match rule:
        case OneOf(place=Place(name=name)):
            return _of_rule(f"the examples have only 0 and 1 in `{name}`, and this does not", rule)
        case Relation(left=Place(name=name, measure="value"), right=Place(name=whole)):
            return _of_rule(f"`{name}` may have to lie within the length of `{whole}`", rule)
        case Relation(left=Place(name=name, steps=steps), comparator="==", right=right):
            what = f"the rows of `{name}`" if steps else f"`{name}`"
            if isinstance(right, Number):
                shape = f"{what} {'have' if steps else 'has'} length {right.value}"
            elif isinstance(right, Place) and right.name != name:
                shape = f"`{name}` is as long as `{right.name}`"
            elif isinstance(right, Place) and len(right.steps) < len(steps):
                shape = f"`{name}` is square"
            else:
                shape = f"{what} are of one length"
            return _of_rule(f"in every example {shape}, and here not", rule)
    return None


class _Guesser:
    """Proposes expectations. `expectations` keeps those that every example meets."""

    def __init__(
        self, domain: Domain, parts: Sequence[Part], description: str, constants: Sequence[Value]
    ) -> None:
        texts = [each for each in constants if isinstance(each, str)]
        self.known_words = {*texts, *(word for text in texts for word in text.split())}
        self.domain, self.parts = domain, parts
        self.assumer = Assumer(domain.scope, domain.constraints, domain.shown)
        self.wording = " ".join(f"{words_of(domain.signature.name)}. {description}".lower().split())
        self.validates = bool(_VALIDATES.search(self.wording))
        """Whether the function is to tell bad input from good, so that bad input is meant."""
        self.listed = domain.is_bounded and not domain.constraints.unread
        """Whether the author listed the constraints, so that what is not listed is free."""

    def seen(self, part: Part) -> list[Value]:
        return [value for given in self.domain.shown for value in part.values(given)]

    def stated(self, place: Place | None, *signs: str) -> bool:
        return place is not None and self.assumer.stated(place, *signs)

    def always(self, rule: Rule) -> bool:
        return all(map(checker(rule), self.domain.shown))

    def about(self, part: Part) -> Iterator[Expectation]:
        seen = self.seen(part)
        if part.kind in NUMBERS and all(type(value) in (int, float) for value in seen):
            yield from self.about_numbers(part, seen)
        if part.kind in (*CONTAINERS, "str") and not part.is_record:
            yield from self.about_length(part, seen)
        if part.kind in ("list", "tuple", "linked-list") and part.place:
            yield from self.about_order(part, part.place, seen)
            yield from self.about_repeats(part, part.place, seen)
        if part.kind in TEXTS and not (part.place and self.assumer.has_alphabet(part.place)):
            yield from self.about_characters(part, seen)
        if part.kind == "str" and seen and not self.validates:
            yield from self.about_format(part, seen)
            yield from self.about_words(part, seen)
        if part.kind == "dict" and has_fixed_keys(seen):
            doubt = f"in every example {part.label} has the same keys, and here not"
            yield _of_values(doubt, part, lambda record: set(record) == set(seen[0]))
            doubt = f"a value of {part.label} has another type than in the examples"
            yield _of_values(doubt, part, lambda record: _has_types_of(record, seen[0]))
        if part.kind == "any" and seen:
            kinds = set(map(type, seen))
            doubt = f"{part.label} has a type that it has in no example"
            yield _of_values(doubt, part, lambda value: type(value) in kinds)

    def about_numbers(self, part: Part, seen: list[Value]) -> Iterator[Expectation]:
        def bound(doubt: str, sign: Comparator, limit: int) -> Expectation:
            def test(value: Value) -> bool:
                if type(value) not in (int, float):
                    return True
                return bool(value <= limit if sign == "<=" else value >= limit)

            rule = Relation(part.place, sign, Number(limit)) if part.place else None
            return _of_values(doubt, part, test, rule)

        if self.validates or self.stated(part.place, ">", "="):
            return
        words = words_of(part.name)
        if words in _RANGES and not part.steps:
            low, high = _RANGES[words]
            doubt = f"{part.label} may have to be from {low} to {high}"
            yield from (bound(doubt, ">=", low), bound(doubt, "<=", high))
        if _SIGNED.search(self.wording):
            return
        if _POSITIVE.search(self.wording):
            doubt = f"the description speaks of positive numbers, and {part.label} is not"
            yield bound(doubt, ">=", int(part.kind != "float"))
        elif _NOT_NEGATIVE.search(self.wording) or self.is_quantity(part, seen):
            yield bound(f"nothing says that {part.label} may be negative", ">=", 0)

    def is_quantity(self, part: Part, seen: list[Value]) -> bool:
        """Return whether a number seems to count or measure something.

        The items of a plain list, and a number that is sought among them, are taken as signed.
        """
        if _QUANTITY.search(words_of(part.name)):
            return True
        numbers = [each for each in self.parts if each.kind in NUMBERS]
        signed = any(type(v) in (int, float) and v < 0 for p in numbers for v in self.seen(p))
        if not seen or signed:
            return False
        plain_lists = [
            each
            for each in numbers
            if each.steps == ("item",) and not _QUANTITY.search(words_of(each.name))
        ]
        return not (part in plain_lists if part.steps else plain_lists)

    def about_length(self, part: Part, seen: list[Value]) -> Iterator[Expectation]:
        length = part.place and self.domain.scope.length(part.place)
        if self.stated(length, ">", "=") or self.domain.constraints.empties:
            return
        rule = Relation(length, ">=", Number(1)) if length else None
        if _NOT_EMPTY.search(self.wording):
            yield _of_values(
                f"the description may rule out an empty {part.label}", part, bool, rule
            )
        elif part.steps and seen:
            yield _of_values(f"{part.label} is empty in no example", part, bool, rule)
        if len(part.steps) == 1 and length and part.kind != "str" and not seen:
            rectangular = Relation(length, "==", self.domain.scope.length(Place(part.name).at(0)))
            yield _of_rule(f"the rows of `{part.name}` may have to be of one length", rectangular)

    def about_order(self, part: Part, place: Place, seen: list[Value]) -> Iterator[Expectation]:
        if part.is_record and any(each.kind not in NUMBERS for each in part.children()):
            return
        said = "sorted" in part.name.lower() or _SORTED.search(self.wording)
        if self.listed and not said:
            return
        if said and not part.is_record and part.children()[0].kind not in CONTAINERS:
            doubt = f"{part.label} may have to be sorted, and this is not"
            yield _of_rule(doubt, Trait(place, "ascending"))
        alike = [p for p in self.parts if (p.type, p.steps) == (part.type, part.steps)]
        of_all_alike = [value for each in alike for value in self.seen(each)]
        kinds: tuple[TraitKind, ...] = ("ascending", "descending")
        for kind in kinds:
            is_shared = all(self.always(Trait(each.place, kind)) for each in alike if each.place)
            if _count_orders(of_all_alike if is_shared else seen) >= _ORDERS_BEYOND_LUCK:
                doubt = f"in every example {part.label} is sorted, and here it is not"
                yield _of_rule(doubt, Trait(place, kind))

    def about_repeats(self, part: Part, place: Place, seen: list[Value]) -> Iterator[Expectation]:
        if part.is_record or self.listed:
            return
        doubt = f"no example repeats a value in {part.label}, and this does"
        item, items = part.children()[0], sum(map(len, seen))
        if _DISTINCT.search(self.wording) and not part.steps:
            doubt = f"the items of {part.label} may have to be distinct"
        elif _REPEATS.search(self.wording) or items < (3 if item.is_record else 12):
            return
        yield _of_rule(doubt, Trait(place, "unrepeated"))
        for column in item.children() if item.is_record and not part.steps and seen else ():
            if column.place:
                doubt = f"no example repeats a value of {column.label}, and this does"
                yield _of_rule(doubt, Distinct((column.place,)))

    def about_characters(self, part: Part, seen: list[Value]) -> Iterator[Expectation]:
        text = "".join(seen)
        if not text or self.validates or _ANY_CHARACTER.search(self.wording):
            return
        allowed = set(text)
        # A few characters that recur, such as 0 and 1, are more likely all that there are.
        is_code = len(allowed) <= 4 and len(text) >= 3 * len(allowed) and not text.islower()
        for characters, admitted in () if is_code else _CLASSES.values():
            if allowed & set(characters) or re.search(admitted, self.wording):
                allowed |= set(characters)
        alphabet = "".join(sorted(allowed))
        doubt = f"{part.label} has a kind of character that no example has"
        rule: Rule | None = Alphabet(part.place, alphabet) if part.place else None
        yield _of_values(doubt, part, allowed.issuperset, rule)
        if " " in allowed and not re.search(r"space", self.wording):
            doubt = f"{part.label} has stray spaces, and no example has"
            rule = Trait(part.place, "single-spaced") if part.place else None
            yield _of_values(doubt, part, TRAITS["single-spaced"], rule)

    def about_format(self, part: Part, seen: list[str]) -> Iterator[Expectation]:
        shape = outline(seen[0])
        is_prose = " " in shape and len(seen) == 1
        if "9" in shape and not (self.listed or is_prose):
            doubt = f"in every example {part.label} has a form like {seen[0][:30]!r}, and here not"
            yield _of_values(doubt, part, lambda text: outline(text) == shape)
            doubt = f"{part.label} has a leading zero, and no example has"
            yield _of_values(doubt, part, lambda text: not re.match(r"0\d", text))
        for separator in () if self.listed else ";|:/=":
            if count := seen[0].count(separator):
                doubt = f"in every example {part.label} has {count} `{separator}`, and here not"
                yield _of_values(doubt, part, partial(_has_count, separator, count))
        is_named_so = re.search(r"\b(?:c|ch|char|character|letter)s?\b", words_of(part.name))
        if is_named_so or (len(seen) > 2 and not self.listed):
            doubt = f"in every example {part.label} is one character, and here not"
            rule = (
                Relation(self.domain.scope.length(part.place), "==", Number(1))
                if part.place
                else None
            )
            yield _of_values(doubt, part, lambda text: len(text) == 1, rule)
        if set("()[]{}") & set("".join(seen)) and not re.search(
            r"balanc|match|correct", self.wording
        ):
            doubt = f"in every example the brackets of {part.label} match, and here not"
            yield _of_values(doubt, part, TRAITS["balanced"])

    def about_words(self, part: Part, seen: list[str]) -> Iterator[Expectation]:
        if self.listed:
            return
        if not re.search(r"case\b|upper|capital", self.wording):
            doubt = f"{part.label} has a capital inside a word, and no example has"
            yield _of_values(doubt, part, lambda text: not re.search("[a-z][A-Z]", text))
        recurs = len(seen) >= max(4, 2 * len(set(seen))) and min(map(len, seen)) > 1
        if (recurs and "".join(seen).isalpha()) or self.known_words.issuperset(seen):
            words = self.known_words | set(seen)
            doubt = f"{part.label} is none of the words that the examples and the reference use"
            rule = OneOf(part.place, tuple(dict.fromkeys(seen))) if part.place else None
            yield _of_values(doubt, part, words.__contains__, rule)

    def about_pairs(self) -> Iterator[Expectation]:
        whole = [part for part in self.parts if not part.steps and not self.listed]
        for one, other in combinations(whole, 2):
            first, second = Place(one.name), Place(other.name)
            if {one.kind, other.kind} <= set(NUMBERS) and _are_ends(one.name, other.name):
                doubt = f"{one.label} is above {other.label}, which may not be meant"
                yield _of_rule(doubt, Relation(first, "<=", second))
            said = re.search(r"(?:same|equal) (?:length|size)", self.wording)
            shown = one.kind == other.kind == "list" and any(len(v) > 1 for v in self.seen(one))
            if (said or shown) and {one.kind, other.kind} <= {"list", "tuple", "str"}:
                lengths = map(self.domain.scope.length, (second, first))
                doubt = f"{one.label} and {other.label} may have to be of one length"
                yield _of_rule(doubt, Relation(next(lengths), "==", next(lengths)))


def _count_orders(sequences: Sequence[Value]) -> int:
    """Return roughly in how many ways the sequences could have been arranged."""
    return math.prod(math.factorial(min(len(set(map(frozen, v))), 5)) for v in sequences[:20])


def _has_count(separator: str, count: int, text: str) -> bool:
    return text.count(separator) == count


def _has_types_of(record: dict[Value, Value], model: dict[Value, Value]) -> bool:
    return all(
        type(value) is type(model[key]) or {type(value), type(model[key])} == {int, float}
        for key, value in record.items()
        if key in model
    )


def _are_ends(first: str, second: str) -> bool:
    pairs = (ends.split() for ends in _ENDS)
    return any(a in words_of(first).split() and b in words_of(second).split() for a, b in pairs)
