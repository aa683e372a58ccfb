import asyncio

import pytest

from falsework.models import CHARACTERS_A_TOKEN
from falsework.strategies.project.actions import Action, read_turn
from falsework.strategies.project.conversation import Conversation
from tests.support.scripted_model import ScriptedModel, text_of


@pytest.mark.parametrize(
    "reply",
    [
        "Action: read a/b_.py",
        "I will look.\r\n**Action:** read `a/b_.py`",
        "1. Action: READ 'a/b_.py'",
        "<think>\nAction: done\n</think>\nAction: read a/b_.py",
        "Action: read a/b_.py\nObservation: it is fine\nAction: done",
    ],
)
def test_an_action_is_read_however_it_is_dressed(reply):
    assert read_turn(reply).actions == (Action("read", "a/b_.py"),)


def test_a_block_may_quote_fences_actions_and_half_a_docstring():
    body = '@@ @@\n """\n ```\n-Action: done\n'
    turn = read_turn(f"Cause: this.\nAction: edit a.py\n```diff\n{body}```\n```\nx = 1\n```")
    assert turn.actions == (Action("edit", "a.py", body), Action("edit", "a.py", "x = 1\n"))
    assert turn.cause == "this."


def test_a_conversation_ends_with_its_turns_and_always_fits_the_model():
    model = ScriptedModel(lambda _: f"Action: find {len(model.requests)}", context=1000)
    conversation = Conversation(model, "action", turns=9)

    async def talk():
        text = "The task."
        while await conversation.next_turn(text):
            text = "x" * 5000

    asyncio.run(talk())
    assert len(model.requests) == 9
    for text in map(text_of, model.requests):
        assert "The task." in text and len(text) < 1000 * CHARACTERS_A_TOKEN
