"""Try many variants of one function on tests that have been collected once."""

from __future__ import annotations
import __future__

import ast
import gc
import importlib
import json
import os
import signal
import sys
import threading
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from types import CodeType, FrameType, FunctionType
from typing import Any, NoReturn

from ...sandbox.channel import CHANNEL_FD, Channel
from .functions import defined
from .messages import send

_PASSED = 57
"""An exit status that code under test is unlikely to give by itself."""
_SECONDS_TO_REACH = 10


def screen(items: list[Any], request: dict[str, Any], work: str) -> None:
    """Answer batch after batch, until the job is ended."""
    function = defined(str(Path(work, request["path"])), request["screen"])
    if function is None or not items or not _runs_in_this_process(function, items):
        return
    inner = {id(code): at for at, code in enumerate(_nested(function.__code__))}
    living = (found for found in gc.get_objects() if type(found) is FunctionType)
    closures = [(made, inner[id(made.__code__)]) for made in living if id(made.__code__) in inner]
    gc.freeze()
    while True:
        send(kind="pause")
        batch = json.loads(Channel(CHANNEL_FD).receive())
        for variant in batch["variants"]:
            pid = os.fork()
            if not pid:
                _try(items, function, closures, variant, batch["cpu"])
            _, status, usage = os.wait4(pid, 0)
            passed = os.WIFEXITED(status) and os.WEXITSTATUS(status) == _PASSED
            send(kind="variant", passed=passed, late=os.WIFSIGNALED(status), cpu=usage.ru_utime)


def _runs_in_this_process(function: FunctionType, items: list[Any]) -> bool:
    """Return False where the tests run it only in another process, which no variant reaches."""
    own = {function.__code__, *_nested(function.__code__)}
    if not (pid := os.fork()):
        tester = os.getpid()

        def end_if_own(frame: FrameType, event: str, arg: object) -> None:
            if frame.f_code in own and os.getpid() == tester:
                os._exit(_PASSED)

        try:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(_SECONDS_TO_REACH)
            threading.settrace(end_if_own)
            sys.settrace(end_if_own)
            for item in items:
                _passes(item)
        finally:
            os._exit(1)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == _PASSED


def _try(
    items: list[Any],
    function: FunctionType,
    closures: list[tuple[FunctionType, int]],
    variant: str,
    cpu: float,
) -> NoReturn:
    """`closures` are what the function has made already, as a decorator does on import."""
    code = 1
    try:
        for timer, number, seconds in (
            (signal.ITIMER_PROF, signal.SIGPROF, cpu),
            (signal.ITIMER_REAL, signal.SIGALRM, 10 * cpu + 1),
        ):
            signal.signal(number, signal.SIG_DFL)
            signal.setitimer(timer, seconds)
        _replace(function, variant)
        inner = list(_nested(function.__code__))
        for closure, at in closures:
            closure.__code__ = inner[at]
        if all(map(_passes, items)):
            code = _PASSED
    finally:
        os._exit(code)


def _passes(item: Any) -> bool:
    """pytest's own protocol, less the wording of a failure, which takes most of its time."""
    call_info = importlib.import_module("_pytest.runner").CallInfo
    for when, more in (("setup", {}), ("call", {}), ("teardown", {"nextitem": None})):
        hook = getattr(item.ihook, f"pytest_runtest_{when}")
        call = call_info.from_call(partial(hook, item=item, **more), when)
        if call.excinfo or getattr(item, "_excinfo", None):  # where a unittest's failures are kept
            return False
        item.ihook.pytest_runtest_makereport(item=item, call=call)  # fixtures may read the report
    return True


def _nested(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _nested(constant)


def _replace(function: FunctionType, variant: str) -> None:
    """Change the function in place, so that every name for it sees the change."""
    tree, name = ast.parse(variant), function.__code__.co_name
    # The module has the names that the variant declares.
    tree.body = [s for s in tree.body if not (isinstance(s, ast.ImportFrom) and s.module is None)]
    owner = None
    for top in tree.body:
        for node in top.body if isinstance(top, ast.ClassDef) else [top]:
            if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)) and node.name == name:
                node.decorator_list = []
                owner = top.name if isinstance(top, ast.ClassDef) else None
    names = dict(function.__globals__)
    flags = __future__.annotations.compiler_flag
    exec(compile(tree, "<variant>", "exec", flags, dont_inherit=True), names)
    holder = vars(names[owner]) if owner else names
    new = holder.get(name) or holder[f"_{(owner or '').lstrip('_')}{name}"]
    function.__code__ = new.__code__
    function.__defaults__, function.__kwdefaults__ = new.__defaults__, new.__kwdefaults__
    for key, value in names.items():
        function.__globals__.setdefault(key, value)
