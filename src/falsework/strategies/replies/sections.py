"""The words of a reply: all of them, or heading by heading."""

import re
from collections.abc import Sequence

from falsework.strategies.replies.markup import pieces


def read_prose(reply: str) -> str:
    """The text outside code blocks and thoughts."""
    return "\n\n".join(piece.text.strip() for piece in pieces(reply) if not piece.code)


def read_sections(reply: str, names: Sequence[str]) -> dict[str, str]:
    """The text under each of these headings that the reply has, code blocks with their fences."""
    sections: dict[str, list[str]] = {}
    current: list[str] = []
    for piece in pieces(reply):
        if piece.code:
            current.append(piece.raw)
            continue
        for row in piece.text.split("\n"):
            heading = _heading(row, names)
            if heading is None:
                current.append(row)
            else:
                current = sections.setdefault(heading[0], [])
                current.append(heading[1])
    return {name: _trimmed("\n".join(rows)) for name, rows in sections.items()}


def _trimmed(text: str) -> str:
    return re.sub(r"\A\s*\n", "", text).rstrip()


def _heading(row: str, names: Sequence[str]) -> tuple[str, str] | None:
    """The name that a row announces, and the text that follows it on that row."""
    match = re.fullmatch(
        r" {0,3}(?P<hashes>#{1,6} *)?(?:[-*] )?(?P<bold>\*\*|__)?"
        r"(?:(?:step |part )?[a-z]?\d+ ?[.):-]? +)?(?P<late>\*\*|__)?"
        r"(?P<title>[a-z][a-z' -]*?)(?: *\([^)]*\))?(?:\*\*|__)?"
        r"(?: *(?P<colon>:)(?:\*\*|__)?(?P<rest>.*)|[ #.]*(?:\*\*|__)?)",
        row.rstrip(),
        re.IGNORECASE,
    )
    if match is None:
        return None
    title, rest = match["title"].lower(), (match["rest"] or "").strip()
    marked = len((match["hashes"] or "").strip()) > 1 or match["bold"] or match["late"]
    if (match["hashes"] or "").strip() == "#" and rest:
        return None  # a comment in code that came without a fence
    exact = [name for name in names if name.lower() == title]
    if exact and (match["title"][0].isupper() or marked):
        return exact[0], rest
    words = title.split()
    if len(words) <= (4 if marked else 2) and (marked or (match["colon"] and not match["hashes"])):
        stems = [re.sub(r"(ed|s)$", "", word) for word in words]
        for stem in stems:
            for name in names:
                if stem == re.sub(r"(ed|s)$", "", name.lower()) and match["title"][0].isupper():
                    return name, rest
    return None
