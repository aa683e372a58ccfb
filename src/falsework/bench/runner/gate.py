"""The one way to a model for all of a run's jobs: its limits, and when to give up on it."""

import asyncio
import time
from dataclasses import replace

from falsework.bench.runner.experiment import RunLimits
from falsework.bench.runs import Exchange
from falsework.errors import BudgetError, ModelError, UnreachableError
from falsework.models import CHARACTERS_A_TOKEN, Metered, Model, Request

_LONG_REPLY = 16_384


class StoppedError(Exception):
    """The model takes no more requests, so the job stays unfinished."""


class Pacer:
    """Spaces out amounts so that they come to no more than a rate."""

    def __init__(self, per_minute: float | None) -> None:
        self._seconds_each = 60 / per_minute if per_minute else 0.0
        self._free = 0.0
        self._turn = asyncio.Lock()

    async def take(self, amount: float) -> None:
        async with self._turn:
            while (wait := self._free - time.monotonic()) > 0:
                await asyncio.sleep(wait)
            self.add(amount)

    def add(self, amount: float) -> None:
        self._free = max(self._free, time.monotonic()) + amount * self._seconds_each


class Gate:
    """Sends requests within a run's limits, until the model keeps failing or the money is spent."""

    def __init__(self, model: Model, limits: RunLimits) -> None:
        self.model = Metered(model, limits.max_cost)
        model.price(1, 1)  # loads the table of prices before requests are waiting on it
        self.stopped: BudgetError | ModelError | None = None
        self._cap = limits.max_cost
        self._slots = asyncio.Semaphore(limits.concurrency)
        self._requests = Pacer(limits.requests_per_minute)
        self._tokens = Pacer(limits.tokens_per_minute)
        self._failures = 0

    async def ask(self, request: Request) -> Exchange:
        """Return the answered request. Raise `StoppedError` once the gate has stopped.

        If the cost cap cut the reply short, the exchange's request has that limit in it.
        """
        guess = sum(len(message.content) for message in request.messages) / CHARACTERS_A_TOKEN
        async with self._slots:
            self._require_open()
            await self._tokens.take(guess)
            await self._requests.take(1)
            self._require_open()
            try:
                reply = await self.model.answer(request)
            except BudgetError as error:
                self.stopped = self.stopped or error
                raise StoppedError from None
            except ModelError as error:
                self._count(error)
                raise
        self._failures = 0
        self._tokens.add(max(reply.usage.input_tokens + reply.usage.output_tokens - guess, 0))
        if reply.cut_off and self._near_cap(reply.usage.input_tokens):
            self.stopped = self.stopped or BudgetError("The cost cap cut a reply short.")
            request = replace(request, max_tokens=reply.usage.output_tokens)
        return Exchange(request, reply)

    def _require_open(self) -> None:
        if self.stopped:
            raise StoppedError

    def _count(self, error: ModelError) -> None:
        self._failures += 1
        if self._failures >= _max_failures(error):
            self.stopped = self.stopped or error

    def _near_cap(self, read: int) -> bool:
        if self._cap is None:
            return False
        left = self._cap - (self.model.usage.cost or 0.0)
        return left < (self.model.price(read, _LONG_REPLY) or 0.0)


def _max_failures(error: ModelError) -> int:
    """Return after how many such failures in a row the model is given up."""
    if error.permanent:
        return 3
    return 10 if isinstance(error, UnreachableError) else 100
