"""`bench run` and `bench rejudge`."""

import sys
import time
from collections import Counter
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias, TypeVar

import typer

from falsework.cli.failure import complain
from falsework.cli.terminal import console, inert
from falsework.errors import FalseworkError, InputError

if TYPE_CHECKING:
    from falsework.bench.runner import Estimate, Summary

T = TypeVar("T")

_GRID, _LIMITS = "What to run", "Limits"
_SECONDS_BETWEEN_LINES = 15
_ASK_ABOVE_DOLLARS = 1.0
_ERRORS_SHOWN = 3


def _option(panel: str | None, metavar: str | None, text: str, *names: str) -> Any:
    return typer.Option(
        *names, help=text, metavar=metavar, rich_help_panel=panel, show_default=False
    )


Data: TypeAlias = Annotated[
    Path | None, _option(None, "DIR", "A copy of the dataset. Default: it is downloaded.")
]
Scheduler: TypeAlias = Annotated[
    str | None, _option(None, "ADDRESS", "Do the jobs on this Dask scheduler's workers.")
]


def run(
    dataset: Annotated[str, typer.Argument(help="debugbench or humanevalfix.", metavar="DATASET")],
    out: Annotated[Path, _option(None, "RUN_DIR", "The run's folder. An old run is resumed.")],
    data: Data = None,
    language: Annotated[str, _option(_GRID, "L", "python (default), cpp or java.")] = "python",
    strategy: Annotated[
        list[str] | None, _option(_GRID, "S", "May be repeated. Default: sr-exec.")
    ] = None,
    preset: Annotated[
        list[str] | None, _option(_GRID, "NAME", "The paper's strategies: table1 or table2.")
    ] = None,
    model: Annotated[
        list[str] | None, _option(_GRID, "M", "May be repeated. Default: embedded.")
    ] = None,
    base_url: Annotated[str | None, _option(_GRID, "URL", "The hosted models' server.")] = None,
    item: Annotated[
        list[str] | None, _option(_GRID, "ID", "Only this item. May be repeated.")
    ] = None,
    limit: Annotated[int | None, _option(_GRID, "N", "A stratified sample of N items.")] = None,
    seed: Annotated[int, _option(_GRID, "N", "Seeds the sample and generated inputs.")] = 0,
    rounds: Annotated[
        int | None, _option(_GRID, "N", "How often to revise a failing fix. Default: 2.")
    ] = None,
    concurrency: Annotated[int, _option(_LIMITS, "N", "Requests in flight. Default: 8.")] = 8,
    requests_per_minute: Annotated[float | None, _option(_LIMITS, "N", "For each model.")] = None,
    tokens_per_minute: Annotated[float | None, _option(_LIMITS, "N", "For each model.")] = None,
    max_cost: Annotated[
        float | None, _option(_LIMITS, "USD", "For the whole run, earlier commands included.")
    ] = None,
    timeout: Annotated[
        float, _option(_LIMITS, "SECONDS", "For one request. Default: 300.")
    ] = 300.0,
    scheduler: Scheduler = None,
    dry_run: Annotated[
        bool, _option(None, None, "Print the estimate and stop.", "--dry-run")
    ] = False,
    yes: Annotated[bool, _option(None, None, "Do not ask about the cost.", "--yes")] = False,
) -> None:
    """Run models and strategies on a dataset, and judge the results. The same command resumes."""
    from falsework.bench.runner import PRESETS, Experiment, RunLimits, run_experiment
    from falsework.config import load_settings

    if unknown := [name for name in preset or () if name not in PRESETS]:
        raise InputError(f"Unknown preset {unknown[0]!r}. Choose from: {', '.join(PRESETS)}.")
    strategies = (*(name for table in preset or () for name in PRESETS[table]), *(strategy or ()))
    settings = load_settings()
    models = tuple(dict.fromkeys(name.strip() for name in model or [settings.model]))
    if models != (settings.model,):  # an address meant for one model must not get another's key
        settings = settings.overridden(model=next(m for m in models if m != settings.model))
    settings = settings.overridden(base_url=base_url, rounds=rounds)
    experiment = Experiment(
        dataset=dataset,
        language=language,
        data=data and data.absolute(),
        models=models,
        strategies=strategies or (settings.strategy,),
        base_url=settings.base_url,
        item_ids=tuple(item or ()),
        limit=limit,
        seed=seed,
        rounds=settings.rounds,
    )
    if base_url and not any(map(experiment.base_url_for, models)):
        raise InputError("--base-url is for a hosted model. Pass --model openai:NAME with it.")
    cap = settings.max_cost if max_cost is None else max_cost
    limits = RunLimits(concurrency, requests_per_minute, tokens_per_minute, cap, timeout)

    def approve(estimate: "Estimate") -> bool:
        console(stderr=not dry_run).print(inert(_estimate_in_words(estimate)))
        dear = estimate.cost > _ASK_ABOVE_DOLLARS and cap is None
        attended = sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()
        if dry_run:
            return False
        must_ask = dear and attended and not yes
        return typer.confirm("Go on?", err=True) if must_ask else True

    summary = _drive(run_experiment(experiment, out, limits, scheduler=scheduler, approve=approve))
    if summary is None:
        raise typer.Exit(0 if dry_run else 1)
    _print_summary(summary, out)
    if summary.missing:
        complain(f"{summary.missing:,} jobs are not done. The same command resumes the run.")
        raise typer.Exit(FalseworkError.exit_code)


def rejudge(
    run_dir: Annotated[Path, typer.Argument(help="The run's folder.", metavar="RUN_DIR")],
    data: Data = None,
    scheduler: Scheduler = None,
) -> None:
    """Judge a run's stored programs again. No model is asked."""
    from falsework.bench.runner import judge_again

    _print_summary(
        _drive(judge_again(run_dir, data and data.absolute(), scheduler=scheduler)), run_dir
    )


def _drive(work: Coroutine[None, None, T]) -> T:
    import asyncio

    try:
        with _showing_progress():
            return asyncio.run(work)
    except KeyboardInterrupt:
        complain("Interrupted. Finished work is stored, and the same command resumes.")
        raise typer.Exit(130) from None


@contextmanager
def _showing_progress() -> Iterator[None]:
    """Show a bar for each stage on a terminal, and a line now and then elsewhere."""
    from rich import progress as rich

    from falsework.events import Event, Notice, Progress, listening

    stderr = console(stderr=True)
    label = rich.TextColumn("{task.description}", markup=False)
    counts = rich.MofNCompleteColumn(), rich.TimeElapsedColumn(), rich.TimeRemainingColumn()
    bars = rich.Progress(label, rich.BarColumn(), *counts, console=stderr, refresh_per_second=2)
    stages: dict[str, rich.TaskID] = {}
    told: dict[str, float] = {}
    notices: set[str] = set()

    def show(event: Event) -> None:
        if isinstance(event, Notice) and event.text not in notices:
            notices.add(event.text)
            stderr.print(inert(event.text))
        if not isinstance(event, Progress) or event.unit == "tokens":
            return
        text, now = inert(event.text), time.monotonic()
        if stderr.is_terminal:
            if text not in stages:
                bars.start()
                stderr.show_cursor()  # a run that is killed could not bring it back
                stages[text] = bars.add_task(text)
            bars.update(stages[text], completed=event.done, total=event.total)
        elif event.done == event.total or now > told.get(text, 0) + _SECONDS_BETWEEN_LINES:
            told[text] = now
            total = f" of {event.total:,}" if event.total else ""
            stderr.print(f"{text}: {event.done:,}{total} {event.unit}")

    try:
        with listening(show):
            yield
    finally:
        if stages:
            bars.stop()


def _estimate_in_words(estimate: "Estimate") -> str:
    earlier = f" ({estimate.finished:,} are done already)" if estimate.finished else ""
    jobs = f"{estimate.jobs:,} jobs to do{earlier}."
    if not estimate.requests:
        return jobs
    costs = [f"${estimate.cost:,.2f}"] if estimate.cost or not estimate.unpriced else []
    costs += [f"unknown for {', '.join(estimate.unpriced)}"] if estimate.unpriced else []
    return (
        f"{jobs} Rough estimate: {estimate.requests:,} requests, {estimate.tokens:,} tokens, "
        f"cost {', and '.join(costs)}."
    )


def _print_summary(summary: "Summary", folder: Path) -> None:
    errors = sum(summary.errors.values())
    counts = {"ended in an error": errors, "could not be judged": summary.unjudged}
    others = "".join(f", {count:,} {what}" for what, count in counts.items() if count)
    spent = f" ${summary.spent:,.4f} spent." if summary.spent else ""
    done = f"{summary.jobs - summary.missing:,} of {summary.jobs:,} jobs done"
    console().print(f"{done}: {summary.passed:,} passed{others}.{spent}")
    console().print(inert(f"For the tables: falsework bench report {folder}"))
    stderr = console(stderr=True)
    for message, count in Counter(summary.errors).most_common(_ERRORS_SHOWN):
        stderr.print(inert(f"{count:,} jobs: {message}"))
    if errors or summary.unjudged:
        stderr.print("Resuming the run tries these jobs again.")
    for stop in summary.stops:
        stderr.print(inert(stop))
