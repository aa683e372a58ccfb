"""Each provider's own addresses and errors. The codes and key phrases are theirs."""

import pickle
import time

import pytest

import falsework
from falsework.errors import ModelError
from falsework.models import describe
from falsework.pipeline import run
from tests.support.chat_server import ChatServer, Raw, Say, refusal
from tests.support.providers import KEY, ask


def anthropic(status, kind, message, headers=None, **more):
    error = {"type": kind, "message": message, **more}
    return Raw(status, {"type": "error", "error": error}, headers or {})


def google(status, kind, message, *details):
    error = {"code": status, "status": kind, "message": message, "details": details}
    return Raw(status, {"error": error})


def over_quota(quota, *details):
    violation = {"violations": [{"quotaId": quota}]}
    return google(429, "RESOURCE_EXHAUSTED", "You exceeded your current quota", violation, *details)


def chat(finish, **message):
    return Raw(200, {"choices": [{"message": message, "finish_reason": finish}]})


def gemini(finish):
    content = {"role": "model", "parts": [{"text": "x = 1"}]}
    return Raw(200, {"candidates": [{"content": content, "finishReason": finish}]})


SPEND_CAP = {"details": {"error_code": "enforced_spend_limit_reached"}}
TOO_OLD = refusal(400, "It is enabled only for api versions 2024-12-01-preview and later")


@pytest.mark.parametrize(
    ("provider", "answer", "cause"),
    [
        ("openai", refusal(429, "Empty.", "credit_balance_exhausted"), "no quota"),
        ("openai", refusal(403, "Not in your country."), "denied access"),
        ("openai", refusal(400, "No such thing.", "model_not_found"), "does not know"),
        ("azure", refusal(404, "Missing.", "DeploymentNotFound"), "deployment's name"),
        ("azure", Raw(401, {"statusCode": 401, "message": "Wrong."}), "AZURE_OPENAI_API_KEY"),
        ("anthropic", anthropic(401, "authentication_error", "Wrong."), "ANTHROPIC_API_KEY"),
        ("anthropic", anthropic(402, "billing_error", "Pay."), "no quota"),
        ("anthropic", anthropic(400, "invalid_request_error", "Low credit balance."), "no quota"),
        ("anthropic", anthropic(400, "invalid_request_error", "At usage limits."), "no quota"),
        ("anthropic", anthropic(429, "rate_limit_error", "Paused.", **SPEND_CAP), "no quota"),
        ("anthropic", anthropic(404, "not_found_error", "model: some"), "does not know"),
        ("google", google(400, "INVALID_ARGUMENT", "No.", {"reason": "API_KEY_INVALID"}), "key"),
        ("google", google(400, "FAILED_PRECONDITION", "Not in your region."), "denied access"),
        ("google", google(429, "RESOURCE_EXHAUSTED", "The credits are depleted."), "no quota"),
        ("google", over_quota("RequestsPerDay", {"retryDelay": "9s"}), "no quota"),
        ("ollama", Raw(404, {"error": "model 'some' not found"}), "ollama pull some"),
    ],
)
def test_what_would_meet_every_request_stops_at_once_as_permanent(provider, answer, cause):
    with ChatServer(answer) as server, pytest.raises(ModelError, match=cause) as caught:
        ask(f"{provider}:some", server.url)
    assert len(server.requests) == 1
    # A run's worker processes send it to their parent.
    assert pickle.loads(pickle.dumps(caught.value)).permanent


@pytest.mark.parametrize(
    ("provider", "answer", "cause"),
    [
        ("openai", refusal(429, "Request too large for some", "rate_limit_exceeded"), "Shorten"),
        ("openai", refusal(400, "Long.", "context_length_exceeded"), "Shorten"),
        ("openai", chat("stop", content=None, refusal="No."), "content filter"),
        ("azure", refusal(429, "Please retry after 86400 seconds."), "86400 seconds"),
        ("azure", refusal(400, "ResponsibleAIPolicyViolation"), "content filter"),
        ("azure", chat("content_filter"), "content filter"),
        ("azure", chat("content_filter", content="def f"), "content filter"),
        ("azure", Raw(200, {"choices": []}), "other than a model's reply"),
        ("anthropic", anthropic(413, "request_too_large", "Big."), "Shorten"),
        ("anthropic", anthropic(500, "api_error", "No.", {"x-should-retry": "false"}), "failing"),
        ("google", Raw(200, {"promptFeedback": {"blockReason": "SAFETY"}}), "content filter"),
    ],
)
def test_what_meets_one_request_stops_at_once_and_is_not_permanent(provider, answer, cause):
    with ChatServer(answer) as server, pytest.raises(ModelError, match=cause) as caught:
        ask(f"{provider}:some", server.url)
    assert (len(server.requests), caught.value.permanent) == (1, False)


@pytest.mark.parametrize(
    ("provider", "answer", "cause"),
    [
        ("google", gemini("RECITATION"), "recitation"),
        ("google", Raw(200, {"candidates": [{"finishReason": "RECITATION"}]}), "recitation"),
        ("google", Say(None), "without content"),
        ("openai", chat("stop", content="\n"), "without content"),
        ("ollama", chat("stop", content="", reasoning="Let me think."), "without content"),
    ],
)
def test_an_empty_reply_is_sampled_again_and_named_if_it_stays_empty(provider, answer, cause):
    with ChatServer(answer, "ok", answer) as server:
        reply = ask(f"{provider}:some", server.url)
        with pytest.raises(ModelError, match=cause) as caught:
            ask(f"{provider}:some", server.url)
    assert (reply.text, reply.usage.requests) == ("ok", 2)
    assert "0.7" in str(server.requests[1].body)
    assert (len(server.requests), caught.value.permanent) == (5, False)


def test_an_empty_reply_is_billed_and_comes_off_the_length_limit():
    empty = Say(None, input_tokens=100, output_tokens=200)
    with ChatServer(empty, Say("ok", input_tokens=100, output_tokens=5), empty) as server:
        usage = ask("openai:some", server.url, max_tokens=1000).usage
        with pytest.raises(ModelError, match="without content"):
            ask("openai:some", server.url, max_tokens=300)
    assert (usage.input_tokens, usage.output_tokens) == (200, 205)
    assert [got.body["max_tokens"] for got in server.requests] == [1000, 700, 300]


def gateway_error(code):
    return {"error": {"message": "Provider returned error", "code": code}}


@pytest.mark.parametrize(
    ("body", "cause", "tries"),
    [
        (gateway_error(429), "rate limit", 6),
        (gateway_error("502"), "keeps failing", 4),
        (gateway_error(402), "no quota", 1),
        (gateway_error(429) | chat("stop", content=None).body, "rate limit", 6),
        ({"choices": [{"message": {"content": "def f("}} | gateway_error(502)]}, "failing", 4),
        (gateway_error(None), "reported an error", 1),
    ],
)
def test_an_error_inside_a_200_counts_as_its_own_status(body, cause, tries):
    with ChatServer(Raw(200, body)) as server, pytest.raises(ModelError, match=cause) as caught:
        ask("openai:some", server.url)
    assert len(server.requests) == tries
    assert "Provider returned error" in str(caught.value)
    assert "base URL" not in str(caught.value)


@pytest.mark.parametrize(
    ("provider", "complaint"),
    [
        ("openai", refusal(400, "'messages[0].role' does not support 'system' with this model.")),
        ("openai", refusal(400, "Conversation roles must alternate user/assistant/user/...")),
        ("openai", refusal(500, "System role not supported")),
        ("openai", Raw(400, {"detail": "System messages are not allowed"})),
        ("google", google(400, "INVALID_ARGUMENT", "Developer instruction is not enabled")),
    ],
)
def test_a_refused_system_role_becomes_part_of_the_question_and_is_remembered(provider, complaint):
    with ChatServer(lambda got: complaint if "system" in str(got.body) else got.text) as server:
        replies = [ask(f"{provider}:some", server.url).text for _ in range(2)]
    assert replies == ["rules\n\nquestion"] * 2
    assert len(server.requests) == 3


def test_a_complaint_about_roles_that_folding_does_not_end_is_an_error():
    server = ChatServer(refusal(400, "roles must alternate"))
    with server, pytest.raises(ModelError, match="alternate"):
        ask("openai:some", server.url)
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    ("provider", "answer", "seconds"),
    [
        ("openai", refusal(429, "Please try again in 1m2.5s.", "rate_limit_exceeded"), 62.5),
        ("openai", refusal(429, "Please try again in 800ms.", "rate_limit_exceeded"), 0.8),
        ("azure", refusal(429, "Busy.", headers={"retry-after-ms": "2500"}), 2.5),
        ("azure", refusal(429, "Please retry after 6 seconds."), 6),
        ("anthropic", anthropic(529, "overloaded_error", "Busy."), 0.5),
        ("google", google(429, "RESOURCE_EXHAUSTED", "It is exhausted (e.g. check quota)."), 0.5),
        ("google", over_quota("RequestsPerMinute"), 0.5),
        ("ollama", Raw(503, {"error": "server busy"}), 0.5),
    ],
)
def test_what_passes_is_waited_out_as_long_as_the_provider_says(provider, answer, seconds, waits):
    with ChatServer(answer, "ok") as server:
        assert ask(f"{provider}:some", server.url).text == "ok"
    assert seconds <= max(waits) <= seconds * 1.25


@pytest.mark.parametrize(
    ("provider", "answer", "cut_off"),
    [
        ("openai", chat("abort", content="x = 1"), True),
        ("openai", chat("error", content="x = 1"), True),
        ("openai", chat("model_length", content="x = 1"), True),
        ("openai", chat("eos", content="x = 1"), False),
        ("google", gemini("OTHER"), True),
    ],
)
def test_a_reply_that_the_server_broke_off_is_cut_off(provider, answer, cut_off):
    with ChatServer(answer) as server:
        assert ask(f"{provider}:some", server.url).cut_off == cut_off


def test_a_limit_above_geminis_own_is_lowered():
    complaint = google(400, "INVALID_ARGUMENT", "maxOutputTokens is out of the supported range")
    with ChatServer(complaint, "ok") as server:
        ask("google:some", server.url, max_tokens=16_384)
    assert server.requests[1].body["generationConfig"]["maxOutputTokens"] == 8192


DEPLOYMENT = "/openai/deployments/some/chat/completions?api-version="


@pytest.mark.parametrize(
    ("provider", "pasted", "asked"),
    [
        ("azure", "/", DEPLOYMENT + "2024-10-21"),
        ("azure", DEPLOYMENT + "2025-01-01-preview", DEPLOYMENT + "2025-01-01-preview"),
        ("azure", "/openai/responses?api-version=2025-04-01", DEPLOYMENT + "2025-04-01"),
        ("azure", "/openai/v1/", "/openai/v1/chat/completions"),
        ("azure", "/openai/v1/responses", "/openai/v1/chat/completions"),
        ("openai", "/v1/chat/completions", "/v1/chat/completions"),
        ("anthropic", "/v1/messages", "/v1/messages"),
        ("ollama", "/api/chat", "/v1/chat/completions"),
    ],
)
def test_an_address_is_taken_as_a_portal_shows_it(provider, pasted, asked):
    with ChatServer("ok") as server:
        ask(f"{provider}:some", server.origin + pasted)
    [sent] = server.requests
    assert sent.path.removesuffix("?beta=true") == asked
    assert provider != "azure" or (sent.headers["api-key"], sent.body["model"]) == (KEY, "some")


def test_the_azure_version_that_a_model_needs_is_used_and_remembered():
    with ChatServer(lambda got: "ok" if "2024-12-01" in got.path else TOO_OLD) as server:
        assert [ask("azure:some", server.origin).text for _ in range(2)] == ["ok", "ok"]
    assert len(server.requests) == 3


@pytest.mark.parametrize(("chosen", "requests"), [("2024-06-01", 1), ("", 2)])
def test_an_azure_version_is_never_overruled_or_tried_twice(monkeypatch, chosen, requests):
    monkeypatch.setenv("OPENAI_API_VERSION", chosen)
    with ChatServer(TOO_OLD) as server, pytest.raises(ModelError, match="OPENAI_API_VERSION"):
        ask("azure:some", server.origin)
    assert len(server.requests) == requests
    assert chosen in server.requests[0].path


@pytest.mark.parametrize(
    ("host", "origin"),
    [
        ("0.0.0.0", "http://0.0.0.0:11434"),
        (":8000", "http://127.0.0.1:8000"),
        ("[::1]", "http://[::1]:11434"),
        ("localhost/ollama", "http://localhost:11434"),
    ],
)
def test_ollama_host_is_read_in_its_short_forms(monkeypatch, host, origin):
    monkeypatch.setenv("OLLAMA_HOST", host)
    assert describe("ollama:some").source == f"Ollama at {origin}"


def test_a_runs_time_limit_lets_one_request_take_longer_than_usual(monkeypatch):
    def slowly(_):
        time.sleep(0.2)
        return "def f(x):\n    return 2\n"

    monkeypatch.setattr(run, "DEFAULT_TIMEOUT", 0.01)
    with ChatServer(slowly) as server:
        asked = {"strategy": "base", "model": "openai:some", "base_url": server.url}
        results = [
            falsework.fix("def f(x):\n    return 1\n", tests="assert f(1) == 2", timeout=t, **asked)
            for t in (None, 600)
        ]
    assert "timed out" in results[0].error
    assert results[1].status == "fixed"
