"""Try many variants of one function on tests that have been collected once."""

from __future__ import annotations
import __future__

import ast
import gc
import json
import os
import signal
from pathlib import Path
from types import FunctionType
from typing import Any, NoReturn

from ...sandbox.channel import CHANNEL_FD, Channel
from .functions import defined
from .reporting import send

_PASSED = 57
"""An exit status that code under test is unlikely to give by itself."""


def screen(items: list[Any], request: dict[str, Any], work: str) -> None:
    """Answer batch after batch, until the job is ended."""
    function = defined(str(Path(work, request["path"])), request["screen"])
    if function is None or not items:
        return
    gc.freeze()
    while True:
        send(kind="pause")
        batch = json.loads(Channel(CHANNEL_FD).receive())
        for variant in batch["variants"]:
            pid = os.fork()
            if not pid:
                _try(items, function, variant, batch["cpu"])
            _, status, usage = os.wait4(pid, 0)
            passed = os.WIFEXITED(status) and os.WEXITSTATUS(status) == _PASSED
            send(kind="variant", passed=passed, late=os.WIFSIGNALED(status), cpu=usage.ru_utime)


def _try(items: list[Any], function: FunctionType, variant: str, cpu: float) -> NoReturn:
    code = 1
    try:
        for timer, number, seconds in (
            (signal.ITIMER_PROF, signal.SIGPROF, cpu),
            (signal.ITIMER_REAL, signal.SIGALRM, 10 * cpu + 1),
        ):
            signal.signal(number, signal.SIG_DFL)
            signal.setitimer(timer, seconds)
        _replace(function, variant)
        for item in items:
            item.ihook.pytest_runtest_setup(item=item)
            item.ihook.pytest_runtest_call(item=item)
            if getattr(item, "_excinfo", None):  # where pytest keeps a unittest's failures
                break
            item.ihook.pytest_runtest_teardown(item=item, nextitem=None)
        else:
            code = _PASSED
    finally:
        os._exit(code)


def _replace(function: FunctionType, variant: str) -> None:
    """Change the function in place, so that every name for it sees the change."""
    tree, name = ast.parse(variant), function.__code__.co_name
    # The module has the names that the cutting declares.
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
