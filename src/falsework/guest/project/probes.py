"""Statements added to a few functions as their module is compiled.

They cost far less than tracing, and leave the file and its line numbers alone.
"""

from __future__ import annotations

import ast
import builtins
import os
from collections.abc import Callable, Collection, Sequence
from importlib.machinery import SourceFileLoader
from types import CodeType

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def tap(path: str, line: int, names: Sequence[str], called: Callable[..., None]) -> None:
    """Call `called` with these parameters whenever the function defined at `line` starts."""
    on_import([path], lambda _, tree: add_tap(tree, line, names, called))


def add_tap(tree: ast.Module, line: int, names: Sequence[str], called: Callable[..., None]) -> None:
    vars(builtins)["__falsework_call__"] = called
    for node in ast.walk(tree):
        if isinstance(node, _FUNCTIONS) and node.lineno == line:
            probe = statement_at(f"__falsework_call__({', '.join(names)})", node.body[0])
            node.body.insert(is_text(node.body[0]), probe)


def is_text(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def statement_at(text: str, beside: ast.stmt) -> ast.stmt:
    statement = ast.parse(text).body[0]
    for node in ast.walk(statement):
        ast.copy_location(node, beside)
    return statement


def on_import(paths: Collection[str], change: Callable[[str, ast.Module], None]) -> None:
    plain = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        path = os.path.realpath(loader.path)
        if path not in paths:
            return plain(loader, name)
        tree = ast.parse(loader.get_data(path), path)
        change(path, tree)
        return compile(tree, path, "exec", dont_inherit=True)

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign,assignment]
