"""Google's Gemini API."""

import httpx2
from google.genai.types import HttpRetryOptions
from pydantic_ai.models import Model
from pydantic_ai.models.google import GoogleModel
from pydantic_ai.providers.google import GoogleProvider

from falsework.models.hosted.endpoint import Endpoint


def connect(endpoint: Endpoint, http: httpx2.AsyncClient, newer_limit: bool) -> Model:
    provider = GoogleProvider(
        api_key=endpoint.key or "none",
        base_url=endpoint.url.removesuffix("/v1beta").removesuffix("/v1"),
        http_client=http,
        retry_options=HttpRetryOptions(attempts=1),
    )
    return GoogleModel(endpoint.model, provider=provider)
