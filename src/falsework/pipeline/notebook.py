"""Choose the exercise of a notebook to work on, and say where a result's lines are in its cells."""

from dataclasses import replace

from falsework.core.patch import ORIGINAL
from falsework.core.result import Result
from falsework.events import Notice, emit
from falsework.pipeline.load import Subject
from falsework.sandbox import Sandbox
from falsework.text.notebook import Notebook
from falsework.workspace.file.workspace import FileWorkspace


async def first_failing(subject: Subject, sandbox: Sandbox) -> Subject:
    """Return the first exercise that fails a test, or else the first, with a word on the rest."""
    everyone = [subject, *subject.other_exercises]
    reports = [await FileWorkspace(each.task, sandbox).test(ORIGINAL) for each in everyone]
    failing = [each for each, report in zip(everyone, reports, strict=True) if not report.clean]
    chosen = failing[0] if failing else subject
    others = ", ".join(each.task.focus.name for each in (failing or everyone)[1:])
    if not others:
        return chosen
    fate = f"The tests of {others} fail too" if failing else f"{others} failed no test"
    warning = f"This result is about {chosen.task.focus.name}. {fate}. --function names another."
    return replace(chosen, task=replace(chosen.task, warnings=(*chosen.task.warnings, warning)))


def name_cells(result: Result, notebook: Notebook) -> None:
    """Tell the user the cell of each line that the result names."""
    failure = result.counterexample
    lines = sorted({*result.lines[:5], *([failure.line] if failure and failure.line else [])})
    places = "; ".join(f"line {line} is {notebook.place(line)}" for line in lines)
    if places:
        emit(Notice(f"Lines are counted through the notebook's code: {places}."))
