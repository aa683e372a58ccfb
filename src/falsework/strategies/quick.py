"""Quick repairs as a strategy: the fast process alone, with no model."""

from dataclasses import replace

from falsework.core.attempt import Attempt
from falsework.core.task import Task
from falsework.models import Model
from falsework.strategies.sr_exec import start
from falsework.strategies.sr_exec.analytic import try_quick_repairs
from falsework.workspace.protocol import Checker


async def quick(task: Task, model: Model | None, checker: Checker) -> Attempt:
    standings = await start(replace(task, candidates=(), quick_repairs=True), checker)
    await try_quick_repairs(standings)
    best = await standings.best()
    # It passes the tests, but crashes on a valid input, and there is no model to go on from it.
    refuted = best.report.passes_all and not best.settled and not standings.references
    return standings.completed(standings.candidates[0] if refuted else best.attempt)
