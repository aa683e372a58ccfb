"""Find which parts of a whole program's output are prompts, and so no part of its answer."""

import ast
import builtins
import contextlib
import os
import re
import sys
from collections.abc import Iterator
from types import CodeType
from typing import Any

from .reports import FILENAME

_PRINT_PROMPT = "__print_prompt__"
_PRINTS_A_QUESTION = re.compile(r"""print\(\s*["'].*[:?>] *(\\n)?["']""")
_QUESTION = re.compile(r"(?s).*[^\W\d].*[:?>]\s*")


class Prompts:
    """Takes the place of `input`, and notes where in standard output each prompt lies."""

    def __init__(self) -> None:
        self.spans: list[tuple[int, int]] = []
        self._input = builtins.input
        vars(builtins).update({"input": self._ask, _PRINT_PROMPT: self._print})

    def _ask(self, prompt: object = "", /) -> str:
        if prompt != "":
            self._print(prompt, end="")
        return self._input()

    def _print(self, *values: object, **options: Any) -> None:
        start = _position()
        print(*values, **options)
        self.spans.append((start, _position()))


def _position() -> int:
    with contextlib.suppress(AttributeError, ValueError):
        sys.stdout.flush()
    return os.lseek(1, 0, os.SEEK_CUR)


def with_printed_prompts(code: str, whole: CodeType) -> CodeType:
    """Return the compiled program, with each `print("Age?")` before an `input()` as a prompt."""
    if not _PRINTS_A_QUESTION.search(code):
        return whole
    tree = ast.parse(code.removeprefix("\ufeff"))
    for statement, following in _neighbours(tree):
        match statement:
            case ast.Expr(ast.Call(ast.Name("print") as name, [ast.Constant(str(text))])) if (
                _QUESTION.fullmatch(text) and _reads_a_line(following)
            ):
                name.id = _PRINT_PROMPT
    return compile(tree, FILENAME, "exec", dont_inherit=True)


def _neighbours(tree: ast.AST) -> Iterator[tuple[ast.stmt, ast.stmt]]:
    for node in ast.walk(tree):
        for field in ("body", "orelse"):
            if isinstance(block := getattr(node, field, None), list):
                yield from zip(block, block[1:], strict=False)  # noqa: RUF007


def _reads_a_line(statement: ast.stmt) -> bool:
    """Return whether a statement reads at once. A loop or a branch may have a heading above it."""
    assigns = isinstance(statement, (ast.Assign, ast.AnnAssign, ast.AugAssign))
    return assigns and bool(re.search(r"\binput\(\)|\breadline\(", ast.unparse(statement)))
