"""Quick repairs as a strategy: the fast process alone, with no model."""

from dataclasses import replace

from falsework.attempt import Attempt
from falsework.checking.protocol import Checker
from falsework.models import Model
from falsework.strategies.sr_exec import start
from falsework.strategies.sr_exec.analytic import try_quick_repairs
from falsework.task import Task


async def quick(task: Task, model: Model | None, checker: Checker) -> Attempt:
    standings = await start(replace(task, candidates=()), checker)
    await try_quick_repairs(standings)
    return standings.completed((await standings.best()).attempt)
