"""The model that needs no key and no server."""

import threading
from functools import cached_property, partial
from typing import TYPE_CHECKING

from falsework.errors import ModelError, UnreachableError
from falsework.events import Progress, emit
from falsework.models.embedded import weights
from falsework.models.embedded.job_queue import Abandoned, JobQueue
from falsework.models.embedded.machine import context_size, thread_count
from falsework.models.profile import SMALL_LOCAL, ModelProfile, choose_profile
from falsework.models.protocol import Description, Reply, Request

if TYPE_CHECKING:
    from falsework.models.embedded.engine import Engine


class EmbeddedModel:
    """A model that llama.cpp runs in this process. It is loaded at the first request."""

    local = True

    def __init__(self, name: str, source: str) -> None:
        weights.find_source(source)
        self.name = name
        self.context: int | None = context_size()
        self._source = source
        self._queue = JobQueue()
        self._engine: Engine | None = None

    @cached_property
    def profile(self) -> ModelProfile:
        """Weights of unknown size count as small."""
        parameters = weights.parameter_count(weights.find_source(self._source))
        return choose_profile(self.name, SMALL_LOCAL, parameters)

    def price(self, input_tokens: int, output_tokens: int) -> float:
        return 0.0

    def describe(self) -> Description:
        from falsework.models.embedded.engine import gpus

        source = weights.find_source(self._source)
        path = weights.stored(source)
        state = f"weights at {path}" if path else "not downloaded yet; fetched on first use"
        device = ", ".join(f"GPU {gpu}" for gpu in gpus()) or f"CPU, {thread_count()} threads"
        return Description(
            name=self.name,
            source=str(source.place),
            ready=path is not None,
            state=state,
            device=device,
        )

    async def answer(self, request: Request) -> Reply:
        return await self._queue.run(partial(self._answer, request))

    async def aclose(self) -> None:
        if self._engine is not None:
            await self._queue.run(lambda _: self._unload())

    def _unload(self) -> None:
        if self._engine is not None:
            self._engine.close()
            self._engine = None

    def _answer(self, request: Request, abandoned: threading.Event) -> Reply:
        from http.client import HTTPException

        from falsework.models.embedded.generate import write_reply

        def report(progress: Progress | None) -> None:
            if abandoned.is_set():
                raise Abandoned
            if progress is not None:
                emit(progress)

        try:
            if self._engine is None:
                self._engine = self._load(report)
                self.context = self._engine.context
            report(None)
            return write_reply(self._engine, request, report)
        except (OSError, HTTPException) as error:
            raise ModelError(f"The embedded model could not run: {error}.") from error
        except (ImportError, MemoryError) as error:
            raise ModelError(
                f"The embedded model could not be loaded ({str(error) or 'out of memory'}). "
                "Free some memory, name a hosted model with --model, or pass --model none.",
                permanent=True,
            ) from error

    def _load(self, report: weights.Report) -> "Engine":
        from falsework.models.embedded.engine import Engine
        from falsework.models.embedded.memory import require_memory_for

        try:
            path = weights.obtain(self._source, report)
            report(None)
            require_memory_for(path)
            return Engine(path)
        except ModelError as error:
            error.permanent = not isinstance(error, UnreachableError)
            raise
