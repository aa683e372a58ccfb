"""From a task to the repairs that are worth offering."""

import asyncio
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass

from falsework.core.task import Program, Task
from falsework.quickfix.choose import Choice, Undecided, choose
from falsework.quickfix.edit import Variant
from falsework.quickfix.probes import Probes
from falsework.quickfix.search import Search
from falsework.quickfix.syntax import mend
from falsework.quickfix.trials import Trials
from falsework.quickfix.vet import Vetting
from falsework.workspace.protocol import Checker

_MOST_FIXES = 3
_LEAST_SHARE = 0.55
"""A guess is offered only if it outweighs all its rivals together, with a little to spare."""
_CLEAR_LEAD = 1.2


@dataclass(frozen=True)
class Fix:
    code: str
    """The whole file."""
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


async def repair(task: Task, checker: Checker, *, seconds: float = 2.0) -> Repairs:
    """Search for about `seconds` of one quiet core. Only Python is repaired."""
    if task.language != "python":
        return Repairs()
    with closing(Trials(task, checker, seconds)) as trials:
        return await _repair(task, checker, trials)


async def _repair(task: Task, checker: Checker, trials: Trials) -> Repairs:
    def read() -> list[Variant]:
        with trials.thinking():
            return mend(task.code)

    readings = await asyncio.to_thread(read)
    if not readings:
        return Repairs()
    likeliest = _fix(readings[0], readings) if readings[0].steps else None
    if not task.tests:
        compiles = likeliest and (await checker.test(Program(likeliest.code))).clean
        return Repairs((likeliest,) if likeliest and compiles else ())

    probes = Probes(task, checker, trials)
    if task.reference:
        await probes.prepare()
    vetting = Vetting(task, trials, probes)
    search = Search(task, trials, vetting)
    await search.run(readings)
    choice = await choose(search.finalists, probes.cases, checker)
    if any(not finalist.variant.steps for finalist in choice.ranked):
        return Repairs()
    if fixes := await _confirmed(choice, vetting, checker):
        return Repairs(fixes, undecided=choice.undecided)
    furthest = search.furthest
    partial = _fix(furthest, readings) if furthest and furthest.steps else likeliest
    return Repairs(partial=partial, undecided=choice.undecided)


async def _confirmed(choice: Choice, vetting: Vetting, checker: Checker) -> tuple[Fix, ...]:
    variants = [finalist.variant for finalist in choice.ranked]
    guessed = bool(variants) and variants[0].guesses > 0
    if guessed and (choice.share < _LEAST_SHARE or not vetting.supports(choice.ranked[0])):
        return ()
    return tuple(
        [
            _fix(variant, variants)
            for variant in variants[:_MOST_FIXES]
            if (await checker.test(Program(variant.code))).clean
        ]
    )


def _fix(variant: Variant, field: Sequence[Variant]) -> Fix:
    contested = any(x is not variant and x.cost < variant.cost + _CLEAR_LEAD for x in field)
    guessed = contested or variant.count("syntax") < len(variant.steps)
    return Fix(variant.code, variant.cause, guessed)
