"""A model that says what a test tells it to."""

import asyncio
import inspect

from falsework.core.usage import Usage
from falsework.models.protocol import Reply


class ScriptedModel:
    """Answers from a script, and keeps what it was asked in `requests`.

    `ScriptedModel("a", "b")` answers in order. `ScriptedModel(A1="a", I3=["b", "c"])` answers by
    `Request.step`. An answer is a text, a `Reply`, an exception to raise, or a function (async or
    not) from the request to one of those. The last answer of a list is repeated.
    """

    def __init__(
        self, *answers, name="scripted", local=False, context=None, dollars_a_token=0.0, **by_step
    ):
        self.name, self.local, self.context = name, local, context
        self.requests = []
        self.closed = False
        self._dollars_a_token = dollars_a_token
        self._answers = list(answers)
        self._by_step = {
            step: list(given) if isinstance(given, list | tuple) else [given]
            for step, given in by_step.items()
        }

    def price(self, input_tokens, output_tokens):
        if self._dollars_a_token is None:
            return None
        return (input_tokens + output_tokens) * self._dollars_a_token

    async def answer(self, request):
        self.requests.append(request)
        script = self._by_step.get(request.step, self._answers)
        assert script, f"the script has no answer for step {request.step!r}"
        answer = script.pop(0) if len(script) > 1 else script[0]
        await asyncio.sleep(0)
        if callable(answer):
            answer = answer(request)
        if inspect.isawaitable(answer):
            answer = await answer
        if isinstance(answer, BaseException):
            raise answer
        if isinstance(answer, Reply):
            return answer
        read, written = len(text_of(request)) // 4, len(answer) // 4
        return Reply(answer, usage=Usage(1, read, written, 0.0, self.price(read, written)))

    async def aclose(self):
        self.closed = True


def text_of(request):
    """All that a request shows the model."""
    return "\n".join(message.content for message in request.messages)
