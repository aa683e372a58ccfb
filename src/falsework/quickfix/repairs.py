"""From a task to the repairs that are worth offering."""

import asyncio
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from falsework.core.patch import ORIGINAL, Patch
from falsework.core.task import Task
from falsework.quickfix.choose import Choice, Undecided, choose
from falsework.quickfix.edit import Variant
from falsework.quickfix.probes import Probes
from falsework.quickfix.search import Search
from falsework.quickfix.syntax import mend
from falsework.quickfix.trials import Trials
from falsework.quickfix.vet import Vetting
from falsework.workspace.protocol import Prefilter, Workspace

_MOST_FIXES = 3
_LEAST_SHARE = 0.55
"""A guess is offered only if it outweighs all its rivals together, with a little to spare."""
_CLEAR_LEAD = 1.2


@dataclass(frozen=True)
class Fix:
    patch: Patch
    cause: str
    guessed: bool
    """False only for a repair of syntax that involved no choice of meaning."""


@dataclass(frozen=True)
class Repairs:
    fixes: tuple[Fix, ...] = ()
    """Those that pass all the user's tests, best first. With no tests, one that compiles."""
    partial: Fix | None = None
    """If there is no fix: the furthest safe repair, such as one that makes the file parse."""
    undecided: Undecided | None = None


async def repair(
    task: Task, workspace: Workspace, *, seconds: float = 2.0, start: Patch = ORIGINAL
) -> Repairs:
    """Search from `start` for about `seconds` of one quiet core. Only Python is repaired."""
    if task.language != "python":
        return Repairs()
    callee = workspace.callee(task.focus)
    prefilter = callee.prefilter()
    task = replace(task, code=prefilter.variant(start), tests=prefilter.goals)
    with closing(Trials(task, callee, seconds)) as trials:
        return await _repair(task, workspace, prefilter, trials)


async def _repair(
    task: Task, workspace: Workspace, prefilter: Prefilter, trials: Trials
) -> Repairs:
    def read() -> list[Variant]:
        with trials.thinking():
            return mend(task.code)

    readings = await asyncio.to_thread(read)
    if not readings:
        return Repairs()
    likeliest = _fix(readings[0], readings, prefilter) if readings[0].steps else None
    if not task.tests:
        compiles = likeliest and (await workspace.test(likeliest.patch)).clean
        return Repairs((likeliest,) if likeliest and compiles else ())

    probes = Probes(task, workspace, trials)
    if task.reference:
        await probes.prepare()
    vetting = Vetting(task, trials, probes)
    search = Search(task, trials, vetting)
    await search.run(readings)
    choice = await choose(search.finalists, probes.cases, workspace.callee(task.focus))
    if any(not finalist.variant.steps for finalist in choice.ranked):
        return Repairs()
    variants = _believed(choice, vetting)
    offered = [_fix(variant, variants, prefilter) for variant in variants[:_MOST_FIXES]]
    if fixes := [fix for fix in offered if (await workspace.test(fix.patch)).clean]:
        return Repairs(tuple(fixes), undecided=choice.undecided)
    furthest = search.furthest
    partial = _fix(furthest, readings, prefilter) if furthest and furthest.steps else likeliest
    return Repairs(partial=partial, undecided=choice.undecided)


def _believed(choice: Choice, vetting: Vetting) -> list[Variant]:
    """Return the variants in order, or none if the first is a guess with too little behind it."""
    variants = [finalist.variant for finalist in choice.ranked]
    guessed = bool(variants) and variants[0].guesses > 0
    if guessed and (choice.share < _LEAST_SHARE or not vetting.supports(choice.ranked[0])):
        return []
    return variants


def _fix(variant: Variant, field: Sequence[Variant], prefilter: Prefilter) -> Fix:
    contested = any(x is not variant and x.cost < variant.cost + _CLEAR_LEAD for x in field)
    guessed = contested or variant.count("syntax") < len(variant.steps)
    return Fix(prefilter.patch(variant.code), variant.cause(prefilter.real_line), guessed)
