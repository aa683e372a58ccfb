"""A rough bill for a run, made before any request."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from falsework.bench.datasets import Item
from falsework.bench.runs import JobKey
from falsework.core.usage import Usage
from falsework.models import CHARACTERS_A_TOKEN, Model

_INSTRUCTION_TOKENS = 200


@dataclass(frozen=True)
class _Shape:
    """A guess at one job, from the strategy's steps."""

    requests: int = 1
    programs: int = 1
    """How often it writes out a whole program."""
    prose_tokens: int = 50


_SHAPES = {
    "cot": _Shape(prose_tokens=500),
    "pearl": _Shape(6, 1, 1000),
    "react": _Shape(3, 2, 400),
    "ldb": _Shape(2, 1, 600),
    "coa": _Shape(3, 1, 500),
    "sr-exec": _Shape(3, 3, 800),
}


@dataclass(frozen=True)
class Estimate:
    """The size and cost of the jobs that are still to do."""

    jobs: int
    finished: int
    """Jobs that an earlier command finished."""
    requests: int
    tokens: int
    cost: float
    """US dollars, without the `unpriced` models."""
    unpriced: tuple[str, ...]


def estimate(
    jobs: Sequence[JobKey],
    finished: int,
    items: Mapping[str, Item],
    models: Mapping[str, Model | None],
) -> Estimate:
    """Return what the jobs will ask of their models, and cost."""
    asked: defaultdict[Model, Usage] = defaultdict(Usage)
    for job in jobs:
        if model := models[job.model]:
            asked[model] += _usage(items[job.item_id], _SHAPES.get(job.strategy, _Shape()))
    costs = {model.name: _cost(model, usage) for model, usage in asked.items()}
    total = sum(asked.values(), Usage())
    return Estimate(
        jobs=len(jobs),
        finished=finished,
        requests=total.requests,
        tokens=total.input_tokens + total.output_tokens,
        cost=sum(cost or 0.0 for cost in costs.values()),
        unpriced=tuple(name for name, cost in costs.items() if cost is None),
    )


def _usage(item: Item, shape: _Shape) -> Usage:
    code = _tokens(item.buggy_code)
    written = shape.programs * code + shape.prose_tokens
    prompts = shape.requests * (_INSTRUCTION_TOKENS + _tokens(item.description) + code)
    repeated = (shape.requests - 1) * written // 2  # later requests quote what earlier ones wrote
    return Usage(shape.requests, input_tokens=prompts + repeated, output_tokens=written)


def _cost(model: Model, usage: Usage) -> float | None:
    """Return the price of so many mean requests, since some prices rise with a request's size."""
    count = usage.requests
    price = model.price(usage.input_tokens // count, usage.output_tokens // count)
    return None if price is None else price * count


def _tokens(text: str) -> int:
    return len(text) // CHARACTERS_A_TOKEN
