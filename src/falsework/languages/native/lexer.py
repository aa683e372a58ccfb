"""Lexemes and their brackets, from code in which either may be left open."""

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
    """`>>` is two lexemes, as it must be where it closes two lists of type arguments."""

    kind: str
    text: str
    start: int
    end: int
    line: int
    indent: int
    """Of its line."""
    leads: bool
    """It is the first on its line."""


@cache
def _pattern(blocks: bool, raws: bool) -> re.Pattern[str]:
    text = _LEXEME.replace("BLOCK", _BLOCK if blocks else _NEVER)
    return re.compile(text.replace("RAW", _RAW if raws else _NEVER))


def _matches(code: str) -> Iterator[re.Match[str]]:
    """What cannot be closed is not sought again, or each opener would read the rest of the file."""
    at, last_closer, raws = 0, code.rfind("*/"), True
    while match := _pattern(at < last_closer, raws).search(code, at):
        yield match
        at = match.end()
        if match.lastgroup == "name" and _RAW_OPENER.match(code, match.start()):
            raws = False


@lru_cache(maxsize=32)
def lex(code: str) -> tuple[NativeLexeme, ...]:
    """Everything but comments. A line that starts with `#` is one lexeme."""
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
    """For each opening bracket that is closed, where. Braces outrank the other kinds."""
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
    """Cut at the commas that lie in no brackets, angle brackets included."""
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
    """Words of a declaration, spaced as people write them."""
    text = ""
    for word in words:
        wordy = bool(re.match(r"[\w$?@\"']", word))
        spaced = re.search(r"(?:[\w$>\]&*?]|\.\.\.)$", text) and wordy
        text += " " * bool(spaced or text.endswith((",", "=")) or word == "=") + word
    return text


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())
