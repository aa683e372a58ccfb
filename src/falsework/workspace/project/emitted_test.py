"""Write a project's failure down as a pytest test."""

import ast
from collections.abc import Iterator

from falsework.workspace.project.functions import (
    Function,
    bound_by,
    first_line,
    last_line,
    names_in,
)

_HEAD = '"""A regression test for a failure that Falsework reproduced."""'
_HOOKS = ("setup", "teardown", "pytest_")


def copied_test(test: Function, node: str) -> str | None:
    """The failing test, with the imports, helpers and fixtures of its file that it needs."""
    module = test.module
    if node.partition("[")[0] != f"{module.name}::{test.qualified.replace('.', '::')}":
        return None  # it is inherited, and would not run without its heir
    holder = test.classes[0] if test.classes else test.node
    siblings = [
        f.node for f in module.functions if f.is_test and f.name[:4] == "test" and f != test
    ]
    body = [s for s in module.tree.body if s not in siblings]
    needed: list[ast.stmt] = [holder]
    used: set[str] = set()
    for statement in needed:  # grows while it is walked
        parts = statement.body if isinstance(statement, ast.ClassDef) else []
        for part in [p for p in parts if p not in siblings] + _heading(statement):
            used |= names_in(part) | {n.arg for n in ast.walk(part) if isinstance(n, ast.arg)}
        needed += [s for s in body if s not in needed and _serves(s, used)]
    if "__file__" in used or any(isinstance(s, ast.ImportFrom) and s.level for s in needed):
        return None  # it would work in one folder only
    dropped = {n for s in siblings for n in _lines(s)}
    dropped |= {n + 1 for n in dropped if not "".join(module.rows[n : n + 1]).strip()}
    blocks = [
        "\n".join(module.rows[n - 1] for n in _lines(s) if n not in dropped).rstrip()
        + ("" if isinstance(s, ast.Import | ast.ImportFrom) else "\n")
        for s in body
        if s in needed
    ]
    spaced = [f"\n\n{b}" if b.endswith("\n") else f"{b}\n" for b in blocks]
    return f"{_HEAD}\n\n{''.join(spaced).lstrip()}"


def running_test(command: str, file: str) -> str:
    """A test that runs a command in the folder from which `file` leads into the project."""
    return f"""{_HEAD}

import subprocess
import sys
from pathlib import Path

COMMAND = {command!r}
FILE = {file!r}


def test_regression(monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    folders = (*Path(__file__).resolve().parents, Path.cwd())
    folder = next(folder for folder in folders if (folder / FILE).exists())
    done = subprocess.run(COMMAND, shell=True, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
"""


def _heading(statement: ast.stmt) -> list[ast.AST]:
    if isinstance(statement, ast.ClassDef):
        return [*statement.bases, *statement.decorator_list]
    return [statement]


def _serves(statement: ast.stmt, used: set[str]) -> bool:
    """Whether a statement binds a name in use, or acts on every test of its file."""
    names = {
        name
        for node in ast.walk(statement)
        if isinstance(node, ast.stmt)
        for name in bound_by(node)
    }
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        automatic = any("autouse" in ast.unparse(d) for d in statement.decorator_list)
        return statement.name in used or automatic or statement.name.lower().startswith(_HOOKS)
    is_call = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call)
    future = isinstance(statement, ast.ImportFrom) and statement.module == "__future__"
    return is_call or future or bool(names & {*used, "*", "pytestmark"})


def _lines(statement: ast.stmt) -> Iterator[int]:
    yield from range(first_line(statement), last_line(statement) + 1)
