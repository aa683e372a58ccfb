"""Mend words and signs that come from other languages, word processors and typing errors."""

import keyword
import re
from collections.abc import Iterator

from falsework.languages.python.lexer import BLOCK_WORDS
from falsework.quickfix.edit import contrast
from falsework.quickfix.misspellings import resemblance
from falsework.quickfix.syntax.slip import Mend, Statement

_TRANSLATIONS = tuple(
    (re.compile(pattern), python)
    for pattern, python in (
        (r" *&& *", " and "),
        (r" *\|\| *", " or "),
        (r"(?<=[\w)\]]) *!(?= +\w)", " !="),
        (r"!(?!=) *", "not "),
        (r"===|= =", "=="),
        (r"!==|<>|=!|! =|≠", "!="),
        (r"=>|> =|≥", ">="),
        (r"=<|< =|≤", "<="),
        (r"(?<=[-+*/]) =", "="),
        (r" *\+\+(?= *(?:;|$|#))", " += 1"),
        (r" *--(?= *(?:;|$|#))", " -= 1"),
        (r"(?<=\w)(?:->|::)(?=\w)", "."),
        (r"^(?:else +if|elseif|elsif)\b", "elif"),
        (r"^elif(?= *:)", "else"),
        (r"^else(?= +[^:#\s])", "elif"),
        (r"^catch\b", "except"),
        (r"^throw\b", "raise"),
        (r"^foreach\b", "for"),
        (r"^(?:function|func|fun|fn)\b", "def"),
        (r"(?<=\w )of\b", "in"),
        (r"\b(?:new|var|let|const|final|public|private|static|auto) +(?=\w)", ""),
        (r"^(?:int|long|float|double|bool|boolean|char|str|[sS]tring)(?:\[\])* +(?=\w)", ""),
        (r"^print +([^#]*[^#\s])", r"print(\1)"),
        (r"^(except +[\w.]+) *,", r"\1 as"),
        (r"^for *\((.* in .*)\)(?= *:?$)", r"for \1"),
        (r"^(def +\w+) *:", r"\1():"),
        (r"\b([A-Za-z]\w*)<([\w, \[\]]+)>", r"\1[\2]"),
        (r"^(return |[\w.\[\]]+ [-+]?= )(.+?) *\? *(.+?) *: *(.+)", r"\1\3 if \2 else \4"),
        (r"\b0+(?=[1-9])", ""),
    )
)
_TYPOGRAPHY = str.maketrans("“”‘’`–—−×（），：；\u00a0\u3000", "\"\"'''---*(),:;  ", "\u200b\ufeff")
_COMMENT = re.compile(r"/\*+(.*?)(?:\*+/|$)|<!--(.*?)(?:-->|$)|//+(.*)|(?:^| )--(.*)|^%(.*)")
_OPENING = (*sorted(BLOCK_WORDS), "return", "import", "from", "raise", "assert", "del", "nonlocal")
_JOINING = ("in", "and", "or", "not", "is", "if", "else", "for", "lambda", "as", "import")


def _outside_strings(line: Statement, position: int) -> bool:
    return any(x.start <= position < x.end and x.kind != "string" for x in line.lexemes)


def translations(line: Statement) -> Iterator[Mend]:
    for pattern, python in _TRANSLATIONS:
        for match in pattern.finditer(line.text):
            if _outside_strings(line, match.end() - len(match.group().lstrip())):
                yield line.replace(match.start(), match.end(), match.expand(python), 0.3)
                break
    if line.words in (["}"], ["{"], ["}", ";"]):
        yield Mend("", 0.3, contrast(line.words[0], ""))
    elif line.words[0] == "}":
        yield line.drop(line.lexemes[0], 0.3)


def typography(line: Statement) -> Iterator[Mend]:
    text = line.text
    for lexeme in reversed(line.lexemes):
        if lexeme.kind == "junk":
            text = text[: lexeme.start] + lexeme.text.translate(_TYPOGRAPHY) + text[lexeme.end :]
    if text != line.text:
        yield Mend(text, 0.1, "had a typographic character in place of a plain one")


def comments(line: Statement) -> Iterator[Mend]:
    """Yield mends that turn another language's comment into Python's, or a comment into code."""
    for lexeme in line.lexemes:
        match = _COMMENT.match(line.text, lexeme.start) or _COMMENT.match(
            line.text, lexeme.start - 1
        )
        if match is None or "\n" in line.text[match.start() :]:
            continue
        before, after = line.text[: match.start()], line.text[match.end() :]
        inside = next(group for group in match.groups() if group is not None).strip()
        fault = "had a comment in another language's syntax"
        if after.strip():
            yield Mend(f"{before}{after.strip()}  # {inside}", 0.6, fault)
        else:
            plain = not before.strip() or line.text[lexeme.start :].startswith(("/*", "<!"))
            spaced = before[-1:] == " " and len(inside.split()) > 1
            yield Mend(f"{before}# {inside}", 0.4 if plain else 0.9 if spaced else 2.5, fault)
        yield Mend(before + inside + after, 2.0, "had code inside a comment")
    tail = line.text[line.lexemes[-1].end :]
    if mark := re.match(r" *(#+ *)", tail):
        at = line.lexemes[-1].end
        yield line.replace(
            at + mark.start(1), at + mark.end(), "", 1.8, "had code inside a comment"
        )
    if len(line.words) > 1 and "\n" not in line.text:
        prose = re.fullmatch(r"[A-Z][a-z]*(?: [\w',-]+){2,}[.:!]?", line.text)
        yield Mend(f"# {line.text}", 1.5 if prose else 6.0, "was not code")


def keywords(line: Statement) -> Iterator[Mend]:
    """Yield mends for a misspelt or missing keyword, or one that is used as a name."""
    for index, lexeme in enumerate(line.lexemes):
        if lexeme.kind != "name" or (index and line.words[index - 1] == "."):
            continue
        following = line.lexemes[index + 1] if index + 1 < len(line.words) else None
        beside_name = following is not None and following.kind in ("name", "number", "string")
        opens = index == 0 or line.words[index - 1] == ":"
        if beside_name or opens or line.lexemes[index - 1].kind != "operator":
            for word in _OPENING if opens else _JOINING:
                near = lexeme.is_identifier and resemblance(lexeme.text, word) >= 0.65
                usual = word in ("if", "for", "def", "return", "in", "and", "else", "class")
                if word != lexeme.text and (near or opens or beside_name):
                    yield line.swap(lexeme, word, 0.5 if near else 2.6 if usual else 3.3)
        if keyword.iskeyword(lexeme.text) and lexeme.text not in ("True", "False", "None"):
            fault = f"used the keyword `{lexeme.text}` as a name"
            yield line.swap(lexeme, f"{lexeme.text}_", 1.9, fault)
    if line.words[-1] == ":" and line.words[0] not in BLOCK_WORDS:
        for word in ("if", "for", "def", "while", "class"):
            yield line.insert(0, f"{word} ", 2.5)
