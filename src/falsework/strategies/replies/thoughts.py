"""A reply without the model's thinking. A tag in a string or a comment is part of the code."""

import re
from collections.abc import Iterator
from itertools import islice

from falsework.strategies.replies.multiline_strings import TRIPLES, quote_after

_NAME = r"(?:\w+:)?(?:think|thinking|thought|reasoning|scratchpad)"
_OPENING = rf"<{_NAME}>|\[THINK\]|◁think▷|<\|begin_of_thought\|>|<\|channel\|>analysis"
_OPENS = re.compile(rf"\s*+(?:{_OPENING})", re.I)
_OPENS_ROW = re.compile(rf"^[ \t]*+(?:{_OPENING})", re.I | re.M)
_CLOSES = re.compile(
    rf"</{_NAME}>|\[/THINK\]|◁/think▷|<\|end_of_thought\|>|<\|channel\|>final<\|message\|>", re.I
)
_MOST_TAGS = 20
"""More come only from code about such tags, or from a model that is caught in a loop."""


def without_thoughts(reply: str) -> str:
    kept = ""
    for _ in range(_MOST_TAGS):
        end = next(_unquoted(_CLOSES, reply), None)
        if _OPENS.match(reply):
            end = end or _CLOSES.search(reply)
            if end is None:
                return kept
        elif end is None:
            break
        elif opening := next(_unquoted(_OPENS_ROW, reply[: end.start()], reply), None):
            kept += reply[: opening.start()]
        reply = reply[end.end() :]
    else:
        return kept + reply
    unfinished = next(_unquoted(_OPENS_ROW, reply), None)
    return kept + (reply[: unfinished.start()] if unfinished else reply)


def _unquoted(tag: re.Pattern[str], part: str, reply: str = "") -> Iterator[re.Match[str]]:
    """The tags in `part`, which begins the reply, that stand in no string and no comment."""
    reply = reply or part
    quote, scanned = "", 0
    for found in islice(tag.finditer(part), _MOST_TAGS):
        *rows, before = reply[scanned : found.start()].split("\n")
        scanned = found.start() - len(before)
        for row in rows:
            quote = quote_after(row, quote)
            if quote and row.startswith("```") and _is_unpaired(reply, quote):
                quote = ""
        if not _is_quoted(before, reply[found.end() :], quote_after(before, quote)):
            yield found


def _is_unpaired(reply: str, quote: str) -> bool:
    return bool(reply.count(quote) % 2) if quote in TRIPLES else quote not in reply


def _is_quoted(before: str, rest: str, quote: str) -> bool:
    if quote and (rest.count(quote) % 2 if quote in TRIPLES else quote in rest.partition("/*")[0]):
        return True
    after = rest.partition("\n")[0]
    if re.search(r"(^|\s)(#|//)(?!\d)", before) or (
        before.endswith("`") and after.startswith("`") and not before.endswith("```")
    ):
        return True
    return any(before.count(mark) % 2 and mark in after for mark in "\"'" if _is_code(before, mark))


def _is_code(before: str, mark: str) -> bool:
    """An apostrophe within a word opens no string."""
    return bool(re.search(rf"(?:^|\W)[rbfRBF]{{0,2}}{mark}", before))
