"""The Analytic Stream (A1): from the code and its real failure to a cause and a candidate."""

from dataclasses import replace

from falsework.attempt import Attempt
from falsework.checking.protocol import Report
from falsework.events import Finished, Started, emit
from falsework.models import Model, Reply, Request
from falsework.replies import read_prose, read_sections
from falsework.strategies import asking
from falsework.strategies.prompts import prompt
from falsework.task import Task

_CAUSE_LENGTH = 600


async def analyse(task: Task, code: str, report: Report, model: Model) -> Attempt | None:
    """`code` is the original, or a partial repair of it, and `report` its run on the tests."""
    emit(Started("A1", "Looking for the fault"))
    text = prompt(
        "analytic_brief" if model.local else "analytic",
        problem=asking.problem_of(task.spec),
        code=asking.shown(task, code),
        failure=asking.failure_of(report, task, code),
    )
    reply = await model.answer(repair_request("A1", task, code, text, model))
    candidate = read_repair(reply, task, code)
    if candidate is None:
        emit(Finished("A1", "The reply held no whole fix"))
    elif candidate.code == code:
        emit(Finished("A1", "The model changed nothing", candidate.cause))
    else:
        emit(Finished("A1", "Proposed a fix", f"{candidate.cause}\n\n{candidate.code}".lstrip()))
    return candidate


def repair_request(step: str, task: Task, code: str, text: str, model: Model) -> Request:
    asked, block = asking.request(step, task.language, text), asking.shown(task, code)
    if model.local:
        return asking.for_code(asked, task.language, block)
    return replace(asked, expected_tokens=asked.expected_tokens + asking.room_for(block))


def read_repair(reply: Reply, task: Task, base: str) -> Attempt | None:
    sections = read_sections(reply.text, ("Comparison", "Cause", "Fix"))
    code = asking.code_in(replace(reply, text=sections.get("Fix") or reply.text), task, base)
    if code is None:
        return None
    cause = " ".join(read_prose(sections.get("Cause", "")).split())
    return Attempt(code, "candidate", cause[:_CAUSE_LENGTH])
