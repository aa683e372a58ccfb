"""Chain-of-Agents (Zhang et al.): workers read chunks and pass notes; a manager writes the fix."""

import math

from falsework.core.attempt import Attempt
from falsework.core.patch import ORIGINAL
from falsework.core.task import Task
from falsework.events import Finished, Started, emit
from falsework.models import Model
from falsework.strategies import ask
from falsework.strategies.candidates import Candidates
from falsework.strategies.prompts import prompt
from falsework.strategies.replies import read_prose
from falsework.text.fences import fenced
from falsework.workspace.protocol import Workspace

_CHUNK_LINES = 15
_FEWEST_WORKERS, _MOST_WORKERS = 2, 8


async def coa(task: Task, model: Model, workspace: Workspace, candidates: Candidates) -> Attempt:
    code = workspace.callee(task.focus).excerpt(ORIGINAL).code
    lines = code.strip("\n").split("\n")
    workers = min(max(math.ceil(len(lines) / _CHUNK_LINES), _FEWEST_WORKERS), _MOST_WORKERS)
    size = math.ceil(len(lines) / workers)
    starts = range(0, len(lines), size)
    notes = "There are none yet."
    for number, start in enumerate(starts, 1):
        chunk = lines[start : start + size]
        emit(Started("worker", f"Worker {number} of {len(starts)} is reading"))
        text = prompt(
            "coa_worker",
            problem=ask.problem_of(task.spec),
            number=number,
            count=len(starts),
            first=start + 1,
            last=start + len(chunk),
            code=fenced("\n".join(chunk), task.language),
            notes=notes,
        )
        reply = await model.answer(ask.for_prose(ask.request("worker", task.language, text)))
        notes = read_prose(reply.text) or notes
        emit(Finished("worker", f"Worker {number} passed on notes", notes))
    emit(Started("manager", "The manager is writing the fix"))
    text = prompt("coa_manager", buggy=ask.buggy(task, workspace), notes=notes)
    patch = await ask.ask_for_patch(
        task, model, workspace, ask.request("manager", task.language, text)
    )
    emit(Finished("manager", "The manager answered", ask.output_of(patch, task, workspace)))
    return ask.attempt_of(patch)
