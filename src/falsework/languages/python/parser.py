"""Python's own parser and compiler, kept quiet and kept from raising."""

import ast
import threading
import warnings
from functools import lru_cache
from types import CodeType
from typing import Any

from falsework.core.behaviour import Diagnostic

_REFUSALS = (SyntaxError, ValueError, OverflowError, RecursionError, MemoryError)
_WARNING_FILTERS = threading.Lock()


def _compile(code: str, flags: int = 0, path: str = "<program>") -> Any:
    with _WARNING_FILTERS, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return compile(code.removeprefix("\ufeff"), path, "exec", flags, dont_inherit=True)


@lru_cache(maxsize=256)
def diagnose(code: str) -> Diagnostic | None:
    """Return the first thing that `compile` refuses. Nothing is executed."""
    try:
        _compile(code)
    except SyntaxError as error:
        return Diagnostic(f"{type(error).__name__}: {error.msg}", error.lineno, error.offset)
    except (RecursionError, MemoryError):
        return Diagnostic("SyntaxError: the code is nested too deeply to compile")
    except _REFUSALS as error:
        return Diagnostic(f"SyntaxError: {error}")
    return None


def compiled(code: str, path: str) -> CodeType | None:
    try:
        module: CodeType = _compile(code, path=path)
    except _REFUSALS:
        return None
    return module


def runnable_lines(code: str) -> frozenset[int]:
    """Return the lines that `cover` can report: those for which there are instructions."""
    module = compiled(code, "<program>")
    waiting = [module] if module else []
    lines: set[int] = set()
    while waiting:
        block = waiting.pop()
        lines.update(line for _, _, line in block.co_lines() if line)
        waiting += [each for each in block.co_consts if isinstance(each, CodeType)]
    return frozenset(lines)


def parse(code: str) -> ast.Module | None:
    try:
        tree: ast.Module = _compile(code, ast.PyCF_ONLY_AST)
    except _REFUSALS:
        return None
    return tree


def parse_expression(text: str) -> ast.expr | None:
    match parse(f"({text}\n)"):
        case ast.Module(body=[ast.Expr(value=value)]):
            return value
    return None
