"""Mend colons, brackets, quotes, commas and equals signs."""

import re
from collections.abc import Iterator
from itertools import pairwise

from falsework.languages.python.lexer import BLOCK_WORDS, CLOSER, CLOSERS, Lexeme, outermost
from falsework.quickfix.syntax.slip import Mend, Statement

_OPENER = {closer: opener for opener, closer in CLOSER.items()}
_SIMPLE_STATEMENTS = ("return", "break", "continue", "pass", "raise", "print", "yield")
_LOOSE = frozenset({"==", "!=", "<", ">", "<=", ">=", "=", "and", "or", "in", "if", "else", "->"})


def _ends_operand(lexeme: Lexeme) -> bool:
    closed = lexeme.text in (*CLOSERS, "True", "False", "None")
    return closed or lexeme.is_identifier or lexeme.kind in ("number", "string")


def _starts_operand(lexeme: Lexeme) -> bool:
    return lexeme.text in CLOSER or (lexeme.text not in CLOSERS and _ends_operand(lexeme))


def colons(line: Statement) -> Iterator[Mend]:
    last, fault = line.lexemes[-1], "lacked a colon"
    if "lambda" in line.words or "{" in line.words:
        yield from (line.insert(x.end, ":", 2.0, fault) for x in line.lexemes if _ends_operand(x))
    if line.words[0] not in (*BLOCK_WORDS, "async", "match", "case"):
        if last.text == ":":
            yield line.drop(last, 1.0)
        return
    if last.text in (";", "{", ",", ".", "then", "do"):
        yield line.replace(line.lexemes[-2].end, last.end, ":", 0.1)
    elif last.text != ":":
        yield line.insert(last.end, ":", 0.0, fault)
    if line.words[-2:] in ([":", ";"], [":", ":"], [":", "{"]):
        yield line.drop(last, 0.0)
    outer = list(outermost(line.lexemes))
    if ":" in (x.text for x in outer):
        return
    for left, right in pairwise(line.lexemes):
        if right.text == ";":
            yield line.swap(right, ":", 0.5)
        starts = right in outer and (right.text in _SIMPLE_STATEMENTS or right.is_identifier)
        if starts and (_ends_operand(left) or left.text == "else"):
            yield line.insert(left.end, ":", 0.3, fault)


def unclosed_brackets(line: Statement) -> Iterator[Mend]:
    unclosed = [i for i, w in enumerate(line.words) if w in CLOSER and i not in line.partners]
    if not unclosed:
        return
    at = unclosed[-1]
    opener, closer = line.lexemes[at], CLOSER[line.words[at]]
    fault = f"never closed a `{opener.text}`"
    # The closer that pairs with an inner bracket may really be this one's.
    for index in range(at, len(line.words)):
        lexeme, following = line.lexemes[index], line.words[index + 1 : index + 2]
        if not (_ends_operand(lexeme) or lexeme.text in (*CLOSER, ":", ",")):
            continue
        if lexeme.text in (":", ",") and closer != "]" and following:
            continue
        depth = sum(1 for o, c in line.partners.items() if at < o <= index < c)
        if following in ([], [":"], [";"], ["->"], ["="]) or following[0] in CLOSERS:
            cost = 0.3 if not depth else 1.6
        else:
            cost = (1.5 if following[0] in (*_LOOSE, ",", "for") else 2.0) + 0.5 * bool(depth)
        cost += 1.5 * (lexeme is opener and bool(following) and following != [":"])
        yield line.insert(lexeme.end, closer, cost, fault)
    yield line.drop(opener, 2.0)


def unopened_brackets(line: Statement) -> Iterator[Mend]:
    paired = set(line.partners.values())
    at = next((i for i, w in enumerate(line.words) if w in CLOSERS and i not in paired), None)
    if at is None:
        return
    closer = line.lexemes[at]
    for index, word in enumerate(line.words[:at]):
        if word in CLOSER and line.partners.get(index, at + 1) > at:
            yield line.swap(closer, CLOSER[word], 0.2)
            yield line.swap(line.lexemes[index], _OPENER[closer.text], 1.5)
    yield line.drop(closer, 0.6)
    for index, lexeme in enumerate(line.lexemes[: at + 1]):
        fault = f"lacked a `{_OPENER[closer.text]}`"
        if lexeme.text == closer.text and index < at:
            yield line.drop(lexeme, 2.0)
        if (
            index
            and line.lexemes[index - 1].is_identifier
            and (_starts_operand(lexeme) or index == at)
        ):
            start = line.lexemes[index - 1].end
            yield line.replace(start, lexeme.start, _OPENER[closer.text], 0.8, fault)
        elif _starts_operand(lexeme) and (not index or line.words[index - 1] != "."):
            yield line.insert(lexeme.start, _OPENER[closer.text], 2.2, fault)


def quotes(line: Statement) -> Iterator[Mend]:
    last = line.lexemes[-1]
    if last.kind != "unclosed":
        return
    start = last.start + len(last.text) - len(last.text.lstrip("rRbBfFuUtT"))
    mark, fault = line.text[start], "never closed a string"
    inside = line.text[start + 1 : last.end].partition(" #")[0].rstrip()
    other = "'" if mark == '"' else '"'
    if other in inside:
        at = start + 1 + inside.index(other)
        yield line.replace(at, at + 1, mark, 0.2, "closed a string with the wrong quote")
    # Text that reads as code was more likely never meant to be a string.
    codelike = bool(re.search(r"\w[(\[]|[-+*=<>] ?\w|^\w*[)\]]| (and|or) .*:$", inside))
    yield line.replace(start, start + 1, "", 0.9 if codelike else 1.6, "had a stray quote")
    header = line.words[0] in BLOCK_WORDS and inside.endswith(":")
    ends = {
        m.start()
        for m in re.finditer(r"[)\]},:;]| *[-+*%=]| (?:and|or|in|if|else|for) |\.\w", inside)
    }
    for rank, end in enumerate(sorted(ends)[:8]):
        tail = not inside[end:].strip(")]}:; ")
        yield line.insert(start + 1 + end, mark, 0.5 if tail else 1.5 + 0.1 * rank, fault)
    yield line.insert(start + 1 + len(inside), mark, 2.2 if codelike or header else 0.6, fault)
    if word := re.search(r"(?<=[ (\[,=])\w+$", line.text[:start]):
        yield line.insert(word.start(), mark, 1.7, "never opened a string")
    for earlier in (x for x in line.lexemes if x.kind == "string" and x.text[-1] == mark):
        body = earlier.start + earlier.text.index(mark) + 1
        yield line.replace(body - 1, body, "", 2.0, "had a stray quote")
        yield line.insert(earlier.end - 1, "\\", 2.2, "had an unescaped quote in a string")
        for stop in re.finditer(
            r"[)\]},:]| *[+=]| (?:and|or|in|if|else) |\.\w", line.text[body : earlier.end]
        ):
            yield line.insert(body + stop.start(), mark, 1.0, fault)


def equals_signs(line: Statement) -> Iterator[Mend]:
    asks = {"if", "elif", "while", "return", "assert"}
    for index, lexeme in enumerate(line.lexemes):
        if lexeme.text == "=":
            yield line.swap(lexeme, "==", 0.2 if asks & set(line.words[:index]) else 2.0)
            if asks & set(line.words[:index]):
                yield from (line.swap(lexeme, op, 3.0) for op in ("!=", "<", ">", "<=", ">="))
            if line.words[0] == "for":
                yield line.swap(lexeme, "in", 1.0)
        elif lexeme.text == "==":
            yield line.swap(lexeme, "in" if line.words[0] == "for" else "=", 1.0)
        elif lexeme.text == ":=":
            yield line.swap(lexeme, "=", 1.0)


def gaps(line: Statement) -> Iterator[Mend]:
    """Yield mends that add what is missing between two operands, or after an operator."""
    for index, left in enumerate(line.lexemes):
        right = line.lexemes[index + 1] if index + 1 < len(line.lexemes) else None
        if right and _ends_operand(left) and _starts_operand(right) and right.text not in CLOSER:
            listed = any(opener <= index < closer for opener, closer in line.partners.items())
            yield line.insert(left.end, ",", 1.8 if listed else 2.8, "lacked a comma")
            for operator in ("=", "==", "in", "+", "*", "-", "and"):
                yield line.replace(left.end, right.start, f" {operator} ", 3.0)
            if left.is_identifier:
                yield line.replace(left.end, right.start, "(", 2.0)
                yield line.replace(left.end, right.start, ".", 3.0)
        dangles = left.kind == "operator" and left.text not in (*CLOSER, *CLOSERS, *",:;.")
        if right and right.text == "." and (dangles or left.text in ("return", *CLOSER)):
            for value in ('""', "self"):
                yield line.insert(right.start, value, 1.5, "lacked a value before `.`")
        if dangles and (right is None or right.text in (*CLOSERS, ":", ",", ";")):
            for value, cost in (("1", 2.2), ("0", 2.6), ("[]", 3.5), ('""', 3.5)):
                yield line.insert(
                    left.end, f" {value}", cost, f"lacked a value after `{left.text}`"
                )


def strays(line: Statement) -> Iterator[Mend]:
    """Yield mends that drop one lexeme, or turn a separator into a comma."""
    for index, lexeme in enumerate(line.lexemes):
        doubled = index and line.words[index - 1] == lexeme.text
        if lexeme.text not in (*CLOSER, *CLOSERS) and lexeme.kind != "unclosed":
            yield line.drop(lexeme, 1.0 if doubled or lexeme.kind == "junk" else 3.4)
        if lexeme.text in (";", ".", ":") and index + 1 < len(line.words):
            yield line.swap(lexeme, ",", 2.5)
