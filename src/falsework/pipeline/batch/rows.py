"""One submission's result, and the grouping of those that fail in the same way."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path

from falsework.core.result import Counterexample, Result
from falsework.core.task import Program
from falsework.core.values import show
from falsework.text.file_edit import FileEdit


@dataclass(frozen=True)
class Row:
    """It holds no task, since a class's copies of the tests would fill memory."""

    file: Path
    result: Result
    edits: tuple[FileEdit, ...] = ()
    exercise: Hashable = None
    """Equal for submissions that take the same inputs, and must answer them alike."""
    references: tuple[Program, ...] = ()
    """The programs that it was compared with."""

    @property
    def failure(self) -> Counterexample | None:
        """What shows the submission, as it was handed in, to be wrong."""
        failure = self.result.counterexample
        return failure if failure and failure.program == "original" else None


def failure_groups(rows: Sequence[Row]) -> list[list[Row]]:
    """Return the failing rows in groups that fail in the same way, the largest first."""
    groups: defaultdict[Hashable, list[Row]] = defaultdict(list)
    for row in rows:
        if row.failure:
            groups[_way_of_failing(row.failure, row.exercise)].append(row)
    return sorted(groups.values(), key=len, reverse=True)


def _way_of_failing(failure: Counterexample, exercise: Hashable) -> Hashable:
    """Return the input and what came of it, without the names and lines of one submission."""
    match failure.kind:
        case "syntax-error":
            return failure.kind
        case "failed-test":
            return failure.kind, failure.source, failure.error
        case "error":
            outcome = failure.error.partition(":")[0]
        case "too-slow":
            outcome = ""
        case _:
            outcome = show(failure.actual, None) + failure.error
    return exercise, failure.kind, show(failure.args, None), outcome
