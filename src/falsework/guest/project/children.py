"""Trace the processes that a failing test starts, forked or fresh.

A pool's worker ends without running any exit handler, so each line is written as it is first seen.
"""

from __future__ import annotations

import os
import sys
import threading
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from pathlib import Path
from types import FrameType
from typing import Any

_STARTUP = """import sys
sys.path.append({tools!a})
from {module} import start_fresh
start_fresh({work!a}, {notes!a})
"""
_LINES = ".lines"


def trace_children(work: str, notes: str) -> None:
    """Make every later child process note the project's lines that it runs, under `notes`."""
    tools = str(Path(__file__).parents[3])
    startup = _STARTUP.format(tools=tools, module=__name__, work=work, notes=notes)
    Path(notes, "sitecustomize.py").write_text(startup)
    os.environ["PYTHONPATH"] = os.pathsep.join([notes, os.environ.get("PYTHONPATH", "")])
    os.register_at_fork(after_in_child=lambda: _trace(work, notes))


def start_fresh(work: str, notes: str) -> None:
    """In a new interpreter: run the `sitecustomize` that ours hides, and begin to trace."""
    sys.path[:] = [entry for entry in sys.path if entry != notes]
    hidden = PathFinder.find_spec("sitecustomize", sys.path)
    if hidden and hidden.loader:
        hidden.loader.exec_module(module_from_spec(hidden))
    _trace(work, notes)


def lines_in_children(notes: str) -> dict[str, list[int]]:
    """Return the lines that the children have noted, by file."""
    lines: dict[str, list[int]] = {}
    for note in Path(notes).glob(f"*{_LINES}"):
        for row in note.read_text("utf-8", "replace").splitlines():
            number, _, path = row.partition(" ")
            if number.isdecimal():
                lines.setdefault(path, []).append(int(number))
    return lines


def _trace(work: str, notes: str) -> None:
    seen: set[tuple[str, int]] = set()
    paths: dict[str, str] = {}
    flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND

    def stepped(frame: FrameType, event: str, _: Any) -> Any:
        place = (paths[frame.f_code.co_filename], frame.f_lineno)
        if event == "line" and place not in seen:
            seen.add(place)
            note = os.open(f"{notes}/{os.getpid()}{_LINES}", flags, 0o600)
            os.write(note, f"{place[1]} {place[0]}\n".encode("utf-8", "replace"))
            os.close(note)
        return stepped

    def called(frame: FrameType, *_: Any) -> Any:
        name = frame.f_code.co_filename
        if name not in paths:
            real = os.path.realpath(name) if name.endswith(".py") else ""
            paths[name] = real[len(work) + 1 :] if real.startswith(work + "/") else ""
        return stepped if paths[name] else None

    threading.settrace(called)
    sys.settrace(called)
