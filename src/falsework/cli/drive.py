"""Carry a `fix` or `check` command out: run it with a live display, then deliver the result."""

import asyncio
import json
import signal
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NoReturn, Unpack

from falsework.cli.failure import complain, explained
from falsework.cli.progress import Display
from falsework.cli.report import is_pipeable, print_result
from falsework.core.result import Result
from falsework.errors import InputError
from falsework.pipeline.debug import debug
from falsework.pipeline.load import Subject
from falsework.pipeline.options import Options
from falsework.pipeline.regression_test import regression_test, save_test
from falsework.text.source import with_lf
from falsework.text.write import write_fix
from falsework.workspace.project import Target


@dataclass(frozen=True)
class Delivery:
    """What to do with the result."""

    as_json: bool = False
    hint: bool = False
    emit_test: Path | None = None
    write: bool = False
    allow_rewrite: bool = False


def drive(
    what: Path | Target | None,
    spec: Path | None,
    delivery: Delivery,
    *,
    fixing: bool,
    **options: Unpack[Options],
) -> NoReturn:
    subject, notes, written = None, [], False
    try:
        if what is None:
            raise InputError("Name the file to fix, or a failing test with --pytest.")
        _refuse_conflicts(delivery)
        with Display() as display:
            options["on_event"] = display
            subject, result = asyncio.run(_run(what, spec, options, fixing))
    except Exception as error:
        result = Result.failure(explained(error))
    if subject and result.status != "error":
        try:
            notes += _emit_test(subject, result, delivery, isinstance(what, Target))
            written, note = _write(subject, result, delivery)
            notes += note
        except Exception as error:  # the fix is still printed, so that it is not lost
            failure = explained(error)
            result = replace(result, error=str(failure), exit_code=failure.exit_code)
    if delivery.hint:
        result = _without_the_fix(result)
    if delivery.as_json:
        print(json.dumps(result.to_dict() | {"written": written}, indent=2), flush=True)
    elif subject and result.status != "error":
        print_result(result, subject, notes, hint=delivery.hint)
    if result.error:
        complain(result.error)
    sys.exit(result.exit_code)


def _refuse_conflicts(delivery: Delivery) -> None:
    if delivery.hint and delivery.write:
        raise InputError("--hint keeps the fix from you and --write applies it. Give only one.")
    if delivery.emit_test and delivery.emit_test.exists():
        raise InputError(f"{delivery.emit_test} already exists. Give --emit-test a new name.")


async def _run(
    what: Path | Target, spec: Path | None, options: Options, fixing: bool
) -> tuple[Subject, Result]:
    return await debug(what, spec, options, fixing=fixing, interrupt=_interrupt_on_ctrl_c())


def _interrupt_on_ctrl_c() -> asyncio.Event:
    """The first Ctrl-C asks for the best result so far. A second one ends the process."""
    loop, interrupt = asyncio.get_running_loop(), asyncio.Event()

    def stop(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        if not loop.is_closed():
            loop.call_soon_threadsafe(interrupt.set)

    signal.signal(signal.SIGINT, stop)
    return interrupt


def _write(subject: Subject, result: Result, delivery: Delivery) -> tuple[bool, list[str]]:
    if result.status == "unverified" and delivery.write:
        return False, ["Not written: nothing could test this proposal."]
    if result.status != "fixed" or result.code is None or delivery.hint:
        return False, []
    if not delivery.write:
        flags = "--write --allow-rewrite" if result.rewrite else "--write"
        piped = ", or pipe this into `git apply`" if is_pipeable(result.diff) else ""
        return False, [f"To apply it, run again with {flags}{piped}."]
    if result.stopped == "interrupted":
        return False, ["Not written, because the run was interrupted."]
    if result.rewrite and not delivery.allow_rewrite:
        return False, ["Not written: this is a rewrite. Add --allow-rewrite to accept it."]
    write_fix(subject.source, with_lf(result.code))
    return True, [f"Wrote {subject.task.name}. `falsework undo` reverses it."]


def _emit_test(subject: Subject, result: Result, delivery: Delivery, in_project: bool) -> list[str]:
    if delivery.emit_test is None:
        return []
    if result.status == "no-bug-found" or result.counterexample is None:
        return ["No regression test was written, because nothing fails."]
    if in_project:
        from falsework.pipeline.project import project_regression_test

        text = project_regression_test(subject, result)
    else:
        text = regression_test(
            delivery.emit_test, subject.source, subject.task, result.counterexample
        )
    save_test(delivery.emit_test, text)
    return [f"Wrote the regression test {delivery.emit_test}."]


def _without_the_fix(result: Result) -> Result:
    steps = tuple(replace(step, output="") for step in result.steps)
    return replace(result, code=None, diff="", cause="", proposal=None, steps=steps, doubts=())
