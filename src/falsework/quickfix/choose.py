"""Choosing among the variants that pass, by what they do on other inputs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from falsework.core.task import Case
from falsework.core.values import Args, Value
from falsework.quickfix.vet import Finalist
from falsework.workspace.protocol import Callee


@dataclass(frozen=True)
class Undecided:
    """An input whose right answer would decide between the best fixes."""

    args: Args
    answers: tuple[Value, ...]
    """The first fix's answer, then its rival's."""


@dataclass(frozen=True)
class Choice:
    ranked: tuple[Finalist, ...] = ()
    """The cheapest of each group that behaves alike, the likeliest group first."""
    share: float = 0.0
    """The first group's part of the likelihood of them all."""
    undecided: Undecided | None = None


async def choose(finalists: Sequence[Finalist], probes: Sequence[Case], callee: Callee) -> Choice:
    groups: list[list[Finalist]] = []
    for finalist in sorted(finalists, key=lambda x: x.price):
        for group in groups:
            if _answered(group[0]) == _answered(finalist) and not await _parting(
                group[0], finalist, probes, callee
            ):
                group.append(finalist)
                break
        else:
            groups.append([finalist])
    if not groups:
        return Choice()
    groups.sort(key=_likelihood, reverse=True)
    ranked = tuple(group[0] for group in groups)
    undecided = None
    for rival in ranked[1:]:
        undecided = undecided or await _parting(ranked[0], rival, probes, callee)
    return Choice(ranked, _likelihood(groups[0]) / sum(map(_likelihood, groups)), undecided)


def _likelihood(group: Sequence[Finalist]) -> float:
    """Many ways of saying the same thing count for a little more than the best of them."""
    return sum(math.exp(-x.price) * (0.3 if rank else 1) for rank, x in enumerate(group))


def _answered(finalist: Finalist) -> list[bool]:
    return [outcome.ending == "raised" for outcome in finalist.conduct.outcomes[:12]]


async def _parting(
    one: Finalist, other: Finalist, probes: Sequence[Case], callee: Callee
) -> Undecided | None:
    """The smallest probe that both answer, and differently."""
    for case, ours, theirs in zip(
        probes, one.conduct.outcomes, other.conduct.outcomes, strict=False
    ):
        both = ours.returned and theirs.returned
        if both and await callee.match(case.args, ours.value, theirs.value) == "different":
            return Undecided(case.args, (ours.value, theirs.value))
    return None
