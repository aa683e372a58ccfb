"""End a project's interpreters while none is in use: watching them takes CPU from a local model."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_IDLE = 10.0


class Idling:
    def __init__(self) -> None:
        self.endings: list[Callable[[], None]] = []
        self._lock = threading.Lock()
        self._users = 0
        self._timer: threading.Timer | None = None

    @contextmanager
    def in_use(self) -> Iterator[None]:
        with self._lock:
            self._users += 1
            if self._timer:
                self._timer.cancel()
            self._timer = None
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._timer = threading.Timer(_IDLE, self._expire)
                    self._timer.daemon = True
                    self._timer.start()

    def _expire(self) -> None:
        with self._lock:
            if threading.current_thread() is self._timer:  # or a request came in between
                for end in self.endings:
                    end()
