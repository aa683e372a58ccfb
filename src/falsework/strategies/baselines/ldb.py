"""LDB (Zhong et al.): judge a real execution block by block, then regenerate the program."""

from falsework.core.attempt import Attempt
from falsework.core.behaviour import Block
from falsework.core.patch import ORIGINAL
from falsework.core.task import Task
from falsework.events import Finished, Started, emit
from falsework.models import Model
from falsework.strategies import ask
from falsework.strategies.candidates import Candidates
from falsework.strategies.prompts import prompt
from falsework.strategies.replies import read_prose
from falsework.workspace.counterexamples import plainest_failure
from falsework.workspace.protocol import Workspace

_BLOCKS = 10
"""Of a longer trace, the first and the last half of this many are shown."""


async def ldb(task: Task, model: Model, workspace: Workspace, candidates: Candidates) -> Attempt:
    patch, callee = ORIGINAL, workspace.callee(task.focus)
    for number in range(max(task.rounds, 1)):
        report = await workspace.test(patch)
        if report.clean and number:
            break
        buggy = ask.buggy(task, workspace, patch)
        failure = await ask.failure_of(task, workspace, patch)
        # The original is known to be buggy, so a passing run is traced if none fails.
        check = plainest_failure(report) if report.failures else next(iter(report.checks), None)
        blocks = (await callee.trace(patch, check.test)).trace if check else ()
        verdicts = ""
        if blocks:
            emit(Started("trace", "Judging the execution block by block"))
            trace = _show_trace(callee.program(patch).code, blocks)
            text = prompt("ldb_verify", buggy=buggy, failure=failure, trace=trace)
            asked = ask.for_prose(ask.request("trace", task.language, text))
            verdicts = f"{trace}\n\n{read_prose((await model.answer(asked)).text)}"
            emit(Finished("trace", f"Traced {len(blocks)} blocks", verdicts))
        emit(Started("fix", "Asking for the fix"))
        text = prompt("ldb_repair", buggy=buggy, failure=failure, verdicts=verdicts)
        asked = ask.request("fix", task.language, text)
        written = await ask.ask_for_patch(task, model, workspace, asked, patch)
        emit(Finished("fix", "Asked for the fix", ask.output_of(written, task, workspace)))
        if written is None or written == patch:
            break  # the next round would be this one again
        patch = written
        candidates.propose(ask.attempt_of(patch))
    return ask.attempt_of(patch)


def _show_trace(code: str, blocks: tuple[Block, ...]) -> str:
    lines, half = code.split("\n"), _BLOCKS // 2
    shown, before = ["The run, block by block, with the variables that each changed:"], set()
    for index, block in enumerate(blocks):
        if half <= index < len(blocks) - half:
            shown += ["..."] if index == half else []
            continue
        source = "\n".join(line.strip() for line in lines[block.first_line - 1 : block.last_line])
        changed = ", ".join(f"{n} = {v}" for n, v in block.variables if (n, v) not in before)
        shown.append(f"[block {index + 1}]\n{source}\n# {changed or 'no change'}")
        before = set(block.variables)
    return "\n".join(shown)
