"""Make a description, as it was pasted, into plain text."""

import html
import re
from collections.abc import Sequence
from functools import lru_cache

from falsework.intake.pages import page_text
from falsework.languages import Definition
from falsework.text.source import with_lf

_QUOTED = (
    r"""(?P<quoted>(?<!\\)"(?>(?:[^"\\\n]|\\.)*)"|(?<![\w'\\])'(?>(?:[^'\\\n]|\\.)*)'(?!\w))"""
)
_ATTRIBUTES = r"""(?:\s+[\w:-]+=(?:"[^"]*"|'[^']*'|[^\s<>]+))*\s*/?"""
_BLOCKS = "p|div|pre|ul|ol|li|br|hr|h[1-6]|table|tr|blockquote|section|details|summary"
_INLINE = "a|b|i|u|em|strong|code|span|font|sub|sup|img|var|tt|t[dh]|tbody|thead|html|body|meta"
_COLOUR = r"\x1b\[[\d;]*m"
_PAGE = r"(?i:</(?:p|pre|div|li|tr|html)>|<br\s*/?>)"

_SPACES = str.maketrans(
    dict.fromkeys("\u00a0\u2002\u2003\u2007\u2009\u200a\u202f\u3000", " ")
    | dict.fromkeys("\u00ad\u200b\u200c\u200e\u200f\u2060\ufeff", "")
)
_SIGNS = {"≤": "<=", "≥": ">=", "≠": "!=", "−": "-", "×": "*", "：": ":", "，": ","}
_QUOTES = {"“": '"', "”": '"', "„": '"', "‘": "'", "’": "'"}
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_TEX = {"le": "<=", "leq": "<=", "ge": ">=", "geq": ">=", "lt": "<", "gt": ">", "ne": "!="}
_TEX |= {"neq": "!=", "times": "*", "cdot": "*"}

_ENTITY = r"&#?\w+;"
_STRAY_TAGS = (
    (r"(?s:<!--(?:(?!<!--).)*?-->)", ""),
    (r"(?i:<sup>)\s*", "^"),
    (rf"(?i:</?(?:{_BLOCKS}){_ATTRIBUTES}>)", "\n"),
    (rf"(?i:</?(?:{_INLINE}){_ATTRIBUTES}>)", ""),
)
_MARKDOWN = (
    (r"^[ \t]*(?:>[ \t]|>$)+", ""),
    (r"^[ \t]*(?:```+|~~~+)[\w+#-]*[ \t]*$", ""),
    (r"^#{1,6}[ \t]+(?=[\W_]*(?i:example|sample|input|output|expla|constraint|note|follow))", ""),
    (r"(?<![\w)\]*])\*\*(?=[^\s*])(?P<kept>[^\n]{1,300}?)(?<![\s\\])\*\*(?!\d)", r"\g<kept>"),
    (r"(?<![\w*])(?P<m>\*|__?)(?P<kept>(?:In|Out)put:?)(?P=m)", r"\g<kept>"),
    (r"(?<![\w$])\$+(?P<kept>(?=[^$\n]*[\\^<=])[^$\n]+|[a-zA-Z]\w*)\$+(?![\w$])", r"\g<kept>"),
    (r"\^\{(?P<kept>-?\w+)\}", r"^\g<kept>"),
    (r"\\(?P<kept>[\[\]_*<>=#-])", r"\g<kept>"),
    (r"`+", ""),
)


def is_page(text: str) -> bool:
    """Return whether the text is HTML, and not prose that mentions a tag."""
    return _outside_quotes(_PAGE, "", text) != text


@lru_cache(maxsize=256)
def clean_description(text: str) -> str:
    """Return the text without markup or typography. Text in straight quotes is data, and stays."""
    text = re.sub(_COLOUR, "", with_lf(text)).translate(_SPACES)
    text = page_text(text) if is_page(text) else _without_stray_tags(text)
    text = plain_typography(text.translate(_SPACES))
    for pattern, plain in _MARKDOWN:
        text = _outside_quotes(pattern, plain, text)
    for command, plain in _TEX.items() if "\\" in text else ():
        text = _outside_quotes(rf"\\{command}\b", plain, text)
    lines = "\n".join(line.rstrip() for line in text.split("\n"))
    return re.sub(r"\n{3,}", "\n\n", lines).strip("\n")


def statement_text(text: str) -> str:
    """Return a statement as text in which samples keep every mark, as a grid of `*` must."""
    text = with_lf(text)
    text = page_text(text) if is_page(text) else text
    # A copied subscript ends in a line that looks blank, and is no gap between paragraphs.
    return text.replace("\n\u200b\n", "\n").translate(_SPACES)


def _without_stray_tags(text: str) -> str:
    """Return text or Markdown without the few tags and entities that people write in it."""
    for pattern, plain in _STRAY_TAGS:
        text = _outside_quotes(pattern, plain, text)
    if re.search(_ENTITY, re.sub(_QUOTED, "", text)):
        return re.sub(_ENTITY, lambda name: html.unescape(name[0]), text)
    return text


def plain_typography(text: str) -> str:
    """Return the text with ASCII for typographic spaces, quotes and signs."""
    if text.isascii():
        return text
    spaces = {chr(code): plain for code, plain in _SPACES.items()}
    text = _respelled(_respelled(_respelled(text, _QUOTES), spaces), _SIGNS)
    text = _outside_quotes(r"(?<![\w)\]])–(?=\d)", "-", text)
    return re.sub(
        rf"{_QUOTED}|[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+",
        lambda found: found["quoted"] or "^" + found[0].translate(_RAISED),
        text,
    )


def without_code(description: str, code: str, definitions: Sequence[Definition]) -> str:
    """Return the description without pasted function bodies, so that a reference stays blind."""
    lines, source = description.split("\n"), code.split("\n")
    places: dict[str | None, list[int]] = {}
    for number, line in enumerate(lines):
        places.setdefault(_key(line), []).append(number)
    pasted: set[int] = set()
    for definition in definitions:
        own = source[definition.first_line - 1 : definition.last_line]
        if definition.kind != "function" or not own:
            continue
        prose = {_key(line) for line in definition.docstring.split("\n")}
        body = {_key(line) for line in own if definition.name not in line} | set(map(_key, own[1:]))
        header = next((_key(line) for line in own if definition.name in line), None)
        body -= prose | {"", header}
        matching = [number for key in body for number in places.get(key, ())]
        if len(own) == 1:  # the header holds the body
            pasted.update(places.get(header, ()))
        elif header in places:
            pasted.update(number for number in matching if number > places[header][0])
        elif len(matching) >= min(3, len(body)):
            pasted.update(matching)
    return "\n".join(line for number, line in enumerate(lines) if number not in pasted)


def _key(line: str) -> str:
    return re.sub(r"""[\s`*\\"']""", "", line)


def _respelled(text: str, spellings: dict[str, str]) -> str:
    pattern = f"{_QUOTED}|[{''.join(spellings)}]"
    return re.sub(pattern, lambda found: found["quoted"] or spellings[found[0]], text)


def _outside_quotes(pattern: str, template: str, text: str) -> str:
    """Return the text with `pattern` replaced, except within quoted strings."""
    return re.sub(
        f"{_QUOTED}|{pattern}",
        lambda found: found["quoted"] or found.expand(template),
        text,
        flags=re.MULTILINE,
    )
