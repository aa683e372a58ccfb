"""Testing a repair of a file that was too broken to show what its examples call."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from falsework.core.task import Task
from falsework.errors import InputError


def with_tests_for(code: str, task: Task, read: Callable[[str], Task] | None) -> Task:
    """The task with the tests that apply to `code`, if it had none and reading that finds some."""
    unread = not task.tests and (task.spec.signature is None or task.warnings)
    if unread and read and code != task.code:
        with suppress(InputError):  # nothing names one of several functions
            other = read(code)
            if other.tests and other.spec.description == task.spec.description:
                return replace(task, spec=other.spec, tests=other.tests)
    return task
