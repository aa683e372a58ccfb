"""Changes to whole rows of a file."""

from collections.abc import Sequence

from falsework.languages.python import roles
from falsework.languages.python.outline import Statement

Change = tuple[int, int, list[str]]
"""Rows from one index up to another, and what takes their place."""


def with_comments(rows: Sequence[str], item: Statement) -> int:
    """The index of the first row of the comment that stands right above an item."""
    start = item.first - 1
    while start and rows[start - 1].lstrip().startswith("#") and not rows[start - 1].endswith('"'):
        if roles.is_elision(rows[start - 1]) or rows[start - 1].startswith("#!"):
            break
        start -= 1
    return start


def apply(rows: Sequence[str], changes: Sequence[Change]) -> str:
    kept: list[str] = []
    done = 0
    for start, end, new in sorted(changes, key=lambda change: change[:2]):
        kept += [*rows[done:start], *new]
        done = max(done, end)
    return "\n".join([*kept, *rows[done:]])


def import_change(
    rows: Sequence[str], ours: Sequence[Statement], item: Statement, new: list[str]
) -> Change:
    """After the imports that open the file, or else after its docstring and opening comments."""
    end = ours[0].last if ours[0].header.is_text and ours[0].kind == "other" else 0
    for old in ours[bool(end) :]:
        if old.kind != "import":
            break
        if "__future__" in item.words:
            return old.first - 1, old.first - 1, new
        end = old.last
    if not end:
        end = with_comments(rows, ours[0])
        end = max([end] + [n + 1 for n, row in enumerate(rows[:2]) if _is_directive(row)])
    return end, end, new


def _is_directive(row: str) -> bool:
    return row.startswith("#") and (row.startswith("#!") or "coding" in row)
