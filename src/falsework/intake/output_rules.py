"""Read from a statement's wording how a whole program's output is judged, and how soon."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from falsework.core.task import Answers

_TIME_LIMIT = re.compile(
    r"(?i)(?:time[ -]?limits?(?: per test)?|時間制限|时间限制|시간 제한"
    r"|ограничение по времени на тест)"
    r"[\s:：=*_|$]{0,12}+(?:is |of )?(\d{1,6}(?:[.,]\d+)?)[\s$]{0,3}"
    r"(?:(?P<milli>ms|msecs?|milliseconds?|毫秒)|s|secs?|seconds?|秒|초|секунд\w*)(?![a-z])"
)
_INTERACTIVE = re.compile(
    r"(?im)(?<!not )\b(?:this|it) is an interactive (?:problem|task)"
    r"|\b(?:problem|task) is interactive\b|^\W*+interaction(?: protocol)?\W*+$"
    r"|\bsample interaction\b.{0,20}\s{1,9}\W{0,3}(?:read|write)\b"
    r"|\binteractor\b|インタラクティブな問題|交互题|интерактивная задача"
)
_FLUSH = re.compile(r"(?i)\bflush")
_JUDGE_ANSWERS = re.compile(r"(?i)\b(?:judge|jury|grader) (?:\w+ )?(?:responds?|repl|answers?)")
_ANY_CASE = re.compile(
    r"(?i)\b(?:print|output)\b[^.]{0,80}\bin (?:any|either) (?:letter )?case\b(?!,? [a-z])"
    r"|\b(?:output|answer|checker|judge) is (?:case[- ]insensitive|not case[- ]sensitive)"
    r"|\b(?:print|output)\b[^.]{0,40}\b(?:either )?(?:upper|lower) ?(?:case)? or (?:upper|lower)"
)
_ABOUT_OUTPUT = re.compile(r"(?i)\b(?:print|output|display|write|show|format|round|pad|draw)\w*")
_COUNTS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
_PLACES = re.compile(
    rf"(?i)(?<!least )(?<!most )(?<!up to )\b(\d\d?|{'|'.join(_COUNTS)})[ -]"
    r"(?:decimals?\b|d\.?p\b|(?:digits?|places?) (?:after|past|behind|to the right of) the)"
)
_LENIENT = re.compile(
    r"(?i)\b(?:absolute|relative)\b[^.]{0,40}\b(?:error|difference)|\btolerance"
    r"|\bwithin (?:1e|10|0\.)"
    r"|\b(?:accura|precis)\w+ (?:of|to)\b"
)
_INTEGER = re.compile(
    r"(?i)\b(?:print|output|display|write|show)s?\b(?:(?!\bgiven\b|\bof\b)[^.\n]){0,30}?"
    r"\b(?:integers?|whole numbers?)\b|\bas (?:an? )?(?:integer|whole number)"
    r"|\b(?:no|without(?: an?y?)?) (?:decimal|fractional)|^\W*+output\W*+(?:an?"
    r"|one)( single)? integer",
    re.M,
)
_COLUMNS = re.compile(
    r"(?i)\b(?:right[- ](?:align|justif)|align\w* (?:\w+ ){0,2}(?:to|on) the right"
    r"|cent(?:e?red|er)\b"
    r"|pad(?:ded|ding)?\b|indent|leading (?:spaces|blanks)|(?:characters|columns) wide"
    r"|(?:field|column)s? (?:of )?width|preceded by \w+ spaces)"
)
_EXACT_SPACING = re.compile(
    r"(?i)\bleft[- ](?:align|justif)|\b(?:no|without) leading (?:spaces|blanks)"
    r"|\b(?:spacing|spaces|whitespace|layout)\b[^.]{0,30}\b(?:must match|matters?|counts?)\b(?! of)"
)
_LINES = re.compile(
    r"(?i)\b(?:its|their) own lines?\b|\b(?:separate|different) lines\b"
    r"|\bon a (?:separate|new) line"
    r"|\bone (?:\w+ )?(?:per|on each|to a) line|\bon (?:one|a single|the same) line\b"
)
_NUMBER = re.compile(r"(?<!\S)[-+$€£]?\d++(?:\.(\d++))?(?!\S)")


def time_limit(text: str) -> float | None:
    """Return the seconds that the statement allows for one input."""
    stated = _TIME_LIMIT.search(text)
    if stated is None:
        return None
    return float(stated[1].replace(",", ".")) / (1000 if stated["milli"] else 1) or None


def is_interactive(text: str) -> bool:
    """Return whether the program is to converse with a judge, which no sample can stand in for."""
    return bool(_INTERACTIVE.search(text) or (_FLUSH.search(text) and _JUDGE_ANSWERS.search(text)))


def with_output_rules(answers: Answers, text: str, outputs: Sequence[str]) -> Answers:
    """Return `answers` with what the statement says of case, numbers and layout.

    A rule is taken only where the samples' `outputs` bear it out.
    """
    sentences = [s for s in re.split(r"(?<=[.!?])\s+|\n\n", text) if len(s) < 2000]
    about_output = "\n".join(s for s in sentences if _ABOUT_OUTPUT.search(s))
    return replace(
        answers,
        any_case=bool(_ANY_CASE.search(text)),
        exact_numbers=not _LENIENT.search(text) and _fixes_numbers(about_output, outputs),
        layout=_layout(text, about_output, outputs),
    )


def _fixes_numbers(text: str, outputs: Sequence[str]) -> bool:
    places = {len(digits) for output in outputs for digits in _NUMBER.findall(output[:100_000])}
    counts = [word.lower() for word in _PLACES.findall(text)]
    stated = {int(word) if word.isdecimal() else _COUNTS.index(word) + 1 for word in counts}
    if places - {0}:
        return places - {0} <= stated
    return bool(_INTEGER.search(text))


def _layout(
    text: str, about_output: str, outputs: Sequence[str]
) -> Literal["words", "lines", "columns"]:
    is_spaced = any(re.search(r"(?m)^ ++\S|\S {2,}+\S", output) for output in outputs)
    if (is_spaced and _COLUMNS.search(text)) or _EXACT_SPACING.search(about_output):
        return "columns"
    # A contest's judge, known by its time limit, reads words whatever the statement asks for.
    return "lines" if _LINES.search(about_output) and not time_limit(text) else "words"
