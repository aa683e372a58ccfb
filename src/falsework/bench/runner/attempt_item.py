"""One strategy on one item."""

import asyncio
from dataclasses import replace
from functools import lru_cache

from falsework.bench.datasets import Item
from falsework.bench.runner.cores import Seat
from falsework.bench.runner.experiment import Experiment
from falsework.bench.runner.gate import Gate, StoppedError
from falsework.bench.runner.job_model import Replaying
from falsework.bench.runner.orders import Ledger, WorkOrder
from falsework.bench.runner.stopwatch import Stopwatch, on_a_core
from falsework.bench.runs import ErrorKind, Grounds, JobRecord
from falsework.config import Settings
from falsework.core.attempt import Attempt
from falsework.core.patch import ORIGINAL
from falsework.core.task import Script, Task
from falsework.core.usage import Usage
from falsework.errors import FalseworkError, InputError, ModelError, SandboxError
from falsework.events import listening
from falsework.intake.function_task import read_task
from falsework.languages import language_named
from falsework.pipeline.journal import Journal
from falsework.pipeline.run import Run
from falsework.sandbox import Sandbox
from falsework.workspace.file.workspace import FileWorkspace

_KINDS: dict[type[Exception], ErrorKind] = {
    ModelError: "model",
    InputError: "input",
    SandboxError: "sandbox",
}


@lru_cache(maxsize=64)
def task_of(item: Item, seed: int, rounds: int) -> Task:
    """All that a strategy learns of an item: what a user would have."""
    return replace(read_item(item, item.buggy_code), seed=seed, rounds=rounds)


def read_item(item: Item, code: str) -> Task:
    # Tests in C++ or Java are a `main` with assertions, which is run as it stands.
    whole = item.visible_tests if item.language != "python" else None
    task = read_task(
        code,
        language=item.language,
        name=f"solution{language_named(item.language).suffixes[0]}",
        description=item.description,
        tests=None if whole else item.visible_tests,
        function=item.entry,
    )
    tests = (*task.tests, Script(whole, "example tests")) if whole else task.tests
    return replace(task, tests=tests)


async def attempt(
    order: WorkOrder,
    experiment: Experiment,
    gate: Gate | None,
    ledger: Ledger,
    sandbox: Sandbox,
    cores: asyncio.Semaphore,
) -> JobRecord:
    """The job's record, not yet judged. Raise `StoppedError` if the job could not be finished."""
    journal, record = Journal(), _blank(order)
    try:
        task = task_of(order.item, experiment.seed, experiment.rounds)
    except Exception as error:
        return replace(_failed(record, error), unused=order.paid)
    seat, stopwatch = Seat(cores), Stopwatch()
    model = Replaying(gate, order, ledger, seat, stopwatch) if gate else None
    workspace = FileWorkspace(task, sandbox, execute=on_a_core(seat, stopwatch))
    run = Run(Settings(strategy=order.job.strategy), model, sandbox)
    try:
        with listening(journal):
            made = await run.search(task, workspace, fixing=True)
        if model and model.error:
            raise model.error
        grounds = Grounds.of(made.references, made.suggestions)
        code = workspace.read(made.patch, task.name)
        record = replace(record, code=code, origin=made.origin, grounds=grounds)
    except (StoppedError, OSError):
        raise
    except Exception as error:  # one odd item must not end a run of thousands
        record = _failed(record, error)
    finally:
        seat.leave()
    exchanges = tuple(model.exchanges) if model else ()
    return replace(
        record,
        seconds=stopwatch.stop(),
        steps=journal.steps(),
        warnings=(*task.warnings, *journal.warnings),
        exchanges=exchanges,
        unused=tuple(model.unused) if model else (),
        usage=sum((exchange.reply.usage for exchange in exchanges), Usage()),
    )


def attempt_in(record: JobRecord, task: Task) -> Attempt:
    """As much of the strategy's attempt as labelling needs."""
    return Attempt(
        ORIGINAL.with_file(task.name, record.code or "", original=task.code),
        record.origin or "candidate",
        references=record.grounds.references,
        suggestions=record.grounds.suggestions(),
    )


def worded(error: Exception) -> str:
    return str(error) if isinstance(error, FalseworkError) else f"{type(error).__name__}: {error}"


def _blank(order: WorkOrder) -> JobRecord:
    item = order.item
    return JobRecord(
        *order.job, item.slug, item.language, item.difficulty, item.category, item.buggy_code
    )


def _failed(record: JobRecord, error: Exception) -> JobRecord:
    kind: ErrorKind = next(
        (name for cls, name in _KINDS.items() if isinstance(error, cls)), "internal"
    )
    return replace(
        record,
        error=worded(error),
        error_kind=kind,
        status="error",
        passed=False,
        verdict=f"{kind}-error",
    )
