"""Say now and then what a run is doing, where no live display can: in a log, or to a client."""

import threading
import time
from collections.abc import Callable
from typing import Self

from falsework.events import Event, Finished, Progress, Started


def in_words(progress: Progress) -> str:
    """Return a line such as `Downloading a/b: 120 of 986 MB`."""
    scale, unit = (1e6, "MB") if progress.unit == "bytes" else (1, progress.unit)
    total = f" of {progress.total / scale:,.0f}" if progress.total else ""
    return f"{progress.text}: {progress.done / scale:,.0f}{total} {unit}"


class Heartbeat:
    """A listener that passes `tell` a line on the running steps when none has ended for a while.

    The first line comes after `first` seconds, and further ones `every` so many.
    """

    def __init__(self, tell: Callable[[str], object], *, first: float, every: float) -> None:
        self._tell, self._first, self._every = tell, first, every
        self._began = time.monotonic()
        self._due = self._began + first
        self._steps: dict[str, str] = {}
        self._progress: Progress | None = None
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._beat, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self._thread.join()

    def __call__(self, event: Event) -> None:
        match event:
            case Started(step, text):
                self._steps[step] = text
            case Finished(step):
                self._steps.pop(step, None)
                self._progress = None
                self._due = time.monotonic() + self._first
            case Progress():
                self._progress = event

    def _beat(self) -> None:
        while not self._closed.wait(min(self._first, self._due - time.monotonic())):
            now = time.monotonic()
            if now >= self._due:
                self._due = now + self._every
                self._tell(f"{self._activity()} ({now - self._began:.0f} s so far)")

    def _activity(self) -> str:
        doing, progress = list(self._steps.copy().values()), self._progress
        if progress:
            doing.append(in_words(progress))
        return "; ".join(doing) or "Working"
