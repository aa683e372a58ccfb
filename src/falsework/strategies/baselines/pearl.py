"""PEARL (Sun et al.): plan with a fixed set of actions, then carry them out one at a time."""

import re
from dataclasses import replace

from falsework.core.attempt import Attempt
from falsework.core.task import Task
from falsework.events import Finished, Started, emit
from falsework.models import Model
from falsework.strategies import ask
from falsework.strategies.candidates import Candidates
from falsework.strategies.prompts import prompt
from falsework.strategies.replies import read_prose
from falsework.workspace.protocol import Workspace

ACTIONS = {
    "SUMMARIZE": "state what the description requires",
    "EXPLAIN": "say what a part of the code does",
    "SIMULATE": "follow the code by hand on an example",
    "LOCATE": "find the lines that are wrong",
    "SUGGEST": "say how to correct an error that was found",
}
_MOST_STEPS = 4
_DEFAULT_PLAN = [("SUMMARIZE", "the problem"), ("LOCATE", "the code"), ("SUGGEST", "each error")]
_STEP = re.compile(rf"^[\W\d]*(?:step \d+\W+)?({'|'.join(ACTIONS)})\b\W*(.*)$", re.I | re.M)


async def pearl(task: Task, model: Model, workspace: Workspace, candidates: Candidates) -> Attempt:
    buggy = ask.buggy(task, workspace)
    results: list[str] = []
    for action, subject in await _plan(task, buggy, model):
        emit(Started("action", f"{action}: {subject}"))
        text = prompt(
            "pearl_action",
            buggy=buggy,
            results="\n\n".join(results),
            action=action,
            meaning=ACTIONS[action],
            subject=subject,
        )
        reply = await model.answer(ask.for_prose(ask.request("action", task.language, text)))
        results.append(f"Result of {action}: {read_prose(reply.text)}")
        emit(Finished("action", f"{action}: {subject}", reply.text))
    emit(Started("fix", "Asking for the fix"))
    text = prompt("pearl_answer", buggy=buggy, results="\n\n".join(results))
    patch = await ask.ask_for_patch(task, model, workspace, ask.request("fix", task.language, text))
    emit(Finished("fix", "Asked for the fix", ask.output_of(patch, task, workspace)))
    return ask.attempt_of(patch)


async def _plan(task: Task, buggy: str, model: Model) -> list[tuple[str, str]]:
    emit(Started("plan", "Making a plan"))
    actions = "\n".join(f"{name}: {meaning}" for name, meaning in ACTIONS.items())
    text = prompt("pearl_plan", buggy=buggy, most=_MOST_STEPS, actions=actions)
    asked = ask.request("plan", task.language, text)
    reply = await model.answer(replace(asked, prefill="1.", stop=(f"\n{_MOST_STEPS + 1}.", "```")))
    plan = [(name.upper(), rest.strip()[:200]) for name, rest in _STEP.findall(reply.text)]
    emit(Finished("plan", "Made a plan" if plan else "No plan came; using the default", reply.text))
    return plan[:_MOST_STEPS] or _DEFAULT_PLAN
