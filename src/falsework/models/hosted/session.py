"""One attempt at a request, through pydantic-ai, over connections that are kept open."""

import asyncio
import importlib
import logging
import re
import warnings
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any

import httpx2
from pydantic_ai import messages as parts
from pydantic_ai.direct import model_request
from pydantic_ai.exceptions import ContentFilterError

from falsework.models.causes import causes
from falsework.models.hosted.endpoint import Endpoint
from falsework.models.hosted.failures import (
    EMPTY,
    FILTERED,
    RECITED,
    ProviderFailure,
    from_response,
    status_inside,
)
from falsework.models.protocol import Message

_CONNECT_SECONDS = 4.0
_LOGGERS = ("httpx2", "openai._base_client", "openai._retry", "anthropic._base_client")
# Servers have words of their own for a reply that they broke off, which pydantic-ai passes over.
_BROKEN_OFF = re.compile(
    r"length|max_|limit|error|fail|abort|cancel|time|pause|other|insufficient|incomplete",
    re.IGNORECASE,
)
# The setting's value is not quoted, since a proxy's address may hold a password.
_BAD_NETWORK_SETTING = ProviderFailure(
    "cannot be asked with the environment's proxy or certificate settings",
    "ALL_PROXY, HTTPS_PROXY and HTTP_PROXY take an http, https, socks5 or socks5h address, "
    "NO_PROXY host names, and SSL_CERT_FILE a file of certificates.",
    permanent=True,
)

# Each provider's client reports failures in its own way, so they are read from HTTP instead.
_responses: ContextVar[list[httpx2.Response]] = ContextVar("responses")


@dataclass(frozen=True)
class Completion:
    text: str
    cut_off: bool
    read: int
    written: int
    cached: int


class Session:
    """The HTTP connections and the provider's client for one event loop."""

    def __init__(self, endpoint: Endpoint, timeout: float) -> None:
        self.loop = asyncio.get_running_loop()
        self._endpoint = endpoint
        self._timeout = timeout
        try:
            self._http = httpx2.AsyncClient(
                timeout=None,
                limits=httpx2.Limits(max_connections=None, max_keepalive_connections=32),
                trust_env=not endpoint.on_this_machine,
                event_hooks={"request": [self._prepare], "response": [_record]},
            )
        except (ValueError, OSError, httpx2.InvalidURL):
            raise _BAD_NETWORK_SETTING.error(endpoint) from None
        # Reasoning models take no temperature. pydantic-ai leaves it out, and warns each time.
        warnings.filterwarnings("ignore", message=".*[Ss]ampling parameters")
        for name in _LOGGERS:
            logging.getLogger(name).addFilter(_is_not_ours)
        self._client = importlib.import_module(f"{__package__}.{endpoint.provider.client}")
        self._models: dict[tuple[bool, str], Any] = {}

    async def ask(
        self, messages: tuple[Message, ...], parameters: dict[str, float], api_version: str
    ) -> Completion | ProviderFailure:
        settings: Any = dict(parameters)
        newer_limit = "max_completion_tokens" in settings
        if newer_limit:
            settings["max_tokens"] = settings.pop("max_completion_tokens")
        responses: list[httpx2.Response] = []
        token = _responses.set(responses)
        try:
            model = self._model(newer_limit, api_version)
            async with asyncio.timeout(self._timeout):
                response = await model_request(
                    model,
                    _history(messages),
                    model_settings=settings,
                    instrument=False,
                )
        except Exception as error:
            return self._failure(error, responses)
        finally:
            _responses.reset(token)
        no_reply = not response.parts and response.finish_reason is None
        if responses and (no_reply or status_inside(responses[-1].text)):
            return self._unusable(responses[-1])
        return _completion(response)

    async def aclose(self) -> None:
        await self._http.aclose()

    def _model(self, newer_limit: bool, api_version: str) -> Any:
        """Return pydantic-ai's model for this way of asking."""
        way = newer_limit, api_version
        if way not in self._models:
            endpoint = replace(self._endpoint, api_version=api_version)
            self._models[way] = self._client.connect(endpoint, self._http, newer_limit)
        return self._models[way]

    async def _prepare(self, request: httpx2.Request) -> None:
        request.extensions["timeout"] = httpx2.Timeout(None, connect=_CONNECT_SECONDS).as_dict()
        if self._endpoint.query:
            request.url = request.url.copy_merge_params(self._endpoint.query)
        if not self._endpoint.key:
            for header in ("authorization", "api-key", "x-api-key", "x-goog-api-key"):
                request.headers.pop(header, None)
        if self._endpoint.login:
            next(httpx2.BasicAuth(*self._endpoint.login).auth_flow(request))

    def _unusable(self, response: httpx2.Response) -> ProviderFailure:
        return from_response(self._endpoint, response.status_code, response.headers, response.text)

    def _failure(self, error: Exception, responses: list[httpx2.Response]) -> ProviderFailure:
        if isinstance(error, TimeoutError):
            what = f"timed out: it gave no answer within {self._timeout:g} seconds"
            return ProviderFailure(what, "Check the server, or raise --timeout.")
        if isinstance(error, ContentFilterError):
            return FILTERED
        if responses:
            return self._unusable(responses[-1])
        advice = "Check that the server is running, the base URL, the network and any proxy."
        unreachable = ProviderFailure("could not be reached", advice, unreachable=True)
        for cause in causes(error):
            detail = str(cause) or type(cause).__name__
            if isinstance(cause, httpx2.ConnectTimeout):
                return replace(unreachable, detail="the connection timed out")
            if isinstance(cause, httpx2.ProxyError):
                advice = "Check ALL_PROXY, HTTPS_PROXY and HTTP_PROXY."
                return replace(unreachable, advice=advice, detail=detail)
            if isinstance(cause, httpx2.ConnectError):
                return replace(unreachable, detail=detail, tries=3)
            if isinstance(cause, httpx2.TransportError):
                return ProviderFailure("keeps dropping the connection", advice, detail, tries=4)
        return ProviderFailure(
            "could not be asked", "Check the model's name and settings.", repr(error)
        )


def _is_not_ours(record: logging.LogRecord) -> bool:
    """Filter out what the clients log during our requests: URLs and refusals may hold a key."""
    return _responses.get(None) is None


async def _record(response: httpx2.Response) -> None:
    await response.aread()
    _responses.get().append(response)


def _history(messages: tuple[Message, ...]) -> list[parts.ModelMessage]:
    history: list[parts.ModelMessage] = []
    for message in messages:
        # A lone surrogate, from bytes that were not text, cannot be sent as JSON in UTF-8.
        text = message.content.encode(errors="replace").decode()
        if message.role == "assistant":
            history.append(parts.ModelResponse([parts.TextPart(text)]))
        else:
            kind = parts.SystemPromptPart if message.role == "system" else parts.UserPromptPart
            last = history[-1] if history else None
            earlier = history.pop().parts if isinstance(last, parts.ModelRequest) else ()
            history.append(parts.ModelRequest([*earlier, kind(text)]))
    return history


def _completion(response: parts.ModelResponse) -> Completion | ProviderFailure:
    text = "".join(part.content for part in response.parts if isinstance(part, parts.TextPart))
    usage = response.usage
    reason = f"{response.finish_reason} {(response.provider_details or {}).get('finish_reason')}"
    if "recitation" in reason.lower():
        return replace(RECITED, read=usage.input_tokens, written=usage.output_tokens)
    if response.finish_reason == "content_filter":
        return FILTERED
    if not text.strip() and response.finish_reason != "length":
        return replace(EMPTY, read=usage.input_tokens, written=usage.output_tokens)
    cut_off = bool(_BROKEN_OFF.search(reason))
    return Completion(
        text=text,
        cut_off=cut_off,
        read=usage.input_tokens,
        written=usage.output_tokens,
        cached=usage.cache_read_tokens,
    )
