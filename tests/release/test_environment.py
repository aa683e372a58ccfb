import asyncio

import pytest

import falsework
from falsework.errors import ModelError
from falsework.models import Message, Request, open_model


def refused_request(name, server):
    """Return the request that the named model sends to a server that refuses its key."""

    async def ask():
        model = open_model(name)
        try:
            await model.answer(Request((Message("user", "Hello"),)))
        finally:
            await model.aclose()

    server.status = 401
    with pytest.raises(ModelError) as raised:
        asyncio.run(ask())
    assert raised.value.permanent
    return server.requests[-1]


@pytest.mark.parametrize("name", ["MODEL", "STRATEGY", "ROUNDS", "TIMEOUT", "MAX_COST"])
def test_each_setting_is_read_from_its_variable(double, monkeypatch, name):
    monkeypatch.setenv("FALSEWORK_MODEL", "none")
    monkeypatch.setenv(f"FALSEWORK_{name}", "nonsense")
    result = falsework.fix(double.buggy, double.spec)
    assert (result.status, result.exit_code) == ("error", 2)
    assert "nonsense" in result.error


def test_the_base_url_is_read_from_its_variable(double, server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.origin}/unwanted")
    monkeypatch.setenv("FALSEWORK_MODEL", "openai:scripted")
    monkeypatch.setenv("FALSEWORK_BASE_URL", server.url)
    server.status = 401
    falsework.fix(double.buggy, double.spec, strategy="base")
    assert server.requests[0].path.startswith("/v1/")


def test_the_embedded_models_context_is_read_from_its_variable(monkeypatch):
    monkeypatch.setenv("FALSEWORK_CONTEXT", "3210")
    model = open_model("embedded:example/tiny")
    assert (model.name, model.local, model.context) == ("embedded:example/tiny", True, 3210)


@pytest.mark.parametrize(
    ("provider", "key", "address"),
    [
        ("openai", "OPENAI_API_KEY", "OPENAI_BASE_URL"),
        ("azure", "AZURE_OPENAI_API_KEY", "AZURE_OPENAI_ENDPOINT"),
        ("anthropic", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"),
        ("google", "GOOGLE_API_KEY", "GOOGLE_GEMINI_BASE_URL"),
        ("google", "GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL"),
        ("ollama", "OLLAMA_API_KEY", "OLLAMA_BASE_URL"),
        ("ollama", "OLLAMA_API_KEY", "OLLAMA_HOST"),
    ],
)
def test_a_provider_reads_its_key_and_address(server, monkeypatch, provider, key, address):
    monkeypatch.setenv(key, "made-up-key")
    monkeypatch.setenv(address, server.origin)
    assert "made-up-key" in str(refused_request(f"{provider}:scripted", server).headers)


@pytest.mark.parametrize("variable", ["OPENAI_API_VERSION", "AZURE_OPENAI_API_VERSION"])
def test_azure_reads_its_api_version(server, monkeypatch, variable):
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "made-up-key")
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", server.origin)
    monkeypatch.setenv(variable, "2025-03-04")
    assert "api-version=2025-03-04" in refused_request("azure:scripted", server).path
