"""Read values as descriptions write them: JSON, Python, and C++'s and Java's brace lists."""

import ast
import json
import math
import re
import warnings
from collections.abc import Mapping
from contextlib import suppress

from falsework.core.values import Value
from falsework.text.limits import DEEPEST

_SPACE = re.compile(r"\s*")
_STRING = re.compile(r"""[rb]?(?:"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')""")
_WHOLE_NUMBERS = re.compile(r"\[(?>(?:-?(?:0|[1-9][0-9]{0,18}), ?)*)-?(?:0|[1-9][0-9]{0,18})\]")
_BITS = re.compile(r"[01]{32}(?![\w.])")
_POWER = re.compile(r"(-?)(10|2)(?:\^|\*\*)(\d{1,3})(?![\w.])")
_INTEGER = re.compile(r"([-+]?(?:0[xob][\da-fA-F]+|\d[\d_]*))[lL]{0,2}(?!\w|\.\d)")
_FLOAT = re.compile(r"([-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?)[fFdD]?(?!\w)")
_WORD = re.compile(r"-?[A-Za-z_]+\b|float\(['\"]-?\w+['\"]\)")
_VARIABLE = re.compile(r"[A-Za-z_]\w*")
_WORDS: dict[str, Value] = {"true": True, "false": False, "nan": math.nan}
_WORDS |= dict.fromkeys(("null", "none", "nil", "nullptr"))
_WORDS |= {"inf": math.inf, "infinity": math.inf, "-inf": -math.inf, "-infinity": -math.inf}
_LIST_MAKER = re.compile(r"(?:Arrays\.asList|List\.of)\(")
_WRAPPER = re.compile(r"(?:new \w+<[\w<>, ]*>|Optional\.(?:of|empty)|set)\(")
_NAME = re.compile(r"([A-Za-z_]\w*)(?:\[\])*[ \t]*(?:=(?![=>])|:)\s*")


class UnreadableError(ValueError):
    """An example that cannot be used. The message is the reason, as half a sentence."""


class LiteralReader:
    """A cursor over text. Nothing that it reads is executed."""

    def __init__(
        self,
        text: str,
        position: int = 0,
        language: str = "python",
        variables: Mapping[str, Value] | None = None,
    ) -> None:
        self.text, self.position, self.language = text, position, language
        self.variables = variables or {}

    def take(self, pattern: str | re.Pattern[str]) -> re.Match[str] | None:
        """Return the match of `pattern` at the cursor, and move past it."""
        found = re.compile(pattern).match(self.text, self.position)
        if found:
            self.position = found.end()
        return found

    def sees(self, pattern: str | re.Pattern[str]) -> bool:
        """Return whether `pattern` matches at the cursor."""
        return re.compile(pattern).match(self.text, self.position) is not None

    def argument(self) -> tuple[str | None, Value]:
        """Read a value, with the name written before it, if any."""
        self.take(_SPACE)
        name = self.take(_NAME)
        return name[1] if name else None, self.value()

    def arguments(self) -> list[tuple[str | None, Value]]:
        """Read what follows the opening parenthesis of a call, up to the closing one."""
        found = []
        while not self.take(r"\s*\)"):
            found.append(self.argument())
            self._separator(")")
        return found

    def value(self, depth: int = 0) -> Value:
        """Read one value, or raise `UnreadableError`."""
        self.take(_SPACE)
        if depth > DEEPEST:
            raise UnreadableError("it is nested too deeply")
        if flat := self.take(_WHOLE_NUMBERS):  # the bulk of any long example
            return json.loads(flat[0])
        if self.take(r"\[") or self.take(_LIST_MAKER):
            return self._items("]" if self.text[self.position - 1] == "[" else ")", depth)
        if opening := self.take(r"\("):
            items = self._items(")", depth)
            inside = self.text[opening.end() : self.position - 1]
            if len(items) == 1 and not inside.rstrip().endswith(","):
                raise UnreadableError("one value in parentheses may or may not mean a tuple")
            return tuple(items)
        if self.take(r"\{"):
            return self._braces(depth)
        if wrapper := self.take(_WRAPPER):
            items = self._items(")", depth)
            if wrapper[0] == "set(":
                return self._set(items[0] if items else [])
            empty: Value = None if "Optional" in wrapper[0] else []
            return items[0] if items else empty
        try:
            return self._scalar()
        except (ValueError, SyntaxError, KeyError):
            raise self._not_a_value() from None

    def _scalar(self) -> Value:
        if found := self.take(_STRING):
            return _string(found[0])
        if self.take(r"#(?=\s*[,\]])"):  # how LeetCode ends a level of a tree
            return "#"
        if found := self.take(_BITS):  # how LeetCode shows a 32-bit word
            return int(found[0], 2)
        if found := self.take(_POWER):
            return int(f"{found[1]}1") * int(found[2]) ** int(found[3])
        if (found := _VARIABLE.match(self.text, self.position)) and found[0] in self.variables:
            value: Value = self.variables[found[0]]
        elif found := _INTEGER.match(self.text, self.position):
            value = int(found[1], 0)
        elif found := _FLOAT.match(self.text, self.position):
            value = float(found[1])
        elif found := _WORD.match(self.text, self.position):
            value = _WORDS[found[0].removeprefix("float").strip("()'\"").lower()]
        else:
            raise ValueError
        self.position = found.end()
        return value

    def _items(self, closer: str, depth: int) -> list[Value]:
        items = []
        end = re.compile(rf"\s*\{closer}")
        while not self.take(end):
            items.append(self.value(depth + 1))
            self._separator(closer)
        return items

    def _braces(self, depth: int) -> Value:
        keys, values = [], []
        while not self.take(r"\s*\}"):
            keys.append(self.value(depth + 1))
            if self.take(r"\s*:"):
                values.append(self.value(depth + 1))
            self._separator("}")
        if not values and self.language != "python":
            return keys
        if keys and not values:
            return self._set(keys)
        try:
            return dict(zip(keys, values, strict=True))
        except (TypeError, ValueError):
            raise self._not_a_value() from None

    def _set(self, members: Value) -> Value:
        try:
            return set(members)
        except TypeError:
            raise self._not_a_value() from None

    def _separator(self, closer: str) -> None:
        if not self.take(r"\s*,") and not self.sees(rf"\s*\{closer}"):
            raise self._not_a_value()

    def _not_a_value(self) -> UnreadableError:
        rest = self.text[self.position : self.position + 30].strip().split("\n")[0]
        return UnreadableError(f"{rest!r} is not a value" if rest else "a value is unfinished")


def whole_value(text: str) -> Value:
    """Return the one value that the text is, or raise `UnreadableError`."""
    reader = LiteralReader(text)
    value = reader.value()
    if not reader.sees(r"\s*\Z"):
        raise UnreadableError("it is more than one value")
    return value


def _string(literal: str) -> Value:
    with suppress(ValueError):
        return json.loads(literal)
    with warnings.catch_warnings(action="ignore"):  # an unknown escape stands for itself
        return ast.literal_eval(literal)
