"""The reports that a job sends: the fields of a `Behaviour`, with values already packed."""

from typing import Any

from .. import wire
from .clock import TimeUp

FILENAME = "<program>"
"""What the program's frames are known by."""

LOADED = b"loaded"
"""The frame that says the program's top level has run, so the first call begins."""
LOADED_FOR_ONE_CALL = b"loaded for one call"
"""The same, for a program whose state cannot be put back: its next call needs a new job."""

Report = dict[str, Any]

_LONGEST_ERROR = 500


def frame(report: Report) -> bytes:
    return wire.to_bytes({"dict": list(report.items())})


def failure(error: BaseException) -> Report:
    line = line_of(error)
    if isinstance(error, TimeUp):
        return {"ending": "time-limit", "line": line}
    if isinstance(error, MemoryError):
        return {"ending": "memory-limit", "line": line}
    if isinstance(error, wire.Endless):
        return {"ending": "output-limit", "error": str(error)}
    return {"ending": "raised", "error": describe(error), "line": line}


def refusal(error: BaseException) -> Report:
    """Return the report for a program that does not compile."""
    message = f"{type(error).__name__}: {error.msg}" if isinstance(error, SyntaxError) else None
    line = getattr(error, "lineno", None)
    report = {"ending": "compile-error", "error": message or describe(error), "line": line}
    return report | {"column": getattr(error, "offset", None)}


def describe(error: BaseException) -> str:
    try:
        text = " ".join(str(error)[:_LONGEST_ERROR].splitlines())
    except Exception:
        text = ""
    name = type(error).__name__
    return f"{name}: {text}" if text else name


def line_of(error: BaseException) -> int | None:
    """Return the innermost line of the program that the error passed through."""
    last = None
    step = error.__traceback__
    while step is not None:
        if step.tb_frame.f_code.co_filename == FILENAME:
            last = step
        step = step.tb_next
    return last.tb_lineno if last else None
