"""A reply cut into prose and code blocks, with the model's thinking left out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

_FENCE = re.compile(r"(?P<lead>.*?)(?P<mark>`{3,}|~{3,})[ \t]*(?P<tag>[\w+#.-]*)(?P<info>[^`]*)")
_OPEN_TAG = re.compile(r"(?:[^'\"`#]*:)?\s*(?:<pre[^>]*>\s*)?<code(?: [^>]*)?>", re.IGNORECASE)
_CLOSE_TAG = re.compile(r"</code>\s*(?:</pre>)?\s*$", re.IGNORECASE)
_THOUGHT = r"(?:think|thinking|thought|reasoning)"
_THOUGHT_OPENS = re.compile(rf"\s*<{_THOUGHT}>", re.IGNORECASE)
_THOUGHT_CLOSES = re.compile(rf"</{_THOUGHT}>", re.IGNORECASE)
_STRING_OR_COMMENT = re.compile(
    r"""\"{3}|'{3}|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\#.*|(?:^|(?<=[;{}]))\s*//.*"""
)


@dataclass(frozen=True)
class Piece:
    """Prose, or one block of code."""

    text: str
    """For code, what is between the fences."""
    raw: str
    code: bool = False
    tag: str = ""


def pieces(reply: str) -> list[Piece]:
    rows = _after_thinking(reply.replace("\r\n", "\n")).split("\n")
    found: list[Piece] = []
    prose: list[str] = []
    index, quote = 0, ""
    while index < len(rows):
        row = rows[index]
        # Code without a fence may have one in a docstring.
        in_string = quote and any(quote in later for later in rows[index:])
        block = None if in_string else _block(rows, index, prose, first=not found)
        if block is None:
            prose.append(row)
            quote = _quote_after(row, quote)
            index += 1
            continue
        piece, index = block
        found += [_prose(prose), piece]
        prose, quote = [], ""
    return [piece for piece in (*found, _prose(prose)) if piece.text.strip()]


def _prose(rows: Sequence[str]) -> Piece:
    return Piece("\n".join(rows), "\n".join(rows))


def _quote_after(row: str, quote: str) -> str:
    """The triple quote that is open after a row, given the one that was open before it."""
    position = 0
    while True:
        if quote:
            closer = re.compile(rf"(?:\\.|[^\\])*?{quote}").match(row, position)
            if closer is None:
                return quote
            position, quote = closer.end(), ""
        match = _STRING_OR_COMMENT.search(row, position)
        if match is None:
            return ""
        position = match.end()
        quote = match.group() if match.group() in ('"""', "'''") else ""


def _after_thinking(reply: str) -> str:
    """Drop thoughts. A tag in a string or a comment of the code is part of the code."""
    while _THOUGHT_OPENS.match(reply):
        ends = list(_THOUGHT_CLOSES.finditer(reply))
        if not ends:
            return ""
        end = next((m for m in ends if not _is_quoted(reply, m.start(), m.end())), ends[0])
        reply = reply[end.end() :]
    for end in _THOUGHT_CLOSES.finditer(reply):
        if _is_quoted(reply, end.start(), end.end()):
            continue
        opening = re.search(rf"^[ \t]*<{_THOUGHT}>", reply[: end.start()], re.I | re.M)
        kept = reply[: opening.start()] if opening else ""
        return kept + _after_thinking(reply[end.end() :])
    return reply


def _is_quoted(reply: str, start: int, end: int) -> bool:
    *rows, before = reply[:start].split("\n")
    after = reply[end:].partition("\n")[0]
    quote = ""
    for row in rows:
        quote = _quote_after(row, quote)
        if quote and reply.count(quote) % 2 and row.startswith("```"):
            quote = ""
    quote = _quote_after(before, quote)
    if quote and reply[end:].count(quote) % 2:
        return True
    if re.search(r"(^|\s)(#|//) ", before) or (
        before.endswith("`") and after.startswith("`") and not before.endswith("```")
    ):
        return True
    return any(before.count(mark) % 2 and mark in after for mark in "\"'" if _is_code(before, mark))


def _is_code(before: str, mark: str) -> bool:
    """An apostrophe within a word opens no string."""
    return bool(re.search(rf"(?:^|\W)[rbfRBF]{{0,2}}{mark}", before))


def _block(
    rows: list[str], index: int, prose: list[str], *, first: bool
) -> tuple[Piece, int] | None:
    """The block that opens at this row, and the row after it. Words before it join the prose."""
    row = rows[index]
    if tag := _OPEN_TAG.match(row):
        return _tagged(rows, index, tag.end(), prose)
    if inline := re.fullmatch(r"\s*```(?:(?:python|py|cpp|java) )?(.+?)```\s*", row):
        return Piece(inline[1].strip(), row, code=True), index + 1
    fence = _FENCE.fullmatch(row)
    if fence is None:
        return None
    lead, mark = fence["lead"], fence["mark"]
    if first and not fence["tag"] and not fence["info"].strip() and _is_prefilled(rows, index):
        text = "\n".join([*prose, lead] if lead.strip() else prose)
        prose.clear()
        return Piece(text, f"{mark}\n{text}\n{mark}", code=True), index + 1
    if lead.strip() and (fence["info"].strip() or mark[0] == "~" or "#" in lead.lstrip("# ")):
        return None
    if mark[0] == "~" and len(mark) > 6:
        return None
    end, tail = _closing(rows, index + 1, mark, len(lead) if not lead.strip() else 0)
    body = rows[index + 1 : end] + ([tail] if tail.strip() else [])
    if lead.strip():
        prose.append(lead)
    elif all(row.startswith(lead) or not row.strip() for row in body):
        body = [row.removeprefix(lead) for row in body]
    raw = "\n".join([row[len(lead) :], *body, mark])
    return Piece("\n".join(body), raw, code=True, tag=fence["tag"].lower()), end + 1


def _is_prefilled(rows: Sequence[str], index: int) -> bool:
    """Whether this first, bare fence closes a block that was opened in the prompt."""
    before = [row for row in rows[: index + 1] if row.strip(" `~")]
    if not before or re.match(r"#{2,} |\*\*", before[0]):
        return False
    last = before[-1].rstrip("` ")
    if last.endswith(":") or (re.search(r"\w[.!?]$", last) and not re.search(r"#|//", last)):
        return False
    starts_as_code = re.match(
        r"\s+\S|(def|class|import|from|async|public|using|int|package|template) |[@#/\"']"
        r"|[\w, ]+ ?=|[\w:<>*& ]+\(",
        before[0],
    )
    return bool(starts_as_code) and any(re.search(r"[(=;]|return", row) for row in before)


def _closing(rows: Sequence[str], start: int, mark: str, margin: int) -> tuple[int, str]:
    """The row that closes a fence, and any code before the fence on that row."""
    closer = re.compile(rf"(.*?){re.escape(mark)}{re.escape(mark[0])}*\s*(?:</code>)?")
    quote, fallback = "", None
    for index in range(start, len(rows)):
        match = closer.fullmatch(rows[index])
        if match and not match[1].strip():
            if not quote:
                return index, ""
            if fallback is None and len(match[1]) <= margin:
                fallback = index
        elif match and not _quote_after(match[1], quote) and not re.search("#|//", match[1]):
            return index, match[1]
        quote = _quote_after(rows[index], quote)
        if fallback is not None and quote and _never_closed(rows, start, quote):
            return fallback, ""
    return (len(rows) if fallback is None or not quote else fallback), ""


def _never_closed(rows: Sequence[str], start: int, quote: str) -> bool:
    """Quoted old code may have an unclosed docstring, which must not swallow the next block."""
    state = ""
    for row in rows[start:]:
        state = _quote_after(row, state)
    return state == quote


def _tagged(rows: list[str], index: int, offset: int, prose: list[str]) -> tuple[Piece, int] | None:
    body = [rows[index][offset:], *rows[index + 1 :]]
    quote, end = "", None
    for number, row in enumerate(body):
        closer = _CLOSE_TAG.search(row)
        if closer:
            end = number
            if not _quote_after(row[: closer.start()], quote):
                break
        elif number == 0 and "</code>" in row and not re.search("[\"']", row):
            return None
        quote = _quote_after(row, quote)
    end = len(body) - 1 if end is None else end
    text = _CLOSE_TAG.sub("", "\n".join(body[: end + 1]))
    prose.append(rows[index][: rows[index].index("<")])
    raw = "\n".join(rows[index : index + end + 1])
    if text.lstrip().startswith("```"):
        inner = next((piece for piece in pieces(text) if piece.code), None)
        return Piece(inner.text if inner else "", raw, code=True), index + end + 1
    if re.search(r"&(lt|gt|quot|amp);", text) and not re.search('[<>"]', text):
        from html import unescape

        text = unescape(text)
    return Piece(text, raw, code=True), index + end + 1
