"""What a change's text suggests trying: its constants, its patterns, the types that it tests."""

import ast
import re
import string
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from random import Random
from re import _parser as regex_parser  # type: ignore[attr-defined]
from typing import Any

from falsework.changes.definitions import Definition, Statement
from falsework.core.values import Value

_LONGEST_TEXT = 400
_CATEGORIES = {"DIGIT": "0179", "SPACE": " \t\n", "WORD": "aZ_5", "NOT_SPACE": "a.5"}
_ANY = "ab1 Z.-/_"


@dataclass(frozen=True)
class Hints:
    """Constants that only one version has are listed several times, to be drawn more often."""

    numbers: Sequence[float]
    texts: Sequence[str]
    patterns: Sequence[Any]
    """Parsed regular expressions."""
    types: Sequence[str]
    """The names of the types, None among them, that the edited statements test for."""
    words: frozenset[str]
    """The names that the edited statements use."""


def read_hints(
    edited: Sequence[Statement], around: Iterable[Definition], computed: Sequence[Value] = ()
) -> Hints:
    """`around` holds the changed definition's versions, and what it reads or is read by.

    `computed` holds further numbers and texts, which no literal in the code shows.
    """
    nearby = [value for d in around for value in _constants(d.statements)]
    own = _constants(edited)
    one_sided = [value for value in own if own.count(value) == 1]
    one_sided += _differing_parts([text for text in one_sided if isinstance(text, str)])
    weight = 1 + len(nearby) // (1 + len(own))
    constants = [*nearby, *computed, *own * weight, *one_sided * weight]
    texts = [value for value in constants if isinstance(value, str)]
    parsed = {text: parsed_pattern(text) for text in set(texts)}
    return Hints(
        numbers=[value for value in constants if type(value) in (int, float)],
        texts=texts,
        patterns=[parsed[text] for text in texts if parsed[text]],
        types=[name for _, name in tested_types(edited)],
        words=frozenset(name for statement in edited for name in statement.names),
    )


def tested_types(statements: Iterable[Statement]) -> list[tuple[str, str]]:
    """Return each expression that `isinstance` or `is None` tests, with the type's name."""
    found = []
    for part in (part for statement in statements for part in statement.parts):
        match part:
            case ast.Call(func=ast.Name(id="isinstance"), args=[subject, kinds]):
                named = [n for n in ast.walk(kinds) if isinstance(n, ast.Name | ast.Attribute)]
                found += [(ast.unparse(subject), ast.unparse(n).rpartition(".")[2]) for n in named]
            case ast.Compare(left=subject, comparators=[ast.Constant(value=None)]):
                found.append((ast.unparse(subject), "None"))
    return found


def matching_text(pattern: Any, rng: Random) -> str:
    """Return a text that a parsed regular expression matches, if its lookarounds allow."""
    pieces = []
    for operation, operand in pattern:
        match str(operation):
            case "LITERAL":
                pieces.append(chr(operand))
            case "IN":
                pieces.append(_member(operand, rng))
            case "ANY" | "NOT_LITERAL":
                pieces.append(rng.choice(_ANY))
            case "BRANCH":
                pieces.append(matching_text(rng.choice(operand[1]), rng))
            case "SUBPATTERN":
                pieces.append(matching_text(operand[3], rng))
            case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
                least, most, repeated = operand
                counts = [least, least + 1, least + 2, *([most] if most < 300 else [])]
                count = min(rng.choice(counts), most, 300)
                pieces += [matching_text(repeated, rng) for _ in range(count)]
    return "".join(pieces)[:_LONGEST_TEXT]


def _member(choices: Sequence[tuple[Any, Any]], rng: Random) -> str:
    kind, operand = rng.choice(choices)
    if str(choices[0][0]) == "NEGATE":
        return rng.choice(_ANY + string.punctuation)
    if str(kind) == "RANGE":
        return chr(rng.choice([*operand, rng.randint(*operand)]))
    if str(kind) == "LITERAL":
        return chr(operand)
    return rng.choice(_CATEGORIES.get(str(operand).removeprefix("CATEGORY_"), _ANY))


def _constants(statements: Iterable[Statement]) -> list[Value]:
    """The words of an error's message say nothing about inputs."""
    parts = (p for s in statements if not isinstance(s.node, ast.Raise) for p in s.parts)
    values = [part.value for part in parts if isinstance(part, ast.Constant)]
    texts = [value.decode("latin-1") if isinstance(value, bytes) else value for value in values]
    return [value for value in texts if not isinstance(value, str) or 0 < len(value) < 2000]


def _differing_parts(texts: Sequence[str]) -> list[str]:
    """Return what tells similar texts apart, such as a character that a pattern has gained."""
    parts = []
    for at, one in enumerate(texts[:12]):
        for other in texts[at + 1 : 12]:
            matcher = SequenceMatcher(None, one, other, autojunk=False)
            edits = matcher.get_opcodes() if matcher.ratio() > 0.6 else []
            for action, start, end, other_start, other_end in edits:
                if action != "equal":
                    parts += [one[start:end], other[other_start:other_end]]
    return [part for part in parts if part]


def parsed_pattern(text: str) -> Any:
    """Return a text as a parsed regular expression, or None if it does not look like one."""
    if not re.search(r"\\[dwsDWS.]|\[.+\]|\(.*\|.*\)|[.)][*+?]|^\^|\$$", text):
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            return regex_parser.parse(text)
    except (re.error, RecursionError, OverflowError):
        return None
