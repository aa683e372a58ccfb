"""Read samples that a page set in columns, as a table or a copy from a browser leaves them."""

import re
from collections.abc import Sequence

_GAP = re.compile(r"(?<=\S) {2,}+(?=\S)")
_TABLE_RULE = re.compile(r"[\s|:-]*+")
_ANNOTATED = re.compile(r"(?i)\s*+stdin\s++(?=function\s*+$)")
_ONE_LINE = re.compile(
    r"(?i)\b(?:one|an?|single|the) (?:single )?(?:line|integer|number|word|string|answer)\b(?!s)"
)
_SEVERAL = re.compile(r"(?i)\b(?:each|every|lines|per|followed|then|second|next|all)\b")


def without_annotations(lines: Sequence[str]) -> list[str]:
    """Return the left column of HackerRank's `STDIN  Function` table, or else the lines."""
    header = _ANNOTATED.match(lines[0]) if lines else None
    if header is None:
        return list(lines)
    rows = lines[2:] if lines[1:] and _TABLE_RULE.fullmatch(lines[1]) else lines[1:]
    data = [_left_of_remark(row, header.end()) for row in rows]
    return [row for row in data if row]


def _left_of_remark(row: str, column: int) -> str:
    if row[column - 1 : column].isspace() and row[column - 2 : column - 1].isspace():
        return row[:column].strip(" \t→")
    return re.split(r"\t| {2}|→", row.strip())[0].strip()


def table_rows(lines: Sequence[str]) -> list[tuple[list[str], list[str]]]:
    """Return the input's and the output's lines for each row of a Markdown table."""
    rows: list[tuple[list[str], list[str]]] = []
    for line in lines:
        if not line.lstrip().startswith("|") and not (rows or _TABLE_RULE.fullmatch(line)):
            return []
        if "|" not in line:
            break
        cells = re.split(r"(?<!\\)\|", line.strip().strip("|"))
        if len(cells) > 1 and not _TABLE_RULE.fullmatch(line):
            rows.append((_cell_lines(cells[0]), _cell_lines(cells[1])))
    return rows


def _cell_lines(cell: str) -> list[str]:
    parts = re.split(r"(?i)<br ?/?>", re.sub(r"(?i)</?(?:pre|code)>", "", cell))
    return [part.strip().strip("`").replace("\\|", "|") for part in parts]


def split_columns(lines: Sequence[str], least_width: int) -> tuple[list[str], list[str]] | None:
    """Return the input's lines and the output's, where a tab or a common column divides them."""
    for at, line in enumerate(lines):
        if at and "\t" in line and not line.strip():  # how Firefox copies the gap between cells
            return _trimmed(lines[:at]), _trimmed(lines[at + 1 :])
    end = next((at for at, line in enumerate(lines) if not line.strip()), len(lines))
    rows = lines[:end]
    if rows and "\t" in rows[0].strip():
        cells = [row.partition("\t") for row in rows]
        return _trimmed([left for left, _, _ in cells]), _trimmed([c[2].strip() for c in cells])
    for gap in _GAP.finditer(rows[0][:200]) if rows else ():
        column = gap.end()
        if column > least_width and not any(row[column - 1 : column].strip() for row in rows):
            return _trimmed([r[:column] for r in rows]), _trimmed([r[column:] for r in rows])
    return None


def _trimmed(lines: Sequence[str]) -> list[str]:
    return "\n".join(line.rstrip() for line in lines).strip("\n").split("\n")


def promises_one_line(output_format: str) -> bool:
    """Return whether the statement's `Output` section asks for one line in all."""
    return bool(_ONE_LINE.search(output_format)) and not _SEVERAL.search(output_format)
