"""What is to be run, and within which limits."""

import math
from dataclasses import dataclass, field
from pathlib import Path

from falsework.bench.runs import Cell
from falsework.errors import InputError
from falsework.strategies import STRATEGIES, strategy_named

NO_MODEL = "none"
PRESETS = {
    "table1": ("base", "cot", "pearl", "react", "ldb", "coa", "sr"),
    "table2": (
        "sr",
        "sr-no-scaffold",
        "sr-no-analysis",
        "sr-typed-compare",
        "sr-pseudocode",
        "sr-no-tests-no-explain",
    ),
}
_NEVER_ASKS = "quick"


def is_hosted(model: str) -> bool:
    return model.partition(":")[0] not in ("embedded", NO_MODEL)


@dataclass(frozen=True)
class RunLimits:
    """Bounds on how fast and how far a run goes. They change none of its results."""

    concurrency: int = 8
    requests_per_minute: float | None = None
    tokens_per_minute: float | None = None
    max_cost: float | None = None
    timeout: float = 300.0
    """Seconds for one request to a hosted model."""

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            may_be_zero = name == "max_cost"
            if value is not None and not (0 < value < math.inf or (may_be_zero and value == 0)):
                wanted = "0 or more" if may_be_zero else "above 0"
                raise InputError(f"--{name.replace('_', '-')} must be {wanted}, not {value:g}.")

    def part(self, slots: int) -> "RunLimits":
        """Return the share of these limits that goes with so many of the requests in flight."""
        amounts = self.requests_per_minute, self.tokens_per_minute, self.max_cost
        requests, tokens, cap = (each and each * slots / self.concurrency for each in amounts)
        return RunLimits(slots, requests, tokens, cap, self.timeout)


@dataclass(frozen=True)
class Experiment:
    dataset: str
    language: str = "python"
    data: Path | None = None
    models: tuple[str, ...] = ()
    strategies: tuple[str, ...] = ()
    base_url: str | None = field(default=None, repr=False)
    item_ids: tuple[str, ...] = ()
    limit: int | None = None
    seed: int = 0
    rounds: int = 2

    def base_url_for(self, model: str) -> str | None:
        return self.base_url if is_hosted(model) else None

    def cells(self) -> tuple[Cell, ...]:
        """Return each model with each strategy. `none` gets only those that need no model."""
        has_model = any(model != NO_MODEL for model in self.models)
        for name in self.strategies:
            strategy_named(name, self.language, has_model=has_model)
        cells = (
            Cell(NO_MODEL if name == _NEVER_ASKS else model, name, STRATEGIES[name].executes)
            for model in self.models
            for name in self.strategies
            if model != NO_MODEL or not STRATEGIES[name].needs_model
        )
        return tuple(dict.fromkeys(cells))
