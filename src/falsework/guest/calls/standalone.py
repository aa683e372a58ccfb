"""Run a whole program as `python program.py` would, on the job's real standard streams."""

import atexit
import builtins
import contextlib
import gc
import os
import random
import sys
import threading
from pathlib import Path
from types import CodeType, ModuleType
from typing import NamedTuple

from . import folder, module_loader, reports
from .clock import Clock
from .environment import implicit_names
from .observer import Observer
from .plan import JobPlan
from .prompts import Prompts, with_printed_prompts
from .reports import Report
from .siblings import SiblingImporter


class Request(NamedTuple):
    """One run of a whole program, in types that `marshal` can carry."""

    code: str
    seconds: float
    argv: tuple[str, ...]
    files: dict[str, bytes]
    """What it finds in its working folder."""
    environment: dict[str, str]


def run(request: Request, plan: JobPlan) -> Report:
    """Run the program. The report says where its prompts lie, and which files it wrote."""
    try:
        whole = with_printed_prompts(request.code, module_loader.compiled(request.code))
    except Exception as error:
        return reports.refusal(error)
    here = Path.cwd()
    folder.write_files(here, request.files)
    os.environ.update(request.environment)
    sys.argv[:] = ["solution.py", *request.argv]
    random.seed(" ".join(request.argv))  # a generator that ignores its seed still varies with it
    clock, prompts = Clock(), Prompts()
    observer = Observer(request.code, plan.cover, plan.trace)
    report: Report = {"ending": "returned"}
    try:
        with observer:
            clock.limit(request.seconds, lambda: _run_as_main(whole, plan))
    except BaseException as error:
        report = reports.failure(error)
        if isinstance(error, SystemExit) and isinstance(error.code, int):
            report["error"] = f"it ended with exit status {error.code}"
    _flush()
    report.update(cpu=clock.spent, prompts=prompts.spans)
    if report["ending"] in ("returned", "raised"):
        written = folder.changed_files(request.files, folder.read_files(here))
        report["files"] = list(written.items())
    return report | observer.take()


def _run_as_main(whole: CodeType, plan: JobPlan) -> None:
    """Run the program from its first line to its shutdown, where buffered output is written."""
    module = sys.modules["__main__"] = ModuleType("__main__")
    vars(module).update(implicit_names(True) if plan.leetcode else {})
    vars(module).update(__file__="solution.py", __builtins__=builtins)
    vars(builtins).update(exit=sys.exit, quit=sys.exit)
    if plan.siblings:
        module.__package__ = plan.module.rpartition(".")[0]
        SiblingImporter(plan, lambda imported: exec(whole, vars(imported))).install()
    errors: list[BaseException] = []

    def note(failed: threading.ExceptHookArgs) -> None:
        if failed.exc_value and not isinstance(failed.exc_value, SystemExit):
            errors.append(failed.exc_value)

    threading.excepthook = note
    atexit._clear()
    try:
        exec(whole, vars(module))
    except SystemExit as stop:
        if stop.code not in (None, 0):
            raise
    while waiting := [t for t in threading.enumerate()[1:] if not t.daemon]:
        waiting[0].join(0.05)  # in steps, so that the clock's signal is handled
    if errors:
        raise errors[0]
    atexit._run_exitfuncs()
    _flush()
    vars(module).clear()
    gc.collect()


def _flush() -> None:
    for stream in (sys.stdout, sys.__stdout__):
        with contextlib.suppress(Exception):
            stream.flush()  # type: ignore[union-attr]
