"""Where strings and comments run over rows, in any of the languages: a fence in one is text."""

import re

_OPENS_OR_SKIPS = re.compile(
    r"""(?P<triple>"{3}|'{3})|(?P<comment>(?<![\w/*.])/\*)|\bR"(?P<raw>\w{0,16})\((?=[^"]*+$)"""
    r"""|(?<!\\)"(?>(?:\\.|[^"\\])*)"|(?<!\\)'(?>(?:\\.|[^'\\])*)'|\#.*|(?:^|(?<=[;{}]))\s*+//.*"""
)
TRIPLES = ('"""', "'''")


def quote_after(row: str, quote: str) -> str:
    """What would end the string or comment that is open after a row, given that before it."""
    return scan(row, quote)[1]


def scan(row: str, quote: str) -> tuple[str, str]:
    """The row without its strings and comments, and `quote_after` it."""
    position = 0
    bare: list[str] = []
    while True:
        if quote:
            position = _past(row, position, quote)
            if position < 0:
                return " ".join(bare), quote
        found = _OPENS_OR_SKIPS.search(row, position)
        bare.append(row[position : found.start() if found else None])
        if found is None:
            return " ".join(bare), ""
        position, quote = found.end(), _closer(found)


def _closer(opening: re.Match[str]) -> str:
    if opening["raw"] is not None:
        return f'){opening["raw"]}"'
    return "*/" if opening["comment"] else opening["triple"] or ""


def _past(row: str, position: int, quote: str) -> int:
    if quote not in TRIPLES:
        at = row.find(quote, position)
        return at if at < 0 else at + len(quote)
    marks = re.compile(rf"\\.|{quote}").finditer(row, position)
    return next((mark.end() for mark in marks if mark[0] == quote), -1)


class Rows:
    """A text's rows. Questions about all that follows one are answered without rereading it."""

    def __init__(self, text: str) -> None:
        self.rows = text.split("\n")
        self._last_holding: dict[str, int] = {}
        self._open_at_end: dict[tuple[int, str], str] = {}

    def holds_later(self, index: int, quote: str) -> bool:
        if quote not in self._last_holding:
            holding = (at for at, row in enumerate(self.rows) if quote in row)
            self._last_holding[quote] = max(holding, default=-1)
        return self._last_holding[quote] >= index

    def open_at_end(self, index: int, quote: str) -> str:
        """What is open after the last row, if `quote` is open before this one."""
        path = []
        while index < len(self.rows) and (index, quote) not in self._open_at_end:
            path.append((index, quote))
            index, quote = index + 1, quote_after(self.rows[index], quote)
        final = self._open_at_end.get((index, quote), quote)
        self._open_at_end.update(dict.fromkeys(path, final))
        return final
