"""Mend faults that span lines: triple quotes that never close, and block comments."""

import re
from collections.abc import Iterator

from falsework.languages.python.lexer import Lexeme, has_open_text, lex
from falsework.languages.python.parser import parse_expression
from falsework.quickfix.edit import Edit, Variant
from falsework.quickfix.syntax.statements import is_sound

_CODE = re.compile(
    r"(?:def|class|for|if|elif|while|with|try|return)\b(?!(?: [a-z]+){3}).*[(\[=:]"
    r"|[\w.,\[\] ]+ ?[-+*]?= ?\S+$"
)


def mend_passages(variant: Variant, depth: int = 4) -> list[Variant]:
    """Return repairs of the program in which nothing is left open from one line to the next."""
    edits = list(_block_comments(variant.code)) or list(_open_texts(variant.code))
    if not edits or not depth:
        return [variant]
    children = [
        variant.edited(edit, "syntax-guess" if rank else "syntax", 0.2 + 1.5 * rank)
        for rank, edit in enumerate(edits)
    ]
    found = [v for child in children for v in mend_passages(child, depth - 1)]
    return sorted(found, key=lambda v: v.cost)[:3]


def _block_comments(code: str) -> Iterator[Edit]:
    starts = {x.start: x.line for x in lex(code) if x.text == "/"}
    for match in re.finditer(
        r"/\*((?:(?!\*/|/\*).)*\n(?:(?!/\*).)*?)\*/[ \t]*$", code, re.S | re.M
    ):
        if match.start() in starts and "*/" not in match[1]:
            first, *rest = match[1].rstrip().split("\n")
            rows = [f"#{first}", *(re.sub(r"^(\s*)\*? ?", r"\1# ", row) for row in rest)]
            line, fault = starts[match.start()], "had a comment in another language's syntax"
            yield Edit(((*match.span(), "\n".join(rows)),), line, 1, fault)
            yield Edit(
                ((*match.span(), match[1].strip(" ")),), line, 1, "had code inside a comment"
            )
            return


def _open_texts(code: str) -> Iterator[Edit]:
    opener = next((x for x in lex(code) if has_open_text([x])), None)
    if opener is None:
        return
    prefix = len(opener.text) - len(opener.text.lstrip("rRbBfFuUtT"))
    mark, said = opener.text[prefix : prefix + 3], opener.text[prefix + 3 :]
    fault = "never closed a triple-quoted string"
    unquote = ((opener.start, opener.end, said.lstrip()),)
    if _reads_as_code(said):
        yield Edit(unquote, opener.line, 1, "had a stray triple quote")
    for end in _likely_ends(code, opener):
        start = max(len(code[:end].rstrip("\"'")), opener.start + prefix + 3)
        yield Edit(((start, end, mark),), opener.line, 1, fault)
    if not _reads_as_code(said):
        yield Edit(unquote, opener.line, 1, "had a stray triple quote")


def _likely_ends(code: str, opener: Lexeme) -> list[int]:
    """Return where an open string may end: before the code resumes, or with its first row."""
    own = end = opener.start + len(opener.text.rstrip())
    for row in re.compile(r"\S.*").finditer(code, opener.end):
        if _reads_as_code(row.group()) or row.group().startswith("#"):
            break
        end = row.start() + len(row.group().rstrip())
        if row.group().rstrip() in ('"', '""', "'", "''", '"""', "'''"):
            break
    return list(dict.fromkeys([end, own]))


def _reads_as_code(row: str) -> bool:
    text = row.strip()
    if not text or (re.fullmatch(r"\w+ ?: .*", text) and not _CODE.match(text)):
        return False
    if is_sound(text):
        return parse_expression(text) is None or bool(re.match(r"[\w.]+\(.*\)$", text))
    return bool(_CODE.match(text))
