"""Anthropic's Messages API."""

import httpx2
from anthropic import AsyncAnthropic
from pydantic_ai.models import Model
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.providers.anthropic import AnthropicProvider

from falsework.models.hosted.endpoint import Endpoint


def connect(endpoint: Endpoint, http: httpx2.AsyncClient, newer_limit: bool) -> Model:
    client = AsyncAnthropic(
        api_key=endpoint.key or "none",
        base_url=endpoint.url.removesuffix("/v1"),
        http_client=http,
        max_retries=0,
    )
    return AnthropicModel(endpoint.model, provider=AnthropicProvider(anthropic_client=client))
