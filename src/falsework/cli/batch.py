"""Carry `fix` or `check` out on several files or a folder, and deliver the rows."""

import asyncio
import json
import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NoReturn, Unpack

from falsework.cli.batch_report import print_notes, print_table, write_csv
from falsework.cli.drive import (
    Delivery,
    interrupt_on_ctrl_c,
    refuse_conflicts,
    without_the_fix,
)
from falsework.cli.failure import complain, explained
from falsework.cli.progress import Display
from falsework.core.result import Result
from falsework.errors import FalseworkError, InputError
from falsework.events import Event, Progress
from falsework.pipeline.batch import Row, Submissions, debug_all, failure_groups, find_submissions
from falsework.pipeline.deliver import why_not_written
from falsework.pipeline.options import Options
from falsework.text.write import write_files


def drive_batch(
    named: Sequence[Path],
    spec: Path | None,
    delivery: Delivery,
    *,
    fixing: bool,
    **options: Unpack[Options],
) -> NoReturn:
    """Debug several files as a class, and deliver a table."""
    try:
        given = (spec, *map(options.get, ("tests", "reference", "generator", "checker")))
        teachers = [path for path in given if isinstance(path, Path)]
        submissions = find_submissions(named, filter(None, [*teachers, delivery.csv]))
        _refuse_unfit(delivery, options, inputs=[*teachers, *named])
        with Display() as display:
            options["on_event"] = lambda event: _show_progress(event, display)
            rows = asyncio.run(_run(submissions, spec, options, fixing))
    except Exception as error:
        failure = explained(error)
        if delivery.as_json:
            print(json.dumps(_as_json(None, Result.failure(failure), group=None, written=False)))
        complain(str(failure))
        sys.exit(failure.exit_code)
    _deliver(rows, submissions, delivery)


async def _run(
    submissions: Submissions, spec: Path | None, options: Options, fixing: bool
) -> list[Row]:
    interrupt = interrupt_on_ctrl_c()
    return await debug_all(submissions, spec, options, fixing=fixing, interrupt=interrupt)


def _show_progress(event: Event, display: Display) -> None:
    """Show the count of files, and downloads. Each file's own steps would be a blur."""
    if isinstance(event, Progress) and event.unit != "tokens":
        display(event)


def _refuse_unfit(delivery: Delivery, options: Options, inputs: Sequence[Path]) -> None:
    """Refuse before any work what could not be delivered after it."""
    refuse_conflicts(delivery)
    if delivery.emit_test or options.get("candidates"):
        flag = "--emit-test" if delivery.emit_test else "--candidate"
        raise InputError(f"{flag} is for one file. Leave it out, or name only that file.")
    if table := delivery.csv:
        # `--csv *.py`, with the name forgotten, would overwrite the first submission.
        is_other_file = table.exists() and (table.suffix.lower() != ".csv" or not table.is_file())
        if is_other_file or table.resolve() in [path.resolve() for path in inputs]:
            raise InputError(f"{table} would be overwritten. Give --csv a name such as marks.csv.")
        if not os.access(table.resolve().parent, os.W_OK):
            raise InputError(f"{table} cannot be written. Give --csv a file in a writable folder.")


def _deliver(rows: list[Row], submissions: Submissions, delivery: Delivery) -> NoReturn:
    """Write the fixes and the spreadsheet, and print the rows even if either fails."""
    failures: list[FalseworkError] = []
    written: set[Path] = set()
    if delivery.hint:
        rows = [replace(row, result=without_the_fix(row.result), edits=()) for row in rows]
    groups = failure_groups(rows)
    numbers = {row.file: number for number, group in enumerate(groups, 1) for row in group}
    try:
        written = _write_fixes(rows, delivery)
    except Exception as error:
        failures.append(explained(error))
    try:
        if delivery.csv:
            write_csv(delivery.csv, rows, numbers, written)
    except Exception as error:
        failures.append(explained(error))
    if delivery.as_json:
        for row in rows:
            group, is_written = numbers.get(row.file), row.file in written
            print(json.dumps(_as_json(row.file, row.result, group=group, written=is_written)))
    else:
        print_table(rows, groups, numbers)
    sys.stdout.flush()
    print_notes(rows, submissions.left_out, written, delivery)
    for failure in failures:
        complain(str(failure))
    sys.exit(failures[0].exit_code if failures else _exit_status(rows))


def _write_fixes(rows: Sequence[Row], delivery: Delivery) -> set[Path]:
    """Write every proven fix as one change, which one `undo` reverses. Return their files."""
    if not delivery.write:
        return set()
    allowed = delivery.allow_rewrite
    proven = [row for row in rows if not why_not_written(row.result, allow_rewrite=allowed)]
    if proven:
        write_files([edit.change() for row in proven for edit in row.edits])
    return {row.file for row in proven}


def _as_json(
    file: Path | None, result: Result, *, group: int | None, written: bool
) -> dict[str, object]:
    return {"file": file and str(file), **result.to_dict(), "written": written, "group": group}


def _exit_status(rows: Sequence[Row]) -> int:
    """Return the worst status of any row. A submission that is no program counts as one that fails,
    unless none could be read."""
    statuses = {row.result.exit_code for row in rows}
    if statuses == {InputError.exit_code}:
        return InputError.exit_code
    return max(1 if status == InputError.exit_code else status for status in statuses)
