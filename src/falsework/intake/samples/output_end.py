"""Find where a pasted sample's output ends, and its explanation or the page's menu begins.

The cut errs on the early side. What follows it is kept as the case's `trailing` text, so a program
that prints some of that too is not convicted.
"""

import re
from collections.abc import Sequence, Set
from itertools import takewhile

_WORD = re.compile(r"[^\W\d_]+")
_NUMBERS = re.compile(r"(?>(?:\s*+[-+]?\d++(?:\.\d++)?(?:e[-+]?\d++)?)+)\s*+", re.I)
_RULE = re.compile(r"\s*+(?:-{3,}+|\*{3,}+|={3,}+|_{3,}+)\s*+")
_FIELD = re.compile(r"\s*+[\w #()'/-]{1,30}+[:=] *+\S++(?: \S++)?\s*+")
_SENTENCE_END = re.compile(r"[\w)$`][.:。]\)?\s*+$|[^\W\d].{0,80}[，。]")
_FORMULA = re.compile(r"[=→≤≥]|[\w)][.,](?: |$)")
_VERDICTS = frozenset({"yes", "no", "true", "false", "impossible", "possible", "none"})
_MOST_TRAILING = 200
_LOOK_AHEAD = 20


def words_of(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))


def split_output(
    lines: Sequence[str], printable: Set[str], output_format: str = ""
) -> tuple[list[str], list[str]]:
    """Return the lines that are surely output, and those that follow.

    `printable` holds words that output is known to have: the input's, and the program's strings'.
    A line that `output_format` quotes is output too.
    """
    known = {*printable, *_VERDICTS}
    shapes: set[str] = set()
    end = 0
    for at, line in enumerate(lines):
        if not line.strip():
            continue
        after_gap = at > end
        is_quoted = len(line.strip()) > 3 and line.strip() in output_format
        is_alike = not end or is_quoted or _continues(line, lines[0], known, shapes, after_gap)
        if not is_alike and (after_gap or not _is_more_data(lines, at, shapes)):
            break
        known |= words_of(line)
        shapes.add(_shape(line))
        end = at + 1
    rest = list(lines[end : end + _MOST_TRAILING])
    # A browser copies a formula as a line of its own, so a remark may begin with a bare number.
    if end > 1 and rest and re.match(r" +[a-z]|[,.]", rest[0]):
        return list(lines[: end - 1]), [lines[end - 1], *rest]
    return list(lines[:end]), rest


def is_clearly_remark(output: Sequence[str], rest: Sequence[str]) -> bool:
    """Return whether the cut needs no warning: a gap follows, or sentences follow bare data."""
    if not rest or not rest[0].strip():
        return True
    bare = all(len(_WORD.findall(line)) < 2 for line in output)
    return bare and any(map(_SENTENCE_END.search, rest))


def _continues(line: str, first: str, known: Set[str], shapes: Set[str], after_gap: bool) -> bool:
    """Return whether a line is like the output before it."""
    if _NUMBERS.fullmatch(line):
        return True
    if _RULE.fullmatch(line):
        return not after_gap and _shape(line) in shapes
    words = words_of(line)
    if not words:
        is_formula = _SENTENCE_END.search(line) or _FORMULA.search(line)
        return _shape(line) in shapes or not (is_formula or after_gap)
    if _SENTENCE_END.search(line) and not _SENTENCE_END.search(first) and _shape(first) == "0":
        return False
    tokens, first_tokens = line.split(), first.split()
    if tokens[0] == first_tokens[0] and len(tokens) <= len(first_tokens):
        return True
    # One short word, such as `A`, more often begins a formula than it repeats the input.
    return words <= known and (max(map(len, words)) > 1 or _shape(line) in shapes)


def _is_more_data(lines: Sequence[str], at: int, shapes: Set[str]) -> bool:
    """Return whether a line unlike the output so far is output all the same, by its neighbours."""
    is_grid_row = len(lines[at]) == len(lines[at - 1]) > 2 and " " not in lines[at]
    paragraph = list(takewhile(str.strip, lines[at : at + _LOOK_AHEAD]))
    opening = lines[0].split()[0]
    between_cases = opening.isalpha() and any(
        line.split()[0] == opening and _shape(line) == _shape(lines[0]) for line in paragraph[1:]
    )
    return is_grid_row or between_cases or all(_is_data(line, shapes) for line in paragraph)


def _is_data(line: str, shapes: Set[str]) -> bool:
    """Return whether a line reads as neither prose nor a title in a menu."""
    is_title = line.istitle() and len(line.strip()) > 1
    if len(line.split()) == 1:
        return not _SENTENCE_END.search(line) and not (is_title and shapes == {"0"})
    is_record = all(len(word) == 1 for word in _WORD.findall(line)) and not _FORMULA.search(line)
    has_fields = any(":" in shape or "=" in shape for shape in shapes)
    is_field = has_fields and bool(_FIELD.fullmatch(line))
    return is_field or _shape(line) == "0" or (_shape(line) in shapes and not is_title) or is_record


def _shape(line: str) -> str:
    """Return a line's outline: `a 0` for `Total 12`, and `0` for any row of numbers."""
    if _NUMBERS.fullmatch(line):
        return "0"
    outline = re.sub(r"-?\d[\d.]*+", "0", _WORD.sub("a", " ".join(line.split())))
    return re.sub(r"(.)\1++", r"\1", outline)
