"""Decide what a file's tests of its other functions mean, by running them on the original."""

from dataclasses import replace

from falsework.core.behaviour import Behaviour
from falsework.core.patch import ORIGINAL
from falsework.core.task import Script, Task
from falsework.languages import Conditions
from falsework.pipeline.missing_imports import missing_from_surroundings
from falsework.workspace.file.callee import TEST_CPU, FileCallee

_TOTAL_CPU = 10.0


async def with_other_tests_settled(task: Task, callee: FileCallee) -> Task:
    """Return the task with each of `other_tests` as a test, a guard or a warning.

    One becomes a test if it passes by calling the entry point, or shows a bug in a helper of it.
    """
    tests, guards, warnings = list(task.tests), [], list(task.warnings)
    spent = 0.0
    for done, script in enumerate(task.other_tests):
        if spent > _TOTAL_CPU:
            left = len(task.other_tests) - done
            warnings.append(f"To save time, {left} tests of other functions were not run.")
            break
        outcome = await callee.run_script(ORIGINAL, script, Conditions(TEST_CPU))
        spent += outcome.cpu
        if outcome.ending == "compile-error":
            guards += [script] if script.subject == "helper" else []
        elif outcome.returned:
            if outcome.value is None:
                (tests if outcome.calls else guards).append(script)
        elif script.subject == "helper" and _shows_a_bug(task, outcome):
            tests.append(script)
        else:
            warnings.append(_left_out(script, outcome))
    return replace(
        task, tests=tuple(tests), other_tests=(), guards=tuple(guards), warnings=tuple(warnings)
    )


def _shows_a_bug(task: Task, outcome: Behaviour) -> bool:
    """Return False where the test itself is broken, as by a name that it never defines."""
    is_verdict = outcome.error.startswith(("Failed", "AssertionError"))
    in_program = outcome.line is not None and not missing_from_surroundings(task, outcome)
    return is_verdict or in_program


def _left_out(script: Script, outcome: Behaviour) -> str:
    return (
        f"The file fails {script.name} ({outcome.error.removeprefix('Failed: ')}). "
        "That test is of another function, and was left out."
    )
