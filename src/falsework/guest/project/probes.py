"""Statements added to a few functions as their module is compiled.

They cost far less than tracing, and leave the file and its line numbers alone.
"""

from __future__ import annotations

import ast
import builtins
import os
from collections.abc import Callable, Mapping, Sequence
from importlib.machinery import SourceFileLoader
from types import CodeType
from typing import Any

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def mark(spans: Mapping[str, Sequence[Sequence[int]]], hit: Callable[[Any], None]) -> None:
    """Call `hit((file number, line))` before each statement in these spans of these files."""
    vars(builtins)["__falsework_hit__"] = hit
    numbers = {path: number for number, path in enumerate(spans)}

    def change(path: str, tree: ast.Module) -> None:
        for function in [n for n in ast.walk(tree) if isinstance(n, _FUNCTIONS)]:
            if any(line == function.lineno for line, _ in spans[path]):
                _mark_blocks(function, numbers[path])

    _on_import(list(spans), change)


def tap(path: str, line: int, names: Sequence[str], called: Callable[..., None]) -> None:
    """Call `called` with these parameters whenever the function defined at `line` starts."""
    _on_import([path], lambda _, tree: add_tap(tree, line, names, called))


def add_tap(tree: ast.Module, line: int, names: Sequence[str], called: Callable[..., None]) -> None:
    vars(builtins)["__falsework_call__"] = called
    for node in ast.walk(tree):
        if isinstance(node, _FUNCTIONS) and node.lineno == line:
            probe = _statement(f"__falsework_call__({', '.join(names)})", node.body[0])
            node.body.insert(_is_text(node.body[0]), probe)


def _mark_blocks(function: ast.AST, number: int) -> None:
    for node in list(ast.walk(function)):
        for field in ("body", "orelse", "finalbody"):
            block = getattr(node, field, None)
            if isinstance(block, list) and not isinstance(node, ast.ClassDef):
                marked = []
                for statement in block:
                    if not _is_text(statement):
                        text = f"__falsework_hit__(({number}, {statement.lineno}))"
                        marked.append(_statement(text, statement))
                    marked.append(statement)
                setattr(node, field, marked)


def _is_text(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _statement(text: str, beside: ast.stmt) -> ast.stmt:
    statement = ast.parse(text).body[0]
    for node in ast.walk(statement):
        ast.copy_location(node, beside)
    return statement


def _on_import(paths: Sequence[str], change: Callable[[str, ast.Module], None]) -> None:
    plain = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        path = os.path.realpath(loader.path)
        if path not in paths:
            return plain(loader, name)
        tree = ast.parse(loader.get_data(path), path)
        change(path, tree)
        return compile(tree, path, "exec", dont_inherit=True)

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign,assignment]
