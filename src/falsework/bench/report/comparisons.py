"""Which arms are tested against which. Names choose the pairs; results never do."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from falsework.bench.report.arms import NO_MODEL
from falsework.bench.report.statistics import Difference, difference, holm
from falsework.bench.report.trials import Trial
from falsework.bench.runs import Cell

Question: TypeAlias = Literal["prompting", "executing", "execution", "models"]

_ANCHORS = ("sr", "sr-exec", "base")


@dataclass(frozen=True)
class ArmComparison:
    question: Question
    first: Cell
    second: Cell
    difference: Difference
    adjusted_p: float
    """By Holm's method, over all the comparisons of the study."""


def compare(trials: Mapping[Cell, Sequence[Trial]]) -> tuple[ArmComparison, ...]:
    """Return the paired test of each pair of arms that share an item."""
    tested = [
        (question, first, second, found)
        for question, first, second in _pairs(list(trials))
        if (found := _paired(trials[first], trials[second]))
    ]
    adjusted = holm([test[-1].p for test in tested])
    return tuple(ArmComparison(*test, p) for test, p in zip(tested, adjusted, strict=True))


def _pairs(cells: Sequence[Cell]) -> Iterator[tuple[Question, Cell, Cell]]:
    """Yield the pairs to test, each with the question that it answers.

    Within a model, each strategy meets the anchor of its family, and `sr-exec` meets the prompting
    anchor. Then each model's anchors meet those of the first model.
    """
    models = [model for model in dict.fromkeys(c.model for c in cells) if model != NO_MODEL]
    anchors = []
    for model in models or [NO_MODEL]:
        own = sorted((c for c in cells if c.model in (model, NO_MODEL)), key=_precedence)
        prompting = [cell for cell in own if not cell.executes]
        executing = [cell for cell in own if cell.executes]
        yield from (("prompting", cell, prompting[0]) for cell in prompting[1:])
        yield from (("executing", cell, executing[0]) for cell in executing[1:])
        if prompting and executing and executing[0].strategy == "sr-exec":
            yield "execution", executing[0], prompting[0]
        anchors += [c for c in (*prompting[:1], *executing[:1]) if c.model == model]
    earliest: dict[str, Cell] = {}
    for cell in anchors:
        if earliest.setdefault(cell.strategy, cell) != cell:
            yield "models", cell, earliest[cell.strategy]


def _precedence(cell: Cell) -> tuple[bool, int]:
    """Return a sort key that puts a family's anchor first."""
    rank = _ANCHORS.index(cell.strategy) if cell.strategy in _ANCHORS else len(_ANCHORS)
    return cell.model == NO_MODEL, rank


def _paired(first: Sequence[Trial], second: Sequence[Trial]) -> Difference | None:
    other = {trial.item_id: trial.passed for trial in second}
    shared = (trial for trial in first if trial.item_id in other)
    return difference([(t.problem, t.passed, other[t.item_id]) for t in shared])
