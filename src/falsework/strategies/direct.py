"""The two baselines that are one plain request: `base` and `cot`."""

from dataclasses import replace

from falsework.attempt import Attempt
from falsework.checking.protocol import Checker
from falsework.events import Finished, Started, emit
from falsework.models import Model
from falsework.strategies import asking
from falsework.strategies.prompts import prompt
from falsework.task import Task

_THINKING_TOKENS = 500


async def base(task: Task, model: Model, checker: Checker) -> Attempt:
    emit(Started("fix", "Asking for the fix"))
    asked = asking.request("fix", task.language, prompt("base", buggy=asking.buggy(task)))
    code = await asking.ask_for_code(task, model, asked)
    emit(Finished("fix", "Asked for the fix", code or ""))
    return asking.attempt_of(task, code)


async def cot(task: Task, model: Model, checker: Checker) -> Attempt:
    """Zero-shot chain of thought: the reasoning is written out before the code."""
    emit(Started("reason", "Reasoning step by step"))
    asked = asking.request("reason", task.language, prompt("cot", buggy=asking.buggy(task)))
    room = _THINKING_TOKENS + asking.room_for(asking.shown(task))
    reply = await model.answer(replace(asked, prefill="Step 1:", expected_tokens=room))
    emit(Finished("reason", "Reasoned step by step", reply.text))
    return asking.attempt_of(task, asking.code_in(reply, task))
