"""Run a strategy within the user's bounds, and end with the best result that there is."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field, replace
from typing import TypeVar

from falsework.config import Settings
from falsework.core.attempt import Attempt
from falsework.core.result import Result, Stop
from falsework.core.usage import Usage
from falsework.errors import BudgetError, FalseworkError
from falsework.events import Notice, emit, listening
from falsework.models import DEFAULT_TIMEOUT, Metered, open_model
from falsework.pipeline.assess import assess
from falsework.pipeline.journal import Journal
from falsework.pipeline.load import Subject
from falsework.pipeline.missing_imports import refuse_if_incomplete
from falsework.pipeline.options import Options
from falsework.pipeline.reread import with_tests_for
from falsework.pipeline.top_level_code import with_demonstration
from falsework.sandbox import Sandbox
from falsework.strategies import strategy_named
from falsework.strategies.check import inspect
from falsework.text.diff import readable_diff
from falsework.workspace.file.workspace import FileChecker
from falsework.workspace.protocol import Checker

_GRACE = 3.0
"""Seconds that comparing with a reference may still take once a run has been stopped."""

T = TypeVar("T")


@dataclass
class Run:
    """One call of `fix` or `check`: its model, its sandbox and its bounds."""

    settings: Settings
    model: Metered | None
    sandbox: Sandbox
    interrupt: asyncio.Event
    began: float = field(default_factory=time.monotonic)
    stopped: Stop | None = None

    async def debug_file(self, subject: Subject, *, fixing: bool) -> Result:
        result = await self.debug(subject, FileChecker(subject.task, self.sandbox), fixing=fixing)
        if result.status == "no-bug-found" and not self.stopped:
            return await with_demonstration(result, subject.task, self.sandbox)
        return result

    async def debug(self, subject: Subject, checker: Checker, *, fixing: bool) -> Result:
        task, journal = subject.task, Journal()
        with listening(journal):
            try:
                result = await self._labelled(subject, checker, journal, fixing)
            except FalseworkError as error:
                result = Result.failure(error)
        if result.code is not None:
            diff = readable_diff(subject.source, result.code, task.name)
            result = replace(result, code=subject.source.restore(result.code), diff=diff)
        return replace(
            result,
            steps=journal.steps(),
            usage=self.model.usage if self.model else Usage(),
            seconds=time.monotonic() - self.began,
            stopped=self.stopped,
            warnings=journal.warnings,
        )

    async def bounded(self, work: Callable[[], Awaitable[T]]) -> T | None:
        """The work's result, or None if the run was stopped first."""
        if self.stopped:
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

    async def _labelled(
        self, subject: Subject, checker: Checker, journal: Journal, fixing: bool
    ) -> Result:
        task, has_model = subject.task, self.model is not None
        name = self.settings.strategy
        work = strategy_named(name, task.language, has_model=has_model).run if fixing else inspect
        for warning in task.warnings:
            emit(Notice(warning))
        original = Attempt(task.code, "original")
        report = await checker.test(task.program)  # a failing sandbox fails before any request
        if subject.source.path and isinstance(checker, FileChecker):
            refuse_if_incomplete(subject.source.path, report)
        attempt = await self.bounded(lambda: work(task, self.model, checker))
        attempt = attempt or (journal.best if fixing else None) or original
        if (task := with_tests_for(attempt.code, task, subject.reread)) is not subject.task:
            checker = FileChecker(task, self.sandbox)
        if result := await self.bounded(lambda: assess(task, attempt, checker, fixing=fixing)):
            return result
        try:
            return await asyncio.wait_for(assess(task, attempt, checker, fixing=fixing), _GRACE)
        except TimeoutError:
            bare = replace(task, reference=None), replace(attempt, references=())
            return await assess(*bare, checker, fixing=fixing)


@asynccontextmanager
async def open_run(
    settings: Settings, options: Options, interrupt: asyncio.Event | None = None
) -> AsyncIterator[Run]:
    """Setting `interrupt` ends the run early, with a result."""
    async with AsyncExitStack() as stack:
        if listener := options.get("on_event"):
            stack.enter_context(listening(listener))
        model = options.get("model")
        if model is None or isinstance(model, str):
            patience = max(DEFAULT_TIMEOUT, settings.timeout or 0)
            model = open_model(settings.model, base_url=settings.base_url, timeout=patience)
            if model:
                stack.push_async_callback(model.aclose)
        sandbox = stack.enter_context(Sandbox(confined=options.get("sandbox", True)))
        metered = Metered(model, settings.max_cost) if model else None
        yield Run(settings, metered, sandbox, interrupt or asyncio.Event())
