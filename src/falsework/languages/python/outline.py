"""The statements at the top of a file and of its classes, whether or not the file parses."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, TypeAlias

from falsework.languages.python.lexer import Line, logical_lines, outermost
from falsework.languages.python.parser import diagnose

Kind: TypeAlias = Literal["function", "class", "import", "assignment", "other"]

_FUNCTION_WORDS = frozenset({"def", "Def", "DEF", "function", "func", "fun", "fn", "define"})
_CLASS_WORDS = frozenset({"class", "Class", "CLASS"})
_CLAUSES = frozenset({"elif", "else", "except", "finally"})


@dataclass(frozen=True)
class Statement:
    """One statement, with all that is nested in it."""

    kind: Kind
    name: str
    """What it defines or assigns; otherwise empty."""
    decorators: tuple[Line, ...]
    header: Line
    body: tuple[Line, ...]
    members: tuple["Statement", ...] = ()

    def __hash__(self) -> int:
        return self.header.lexemes[0].start  # hashing every lexeme would make sets of items slow

    @property
    def lines(self) -> tuple[Line, ...]:
        return (*self.decorators, self.header, *self.body)

    @property
    def first(self) -> int:
        return self.lines[0].first

    @property
    def last(self) -> int:
        return self.lines[-1].last

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(word for line in self.lines for word in line.words)

    @property
    def is_definition(self) -> bool:
        return self.kind in ("function", "class")

    @property
    def takes_self(self) -> bool:
        return self.kind == "function" and _takes_self(self.header)

    def decorated(self, *names: str) -> bool:
        return any(name in line.words for line in self.decorators for name in names)


@lru_cache(maxsize=32)
def outline(code: str) -> tuple[Statement, ...]:
    lines = logical_lines(code)
    broken = diagnose(code) is not None
    return _items(lines, broken, nested=False)


def walk(items: Sequence[Statement]) -> Iterator[tuple[Statement | None, Statement]]:
    """Yield each definition, with the class that holds it."""
    for item in items:
        if item.is_definition:
            yield None, item
            yield from ((item, member) for member in item.members if member.is_definition)


def declared(line: Line) -> tuple[Kind, str] | None:
    """Return what a header defines, even if its keyword is misspelt or from another language."""
    words = line.words[1:] if line.words[0] == "async" else line.words
    if len(words) < 2 or not words[1].isidentifier():
        return None
    if words[0] in _CLASS_WORDS:
        return "class", words[1]
    if words[0] in _FUNCTION_WORDS:
        return "function", words[1]
    if line.lexemes[0].is_identifier and line.lexemes[1].is_identifier and words[-1] == ":":
        if words[2] == "(" and words[0] not in ("match", "case"):
            return "function", words[1]
        if len(words) == 3 and words[0].lower().startswith("cl"):
            return "class", words[1]
    return None


def _takes_self(line: Line) -> bool:
    after = line.words[line.words.index("(") + 1 :] if "(" in line.words else line.words[2:]
    return after[:1] in (("self",), ("cls",))


def _items(lines: Sequence[Line], broken: bool, *, nested: bool) -> tuple[Statement, ...]:
    """Group lines into statements: by indentation, or by guesswork if the code is `broken`."""
    level = min((line.indent for line in lines if declared(line) or not nested), default=0)
    groups: list[list[Line]] = []
    for index, line in enumerate(lines):
        header = next((x for x in groups[-1] if x.words[0] != "@"), None) if groups else None
        if not groups:
            joins = False
        elif header is None or line.keyword in _CLAUSES:
            joins = True
        elif broken:
            joins = _seems_to_join(header, lines, index, level, nested)
        else:
            joins = line.indent > header.indent
        if joins:
            groups[-1].append(line)
        else:
            groups.append([line])
    return tuple(_item(group, broken, nested) for group in groups)


def _seems_to_join(
    header: Line, lines: Sequence[Line], index: int, level: int, nested: bool
) -> bool:
    """Return whether a line belongs under a header, when indentation cannot be trusted."""
    line = lines[index]
    subject = next((lines[i] for i in range(index, len(lines)) if lines[i].words[0] != "@"), line)
    holder, defines = declared(header), declared(subject)
    if holder is None:
        return line.indent > header.indent and (header.opens_block or not defines)
    if defines is None:
        if line.indent > level or (lines[index - 1] is header and header.opens_block):
            return True
        return (nested and line.indent < level) or _is_stray(lines, index, level)
    if defines[0] == "function" and _takes_self(subject):
        if holder[0] == "class":
            return True
        between = lines[lines.index(header) : index]
        if nested and not any(x.keyword == "class" for x in between):
            return lines[index - 1] is header
    if holder[0] == "function" and defines[0] == "function" and _takes_self(header):
        return subject.indent > level or (not _takes_self(subject) and lines[index - 1] is header)
    return subject.indent > level


def _is_stray(lines: Sequence[Line], start: int, level: int) -> bool:
    """Return whether what follows a line shows that it has slipped out of a body."""
    for index in range(start, len(lines)):
        line = lines[index]
        if "__name__" in line.words or (declared(line) and line.indent <= level):
            return False
        before = lines[index - 1]
        if index > start and line.indent > before.indent and not before.opens_block:
            return True
        if declared(line):
            return False
        if line.keyword in ("return", "yield", "nonlocal") or "self" in line.words:
            return True
    return False


def _item(group: list[Line], broken: bool, nested: bool) -> Statement:
    at = next((i for i, line in enumerate(group) if line.words[0] != "@"), 0)
    header, body = group[at], tuple(group[at + 1 :])
    kind, name = declared(header) or _simple(header)
    members = _items(body, broken, nested=True) if kind == "class" and not nested else ()
    return Statement(kind, name, tuple(group[:at]), header, body, members)


def _simple(line: Line) -> tuple[Kind, str]:
    """Return the kind and the target of a statement that is no definition."""
    if line.keyword in ("import", "from"):
        return "import", ""
    outer = [x.text for x in outermost(line.lexemes)]
    if line.lexemes[0].is_identifier and "=" in outer:
        target = line.words[: line.words.index("=")]
        target = target[: target.index(":")] if target[1:2] == (":",) else target
        if all(word == "," or word.isidentifier() for word in target):
            return "assignment", "".join(target)
    return "other", ""
