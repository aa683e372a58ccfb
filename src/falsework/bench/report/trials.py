"""What the figures need of each job, which is little enough to hold for a whole grid."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

from falsework.bench.runs import JobRecord, StoredRun
from falsework.core.usage import Usage

Ending: TypeAlias = Literal[
    "passed", "rejected", "model error", "judge error", "other error", "not judged"
]


@dataclass(frozen=True, slots=True)
class Trial:
    item_id: str
    problem: str
    difficulty: str | None
    category: str
    ending: Ending
    claimed: bool
    """Falsework called the program `fixed`."""
    edited: bool
    quick: bool
    rewrite: bool
    changed_lines: int
    seconds: float | None
    """None if an error cut the work short."""
    usage: Usage

    @property
    def passed(self) -> bool:
        return self.ending == "passed"


def ending_of(record: JobRecord) -> Ending:
    if record.error_kind:
        return "model error" if record.error_kind == "model" else "other error"
    if record.verdict is None:
        return "not judged"
    if record.passed is None:
        return "judge error"
    return "passed" if record.passed else "rejected"


def trial_of(record: JobRecord) -> Trial:
    return Trial(
        item_id=record.item_id,
        problem=record.slug,
        difficulty=record.difficulty and record.difficulty.lower(),
        category=record.category,
        ending=ending_of(record),
        claimed=record.status == "fixed",
        edited=record.code != record.buggy_code,
        quick=record.origin == "quick",
        rewrite=record.rewrite,
        changed_lines=record.changed_lines,
        seconds=None if record.error_kind else record.seconds,
        usage=record.usage,
    )


def planned_records(run: StoredRun) -> Iterator[JobRecord]:
    """Yield the records that the manifest plans, so that all are scored on the same items."""
    cells = {(cell.model, cell.strategy) for cell in run.manifest.cells}
    items = {item.id for item in run.manifest.items}
    return (r for r in run.records() if (r.model, r.strategy) in cells and r.item_id in items)
