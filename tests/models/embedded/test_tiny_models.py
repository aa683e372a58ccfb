"""Conversion and prompts, checked by running tiny models in llama.cpp."""

import asyncio
import re
from contextlib import closing

import gguf
import pytest

from falsework.errors import ModelError
from falsework.models import Message, Request, open_model
from falsework.models.embedded.convert import convert
from falsework.models.embedded.engine import Engine
from falsework.strategies.line_edits import OPENING, edit_grammar
from tests.support.tiny_model import CHAT, write_tiny_model

PROMPT = [5, 40, 17, 80, 23, 61, 9, 33]
# The five likeliest tokens after PROMPT with their log-probabilities, from `transformers` 5.17.0:
# AutoModelForCausalLM.from_pretrained(folder, dtype=float32)(PROMPT).logits[0, -1].log_softmax(-1)
FROM_TRANSFORMERS = {
    "llama": {73: -1.261, 82: -1.511, 90: -3.159, 32: -3.254, 3: -3.255},
    "granite": {82: -2.579, 47: -3.039, 73: -3.195, 13: -3.637, 3: -3.691},
    "smollm3": {73: -1.21, 82: -1.646, 3: -3.103, 32: -3.183, 90: -3.191},
}


@pytest.fixture(autouse=True)
def small(monkeypatch):
    monkeypatch.setenv("FALSEWORK_THREADS", "1")
    monkeypatch.setenv("FALSEWORK_CONTEXT", "256")


def ask(folder, **fields):
    async def once():
        model = open_model(f"embedded:{folder}")
        try:
            return await model.answer(Request((Message("user", "Q"),), **fields))
        finally:
            await model.aclose()

    return asyncio.run(once())


@pytest.mark.parametrize("family", FROM_TRANSFORMERS)
def test_a_converted_model_predicts_as_it_does_in_transformers(tmp_path, family):
    folder, target = write_tiny_model(tmp_path / "tiny", family), tmp_path / "tiny.gguf"
    convert(folder, target, lambda *_: None, gguf.GGMLQuantizationType.F32)
    with closing(Engine(target)) as engine:
        answer = engine.call("/completion", {"prompt": PROMPT, "n_predict": 1, "n_probs": 5})
    likeliest = answer["completion_probabilities"][0]["top_logprobs"]
    found = {token["id"]: token["logprob"] for token in likeliest}
    assert found == pytest.approx(FROM_TRANSFORMERS[family], abs=0.01)


@pytest.mark.parametrize("layers", [{"no_rope_layers": [1, 0, 1, 0]}, {"use_sliding_window": True}])
def test_smollm3_with_other_layers_is_refused(tmp_path, layers):
    with pytest.raises(ModelError, match="arranges its layers"):
        ask(write_tiny_model(tmp_path / "tiny", "smollm3", **layers))


def test_the_end_of_a_prefill_may_share_a_token_with_what_follows(tmp_path):
    folder = write_tiny_model(tmp_path / "tiny", spread=0)
    reply = ask(folder, prefill="f(a):", grammar='root ::= "\\n"')
    assert (reply.text, reply.cut_off) == ("f(a):\n", False)
    assert reply.usage.input_tokens == len("Qf(a")


def test_the_end_of_a_prefill_does_not_stop_the_reply(tmp_path):
    folder = write_tiny_model(tmp_path / "tiny", spread=0)
    reply = ask(folder, prefill="a```\n", grammar='root ::= "b```"', stop=("```",))
    assert (reply.text, reply.cut_off) == ("a```\nb```", False)


@pytest.mark.parametrize(
    "ending",
    [
        "<think>{% if enable_thinking is false %}</think>{% else %}\n{% endif %}",
        "{% if enable_thinking is false %}<think></think>{% endif %}",
        "{% if add_generation_prompt %}<think>\n{% endif %}",
    ],
)
def test_a_prefill_comes_after_the_end_of_thinking(tmp_path, monkeypatch, ending):
    prompts = []

    def stream(engine, path, body, original=Engine.stream):
        prompts.append(engine.call("/detokenize", {"tokens": body["prompt"]})["content"])
        return original(engine, path, body)

    monkeypatch.setattr(Engine, "stream", stream)
    ask(write_tiny_model(tmp_path / "tiny", template=CHAT + ending), prefill="def", max_tokens=1)
    assert "".join(prompts[0].split()) == "Q<think></think>def"


def test_several_draws_come_as_one_reply(tmp_path):
    folder = write_tiny_model(tmp_path / "tiny", spread=0)
    reply = ask(folder, prefill="n", grammar="root ::= [a-z]{8}", draws=3, temperature=1.0)
    draws = reply.text.split("\n")
    assert len(set(draws)) == 3
    assert all(re.fullmatch("n[a-z]{8}", draw) for draw in draws)
    assert not reply.cut_off


def test_the_grammar_of_edits_allows_only_a_change_to_a_line_that_exists(tmp_path):
    lines, folder = ["a", 'b["\\n]'], write_tiny_model(tmp_path / "tiny", spread=0)
    fields = {"grammar": edit_grammar(lines), "draws": 4, "temperature": 1.0, "max_tokens": 40}
    draws = ask(folder, prefill=OPENING, **fields).text.split(OPENING)[1:]
    quoted = [draw.partition("`. It should be") for draw in draws]
    assert len(quoted) == 4
    assert all(old in lines and f"`{old}`" not in new for old, _, new in quoted)
