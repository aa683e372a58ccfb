"""The lines of the project that one failing run executes."""

from __future__ import annotations

import sys
import threading
from types import FrameType
from typing import Any

_FUNCTION = 0x1
"""CO_OPTIMIZED, which the code of a module or a class lacks."""


class Tracer:
    def __init__(self, work: str) -> None:
        self._prefix = work + "/"
        self._lines: dict[str, set[int]] = {}
        self._loading: dict[str, set[int]] = {}
        self._callers: dict[tuple[str, int], int] = {}
        self._modules: dict[str, None] = {}
        self._test_name = ""
        self._test: FrameType | None = None
        self._wording = False

    def start(self) -> None:
        threading.settrace(self._called)
        sys.settrace(self._called)

    def enter_test(self, name: str) -> None:
        """What ran before the first test was only loading."""
        if not self._test_name:
            self._loading, self._lines = self._lines, {}
        self._test_name, self._test, self._wording = name, None, False
        self.start()  # Python drops a tracer that has raised, as it does on endless recursion

    def report(self) -> dict[str, Any]:
        sys.settrace(None)
        cut = len(self._prefix)
        return {
            "kind": "trace",
            "lines": {path[cut:]: sorted(lines) for path, lines in self._lines.items()},
            "loading": {path[cut:]: sorted(lines) for path, lines in self._loading.items()},
            "modules": [path[cut:] for path in self._modules],
            "callers": [[path[cut:], line, at] for (path, line), at in self._callers.items()],
        }

    def _called(self, frame: FrameType, *_: Any) -> Any:
        code = frame.f_code
        if not code.co_filename.startswith(self._prefix):
            return None
        if not code.co_flags & _FUNCTION:
            self._modules[code.co_filename] = None
            return None
        if self._wording:
            return None
        if _words_a_failure(frame):
            self._wording = True
            return self._worded
        if self._test is not None:
            self._callers[code.co_filename, code.co_firstlineno] = self._test.f_lineno or 0
        elif code.co_name == self._test_name:
            self._test = frame
        add = self._lines.setdefault(code.co_filename, set()).add

        def stepped(frame: FrameType, event: str, _: Any) -> Any:
            if event == "line":
                add(frame.f_lineno)
            return stepped

        return stepped

    def _worded(self, _: FrameType, event: str, __: Any) -> Any:
        self._wording = event != "return"
        return self._worded


def _words_a_failure(frame: FrameType) -> bool:
    """Whether a call only serves to word a failure that has happened already."""
    caller = frame.f_back.f_globals.get("__name__", "") if frame.f_back else ""
    if frame.f_code.co_name == "__repr__":
        return str(caller).startswith(("_pytest", "reprlib", "pprint", "unittest"))
    return str(caller).startswith(("_pytest.assertion", "_pytest._io"))
