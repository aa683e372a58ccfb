"""Cut a description into the conditions that it states and the prose around them."""

import html
import re
import unicodedata
from dataclasses import dataclass

_SUPERSCRIPTS = re.compile("[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+")
_SYMBOLS = {
    "≤": "<=", "⩽": "<=", "≥": ">=", "⩾": ">=", "≠": "!=", "×": "*", "·": "*", "⋅": "*",
    "−": "-", "–": "-", "‘": "'", "’": "'", "“": '"', "”": '"', "`": "",
    r"\leq": "<=", r"\geq": ">=", r"\le": "<=", r"\ge": ">=", r"\neq": "!=", r"\ne ": "!= ",
    r"\cdot": "*", r"\times": "*", r"\lt": "<", r"\gt": ">", r"\,": "",
}  # fmt: skip
_MARKUP = (
    (r"<sup>(.*?)</sup>", r"^(\1)"),
    (r"</?(?:p|li|ul|ol|br|pre|div|h\d)(?: [^<>]*)?/?>", "\n"),
    (r"</?(?:code|strong|em|sub|span|font|b|i|u|var)(?: \w+=[^<>]*)?>", ""),
    (r"(?<![\w)])\*\*([^*\n]+)\*\*(?![\d(])", r"\1"),
    (r"\$([^$\n'\"]+)\$", r"\1"),
    (r"\^\{([^{}]*)\}", r"^(\1)"),
    (r"\b([A-Za-z]\w*?)_\{?([ij])\b\}?", r"\1[\2]"),
    (r"(?<=\d),(?=000\b)", ""),
)
_LIST_HEADING = re.compile(
    r"(?:input )?(?:constraints?|constrains|limits|restrictions|assumptions|preconditions?)"
    r"\s*(?::\s*|$)",
    re.I,
)
_EXAMPLE_HEADING = re.compile(
    r"(?:examples?|for example|sample \w+|explanation)\s*\d*\s*(?::|$)|(?:in|out)put\s*:|>>>", re.I
)
_OTHER_HEADING = re.compile(r"(?:follow[- ]?up|hints?\b|returns?:|raises:|related topics)", re.I)
_NOTE = re.compile(r"notes?\s*:\s*", re.I)
_PROMISE = re.compile(
    r"\bguarantee|\bassume[sd]?\b|\bgenerated (?:such|so) that|\bwill always\b|\bmust be\b", re.I
)
_PLAIN_CHAIN = re.compile(r"[\w\s.,\[\]()|^*+/-]+(?:(?:<=?|>=?)[\w\s.,\[\]()|^*+/-]+){2,}")


@dataclass(frozen=True)
class Sentences:
    listed: tuple[str, ...]
    """Under a heading such as "Constraints"."""
    promised: tuple[str, ...]
    """Prose that vouches for something, such as "you may assume that ..."."""
    prose: tuple[str, ...]
    example_names: tuple[str, ...]
    """What the first example calls its arguments."""


def split(description: str) -> Sentences:
    text = plain(description)
    listed: list[str] = []
    paragraphs = [""]
    section = "prose"
    for raw in text.splitlines():
        line = re.sub(r"^\s*(?:#+|[-*•+](?=\s)|\d+[.)](?=\s))?\s*", "", raw).strip()
        if heading := _LIST_HEADING.match(line):
            section, line = "list", line[heading.end() :]
        elif _EXAMPLE_HEADING.match(line) or _OTHER_HEADING.match(line):
            section = "other"
        elif note := _NOTE.match(line):
            section, line = ("list" if section == "list" else "prose"), line[note.end() :]
        if line and (section == "list" or _is_lone_chain(line)):
            listed += _sentences(line)
        elif section == "prose" and paragraphs[-1] and _continues(raw.strip()):
            paragraphs[-1] += f" {line}"
        elif section == "prose" or _PROMISE.search(line):
            paragraphs.append(line)
    prose = [sentence for paragraph in paragraphs for sentence in _sentences(paragraph)]
    promised = [sentence for sentence in prose if _is_promise(sentence)]
    return Sentences(tuple(listed), tuple(promised), tuple(prose), _example_names(text))


def _continues(line: str) -> bool:
    """Whether it goes on with a wrapped sentence, as opposed to naming a parameter."""
    return line[:1].islower() and not re.match(r"\w+(?: \([^()]*\))?(?::| --? )", line)


def _is_lone_chain(line: str) -> bool:
    """A line of bounds with no heading. One on bare indices defines the answer, not the input."""
    wordy = re.search(r"[a-z]{2} [a-z]{2}|->|(?<![\w\[])[ij]\b", line)
    return line[0] in "-0123456789" and not wordy and bool(_PLAIN_CHAIN.fullmatch(line))


def _is_promise(sentence: str) -> bool:
    found = _PROMISE.search(sentence)
    if found and found[0].lower() == "must be":  # mostly said of the answer, not of the input
        return bool(re.match(r"(?:the )?(?:input|argument)s?\b", sentence, re.I))
    return bool(found) and not sentence.endswith(":")


def plain(description: str) -> str:
    text = _SUPERSCRIPTS.sub(lambda found: f"^({found[0]})", description)
    for pattern, replacement in _MARKUP[:3]:
        text = re.sub(pattern, replacement, text)
    text = unicodedata.normalize("NFKC", html.unescape(text))
    text = re.sub("[\u200b-\u200d\u2060\ufeff]", "", text)
    for symbol, plain in _SYMBOLS.items():
        text = text.replace(symbol, plain)
    for pattern, replacement in _MARKUP[3:]:
        text = re.sub(pattern, replacement, text)
    return text


def _sentences(line: str) -> list[str]:
    pieces = re.split(r"(?<!\bi\.e)(?<!\be\.g)(?<!\bie)(?<!['\".])\.\s+(?=[A-Za-z\d])", line)
    return [" ".join(piece.split()).removesuffix(".") for piece in pieces if piece.strip(" .")]


def _example_names(text: str) -> tuple[str, ...]:
    found = re.search(r"\bInput\s*:?\s*(\w+\s*=.*?)\bOutput", text, re.S)
    bare = re.sub(r'"[^"]*"', "", found[1]) if found else ""
    return tuple(re.findall(r"\b([A-Za-z_]\w*)\s*=(?!=)", bare))
