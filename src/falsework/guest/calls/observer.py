"""Record the lines that a program executes, and its basic blocks with their variables."""

import ast
import functools
import re
import reprlib
import sys
import threading
from collections import deque
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

from . import nodes
from .reports import FILENAME, Report

KEPT_BLOCKS = 50
"""How many blocks are kept from the start of a trace, and how many from its end."""

_LONGEST_VALUE = 200
_SHOWN_NODES = 24
_LOOPS = (ast.For, ast.AsyncFor, ast.While)
_JUMPS = (ast.Return, ast.Raise, ast.Break, ast.Continue)
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)

Span = tuple[int, int]


class Observer:
    """Observes the program's frames while it is entered as a context."""

    def __init__(self, code: str, cover: bool, trace: bool) -> None:
        self._cover = cover
        self._blocks = _Blocks(code) if trace else None
        self._lines: set[int] = set()
        self._loading: set[int] = set()
        self._unseen: dict[int, tuple[set[int], Any]] = {}
        """By the id of each piece of code: the lines that have not yet run, and its tracer."""
        self._first: list[Any] = []
        self._last: deque[Any] = deque(maxlen=KEPT_BLOCKS)

    def __enter__(self) -> None:
        if self._cover or self._blocks:
            threading.settrace(self._enter)
            sys.settrace(self._enter)

    def __exit__(self, *_: object) -> None:
        if self._cover or self._blocks:
            sys.settrace(None)
            threading.settrace(None)

    def loaded(self) -> None:
        """Note that the top level has run. Its lines count for every call, but not its blocks."""
        self._loading = set(self._lines)
        self.take()

    def take(self) -> Report:
        """Return what was seen since the last call of this, and forget it."""
        report: Report = {}
        if self._cover:
            report["lines"] = sorted(self._lines | self._loading)
        if self._blocks:
            report["trace"] = [*self._first, *self._last]
        for seen in (self._lines, self._unseen, self._first, self._last):
            seen.clear()
        return report

    def _enter(self, frame: FrameType, event: str, arg: object) -> Any:
        code = frame.f_code
        if code.co_filename != FILENAME:
            return None
        if self._blocks and (code.co_name == "<module>" or not code.co_name.startswith("<")):
            return self._follower(self._blocks)
        if id(code) not in self._unseen:
            unseen = set(_lines_of(code))
            self._unseen[id(code)] = unseen, self._line_noter(unseen)
        unseen, note = self._unseen[id(code)]
        return note if unseen else None

    def _line_noter(self, unseen: set[int]) -> Any:
        """Return a trace function for one piece of code. It runs for each line, so is brief."""

        def note(frame: FrameType, event: str, arg: object) -> Any:
            if frame.f_lineno in unseen and event == "line":
                self._lines.add(frame.f_lineno)
                unseen.remove(frame.f_lineno)
                frame.f_trace_lines = bool(unseen)
            return note

        return note

    def _follower(self, blocks: "_Blocks") -> Any:
        """Return a trace function for one frame, which records each block as control leaves it."""
        current: Span | None = None

        def follow(frame: FrameType, event: str, arg: object) -> Any:
            nonlocal current
            if event == "line":
                self._lines.add(frame.f_lineno)
                block = blocks.at.get(frame.f_lineno, current)
                if current and (block != current or current in blocks.loops):
                    self._record(current, frame, ())
                current = block
            elif event == "return" and current:
                returns = current in blocks.returns and arg is not None
                self._record(current, frame, (("return", arg),) if returns else ())
                current = None
            return follow

        return follow

    def _record(self, block: Span, frame: FrameType, more: tuple[Any, ...]) -> None:
        values = dict(frame.f_locals)
        owner = values.pop("self", None)
        values.update({f"self.{k}": v for k, v in getattr(owner, "__dict__", {}).items()})
        variables = [
            (name, _show(value))
            for name, value in (*values.items(), *more)
            if not name.startswith(("__", "."))
            and not isinstance(value, (type, FunctionType, ModuleType))
            and not hasattr(type(value), "cache_info")
        ]
        kept = self._first if len(self._first) < KEPT_BLOCKS else self._last
        kept.append((*block, variables))


@functools.lru_cache(maxsize=256)
def _lines_of(code: CodeType) -> frozenset[int]:
    """Return the lines that can raise an event. A function's header raises none."""
    lines = frozenset(line for _, _, line in code.co_lines() if line)
    return lines if code.co_name == "<module>" else lines - {code.co_firstlineno} or lines


class _Blocks:
    """A program's basic blocks by line: runs of statements with one way in and one way out."""

    def __init__(self, code: str) -> None:
        self.at: dict[int, Span] = {}
        self.loops: set[Span] = set()
        """Loops on one line, which follow themselves."""
        self.returns: set[Span] = set()
        self._split(ast.parse(code.removeprefix("\ufeff")).body)

    def _split(self, body: list[Any]) -> None:
        first = last = 0
        for node in body:
            inner = _bodies(node)
            if isinstance(node, _LOOPS) and first:
                self._add(first, last)
                first = 0
            first = first or node.lineno
            last = _header_end(node) if inner else node.end_lineno
            if (inner and not isinstance(node, _DEFINITIONS)) or isinstance(node, _JUMPS):
                self._add(first, last)
                if isinstance(node, _LOOPS) and node.body[0].lineno == last:
                    self.loops.add((first, last))
                if isinstance(node, ast.Return):
                    self.returns.add((first, last))
                first = 0
            for statements in inner:
                self._split(statements)
        if first:
            self._add(first, last)

    def _add(self, first: int, last: int) -> None:
        for line in range(first, last + 1):
            self.at.setdefault(line, (first, last))


def _bodies(node: ast.AST) -> list[list[ast.stmt]]:
    clauses = [*getattr(node, "handlers", ()), *getattr(node, "cases", ())]
    own = [getattr(node, field, None) for field in ("body", "orelse", "finalbody")]
    return [body for body in (*own, *(clause.body for clause in clauses)) if body]


def _header_end(node: Any) -> int:
    for field in ("test", "iter", "subject"):
        if hasattr(node, field):
            return int(getattr(node, field).end_lineno)
    return int(node.lineno)


class _Brief(reprlib.Repr):
    """Shows a value at a bounded cost, and without running the program's own `__repr__`."""

    def __init__(self) -> None:
        super().__init__()
        self.maxlevel = 3
        self.maxlist = self.maxtuple = self.maxset = self.maxdeque = self.maxdict = 16
        self.maxstring = self.maxother = 80

    def repr_instance(self, x: Any, level: int) -> str:
        if x is None or type(x) in (bool, float):
            return repr(x)
        for base in (dict, list, set, tuple):
            if isinstance(x, base):
                return str(getattr(self, f"repr_{base.__name__}")(x, level))
        name = type(x).__name__
        if type(x).__module__ not in ("solution", "__main__", nodes.__name__):
            return re.sub(r" at 0x[0-9a-f]+", "", super().repr_instance(x, level))
        state = getattr(x, "__dict__", {})
        if level <= 0:
            return f"{name}(...)"
        if state.keys() == {"val", "next"}:
            return f"{name}({' -> '.join(self._chain(x, level))})"
        return f"{name}({', '.join(f'{k}={self.repr1(v, level - 1)}' for k, v in state.items())})"

    def _chain(self, node: Any, level: int) -> list[str]:
        shown: list[str] = []
        while node is not None and len(shown) < _SHOWN_NODES:
            shown.append(self.repr1(getattr(node, "val", node), level - 1))
            node = getattr(node, "next", None)
        return shown if node is None else [*shown, "..."]


_BRIEF = _Brief()


def _show(value: object) -> str:
    try:
        text = _BRIEF.repr(value)
    except Exception:
        return f"<{type(value).__name__}>"
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..."
