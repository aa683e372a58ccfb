"""A rough bill for a run, made before any request."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from falsework.bench.datasets import Item
from falsework.bench.runs import JobKey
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
    """For the jobs that are still to do."""

    jobs: int
    finished: int
    """Jobs that an earlier command finished."""
    requests: int
    tokens: int
    cost: float
    """US dollars, without the `unpriced` models."""
    unpriced: tuple[str, ...]


def estimate(
    jobs: Iterable[JobKey],
    finished: int,
    items: Mapping[str, Item],
    models: Mapping[str, Model | None],
) -> Estimate:
    count = requests = tokens = 0
    asked: dict[Model, list[int]] = {}
    for job in jobs:
        count += 1
        if model := models[job.model]:
            item, shape = items[job.item_id], _SHAPES.get(job.strategy, _Shape())
            code = _tokens(item.buggy_code)
            written = shape.programs * code + shape.prose_tokens
            # Later requests repeat what earlier ones wrote.
            read = shape.requests * (_INSTRUCTION_TOKENS + _tokens(item.description) + code)
            read += (shape.requests - 1) * written // 2
            sums = zip(asked.get(model, [0, 0, 0]), (shape.requests, read, written), strict=True)
            asked[model] = [total + more for total, more in sums]
    cost, unpriced = 0.0, []
    for model, (times, read, written) in asked.items():
        requests, tokens = requests + times, tokens + read + written
        # Some prices rise with a request's size, so the mean request is priced, not the sum.
        price = model.price(read // times, written // times)
        cost += (price or 0.0) * times
        unpriced += [model.name] if price is None else []
    return Estimate(count, finished, requests, tokens, cost, tuple(unpriced))


def _tokens(text: str) -> int:
    return len(text) // CHARACTERS_A_TOKEN
