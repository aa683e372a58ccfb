"""Choose the inputs on which versions of a project's function are compared."""

from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import TypeAlias

from falsework.core.behaviour import Behaviour
from falsework.core.values import Args, show
from falsework.workspace.project.calls import Recording
from falsework.workspace.project.mutate_calls import Neighbourhood, smaller
from falsework.workspace.project.objects import Default
from falsework.workspace.protocol import Inputs

RunOriginal: TypeAlias = Callable[[Sequence[Args]], Awaitable[list[Behaviour]]]

_RECORDED = 120
_ADJACENT = 160
_WANDERED = 100
_LAST_CALLS = 3


async def gather_inputs(
    recording: Recording, suggested: Sequence[Args], seed: int, run_original: RunOriginal
) -> Inputs:
    """Recorded calls and their neighbours, less those that the original shows to be invalid.

    Without the failing test's own call there are none: agreement elsewhere would say nothing
    about a fix that only special-cases it.
    """
    failing = _distinct(reversed(recording.failing))[:_LAST_CALLS]
    on_failing = await run_original(failing)
    if not any(o.ending in ("returned", "raised", "time-limit") for o in on_failing):
        return Inputs()
    recorded = _distinct([*recording.failing, *recording.others])
    recorded = recorded[:: 1 + len(recorded) // _RECORDED]
    around = Neighbourhood([*failing, *recorded], seed)
    near = islice((other for call in failing for other in around.adjacent(call)), _ADJACENT)
    drawn = [*near, *around.wander(failing, _WANDERED), *around.wander(recorded, _WANDERED)]
    offered = _distinct([*failing, *recorded, *suggested, *drawn])
    symptoms = {_symptom(outcome) for outcome in on_failing}
    first, second = await run_original(offered), await run_original(offered[::-1])
    again = dict(zip(range(len(offered) - 1, -1, -1), second, strict=False))
    usable = [
        (args, outcome)
        for at, (args, outcome) in enumerate(zip(offered, first, strict=False))
        if (outcome.returned or _symptom(outcome) in symptoms)
        and show(again.get(at, outcome).value, None) == show(outcome.value, None)
    ]
    if all(outcome.returned and outcome.value is None for _, outcome in usable):
        return Inputs()  # it works by effects that cannot be seen from here
    inputs = sorted((args for args, _ in usable), key=lambda args: len(show(args, None)))
    return Inputs(tuple(inputs), smaller=smaller, failing=recording.failing)


def completed(cases: Iterable[Args], like: Args, positional: int) -> Iterator[Args]:
    """A model's cases give positional arguments. A method's receiver comes from a real call."""
    for case in cases:
        given = case[:positional]
        yield (*given, *(Default(),) * (positional - len(given)), *like[positional:])


def _symptom(outcome: Behaviour) -> tuple[str, str, int | None]:
    return outcome.ending, outcome.error.partition(":")[0], outcome.line


def _distinct(calls: Iterable[Args]) -> list[Args]:
    return list({show(call, None): call for call in calls}.values())
