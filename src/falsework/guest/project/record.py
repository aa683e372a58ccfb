"""Keep the calls that tests and a docstring's examples make to one function."""

from __future__ import annotations

import doctest
import inspect
import sys
import warnings
from collections import deque
from contextlib import suppress
from types import FrameType
from typing import Any

from .. import wire
from .arguments import DEFAULT, EXAMPLES, RECURSIVE, Unrecordable, is_scalar, taken_apart
from .functions import defined
from .messages import OutOfTime

_AT_EACH_END = 12
"""Of one test's calls, the first are kept, and the last, among which is the one that failed."""
_MOST_LOOKED_AT = 3000


class Recorder:
    def __init__(self, path: str, function: dict[str, Any]) -> None:
        self.names: list[str] = function["parameters"]
        self._path, self._described = path, function
        self._function: Any = None
        self._defaults: list[Any] = []
        self._calls: dict[str, tuple[list[str], deque[str]]] = {}
        self._busy = False
        self._inner = self._calls[RECURSIVE] = ([], deque(maxlen=_AT_EACH_END))
        self.enter_test("")

    def enter_test(self, node: str) -> None:
        self._outer = self._calls.setdefault(node, ([], deque(maxlen=_AT_EACH_END)))
        self._seen = 0

    def called(self, *values: Any) -> None:
        self._seen += 1
        if self._busy or self._seen > _MOST_LOOKED_AT:
            return
        self._busy = True  # taking an object apart may call the function again
        try:
            first, last = self._inner if _is_recursive(sys._getframe(1)) else self._outer
            with suppress(Unrecordable), warnings.catch_warnings():
                warnings.simplefilter("ignore")
                call = wire.dumps(self._parts(values)).hex()
                if call not in first:
                    (first if len(first) < _AT_EACH_END else last).append(call)
        finally:
            self._busy = False

    def run_examples(self) -> None:
        """Only the examples' inputs are used: the answers in a docstring may be wrong."""
        self.enter_test(EXAMPLES)
        if self._function is None:
            return
        names = dict(self._function.__globals__)
        with suppress(ValueError, OutOfTime):
            for example in doctest.DocTestParser().get_examples(self._described["docstring"]):
                with suppress(Exception, SystemExit):
                    exec(example.source, names)

    def report(self) -> dict[str, Any]:
        return {
            "kind": "calls",
            "calls": {node: [*first, *last] for node, (first, last) in self._calls.items()},
            "module": self._function.__globals__["__name__"] if self._function else "",
            "paths": sys.path,
        }

    def _parts(self, values: tuple[Any, ...]) -> tuple[Any, ...]:
        if self._function is None:
            self._function = defined(self._path, self._described)
            if self._function is None:
                raise Unrecordable
            parameters = inspect.signature(self._function, follow_wrapped=False).parameters
            self._defaults = [parameter.default for parameter in parameters.values()]
        # A default may be a sentinel, of which a copy would not do.
        return tuple(
            (DEFAULT,)
            if value is self._defaults[at] and not is_scalar(value)
            else taken_apart(value)
            for at, value in enumerate(values)
        )


def _is_recursive(frame: FrameType) -> bool:
    caller = frame.f_back
    while caller is not None and caller.f_code is not frame.f_code:
        caller = caller.f_back
    return caller is not None
