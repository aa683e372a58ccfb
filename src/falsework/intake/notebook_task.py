"""Read a notebook's exercises: each is a function, its cells of asserts and the Markdown above."""

import re
from dataclasses import dataclass, replace
from functools import partial

from falsework.core.task import Task, Test
from falsework.errors import InputError
from falsework.languages import language_named
from falsework.text.notebook import Cell, Notebook

_TESTS = "notebook.py"
_ASSIGNED = re.compile(r"(?m)(?:^(?=\w++ *+=(?!=))|^def )(\w++)")
_MOST_EXERCISES = 100


@dataclass(frozen=True)
class Exercise:
    notebook: Notebook
    function: str | None
    """None where no test calls a function by name, so that the usual rules choose one."""
    test_cells: tuple[Cell, ...]
    warnings: tuple[str, ...]

    def task(self, read: "partial[Task]", code: str) -> Task:
        """Return the exercise's task. `read` has the user's options, which come first."""
        given = read.keywords
        places = [] if given["tests"] else [(c, at) for c in self.test_cells for at in c.tests]
        tests = "\n".join(cell.lines[at] for cell, at in places)
        own = {"tests": tests, "tests_name": _TESTS} if tests else {}
        description = given["description"] or self._prose() or None
        task = read(
            code, description=description, function=given["function"] or self.function, **own
        )
        return replace(
            task,
            tests=tuple(_named_by_cell(test, places) for test in task.tests),
            warnings=(*task.warnings, *self.warnings),
        )

    def _prose(self) -> str:
        definitions = language_named("python").definitions(self.notebook.text)
        own = [each for each in definitions if each.name == self.function] or definitions
        return self.notebook.prose_above(own[-1].first_line if own else len(self.notebook.text))


def exercises(notebook: Notebook, function: str | None) -> list[Exercise]:
    """Return an exercise for `function`, or else for each function that the cells test."""
    definitions = language_named("python").definitions(notebook.text)
    lines = {d.name: d.first_line for d in definitions if d.kind == "function" and not d.owner}
    test_cells = [cell for cell in notebook.cells if cell.tests]
    by_function: dict[str | None, list[Cell]] = {}
    for cell in test_cells:
        called = [
            name for name in re.findall(r"(?<!\.)\b(\w++)[(,)]", _tests_in(cell)) if name in lines
        ]
        # Helpers are defined first, so a cell is about the latest of the functions that it calls.
        subject = (
            function if function in called else max(called, key=lines.__getitem__, default=None)
        )
        by_function.setdefault(subject, []).append(cell)
    warnings: tuple[str, ...] = ()
    if function:
        by_function = {function: by_function.get(function) or by_function.get(None, [])}
    elif None in by_function and len(by_function) > 1:
        numbers = ", ".join(str(cell.number) for cell in by_function.pop(None))
        warnings = (
            f"The tests in cell {numbers} call no function of the notebook, and were not run.",
        )
    if len(by_function) > _MOST_EXERCISES:
        raise InputError(
            f"{notebook.path} tests over {_MOST_EXERCISES} functions. Name one with --function."
        )
    return [
        Exercise(notebook, name, _with_setup(cells, test_cells), warnings)
        for name, cells in (by_function or {None: []}).items()
    ]


def _tests_in(cell: Cell) -> str:
    return "\n".join(cell.lines[at] for at in cell.tests)


def _with_setup(own: list[Cell], test_cells: list[Cell]) -> tuple[Cell, ...]:
    """Return an exercise's cells, after the earlier cells of tests whose variables they use."""
    numbers = {cell.number for cell in own}
    needed: set[str] = set()
    chosen = []
    for cell in reversed(test_cells):
        assigned = set(_ASSIGNED.findall(_tests_in(cell)))
        if cell.number in numbers or assigned & needed:
            chosen.append(cell)
            needed = (needed | set(re.findall(r"\w+", _tests_in(cell)))) - assigned
    return tuple(reversed(chosen))


def _named_by_cell(test: Test, places: list[tuple[Cell, int]]) -> Test:
    line = re.fullmatch(rf"{re.escape(_TESTS)}:(\d+)", test.name)
    if line is None or not places:
        return test
    cell, at = places[int(line[1]) - 1]
    return replace(test, name=f"cell {cell.number}, line {at + 1}")
