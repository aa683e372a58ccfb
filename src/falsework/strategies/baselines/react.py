"""ReAct (Yao et al.): think, act, observe, where an action really runs the code."""

import json
import re
from dataclasses import replace

from falsework.core.attempt import Attempt
from falsework.core.task import Program, Task
from falsework.core.values import show
from falsework.events import Finished, Proposed, Started, emit
from falsework.models import Message, Model
from falsework.strategies import ask
from falsework.strategies.prompts import prompt
from falsework.workspace.counterexamples import show_call
from falsework.workspace.file.collect_inputs import as_args
from falsework.workspace.protocol import Checker

_TURNS_A_ROUND = 2
_ACTION = re.compile(r"^\W*Action\W+(test|run|finish)\b[*`: ]*(.*)$", re.I | re.M)
_OBSERVATION = re.compile(r"^\W*Observation:", re.M)
_LAST_TURN = "\nThis is the last turn: finish, with the whole corrected code."


async def react(task: Task, model: Model, checker: Checker) -> Attempt:
    asked = replace(
        ask.request("turn", task.language, prompt("react", buggy=ask.buggy(task))),
        prefill="Thought:",
        stop=("\nObservation:",),
        expected_tokens=200 + ask.room_for(ask.shown(task)),
    )
    code, turns = task.code, _TURNS_A_ROUND * task.rounds + 1
    for turn in range(1, turns + 1):
        emit(Started("turn", f"Thinking and acting (turn {turn})"))
        reply = await model.answer(asked)
        # Whatever follows is an observation that the model made up.
        said, *invented = _OBSERVATION.split(reply.text, maxsplit=1)
        found = _ACTION.search(said)
        written = None
        if not found or re.search(r"```|~~~", said):
            turn_reply = replace(reply, text=said, cut_off=reply.cut_off and not invented)
            written = ask.code_in(turn_reply, task, code)
        code = written or code
        emit(Proposed(ask.attempt_of(task, code)))
        action, argument = (found[1].lower(), found[2]) if found else ("test", "")
        if action == "finish" or turn == turns:
            emit(Finished("turn", "Finished", said))
            break
        program = Program(code, task.language)
        if action == "run":
            seen = await _run(task, program, argument, checker)
        else:
            report = await checker.test(program)
            seen = ask.failure_of(report, task, code) or "It compiles. There are no tests."
            if written and not found and report.clean:  # bare code that works is a final answer
                emit(Finished("turn", "Finished", f"{said}\nObservation: {seen}"))
                break
        emit(Finished("turn", f"Action: {action}", f"{said}\nObservation: {seen}"))
        observation = f"Observation: {seen}{_LAST_TURN if turn == turns - 1 else ''}"
        exchange = Message("assistant", said.strip() or "..."), Message("user", observation)
        asked = replace(asked, messages=asked.messages + exchange)
    return ask.attempt_of(task, code)


async def _run(task: Task, program: Program, argument: str, checker: Checker) -> str:
    entry = task.spec.signature
    try:
        args = as_args(json.loads(argument.strip("` ")), entry) if entry else None
    except (ValueError, RecursionError):
        args = None
    if args is None:
        return "The arguments must be a JSON list that fits the signature."
    (outcome,) = await checker.run(program, [args])
    result = f"gives {show(outcome.value)}" if outcome.returned else f"fails with {outcome.error}"
    return f"{show_call(entry, args)} {result}"
