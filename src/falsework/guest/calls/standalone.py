"""Run a whole program as `python program.py` would, on the job's real standard streams."""

import atexit
import builtins
import contextlib
import gc
import random
import sys
import threading
from pathlib import Path
from types import CodeType, ModuleType

from . import module_loader, reports
from .clock import Clock
from .environment import implicit_names
from .observer import Observer
from .plan import JobPlan
from .reports import Report


def prepare(argv: tuple[str, ...] = (), files: dict[str, str] | None = None) -> None:
    """Set the command line, and write the files that the program is to find."""
    sys.argv[:] = ["solution.py", *argv]
    random.seed(" ".join(argv))  # a generator that ignores its seed still varies with it
    for name, text in (files or {}).items():
        Path(name).write_text(text, errors="replace")


def run(code: str, plan: JobPlan, seconds: float, clock: Clock) -> Report:
    try:
        whole = module_loader.compiled(code)
    except Exception as error:
        return reports.refusal(error)
    observer = Observer(code, plan.cover, plan.trace)
    report: Report = {"ending": "returned"}
    try:
        with observer:
            clock.limit(seconds, lambda: _run_as_main(whole, plan))
    except BaseException as error:
        report = reports.failure(error)
        if isinstance(error, SystemExit) and isinstance(error.code, int):
            report["error"] = f"it ended with exit status {error.code}"
    _flush()
    return report | observer.take() | {"cpu": clock.spent}


def _run_as_main(whole: CodeType, plan: JobPlan) -> None:
    """Run the program from its first line to its shutdown, where buffered output is written."""
    module = sys.modules["__main__"] = ModuleType("__main__")
    vars(module).update(implicit_names(True) if plan.leetcode else {})
    vars(module).update(__file__="solution.py", __builtins__=builtins)
    vars(builtins).update(exit=sys.exit, quit=sys.exit)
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
