"""From a task to the repairs that are worth offering."""

from collections.abc import Sequence
from dataclasses import dataclass

from falsework.checking.protocol import Checker
from falsework.repair.choosing import Undecided, choose
from falsework.repair.edit import Variant
from falsework.repair.probing import Probes
from falsework.repair.search import Search
from falsework.repair.syntax import mend
from falsework.repair.trials import Trials
from falsework.task import Program, Task

_MOST_FIXES = 3
_LEAST_SHARE = 0.0
_CLEAR_LEAD = 1.2
DEBUG: dict = {}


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
    trials = Trials(task, checker, seconds)
    with trials.thinking():
        readings = mend(task.code)
    if not readings:
        return Repairs()
    likeliest = _fix(readings[0], readings[1:]) if readings[0].steps else None
    if not task.tests:
        compiles = likeliest and (await checker.test(Program(likeliest.code))).clean
        return Repairs((likeliest,) if likeliest and compiles else ())

    probes = Probes(task, checker, trials)
    search = Search(task, trials, probes)
    await search.run(readings)
    choice = await choose(search.finalists, probes.cases, checker)
    DEBUG.update(search=search, choice=choice, trials=trials)
    variants = [finalist.variant for finalist in choice.ranked]
    if any(not variant.steps for variant in variants):
        return Repairs()
    fixes = []
    for variant in variants[:_MOST_FIXES] if choice.share >= _LEAST_SHARE else ():
        if (await checker.test(Program(variant.code))).clean:
            fixes.append(_fix(variant, [v for v in variants if v is not variant]))
    if fixes:
        return Repairs(tuple(fixes), undecided=choice.undecided)
    furthest = search.furthest
    partial = _fix(furthest, readings[1:]) if furthest and furthest.steps else likeliest
    return Repairs(partial=partial, undecided=choice.undecided)


def _fix(variant: Variant, rivals: Sequence[Variant]) -> Fix:
    contested = any(rival.cost < variant.cost + _CLEAR_LEAD for rival in rivals)
    guessed = contested or variant.count("syntax") < len(variant.steps)
    return Fix(variant.code, variant.cause, guessed)
