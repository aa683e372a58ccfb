"""Infer how a program's standard input is laid out, and convert between it and arguments.

For "3\\n1 1 2\\n" the layout is a line with a number, then a line with that many numbers.
"""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from heapq import heappop, heappush
from typing import TypeAlias

from falsework.core.constraints import Apply, Number, Place, Relation, Rule, Term
from falsework.core.signature import Parameter, Signature, Type
from falsework.core.values import Args, Value

_Lines: TypeAlias = Sequence[list[str]]

_MOST_BLOCKS = 7
_MOST_LAYOUTS = 6
_MOST_PROPOSALS = 1500
_WIDEST_RECORD = 6
_INTEGER = re.compile(r"-?(?:0|[1-9]\d{0,18})")
_DECIMAL = re.compile(r"-?\d{1,19}(?:\.\d{1,19})?")


@dataclass(frozen=True)
class Count:
    """A number of items that an earlier field gives: `factor * field + offset`."""

    field: int
    factor: int = 1
    offset: int = 0

    def of(self, values: Sequence[Value]) -> int:
        return self.factor * int(values[self.field]) + self.offset

    @property
    def term(self) -> Term:
        term: Term = Place(field_name(self.field))
        if self.factor != 1:
            term = Apply("*", (Number(self.factor), term))
        return Apply("+", (term, Number(self.offset))) if self.offset else term


@dataclass(frozen=True)
class Block:
    """One line, or `rows` lines alike. A line has `width` single words, then perhaps a list."""

    width: int = 0
    has_list: bool = False
    list_length: Count | None = None
    """None if the list runs to the end of its line."""
    rows: Count | None = None


def field_name(position: int) -> str:
    return f"field{position}"


@dataclass(frozen=True)
class Layout:
    """Each single word, list and block of rows is a field, which becomes one argument."""

    blocks: tuple[Block, ...]
    has_cases: bool = False
    """The input is a count, then that many cases, each of which has all the blocks."""
    types: tuple[Type, ...] = ()
    cost: float = 0.0
    """Lower for a likelier layout."""

    @property
    def signature(self) -> Signature:
        """One case, as the signature of a function."""
        fields = (Parameter(field_name(at), type_) for at, type_ in enumerate(self.types))
        return Signature("main", parameters=tuple(fields))

    @property
    def rules(self) -> list[Rule]:
        """The relations between the counts and the lengths."""
        rules: list[Rule] = []
        for at, block in self._spans():
            whole = Place(field_name(at if block.rows else at + block.width))
            if block.rows:
                rules.append(Relation(replace(whole, measure="length"), "==", block.rows.term))
            if block.list_length:
                listed = replace(whole.each() if block.rows else whole, measure="length")
                rules.append(Relation(listed, "==", block.list_length.term))
        return rules

    @property
    def counts(self) -> list[int]:
        """The positions of the fields that count something."""
        counts = (count for block in self.blocks for count in (block.rows, block.list_length))
        return sorted({count.field for count in counts if count})

    def parse(self, text: str) -> list[Args] | None:
        """Return the arguments of each case, or None if the text is laid out otherwise."""
        try:
            cases = self.split(_lines(text))
            return [tuple(map(_converted, case, self.types)) for case in cases]
        except ValueError:
            return None

    def render(self, cases: Sequence[Args]) -> str:
        lines = [str(len(cases))] if self.has_cases else []
        for case in cases:
            for at, block in self._spans():
                if block.rows:
                    lines += map(_spelled, case[at])
                else:
                    lines.append(_spelled(case[at : at + block.width + block.has_list]))
        return "\n".join(lines) + "\n"

    def split(self, lines: _Lines) -> list[list[Value]]:
        """Return each case's fields, as words. Raises `ValueError` if the lines do not fit."""
        rest = iter(lines)
        count = int(_row(rest, Block(1), [])[0]) if self.has_cases else 1
        cases = []
        for _ in range(count):
            values: list[Value] = []
            for block in self.blocks:
                if block.rows:
                    rows = [_row(rest, block, values) for _ in range(block.rows.of(values))]
                    values.append([row[0] if len(row) == 1 else tuple(row) for row in rows])
                else:
                    values += _row(rest, block, values)
            cases.append(values)
        if not cases or next(rest, None) is not None:
            raise ValueError("the cases and the lines do not end together")
        return cases

    def _spans(self) -> Iterator[tuple[int, Block]]:
        """Yield each block with the position of its first field."""
        at = 0
        for block in self.blocks:
            yield at, block
            at += 1 if block.rows else block.width + block.has_list


def likely_layouts(samples: Sequence[str], expect_cases: bool) -> list[Layout]:
    """Return the layouts that fit every sample, likeliest first."""
    texts = [_lines(sample) for sample in samples]
    if not texts or not all(texts):
        return []
    # Long samples show the most, but the search grows with their length.
    lines = max(texts, key=lambda text: (len(text) <= 60, min(sum(map(len, text)), 200)))
    proposals = itertools.islice(_proposals(lines, expect_cases), _MOST_PROPOSALS)
    found: list[Layout] = []
    for layout, end in proposals:
        if len(found) >= _MOST_LAYOUTS or (found and layout.cost > found[0].cost + 2):
            break
        if layout.has_cases or end == len(lines):
            found += filter(None, [_typed(layout, texts)] if layout.blocks else [])
    return found


def _lines(text: str) -> list[list[str]]:
    return [words for line in text.split("\n") if (words := line.split())]


def _row(rest: Iterator[list[str]], block: Block, earlier: Sequence[Value]) -> list[Value]:
    """Take one line, and return its single words followed by its list."""
    if block.list_length and not block.width and not block.list_length.of(earlier):
        return [[]]
    words = next(rest, [])
    single, listed = words[: block.width], words[block.width :]
    length = block.list_length.of([*earlier, *single]) if block.list_length else len(listed)
    if not words or len(single) < block.width or len(listed) != length * block.has_list:
        raise ValueError("a line has another number of words")
    return [*single, listed] if block.has_list else [*single]


def _proposals(lines: _Lines, expect_cases: bool) -> Iterator[tuple[Layout, int]]:
    """Yield layouts for the first lines, cheapest first, each with how many lines it covers."""
    order = itertools.count()
    queue: list[tuple[float, int, Layout, int, list[Value]]] = [(0, next(order), Layout(()), 0, [])]
    if len(lines[0]) == 1 and (expect_cases or lines[0] != ["1"]):
        cases = Layout((), has_cases=True, cost=-1.5 if expect_cases else 2.5)
        heappush(queue, (cases.cost, next(order), cases, 1, []))
    while queue:
        _, _, layout, start, values = heappop(queue)
        yield layout, start
        if start >= len(lines) or len(layout.blocks) >= _MOST_BLOCKS:
            continue
        for block, price in _next_blocks(lines, start, layout.blocks, values):
            longer = replace(layout, blocks=(*layout.blocks, block), cost=layout.cost + price)
            end = start + (block.rows.of(values) if block.rows else 1)
            words = [] if block.rows else lines[start][: block.width]
            fields = [*words, None] if block.rows or block.has_list else words
            heappush(queue, (longer.cost, next(order), longer, end, [*values, *fields]))


def _next_blocks(
    lines: _Lines, start: int, blocks: Sequence[Block], values: list[Value]
) -> Iterator[tuple[Block, float]]:
    """Yield the blocks that may begin at a line, priced by how much each leaves unexplained."""
    words = lines[start]
    used = {count.field for block in blocks for count in (block.rows, block.list_length) if count}

    def counts(known: Sequence[Value]) -> Iterator[tuple[Count, int, float]]:
        for at, word in enumerate(known):
            if isinstance(word, str) and word.isdecimal() and len(word) < 8:
                for factor, offset, price in ((1, 0, 0), (1, -1, 0.5), (1, 1, 0.8), (2, 0, 0.8)):
                    count = Count(at, factor, offset)
                    if (number := count.of(known)) > 0:
                        yield count, number, price + 0.2 * (at in used) + 0.6 * (number == 1)

    lists = [(count, price) for count, number, price in counts(values) if number == len(words)]
    if len(words) <= _WIDEST_RECORD:
        yield Block(len(words)), len(words)
    yield Block(has_list=True), 4.5
    yield from ((Block(0, True, count), 1 + price) for count, price in lists)
    if len(words) > 3 and words[0] == str(len(words) - 1):
        yield Block(1, True, Count(len(values))), 3.5
    for rows, height, price in counts(values):
        widths = set(map(len, lines[start : start + height]))
        if start + height > len(lines):
            continue
        if len(widths) == 1 and len(words) <= _WIDEST_RECORD:
            yield Block(len(words), rows=rows), price + 0.6 + 0.5 * len(words)
        for count, extra in lists if len(widths) == 1 else ():
            yield Block(0, True, count, rows), price + extra + 2.1


def _typed(layout: Layout, samples: Sequence[_Lines]) -> Layout | None:
    """Return the layout with the types of its fields, or None if a sample does not fit it."""
    try:
        cases = [case for lines in samples for case in layout.split(lines)]
    except ValueError:
        return None
    types = []
    for at, values in enumerate(zip(*cases, strict=True)):
        sizes = [[case[field] for field in range(at)] for case in cases]
        is_digits = at not in layout.counts and _is_digit_text(values, sizes)
        types.append(_type_of(values, is_digits))
    return replace(layout, types=tuple(types))


def _is_digit_text(values: Sequence[Value], earlier: Sequence[list[Value]]) -> bool:
    """Return whether a field's words are as long as an earlier field says, as in a row of bits."""
    rows = [value if isinstance(value, list) else [value] for value in values]
    return any(len(row[0]) > 2 for row in rows if row) and all(
        isinstance(word, str) and str(len(word)) in before
        for row, before in zip(rows, earlier, strict=True)
        for word in row
    )


def _type_of(values: Sequence[Value], is_digits: bool = False) -> Type:
    if values and isinstance(values[0], tuple):
        return Type("tuple", tuple(map(_type_of, zip(*values, strict=True))))
    if values and isinstance(values[0], list):
        return Type("list", (_type_of([item for each in values for item in each], is_digits),))
    if is_digits:
        return Type("str")
    if all(map(_INTEGER.fullmatch, values)):
        return Type("int")
    is_decimal = all(map(_DECIMAL.fullmatch, values)) and any("." in word for word in values)
    return Type("float" if is_decimal else "str")


def _converted(value: Value, type_: Type) -> Value:
    if type_.kind == "tuple":
        return tuple(map(_converted, value, type_.items))
    if type_.kind == "list":
        return [_converted(item, type_.items[0]) for item in value]
    return {"int": int, "float": float}.get(type_.kind, str)(value)


def _spelled(value: Value) -> str:
    if isinstance(value, list | tuple):
        return " ".join(map(_spelled, value))
    return f"{value:.6f}".rstrip("0").removesuffix(".") if isinstance(value, float) else str(value)
