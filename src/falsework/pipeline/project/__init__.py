"""Repair a failing test in a project: led by a capable model, or else suspect by suspect."""

import os
import shlex
from contextlib import ExitStack
from dataclasses import replace

from falsework.core.result import Result
from falsework.core.task import Task
from falsework.errors import FalseworkError, InputError
from falsework.events import listening
from falsework.models import profile_of
from falsework.pipeline.deliver import Debugged
from falsework.pipeline.journal import Journal
from falsework.pipeline.load import with_options
from falsework.pipeline.options import Options
from falsework.pipeline.project.effects import with_side_effects
from falsework.pipeline.project.failure import find_failure
from falsework.pipeline.project.led import led_by
from falsework.pipeline.project.short_path import suspect_by_suspect
from falsework.pipeline.run import Run
from falsework.pipeline.verdict import Verdict
from falsework.pipeline.word import word
from falsework.strategies.project.repair import GUESSED
from falsework.workspace.project import Target
from falsework.workspace.project.emitted_test import copied_test, running_test
from falsework.workspace.project.investigation import Investigation
from falsework.workspace.project.workspace import ProjectWorkspace


async def debug_project(run: Run, target: Target, options: Options) -> Debugged:
    """Reproduce the failure, and search for a fix. Raises if there is no failure to work on."""
    if options.get("tests") is not None:
        raise InputError("A project is checked by its own tests. Leave out --tests.")
    blank = with_options(Task(""), options, run.settings)  # refuses an unreadable file at once
    journal = Journal()
    with ExitStack() as stack, listening(journal):
        try:
            found = await run.bounded(lambda: find_failure(run, blank, target, stack))
        except FalseworkError as error:
            if target.issue is None:
                raise
            return Debugged(run.with_record(Result.failure(error), journal), blank)  # with its cost
        if found is None:
            raise FalseworkError(f"Stopped ({run.stopped}) while the project's tests first ran.")
        workspace = ProjectWorkspace(found, blank.seed, thorough=blank.thorough)
        try:
            verdict = await _repair(run, blank, target, workspace)
            verdict = await with_side_effects(run, verdict, target, workspace)
            verdict = replace(verdict, is_from_report=target.issue is not None)
            result = word(verdict, workspace.source(verdict.task.name))
        except FalseworkError as error:
            return Debugged(run.with_record(Result.failure(error), journal), blank)
    edits = verdict.edits if verdict.is_offered else ()
    test = _regression_test(found, verdict.task.name)
    return Debugged(run.with_record(result, journal), verdict.task, edits, lambda _: test)


async def _repair(run: Run, blank: Task, target: Target, workspace: ProjectWorkspace) -> Verdict:
    model = run.model
    if not (model and profile_of(model).takes_turns and run.settings.strategy == "sr-exec"):
        return await suspect_by_suspect(run, blank, target, workspace)
    verdict = await led_by(model, run, blank, target, workspace)
    if verdict.is_offered or run.stopped or not (blank.quick_repairs or blank.reference):
        return verdict
    alone = replace(run, model=None)
    fallback = await suspect_by_suspect(alone, replace(blank, candidates=()), target, workspace)
    run.stopped = alone.stopped
    if not fallback.is_offered:
        return verdict
    doubts = (*fallback.attempt.doubts, *[GUESSED] * (fallback.attempt.origin == "quick"))
    return replace(fallback, attempt=replace(fallback.attempt, doubts=doubts))


def _regression_test(found: Investigation, path: str) -> str:
    """Return a test file that fails as the project did. `path` is any file of the project."""
    failure, test, layout = found.suite.failure, found.trace.test, found.suite.copy.layout
    for written in found.suite.copy.extras.values():
        return written.decode()
    if failure.command:
        return running_test(failure.command, os.path.relpath(layout.root / path, layout.here))
    nodes = []
    for node in failure.nodes:
        file, colons, rest = node.partition("::")
        nodes.append(os.path.relpath(layout.file_named(file), layout.root) + colons + rest)
    rerun = running_test(shlex.join(["python", "-m", "pytest", *nodes]), path)
    is_one_test = len({node.partition("[")[0] for node in nodes}) == 1
    return (copied_test(test, failure.first.node) if test and is_one_test else None) or rerun
