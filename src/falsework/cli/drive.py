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
from falsework.cli.terminal import seconds_waited
from falsework.core.result import Result
from falsework.errors import InputError
from falsework.pipeline.debug import debug
from falsework.pipeline.deliver import Debugged, write_fix
from falsework.pipeline.next_sample import save_sample
from falsework.pipeline.options import Options
from falsework.pipeline.regression_test import save_test
from falsework.workspace.project import Target


@dataclass(frozen=True)
class Delivery:
    """What to do with the result."""

    as_json: bool = False
    hint: bool = False
    emit_test: Path | None = None
    write: bool = False
    allow_rewrite: bool = False
    csv: Path | None = None


def drive(
    what: Path | Target | None,
    spec: Path | None,
    delivery: Delivery,
    *,
    fixing: bool,
    **options: Unpack[Options],
) -> NoReturn:
    debugged, notes, written = None, [], False
    try:
        if what is None:
            raise InputError("Name the file to fix, or a failing test with --pytest.")
        refuse_conflicts(delivery)
        with Display() as display:
            options["on_event"] = display
            debugged = asyncio.run(_run(what, spec, options, fixing))
        result = debugged.result
    except Exception as error:
        result = Result.failure(explained(error))
    if debugged and result.status != "error":
        try:
            notes += _emit_test(debugged, delivery)
            written, note = _write(debugged, delivery)
            notes += note
        except Exception as error:  # the fix is still printed, so that it is not lost
            failure = explained(error)
            result = replace(result, error=str(failure), exit_code=failure.exit_code)
    result = replace(result, seconds=seconds_waited())
    if delivery.hint:
        result = without_the_fix(result)
    if delivery.as_json:
        print(json.dumps(result.to_dict() | {"written": written}, indent=2), flush=True)
    elif debugged and result.status != "error":
        print_result(result, debugged, notes, hint=delivery.hint)
    if result.error:
        complain(result.error)
    sys.exit(result.exit_code)


def refuse_conflicts(delivery: Delivery) -> None:
    if delivery.hint and delivery.write:
        raise InputError("--hint keeps the fix from you and --write applies it. Give only one.")
    if delivery.emit_test and delivery.emit_test.exists():
        raise InputError(f"{delivery.emit_test} already exists. Give --emit-test a new name.")


async def _run(what: Path | Target, spec: Path | None, options: Options, fixing: bool) -> Debugged:
    return await debug(what, spec, options, fixing=fixing, interrupt=interrupt_on_ctrl_c())


def interrupt_on_ctrl_c() -> asyncio.Event:
    """The first Ctrl-C asks for the best result so far. A second one ends the process."""
    loop, interrupt = asyncio.get_running_loop(), asyncio.Event()

    def stop(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        if not loop.is_closed():
            loop.call_soon_threadsafe(interrupt.set)

    signal.signal(signal.SIGINT, stop)
    return interrupt


def _write(debugged: Debugged, delivery: Delivery) -> tuple[bool, list[str]]:
    """Write the fix if that was asked for. Return whether it was written, and what to say."""
    result = debugged.result
    if not debugged.edits or delivery.hint:
        return False, []
    if not delivery.write:
        flags = "--write --allow-rewrite" if result.rewrite else "--write"
        piped = ", or pipe this into `git apply`" if is_pipeable(result.diff) else ""
        advice = f"To apply it, run again with {flags}{piped}."
        return False, [advice] if result.status == "fixed" else []
    if reason := write_fix(debugged, allow_rewrite=delivery.allow_rewrite):
        return False, [f"Not written: {reason}."]
    return True, [f"Wrote {debugged.name}. `falsework undo` reverses it."]


def _emit_test(debugged: Debugged, delivery: Delivery) -> list[str]:
    if delivery.emit_test is None:
        return []
    if debugged.regression_test is None:
        return ["No regression test was written, because nothing fails."]
    if delivery.emit_test.suffix == ".in" and (failure := debugged.result.counterexample):
        files = save_sample(delivery.emit_test, debugged.task, failure)
        unanswered = "" if len(files) > 1 else " Its right answer is not known."
        return [f"Wrote the sample {' and '.join(map(str, files))}.{unanswered}"]
    save_test(delivery.emit_test, debugged.regression_test(delivery.emit_test))
    return [f"Wrote the regression test {delivery.emit_test}."]


def without_the_fix(result: Result) -> Result:
    steps = tuple(replace(step, output="") for step in result.steps)
    return replace(
        result, code=None, files=(), diff="", cause="", proposal=None, steps=steps, doubts=()
    )
