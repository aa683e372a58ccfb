"""Repairs that make a program compile."""

import re
from collections.abc import Iterator

from falsework.languages.python.lexer import logical_lines
from falsework.languages.python.parser import diagnose
from falsework.quickfix.edit import Edit, Variant
from falsework.quickfix.syntax.indentation import mend_layout
from falsework.quickfix.syntax.passages import mend_passages
from falsework.quickfix.syntax.statements import mend_statements

__all__ = ["mend"]

_READINGS = 24
_LAYOUTS = 5
_KEYWORD_SLIPS = {
    "break": ("return", "pass"),
    "continue": ("return", "pass"),
    "nonlocal": ("global",),
    "elif": ("if",),
    "await": ("",),
}


def mend(code: str) -> list[Variant]:
    """Return repairs of the code that compile, likeliest first."""
    if diagnose(code) is None:
        return [Variant(code)]
    readings = [
        v for start in mend_passages(Variant(code)) for v in mend_statements(start, _READINGS)
    ]
    readings.sort(key=lambda variant: variant.cost)
    found = [v for v in readings if diagnose(v.code) is None]
    for reading in [v for v in readings if v not in found][:_LAYOUTS]:
        if not found or reading.cost < min(v.cost for v in found) + 2:
            found += _mend_structure(reading)
    found.sort(key=lambda variant: variant.cost)
    cheapest_by_code = {variant.code: variant for variant in reversed(found)}
    return list(reversed(cheapest_by_code.values()))[:_READINGS]


def _mend_structure(variant: Variant, depth: int = 3) -> Iterator[Variant]:
    """Yield repairs of a program whose statements each parse, but do not fit together."""
    if diagnose(variant.code) is None:
        yield variant
    elif depth and logical_lines(variant.code):
        options = [v for v in mend_layout(variant) if v.code != variant.code]
        options += [variant.edited(e, "syntax-guess", 3.0) for e in _misplaced(variant.code)]
        sound = [v for v in options if diagnose(v.code) is None]
        yield from sound
        for option in [] if sound else options[:2]:
            yield from _mend_structure(option, depth - 1)


def _misplaced(code: str) -> Iterator[Edit]:
    """Yield edits that replace a keyword that cannot stand where the compiler found it."""
    problem = diagnose(code)
    for line in logical_lines(code):
        if problem is None or line.first != problem.line:
            continue
        for lexeme in line.lexemes:
            if lexeme is line.lexemes[0] or re.search(
                rf"'{re.escape(lexeme.text)}'", problem.message
            ):
                for word in _KEYWORD_SLIPS.get(lexeme.text, ()):
                    yield Edit(((lexeme.start, lexeme.end, word),), line.first, 1)
