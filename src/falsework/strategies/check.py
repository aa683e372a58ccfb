"""What `check` does: gather programs that could testify against the original."""

from falsework.core.attempt import Attempt, Reference
from falsework.core.patch import ORIGINAL
from falsework.core.task import Task
from falsework.models import Model
from falsework.strategies.candidates import Candidates
from falsework.strategies.sr_exec.analytic import analyse
from falsework.strategies.sr_exec.streams import ask_second_opinion, scaffold_stream
from falsework.strategies.telling_input import ask_for_telling_input
from falsework.workspace.protocol import Workspace


async def inspect(
    task: Task, model: Model | None, workspace: Workspace, candidates: Candidates
) -> Attempt:
    """Return the original, with the references that were found for it."""
    await candidates.add_supplied()
    original, *supplied = candidates.attempts
    if model and not candidates.references and (await workspace.test(ORIGINAL)).clean:
        await scaffold_stream(candidates, model)
        for candidate in supplied:
            await _add_witness(candidates, candidate)
        if await _is_disputed(candidates):
            await ask_second_opinion(candidates, model)
        if await _is_disputed(candidates):
            await _add_witness(candidates, await analyse(task, model, workspace, ORIGINAL))
    if model and candidates.references and (await candidates.trial(original)).passes:
        await ask_for_telling_input(
            candidates, model, candidates.stand_in(candidates.references[0])
        )
    del candidates.attempts[1:]
    await candidates.run_all()
    return candidates.completed(original)


async def _is_disputed(candidates: Candidates) -> bool:
    """Return whether one reference disagrees with the original, and no second program with it."""
    trial = await candidates.trial(candidates.original)
    return not trial.passes and not await candidates.original_convicted()


async def _add_witness(candidates: Candidates, fix: Attempt | None) -> None:
    """Let a fix side with a reference. It has seen the original, so it vouches for nothing."""
    if fix and candidates.references and (await candidates.workspace.test(fix.patch)).clean:
        program = candidates.examiner.callee.program(fix.patch)
        candidates.references.append(Reference(program, blind=False))
