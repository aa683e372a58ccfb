"""Find the failure to work on: the user's own, or a test that is written from their report."""

from contextlib import ExitStack
from dataclasses import replace

from falsework.core.task import Task
from falsework.errors import InputError
from falsework.models import profile_of
from falsework.pipeline.run import Run
from falsework.strategies.project.conversation import Conversation
from falsework.strategies.project.repair import turns_for
from falsework.strategies.project.reproduce import Reproduction
from falsework.workspace.project import Target
from falsework.workspace.project.extra_tests import free_test_path, tests_in
from falsework.workspace.project.failure import require_pytest
from falsework.workspace.project.investigation import Investigation, investigate, open_project

_SMALL_MODEL_TURNS = 4


async def find_failure(run: Run, blank: Task, target: Target, stack: ExitStack) -> Investigation:
    """Return what is known of the failure. For a bug report, the model first writes its test."""
    if target.issue is None:
        return await investigate(await open_project(run.sandbox, target, stack), target)
    if (target.pytest, target.traceback, target.command) != (None, None, None):
        raise InputError("Give --issue alone. With a failing test, pass the report as --spec.")
    if run.model is None:
        raise InputError("--issue needs a model to write the test. Name one with --model.")
    if not target.issue.strip():
        raise InputError("The bug report is empty.")
    project = await open_project(run.sandbox, target, stack)
    require_pytest(project.copy)
    path = free_test_path(project)
    turns = turns_for(blank) if profile_of(run.model).takes_turns else _SMALL_MODEL_TURNS
    conversation = Conversation(run.model, "report", turns)
    test = await Reproduction(conversation, project, target.issue, path).run()
    project.copy.extras[path] = test.encode(errors="replace")
    project.index.add(path, test)
    return await investigate(
        replace(project, nodes=[f"{path}::{n}" for n in tests_in(test)]), target
    )
