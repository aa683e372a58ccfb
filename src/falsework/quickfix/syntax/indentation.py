"""Mend indentation, by moving lines or whole blocks until the structure is legal."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from falsework.languages.python.indentation import indent_unit
from falsework.languages.python.lexer import Line, logical_lines, rewrite
from falsework.quickfix.edit import AppliedEdit, Change, Variant

_FOLLOWS = {
    "elif": ("if", "elif"),
    "else": ("if", "elif", "for", "while", "except"),
    "except": ("try", "except"),
    "finally": ("try", "except", "else"),
}
_LEAVES = ("return", "break", "continue", "raise")
_BEAM = 6
_MOST_MOVES = 24
_MARGIN = 2.5


@dataclass(frozen=True)
class _Row:
    keyword: str
    opens: bool
    method: bool


@dataclass(frozen=True)
class _Layout:
    """Each line's indent, the moves that led to it, and the lines that are still illegal."""

    indents: tuple[int, ...]
    steps: tuple[AppliedEdit, ...] = ()
    faults: tuple[int, ...] = ()
    oddness: float = 0.0

    @property
    def cost(self) -> float:
        return self.oddness + sum(step.cost for step in self.steps)


def mend_layout(variant: Variant) -> list[Variant]:
    """Return the program with legal indentation, in the likeliest few ways."""
    lines = logical_lines(variant.code)
    rows = [_Row(x.keyword, x.words[-1] == ":", x.words[2:4] == ("(", "self")) for x in lines]
    step = indent_unit(variant.code) or "    "
    unit = len(step.expandtabs(4))
    start = _scored(rows, _Layout(tuple(line.indent for line in lines)), unit)
    found = []
    for layout in _search(rows, lines, start, unit):
        steps = layout.steps or (_mixed(lines),)
        first = replace(steps[0], cost=steps[0].cost + max(0.0, layout.oddness - start.oddness))
        code = rewrite(variant.code, list(_margins(variant.code, lines, layout.indents)))
        found.append(Variant(code, (*variant.steps, first, *steps[1:])))
    return found + list(_with_pass(variant, lines, step))


def _mixed(lines: Sequence[Line]) -> AppliedEdit:
    odd = next((line for line in lines if line.margin.strip(_indent_character(lines))), lines[0])
    return AppliedEdit("syntax", odd.first, "mixed tabs and spaces", 0.1)


def _indent_character(lines: Sequence[Line]) -> str:
    kinds = Counter(line.margin[0] for line in lines if line.margin)
    return "\t" if kinds["\t"] > kinds[" "] else " "


def _margins(code: str, lines: Sequence[Line], indents: Sequence[int]) -> Iterator[Change]:
    tabs = _indent_character(lines) == "\t"
    for line, indent in zip(lines, indents, strict=True):
        start = line.lexemes[0].start
        margin = "\t" * (indent // 4) + " " * (indent % 4) if tabs else " " * indent
        yield start - len(line.margin), start, margin


def _with_pass(variant: Variant, lines: Sequence[Line], step: str) -> Iterator[Variant]:
    """Yield the program with `pass` in its first empty block."""
    for line, below in zip(lines, [*lines[1:], None], strict=True):
        if line.words[-1] == ":" and (below is None or below.indent <= line.indent):
            end = (variant.code + "\n").index("\n", line.lexemes[-1].end)
            code = rewrite(variant.code, [(end, end, f"\n{line.margin}{step}pass")])
            added = AppliedEdit("syntax-guess", line.first, "opened an empty block", 3.0)
            yield Variant(code, (*variant.steps, added))
            return


def _search(rows: list[_Row], lines: Sequence[Line], start: _Layout, unit: int) -> list[_Layout]:
    """Return the cheapest layouts without faults, found by beam search."""
    if not start.faults:
        return [start]
    beam, done, seen = [start], [], {start.indents}
    for _ in range(_MOST_MOVES):
        children = []
        for layout in beam:
            for first, last, shift, cost in _moves(rows, layout, unit):
                old = layout.indents
                indents = (*old[:first], *(n + shift for n in old[first:last]), *old[last:])
                if indents in seen or min(indents) < 0:
                    continue
                seen.add(indents)
                fault = "was indented wrongly"
                fault = fault if last == first + 1 else f"began a block that {fault}"
                step = AppliedEdit("syntax", lines[first].first, fault, cost)
                child = _scored(rows, _Layout(indents, (*layout.steps, step)), unit)
                if not child.faults:
                    done.append(child)
                elif (child.faults[0], -child.oddness) > (layout.faults[0], -layout.oddness):
                    children.append(child)
        best = min((layout.cost for layout in done), default=float("inf"))
        children = [child for child in children if child.cost + 1 < best + _MARGIN]
        beam = sorted(children, key=lambda x: x.cost + len(x.faults))[:_BEAM]
        if not beam:
            break
    done.sort(key=lambda layout: layout.cost)
    shapes = {_shape(layout.indents): layout for layout in reversed(done)}
    kept = sorted(shapes.values(), key=lambda layout: layout.cost)[:10]
    return [layout for layout in kept if layout.cost <= kept[0].cost + _MARGIN]


def _shape(indents: Sequence[int]) -> tuple[int, ...]:
    """Return the depth of each line. Layouts of one shape mean the same."""
    levels: list[int] = []
    depths = []
    for indent in indents:
        levels = [*(level for level in levels if level < indent), indent]
        depths.append(len(levels))
    return tuple(depths)


def _moves(rows: list[_Row], layout: _Layout, unit: int) -> Iterator[tuple[int, int, int, float]]:
    """Yield ranges of lines near the first fault, each with a shift and its cost."""
    indents, at = layout.indents, min(layout.faults[0], len(rows) - 1)
    firsts, floor = {at: 0.0, max(0, at - 1): 0.2}, max(indents[max(0, at - 1) : at + 1])
    for index in range(at - 1, -1, -1):
        if indents[index] < floor and len(firsts) < 8:
            floor = indents[index]
            firsts.setdefault(index + 1, 0.3)
            firsts.setdefault(index, 0.4)
    for first, distance in firsts.items():
        own = indents[first]
        if first and rows[first - 1].opens:
            targets = {indents[first - 1] + unit}
        else:
            targets = {n for i, n in enumerate(indents[:first]) if n == min(indents[i:first])}
        if first + 1 < len(rows):
            targets.add(indents[first + 1] - unit * rows[first].opens)
        stop = next((i for i in range(first, len(rows)) if indents[i] < own), len(rows))
        siblings = [i for i in range(first + 1, stop) if indents[i] == own]
        lasts = {last: 0.5 + 0.1 * rank for rank, last in enumerate(siblings[:8])}
        lasts |= {stop: 0.3, len(rows): 0.3 if stop == len(rows) else 1.0}
        lasts |= dict.fromkeys(siblings[:1], 0.1) | {first + 1: 0.0}
        if first < at:
            lasts.setdefault(at, 0.5)
        for target in sorted((targets or {0}) - {own}):
            for last, extent in lasts.items():
                yield first, last, target - own, 0.7 + distance + extent


def _scored(rows: list[_Row], layout: _Layout, unit: int) -> _Layout:
    """Return the layout with its faults, and with a cost for what is legal but unlikely."""
    faults, oddness = [], 0.0
    stack = [(0, "")]
    last_at: dict[int, str] = {}
    for index, (row, indent) in enumerate(zip(rows, layout.indents, strict=True)):
        opened = index > 0 and rows[index - 1].opens
        sound = opened == (indent > stack[-1][0])
        if indent > stack[-1][0]:
            oddness += 0.6 * (indent - stack[-1][0] != unit)
            stack.append((indent, rows[index - 1].keyword if opened else ""))
            last_at.pop(indent, None)
        while indent < stack[-1][0]:
            closed = stack.pop()
            if indent > stack[-1][0]:
                stack.append((indent, closed[1]))
                sound = False
        before = last_at.get(indent, "")
        oddness += 2.0 * (before in _LEAVES)
        if not (sound and _fits(row, before, [owner for _, owner in stack])):
            faults.append(index)
        if row.method and row.keyword == "def":
            oddness += 2.0 * (stack[-1][1] != "class")
        elif stack[-1][1] == "class":
            oddness += 0.5
        last_at[indent] = row.keyword
    if rows and rows[-1].opens:
        faults.append(len(rows))
    return _Layout(layout.indents, layout.steps, tuple(faults), oddness)


def _fits(row: _Row, before: str, owners: list[str]) -> bool:
    """Return whether the row's keyword may follow `before`, inside blocks of `owners`."""
    if row.keyword in _FOLLOWS:
        return before in _FOLLOWS[row.keyword]
    if row.keyword in ("return", "yield", "nonlocal"):
        return next((x for x in reversed(owners) if x in ("def", "class")), "") == "def"
    if row.keyword in ("break", "continue"):
        scopes = ("def", "class", "for", "while")
        return next((x for x in reversed(owners) if x in scopes), "") in ("for", "while")
    return before != "try"
