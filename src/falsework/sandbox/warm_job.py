"""A job that is kept between runs, because starting one costs more than most runs do."""

import threading
from contextlib import suppress

from falsework.errors import SandboxError
from falsework.sandbox.job import Job


class WarmJob:
    """Holds at most one idle job. The programs that take turns in it can disturb each other."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._job: Job | None = None
        self._closed = False

    def take(self) -> Job | None:
        """Hand over the idle job, if there is one."""
        with self._lock:
            job, self._job = self._job, None
        return job

    def keep(self, job: Job | None) -> None:
        """Keep `job` for the next run, and finish the one that it replaces."""
        with self._lock:
            if not self._closed:
                job, self._job = self._job, job
        if job:
            with suppress(SandboxError):
                job.finish()

    def close(self) -> None:
        """Finish the idle job, and any that an abandoned thread hands in later."""
        self._closed = True
        self.keep(self.take())
