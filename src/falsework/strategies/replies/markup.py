"""A reply cut into prose and code blocks, with the model's thinking left out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from falsework.strategies.replies.multiline_strings import Rows, quote_after, scan
from falsework.strategies.replies.thoughts import without_thoughts

_FENCE = re.compile(
    r"(?P<lead>\s*+(?=~)|.*?(?<!`)(?=`))(?P<mark>`{3,}+|~{3,}+)[ \t]*+(?P<tag>[\w+#.-]*+)"
    r"(?P<info>[^`]*+)"
)
_INLINE = re.compile(r"\s*+```(?:(?:python|py|cpp|java) )?(.+?)```\s*+")
_OPEN_TAG = re.compile(r"(?:[^'\"`#/]*:)?\s*+(?:<pre[^>]*+>\s*+)?<code(?: [^>]*+)?>", re.I)
_CLOSE_TAG = re.compile(r"</code>\s*+(?:</pre>)?\s*+$|^</code>.*", re.I)
_WRAPPER = (
    r"(?:(?:final|fixed|corrected)[_ -]?)?(?:answer|solution|response|output|python|code|pre)"
)
_WRAPPERS = re.compile(
    rf"^(?:<{_WRAPPER}>|(?-i:\[(?:PYTHON|CODE|ANSWER)\]))"
    rf"|(?:</{_WRAPPER}>|\[/{_WRAPPER}\]|<\|\w+\|>|<end_of_turn>)\s*+$",
    re.I,
)
_COMMENT = re.compile(r"\s*+(?:#(?!#)|//)")
_AFTER_FENCE = re.compile(r"(?<=[`~])\s*+(?:</\w+>|\[/\w+\]|<\|\w+\|>)$")


@dataclass(frozen=True)
class Piece:
    """Prose, or one block of code."""

    text: str
    """For code, what is between the fences."""
    raw: str
    code: bool = False
    tag: str = ""


@dataclass(frozen=True)
class _End:
    """Where a block's code ends."""

    row: int
    tail: str = ""
    """Code that stands before the fence on that row."""
    reopens: bool = False
    """The row opens the next block."""


def pieces(reply: str) -> list[Piece]:
    text = Rows(without_thoughts(reply.replace("\r\n", "\n")))
    found: list[Piece] = []
    prose: list[str] = []
    index, quote, first = 0, "", True
    while index < len(text.rows):
        row = text.rows[index]
        # Code without a fence may have one in a docstring.
        in_string = bool(quote) and text.holds_later(index, quote)
        inert = in_string or bool(_COMMENT.match(row))
        block = None if inert else _block(text, index, prose, first=first)
        if block is None:
            first = first and (inert or "```" not in row or not _FENCE.fullmatch(row))
            quote = quote_after(row, quote)
            prose.append(row if in_string or quote else _unwrapped(row))
            index += 1
            continue
        piece, index = block
        found += [_prose(prose), piece]
        prose, quote, first = [], "", False
    return [piece for piece in (*found, _prose(prose)) if piece.text.strip()]


def _prose(rows: Sequence[str]) -> Piece:
    return Piece("\n".join(rows), "\n".join(rows))


def _unwrapped(row: str) -> str:
    """Without the tags in which some models wrap a whole answer."""
    if re.fullmatch(r"`{3,}+(?:markdown|md)\s*+", row):
        return ""
    return row if "#" in row or "//" in row else _WRAPPERS.sub("", row)


def _block(text: Rows, index: int, prose: list[str], *, first: bool) -> tuple[Piece, int] | None:
    """The block that opens at this row, and the row after it. Words before it join the prose."""
    row = text.rows[index]
    if (tag := _OPEN_TAG.match(row)) and not _wraps_fence(text.rows, index, tag.end()):
        return _tagged(text.rows, index, tag.end(), prose)
    if inline := _INLINE.fullmatch(row):
        return Piece(inline[1].strip(), row, code=True), index + 1
    fence = _FENCE.fullmatch(row)
    if fence is None or fence["tag"] in ("markdown", "md"):  # the blocks are inside such a one
        return None
    lead, mark = fence["lead"], fence["mark"]
    if first and not fence["tag"] and not fence["info"].strip() and _is_prefilled([*prose, row]):
        code = "\n".join([*prose, lead] if lead.strip() else prose)
        prose.clear()
        return Piece(code, f"{mark}\n{code}\n{mark}", code=True), index + 1
    margin = lead if not lead.strip(" \t>") else ""
    if lead != margin and (fence["info"].strip() or "#" in lead.lstrip("# ")):
        return None
    if mark[0] == "~" and len(mark) > 6:
        return None
    end = _closing(text, index + 1, mark, len(margin))
    body = text.rows[index + 1 : end.row] + ([end.tail] if end.tail.strip(" \t>") else [])
    if lead != margin:
        prose.append(_unwrapped(lead))
    elif all(row.startswith(lead) or row.strip() in ("", lead.strip()) for row in body):
        body = [row[len(lead) :] for row in body]
    raw = "\n".join([row[len(lead) :], *body, mark])
    piece = Piece("\n".join(body), raw, code=True, tag=fence["tag"].lower())
    return piece, end.row + (not end.reopens)


def _wraps_fence(rows: Sequence[str], index: int, offset: int) -> bool:
    following = rows[index][offset:].strip() or "".join(rows[index + 1 : index + 3]).strip()
    return following.startswith("```")


def _is_prefilled(rows: Sequence[str]) -> bool:
    """Whether the first, bare fence, on the last row, closes a block that the prompt opened."""
    before = [row for row in rows if row.strip(" `~")]
    if not before or re.match(r"#{2,} |\*\*", before[0]):
        return False
    last = before[-1].rstrip("` ")
    if last.endswith(":") or (re.search(r"\w[.!?]$", last) and not re.search(r"#|//", last)):
        return False
    starts_as_code = re.match(
        r"\s++\S|(def|class|import|from|async|public|using|int|package|template) |[@#/\"']"
        r"|[\w, ]++=|[\w:<>*&, \[\]]++\(",
        before[0],
    )
    return bool(starts_as_code) and any(re.search(r"[(=;]|return", row) for row in before)


def _closing(text: Rows, start: int, mark: str, margin: int) -> _End:
    """Outside strings and comments no language has a fence, so one of any length ends the code."""
    quote = ""
    stray: int | None = None  # the first fence at the margin within the string that is open
    fences = 0
    for index in range(start, len(text.rows)):
        row = text.rows[index]
        fence = _FENCE.fullmatch(row) if mark[:3] in row else None
        alone = fence is not None and not fence["lead"].strip(" \t>")
        opens = bool(fence and fence["tag"] and fence["tag"] == row[fence.end("mark") :].rstrip())
        if alone and not quote and (mark[0] == "`" or not row.strip(" \t>~")):
            return _End(index, reopens=opens)
        if fence and alone and len(fence["lead"]) <= margin and len(fence["mark"]) >= len(mark):
            # Quoted old code may have an unclosed docstring, which must not swallow the next block.
            fences += 1
            if fences == 1 and not opens:
                stray = index
            unclosed = text.open_at_end(index, quote) == quote
            if stray is not None and (unclosed or (opens and fences == 2)):
                return _End(stray)
        elif (tail := _before_fence(row, mark)) is not None and not quote_after(tail, quote):
            return _End(index, tail)
        after = quote_after(row, quote)
        if after != quote:
            quote, stray, fences = after, None, 0
    return _End(len(text.rows))


def _before_fence(row: str, mark: str) -> str | None:
    """The code on a row that ends in a fence."""
    row = _AFTER_FENCE.sub("", row.rstrip()) if mark in row else ""
    code = row.rstrip(mark[0])
    return code if row.endswith(mark) and not re.search("#|//", code) else None


def _tagged(rows: list[str], index: int, offset: int, prose: list[str]) -> tuple[Piece, int] | None:
    opening = rows[index][offset:]
    if "</code>" in opening and not (_CLOSE_TAG.search(opening) or re.search("[\"']", opening)):
        return None
    body, bare, quote = [], [], ""
    for at in range(index, len(rows)):
        row = opening if at == index else rows[at]
        closer = _CLOSE_TAG.search(row)
        if closer and _ends_code(row[: closer.start()], quote, rows, at):
            row = row[: closer.start()]
        else:
            closer = None
        outside, quote = scan(row, quote)
        body.append(row)
        bare.append(outside)
        if closer:
            break
    text, outside = "\n".join(body), "\n".join(bare)
    if re.search(r"&(lt|gt|quot|amp);", outside) and "<" not in outside:
        from html import unescape

        text = unescape(text)
    prose.append(rows[index][: rows[index].index("<")])
    end = index + len(body)
    return Piece(text, "\n".join(rows[index:end]), code=True), end


def _ends_code(before: str, quote: str, rows: Sequence[str], at: int) -> bool:
    """A closing tag that pairs with one on its own row, or stands in a string, is part of the
    code, unless it is the reply's last."""
    if not quote_after(before, quote) and "<code>" not in before:
        return True
    return not any("</code>" in rows[later] for later in range(at + 1, len(rows)))
