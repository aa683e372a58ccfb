"""Answer one request with a loaded model."""

import json
import re
import secrets
import string
import time
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

from falsework.core.usage import Usage
from falsework.errors import ModelError
from falsework.events import Progress
from falsework.models.embedded.engine import SLOTS, Engine
from falsework.models.embedded.repetition import is_looping
from falsework.models.embedded.weights import Report
from falsework.models.protocol import Reply, Request

_LEAST_ROOM = 16


@dataclass
class _Draw:
    text: str = ""
    tokens: int = 0
    finished: bool = False

    def add(self, piece: dict[str, Any]) -> None:
        self.text += piece["content"]
        self.tokens = piece["tokens_predicted"]
        if piece["stop"]:
            self.text += piece["stopping_word"]
            self.finished = piece["stop_type"] in ("eos", "word")


def write_reply(engine: Engine, request: Request, report: Report) -> Reply:
    """Generate the reply. One that loops or reaches its length limit is marked as cut off."""
    started = time.monotonic()
    request = _with_open_end(request)
    prompt = _prompt_tokens(engine, request)
    room = engine.context - len(prompt)
    if room < _LEAST_ROOM:
        raise ModelError(
            f"The request takes {len(prompt)} tokens and the embedded model's context holds "
            f"{engine.context}. Shorten the input, raise FALSEWORK_CONTEXT, or use a hosted model."
        )
    draws = [_Draw() for _ in range(min(request.draws, SLOTS))]
    room //= len(draws)
    body = {
        "prompt": prompt,
        "n_predict": max(1, min(room, request.expected_tokens, request.max_tokens or room)),
        "n_cmpl": len(draws),
        "id_slot": 0,
        "temperature": request.temperature,
        "seed": request.seed * SLOTS % (2**32 - SLOTS),  # each draw takes the next one
        "stop": request.stop,
        "grammar": request.grammar or "",
        "return_progress": True,
    }
    with closing(engine.stream("/completion", body)) as pieces:
        for piece in pieces:
            draw = draws[piece["index"]]
            draw.add(piece)
            report(_progress(piece, sum(each.tokens for each in draws)))
            if not piece["stop"] and "\n" in piece["content"] and is_looping(draw.text):
                break
    usage = Usage(
        requests=1,
        input_tokens=len(prompt),
        output_tokens=sum(draw.tokens for draw in draws),
        model_seconds=time.monotonic() - started,
    )
    text = "\n".join(request.prefill + draw.text for draw in draws)
    return Reply(text, cut_off=not all(draw.finished for draw in draws), usage=usage)


def _with_open_end(request: Request) -> Request:
    """Move the prefill's last punctuation and white space into the grammar, for the model to write.

    Vocabularies have one token for `):` with a line break, or for a line break with the indentation
    after it. A prefill that ends inside such a token forces a split that the model has never seen:
    after a bare line break, it takes it that no indented line follows, and ends the function.
    """
    prefill = request.prefill.rstrip(string.whitespace)
    if prefill == request.prefill and not request.grammar:
        return request
    for kept in (prefill.rstrip(string.punctuation + " "), prefill):
        end = request.prefill[len(kept) :]
        if end and not any(stop in end for stop in request.stop):
            return replace(request, prefill=kept, grammar=_beginning_with(end, request.grammar))
    return request


def _beginning_with(text: str, grammar: str | None) -> str:
    """Return a grammar for `text` followed by whatever `grammar` allows."""
    # A grammar's literals, classes and comments are matched so that they are left as they are.
    words = r""""(?:\\.|[^"\\])*"|\[(?:\\.|[^]\\])*]|#.*|[\w-]+"""
    rest = re.sub(
        words,
        lambda word: "after-prefill" if word[0] == "root" else word[0],
        grammar or "root ::= .*",
    )
    return f"root ::= {json.dumps(text)} after-prefill\n{rest}"


def _progress(piece: dict[str, Any], written: int) -> Progress:
    if reading := piece.get("prompt_progress"):
        return Progress("Reading", reading["processed"], reading["total"], "tokens")
    return Progress("Writing", written, None, "tokens")


def _prompt_tokens(engine: Engine, request: Request) -> list[int]:
    """Return the tokens of the request in the model's chat template, prefill included.

    A message that spells a control token, such as `<|im_end|>`, is tokenized apart, as text.
    """

    def tokens(text: str, *, controls: bool, first: bool = False) -> list[int]:
        body = {"content": text, "parse_special": controls, "add_special": first}
        return list(engine.call("/tokenize", body)["tokens"])

    mark = secrets.token_hex(16)
    messages = []
    for number, message in enumerate(request.messages):
        plain = tokens(message.content, controls=True) == tokens(message.content, controls=False)
        content = message.content if plain else f"{mark}{number};"
        messages.append({"role": message.role, "content": content})
    rendered = _without_thinking(engine, messages) + request.prefill
    prompt = []
    for place, part in enumerate(re.split(rf"{mark}(\d+);", rendered)):
        if place % 2:
            prompt += tokens(request.messages[int(part)].content, controls=False)
        else:
            prompt += tokens(part, controls=True, first=place == 0)
    return prompt


def _without_thinking(engine: Engine, messages: list[dict[str, str]]) -> str:
    """Return the messages in the chat template, up to where the answer itself begins.

    A model that thinks first would take a prefill for its thoughts, and a CPU has no time for them.
    """
    body = {"messages": messages, "chat_template_kwargs": {"enable_thinking": False}}
    text: str = engine.call("/apply-template", body)["prompt"]
    if text.rstrip().endswith("<think>"):  # some templates open the block whatever they are told
        return text.rstrip() + "\n\n</think>\n\n"
    return text
