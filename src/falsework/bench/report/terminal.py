"""Sections for a terminal."""

from collections.abc import Iterator, Sequence

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from falsework.bench.report.layout import Row, Section, Table
from falsework.text.spreadsheet import one_line

_GAP = 2


def print_sections(sections: Sequence[Section], out: Console) -> None:
    for section in sections:
        _paragraph(out, section.title, "bold underline")
        _paragraph(out, section.facts)
        for warning in section.warnings:
            _paragraph(out, f"Warning: {warning}", "yellow")
        for table in section.tables:
            out.print()
            _paragraph(out, table.title, "bold")
            for line in _lines(table, out.width):
                out.print(line, soft_wrap=True)
            if table.note:
                _paragraph(out, table.note, "dim")
        out.print()


def _paragraph(out: Console, text: str, style: str = "") -> None:
    out.print(Text(one_line(text), style), soft_wrap=False)


def _lines(table: Table, room: int) -> Iterator[Text]:
    """Yield a table's lines. One too wide for the room goes on below, with its labels again."""
    rows = [table.columns, *(row for group in table.groups for row in group.rows)]
    widths = [max(cell_len(one_line(c)) for c in column) for column in zip(*rows, strict=True)]
    for number, panel in enumerate(_panels(widths, table.labels, room)):
        if number:
            yield Text()
        shown = {column: widths[column] for column in panel}
        heading = _line(table.columns, shown, table.labels)
        yield Text(heading, "bold")
        yield Text("-" * cell_len(heading), "dim")
        for group in table.groups:
            if group.title:
                yield Text(one_line(group.title), "italic cyan")
            for row in group.rows:
                yield Text(_line(row, shown, table.labels), "dim" if group.quoted else "")


def _panels(widths: list[int], labels: int, room: int) -> list[list[int]]:
    """Return the columns' numbers in groups that fit the room, each with the label columns."""
    panels = [list(range(labels + 1))]
    for column in range(labels + 1, len(widths)):
        if sum(widths[each] + _GAP for each in panels[-1]) + widths[column] > room:
            panels.append(list(range(labels)))
        panels[-1].append(column)
    return panels


def _line(row: Row, widths: dict[int, int], labels: int) -> str:
    cells = []
    for column, width in widths.items():
        cell = one_line(row[column])
        padding = " " * (width - cell_len(cell))
        cells.append(cell + padding if column < labels else padding + cell)
    return (" " * _GAP).join(cells).rstrip()
