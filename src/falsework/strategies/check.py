"""What `check` does: gather programs that could testify against the original."""

from dataclasses import replace

from falsework.core.attempt import Attempt, Reference
from falsework.core.task import Task
from falsework.models import Model
from falsework.strategies.candidates import Candidates
from falsework.strategies.sr_exec import scaffold_stream, start
from falsework.strategies.sr_exec.analytic import analyse
from falsework.strategies.sr_exec.integration import ask_second_opinion
from falsework.workspace.protocol import Checker


async def inspect(task: Task, model: Model | None, checker: Checker) -> Attempt:
    standings = await start(task, checker)
    original, *supplied = standings.candidates
    report = await checker.test(task.program)
    if report.clean and model is not None and not standings.references:
        await scaffold_stream(standings, model)
        for candidate in supplied:
            await _call_as_witness(standings, candidate)
        if await _unsettled(standings):
            await ask_second_opinion(standings, model)
        if await _unsettled(standings):
            await _call_as_witness(standings, await analyse(task, task.code, report, model))
    del standings.candidates[1:]
    await standings.best()
    return replace(standings.completed(original), references=tuple(standings.references))


async def _unsettled(standings: Candidates) -> bool:
    """A model's reference disagrees with the original, and no second program sides with it."""
    standing = await standings.standing(standings.candidates[0])
    return not standing.settled and not await standings.original_convicted()


async def _call_as_witness(standings: Candidates, fix: Attempt | None) -> None:
    """A fix has seen the original, so it may side with a reference but not vouch in its place."""
    if fix and standings.references:
        program = standings.program(fix)
        if (await standings.checker.test(program)).clean:
            standings.references.append(Reference(program, blind=False))
