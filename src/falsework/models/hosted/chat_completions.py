"""OpenAI's Chat Completions, which Azure, Ollama and most other servers speak too."""

from typing import Any

import httpx2
from openai import AsyncAzureOpenAI, AsyncOpenAI
from openai.types.chat import ChatCompletion
from pydantic_ai.models import Model
from pydantic_ai.models.openai import LenientChatCompletion, OpenAIChatModel
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers.openai import OpenAIProvider

from falsework.models.hosted.endpoint import Endpoint

_AZURE_VERSION = "2024-10-21"
# pydantic-ai cuts whatever stands between these out of a reply, even in the middle of code.
_TAGS_THAT_NEVER_OCCUR = ("<\0think\0>", "</\0think\0>")


class _TolerantModel(OpenAIChatModel):
    def validate_completion(self, response: ChatCompletion) -> LenientChatCompletion:
        """Validate a response, after filling in the fields that a minimal server leaves out."""
        body: dict[str, Any] = response.model_dump(warnings=False)
        body |= {"id": str(body.get("id")), "object": "chat.completion", "created": 0}
        body["model"] = body.get("model") or self.model_name
        for index, choice in enumerate(body.get("choices") or ()):
            choice["index"] = index
            choice["message"] = (choice.get("message") or {}) | {"role": "assistant"}
        for count in ("prompt_tokens", "completion_tokens", "total_tokens"):
            if body.get("usage") is not None:
                body["usage"][count] = body["usage"].get(count) or 0
        return LenientChatCompletion.model_validate(body)


def connect(endpoint: Endpoint, http: httpx2.AsyncClient, newer_limit: bool) -> Model:
    profile = OpenAIModelProfile(
        thinking_tags=_TAGS_THAT_NEVER_OCCUR,
        openai_chat_supports_max_completion_tokens=newer_limit,
    )
    provider = OpenAIProvider(openai_client=_client(endpoint, http))
    return _TolerantModel(endpoint.model, provider=provider, profile=profile)


def _client(endpoint: Endpoint, http: httpx2.AsyncClient) -> AsyncOpenAI:
    url, provider = endpoint.url, endpoint.provider.name
    common: dict[str, Any] = {
        "api_key": endpoint.key or "none",
        "http_client": http,
        "max_retries": 0,
    }
    if provider == "azure" and not url.endswith("/v1"):
        version = endpoint.api_version or _AZURE_VERSION
        resource = url.partition("/openai/deployments/")[0].removesuffix("/openai")
        return AsyncAzureOpenAI(azure_endpoint=resource, api_version=version, **common)
    if provider == "azure":
        common["default_headers"] = {"api-key": common["api_key"]}
    if provider == "ollama" and not url.endswith("/v1"):
        url = url.removesuffix("/api") + "/v1"
    return AsyncOpenAI(base_url=url, **common)
