"""Run tests that a model wrote, beside the project's own. They exist in the copy alone."""

import ast
import itertools
from collections import Counter

from falsework.core.patch import Patch
from falsework.languages.python.parser import parse
from falsework.workspace.bounds import is_test_file
from falsework.workspace.project.edits import ProjectFiles
from falsework.workspace.project.functions import Definition, Module
from falsework.workspace.project.investigation import Investigation, OpenProject
from falsework.workspace.project.runs import TestRun, run_pytest

_OWN_FILE = "test_siblings_of_the_failure.py"
_CPU = 3.0


def tests_in(code: str) -> list[str]:
    """Return the node ids, within their file, of the tests that some code defines."""
    tree = parse(code)
    nodes = []
    for statement in tree.body if tree else ():
        is_class = isinstance(statement, ast.ClassDef)
        prefix = f"{statement.name}::" if isinstance(statement, ast.ClassDef) else ""
        members = getattr(statement, "body", []) if is_class else [statement]
        named = [member.name for member in members if isinstance(member, Definition)]
        nodes += [prefix + name for name in named if name.startswith("test")]
    return list(dict.fromkeys(nodes))


def free_test_path(project: OpenProject) -> str:
    """Return a path for a new test file, in the folder whose conftest.py most tests share."""
    root = project.copy.pristine
    tests = [path for path in root.rglob("test*.py") if is_test_file(str(path.relative_to(root)))]
    folders = Counter(path.parent for path in sorted(tests))
    folder = max(folders, key=lambda f: (folders[f], -len(f.parts)), default=root)
    names = (f"test_reported_bug{'_' * count}.py" for count in itertools.count())
    return next(folder / n for n in names if not (folder / n).exists()).relative_to(root).as_posix()


def host_of(found: Investigation) -> Module | None:
    """Return the failing test's file, to which new tests are added for its imports and fixtures."""
    test = found.trace.test
    return test.module if test and not found.failure.command else None


async def run_extra_tests(
    found: Investigation, files: ProjectFiles, patch: Patch, code: str
) -> dict[str, TestRun]:
    """Return the run of each test that could be collected, by its name."""
    host = host_of(found)
    path = host.name if host else _OWN_FILE
    text = f"{files.read(patch, path) or ''}\n\n{code}\n"
    overlay = {**files.overlay(patch), path: text.encode(errors="replace")}
    only = [f"{path}::{name}" for name in tests_in(code)]
    session = await run_pytest(
        found.suite.copy, overlay, nodes=[path], only=only, cpu=_CPU, waits=True, impatient=True
    )
    return {node.partition("::")[2]: run for node, run in session.tests.items()}
