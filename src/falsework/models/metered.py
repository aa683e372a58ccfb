"""Totals of what a model was asked, and a cap on what it may cost."""

import asyncio
from bisect import bisect_right
from dataclasses import replace
from functools import partial

from falsework.core.usage import Usage
from falsework.errors import BudgetError, InputError
from falsework.models.profile import ModelProfile, profile_of
from falsework.models.protocol import Model, Reply, Request

_LONGEST_REPLY = 16_384
_SHORTEST_REPLY = 256
_FRAMING_TOKENS = 16


class Metered:
    """A model that adds up its `usage`, and sends no request that could take it past `max_cost`.

    A request sets aside the most that it could cost until its real cost is known.
    """

    def __init__(self, model: Model, max_cost: float | None = None) -> None:
        if max_cost is not None and not max_cost >= 0:
            raise InputError(f"The cost cap must be 0 or more US dollars, not {max_cost}.")
        if max_cost is not None and model.price(1, 1) is None:
            raise InputError(
                f"The price of {model.name} is unknown, so a cost cap cannot be kept. "
                "State it in US dollars a million tokens, as FALSEWORK_INPUT_PRICE and "
                "FALSEWORK_OUTPUT_PRICE, or leave out --max-cost."
            )
        self.usage = Usage()
        self.name, self.local = model.name, model.local
        self._model = model
        self._max_cost = max_cost
        self._spent = 0.0
        self._set_aside: dict[asyncio.Event, float] = {}

    @property
    def profile(self) -> ModelProfile:
        return profile_of(self._model)

    @property
    def context(self) -> int | None:
        return self._model.context

    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        return self._model.price(input_tokens, output_tokens)

    async def answer(self, request: Request) -> Reply:
        if self._max_cost is None:
            reply = await self._model.answer(request)
        else:
            reply = await self._answer_within(self._max_cost, request)
        self.usage += reply.usage
        return reply

    async def aclose(self) -> None:
        await self._model.aclose()

    async def _answer_within(self, cap: float, request: Request) -> Reply:
        read = sum(_most_tokens(message.content) for message in request.messages)
        length = await self._affordable_length(cap, read, request)
        settled = asyncio.Event()
        self._set_aside[settled] = self._dollars(read, length)
        try:
            reply = await self._model.answer(replace(request, max_tokens=length))
            cost = reply.usage.cost
            if cost is None:
                cost = self._dollars(read, min(length, _most_tokens(reply.text)))
            self._spent += cost
            return reply
        except asyncio.CancelledError:
            # The provider may finish the reply and bill it all the same.
            self._spent += self._set_aside[settled]
            raise
        finally:
            del self._set_aside[settled]
            settled.set()

    async def _affordable_length(self, cap: float, read: int, request: Request) -> int:
        """Return the longest reply, in tokens, that the cap can pay for.

        While other requests have money set aside, this waits for them instead of cutting the reply.
        """
        wanted = request.max_tokens or _LONGEST_REPLY
        while True:
            left = cap - self._spent - sum(self._set_aside.values())
            length = bisect_right(range(1, wanted + 1), left, key=partial(self._dollars, read))
            if length == wanted or not self._set_aside:
                break
            await next(iter(self._set_aside)).wait()
        if length < min(wanted, request.expected_tokens, _SHORTEST_REPLY):
            raise BudgetError(
                f"The next request to {self.name} could take the cost past the cap of ${cap:g} "
                f"(${self._spent:.4f} is spent). Raise --max-cost to go on."
            )
        return length

    def _dollars(self, input_tokens: int, output_tokens: int) -> float:
        return self._model.price(input_tokens, output_tokens) or 0.0


def _most_tokens(text: str) -> int:
    """Return an upper bound on a message's tokens: no tokenizer makes two of one byte."""
    return len(text.encode(errors="replace")) + _FRAMING_TOKENS
