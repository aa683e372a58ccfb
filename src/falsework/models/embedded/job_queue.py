"""Blocking jobs, run one at a time in order of arrival, off the event loop."""

import asyncio
import contextvars
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")


class Abandoned(BaseException):
    """Ends a job that nobody waits for. Not an `Exception`, so that no library retries it."""


class JobQueue:
    """Runs each job in a thread of its own, once the job before it has finished."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._last = threading.Event()
        self._last.set()

    async def run(self, job: Callable[[threading.Event], T]) -> T:
        """Return the result of `job(abandoned)`.

        Cancelling sets the event `abandoned`, and the job should then soon raise `Abandoned`.
        """
        outcome: Future[T] = Future()
        abandoned, finished = threading.Event(), threading.Event()
        with self._lock:
            previous, self._last = self._last, finished

        def work() -> None:
            previous.wait()
            try:
                if outcome.set_running_or_notify_cancel():
                    outcome.set_result(job(abandoned))
            except BaseException as error:
                outcome.set_exception(error)
            finally:
                finished.set()

        # A daemon, unlike an executor's thread, cannot hold up the exit over a stalled download.
        threading.Thread(target=contextvars.copy_context().run, args=(work,), daemon=True).start()
        try:
            return await asyncio.wrap_future(outcome)
        finally:
            abandoned.set()
