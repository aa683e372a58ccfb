"""Read what a statement and its samples say about a program's standard input.

The samples give the layout. The statement's bounds are matched to its fields by the order in
which the statement names them, and are kept only if the samples obey them.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, islice

from falsework.core.constraints import Constraints, Place, Rule
from falsework.core.signature import Parameter, Type
from falsework.inputs.arguments import Named, named
from falsework.inputs.assumptions import Assumer
from falsework.inputs.domain import Domain
from falsework.inputs.evaluate import checker
from falsework.inputs.function_space import FunctionSpace
from falsework.inputs.parts import Part
from falsework.inputs.program_space import ProgramSpace
from falsework.inputs.scope import Scope
from falsework.inputs.stdin_layout import Layout, likely_layouts
from falsework.inputs.stdin_rules import fields_of, guessed_rules
from falsework.inputs.terms import places_of
from falsework.intake.constraints.formulas import (
    UnreadableFormulaError,
    read_formula,
    restore_powers,
)
from falsework.intake.constraints.sentences import plain

_LONGEST_SAMPLE = 20_000
_LONGEST_STATEMENT = 20_000
_MOST_SAMPLES = 60
_CASE_COUNT = Part("cases", Type("int"))

_PLAIN_SIGNS = str.maketrans({"$": "", "≦": "<=", "≧": ">="})
_ATOM = r"(?:\d+(?:\.\d+)?(?:e\d+)?|\|?[A-Za-z]\w*+\|?)"
_OPERAND = rf"-?{_ATOM}(?:\^\(\d+\)| ?[-+*/^] ?{_ATOM}){{0,6}}"
_SIGN = r" ?(?:<=?|>=?|!=) ?"
_CHAIN = re.compile(
    rf"(?<![\w|])(?:[A-Za-z]\w?, ?){{0,5}}{_OPERAND}"
    rf"(?:{_SIGN}(?:(?:{_OPERAND}, ?){{1,6}}(?={_OPERAND}{_SIGN}))?{_OPERAND})+"
)
_NUMBER = r"-?\d[\d.e]*(?<!\.)(?:\^\(\d+\)| ?[*^] ?\d+){0,3}"
_RANGE = re.compile(
    r"(?:\b([A-Za-z]) (?:is |are )?(?:an integer )?)?(?:from|between|in the range \[?) ?"
    rf"({_NUMBER})(?: to | and |, ?|\.\.+)({_NUMBER})"
)
_INDEXED = re.compile(r"\b([A-Za-z]+)(?:_\{[^{}]*\}|_\w{1,2}\b|(?:\[[\w, +-]{1,6}\])+)")
_HEADING = re.compile(
    r"^[#*\s-]*((?:sample |example )?(?:input|output)(?: format| specification| description)?"
    r"|constraints?|limits|examples?|samples?|notes?|scoring|subtasks)\b[ \d#*-]*(?::|$)",
    re.I | re.M,
)
_CASES = re.compile(r"\b(?:number of|multiple|several) test ?(?:cases|s)\b|\bt test ?cases", re.I)
_PROMISES = re.compile(
    r"guarantee|assum|distinct|permutation|unique|\btree\b|connected|pairwise|no two|sorted", re.I
)
_CONDITIONS = re.compile(
    r"\b(?:even|odd|prime|divisible|multiple of|power of|exactly|always|never|at least|at most"
    r"|different|increasing|decreasing|ascending|descending|order|valid|sum of|except|only|either"
    r"|not|no|such that|if)\b",
    re.I,
)
_SIZES = frozenset("nmqt")


@dataclass(frozen=True)
class _Statement:
    text: str
    """The sections on the input and its constraints, or else all before the samples."""
    chains: tuple[str, ...]
    """Such as `1 <= a <= 10^9`, with no indices."""
    names: tuple[str, ...]
    """The names in the chains, in the order in which the input is described."""
    indexed: frozenset[str]
    has_other_formulas: bool


@dataclass(frozen=True)
class _Reading:
    layout: Layout
    shown: list[Named]
    bounds: list[Rule]
    is_whole: bool
    """Every bound was read, and every field has its own."""


def read_stdin_format(description: str, samples: Sequence[str]) -> ProgramSpace | None:
    """Return the inputs that are laid out as the samples are, or None if no layout fits them."""
    samples = [text for text in samples if len(text) <= _LONGEST_SAMPLE][:_MOST_SAMPLES]
    description = description[:_LONGEST_STATEMENT]
    statement = _statement(description)
    layouts = likely_layouts(samples, expect_cases=bool(_CASES.search(description)))
    readings = [_reading(layout, samples, statement) for layout in layouts]
    if not readings:
        return None
    best, *others = sorted(readings, key=lambda each: each.layout.cost - 2 * each.is_whole)
    rivalled = any(each.is_whole and each.layout.cost < best.layout.cost + 0.3 for each in others)
    doubt = ""
    if not best.is_whole or rivalled:
        doubt = "its format and bounds were inferred from the samples"
    elif _PROMISES.search(description) or _CONDITIONS.search(statement.text):
        doubt = "it obeys the statement's bounds, but may break a condition that is put in words"
    stated = [*best.layout.rules, *best.bounds]
    rules = (*stated, *guessed_rules(best.layout, stated, best.shown, description))
    examples = [tuple(given.values()) for given in best.shown]
    domain = Domain(best.layout.signature, Constraints(rules=rules), examples)
    return ProgramSpace(best.layout, FunctionSpace(domain, description, strict=True), doubt)


def _statement(description: str) -> _Statement:
    text = re.sub(r"(?<=\d)[ ~](?=000\b)", "", plain(description).translate(_PLAIN_SIGNS))
    text = text.replace("\\_", "_")
    for name in set(re.findall(r"<=? ?([A-Za-z])i\b", text)):  # pasting leaves `ai` and `a1`
        text = re.sub(rf"\b{name}([i0-9])\b", rf"{name}_\1", text)
    text = re.sub(r"[ \t]+", " ", text if "^" in text else restore_powers(text))
    legend, *rest = _HEADING.split(text)
    sections: dict[str, str] = {}
    for heading, body in zip(rest[::2], rest[1::2], strict=True):
        sections.setdefault(heading.lower().split()[0].rstrip("s"), body)
    about = "\n".join(sections.get(heading, "") for heading in ("input", "constraint", "limit"))
    if not re.search(r"[<>]|between|from", about):
        about = f"{about}\n{legend}"
    indexed = {match[1] for match in _INDEXED.finditer(about)}
    about = _RANGE.sub(_as_chain, _INDEXED.sub(r"\1", about))
    chains = [each for each in _CHAIN.findall(about) if not re.search(r"\b[ij]\b", each)]
    has_others = bool(re.search(r"\w ?(?:[<>!]=?|=) ?\w|\| ?=", _CHAIN.sub(";", about)))
    names = dict.fromkeys(name for each in chains for name in re.findall(r"\b[A-Za-z]\w*", each))

    def first_mention(name: str) -> int:
        article = r"(?! (?!and\b)[a-z]{2})" if name in ("a", "A") else ""
        found = re.search(rf"(?<![\w']){name}\b{article}", about)
        return found.start() if found else len(about)

    ordered = tuple(sorted(names, key=first_mention))
    return _Statement(about, tuple(chains), ordered, frozenset(indexed), has_others)


def _as_chain(match: re.Match[str]) -> str:
    """Rewrite "from 1 to 5" as a chain, under a name of its own if none stands before it."""
    return f"; {match[2]} <= {match[1] or f'range{match.start()}'} <= {match[3]};"


def _reading(layout: Layout, samples: Sequence[str], statement: _Statement) -> _Reading:
    cases = [case for text in samples for case in layout.parse(text) or ()]
    shown = [given for case in cases for given in named(layout.signature, case)]
    fields = [_CASE_COUNT] * layout.has_cases + fields_of(layout)
    for aliases in islice(_assignments(statement, fields), 40):
        bounds, read_all = _bounds(layout, statement, aliases)
        if bounds and all(all(map(checker(rule), shown)) for rule in bounds):
            matched = len(aliases) == len(statement.names) == len(fields)
            return _Reading(
                layout, shown, bounds, matched and read_all and _bounded(layout, bounds)
            )
    return _Reading(layout, shown, [], is_whole=False)


def _assignments(statement: _Statement, fields: Sequence[Part]) -> Iterator[dict[str, Part]]:
    """Yield the ways to give names to fields that keep both in order, and that suit the names."""

    def suits(name: str, field: Part) -> bool:
        if name in statement.indexed:
            return bool(field.steps) or field.kind == "str"
        return not (name.lower() in _SIZES and field.steps and len(fields) != len(statement.names))

    most = min(len(statement.names), len(fields))
    for count in range(most, max(most - 3, 0), -1):
        for names in islice(combinations(statement.names, count), 30):
            for chosen in islice(combinations(fields, count), 30):
                if all(map(suits, names, chosen)):
                    yield dict(zip(names, chosen, strict=True))


def _bounds(
    layout: Layout, statement: _Statement, aliases: dict[str, Part]
) -> tuple[list[Rule], bool]:
    """Return the rules of the chains under these names, and whether every chain could be read."""
    counter = Parameter(_CASE_COUNT.name, _CASE_COUNT.type)
    signature = replace(layout.signature, parameters=(*layout.signature.parameters, counter))
    scope = Scope(signature, ())
    scope.aliases = {name: part.place for name, part in aliases.items() if part.place}
    rules: list[Rule] = []
    read_all = not statement.has_other_formulas
    for chain in statement.chains:
        try:
            rules += read_formula(chain, scope)
        except UnreadableFormulaError:
            read_all = False
    return [rule for rule in rules if Place(counter.name) not in places_of(rule)], read_all


def _bounded(layout: Layout, bounds: Sequence[Rule]) -> bool:
    """Return whether every field is a number with a stated bound on each side."""
    assumer = Assumer(Scope(layout.signature, ()), Constraints(rules=tuple(bounds)), ())
    return all(
        field.kind != "str"
        and field.place is not None
        and assumer.stated(field.place, "<", "=")
        and assumer.stated(field.place, ">", "=")
        for field in fields_of(layout)
    )
