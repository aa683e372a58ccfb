"""Verdicts already given, so that one program is compiled once however often it is handed in."""

import hashlib
import re
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise

from falsework.bench.judge.verdicts import Judgement
from falsework.languages.native.lexer import NativeLexeme, lex

# A joined line, an escape that javac reads even in a comment, a blank that no compiler takes for
# one, and macros that can see the layout.
_LAYOUT_MATTERS = r"\\\s*\n|\\u|[^\S \t\n]|__LINE__|source_location|#\s*define[^\n]*#"
_SEPARATORS = frozenset("()[]{},;")


@dataclass
class _Program:
    lock: threading.Lock = field(default_factory=threading.Lock)
    judgements: dict[bytes | None, Judgement] = field(default_factory=dict)
    """A compile error names a line, so it is kept for one exact text. None is any layout."""


class Repeats:
    """Remembers verdicts by program, whatever its layout.

    Of several threads that bring the same program, one examines it and the others wait.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._programs: dict[tuple[str, bytes], _Program] = {}

    def judgement(self, slug: str, code: str, examine: Callable[[str], Judgement]) -> Judgement:
        key, exact = (slug, _digest(without_layout(code))), _digest(code)
        with self._lock:
            program = self._programs.setdefault(key, _Program())
        with program.lock:
            known = program.judgements.get(None) or program.judgements.get(exact)
            if known is None:
                known = examine(code)
                program.judgements[exact if known.verdict == "compile-error" else None] = known
            return known


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="surrogatepass")).digest()


def without_layout(code: str) -> str:
    """Return a text that two programs share only if they differ in comments and layout alone."""
    code = code.replace("\r\n", "\n")
    lexemes = lex(code)
    if re.search(_LAYOUT_MATTERS, code) or any(x.kind == "unclosed" for x in lexemes):
        return code
    parts = [lexeme.text for lexeme in lexemes[:1]]
    for before, lexeme in pairwise(lexemes):
        parts += _gap(before, lexeme), lexeme.text
    return "".join(parts)


def _gap(before: NativeLexeme, after: NativeLexeme) -> str:
    """Return the least white space that keeps the meaning of two neighbouring lexemes."""
    if before.kind == "directive" or (after.kind == "directive" and after.leads):
        return "\n"
    kinds = {before.kind, after.kind}
    needless = kinds == {"name", "mark"} or not _SEPARATORS.isdisjoint((before.text, after.text))
    needless |= before.text == "=" and after.text[0] in "-+!~*&"
    if kinds == {"number", "mark"}:  # `1 .5` and `1e +5` are not `1.5` and `1e+5`
        needless |= "." not in (before.text[-1], after.text[0]) and before.text[-1] not in "eEpP"
    return "" if needless or before.end == after.start else " "
