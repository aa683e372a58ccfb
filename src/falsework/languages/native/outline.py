"""The declarations of a file and of its classes, found even where the code does not parse.

A parser's recovery from one missing brace or quote can swallow a whole class. So the pieces are
marked out here, from brackets and indentation, and the grammar is asked only about each piece.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal, TypeAlias

from falsework.core.signature import LEETCODE_CLASS
from falsework.languages.native.lexer import NativeLexeme, lex, pair_brackets, word_set

Kind: TypeAlias = Literal["function", "class", "namespace", "directive", "label", "statement"]

ACCESS = ("public", "protected", "private")
_CLASSES = ("class", "struct", "union", "interface", "enum", "record")
KEYWORDS = word_set(
    "if else for while do switch catch try return new delete throw sizeof decltype "
    "alignas noexcept synchronized static_assert __attribute__ case assert super this"
)
_MODIFIERS = word_set("static inline constexpr final const virtual")
_HEADER = r"(?:[\w$]+ (?:(?:[\w$]+|::|[<>,.?*&\[\]]|&&) )*)[\w$]+ \( "
_MAX_DEPTH = 40


@dataclass(frozen=True)
class Declaration:
    """One item of a file, a namespace or a class."""

    kind: Kind
    name: str
    lexemes: tuple[NativeLexeme, ...]
    header: tuple[str, ...]
    """The words before its body."""
    members: tuple["Declaration", ...] = ()
    access: str = ""

    @property
    def start(self) -> int:
        return self.lexemes[0].start

    @property
    def end(self) -> int:
        return self.lexemes[-1].end

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(lexeme.text for lexeme in self.lexemes)

    @property
    def mentions(self) -> frozenset[str]:
        """The names that it uses, apart from its own name in its header."""
        used = [lexeme.text for lexeme in self.lexemes if lexeme.kind == "name"]
        if self.name in used:
            used.remove(self.name)
        return frozenset(used)


@lru_cache(maxsize=32)
def outline(code: str) -> tuple[Declaration, ...]:
    """Return the top-level declarations, each with its members."""
    lexemes = _balanced(lex(code))
    return tuple(_Outliner(lexemes, pair_brackets(lexemes)).items(0, len(lexemes), 0))


def walk(
    items: Sequence[Declaration], owner: Declaration | None = None
) -> Iterator[tuple[Declaration | None, Declaration]]:
    """Yield every item at any depth, with the class or namespace that holds it."""
    for item in items:
        yield owner, item
        yield from walk(item.members, item)


def name_position(header: Sequence[str]) -> int | None:
    """Return the position of a function's name in its header, or None if it is no function."""
    depth = 0
    for at, word in enumerate(header[:-1]):
        if word == "operator":
            return at
        if word == "=" and not depth:
            return None
        # C has no `delete` or `new` of its own, and functions are often called so.
        is_c_name = word in ("delete", "new") and at > 0
        named = is_c_name or (re.fullmatch(r"[^\W\d][\w$]*", word) and word not in KEYWORDS)
        if named and not depth and header[at + 1] == "(" and header[at - 1 : at] != ("@",):
            return at
        depth = max(0, depth + (word in ("(", "<")) - (word in (")", ">")))
    # An angle bracket was left open.
    plain = tuple(word for word in header if word != "<")
    if depth and len(plain) < len(header) and (found := name_position(plain)) is not None:
        return [at for at, word in enumerate(header) if word != "<"][found]
    return None


@dataclass(frozen=True)
class _Outliner:
    """Cuts lexemes into declarations. `pairs` maps each opening bracket to its closing one."""

    lexemes: Sequence[NativeLexeme]
    pairs: dict[int, int]

    def items(self, at: int, end: int, depth: int) -> Iterator[Declaration]:
        access = ""
        while at < end:
            item = self._item(at, end, depth)
            at += len(item.lexemes)
            access = item.name if item.kind == "label" else access
            own_access = (word for word in item.header if word in ACCESS)
            yield replace(item, access=next(own_access, access))

    def _item(self, start: int, end: int, depth: int) -> Declaration:
        """Return the declaration that begins at `start`."""
        first = self.lexemes[start]
        if first.kind == "directive":
            return self._make("directive", "", start, start + 1, start + 1)
        if first.text in ACCESS and start + 1 < end and self.lexemes[start + 1].text in (":", ";"):
            return self._make("label", first.text, start, start + 2, start + 2)
        at = start
        while at < end and (at == start or not self._starts_declaration(start, at, end)):
            text = self.lexemes[at].text
            if text in (";", "}"):
                at += 1
                break
            if text == "{" and (item := self._block(start, at, end, depth)):
                return item
            at = min(self.pairs.get(at, at) + 1, end)
        if at == start + 1 and first.text in ACCESS:
            return self._make("label", first.text, start, at, at)
        return self._make("statement", "", start, at, at)

    def _starts_declaration(self, start: int, at: int, end: int) -> bool:
        """Return whether a line begins a declaration, though the one before it was never ended."""
        lexeme, before = self.lexemes[at], self.lexemes[at - 1]
        if not lexeme.leads or before.text in (",", "=", "::", ":"):
            return False
        so_far = self._words(start, min(at, start + 8))
        if so_far[0] in ("template", "@") and before.text != "}":
            return False
        if lexeme.kind == "directive":
            return True
        line = " ".join(x.text for x in self.lexemes[at : min(at + 60, end)]) + " "
        if re.match(r"(?:public|private|protected|class|struct) [\w:]", line):
            return True
        only_modifiers = set(so_far) <= _MODIFIERS
        own = " ".join(x.text for x in self.lexemes[at : at + 60] if x.line == lexeme.line) + " "
        return not only_modifiers and lexeme.text not in KEYWORDS and bool(re.match(_HEADER, own))

    def _block(self, start: int, brace: int, end: int, depth: int) -> Declaration | None:
        """Return the item whose body this brace opens, or None if it is part of an expression."""
        header = self._words(start, brace)
        close = min(self.pairs.get(brace, end - 1), end - 1)
        named = name_position(header)
        holder = _holder(header, named)
        if holder is not None:
            kind, name = holder
            inner = () if depth > _MAX_DEPTH else self.items(brace + 1, close, depth + 1)
            after = self._after_class(close + 1, end)
            if not name and header[0] == "typedef" and after > close + 2:
                name = self.lexemes[close + 1].text  # as in `typedef struct { ... } Point;`
            return replace(self._make(kind, name, start, brace, after), members=tuple(inner))
        if named is not None:
            initialising = ":" in header[named:] and header[-1] not in (")", "}")
            if initialising:
                return None
            is_destructor = header[named - 1 : named] == ("~",)
            name = f"~{header[named]}" if is_destructor else header[named]
            return self._make("function", name, start, brace, close + 1)
        if header in ((), ("static",)) or (header[-1] == ")" and "=" not in header):
            return self._make("statement", "", start, brace, close + 1)
        return None

    def _after_class(self, at: int, end: int) -> int:
        """Return the position after a class's semicolon, skipping variables declared before it."""
        for ahead in range(at, min(at + 24, end)):
            lexeme = self.lexemes[ahead]
            if lexeme.text == ";":
                return ahead + 1
            if lexeme.leads or lexeme.text in ("{", "}", "(", "class", *ACCESS):
                break
        return at

    def _words(self, start: int, end: int) -> tuple[str, ...]:
        return tuple(lexeme.text for lexeme in self.lexemes[start:end])

    def _make(self, kind: Kind, name: str, start: int, body: int, end: int) -> Declaration:
        return Declaration(kind, name, tuple(self.lexemes[start:end]), self._words(start, body))


def _holder(header: tuple[str, ...], named: int | None) -> tuple[Kind, str] | None:
    """Return the kind and name of the class or namespace that a header opens, if it opens one."""
    if "namespace" in header[:2]:
        return "namespace", "".join(header[header.index("namespace") + 1 :])
    if header == ("extern", '"C"'):
        return "namespace", ""
    if named is not None and header[named - 1 : named] != ("record",):
        return None
    depth = 0
    for at, word in enumerate(header):
        depth += (word == "<") - (word == ">")
        if word == "=" and not depth:
            return None
        if word in _CLASSES and not depth:
            rest = [w for w in header[at + 1 :] if w not in _CLASSES]
            return "class", rest[0] if rest else ""
    # A misspelt keyword, as in `Class Solution` or `def Solution`.
    misspelt = header[-1:] == (LEETCODE_CLASS,) and len(header) <= 3
    return ("class", LEETCODE_CLASS) if misspelt else None


def _balanced(lexemes: Sequence[NativeLexeme]) -> Sequence[NativeLexeme]:
    """Return the lexemes with balanced braces, added or dropped as the indentation suggests."""
    texts = [lexeme.text for lexeme in lexemes]
    missing = texts.count("{") - texts.count("}")
    if missing > 0:
        return _add_closing_braces(lexemes, missing)
    return _add_opening_braces(lexemes, -missing) if missing else lexemes


def _add_closing_braces(lexemes: Sequence[NativeLexeme], missing: int) -> list[NativeLexeme]:
    """Return the lexemes with up to `missing` closing braces put where the indentation drops."""
    mended: list[NativeLexeme] = []
    indents: list[int] = []
    for at, lexeme in enumerate(lexemes):
        if missing and len(indents) > 1 and lexeme.leads and _heads_function(lexemes, at):
            closers = min(missing, len(indents) - 1)
            mended += [_inserted("}", mended[-1])] * closers
            del indents[-closers:]
            missing -= closers
        flush = lexeme.kind == "directive" or lexeme.text in (*ACCESS, "case", "default", "{")
        while missing and indents and lexeme.leads and not (flush and not lexeme.indent):
            level_with_opener = lexeme.text in ("}", "{", "case", "default")
            member = len(indents) == 1 and mended[0].text in ("class", "struct", "public")
            if member or lexeme.indent + level_with_opener > indents[-1]:
                break
            mended.append(_inserted("}", mended[-1]))
            indents.pop()
            missing -= 1
        mended.append(lexeme)
        if lexeme.text == "{":
            indents.append(lexeme.indent)
        elif lexeme.text == "}" and indents:
            indents.pop()
    return mended + [_inserted("}", mended[-1])] * len(indents)


def _heads_function(lexemes: Sequence[NativeLexeme], at: int) -> bool:
    """Return whether a whole function header, with its opening brace, begins here."""
    text = " ".join(lexeme.text for lexeme in lexemes[at : at + 80])
    named = lexemes[at].text not in KEYWORDS
    return named and bool(re.match(rf"{_HEADER}[^;{{}}()]*\) \{{", text))


def _add_opening_braces(lexemes: Sequence[NativeLexeme], missing: int) -> list[NativeLexeme]:
    """Return the lexemes with `missing` braces opened, or surplus closing ones marked as stray."""
    lines: list[list[NativeLexeme]] = []
    for lexeme in lexemes:
        if lexeme.leads:
            lines.append([])
        lines[-1].append(lexeme)
    mended: list[NativeLexeme] = []
    indents: list[int] = []
    for line, following in zip(lines, [*lines[1:], lines[-1]], strict=True):
        for lexeme in line:
            deeper = bool(indents) and lexeme.indent > indents[-1]
            early = deeper and (lexeme.leads or len(indents) == 1)
            if lexeme.text == "}" and missing and (early or not indents):
                mended.append(replace(lexeme, text="", kind="stray"))
                missing -= 1
                continue
            mended.append(lexeme)
            if lexeme.text == "{":
                indents.append(lexeme.indent)
            elif lexeme.text == "}" and indents:
                indents.pop()
        text = " ".join(lexeme.text for lexeme in line)
        heads = re.fullmatch(rf"(?:public )?class \w+(?: :)?|{_HEADER}[^;{{]*\)(?: :)?", text)
        if missing and heads and following[0].text != "{" and line[0].text not in KEYWORDS:
            if line[-1].text == ":":
                mended.pop()
            mended.append(_inserted("{", line[-1]))
            indents.append(line[0].indent)
            missing -= 1
    return mended


def _inserted(text: str, after: NativeLexeme) -> NativeLexeme:
    """Return a lexeme that the text lacks. It has no width, and stands right behind `after`."""
    return replace(after, kind="mark", text=text, start=after.end, leads=False)
