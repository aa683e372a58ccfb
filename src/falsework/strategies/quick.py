"""Quick repairs as a strategy: the fast process alone, with no model."""

from dataclasses import replace

from falsework.core.attempt import Attempt
from falsework.core.task import Task
from falsework.models import Model
from falsework.strategies.candidates import Candidates
from falsework.strategies.sr_exec.quick_repairs import try_quick_repairs
from falsework.workspace.protocol import Workspace


async def quick(
    task: Task, model: Model | None, workspace: Workspace, candidates: Candidates
) -> Attempt:
    candidates.task = replace(task, candidates=(), quick_repairs=True)
    await candidates.add_supplied()
    await try_quick_repairs(candidates)
    leader = await candidates.run_all()
    # It passes the tests, but crashes on a valid input, and there is no model to go on from it.
    refuted = leader.report.passes_all and not leader.passes and not candidates.references
    return candidates.completed(candidates.original if refuted else leader.attempt)
