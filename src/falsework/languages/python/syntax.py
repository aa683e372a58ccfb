"""Reading Python: its first error, its definitions and its tokens."""

import ast
import builtins
import inspect
import re
import typing
from collections.abc import Iterator, Sequence
from functools import lru_cache

from falsework.languages.protocol import Definition, Token
from falsework.languages.python.lexer import (
    CLOSER,
    CLOSERS,
    Lexeme,
    Line,
    has_open_text,
    lex,
    logical_lines,
    outermost,
    pair_brackets,
)
from falsework.languages.python.outline import Statement, declared, outline, walk
from falsework.languages.python.parser import diagnose, parse, parse_expression

__all__ = ["definitions", "diagnose", "docstring", "mentions", "tokens"]

_NEWLINE, _INDENT, _DEDENT = "<newline>", "<indent>", "<dedent>"
_HEADER_AT_END = re.compile(r"\n\s*(?:async |def |class )[^\n]*:\s*\Z")


def definitions(code: str) -> list[Definition]:
    return list(_definitions(code))


@lru_cache(maxsize=64)
def _definitions(code: str) -> list[Definition]:
    return [
        Definition(
            item.name,
            "class" if item.kind == "class" else "function",
            item.first,
            item.last,
            owner.name if owner else None,
            docstring(code, item),
            mentions(item),
        )
        for owner, item in walk(outline(code))
    ]


def docstring(code: str, item: Statement) -> str:
    """Return the docstring, if it surely is one: with a quote missing, it could hold the body."""
    if not item.body or not item.body[0].is_text or _has_open_text(code):
        return ""
    match parse_expression(" ".join(item.body[0].words)):
        case ast.Constant(value=str(text)) if not _HEADER_AT_END.search(text):
            return inspect.cleandoc(text)
    return ""


@lru_cache(maxsize=8)
def _has_open_text(code: str) -> bool:
    return has_open_text(lex(code))


def mentions(item: Statement) -> frozenset[str]:
    """Return the names and attributes that a statement uses, its own name aside."""
    lexemes = [x for line in item.lines for x in line.lexemes]
    if item.is_definition:
        lexemes.remove(next(x for x in item.header.lexemes if x.text == item.name))
    return frozenset(x.text for x in lexemes if x.is_identifier) | _in_templates(lexemes)


def _in_templates(lexemes: Sequence[Lexeme]) -> set[str]:
    fields = (f for x in lexemes if x.is_template for f in re.findall(r"\{[^}]*", x.text))
    return {name for field in fields for name in re.findall(r"[^\W\d]\w*", field)}


def tokens(code: str) -> list[Token]:
    lines = [line for line in logical_lines(code) if not line.is_text]
    # A name inside an f-string is not a token of its own, so a rename would miss it.
    bound = _bound_names(code) - _in_templates(lex(code))
    idle = _idle_starts(code) if parse(code) else set()
    found: list[Token] = []
    levels = [0]
    for line in lines:
        while line.indent < levels[-1]:
            levels.pop()
            found.append(Token(_DEDENT, line.first))
        if line.indent > levels[-1]:
            levels.append(line.indent)
            found.append(Token(_INDENT, line.first))
        found += _line_tokens(line, bound, idle)
        found.append(Token(_NEWLINE, line.last))
    return found + [Token(_DEDENT, lines[-1].last) for _ in levels[1:]]


def _line_tokens(line: Line, bound: set[str], idle: set[int]) -> Iterator[Token]:
    words = ("", "", *line.words, "")
    callees: list[str] = []
    for index, lexeme in enumerate(line.lexemes, start=2):
        before = words[index - 1]
        if lexeme.text in CLOSER:
            callees.append(before)
        elif lexeme.text in CLOSERS and callees:
            callees.pop()
        renamable = lexeme.is_identifier and lexeme.text in bound
        if before == ".":
            renamable = words[index - 2] in ("self", "cls") and f".{lexeme.text}" in bound
        elif callees and before in ("(", ",") and words[index + 1] == "=":
            renamable = renamable and callees[-1] in bound
        if lexeme.start not in idle:
            yield Token(_spelling(lexeme), lexeme.line, renamable)


def _idle_starts(code: str) -> set[int]:
    """Return the offsets of the lexemes that change nothing: trailing commas and annotations."""
    lines = logical_lines(code)
    idle = [x for line in lines for x in _trailing_commas(line.lexemes)]
    known = {*typing.__all__, *dir(builtins), "ListNode", "TreeNode", "Node"}
    for line in lines:
        for annotation in _annotations(line.lexemes) if line.keyword == "def" else ():
            # An unknown name in an annotation is a NameError, and so part of the behaviour.
            if all(x.text in known if x.kind == "name" else x.text != "(" for x in annotation):
                idle += annotation
    return {x.start for x in idle}


def _trailing_commas(lexemes: Sequence[Lexeme]) -> Iterator[Lexeme]:
    for opener, closer in pair_brackets(lexemes).items():
        if lexemes[closer - 1].text != ",":
            continue
        before = lexemes[opener - 1]
        applied = opener > 0 and (before.is_identifier or before.text in CLOSERS)
        makes_tuple = lexemes[opener].text == ("[" if applied else "(")
        inner = outermost(lexemes[opener + 1 : closer - 1])
        if not makes_tuple or any(x.text == "," for x in inner):
            yield lexemes[closer - 1]


def _annotations(header: Sequence[Lexeme]) -> Iterator[list[Lexeme]]:
    """Yield each annotation of a `def` line, with the `:` or `->` before it."""
    depth, in_default = 0, False
    current: list[Lexeme] = []
    for lexeme in header:
        text = lexeme.text
        if current:
            ends = {(1, ","), (1, "="), (1, ")")} if current[0].text == ":" else {(0, ":")}
            if (depth, text) in ends:
                yield current
                current = []
        if depth == 0 and text == ":":
            return
        if depth == 1 and text in (",", "="):
            in_default = text == "="
        if current or text == "->" or (depth == 1 and text == ":" and not in_default):
            current.append(lexeme)
        depth += (text in CLOSER) - (text in CLOSERS)


def _spelling(lexeme: Lexeme) -> str:
    """Return a lexeme's text, with a plain string in double quotes."""
    text = lexeme.text
    if lexeme.kind == "string" and re.fullmatch(r"'[^'\"\\]*'", text):
        return f'"{text[1:-1]}"'
    return text


def _bound_names(code: str) -> set[str]:
    """Return the names that the program binds. An attribute is listed with its dot."""
    tree = parse(code)
    if tree is None:
        names = {name for line in logical_lines(code) for name in _seemingly_bound(line)}
    else:
        names = {name for node in ast.walk(tree) for name in _bound_by(node)}
    return {name for name in names if not name.endswith("__")}


def _bound_by(node: ast.AST) -> tuple[str, ...]:
    match node:
        case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
            return name, f".{name}"
        case ast.Name(id=name, ctx=ast.Store()) | ast.arg(arg=name):
            return (name,)
        case ast.alias(asname=str(name)) | ast.ExceptHandler(name=str(name)):
            return (name,)
        case ast.MatchAs(name=str(name)) | ast.MatchStar(name=str(name)):
            return (name,)
        case ast.Attribute(value=ast.Name(id="self" | "cls"), attr=name, ctx=ast.Store()):
            return (f".{name}",)
    return ()


def _seemingly_bound(line: Line) -> Iterator[str]:
    """Yield the names that a line appears to bind, in code that does not parse."""
    words = ("", "", *line.words, "")
    header = declared(line)
    if header:
        yield from (header[1], f".{header[1]}")
    outer = list(outermost(line.lexemes))
    equals = max((x.start for x in outer if x.text == "="), default=-1)
    listing = False
    for index, lexeme in enumerate(line.lexemes, start=2):
        before, after = words[index - 1], words[index + 1]
        if lexeme.text in ("for", "lambda", "in", ":"):
            listing = lexeme.text in ("for", "lambda")
        if not lexeme.is_identifier:
            continue
        assigned = lexeme.start < equals and lexeme in outer and after in ("=", ",", ":")
        parameter = header and header[0] == "function" and before in ("(", ",", "*", "**")
        if before == ".":
            if assigned and words[index - 2] == "self":
                yield f".{lexeme.text}"
        elif assigned or listing or parameter or before == "as" or after == ":=":
            yield lexeme.text
