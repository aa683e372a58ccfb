"""A lexer for broken Python. `tokenize` stops at the very faults that are to be mended."""

import keyword
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias, cast

Kind: TypeAlias = Literal["name", "number", "string", "unclosed", "operator", "comment", "junk"]

CLOSER = {"(": ")", "[": "]", "{": "}"}
CLOSERS = frozenset(CLOSER.values())
BLOCK_WORDS = frozenset(
    {"if", "elif", "else", "for", "while", "def", "class", "try", "except", "finally", "with"}
)
_STATEMENT_WORDS = (BLOCK_WORDS - {"if", "else", "for"}) | {
    *("return", "import", "pass", "break", "continue", "raise", "del", "assert"),
    *("global", "nonlocal"),
}
_PREFIX = r"(?:[rR][bBfFtT]?|[bBfFtT][rR]?|[uU])?"
_LEXEME = re.compile(
    rf"""(?P<space>[ \t\f\r\n\ufeff]+|\\\n)
    |(?P<comment>\#[^\n]*)
    |(?P<string>{_PREFIX}(?:"{{3}}(?:\\.|[^\\])*?"{{3}}|'{{3}}(?:\\.|[^\\])*?'{{3}}
        |(?!"{{3}})"(?:\\.|[^\\"\n])*"|(?!'{{3}})'(?:\\.|[^\\'\n])*'))
    |(?P<unclosed>{_PREFIX}["'][^\n]*)
    |(?P<number>0[xXoObB][\da-fA-F_]+|(?:\d[\d_]*\.?[\d_]*|\.\d[\d_]*)(?:[eE][-+]?\d+)?[jJ]?)
    |(?P<name>[^\W\d]\w*)
    |(?P<operator>\.\.\.|->|(?:\*\*|//|<<|>>|[-+*/%&|^@<>=:])=?|!=|[~()\[\]{{}},.;])
    |(?P<junk>.)""",
    re.VERBOSE | re.DOTALL,
)
_ENDS_IN_HEADER = re.compile(r"\n[ \t]*(?:async |def |class )[^\n]*:\s*(?:\"{3}|'{3})\Z")


class Lexeme(NamedTuple):
    kind: Kind
    text: str
    start: int
    line: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def last_line(self) -> int:
        return self.line + self.text.count("\n")

    @property
    def is_identifier(self) -> bool:
        return self.kind == "name" and not keyword.iskeyword(self.text)

    @property
    def is_template(self) -> bool:
        """Whether it is a string with code in it, such as an f-string."""
        return self.kind == "string" and bool(re.match(r"[rR]?[fFtT]", self.text))


@dataclass(frozen=True)
class Line:
    """A logical line, without its comments."""

    lexemes: tuple[Lexeme, ...]
    margin: str
    words: tuple[str, ...]

    @property
    def first(self) -> int:
        return self.lexemes[0].line

    @property
    def last(self) -> int:
        return self.lexemes[-1].last_line

    @property
    def indent(self) -> int:
        return len(self.margin.expandtabs(4))

    @property
    def keyword(self) -> str:
        """The first word, `async` aside."""
        return self.words[1] if self.words[0] == "async" and self.words[1:] else self.words[0]

    @property
    def opens_block(self) -> bool:
        """Whether it ends in a colon, or is a header that lacks one."""
        if self.words[-1] == ":":
            return True
        return self.keyword in BLOCK_WORDS and ":" not in (x.text for x in outermost(self.lexemes))

    @property
    def is_text(self) -> bool:
        """Whether it is only a plain string, as a docstring is."""
        return all(x.kind == "string" and not x.is_template for x in self.lexemes)


def outermost(lexemes: Sequence[Lexeme]) -> Iterator[Lexeme]:
    """Yield the lexemes that lie outside all brackets."""
    depth = 0
    for lexeme in lexemes:
        if lexeme.text in CLOSER:
            depth += 1
        elif lexeme.text in CLOSERS:
            depth = max(0, depth - 1)
        elif depth == 0:
            yield lexeme


@lru_cache(maxsize=64)
def lex(code: str) -> tuple[Lexeme, ...]:
    """Return every lexeme. A string that is never closed ends with its line."""
    lexemes = tuple(_scan(code, quote_missing=False))
    return tuple(_scan(code, quote_missing=True)) if has_open_text(lexemes) else lexemes


def has_open_text(lexemes: Sequence[Lexeme]) -> bool:
    """Return whether a triple quote lacks its partner, so that others may be paired wrongly."""
    return any(x.kind == "unclosed" and re.match(r"\w*(\"{3}|'{3})", x.text) for x in lexemes)


def _scan(code: str, *, quote_missing: bool) -> Iterator[Lexeme]:
    position, line = 0, 1
    while match := _LEXEME.match(code, position):
        kind, text = match.lastgroup, match.group()
        if quote_missing and kind == "string" and _ENDS_IN_HEADER.search(text):
            # What seems to close this string opens the next definition's docstring.
            kind, text = "unclosed", text.partition("\n")[0]
        if kind != "space":
            yield Lexeme(cast(Kind, kind), text, position, line)
        position += len(text)
        line += text.count("\n")


@lru_cache(maxsize=64)
def logical_lines(code: str) -> tuple[Line, ...]:
    """Return the logical lines. One with an unclosed bracket ends where it looks finished."""
    lexemes = [x for x in lex(code) if x.kind != "comment"]
    partners = pair_brackets(lexemes)
    lines, begin, reach, dangling = [], 0, -1, False
    for index, lexeme in enumerate(lexemes):
        if lexeme.text in CLOSER:
            reach = max(reach, partners.get(index, -1))
            dangling = dangling or index not in partners
        following = lexemes[index + 1] if index + 1 < len(lexemes) else None
        if following and (index < reach or _joined(code, lexeme, following, dangling)):
            continue
        run = tuple(lexemes[begin : index + 1])
        before = code[code.rfind("\n", 0, run[0].start) + 1 : run[0].start]
        lines.append(Line(run, before.rpartition("\f")[2].lstrip("\ufeff"), _words(run)))
        begin, dangling = index + 1, False
    return tuple(lines)


def _words(lexemes: Sequence[Lexeme]) -> tuple[str, ...]:
    return tuple(x.text for x in lexemes)


def _joined(code: str, left: Lexeme, right: Lexeme, dangling: bool) -> bool:
    """Return whether two lexemes are on one logical line. `dangling`: a bracket is left open."""
    gap = code[left.end : right.start]
    if "#" not in gap and "\n" not in gap.replace("\\\n", ""):
        return True
    if not dangling or right.text in _STATEMENT_WORDS:
        return False
    unfinished = left.kind == "operator" and left.text not in {*CLOSERS, ":", "..."}
    return unfinished or left.text in ("and", "or") or right.text in {*CLOSERS, "and", "or", "+"}


def pair_brackets(lexemes: Sequence[Lexeme]) -> dict[int, int]:
    """Return the position of the closer of each opener that has one."""
    partners: dict[int, int] = {}
    stack: list[int] = []
    for index, lexeme in enumerate(lexemes):
        if lexeme.text in CLOSER:
            stack.append(index)
        elif lexeme.text in CLOSERS:
            for depth in range(len(stack) - 1, max(-1, len(stack) - 4), -1):
                opener = lexemes[stack[depth]]
                if CLOSER[opener.text] == lexeme.text:
                    partners[stack[depth]] = index
                    del stack[depth:]
                    break
                if opener.line == lexeme.line and lexemes[stack[depth - 1]].line != lexeme.line:
                    break
        elif lexeme.text in _STATEMENT_WORDS and lexemes[index - 1].line < lexeme.line:
            stack.clear()
    return partners


def rewrite(code: str, changes: Sequence[tuple[int, int, str]]) -> str:
    """Replace spans that do not overlap, each given as start, end and new text."""
    pieces, position = [], 0
    for start, end, text in sorted(changes, key=lambda change: change[:2]):
        pieces += [code[position:start], text]
        position = end
    return "".join([*pieces, code[position:]])
