"""Programs as an online judge takes them: called through the problem's declarations, not their own.

So a method that is missing, private or of other types is the compiler's to refuse.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from falsework.core.signature import Signature
from falsework.languages.native import wire
from falsework.languages.native.declarations import Declarations, NativeFunction
from falsework.languages.native.lexer import NativeLexeme, lex

CALLER = "JudgeDriver"
"""The class that a caller declares. The harness calls it, and it calls the program."""

# A joined line, an escape that javac reads even in a comment, a blank that no compiler takes for
# one, and macros that can see the layout.
_LAYOUT_MATTERS = r"\\\s*\n|\\u|[^\S \t\n]|__LINE__|source_location|#\s*define[^\n]*#"
_SEPARATORS = frozenset("()[]{},;")


@dataclass(frozen=True)
class Caller:
    source: str
    supplied: str = ""
    """The classes and functions that the problem provides."""

    @property
    def text(self) -> str:
        return self.supplied + self.source


@dataclass(frozen=True)
class Submission:
    code: str
    caller: Caller
    optimised: bool = False
    """Slower to build and quicker to run, where the language has that choice."""


def interface(declared: Declarations, entry: Signature) -> Iterator[NativeFunction]:
    """The functions behind an entry point, less the parameters that have defaults."""
    wanted = [entry]
    if entry.kind == "design":
        wanted = [replace(entry, owner=entry.name), *{m.name: m for m in entry.methods}.values()]
    for signature in wanted:
        found = wire.find(declared, signature, len(signature.parameters))
        count = sum(parameter.required for parameter in found.signature.parameters)
        yield replace(found, types=found.types[:count])


def through_caller(entry: Signature) -> Signature:
    return replace(entry, name=CALLER) if entry.kind == "design" else replace(entry, owner=CALLER)


def without_layout(code: str) -> str:
    """Equal for two programs only if a compiler cannot tell them apart, but for their lines."""
    code = code.replace("\r\n", "\n")
    lexemes = lex(code)
    if re.search(_LAYOUT_MATTERS, code) or any(x.kind == "unclosed" for x in lexemes):
        return code
    parts = [lexeme.text for lexeme in lexemes[:1]]
    for before, lexeme in pairwise(lexemes):
        parts += _gap(before, lexeme), lexeme.text
    return "".join(parts)


def _gap(before: NativeLexeme, after: NativeLexeme) -> str:
    if before.kind == "directive" or (after.kind == "directive" and after.leads):
        return "\n"
    kinds = {before.kind, after.kind}
    idle = kinds == {"name", "mark"} or not _SEPARATORS.isdisjoint((before.text, after.text))
    idle |= before.text == "=" and after.text[0] in "-+!~*&"
    if kinds == {"number", "mark"}:  # `1 .5` and `1e +5` are not `1.5` and `1e+5`
        idle |= "." not in (before.text[-1], after.text[0]) and before.text[-1] not in "eEpP"
    return "" if idle or before.end == after.start else " "
