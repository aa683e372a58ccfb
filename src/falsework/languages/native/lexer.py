"""A lexer for C++ and Java that accepts unclosed brackets, quotes and comments."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

_LEXEME = r"""(?x)
    (?P<comment>//[^\n]*|BLOCK)
  | (?P<directive>\#(?:\\\n|BLOCK|[^\n])*)
  | (?P<text>RAW
      | "{3}[ \t]*\n(?s:\\.|[^\\])*?"{3}
      | "(?:[^"\\\n]|\\(?s:.))*"
      | '(?:[^'\\\n]|\\.){1,10}')
  | (?P<unclosed>["']|/\*)
  | (?P<number>\.?\d(?:[eEpP][-+]|'(?=\w)|[\w.])*)
  | (?P<name>[^\W\d][\w$]*|\$[\w$]*)
  | (?P<mark>\.\.\.|<=>|<<=|::|->|\+\+|--|&&|\|\||<<|[-+*/%&|^!=<>]=|\S)
"""
_BLOCK = r"/\*(?s:.*?)\*/"
_RAW_OPENER = re.compile(r'(?:u8|[uUL])?R"(?P<fence>[^\s()\\]{0,16})\(')
_RAW = _RAW_OPENER.pattern + r'(?s:.*?)\)(?P=fence)"'
_NEVER = "(?!)"
CLOSER = {"(": ")", "[": "]", "{": "}"}


@dataclass(frozen=True)
class NativeLexeme:
    """A token with its place in the text.

    `>>` is two lexemes, as it must be where it closes two lists of type arguments.
    """

    kind: str
    """The name of the group of `_LEXEME` that matched it."""
    text: str
    start: int
    end: int
    line: int
    indent: int
    """The indentation of its line, in columns."""
    leads: bool
    """It is the first on its line."""


@cache
def _pattern(blocks: bool, raws: bool) -> re.Pattern[str]:
    """Return the pattern of one lexeme, with or without block comments and raw strings."""
    text = _LEXEME.replace("BLOCK", _BLOCK if blocks else _NEVER)
    return re.compile(text.replace("RAW", _RAW if raws else _NEVER))


def _matches(code: str) -> Iterator[re.Match[str]]:
    """Yield a match for each lexeme and comment.

    Once a block comment or a raw string cannot be closed, no more are sought. Otherwise each opener
    would scan the rest of the file.
    """
    at, last_closer, raws = 0, code.rfind("*/"), True
    while match := _pattern(at < last_closer, raws).search(code, at):
        yield match
        at = match.end()
        if match.lastgroup == "name" and _RAW_OPENER.match(code, match.start()):
            raws = False


@lru_cache(maxsize=32)
def lex(code: str) -> tuple[NativeLexeme, ...]:
    """Return all lexemes but comments. A preprocessor directive is one lexeme."""
    found: list[NativeLexeme] = []
    line, counted, indent = 1, 0, 0
    for match in _matches(code):
        if match.lastgroup == "comment":
            continue
        start = match.start()
        line += code.count("\n", counted, start)
        counted = start
        leads = not found or code.find("\n", found[-1].end, start) >= 0
        if leads:
            margin = code[code.rfind("\n", 0, start) + 1 : start]
            indent = len(margin[: len(margin) - len(margin.lstrip())].expandtabs(4))
        found.append(
            NativeLexeme(match.lastgroup or "", match[0], start, match.end(), line, indent, leads)
        )
    return tuple(found)


def comments(code: str) -> list[re.Match[str]]:
    return [match for match in _matches(code) if match.lastgroup == "comment"]


def names(code: str) -> set[str]:
    return {lexeme.text for lexeme in lex(code) if lexeme.kind == "name"}


def pair_brackets(lexemes: Sequence[NativeLexeme]) -> dict[int, int]:
    """Return the position of the closing bracket for each opening bracket that has one.

    A round or square bracket is never paired across a brace.
    """
    pairs: dict[int, int] = {}
    stack: list[int] = []
    for at, lexeme in enumerate(lexemes):
        if lexeme.text in CLOSER:
            stack.append(at)
        elif lexeme.text in (")", "]", "}"):
            for depth in range(len(stack) - 1, -1, -1):
                opener = lexemes[stack[depth]].text
                if CLOSER[opener] == lexeme.text:
                    pairs[stack[depth]] = at
                    del stack[depth:]
                    break
                if opener == "{":
                    break
    return pairs


def split(words: Sequence[str]) -> list[list[str]]:
    """Split words at the commas that lie in no brackets, angle brackets included."""
    parts: list[list[str]] = [[]]
    depth = 0
    for at, word in enumerate(words):
        if word == "," and depth <= 0:
            parts.append([])
            continue
        depth += word in CLOSER or (word == "<" and ">" in words[at:])
        depth -= depth > 0 and word in (")", "]", "}", ">")
        parts[-1].append(word)
    return [part for part in parts if part]


def joined(words: Sequence[str]) -> str:
    """Return the words of a declaration as text, spaced as people write them."""
    text = ""
    for word in words:
        starts_word = re.match(r"[\w$?@\"']", word)
        ends_word = re.search(r"(?:[\w$>\]&*?]|\.\.\.)$", text)
        spaced = (starts_word and ends_word) or text.endswith((",", "=")) or word == "="
        text += f" {word}" if spaced else word
    return text


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())
