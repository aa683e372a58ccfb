"""Draw strings that a regular expression matches, or nearly: lookarounds are ignored."""

import re
import string
from functools import lru_cache
from random import Random
from re import _parser  # type: ignore[attr-defined]  # `re` offers its parse tree nowhere else

from falsework.core.values import Value

_LONGEST = 200
_ANY = string.ascii_letters + string.digits + " .,-_!"
_CATEGORIES = {
    "CATEGORY_DIGIT": string.digits,
    "CATEGORY_SPACE": " ",
    "CATEGORY_WORD": string.ascii_letters + string.digits + "_",
}
_WARNS = re.compile(r"\[\[|--|&&|~~|\|\|")
"""What `re` warns of inside a character set."""


def is_regex(text: str) -> bool:
    """Return whether a string looks like a regular expression, and is one."""
    signs = re.search(r"\\[dws]|\[\^?\w[^\]]*\]|[.)][*+?]|\w\|\w", text)
    return bool(signs) and not _WARNS.search(text) and _parsed(text) is not None


def matching(pattern: str, rng: Random) -> str:
    drawing = _Drawing(rng)
    drawing.add(_parsed(pattern) or ())
    return drawing.text


@lru_cache(maxsize=512)
def _parsed(pattern: str) -> Value:
    try:
        return _parser.parse(pattern)
    except (re.error, OverflowError, RecursionError):
        return None


class _Drawing:
    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self.text = ""
        self.groups: dict[int, str] = {}
        self.steps = 0

    def add(self, nodes: Value) -> None:
        for kind, detail in nodes:
            self.steps += 1
            if self.steps > _LONGEST:
                return
            match str(kind):
                case "LITERAL":
                    self.text += chr(detail)
                case "ANY" | "NOT_LITERAL":
                    self.text += self.rng.choice([c for c in _ANY if ord(c) != detail])
                case "IN":
                    self.text += self.rng.choice(_members(tuple(detail)) or " ")
                case "BRANCH":
                    self.add(self.rng.choice(detail[1]))
                case "SUBPATTERN":
                    start = len(self.text)
                    self.add(detail[-1])
                    self.groups[detail[0]] = self.text[start:]
                case "GROUPREF":
                    self.text += self.groups.get(detail, "")[:_LONGEST]
                case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
                    least, most, body = detail
                    count = self.rng.randint(least, most if most <= 30 else min(most, least + 4))
                    for _ in range(min(count, _LONGEST)):
                        self.add(body)


@lru_cache(maxsize=512)
def _members(entries: tuple[Value, ...]) -> str:
    """Return the characters of a set such as `[a-f\\d]`. A negated set is taken from `_ANY`."""
    members = ""
    for kind, detail in entries:
        match str(kind):
            case "LITERAL":
                members += chr(detail)
            case "RANGE":
                members += "".join(map(chr, range(detail[0], detail[1] + 1)[:100]))
            case "CATEGORY":
                plain = _CATEGORIES[str(detail).replace("NOT_", "")]
                members += _all_but(plain) if "NOT_" in str(detail) else plain
    return _all_but(members) if str(entries[0][0]) == "NEGATE" else members


def _all_but(characters: str) -> str:
    return "".join(each for each in _ANY if each not in characters)
