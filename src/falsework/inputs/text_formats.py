"""Work out the formats that a string may follow, as regular expressions to draw from."""

import re
from collections.abc import Sequence

from falsework.inputs.regex_strings import is_regex

_WORD = "(a|I|is|an|the|cat|dog|level|yes|[a-e]{1,4}|[a-z]{2,8}|[A-Z][a-z]{1,5})"
_NUMERAL = "[0-9]|[0-3][0-9]|1[0-2]|20[0-2][0-9]"
_FIELDS = {
    "YYYY|%Y": "(19|20)[0-9]{2}|1900|2000|2024",
    "YY|%y": "[0-9]{2}",
    "(?<=:)MM|%M|SS|%S": "[0-5][0-9]|00|59",
    "MM|%m": "0[1-9]|1[0-2]|02",
    "DD|%d": "0[1-9]|[12][0-9]|2[89]|3[01]",
    "HH|%H": "[01][0-9]|2[0-3]|00|12",
}
_TEMPLATE = re.compile(
    r"(?:(?i:YYYY|YY|MM|DD|HH|SS)|%[YymdHMS])(?:[-/:. T](?:(?i:YYYY|YY|MM|DD|HH|SS)|%[YymdHMS]))+"
)
_NAMED = {
    r"dates?": "YYYY-MM-DD",
    r"time|clock": "HH:MM",
    r"paren\w*": r"(\(\)|\(\(\)\)|\(\(\)\(\)\)|\(\(\(\)\)\)|[()] ?){1,4}",
    r"brackets?|braces": r"(\(\)|\[\]|\{\}|\(\[\]\)|\{\(\)\}|[\[\](){}]){1,4}",
    r"binary|bits?": "[01]{1,8}",
    r"hex\w*": "[0-9A-F]{1,6}",
    r"digits?|numeric|numbers?|integers?|num": r"-?[1-9][0-9]{0,3}(\.[05])?|0",
    r"roman": "M{0,2}(CM|CD|D?C{0,3})(XC|XL|L?X{0,3})(IX|IV|V|V?I{1,3})",
    r"e ?mails?": r"[a-z]{1,5}(\.[a-z]{1,3})?@[a-z]{1,5}\.(com|org|co\.uk)",
    r"ip(v4)?": r"((0|1|10|99|192|255|256)\.){3}(0|1|01|255|256)",
    r"url|link": r"https?://[a-z]{1,5}\.com(/[a-z]{1,3}){0,2}/?",
    r"path|file ?name": r"/?((\.|\.\.|[a-z]{1,3})/){0,3}[a-z]{1,4}(\.(txt|py|tar\.gz))?",
    r"version": r"(0|1|2|10)(\.(0|1|2|9|10)){1,2}",
    r"fraction": "[1-9][0-9]?/[1-9][0-9]?",
    r"expression|formula": r"[0-9]{1,2}( ?[-+*] ?([0-9]{1,2}|\([0-9][-+][0-9]\))){1,3}",
    r"dna|nucleotides?": "[ACGT]{1,9}",
    r"commas?|csv": f"{_WORD}(, ?{_WORD}){{0,4}}",
    r"words|sentences?|text|spaces?": f"{_WORD}([,.]? {_WORD}){{1,5}}[.!?]?",
    r"password": "[a-zA-Z0-9!@#]{4,14}",
    r"lines": f"{_WORD}(\n{_WORD}?){{1,3}}",
}
GENERAL = (
    "[ab]{1,6}",
    "[a-z]{1,10}",
    "[aeiouyAEIOUYbcdZz]{1,8}",
    "[a-zA-Z]{1,10}",
    "[a-cA-C0-9 ]{1,8}",
    "[ -~]{1,8}",
    "[0-9]{1,4}",
    f"{_WORD}( {_WORD}){{1,4}}",
    f" ?{_WORD}([,.!?]? {{1,2}}{_WORD}){{1,3}}[ .]?",
)
"""For a string of which nothing is known."""


def formats_named(words: str) -> list[str]:
    """Return the formats that a name or a description speaks of, as "date" or "YYYY-MM-DD"."""
    spelled_out = [_from_template(found) for found in _TEMPLATE.findall(words)]
    named = [
        _from_template(pattern) if _TEMPLATE.fullmatch(pattern) else pattern
        for nouns, pattern in _NAMED.items()
        if re.search(rf"\b(?:{nouns})\b", words, re.I)
    ]
    return spelled_out * 3 + named


def formats_in(constants: Sequence[str]) -> list[str]:
    """Return the formats that a program's strings define: patterns, `%Y-%m`, separators."""
    templates = [_from_template(text) for text in constants if _TEMPLATE.fullmatch(text)]
    separators = [re.escape(text) for text in constants if text.strip() in tuple("-/:,;.|_=")]
    separated = [
        f"({field})({separator}({field})){{1,2}}"
        for separator in separators
        for field in (_NUMERAL, "[1-9][0-9]?", _WORD)
    ]
    return templates + separated + [text for text in constants if is_regex(text)]


def format_like(example: str) -> str:
    """Return a format with the example's punctuation, and other digits and letters."""
    pattern = ""
    for run in re.findall(r"[0-9]+|[a-z]+|[A-Z]+|.", example[:60], re.S):
        if run.isascii() and run.isalnum():
            rest = len(run) - 1
            other = f"[0-{run[0]}][0-9]{{{rest}}}" if rest else "[0-9]"
            if run.isalpha():
                other = f"{_class_of(run)}{{{max(rest, 1)},{len(run) + bool(rest)}}}"
            pattern += f"({run}|{other})"
        else:
            pattern += re.escape(run)
    return pattern


def outline(text: str) -> str:
    """Return the text with each number as `9` and each word as `a`: `9-9-9` for a date."""
    return re.sub(r"[^\W\d_]+", "a", re.sub(r"\d+", "9", text))


def _class_of(letters: str) -> str:
    return "[a-z]" if letters.islower() else "[A-Z]"


def _from_template(template: str) -> str:
    text = template if "%" in template else template.upper()
    fields = list(_FIELDS.values())

    def field(match: re.Match[str]) -> str:
        return f"({fields[match.lastindex - 1]})" if match.lastindex else re.escape(match[0])

    return re.sub("|".join(f"({names})" for names in _FIELDS) + "|.", field, text)
