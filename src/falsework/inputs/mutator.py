"""Make neighbours of an input, by changes that suit each part's type."""

import math
import re
from collections.abc import Sequence
from copy import deepcopy
from random import Random

from falsework.core.values import Value
from falsework.inputs.arguments import Named
from falsework.inputs.expectations import has_fixed_keys, words_of
from falsework.inputs.parts import CONTAINERS, NUMBERS, TEXTS, Part, changed_at
from falsework.inputs.regex_strings import is_regex, matching
from falsework.inputs.shapes import patterned
from falsework.inputs.text_formats import GENERAL, format_like, formats_in, formats_named

_LONGEST = 60
"""No change doubles a sequence beyond this."""
_LARGEST_COUNT = 10**5
"""A whole argument is seldom set above this, since programs often loop that many times."""
_MIXED: tuple[Value, ...] = (0, 1, -3, 2.5, 4.0, "", "a", "7", True, None, [], [1], {})
_ORDERS = ("ascending", "descending", "mirrored", "periodic")


class Vocabulary:
    """What the examples and the description suggest for each part."""

    def __init__(self, parts: Sequence[Part], shown: Sequence[Named], wording: str) -> None:
        self.parts = parts
        self.seen = {
            part: [value for given in shown for value in part.values(given)][:100] for part in parts
        }
        texts = [part for part in parts if part.kind == "str"]
        self.described = formats_named(wording) if texts else []
        self.formats = {
            part: [
                *formats_named(words_of(part.name)),
                *self.described,
                *map(format_like, self.seen[part][:10]),
            ]
            for part in texts
        }
        self.quoted: list[str] = re.findall(r"""(?<!\w)['"]([^'"\n]{1,20})['"](?!\w)""", wording)


class Mutator:
    """Changes arguments at random, with values from the examples, constants and other arguments.

    The results may be invalid.
    """

    def __init__(self, vocabulary: Vocabulary, constants: Sequence[Value], rng: Random) -> None:
        self._vocabulary, self._rng = vocabulary, rng
        self._numbers = [each for each in constants if type(each) in (int, float)]
        texts = [each for each in constants if isinstance(each, str) and each]
        self._formats = formats_in(texts)
        texts = [text for text in texts if not is_regex(text)]
        words = [word for text in texts if " " in text for word in text.split()[:12]]
        self._texts = [*texts, *words, *vocabulary.quoted[:30]]
        self._given: Named = {}
        self._shared_format = ""
        self._unknown_is_text = False

    def mutated(self, given: Named) -> Named:
        """Return the arguments with one to three parts changed."""
        self._start(given)
        parts = [part for part in self._vocabulary.parts if part.name in given]
        for part in self._rng.choices(parts, k=self._rng.choice((1, 1, 2, 3))) if parts else ():
            self._change(part)
        return self._given

    def redrawn(self, given: Named) -> Named:
        """Return the arguments with most of them drawn afresh."""
        self._start(given)
        for part in self._vocabulary.parts:
            if not part.steps and part.name in given and self._rng.random() < 0.8:
                self._given[part.name] = self._fresh(part)
        return self._given

    def _start(self, given: Named) -> None:
        """Begin an input. Its parts share some choices, as two dates share a format."""
        self._given = dict(given)
        formats = self._formats + self._vocabulary.described
        shares_format = formats and self._rng.random() < 0.3
        self._shared_format = self._rng.choice(formats) if shares_format else ""
        self._unknown_is_text = bool(self._texts) and self._rng.random() < 0.5

    def _change(self, part: Part) -> None:
        self._given[part.name] = changed_at(
            self._given[part.name], part.steps, lambda old: self._near(part, old), self._rng
        )

    def _near(self, part: Part, old: Value) -> Value:
        if old is None or self._rng.random() < (0.05 if part.kind == "any" else 0.2):
            return self._fresh(part)
        if isinstance(old, bool):
            return not old
        if isinstance(old, int | float):
            return self._near_number(part, old)
        if isinstance(old, str) and part.kind != "char":
            return self._near_text(part, old)
        if part.kind == "any" and isinstance(old, list):
            return self._near_items(list(old), self._fresh(part))
        if part.kind == "dict":
            return dict(self._near_items(list(old.items()), self._fresh_pair(part)))
        if part.kind in CONTAINERS and not part.is_record:
            items = sorted(old, key=repr) if isinstance(old, set | frozenset) else list(old)
            return type(old)(self._near_items(items, self._fresh(part.children()[0])))
        return self._fresh(part)

    def _fresh(self, part: Part) -> Value:
        rng, seen = self._rng, self._vocabulary.seen[part]
        if part.declared.kind == "optional" and rng.random() < 0.15:
            return None
        if seen and rng.random() < (0.2 if part.kind in (*CONTAINERS, "int") else 0.35):
            return deepcopy(rng.choice(seen))
        if part.kind == "any" and is_mixed(part):
            return deepcopy(rng.choice(_MIXED))
        if part.kind == "any" and not seen and self._unknown_is_text:
            return rng.choice(self._texts)
        if part.kind in NUMBERS:
            return self._fresh_number(part)
        if part.kind in TEXTS:
            text = self._fresh_text(part)
            return text if part.kind == "str" else rng.choice(text or " ")
        if part.is_record:
            return tuple(map(self._fresh, part.children()))
        if part.kind in CONTAINERS:
            return self._fresh_container(part)
        return rng.random() < 0.5 if part.kind == "bool" else None

    def _fresh_container(self, part: Part) -> Value:
        count = self._rng.choice((1, 2, 2, 3, 3, 4) if part.steps else (1, 2, 3, 3, 4, 5, 6, 8))
        if part.kind == "dict":
            seen = self._vocabulary.seen[part]
            if seen and self._rng.random() < (0.9 if has_fixed_keys(seen) else 0.3):
                value, model = part.children()[1], self._rng.choice(seen)
                return {key: self._near(value, old) for key, old in model.items()}
            return dict(self._fresh_pair(part) for _ in range(count))
        item = part.children()[0]
        items = [self._fresh(item) for _ in range(count)]
        if self._rng.random() < 0.3:
            items = deepcopy(self._rng.choices(items, k=count))
        if part.kind == "set":
            return set(items)
        return tuple(items) if part.kind == "tuple" else items

    def _fresh_pair(self, part: Part) -> tuple[Value, Value]:
        key, value = part.children()
        return self._fresh(key), self._fresh(value)

    def _present(self, *kinds: str) -> list[Value]:
        """Return some values of these kinds from the arguments that are being changed."""
        parts = [part for part in self._vocabulary.parts if part.kind in kinds]
        return [value for part in parts for value in part.values(self._given)[:20]]

    def _fresh_number(self, part: Part) -> float:
        rng, way = self._rng, self._rng.random()
        number: float = rng.randint(-3, 12)
        if way < 0.3 and self._numbers:
            number = rng.choice(self._numbers) + rng.choice((-1, 0, 0, 1))
        elif way < 0.5:
            lengths = map(len, self._present("list", "tuple", "str"))
            related = [*self._present("int", "float"), *lengths]
            number = rng.choice(related or [number]) + rng.choice((-1, 0, 0, 0, 1))
        elif way < 0.7:
            number = round(10 ** rng.uniform(1, 3)) * rng.choice((1, 1, 1, -1))
        if abs(number) > _LARGEST_COUNT and not part.steps and rng.random() < 0.9:
            number = rng.randint(0, 100)
        if part.kind == "float":
            return float(number + rng.choice((0, 0, 0, 0.5, -0.5, 0.25, 0.1, 0.001, -0.001)))
        return int(number) if math.isfinite(number) else 0

    def _near_number(self, part: Part, old: float) -> float:
        rng = self._rng
        if rng.random() < 0.3:
            return self._fresh_number(part)
        constant = rng.choice([each for each in self._numbers if 1 < each <= 1000] or [10])
        options = [old + 1, old - 1, old + 2, old - 2, -old, old // 2, old + constant]
        if abs(old) <= 1000:
            options += [old * 2, old * constant, old * old]
        if part.kind == "float":
            return float(rng.choice([*options, old / 2, old + 0.5, round(old + 0.01, 6)]))
        return type(old)(rng.choice(options))

    def _fresh_text(self, part: Part) -> str:
        rng, way = self._rng, self._rng.random()
        if self._shared_format:
            return matching(self._shared_format, rng)
        others = [text for text in self._present(*TEXTS) if text]
        formats = self._vocabulary.formats.get(part, []) + self._formats * 2
        if way < 0.15 and self._texts:
            return rng.choice(self._texts)
        if way < 0.35 and self._texts:
            return self._joined_constants()
        if way > 0.85 and others:
            whole = rng.choice(others)
            start = rng.choice((0, rng.randrange(len(whole))))
            return str(whole[start : rng.randint(start + 1, len(whole) + 1)])
        return matching(rng.choice(formats if formats and rng.random() < 0.7 else GENERAL), rng)

    def _joined_constants(self) -> str:
        """Return a few of the programs' strings, or of their characters, in a row."""
        rng = self._rng
        pieces = rng.choices(self._texts, k=rng.randint(1, 4))
        if rng.random() < 0.4:
            return "".join(rng.choices("".join(pieces), k=rng.randint(1, 8)))
        pieces += rng.choices(("a", "b", "A", "1", "xy"), k=rng.choice((0, 0, 1, 2)))
        return rng.choice(("", "", " ")).join(rng.choices(pieces, k=rng.randint(2, 6)))

    def _near_text(self, part: Part, old: str) -> str:
        rng, way = self._rng, self._rng.random()
        numerals = list(re.finditer(r"[0-9]{1,9}", old))
        if way < 0.4 and numerals:
            numeral = rng.choice(numerals)
            number = abs(int(self._near_number(part, int(numeral[0]))))
            width = len(numeral[0]) if len(numerals) > 1 else 1
            return f"{old[: numeral.start()]}{number:0{width}}{old[numeral.end() :]}"
        if way > 0.85 and old:
            at = rng.randrange(len(old))
            beside = chr(min(max(ord(old[at]) + rng.choice((-1, 1)), 32), 126))
            return old[:at] + rng.choice((beside, old[at].swapcase())) + old[at + 1 :]
        piece = self._fresh_text(part)
        keywords = [text for text in self._texts if len(text) > 1 and text in old]
        if keywords and rng.random() < 0.3:
            return old.replace(rng.choice(keywords), rng.choice(self._texts), 1)
        if " " in old and rng.random() < 0.4:
            return " ".join(self._near_items(old.split(" "), piece))
        if piece and rng.random() < 0.6:
            piece = rng.choice(piece)
        return "".join(self._near_items(list(old), piece))

    def _near_items(self, items: list[Value], new: Value) -> list[Value]:
        """Return the items with one added, removed, repeated or moved, or in another order."""
        rng = self._rng
        if not items:
            return [new]
        here, there = rng.randrange(len(items)), rng.randrange(len(items))
        match rng.randrange(11):
            case 0 | 1:
                items.insert(rng.choice((0, here, len(items))), new)
            case 2:
                items[here] = new
            case 3:
                del items[here]
            case 4:
                items.insert(rng.choice((here, there)), deepcopy(items[there]))
            case 5:
                items[here] = deepcopy(items[there])
            case 6:
                items[here], items[there] = items[there], items[here]
            case 7:
                return items[: here + 1] if rng.random() < 0.5 else items[here:]
            case 8 if len(items) < _LONGEST:
                return items + deepcopy(items[:: rng.choice((1, -1))])
            case 9 if len(items) < _LONGEST:
                items[here:here] = deepcopy(items[here : here + rng.randint(2, 3)])
            case _ if {type(item) for item in items} in ({int}, {float}, {str}):
                return patterned(items, rng.choice(_ORDERS), True, rng)
        return items


def is_mixed(part: Part) -> bool:
    """Return whether a part of unknown type is meant to take values of several types."""
    return bool(re.search(r"\b(?:Any|object|Union)\b|\|", part.type.spelled))
