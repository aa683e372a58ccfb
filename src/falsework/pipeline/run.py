"""Run a strategy and assess its attempt, within the user's bounds."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import TypeVar

from falsework.config import Settings
from falsework.core.attempt import Attempt
from falsework.core.result import Result, Stop
from falsework.core.task import Task
from falsework.core.usage import Usage
from falsework.errors import BudgetError
from falsework.events import Notice, emit, listening
from falsework.models import DEFAULT_TIMEOUT, Metered, Model, open_model
from falsework.pipeline.assess import Assessment
from falsework.pipeline.journal import Journal
from falsework.pipeline.options import Options
from falsework.pipeline.verdict import Verdict
from falsework.sandbox import Sandbox
from falsework.sandbox.early_start import open_sandbox
from falsework.strategies import strategy_named
from falsework.strategies.candidates import Candidates
from falsework.strategies.check import inspect
from falsework.workspace.protocol import Workspace

_GRACE: dict[Stop, float] = {"timeout": 1.2, "interrupted": 6.0}
"""Seconds that assessing the best attempt may still take once a run has been stopped."""

T = TypeVar("T")


@dataclass
class Run:
    """One call of `fix` or `check`: its model, its sandbox and its bounds."""

    settings: Settings
    model: Model | None
    sandbox: Sandbox
    interrupt: asyncio.Event = field(default_factory=asyncio.Event)
    began: float = field(default_factory=time.monotonic)
    stopped: Stop | None = None

    async def search(self, task: Task, workspace: Workspace, *, fixing: bool) -> Attempt:
        """Return the strategy's attempt, or its best so far if the run is stopped."""
        name, has_model = self.settings.strategy, self.model is not None
        strategy = (
            strategy_named(name, task.language, has_model=has_model).run if fixing else inspect
        )
        candidates = Candidates(task, workspace)
        attempt = await self.bounded(lambda: strategy(task, self.model, workspace, candidates))
        return attempt or (candidates.best if fixing else Attempt())

    async def assess(
        self, task: Task, attempt: Attempt, workspace: Workspace, *, fixing: bool
    ) -> Verdict:
        """Return as much of the attempt's verdict as there is time for."""
        assessment = Assessment(task, attempt, workspace, fixing=fixing)
        if await self.bounded(assessment.complete, costs_money=False) is None and self.stopped:
            with suppress(TimeoutError):  # all that has run already is at hand at once
                await asyncio.wait_for(assessment.complete(), _GRACE[self.stopped])
        return assessment.verdict

    async def bounded(
        self, work: Callable[[], Awaitable[T]], *, costs_money: bool = True
    ) -> T | None:
        """Return the work's result, or None if the run was stopped first."""
        if self.stopped in _GRACE or (self.stopped and costs_money):
            return None
        limit = self.settings.timeout
        left = None if limit is None else max(limit - (time.monotonic() - self.began), 0)
        job, signal = asyncio.ensure_future(work()), asyncio.create_task(self.interrupt.wait())
        try:
            await asyncio.wait((job, signal), timeout=left, return_when=asyncio.FIRST_COMPLETED)
            if job.done():
                return job.result()
            self.stopped = "interrupted" if signal.done() else "timeout"
        except BudgetError as error:
            self.stopped = "max-cost"
            emit(Notice(str(error)))
        finally:
            job.cancel()
            signal.cancel()
            await asyncio.gather(job, signal, return_exceptions=True)
        return None

    def with_record(self, result: Result, journal: Journal) -> Result:
        """Return a result with the run's steps, warnings, cost and time."""
        return replace(
            result,
            steps=journal.steps(),
            usage=self.model.usage if isinstance(self.model, Metered) else Usage(),
            seconds=time.monotonic() - self.began,
            stopped=self.stopped,
            warnings=journal.warnings,
        )


@asynccontextmanager
async def open_run(
    settings: Settings, options: Options, interrupt: asyncio.Event | None = None
) -> AsyncIterator[Run]:
    """Open the model and the sandbox. Setting `interrupt` ends the run early, with a result."""
    async with AsyncExitStack() as stack:
        if listener := options.get("on_event"):
            stack.enter_context(listening(listener))
        model = options.get("model")
        if model is None or isinstance(model, str):
            wall_limit = max(DEFAULT_TIMEOUT, settings.timeout or 0)
            model = open_model(settings.model, base_url=settings.base_url, timeout=wall_limit)
            if model:
                stack.push_async_callback(model.aclose)
        sandbox = stack.enter_context(open_sandbox(confined=options.get("sandbox", True)))
        metered = Metered(model, settings.max_cost) if model else None
        yield Run(settings, metered, sandbox, interrupt or asyncio.Event())
