import asyncio

import pytest

from falsework.core.usage import Usage
from falsework.errors import BudgetError, InputError, ModelError
from falsework.models import Message, Metered, Reply, Request
from tests.support.scripted_model import ScriptedModel

REQUEST = Request((Message("user", "a" * 400),))


def ask(model, times):
    async def together():
        asked = (model.answer(REQUEST) for _ in range(times))
        return await asyncio.gather(*asked, return_exceptions=True)

    return asyncio.run(together())


def test_usage_adds_up():
    model = Metered(ScriptedModel("b" * 40, dollars_a_token=1))
    ask(model, 3)
    assert model.usage == Usage(3, 300, 30, 0, 330)


def test_an_unknown_price_gives_an_unknown_cost_and_takes_no_cap():
    model = Metered(ScriptedModel("b", dollars_a_token=None))
    ask(model, 1)
    assert model.usage.cost is None
    with pytest.raises(InputError, match="unknown"):
        Metered(model, 1.0)


def test_a_request_that_cannot_be_afforded_is_not_sent():
    inner = ScriptedModel("b", dollars_a_token=1)
    assert isinstance(ask(Metered(inner, 100), 1)[0], BudgetError)
    assert not inner.requests


@pytest.mark.parametrize("cap", [700, 5000, 40_000])
def test_concurrent_replies_of_the_greatest_length_stay_under_the_cap(cap):
    inner = ScriptedModel(lambda request: "word" * request.max_tokens, dollars_a_token=1)
    model = Metered(inner, cap)
    replies = ask(model, 8)
    assert 0 < model.usage.cost <= cap
    assert any(isinstance(reply, BudgetError) for reply in replies)


def test_short_or_failed_replies_free_what_was_set_aside():
    model = Metered(ScriptedModel(ModelError("down"), "b", dollars_a_token=1), 2000)
    assert [type(reply) for reply in ask(model, 4)] == [ModelError, Reply, Reply, Reply]


def test_replies_without_usage_still_use_up_the_cap():
    silent = Reply("b" * 200, usage=Usage(1, cost=None))
    replies = ask(Metered(ScriptedModel(silent, dollars_a_token=1), 2000), 8)
    assert isinstance(replies[-1], BudgetError)


def test_a_free_model_runs_under_a_cap_of_nothing():
    assert ask(Metered(ScriptedModel("b"), 0), 1)[0].text == "b"
