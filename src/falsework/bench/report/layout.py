"""A report as people read it: tables of plain text, which each format escapes in its own way."""

from dataclasses import dataclass
from typing import TypeAlias

Row: TypeAlias = tuple[str, ...]


@dataclass(frozen=True)
class Group:
    """Rows that may be compared with each other."""

    title: str
    rows: tuple[Row, ...]
    quoted: bool = False
    """The figures are the paper's, not ours."""


@dataclass(frozen=True)
class Table:
    title: str
    columns: Row
    groups: tuple[Group, ...]
    note: str = ""
    labels: int = 1
    """How many columns, from the left, hold words. The others hold figures."""


@dataclass(frozen=True)
class Section:
    """What is said of one study."""

    title: str
    facts: str
    warnings: tuple[str, ...]
    tables: tuple[Table, ...]
