"""The prompts of a whole program: what it prints to ask for input, and not to answer."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from falsework.languages.native.lexer import NativeLexeme, lex

_PRINTS = re.compile(r"\b(?:printf|puts|fputs|cout|out \. print(?:ln|f)?)\b")
_READS = re.compile(
    r"\b(?:f?scanf(?:_s)? \(|cin (?:>|\. get)|getline \(|f?gets \(|getchar \(|get_[a-z]+ \()"
    r"|\. (?:next[A-Z]?\w*|readLine) \( \)"
)
_CALLS_NOTHING = re.compile(r"(?:[^(]|\b(?:fflush|flush|for|while|Scanner) \()*")
_ASKS = re.compile(r"(?i)\W*(?:please,? )?enter\b")
_MAY_ASK = re.compile(r"(?i)\W*(?:please|type|give|choose|select|insert|input (?!is\b|was\b))")
_POINTS_AT_INPUT = re.compile(r"[:?>=]\s*\Z")
_NUMBERS_A_CASE = re.compile(r"(?i)\b(?:case|test|set|scenario|query|output|result|answer)s?\b")
_FORMAT = re.compile(r"%[-+ #0]*\d*(?:\.\d+)?(?:hh?|ll?|z)?[diufgsc]")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_VALUE = "\0"
"""Stands in a printed text for a value that is known only when the program runs."""
_MAX_PROMPTS = 100


class _Prompts(NamedTuple):
    always: re.Pattern[str] | None
    once: tuple[re.Pattern[str], ...]
    """Those whose text also occurs in the answer, as `n = ` may."""


def without_prompts(code: str, output: str) -> str:
    """Return a program's output without the prompts that its source shows."""
    prompts = _prompts(code)
    for pattern in prompts.once:
        output = pattern.sub("", output, count=1)
    return prompts.always.sub("", output) if prompts.always else output


@lru_cache(maxsize=32)
def _prompts(code: str) -> _Prompts:
    statements = list(_statements(lex(code)))
    words = [" ".join(x.text for x in each if x.kind != "text") for each in statements]
    if not any(map(_READS.search, words)):
        return _Prompts(None, ())
    asked: list[str] = []
    answered: list[str] = []
    for at, statement in enumerate(statements):
        if _PRINTS.search(words[at]) and (text := _printed_text(statement)).strip(f"{_VALUE} \n"):
            is_prompt = _ASKS.match(text) or (_points_at_input(text) and _reads_next(words, at))
            (asked if is_prompt else answered).append(text)
    always, once = [], []
    for text in list(dict.fromkeys(asked))[:_MAX_PROMPTS]:
        pattern = r"[^\s:?]{1,40}".join(map(re.escape, text.split(_VALUE)))
        if any(text in answer for answer in answered):
            once.append(re.compile(pattern))
        else:
            always.append(pattern)
    longest_first = "|".join(sorted(always, key=len, reverse=True))
    return _Prompts(re.compile(longest_first) if always else None, tuple(once))


def _statements(lexemes: Sequence[NativeLexeme]) -> Iterator[list[NativeLexeme]]:
    """Yield the runs of lexemes between semicolons and braces. A closing brace is one too."""
    current: list[NativeLexeme] = []
    for lexeme in lexemes:
        if lexeme.text in (";", "{", "}"):
            yield current
            current = []
        elif lexeme.kind != "directive":
            current.append(lexeme)
        if lexeme.text == "}":
            yield [lexeme]


def _points_at_input(text: str) -> bool:
    if _MAY_ASK.match(text):
        return True
    return bool(_POINTS_AT_INPUT.search(text)) and not _NUMBERS_A_CASE.search(text)


def _reads_next(words: Sequence[str], at: int) -> bool:
    """Return whether the next thing that the program does after statement `at` is to read."""
    for following in words[at + 1 : at + 8]:
        if _READS.search(following):
            return True
        if following == "}" or _PRINTS.search(following) or not _CALLS_NOTHING.fullmatch(following):
            return False
    return False


def _printed_text(statement: Sequence[NativeLexeme]) -> str:
    """Return what a statement prints, with `_VALUE` for each part that is not literal."""
    names = [lexeme.text for lexeme in statement]
    printers = ("printf", "puts", "fputs", "cout", "print", "println")
    start = next((at for at, name in enumerate(names) if name in printers), len(names) - 1)
    printer, text = names[start], ""
    for lexeme in statement[start + 1 :]:
        if lexeme.kind == "text":
            text += re.sub(r"\\(.)", lambda m: _ESCAPES.get(m[1], m[1]), lexeme.text[1:-1])
        elif lexeme.text == "," and printer in ("printf", "fputs"):
            break
        elif lexeme.text == "endl":
            text += "\n"
        elif lexeme.kind != "mark" and lexeme.text not in ("std", "flush"):
            text = text.removesuffix(_VALUE) + _VALUE
    if printer == "printf":
        text = _FORMAT.sub(_VALUE, text).replace("%n", "\n").replace("%%", "%")
    text = re.sub(f"{_VALUE}+", _VALUE, text)
    return text + "\n" if printer in ("puts", "println") else text
