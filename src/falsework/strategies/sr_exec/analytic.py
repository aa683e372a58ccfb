"""The Analytic Stream (A1): from the code and its real failure to a cause and a candidate."""

from dataclasses import replace

from falsework.core.attempt import Attempt
from falsework.core.patch import Patch
from falsework.core.result import Counterexample
from falsework.core.task import Task
from falsework.events import Finished, Started, emit
from falsework.languages.python.docstrings import with_docstrings_of
from falsework.models import Model, Reply, Request, profile_of
from falsework.strategies import ask
from falsework.strategies.prompts import prompt
from falsework.strategies.replies import read_prose, read_sections
from falsework.workspace.protocol import Workspace

SECTIONS = ("Comparison", "Cause", "Fix")
_CAUSE_LENGTH = 600


async def analyse(
    task: Task, model: Model, workspace: Workspace, base: Patch, found: Counterexample | None = None
) -> Attempt | None:
    """Ask for the cause and a fix. `base` is the original, or a partial repair of it.

    `found` is an input on which it fails, though it fails no test.
    """
    emit(Started("A1", "Looking for the fault"))
    brief = profile_of(model).slow
    code = ask.shown(task, workspace, base, brief=brief)
    text = prompt(
        "analytic_brief" if brief else "analytic",
        problem=ask.problem_of(task.spec, brief=brief),
        code=code,
        failure=found.describe() if found else await ask.failure_of(task, workspace, base),
    )
    reply = await model.answer(repair_request("A1", task, model, text, code))
    fix = read_repair(reply, task, model, workspace, base)
    if fix is None:
        emit(Finished("A1", "The reply held no whole fix"))
    elif fix.patch == base:
        emit(Finished("A1", "The model changed nothing", fix.cause))
    else:
        output = ask.output_of(fix.patch, task, workspace)
        emit(Finished("A1", "Proposed a fix", f"{fix.cause}\n\n{output}".lstrip()))
    return fix


def repair_request(step: str, task: Task, model: Model, text: str, code: str) -> Request:
    """Return the request for a fix of `code`, the block that `text` shows."""
    asked, profile = ask.request(step, task.language, text), profile_of(model)
    if not (profile.slow and profile.can_prefill):
        return replace(asked, expected_tokens=asked.expected_tokens + ask.room_for(code))
    return ask.for_code(asked, task.language, code)


def read_repair(
    reply: Reply, task: Task, model: Model, workspace: Workspace, base: Patch
) -> Attempt | None:
    """Return the reply's fix on top of `base`, with its cause."""
    sections = read_sections(reply.text, SECTIONS)
    fix_only = replace(reply, text=sections.get("Fix") or reply.text)
    patch = ask.patch_in(fix_only, task, workspace, model, base)
    if patch is None:
        return None
    before, after = (workspace.read(each, task.name) for each in (base, patch))
    if task.language == "python" and before and after:
        patch = patch.with_file(task.name, with_docstrings_of(before, after), original=task.code)
    cause = " ".join(read_prose(sections.get("Cause", "")).split())
    return Attempt(
        patch, "candidate", cause[:_CAUSE_LENGTH], by_small_model=not profile_of(model).trusted
    )
