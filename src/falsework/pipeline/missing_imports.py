"""A file that needs another beside it fails in the sandbox, and that is no bug of its own."""

import re
from pathlib import Path

from falsework.errors import InputError
from falsework.workspace.protocol import Report

_MISSING = {
    r"No module named '(\w+)": ("{}.py", "{}/__init__.py"),
    r"([\w./-]+)(?:: No such file|' file not found)": ("{}",),
    r"cannot find symbol.*?\b(?:class|variable) (\w+)": ("{}.java",),
}
_IN_A_PROJECT = "Give a failing test with --pytest, or copy what it needs into the file."


def refuse_if_incomplete(path: Path, report: Report) -> None:
    errors = {check.outcome.error for check in report.failures}
    errors |= {report.diagnostic.message} if report.diagnostic else set()
    for error in errors:
        if needed := _needed(path, error):
            advice = _IN_A_PROJECT if path.suffix == ".py" else "Copy what it needs into the file."
            raise InputError(f"{path} needs {needed}, but a single file is run alone. {advice}")


def _needed(path: Path, error: str) -> str | None:
    folder = path.resolve().parent
    if "attempted relative import" in error:
        return "the rest of its package" if (folder / "__init__.py").exists() else None
    for pattern, forms in _MISSING.items():
        if found := re.search(pattern, error):
            names = (form.format(found[1][:200]) for form in forms)
            return next((n for n in names if n != path.name and (folder / n).is_file()), None)
    return None
