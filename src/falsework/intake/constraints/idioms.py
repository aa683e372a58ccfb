"""Read conditions that have a set wording, such as "p is a subsequence of s".

A pattern must match the whole sentence, so a condition with a qualification is never half read.
"""

import re
from collections.abc import Callable
from typing import TypeAlias

from falsework.core.constraints import (
    Alphabet,
    Index,
    Number,
    Occurs,
    OneOf,
    Place,
    Relation,
    Rule,
    Subsequence,
    Trait,
)
from falsework.inputs.scope import Scope
from falsework.intake.constraints.formulas import UnreadableFormulaError, read_term, read_terms
from falsework.intake.constraints.phrases import PRINTABLE

_Reader: TypeAlias = Callable[[re.Match[str], Scope], list[Rule]]

_COUNTS = {"one": 1, "two": 2, "three": 3}
_PLACE = r"(?:the )?(?P<place>\w+(?:\[\w\])?)"
_HAS = r"(?:has|contains|will (?:have|contain))"
_ITEM = r"(?:element|item|value|number|integer|letter|character)"
_QUOTED = r"'\\?.'"
_LITERAL = rf"(?:{_QUOTED}|-?\d+)"
_AMOUNT = (
    rf"(?P<side>at least|at most|exactly|only) (?P<count>{'|'.join(_COUNTS)}) (?:of each )?"
    rf"(?:(?:character|letter|digit)s? )?(?P<values>{_LITERAL}(?:(?:,|,? and) {_LITERAL})*)s?"
)
_MUTUAL = r"if (?P<place>\w+)\[(\w)\] contains (\w), then \1\[\3\] contains \2"
_LOOPLESS = r"(?P<place>\w+)\[(\w)\] does not contain \2"


def _sequence(name: str, scope: Scope) -> Place:
    place = read_term(name, scope)
    if not isinstance(place, Place) or not scope.is_sequence(place):
        raise UnreadableFormulaError
    return place


def _table(name: str, scope: Scope) -> Place:
    place = _sequence(name, scope)
    if not scope.is_sequence(place.each()):
        raise UnreadableFormulaError
    return place


def _text(name: str, scope: Scope) -> Place:
    place = scope.leaves(_sequence(name, scope))
    if scope.kind(place) not in ("str", "char"):
        raise UnreadableFormulaError
    return place


def _occurs(found: re.Match[str], scope: Scope) -> list[Rule]:
    cells = scope.leaves(_sequence(found["place"], scope))
    cells = cells.each() if scope.kind(cells) == "str" else cells
    count, side = _COUNTS[found["count"].lower()], found["side"].lower()
    least, most = (0 if side == "at most" else count), (None if side == "at least" else count)
    literals = re.findall(_LITERAL, found["values"])
    if scope.kind(cells) == "char":
        values = [each[-2] if each[0] == "'" else each for each in literals]
    elif any(each[0] == "'" for each in literals):
        raise UnreadableFormulaError
    else:
        values = [int(each) for each in literals]
    return [Occurs(cells, value, least, most) for value in values]


def _mutual(found: re.Match[str], scope: Scope) -> list[Rule]:
    return [Trait(_table(found["place"], scope), "mutual")]


def _loopless(found: re.Match[str], scope: Scope) -> list[Rule]:
    return [Relation(_table(found["place"], scope).each().each(), "!=", Index("i"))]


def _repeated(found: re.Match[str], scope: Scope) -> list[Rule]:
    return [Trait(_sequence(found["place"], scope), "repeated")]


def _worded(found: re.Match[str], scope: Scope) -> list[Rule]:
    place = _sequence(found["place"], scope)
    if scope.kind(place) == "str":
        return [Trait(place, "not-blank")]
    return [Relation(scope.length(place), ">=", Number(1))]


def _subsequence(found: re.Match[str], scope: Scope) -> list[Rule]:
    return [Subsequence(_sequence(found["place"], scope), _sequence(found["source"], scope))]


def _same_length(found: re.Match[str], scope: Scope) -> list[Rule]:
    whole = _table(found["place"], scope)
    return [Relation(scope.length(whole.each()), "==", scope.length(whole.at(0)))]


def _without(found: re.Match[str], scope: Scope) -> list[Rule]:
    barred = {each[-2] for each in re.findall(_QUOTED, found["values"])}
    allowed = "".join(each for each in PRINTABLE if each not in barred)
    return [Alphabet(_text(found["place"], scope), allowed)]


def _permutation(found: re.Match[str], scope: Scope) -> list[Rule]:
    """Read a permutation of the numbers listed, or of the range between two."""
    place, terms = _sequence(found["place"], scope), read_terms(found["members"], scope)
    unrepeated = Trait(place, "unrepeated")
    if len(terms) == 2:
        low, high = terms
        count = read_term("({1}) - ({0}) + 1".format(*found["members"].split(",")), scope)
        within = [Relation(low, "<=", place.each()), Relation(place.each(), "<=", high)]
        return [unrepeated, *within, Relation(scope.length(place), "==", count)]
    numbers = tuple(term.value for term in terms if isinstance(term, Number))
    if len(numbers) < len(terms):
        raise UnreadableFormulaError
    length = Relation(scope.length(place), "==", Number(len(numbers)))
    return [unrepeated, OneOf(place.each(), numbers), length]


_IDIOMS: tuple[tuple[str, _Reader], ...] = (
    (rf"there (?:is|are|will be) {_AMOUNT} in {_PLACE}", _occurs),
    (rf"{_PLACE} {_HAS} {_AMOUNT}", _occurs),
    (_MUTUAL, _mutual),
    (_LOOPLESS, _loopless),
    (rf"{_PLACE} {_HAS} at least one (?:repeated|duplicated?)(?: {_ITEM})?", _repeated),
    (rf"{_PLACE} {_HAS} at least one word", _worded),
    (rf"{_PLACE} is a subsequence of (?P<source>\w+)", _subsequence),
    (rf"all (?:the )?\w+ (?:of|in) {_PLACE} (?:are of|have) the same length", _same_length),
    (
        rf"{_PLACE} (?:does not contain|contains no) "
        rf"(?P<values>{_QUOTED}(?:(?:,|,? or) {_QUOTED})*)",
        _without,
    ),
    (
        rf"{_PLACE} is a permutation of (?:(?:all )?(?:the )?(?:integers|numbers) )?"
        r"(?:in the range )?\[(?P<members>[^\[\]]+)\]",
        _permutation,
    ),
)


def read_idiom(text: str, scope: Scope) -> list[Rule]:
    for pattern, reader in _IDIOMS:
        if found := re.fullmatch(pattern, text, re.I):
            return reader(found, scope)
    raise UnreadableFormulaError


def define_adjacency(text: str, scope: Scope) -> None:
    """Learn that a table lists each node's neighbours, so that its rows are no edges."""
    if found := re.fullmatch(_MUTUAL, text, re.I):
        scope.adjacency.add(scope.find(found["place"]))
