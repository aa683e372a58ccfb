"""The two baselines that are one plain request: `base` and `cot`."""

from dataclasses import replace

from falsework.core.attempt import Attempt
from falsework.core.task import Task
from falsework.events import Finished, Started, emit
from falsework.models import Model
from falsework.strategies import ask
from falsework.strategies.candidates import Candidates
from falsework.strategies.prompts import prompt
from falsework.workspace.protocol import Workspace

_THINKING_TOKENS = 500


async def base(task: Task, model: Model, workspace: Workspace, candidates: Candidates) -> Attempt:
    emit(Started("fix", "Asking for the fix"))
    asked = ask.request("fix", task.language, prompt("base", buggy=ask.buggy(task, workspace)))
    patch = await ask.ask_for_patch(task, model, workspace, asked)
    emit(Finished("fix", "Asked for the fix", ask.output_of(patch, task, workspace)))
    return ask.attempt_of(patch)


async def cot(task: Task, model: Model, workspace: Workspace, candidates: Candidates) -> Attempt:
    """Zero-shot chain of thought: the reasoning is written out before the code."""
    emit(Started("reason", "Reasoning step by step"))
    asked = ask.request("reason", task.language, prompt("cot", buggy=ask.buggy(task, workspace)))
    room = _THINKING_TOKENS + ask.room_for(ask.shown(task, workspace))
    reply = await model.answer(replace(asked, prefill="Step 1:", expected_tokens=room))
    emit(Finished("reason", "Reasoned step by step", reply.text))
    return ask.attempt_of(ask.patch_in(reply, task, workspace, model))
