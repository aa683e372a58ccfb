"""ReAct (Yao et al.): think, act, observe, where an action really runs the code."""

import json
import re
from dataclasses import replace

from falsework.core.attempt import Attempt
from falsework.core.patch import ORIGINAL, Patch
from falsework.core.task import Task
from falsework.core.values import show
from falsework.events import Finished, Started, emit
from falsework.models import Message, Model
from falsework.strategies import ask
from falsework.strategies.candidates import Candidates
from falsework.strategies.prompts import prompt
from falsework.workspace.counterexamples import show_call
from falsework.workspace.file.collect_inputs import as_args
from falsework.workspace.protocol import Workspace

_TURNS_A_ROUND = 2
_ACTION = re.compile(r"^\W*Action\W+(test|run|finish)\b[*`: ]*(.*)$", re.I | re.M)
_OBSERVATION = re.compile(r"^\W*Observation:", re.M)
_NO_TESTS = "It compiles. There are no tests."
_LAST_TURN = "\nThis is the last turn: finish, with the whole corrected code."


async def react(task: Task, model: Model, workspace: Workspace, candidates: Candidates) -> Attempt:
    asked = replace(
        ask.request("turn", task.language, prompt("react", buggy=ask.buggy(task, workspace))),
        prefill="Thought:",
        stop=("\nObservation:",),
        expected_tokens=200 + ask.room_for(ask.shown(task, workspace)),
    )
    patch, turns = ORIGINAL, _TURNS_A_ROUND * task.rounds + 1
    for turn in range(1, turns + 1):
        emit(Started("turn", f"Thinking and acting (turn {turn})"))
        reply = await model.answer(asked)
        # Whatever follows is an observation that the model made up.
        said, *invented = _OBSERVATION.split(reply.text, maxsplit=1)
        found = _ACTION.search(said)
        written = None
        if not found or re.search(r"```|~~~", said):
            turn_reply = replace(reply, text=said, cut_off=reply.cut_off and not invented)
            written = ask.patch_in(turn_reply, task, workspace, model, patch)
        patch = patch if written is None else written
        candidates.propose(ask.attempt_of(patch))
        action, argument = (found[1].lower(), found[2]) if found else ("test", "")
        if action == "finish" or turn == turns:
            emit(Finished("turn", "Finished", said))
            break
        if action == "run":
            seen = await _run(task, patch, argument, workspace)
        else:
            report = await workspace.test(patch)
            seen = await ask.failure_of(task, workspace, patch) or _NO_TESTS
            # Bare code that works is a final answer.
            if written is not None and not found and report.clean:
                emit(Finished("turn", "Finished", f"{said}\nObservation: {seen}"))
                break
        emit(Finished("turn", f"Action: {action}", f"{said}\nObservation: {seen}"))
        observation = f"Observation: {seen}{_LAST_TURN if turn == turns - 1 else ''}"
        exchange = Message("assistant", said.strip() or "..."), Message("user", observation)
        asked = replace(asked, messages=asked.messages + exchange)
    return ask.attempt_of(patch)


async def _run(task: Task, patch: Patch, argument: str, workspace: Workspace) -> str:
    entry = task.spec.signature
    try:
        args = as_args(json.loads(argument.strip("` ")), entry) if entry else None
    except (ValueError, RecursionError):
        args = None
    if args is None:
        return "The arguments must be a JSON list that fits the signature."
    (outcome,) = await workspace.callee(task.focus).call(patch, [args])
    result = f"gives {show(outcome.value)}" if outcome.returned else f"fails with {outcome.error}"
    return f"{show_call(entry, args)} {result}"
