"""Save a whole program's counterexample as a sample: an `.in` file, and its answer beside it."""

from pathlib import Path

from falsework.core.result import Counterexample
from falsework.core.task import Task
from falsework.errors import InputError
from falsework.pipeline.regression_test import save_test


def save_sample(path: Path, task: Task, failure: Counterexample) -> list[Path]:
    """Write the input to `path`, and the answer if one is known. Return the files written."""
    entry = task.spec.signature
    if entry is None or entry.kind != "program" or failure.args is None:
        raise InputError(
            f"This failure is no program's input, so {path} was not written. Name a .py file."
        )
    uses_ans = any(path.parent.glob("*.ans"))
    answer = path.with_suffix(".ans" if uses_ans else ".out")
    if answer.exists():
        raise InputError(f"{answer} already exists. Give --emit-test a new name.")
    save_test(path, failure.args[0])
    if not (failure.source and isinstance(failure.expected, str)):
        return [path]
    save_test(answer, failure.expected)
    return [path, answer]
