"""A model behind a provider's API, asked again where that can help."""

import asyncio
import random
import time
from dataclasses import replace
from typing import TYPE_CHECKING

from falsework.core.usage import Usage
from falsework.errors import ModelError
from falsework.events import Notice, emit
from falsework.models.hosted.endpoint import Endpoint
from falsework.models.hosted.failures import ProviderFailure
from falsework.models.hosted.prices import Prices
from falsework.models.hosted.quirks import Quirks
from falsework.models.profile import ModelProfile, choose_profile, parameters_in_name
from falsework.models.protocol import CHARACTERS_A_TOKEN, Reply, Request

if TYPE_CHECKING:
    from falsework.models.hosted.session import Session

_FIRST_WAIT = 0.5
_RETRY_TEMPERATURE = 0.7
# Shares of the estimated prompt tokens: a server that counts fewer has surely, or perhaps, cut it.
_SURELY_CUT, _PERHAPS_CUT = 3 / 8, 3 / 4
_SHORTEST_CUT_PROMPT = 1000
# Ollama cuts a prompt to its context or to half of it, give or take the few tokens that it keeps.
_OLLAMA_CUTS = frozenset(2**power + kept for power in range(10, 19) for kept in range(-1, 4))


class HostedModel:
    """A model on a server. Failures that pass are retried, and refused parameters left out."""

    local = False
    context = None

    def __init__(self, endpoint: Endpoint, timeout: float) -> None:
        endpoint.check()
        self.name = endpoint.name
        self.profile = choose_profile(self.name, ModelProfile(), parameters_in_name(endpoint.model))
        self._endpoint = endpoint
        self._timeout = timeout
        self._prices = Prices(endpoint)
        self._quirks = Quirks(endpoint)
        self._session: Session | None = None
        self._warned = False

    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        return self._prices.cost(input_tokens, output_tokens)

    async def answer(self, request: Request) -> Reply:
        session = self._open()
        started = time.monotonic()
        attempts = 0
        wasted = Usage()
        while True:
            messages = self._quirks.messages(request.messages)
            parameters, version = self._parameters(request), self._quirks.api_version
            outcome = await session.ask(messages, parameters, version)
            if not isinstance(outcome, ProviderFailure):
                self._warn_if_cut(request, outcome.read)
                usage = wasted + self._usage(outcome.read, outcome.written, outcome.cached)
                usage = replace(usage, model_seconds=time.monotonic() - started)
                return Reply(outcome.text, outcome.cut_off, usage)
            if outcome.bad_request and self._quirks.learn(
                outcome.detail, messages, parameters, version
            ):
                continue
            attempts += 1
            if outcome.empty:
                wasted += self._usage(outcome.read, outcome.written)
                request = _resampled(request, tokens_spent=outcome.read + outcome.written)
            if attempts >= outcome.tries or (outcome.empty and request.max_tokens == 0):
                raise outcome.error(self._endpoint)
            await self._wait(outcome, attempts)

    async def aclose(self) -> None:
        session, self._session = self._session, None
        if session is not None and session.loop is asyncio.get_running_loop():
            await session.aclose()

    def _open(self) -> "Session":
        """Return this event loop's session. Each blocking call of the API has its own loop."""
        if self._session is None or self._session.loop is not asyncio.get_running_loop():
            from falsework.models.hosted.session import Session

            self._session = Session(self._endpoint, self._timeout)
        return self._session

    def _parameters(self, request: Request) -> dict[str, float]:
        try:
            return self._quirks.parameters(request.temperature, request.seed, request.max_tokens)
        except LookupError:
            raise ModelError(
                f"{self.name} takes no limit on a reply's length, so a cost cap cannot be kept. "
                "Leave out --max-cost.",
                permanent=True,
            ) from None

    async def _wait(self, failure: ProviderFailure, attempts: int) -> None:
        seconds = failure.wait
        if seconds is None:
            seconds = _FIRST_WAIT * 2 ** (attempts - 1)
        if seconds >= 5:
            emit(Notice(f"{self.name} {failure.what}. Trying again in {seconds:.0f} seconds."))
        # Requests that were refused together should not all come back together.
        await asyncio.sleep(seconds * random.uniform(1, 1.25))

    def _usage(self, read: int, written: int, cached: int = 0) -> Usage:
        """Return the usage of one attempt. Its cost is unknown if the server counted no tokens."""
        cost = self._prices.cost(read, written, cached)
        if not read and self.price(1, 1) != 0:
            cost = None
        return Usage(requests=1, input_tokens=read, output_tokens=written, cost=cost)

    def _warn_if_cut(self, request: Request, read: int) -> None:
        sent = sum(len(" ".join(message.content.split())) for message in request.messages)
        about = sent // CHARACTERS_A_TOKEN
        cut = sent >= _SHORTEST_CUT_PROMPT and 0 < read < about * _SURELY_CUT
        if self._endpoint.provider.name == "ollama" and read in _OLLAMA_CUTS:
            cut = cut or read < about * _PERHAPS_CUT
        if cut and not self._warned:
            self._warned = True
            emit(
                Notice(
                    f"{self.name} read only {read} of about {about} prompt tokens, so the "
                    "prompt was probably truncated. Raise the server's context length "
                    "(in Ollama, OLLAMA_CONTEXT_LENGTH or num_ctx)."
                )
            )


def _resampled(request: Request, tokens_spent: int) -> Request:
    """Return the request to send after an empty reply, which the same sampling would repeat.

    What the empty reply used comes off the length limit, since that limit keeps a cost cap.
    """
    limit = request.max_tokens and max(0, request.max_tokens - tokens_spent)
    return replace(
        request,
        temperature=max(request.temperature, _RETRY_TEMPERATURE),
        seed=request.seed and request.seed + 1,
        max_tokens=limit,
    )
