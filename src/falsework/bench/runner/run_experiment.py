"""A whole run: plan it, do the jobs that are missing, then judge."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path

from falsework.bench.datasets import Item, load
from falsework.bench.runner.books import Books
from falsework.bench.runner.choose_items import choose
from falsework.bench.runner.estimate import Estimate, estimate
from falsework.bench.runner.experiment import Experiment, RunLimits
from falsework.bench.runner.machine import Machine
from falsework.bench.runner.manifests import SUITE, continued, digest, manifest_of
from falsework.bench.runner.orders import Site, WorkOrder
from falsework.bench.runs import JobKey, Manifest, RunWriter, open_run
from falsework.errors import BudgetError, InputError
from falsework.languages import language_named
from falsework.models import Metered, Model, open_model


@dataclass(frozen=True)
class Summary:
    """The counts of the jobs that the command named, whenever they were done."""

    jobs: int
    missing: int
    passed: int
    unjudged: int
    """Jobs on which the judge itself failed."""
    errors: Mapping[str, int]
    """How many jobs ended in each error."""
    spent: float
    """US dollars for the whole run, without models of unknown price."""
    stops: tuple[str, ...] = ()
    """Why models were stopped early."""


async def run_experiment(
    experiment: Experiment,
    folder: Path,
    limits: RunLimits,
    *,
    scheduler: str | None = None,
    approve: Callable[[Estimate], bool] = lambda _: True,
) -> Summary | None:
    """Begin or resume the run in `folder`. None if `approve` turns the estimate down."""
    everything = load(experiment.dataset, experiment.language, experiment.data)
    chosen = choose(everything, experiment.item_ids, experiment.limit, experiment.seed)
    language_named(experiment.language)
    items, manifest = {item.id: item for item in chosen}, manifest_of(experiment, chosen)
    models = {name: _checked(name, experiment, limits) for name in manifest.sources}
    # An item's jobs follow one another, so that it is read once.
    jobs = [JobKey(cell.model, cell.strategy, name) for name in items for cell in manifest.cells]
    with RunWriter(folder) as writer:
        if writer.manifest:
            manifest = continued(writer.manifest, manifest, folder)
        waiting = [job for job in jobs if not writer.finished(job)]
        # Retries come last, so that items which always fail cannot stop the model for the rest.
        waiting.sort(key=lambda job: job in writer.entries)
        if not approve(estimate(waiting, len(jobs) - len(waiting), items, models)):
            return None
        books, stops = Books(writer), []
        writer.plan(manifest)
        with _site(experiment, books, scheduler) as site:
            for model in models:
                own = [job for job in waiting if job.model == model and not writer.finished(job)]
                if own and (stop := await _attempt(site, books, own, items, limits)):
                    stops.append(stop)
            await _judge(site, books, [job for job in jobs if _unjudged(writer, job)], items)
            await _judge(site, books, _outdated(writer, items), items)
        return _summary(writer, jobs, tuple(dict.fromkeys(stops)))


async def judge_again(folder: Path, data: Path | None, *, scheduler: str | None = None) -> Summary:
    """Give every stored program a new verdict. No model is opened."""
    open_run(folder)
    with RunWriter(folder) as writer:
        manifest = open_run(folder).manifest
        items = _items_of(manifest, data)
        experiment = Experiment(
            manifest.dataset, manifest.language, data, seed=manifest.seed, rounds=manifest.rounds
        )
        books = Books(writer)
        with _site(experiment, books, scheduler) as site:
            jobs = list(filter(writer.finished, writer.entries))
            await _judge(site, books, jobs, items)
        writer.plan(replace(manifest, suite=SUITE))
        return _summary(writer, list(manifest.jobs()))


def _checked(name: str, experiment: Experiment, limits: RunLimits) -> Model | None:
    """Return the model, unloaded. Raise if there is a cost cap and it has no price."""
    model = open_model(name, base_url=experiment.base_url_for(name))
    return Metered(model, limits.max_cost) if model else None


def _site(
    experiment: Experiment, books: Books, scheduler: str | None
) -> AbstractContextManager[Site]:
    if scheduler is None:
        return Machine(experiment, books)
    try:
        from falsework.bench.runner.cluster import Cluster
    except ModuleNotFoundError as error:
        raise InputError(
            f"--scheduler needs Dask, and {error.name} is missing. "
            "In Falsework's clone, run: pip install '.[cluster]'"
        ) from None
    return Cluster(scheduler, experiment, books)


async def _attempt(
    site: Site, books: Books, jobs: list[JobKey], items: Mapping[str, Item], limits: RunLimits
) -> str | None:
    """Run one model's jobs, and return in words what stopped it early, if anything did."""
    model, writer, cap = jobs[0].model, books.writer, limits.max_cost
    if cap is not None:
        limits = replace(limits, max_cost=max(cap - writer.spent(), 0.0))
    books.begin(model, jobs)
    orders = (WorkOrder(job, items[job.item_id], writer.paid(job)) for job in jobs)
    stop = await site.attempt(model, orders, limits)
    if isinstance(stop, BudgetError):
        return f"The next request could pass the cost cap of ${cap:g}. Raise --max-cost to go on."
    return f"{model} was stopped early: {stop}" if stop else None


async def _judge(site: Site, books: Books, jobs: list[JobKey], items: Mapping[str, Item]) -> None:
    # A problem's programs follow one another, so that its suite is read once.
    jobs = sorted(jobs, key=lambda job: (items[job.item_id].slug, job.item_id))
    books.begin("Judging", jobs)
    await site.judge((items[job.item_id], books.writer.record(job)) for job in jobs)


def _unjudged(writer: RunWriter, job: JobKey) -> bool:
    return job in writer.entries and writer.entries[job].passed is None


def _outdated(writer: RunWriter, items: Mapping[str, Item]) -> list[JobKey]:
    """Return the jobs of each problem whose programs met different versions of its tests."""
    suites: defaultdict[str, set[str]] = defaultdict(set)
    judged = {job: entry.suite for job, entry in writer.entries.items() if entry.suite}
    for job, suite in judged.items():
        suites[items[job.item_id].slug].add(suite)
    return [job for job in judged if len(suites[items[job.item_id].slug]) > 1]


def _items_of(manifest: Manifest, data: Path | None) -> dict[str, Item]:
    planned = {item.id for item in manifest.items}
    items = [item for item in load(manifest.dataset, manifest.language, data) if item.id in planned]
    if digest(items) != manifest.dataset_digest:
        raise InputError(
            f"The items of {manifest.dataset} are not those that the run was made on. "
            "Give --data the same copy of the dataset."
        )
    return {item.id: item for item in items}


def _summary(writer: RunWriter, jobs: list[JobKey], stops: Iterable[str] = ()) -> Summary:
    entries = {job: writer.entries[job] for job in jobs if job in writer.entries}
    failed = (job for job, entry in entries.items() if entry.failed)
    return Summary(
        len(jobs),
        missing=len(jobs) - len(entries),
        passed=sum(entry.passed is True for entry in entries.values()),
        unjudged=sum(entry.passed is None for entry in entries.values()),
        errors=Counter(writer.record(job).error or "" for job in failed),
        spent=writer.spent(),
        stops=tuple(stops),
    )
