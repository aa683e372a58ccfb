import asyncio

import pytest

from falsework.errors import BudgetError, InputError
from falsework.models import Message, Metered, Request, open_model
from falsework.storage import config_folder
from tests.support.chat_server import ChatServer, Say
from tests.support.providers import ask


def test_a_stated_price_makes_a_cost_cap_possible(monkeypatch):
    request = Request((Message("user", "question"),))
    with ChatServer(Say("ok", input_tokens=10, output_tokens=300)) as server:
        with pytest.raises(InputError, match="FALSEWORK_INPUT_PRICE"):
            Metered(open_model("openai:newest", base_url=server.url), 0.5)
        monkeypatch.setenv("FALSEWORK_INPUT_PRICE", "100")
        monkeypatch.setenv("FALSEWORK_OUTPUT_PRICE", "1000")
        model = Metered(open_model("openai:newest", base_url=server.url), 0.5)
        assert asyncio.run(model.answer(request)).usage.cost == pytest.approx(0.301)
        with pytest.raises(BudgetError):
            asyncio.run(model.answer(request))
    assert len(server.requests) == 1


def test_a_price_in_the_file_outranks_the_list_for_that_model_alone():
    config_folder().mkdir()
    text = '[models."openai:gpt-4o"]\ninput_price = 0\noutput_price = 2\n'
    (config_folder() / "config.toml").write_text(text)
    with ChatServer(Say("ok", output_tokens=500_000)) as server:
        assert ask("openai:gpt-4o", server.url).usage.cost == 1
        assert ask("openai:other", server.url).usage.cost is None


def test_half_a_price_is_refused(monkeypatch):
    monkeypatch.setenv("FALSEWORK_INPUT_PRICE", "1")
    with pytest.raises(InputError, match="FALSEWORK_OUTPUT_PRICE"):
        open_model("openai:newest")
