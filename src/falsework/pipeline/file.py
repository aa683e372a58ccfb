"""Debug a single file."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial

from falsework.core.attempt import Attempt
from falsework.core.patch import ORIGINAL
from falsework.core.result import Result
from falsework.errors import FalseworkError
from falsework.events import Notice, emit, listening
from falsework.pipeline.deliver import Debugged
from falsework.pipeline.journal import Journal
from falsework.pipeline.load import Subject
from falsework.pipeline.missing_imports import refuse_if_incomplete
from falsework.pipeline.notebook import first_failing, name_cells
from falsework.pipeline.other_tests import with_other_tests_settled
from falsework.pipeline.regression_test import regression_test
from falsework.pipeline.reread import with_tests_for
from falsework.pipeline.run import Run
from falsework.pipeline.samples import with_samples_settled
from falsework.pipeline.top_level_code import top_level_of
from falsework.pipeline.verdict import Verdict
from falsework.pipeline.word import word
from falsework.text.notebook import Notebook
from falsework.workspace.file.callee import FileCallee
from falsework.workspace.file.workspace import FileWorkspace, MakeCallee


async def debug_file(
    run: Run,
    subject: Subject,
    *,
    fixing: bool,
    make_callee: MakeCallee = FileCallee,
    search: Callable[[Run], Awaitable[Attempt]] | None = None,
) -> Debugged:
    """Search for an attempt, assess it, and word the result. A failure is a result too."""
    task, journal = subject.task, Journal()
    workspace_for = partial(
        FileWorkspace, sandbox=run.sandbox, source=subject.source, make_callee=make_callee
    )
    with listening(journal):
        try:
            if subject.other_exercises or task.unread_samples:
                subject = await run.bounded(partial(_settled, run, subject)) or subject
                task = subject.task
            workspace = workspace_for(task)
            if task.other_tests:
                settle = partial(with_other_tests_settled, task, workspace.callee(task.focus))
                task = await run.bounded(settle) or task
                subject = replace(subject, task=task)
                workspace = workspace_for(task)
            for warning in task.warnings:
                emit(Notice(warning))
            # A failing sandbox fails here, before any request is paid for.
            report = await run.bounded(lambda: workspace.test(ORIGINAL))
            if report:
                callee = workspace.callee(task.focus)
                await run.bounded(lambda: refuse_if_incomplete(callee, subject.source.path, report))
            attempt = await (search(run) if search else run.search(task, workspace, fixing=fixing))
            verdict = await assess_file(run, subject, attempt, workspace, fixing=fixing)
            result = word(verdict, subject.source)
            if isinstance(subject.source, Notebook):
                name_cells(result, subject.source)
        except FalseworkError as error:
            return Debugged(run.with_record(Result.failure(error), journal), task)
    test = None
    if failure := result.counterexample:
        test = partial(regression_test, source=subject.source, task=task, failure=failure)
    edits = verdict.edits if verdict.is_offered else ()
    return Debugged(run.with_record(result, journal), task, edits, test)


async def _settled(run: Run, subject: Subject) -> Subject:
    """Return the subject with what only a run can tell: its samples, or a notebook's exercise."""
    if subject.other_exercises:
        return await first_failing(subject, run.sandbox)
    return replace(subject, task=await with_samples_settled(subject.task, run.model, run.sandbox))


async def assess_file(
    run: Run, subject: Subject, attempt: Attempt, workspace: FileWorkspace, *, fixing: bool
) -> Verdict:
    """Return an attempt's verdict, on tests that are read again if only it shows what they call."""
    code = workspace.read(attempt.patch, subject.task.name) or ""
    task = with_tests_for(code, subject.task, subject.reread)
    if task is not subject.task:
        workspace = FileWorkspace(task, run.sandbox, subject.source)
    verdict = await run.assess(task, attempt, workspace, fixing=fixing)
    if verdict.before is None or verdict.failure or verdict.is_offered:
        return verdict
    return replace(verdict, top_level=await run.bounded(lambda: top_level_of(task, run.sandbox)))
