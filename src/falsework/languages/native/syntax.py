"""A file's first error, its definitions and its tokens."""

import re
import textwrap
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache

from falsework.core.behaviour import Diagnostic
from falsework.languages.native import grammar
from falsework.languages.native.dialect import Dialect
from falsework.languages.native.lexer import CLOSER, NativeLexeme, comments, lex, pair_brackets
from falsework.languages.native.outline import Declaration, name_position, outline, walk
from falsework.languages.protocol import Definition, Token

_PROTOTYPE = re.compile(r"\( (?:\)|(?:void|int|char|long|double|float)\b|\w+ \w)[^(]* ;$")
_GAP = re.compile(r"[^\S\n]*+\n?[^\S\n]*+")


def diagnose(dialect: Dialect, code: str) -> Diagnostic | None:
    """Return the first syntax error that reading alone can find."""
    lexemes = lex(code)
    # Macros and conditions can make any text good C++, so then only brackets and quotes are judged.
    preprocessed = dialect.labelled_access and re.search(r"(?m)^[ \t]*#\s*(?:define|if)", code)
    found = [unclosed(code, lexemes)]
    if not preprocessed:
        found.append(grammar.first_error(dialect.name, code))
    elif re.search(r"(?m)^[ \t]*#\s*el", code):
        return None
    return next(filter(None, found), None)


def unclosed(code: str, lexemes: tuple[NativeLexeme, ...]) -> Diagnostic | None:
    """Return the first quote or bracket that lacks its partner."""
    pairs = pair_brackets(lexemes)
    paired = {*pairs, *pairs.values()}
    quotes = [lexeme for lexeme in lexemes if lexeme.kind == "unclosed"]
    brackets = (*CLOSER, *CLOSER.values())
    lone = [x for at, x in enumerate(lexemes) if x.text in brackets and at not in paired]
    for lexeme in quotes + lone:
        fault = "closes nothing" if lexeme.text in CLOSER.values() else "is never closed"
        column = lexeme.start - code.rfind("\n", 0, lexeme.start)
        return Diagnostic(f"{lexeme.text} {fault}", lexeme.line, column)
    return None


def definitions(code: str) -> list[Definition]:
    """Return the functions and classes at the top of the file and of its classes."""
    remarks = comments(code)
    return [
        Definition(
            name=item.name,
            kind="class" if item.kind == "class" else "function",
            first_line=item.lexemes[0].line,
            last_line=item.lexemes[-1].line,
            owner=owner,
            docstring=_docstring(code, remarks, item),
            mentions=item.mentions,
        )
        for owner, item in _defined(outline(code))
    ]


def _defined(items: tuple[Declaration, ...]) -> Iterator[tuple[str | None, Declaration]]:
    """Yield each definition with the name of its class, if it has one."""
    for item in items:
        if item.kind == "namespace":
            yield from _defined(item.members)
        elif item.kind == "function":
            at = name_position(item.header) or 0
            is_qualified = item.header[at - 1 : at] == ("::",)
            yield item.header[at - 2] if is_qualified else None, item
        elif item.kind == "class":
            yield None, item
            # Operators and destructors run without being named, so they are never left out.
            named = (m for m in item.members if m.name != "operator" and m.name[:1] != "~")
            yield from ((item.name, m) for m in named if m.kind in ("function", "class"))


def _docstring(code: str, remarks: list[re.Match[str]], item: Declaration) -> str:
    """Return the comment right above a definition, unless it is code that was commented out."""
    start = item.start
    for at in reversed(range(bisect_right(remarks, start, key=lambda remark: remark.end()))):
        remark = remarks[at]
        margin = code[code.rfind("\n", 0, remark.start()) + 1 : remark.start()]
        if not _GAP.fullmatch(code, remark.end(), start) or margin.strip():
            break
        start = remark.start()
    text = re.sub(r"(?m)^[ \t]*(?://+|/\*+|\*(?!/))|\*+/", "", code[start : item.start])
    is_code = len(re.findall(r"(?m)[;{}][ \t]*$", text)) > 1
    return "" if is_code else textwrap.dedent(text).strip()


def tokens(dialect: Dialect, code: str) -> list[Token]:
    """Return the tokens, with the names that the program itself binds marked as renamable."""
    lexemes = lex(code)
    directives = " ".join(lexeme.text for lexeme in lexemes if lexeme.kind == "directive")
    bound = grammar.bound_names(dialect.name, code) - {"main", *re.findall(r"\w+", directives)}
    members = {word for owner, item in walk(outline(code)) if owner for word in item.header}
    found: list[Token] = []
    for at, lexeme in enumerate(lexemes):
        before = lexemes[at - 1]
        if lexeme.kind == "directive":
            found.append(Token(_directive(lexeme.text), lexeme.line))
        elif at and lexeme.text[0] == ">" == before.text and before.end == lexeme.start:
            found[-1] = Token(found[-1].text + lexeme.text, lexeme.line)
        else:
            selected = at > 0 and before.text in (".", "->", "::")
            renamable = lexeme.text in bound and (not selected or lexeme.text in members)
            found.append(Token(lexeme.text, lexeme.line, renamable))
    return found


@lru_cache(maxsize=32)
def has_state(code: str) -> bool:
    """Return whether the code may have a global or static variable that can change."""
    for owner, item in walk(outline(code)):
        words = item.words
        if item.kind == "function" and "static" in words[len(item.header) :]:
            return True
        is_global = owner is None or owner.kind == "namespace" or "static" in words
        if item.kind == "class" and is_global and "typedef" not in item.header:
            if words[-1] == ";" and words[-2] != "}":  # as in `struct { int n; } counter;`
                return True
        elif item.kind == "statement" and is_global and _is_variable(words):
            return True
    return False


def _is_variable(words: tuple[str, ...]) -> bool:
    if len(words) < 3 or words[0] in ("using", "typedef", "import", "package", "template"):
        return False
    if words[0] in ("struct", "class") and len(words) == 3:
        return False
    if "=" not in words and _PROTOTYPE.search(" ".join(words)):
        return False
    # Java's `final` leaves the items of an array or an object free to change.
    is_constant = {"const", "constexpr"} & set(words) or ("final" in words and "new" not in words)
    return not is_constant or bool({"{", "*"} & set(words))


def _directive(text: str) -> str:
    """Return a directive with one space for each gap. A gap after a macro's name has a meaning."""
    parts = lex(text[1:])
    gaps = (at and parts[at - 1].end < part.start for at, part in enumerate(parts))
    words = "".join(" " * gap + part.text for gap, part in zip(gaps, parts, strict=True))
    return "#" + re.sub(r"^include ?", "include ", words)
