"""Run a program's top level, so that its entry point can be called."""

import __future__

import ast
import builtins
import contextlib
import functools
import importlib
import re
import sys
from types import CodeType, ModuleType
from typing import Any

from .clock import Clock, TimeUp
from .environment import RECURSION_LIMIT, implicit_names
from .plan import JobPlan
from .reports import FILENAME
from .siblings import SiblingImporter
from .toplevel import roles

MODULE = "solution"
FAILED_STAR_IMPORT = "__failed_star_import__"
"""The global that holds the error of a `from x import *`. What that would bind cannot be told."""

_OPTIONAL_CPU = 0.25
_OPTIONAL_WALL = 0.75
_PARSING_DEPTH = 3000  # the compiler recurses in C, as deep as the recursion limit lets it
_STATEMENT = re.compile(r"^(?!(?:def|class|import|from|async)\b|[\s#@)]|$)", re.MULTILINE)


class MissingEntry(NameError):
    """The program lacks the function or class that is to be called."""


def compiled(code: str) -> CodeType:
    sys.setrecursionlimit(_PARSING_DEPTH)
    try:
        return compile(code.removeprefix("\ufeff"), FILENAME, "exec", dont_inherit=True)
    finally:
        sys.setrecursionlimit(RECURSION_LIMIT)


def load(code: str, whole: CodeType, plan: JobPlan, clock: Clock) -> ModuleType:
    """Run the top level and return the module. Only a statement that is needed may raise."""

    def run_top_level(module: ModuleType) -> None:
        names = vars(module)
        names["__builtins__"] = (_shared_builtins if plan.with_test else _builtins)(plan.leetcode)
        if not _STATEMENT.search(code):
            # Only definitions: there is nothing to sort out unless one of them fails.
            blank = dict(names)
            with contextlib.suppress(Exception):
                return clock.limit(plan.load_cpu, lambda: exec(whole, names))
            names.clear()
            names.update(blank)
        return _load_by_statement(code, whole, names, plan, clock)

    if plan.siblings:
        SiblingImporter(plan, run_top_level).install()
        return importlib.import_module(plan.module)
    is_named = plan.with_test and plan.module and plan.module not in sys.modules
    name = plan.module if is_named else MODULE
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = f"{name}.py"
    run_top_level(module)
    return module


def find(names: dict[str, Any], root: str) -> Any:
    if root not in names:
        raise MissingEntry(f"the program does not define {root}")
    return names[root]


@functools.cache
def _builtins(leetcode: bool) -> dict[str, Any]:
    """Return the builtins with the implicit names, which thus stay out of the globals."""
    names = {**implicit_names(leetcode), **vars(builtins), "exit": sys.exit, "quit": sys.exit}
    names["input"] = lambda prompt="": ""  # a pause left in for debugging
    if leetcode:
        names.update(stdin=sys.stdin, stdout=sys.stdout, stderr=sys.stderr)
    return names


def _shared_builtins(leetcode: bool) -> dict[str, Any]:
    """Return the interpreter's own builtins, with the implicit names added."""
    read_line = builtins.input

    def read_or_go_on(prompt: object = "") -> str:
        with contextlib.suppress(EOFError, OSError):  # the test has given it nothing to read
            return read_line(prompt)
        return ""

    vars(builtins).update(_builtins(leetcode), input=read_or_go_on)
    return vars(builtins)


def _load_by_statement(
    code: str, whole: CodeType, names: dict[str, Any], plan: JobPlan, clock: Clock
) -> None:
    """Run the top-level statements one by one, each as its `Role` says."""
    body = [node for node in ast.parse(code.removeprefix("\ufeff")).body if not _is_inert(node)]
    flags = whole.co_flags & __future__.annotations.compiler_flag
    for node, role in zip(body, roles(body, plan.root), strict=True):
        if role == "demo":
            continue
        piece = compile(ast.Module([node], []), FILENAME, "exec", flags, dont_inherit=True)
        work = functools.partial(exec, piece, names)
        try:
            if role == "optional":
                clock.limit_waiting(_OPTIONAL_CPU, _OPTIONAL_WALL, work)
            else:
                clock.limit(plan.load_cpu, work)
        except (Exception, TimeUp) as error:
            if role == "needed":
                raise
            if isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
                names[FAILED_STAR_IMPORT] = error
        except SystemExit:
            if role == "needed" or plan.root not in names:
                raise


def _is_inert(node: ast.stmt) -> bool:
    """Return whether a statement is a docstring or an `if __name__ == '__main__'` block."""
    if isinstance(node, ast.If) and not node.orelse:
        return ast.unparse(node.test) in ("__name__ == '__main__'", "'__main__' == __name__")
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
