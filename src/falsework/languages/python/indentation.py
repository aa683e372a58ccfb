"""Moving code sideways without touching what is inside its strings."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from falsework.languages.python.lexer import Line, logical_lines
from falsework.languages.python.parser import parse


def indent_unit(code: str) -> str | None:
    """The commonest step from a header to its block."""
    steps = Counter(
        inner.margin.removeprefix(outer.margin)
        for outer, inner in pairwise(logical_lines(code))
        if outer.opens_block and inner.indent > outer.indent
    )
    return max(steps, key=lambda step: (steps[step], step == "    "), default=None)


def reindent(code: str, lines: Sequence[Line], margin: str, unit: str | None = None) -> str:
    """The text of these statements, starting at `margin`; with a `unit`, in steps of that."""
    rows = _rows(code)
    base = lines[0].margin
    levels = [(lines[0].indent, base, margin)]
    moved: list[str] = []
    done = lines[0].first - 1
    for line in lines:
        earlier = list(levels)
        while len(levels) > 1 and line.indent < levels[-1][0]:
            levels.pop()
        if line.indent > levels[-1][0]:
            deeper = levels[-1][2] + unit if unit else margin + _beyond(line.margin, base)
            levels.append((line.indent, line.margin, deeper))
        moved += [_shift(row, earlier + levels) for row in rows[done : line.first - 1]]
        quoted = {n for x in line.lexemes for n in range(x.line + 1, x.last_line + 1)}
        moved.append(levels[-1][2] + rows[line.first - 1].lstrip(" \t"))
        for number in range(line.first + 1, line.last + 1):
            row = rows[number - 1]
            moved.append(row if number in quoted else _shift(row, levels[-1:]))
        done = line.last
    return "\n".join(moved)


@lru_cache(maxsize=8)
def _rows(code: str) -> tuple[str, ...]:
    return tuple(code.split("\n"))


def _beyond(margin: str, base: str) -> str:
    if margin.startswith(base):
        return margin[len(base) :]
    return margin.expandtabs(4)[len(base.expandtabs(4)) :]


def _shift(row: str, levels: Sequence[tuple[int, str, str]]) -> str:
    """Move a comment or a continuation along with the deepest level that it reaches."""
    fitting = [level for level in levels if row.startswith(level[1])]
    if not row.strip() or not fitting:
        return row
    _, old, new = max(fitting)
    return new + row[len(old) :]


def flush_left(code: str) -> str:
    """Undo the indentation of a fragment, even if its first line has been stripped."""
    lines = logical_lines(code)
    if not lines or parse(code):
        return code
    rows = code.split("\n")
    before, after = rows[: lines[0].first - 1], rows[lines[-1].last :]
    attempts = []
    if lines[0].indent:
        # A method may be followed by a usage example at the left edge.
        inner = next((i for i, x in enumerate(lines) if x.indent < lines[0].indent), len(lines))
        body = reindent(code, lines[:inner], "")
        attempts.append([*map(str.lstrip, before), body, *rows[lines[inner - 1].last :]])
    for index, line in enumerate(lines[1:], start=1):
        starts_method = line.keyword in ("def", "@") and line.indent
        if starts_method and all(x.indent >= line.indent for x in lines[index:]):
            head = rows[: lines[index - 1].last]
            between = map(str.lstrip, rows[lines[index - 1].last : line.first - 1])
            attempts.append([*head, *between, reindent(code, lines[index:], ""), *after])
            break
    texts = ["\n".join(attempt) for attempt in attempts]
    return next((text for text in texts if parse(text)), code)
