"""A class's rows as a table on stdout, as notes on stderr, and as a spreadsheet."""

import csv
import io
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from rich.cells import cell_len
from rich.text import Text

from falsework.cli.drive import Delivery
from falsework.cli.report import print_diff, usage_in_words
from falsework.cli.terminal import console
from falsework.core.usage import Usage
from falsework.pipeline.batch import Row
from falsework.pipeline.deliver import why_not_written
from falsework.storage import replacing
from falsework.text.spreadsheet import one_line, text_cell

_COLOURS = {"fixed": "green", "no-bug-found": "green", "bug-found": "red", "not-fixed": "red"}
_NAMES_SHOWN = 8


def print_table(
    rows: Sequence[Row], groups: Sequence[Sequence[Row]], numbers: Mapping[Path, int]
) -> None:
    """Print the fixes' diffs, a line for each file, the common failures, and the totals."""
    out = console()
    for row in rows:
        if row.result.diff:
            print_diff(row.result.diff, row.edits)
            out.print()
    heading = ("File", "Status", "Evidence", "Group", "Finding")
    lines = [_cells(row, numbers.get(row.file)) for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(heading, *lines, strict=True)]
    out.print(Text("".join(_padded(heading, widths)), "bold"))
    for row, cells in zip(rows, lines, strict=True):
        name, status, *rest = _padded(cells, widths)
        line = Text.assemble(name, (status, _COLOURS.get(row.result.status, "yellow")), *rest)
        line.rstrip()
        out.print(line)
        for doubt in row.result.doubts:
            out.print(Text.assemble(("  Doubt: ", "yellow"), one_line(doubt.text)))
    for number, group in enumerate(groups, 1):
        if len(group) > 1:
            out.print(Text(f"\nGroup {number}, {len(group)} files: {_in_common(group)}", "bold"))
            out.print(f"  {_names([row.file for row in group])}")
    out.print(f"\n{_totals(rows)}")


def print_notes(
    rows: Sequence[Row], left_out: Sequence[Path], written: Collection[Path], delivery: Delivery
) -> None:
    """Print each warning once, with the files that it is about, and what became of the fixes."""
    notes: defaultdict[str, list[Path]] = defaultdict(list)
    for row in rows:
        for warning in row.result.warnings:
            notes[warning].append(row.file)
        if delivery.write and row.edits and row.file not in written:
            reason = why_not_written(row.result, allow_rewrite=delivery.allow_rewrite)
            notes[f"Not written: {reason or 'writing failed'}."].append(row.file)
    if left_out:
        notes["Left out, as these are no source files."] += left_out
    if written:
        notes["Written. `falsework undo` reverses them together."] += sorted(written)
    for text, files in notes.items():
        about = "every file" if files == [row.file for row in rows] else _names(files)
        console(stderr=True).print(
            Text.assemble(("Note: ", "yellow"), one_line(text), f" ({about})")
        )


def write_csv(
    path: Path, rows: Sequence[Row], numbers: Mapping[Path, int], written: Collection[Path]
) -> None:
    """Write a line for each file. Values stand inside sentences, so none is taken for a date."""
    records = [
        {
            "file": str(row.file),
            "status": row.result.status,
            "evidence": row.result.evidence or "",
            "group": str(numbers.get(row.file, "")),
            "finding": _finding(row),
            "line": str(row.result.lines[0]) if row.result.lines else "",
            "doubts": " ".join(doubt.text for doubt in row.result.doubts),
            "cause": row.result.cause,
            "written": "yes" if row.file in written else "no",
        }
        for row in rows
    ]
    table = io.StringIO()
    writer = csv.writer(table, quoting=csv.QUOTE_ALL)
    writer.writerow(records[0])
    writer.writerows(map(text_cell, record.values()) for record in records)
    text = table.getvalue()
    with replacing(path.resolve(), users_file=True) as partial:
        # Without the mark, Excel reads names with accents in a local code page.
        partial.write_bytes(text.encode("ascii" if text.isascii() else "utf-8-sig"))


def _cells(row: Row, group: int | None) -> tuple[str, ...]:
    result = row.result
    is_plain_pass = result.status == "no-bug-found" and result.evidence == "cross-checked"
    finding = "" if is_plain_pass and not result.stopped else _finding(row)
    cells = (str(row.file), result.status, result.evidence or "", str(group or ""), finding)
    return tuple(map(one_line, cells))


def _padded(cells: Sequence[str], widths: Sequence[int]) -> list[str]:
    """Return the cells with spaces after them, but for the last."""
    fitted = zip(cells[:-1], widths, strict=False)
    return [*(cell + " " * (width + 2 - cell_len(cell)) for cell, width in fitted), cells[-1]]


def _finding(row: Row) -> str:
    result = row.result
    finding = result.error or (row.failure.describe() if row.failure else result.summary)
    return f"{finding} (stopped: {result.stopped})" if result.stopped else finding


def _in_common(group: Sequence[Row]) -> str:
    """Return the first member's failure, without the line and the message that are its own."""
    failure = group[0].failure
    if failure is None or failure.kind == "syntax-error":
        return "They do not compile"
    error = failure.error.partition(":")[0] if failure.kind == "error" else failure.error
    return one_line(replace(failure, line=None, error=error).describe())


def _names(files: Sequence[Path]) -> str:
    more = f" and {len(files) - _NAMES_SHOWN:,} more" if len(files) > _NAMES_SHOWN else ""
    return ", ".join(one_line(str(file)) for file in files[:_NAMES_SHOWN]) + more


def _totals(rows: Sequence[Row]) -> str:
    counts = Counter(row.result.status for row in rows).most_common()
    files = "1 file" if len(rows) == 1 else f"{len(rows):,} files"
    text = f"{files}: {', '.join(f'{count:,} {status}' for status, count in counts)}."
    usage = sum((row.result.usage for row in rows), Usage())
    return f"{text} {usage_in_words(usage)}." if usage.requests else text
