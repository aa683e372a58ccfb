"""Share the machine's cores among jobs that execute code."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager


class Seat:
    """One job's claim on a core, which it keeps until it next waits for the model.

    Were it to queue for each execution, a search with a deadline would find less in a busy run.
    """

    def __init__(self, cores: asyncio.Semaphore) -> None:
        self._cores = cores
        self._taking = asyncio.Lock()
        self._held = False
        self._executing = 0
        self._asking = 0

    @asynccontextmanager
    async def executing(self) -> AsyncIterator[None]:
        self._executing += 1
        try:
            async with self._taking:
                if not self._held:
                    self._held = await self._cores.acquire()
            yield
        finally:
            self._executing -= 1
            self._leave_if_idle()

    @contextmanager
    def asking(self) -> Iterator[None]:
        self._asking += 1
        self._leave_if_idle()
        try:
            yield
        finally:
            self._asking -= 1

    def leave(self) -> None:
        if self._held:
            self._held = False
            self._cores.release()

    def _leave_if_idle(self) -> None:
        if self._asking and not self._executing:
            self.leave()
