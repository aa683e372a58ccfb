"""Turn HTML into text, in which each `<pre>` is a fenced block under the label that it had."""

import re
import warnings
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING

from falsework.text.fences import fenced
from falsework.text.limits import PAGE_BYTES, too_large

if TYPE_CHECKING:
    from bs4.element import PageElement, Tag

_PARAGRAPHS = {"p", "ul", "ol", "dl", "table", "blockquote", "section", "details", "hr"}
_PARAGRAPHS |= {f"h{level}" for level in range(1, 7)}
_LINES = {"div", "li", "tr", "dt", "dd", "summary", "center", "caption", "article", "header"}
_UNSEEN = {"head", "title", "style", "script", "nav", "footer", "button", "svg", "select"}
_UNSEEN_CLASSES = re.compile(
    r"(?i)\b(?:katex-html|MathJax(?:_\w+)?|material-(?:icons|symbols)|(?:btn|button)-copy"
    r"|copy-(?:btn|button)|copier)\b"
)
_COLUMN_TITLE = re.compile(r"(?i)(?:\w+ ){0,2}(?:(?:std)?in|(?:std)?out|input|output)\b.{0,15}")
_MARKDOWN = re.compile(r"(?m)(^[ \t]*+```(?s:.*?)^[ \t]*+```|(?>(?:^\|.*\|[ \t]*+(?:\n|\Z)){3,}))")
"""A fenced block or a table, whose marks and `<br>` mean something else than in HTML."""
_WHOLE_PAGE = re.compile(r"(?i)\s*+<(?:!doctype|html|\?xml|!-- saved)")
_NO_TAG = re.compile(r"<(?!!|/?[a-zA-Z][\w:-]*+(?:\s[^<>]*+|/)?>)")
_UNCLOSED = (
    re.compile(r"(?is)<(t[dh])\b(?>(?:(?!</?(?:t[dhr]|table)\b).)*)(?=<t[dhr]\b|</tr|</table)"),
    re.compile(r"(?is)<(tr)\b(?>(?:(?!</?(?:tr|table)\b).)*)(?=<tr\b|</table)"),
)
"""Cells and rows whose end tags are left out, as HTML allows. The parser would nest them."""
_TWO_WORDS = re.compile(r"[^\W\d]{2}\W{1,3}[^\W\d]{2}")


@lru_cache(maxsize=4)
def page_text(html: str) -> str:
    """Return the text of a page, or of Markdown that has HTML between its fenced blocks."""
    if len(html) > PAGE_BYTES:
        raise too_large("The description, as HTML,", PAGE_BYTES)
    parts = [html] if _WHOLE_PAGE.match(html) else _MARKDOWN.split(html)
    return "\n".join(part if at % 2 else _converted(part) for at, part in enumerate(parts))


def _converted(html: str) -> str:
    from bs4 import BeautifulSoup, ParserRejectedMarkup

    for unclosed in _UNCLOSED:
        html = unclosed.sub(r"\g<0></\1>", html)
    with warnings.catch_warnings(action="ignore"):  # that it resembles XML, or a file's name
        try:
            # Authors write `1<k<=n` unescaped, which a browser would swallow as a tag.
            page = BeautifulSoup(_NO_TAG.sub("&lt;", html), "html.parser")
        except ParserRejectedMarkup:
            return html
    pieces: list[str] = []
    breaks = 0
    for piece in _pieces(page):
        if isinstance(piece, int):
            breaks = max(breaks, piece)
        elif piece.strip() or not breaks:
            if breaks and pieces:
                pieces.append(pieces.pop().rstrip() + "\n" * breaks)
            pieces.append(piece.lstrip() if breaks else piece)
            breaks = 0
    return "".join(pieces)


def _pieces(page: "Tag") -> Iterator[str | int]:
    """Yield the page's text, and between it the least number of line breaks that are due."""
    from bs4.element import NavigableString, Tag

    waiting: list[PageElement | str | int] = [page]
    while waiting:
        node = waiting.pop()
        if isinstance(node, Tag):
            waiting += reversed(_contents(node))
        elif type(node) in (NavigableString, str, int):  # no comment, and no doctype
            yield node if isinstance(node, int) else str(node)


def _contents(tag: "Tag") -> "list[PageElement | str | int]":
    """Return what stands for an element: its children, with the breaks and marks around them."""
    name = tag.name
    if name == "script" and "math/tex" in str(tag.get("type")):
        return [f"${tag.string or ''}$"]
    if name in _UNSEEN or _UNSEEN_CLASSES.search(" ".join(tag.get_attribute_list("class"))):
        return []
    if name == "semantics":  # a formula, drawn and then as its TeX
        return list(tag.find_all("annotation", recursive=False) or tag.children)
    if name == "pre":
        return [2, fenced(_preformatted(tag)), 2]
    if name == "br":
        return [1]
    if name == "tr" and (labelled := _labelled_cells(tag)) is not None:
        return labelled
    if name in ("td", "th"):
        return ["\t" if tag.find_previous_sibling() else "", *tag.children]
    if name in ("sup", "sub"):
        return ["^" if name == "sup" else "", *tag.children]
    only_text = tag.contents[0] if len(tag.contents) == 1 else None
    line_of_data = name == "p" and isinstance(only_text, str) and not _TWO_WORDS.search(only_text)
    breaks = 1 if name in _LINES or line_of_data else 2 if name in _PARAGRAPHS else 0
    return [breaks, *tag.children, breaks]


def _preformatted(tag: "Tag") -> str:
    """Return an element's text with all its spaces. A `<div>` or `<li>` in it is one line."""
    text: list[str] = []
    waiting: list[PageElement | None] = list(reversed(tag.contents))
    while waiting:
        node = waiting.pop()
        name = getattr(node, "name", None)
        if node is None:  # the edge of a line
            text += ["\n"] if text and not text[-1].endswith("\n") else []
        elif name == "br":
            text.append("\n")
        elif name is None:
            text += filter(None, [node.get_text()])
        elif name not in _UNSEEN:
            children = getattr(node, "contents", [])[::-1]
            text += ["^"] if name == "sup" else []
            waiting += [None, *children, None] if name in _LINES | _PARAGRAPHS else children
    return "".join(text)


def _labelled_cells(row: "Tag") -> "list[PageElement | str | int] | None":
    """Return a row of samples as each column's title and then its cell. None for any other row."""
    titles, cells = _titles(row), _cells(row)
    below = row.find_next_sibling("tr") or row.find_next("tr") if titles else None
    if below and _holds_blocks(below):
        return []
    if not _holds_blocks(row):
        return None
    rows_above = row.find_all_previous("tr", limit=20)
    titles = next(filter(None, map(_titles, rows_above)), [])
    if len(titles) != len(cells):
        return None
    labelled: list[PageElement | str | int] = []
    for title, cell in zip(titles, cells, strict=True):
        labelled += [2, title, 1, *cell.children]
    return [*labelled, 2]


def _cells(row: "Tag") -> list["Tag"]:
    return list(row.find_all(["td", "th"], recursive=False))


def _titles(row: "Tag") -> list[str]:
    """Return the row's texts if it heads a column of inputs and one of outputs."""
    texts = [" ".join("".join(islice(cell.strings, 8)).split()) for cell in _cells(row)]
    sides = [text for text in texts if _COLUMN_TITLE.fullmatch(text)]
    return texts if len(sides) >= 2 and not _holds_blocks(row) else []


def _holds_blocks(row: "Tag") -> bool:
    names = (getattr(node, "name", None) for node in islice(row.descendants, 200))
    return any(name in ("pre", "br") for name in names)
