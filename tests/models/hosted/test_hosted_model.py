import asyncio
import logging
import socket
import threading

import pytest

from falsework.errors import ModelError, UnreachableError
from falsework.events import Notice, listening
from falsework.models import Message, Request, open_model
from falsework.models.hosted.endpoint import Endpoint
from falsework.storage import cache_folder
from tests.support.chat_server import DROP, HANG, ChatServer, Raw, Say, refusal
from tests.support.providers import KEY, NAMES, ask

every_provider = pytest.mark.parametrize("name", NAMES)
chat_completions = pytest.mark.parametrize("name", ["openai:some", "azure:some", "ollama:some"])
CODE = 'def f():\r\n\treturn "<think>é😀</think>"  \n\n'


@pytest.mark.parametrize(
    ("name", "path", "header"),
    [
        ("openai:some", "/chat/completions", "authorization"),
        ("azure:some", "/openai/deployments/some/chat/completions?api-version=", "api-key"),
        ("anthropic:some", "/v1/messages", "authorization"),
        ("google:some", "/v1beta/models/some:generateContent", "x-goog-api-key"),
        ("ollama:some", "/v1/chat/completions", "authorization"),
    ],
)
def test_code_comes_back_byte_for_byte(name, path, header):
    with ChatServer(Say(CODE, input_tokens=7, output_tokens=9)) as server:
        reply = ask(name, server.origin, prefill="unsent")
    assert (reply.text, reply.cut_off) == (CODE, False)
    assert (reply.usage.input_tokens, reply.usage.output_tokens) == (7, 9)
    [sent] = server.requests
    assert sent.path.startswith(path)
    assert KEY in sent.headers[header]
    assert sorted(sent.text.split()) == ["question", "rules"]
    assert not sent.body.get("stream")


@every_provider
def test_a_reply_that_hit_its_limit_is_cut_off(name):
    with ChatServer(Say("def f(", "length")) as server:
        assert ask(name, server.url, max_tokens=321).cut_off
    assert "321" in str(server.requests[0].body)


@pytest.mark.parametrize("extra", [{}, {"usage": {}}, {"id": None, "usage": None}])
def test_a_minimal_server_needs_no_key_and_no_optional_fields(monkeypatch, extra):
    monkeypatch.delenv("OPENAI_API_KEY")
    with ChatServer(Raw(200, {"choices": [{"message": {"content": "hi"}}]} | extra)) as server:
        reply = ask("openai:gpt-4o", server.url)
    assert (reply.text, reply.cut_off, reply.usage.cost) == ("hi", False, None)
    assert "authorization" not in server.requests[0].headers


@pytest.mark.parametrize("name", ["openai:some", "azure:some", "google:some", "ollama:some"])
def test_a_refused_temperature_is_left_out_and_remembered(name):
    def answer(received):
        return refusal(400, "temperature is unsupported") if "temp" in str(received.body) else "ok"

    with ChatServer(answer) as server:
        assert [ask(name, server.url).text for _ in range(2)] == ["ok", "ok"]
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    ("name", "sent"),
    [
        ("anthropic:some", False),
        ("google:gemini-3-flash", False),
        ("google:gemini-flash-latest", False),
        ("google:gemini-2.5-flash", True),
    ],
)
def test_no_temperature_goes_where_the_provider_wants_none(name, sent):
    with ChatServer("ok") as server:
        ask(name, server.url)
    assert ("temperature" in str(server.requests[0].body)) == sent


@chat_completions
def test_a_refused_limit_is_sent_under_its_other_name(name):
    complaint = refusal(400, "'max_tokens' is not supported. Use 'max_completion_tokens'.")
    with ChatServer(lambda got: complaint if "max_tokens" in got.body else "ok") as server:
        ask(name, server.url, max_tokens=50)
        ask(name, server.url, max_tokens=60)
    assert [got.body.get("max_completion_tokens") for got in server.requests] == [None, 50, 60]


@pytest.mark.parametrize("name", ["openai:some", "azure:some"])
def test_the_providers_own_server_gets_the_newer_name_unless_it_refuses_that(name, monkeypatch):
    monkeypatch.setattr(Endpoint, "official", True)
    complaint = refusal(400, "Unknown argument: max_completion_tokens")
    with ChatServer(lambda got: "ok" if "max_tokens" in got.body else complaint) as server:
        ask(name, server.url, max_tokens=50)
        ask(name, server.url, max_tokens=60)
    assert [got.body.get("max_tokens") for got in server.requests] == [None, 50, 60]


def test_a_limit_that_was_used_up_is_not_taken_for_a_refused_one():
    with ChatServer(refusal(400, "The max_tokens limit was reached."), "ok") as server:
        with pytest.raises(ModelError, match="was reached"):
            ask("openai:some", server.url, max_tokens=50)
        ask("openai:some", server.url, max_tokens=60)
    assert [got.body.get("max_tokens") for got in server.requests] == [50, 60]


def test_a_damaged_memory_of_refusals_is_learnt_again():
    with ChatServer(lambda got: refusal(400, "no seed") if "seed" in got.body else "ok") as server:
        ask("openai:some", server.url, seed=1)
        next(cache_folder().rglob("*.json")).write_text('{"version": 1, "refu')
        assert [ask("openai:some", server.url, seed=1).text for _ in range(2)] == ["ok", "ok"]
    assert len(server.requests) == 5


def test_a_limit_is_never_dropped():
    server = ChatServer(refusal(400, "max_tokens and max_completion_tokens are unsupported"))
    with server, pytest.raises(ModelError, match="no limit"):
        ask("openai:some", server.url, max_tokens=50)
    assert len(server.requests) == 2


@pytest.mark.parametrize(("name", "limit"), [("openai:some", 16_384), ("anthropic:some", None)])
def test_a_limit_above_the_models_own_is_lowered(name, limit):
    complaint = refusal(400, "max_tokens is too large")
    with ChatServer(lambda got: complaint if got.body["max_tokens"] > 4096 else "ok") as server:
        assert ask(name, server.url, max_tokens=limit).text == "ok"


@every_provider
def test_passing_failures_are_waited_out(name, waits):
    limited = refusal(429, "slow down", headers={"Retry-After": "7"})
    with ChatServer(limited, refusal(500, "oops"), DROP, "ok") as server:
        assert ask(name, server.url).text == "ok"
    assert len(server.requests) == 4
    assert 7 <= max(waits) < 9


@every_provider
@pytest.mark.parametrize(
    ("answer", "cause", "tries"),
    [
        (refusal(429, "slow down"), "rate limit", 6),
        (refusal(429, "slow down", headers={"Retry-After": "3600"}), "3600 seconds", 1),
        (refusal(503, "busy"), "keeps failing", 4),
        (DROP, "dropping", 4),
        (refusal(429, "no more", "insufficient_quota"), "no quota", 1),
        (refusal(401, "who?"), "API_KEY", 1),
        (refusal(404, "no such thing"), "does not know that model", 1),
        (refusal(400, "not allowed", "content_filter"), "content filter", 1),
        (Say(None, "filter"), "content filter", 1),
        (Say(None), "without content", 3),
        (Raw(200, "<html>Sign in</html>"), "HTML page", 1),
        (Raw(200, {"error": {"message": "upstream broke"}}), "upstream broke", 1),
    ],
)
def test_a_failure_is_named_after_a_bounded_number_of_tries(name, answer, cause, tries):
    with ChatServer(answer) as server, pytest.raises(ModelError, match=cause):
        ask(name, server.url)
    assert len(server.requests) == tries


def test_googles_limit_a_minute_is_not_an_exhausted_quota(waits):
    error = {"message": "You exceeded your current quota", "details": [{"retryDelay": "9s"}]}
    with ChatServer(Raw(429, {"error": error}), "ok") as server:
        assert ask("google:some", server.url).text == "ok"
    assert max(waits) >= 9


@every_provider
def test_a_silent_server_times_out(name):
    with ChatServer(HANG) as server, pytest.raises(ModelError, match="timed out"):
        ask(name, server.url, timeout=0.1)


@every_provider
def test_an_unreachable_server_is_given_up_on(name, waits):
    with socket.socket() as unused, pytest.raises(UnreachableError, match="could not be reached"):
        unused.bind(("127.0.0.1", 0))
        ask(name, f"http://127.0.0.1:{unused.getsockname()[1]}")
    assert sum(waits) < 3


@pytest.mark.parametrize(
    ("name", "read", "warned"),
    [
        ("ollama:some", 2048, True),
        ("ollama:some", 4096, True),
        ("ollama:some", 4098, True),
        ("ollama:some", 8192, False),
        ("ollama:some", 9000, False),
        ("openai:some", 2048, True),
        ("openai:some", 4096, False),
    ],
)
def test_a_prompt_that_the_server_cut_is_warned_of(name, read, warned):
    heard = []
    with ChatServer(Say("ok", input_tokens=read)) as server, listening(heard.append):
        ask(name, server.url, "x = y + 1\n" * 3000)
    notices = [event.text for event in heard if isinstance(event, Notice)]
    assert any("OLLAMA_CONTEXT_LENGTH" in text for text in notices) == warned


@pytest.mark.parametrize(
    "name",
    [
        "openai:gpt-4.1-mini",
        "azure:gpt-4.1-mini",
        "anthropic:claude-haiku-4-5",
        "google:gemini-2.5-flash",
    ],
)
def test_cost_is_the_list_price_or_unknown(name):
    with ChatServer("ok") as server:
        assert ask(name, server.url).usage.cost > 0
        assert ask(name.partition(":")[0] + ":unheard-of", server.url).usage.cost is None


def test_ollama_is_free_only_for_a_model_that_runs_here():
    with ChatServer("ok") as server:
        assert ask("ollama:some", server.url).usage.cost == 0
        assert ask("ollama:some:120b-cloud", server.url).usage.cost is None


@every_provider
def test_keys_reach_no_message_log_or_cache(name, caplog):
    caplog.set_level(logging.DEBUG)
    echo = refusal(401, f"bad: {KEY} pass-word-1 in-query-2 \x1b[2J")
    with ChatServer(refusal(400, "no temperature"), echo) as server:
        url = server.url.replace("//", "//me:pass-word-1@") + "?key=in-query-2"
        with pytest.raises(ModelError) as caught:
            ask(name, url)
    assert "key=in-query-2" in server.requests[0].path
    assert caught.value.__cause__ is caught.value.__context__ is None
    stored = "".join(path.read_text() for path in cache_folder().rglob("*.json"))
    for secret in (KEY, "pass-word-1", "in-query-2", "\x1b"):
        assert secret not in str(caught.value) + caplog.text + stored


def test_one_model_carries_64_requests_at_once_and_outlives_its_event_loop():
    everyone = threading.Barrier(64, timeout=30)

    def answer(received):
        everyone.wait()
        return received.text

    async def together(model):
        asked = (model.answer(Request((Message("user", str(n)),))) for n in range(64))
        return [reply.text for reply in await asyncio.gather(*asked)]

    with ChatServer(answer) as server:
        model = open_model("openai:some", base_url=server.url)
        for _ in range(2):
            assert asyncio.run(together(model)) == [str(n) for n in range(64)]
