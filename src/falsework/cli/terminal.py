"""Show other people's text on a terminal without letting it drive the terminal."""

import io
import logging
import os
import re
import sys
import time
import warnings
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console

# Start-up keeps one core busy, so the CPU time so far is about how long the process has lived.
_STARTED = time.monotonic() - time.process_time()

# Control characters but tab and newline, the marks that reorder text, and lone surrogates.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def seconds_waited() -> float:
    """Return how long the user has waited for this command, start-up included."""
    return time.monotonic() - _STARTED


def inert(text: str) -> str:
    """Return the text with each control character spelled out."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def guard_streams() -> None:
    """Let any text be printed, and make inert what libraries quote in warnings and logs."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    warnings.showwarning = _show_warning
    if logging.lastResort:
        logging.lastResort.setFormatter(_InertFormatter())


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    print(f"Warning: {inert(str(message))}", file=sys.stderr)


class _InertFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return inert(super().format(record))


def console(*, stderr: bool = False) -> "Console":
    """Return a console that reads no markup in what it prints, and breaks no line."""
    return _console(stderr)


@cache
def _console(stderr: bool) -> "Console":
    """There is one for each stream, so that lines are printed above its live display."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)


def is_terminal(*, stderr: bool = False) -> bool:
    """Return whether the stream is a terminal that can redraw its lines."""
    stream = sys.stderr if stderr else sys.stdout
    return stream is not None and stream.isatty() and os.environ.get("TERM") != "dumb"


def say(*parts: str | tuple[str, str], stderr: bool = False) -> None:
    """Print one line, made inert. A part is a text, or a text and its style.

    rich takes a tenth of a short run to import, so it is left out where no style would show.
    """
    styled = [(part, "") if isinstance(part, str) else part for part in parts]
    styled = [(inert(text), style) for text, style in styled]
    if is_terminal(stderr=stderr) or os.environ.get("FORCE_COLOR"):
        from rich.text import Text

        console(stderr=stderr).print(Text.assemble(*styled))
    elif stream := sys.stderr if stderr else sys.stdout:
        stream.write("".join(text for text, _ in styled) + "\n")
        stream.flush()
