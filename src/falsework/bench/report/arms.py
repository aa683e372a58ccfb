"""The figures of one model with one strategy."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from falsework.bench.report.statistics import Rate, rate
from falsework.bench.report.trials import Trial
from falsework.bench.runs import Cell
from falsework.core.usage import Usage

NO_MODEL = "none"


@dataclass(frozen=True)
class Arm:
    """The figures of an arm's finished jobs, errors included. What cannot be known is None."""

    model: str
    strategy: str
    executes: bool
    planned: int
    finished: int
    pass_rate: Rate | None
    by_difficulty: dict[str, Rate]
    by_category: dict[str, Rate]
    rejected: int
    model_errors: int
    judge_errors: int
    other_errors: int
    claims: int
    wrong_claims: int
    fixes: int
    """Programs that were changed, and pass."""
    fixes_without_model: int
    fixes_by_quick_repair: int
    rewrites: int
    mean_changed_lines: float | None
    mean_seconds: float | None
    requests: int
    input_tokens: int
    output_tokens: int
    cost: float | None

    @property
    def label(self) -> str:
        """The strategy, with † if it executes code and * if it is unfinished."""
        return self.strategy + "†" * self.executes + "*" * (self.finished < self.planned)

    def per_item(self, total: float | None) -> float | None:
        return total / self.finished if total is not None and self.finished else None


def measure(cell: Cell, planned: int, trials: Sequence[Trial]) -> Arm:
    endings = Counter(trial.ending for trial in trials)
    fixes = [trial for trial in trials if trial.passed and trial.edited]
    usage = sum((trial.usage for trial in trials), Usage())
    return Arm(
        model=cell.model,
        strategy=cell.strategy,
        executes=cell.executes,
        planned=planned,
        finished=len(trials),
        pass_rate=_pass_rate(trials),
        by_difficulty=_pass_rates(trials, lambda trial: trial.difficulty),
        by_category=_pass_rates(trials, lambda trial: trial.category),
        rejected=endings["rejected"],
        model_errors=endings["model error"],
        judge_errors=endings["judge error"],
        other_errors=endings["other error"],
        claims=sum(trial.claimed for trial in trials),
        wrong_claims=sum(trial.claimed and trial.ending == "rejected" for trial in trials),
        fixes=len(fixes),
        fixes_without_model=sum(not fix.usage.requests for fix in fixes),
        fixes_by_quick_repair=sum(fix.quick for fix in fixes),
        rewrites=sum(trial.rewrite for trial in trials),
        mean_changed_lines=_mean(fix.changed_lines for fix in fixes),
        mean_seconds=_mean(trial.seconds for trial in trials),
        requests=usage.requests,
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        cost=usage.cost if trials else None,
    )


def _pass_rate(trials: Iterable[Trial]) -> Rate | None:
    return rate((trial.problem, trial.passed) for trial in trials)


def _pass_rates(trials: Iterable[Trial], key: Callable[[Trial], str | None]) -> dict[str, Rate]:
    parts = defaultdict(list)
    for trial in trials:
        if name := key(trial):
            parts[name].append(trial)
    return {name: found for name in sorted(parts) if (found := _pass_rate(parts[name]))}


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None
