"""What a run leaves for its caller, and the one rule on when a fix is written."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from falsework.core.result import Result
from falsework.core.task import Task
from falsework.text.file_edit import FileEdit
from falsework.text.write import write_files


@dataclass(frozen=True)
class Debugged:
    result: Result
    task: Task
    edits: tuple[FileEdit, ...] = ()
    """The files of the result's diff."""
    regression_test: Callable[[Path], str] | None = None
    """Gives a test that fails as the original did, to be saved under a path."""

    @property
    def name(self) -> str:
        """The changed files, or else the file that was looked at."""
        return ", ".join(edit.name for edit in self.edits) or self.task.name


def write_fix(debugged: Debugged, *, allow_rewrite: bool) -> str | None:
    """Write every file of a proven fix, as one change. Otherwise return why it was not written."""
    reason = why_not_written(debugged.result, allow_rewrite=allow_rewrite)
    if reason is None:
        write_files([edit.change() for edit in debugged.edits])
    return reason


def why_not_written(result: Result, *, allow_rewrite: bool) -> str | None:
    """Return why a result's fix may not be written, or None if it may."""
    if result.status != "fixed":
        return "nothing proves this proposal" if result.files else "there is no fix"
    if result.stopped == "interrupted":
        return "the run was interrupted"
    if result.rewrite and not allow_rewrite:
        return "this is a rewrite. Add --allow-rewrite to accept it"
    return None
