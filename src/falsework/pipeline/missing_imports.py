"""Refuse a file that fails for want of a library or another file, which is no bug of its own."""

import ast
import re
import sys
from dataclasses import replace
from pathlib import Path

from falsework.core.attempt import Suggestions
from falsework.core.behaviour import Behaviour
from falsework.core.patch import ORIGINAL, Patch
from falsework.core.task import Program, Task
from falsework.errors import InputError
from falsework.intake.local_modules import imports_in
from falsework.languages.python.libraries import missing_library
from falsework.workspace.file.callee import FileCallee
from falsework.workspace.protocol import Report

_MISSING = {
    r"No module named '(\w+)": ("{}.py", "{}/__init__.py"),
    r"FileNotFoundError: .*: '([\w./-]+)'": ("{}",),
    r"([\w./-]+)(?:: No such file|' file not found)": ("{}",),
    r"cannot find symbol.*?\b(?:class|variable) (\w+)": ("{}.java",),
}
_IN_A_PROJECT = "Give a failing test with --pytest, or copy what it needs into the file."
_COPY_IT = "Copy what it needs into the file."
_NO_FIXTURE = re.compile(r"Failed: fixture '(\w+)' not found")
_UNLOADABLE = re.compile(r"ImportError: cannot load ([\w.]+): (.*)")


async def refuse_if_incomplete(callee: FileCallee, path: Path | None, report: Report) -> None:
    """Raise `InputError` if the original or the reference fails because something is not there."""
    task = callee.task
    outcomes = [check.outcome for check in report.failures]
    if report.diagnostic:
        outcomes.append(Behaviour("compile-error", error=report.diagnostic.message))
    elif not report.checks and _has_foreign_imports(callee.program(ORIGINAL)):
        outcomes += await _tried(callee, ORIGINAL)
    for outcome in outcomes:
        _refuse_failure(task, path, outcome)
    reference = task.reference
    if reference and (reference.language != "python" or _has_foreign_imports(reference)):
        of_reference = replace(task, code=reference.code, language=reference.language)
        for outcome in await _tried(callee, callee.stand_in(reference)):
            if missing := missing_from_surroundings(of_reference, outcome):
                raise InputError(f"The reference cannot be run: {missing}")


def _has_foreign_imports(program: Program) -> bool:
    """Return whether a Python program imports anything but the standard library."""
    for statement in imports_in(program.code) if program.language == "python" else ():
        names = [alias.name for alias in statement.names]
        modules = [statement.module or ""] if isinstance(statement, ast.ImportFrom) else names
        if any(module.partition(".")[0] not in sys.stdlib_module_names for module in modules):
            return True
    return False


async def _tried(callee: FileCallee, patch: Patch) -> list[Behaviour]:
    """Return what a program does on one input, which is enough to show whether it loads."""
    if callee.signature is None:
        return []
    inputs = (await callee.inputs(Suggestions())).usual[:1]
    return await callee.call(patch, inputs or [("",)], max_timeouts=1)


def _refuse_failure(task: Task, path: Path | None, outcome: Behaviour) -> None:
    if path and (needed := _file_beside(path, outcome.error)):
        advice = _IN_A_PROJECT if path.suffix == ".py" else _COPY_IT
        raise InputError(f"{path} needs {needed}, but a single file is run alone. {advice}")
    if missing := missing_from_surroundings(task, outcome):
        raise InputError(f"{path or 'The code'} cannot be checked: {missing}")


def missing_from_surroundings(task: Task, outcome: Behaviour) -> str | None:
    """Return what a program or its test lacks, with the remedy."""
    if task.language != "python":
        from falsework.languages.native import libraries

        needed = outcome.ending == "compile-error" and libraries.missing_library(
            task.code, outcome.error
        )
        return f"it needs {needed}, which the compiler cannot find. {_COPY_IT}" if needed else None
    if module := missing_library(outcome.error):
        return (
            f"the module {module} is not installed. Install it beside Falsework, or give a failing "
            "test with --pytest to use your own interpreter."
        )
    if fixture := _NO_FIXTURE.match(outcome.error):
        return (
            f"no test file or conftest.py defines the fixture {fixture[1]}. If a plugin does, give "
            "the test with --pytest."
        )
    if sibling := _UNLOADABLE.match(outcome.error):
        return f"{sibling[1]}, which it imports, fails to load ({sibling[2]}). {_IN_A_PROJECT}"
    if "attempted relative import" in outcome.error:
        return "it imports from its package, so give it as a file that lies in that package."
    return None


def _file_beside(path: Path, error: str) -> str | None:
    folder = path.resolve().parent
    for pattern, forms in _MISSING.items():
        if found := re.search(pattern, error):
            names = (form.format(found[1][:200]) for form in forms)
            return next((n for n in names if n != path.name and (folder / n).is_file()), None)
    return None
