"""A bounded exchange of turns with a model."""

from dataclasses import dataclass, field

from falsework.events import Finished, Notice, Started, emit
from falsework.models import CHARACTERS_A_TOKEN, Message, Model, Request
from falsework.strategies.project.actions import Turn, read_turn
from falsework.strategies.prompts import prompt

_FIRST_TOKENS = 8000
_LEAST_REPLY_TOKENS = 1500
_MOST_IDLE = 2
_LONGEST_HISTORY = 240_000
_DROPPED = "[This answer was dropped to save room. Ask again if you need it.]"


def first_request_room(model: Model) -> int:
    """Return how many characters the first request may hold."""
    tokens = min(_FIRST_TOKENS, model.context // 2) if model.context else _FIRST_TOKENS
    return tokens * CHARACTERS_A_TOKEN - len(prompt("system", language="Python"))


@dataclass
class Conversation:
    model: Model
    step: str
    turns: int
    """How many requests may still be sent."""
    _messages: list[Message] = field(default_factory=list)
    _said: set[object] = field(default_factory=set)
    _idle: int = 0

    async def next_turn(self, text: str, state: object = None) -> Turn | None:
        """Send `text`, and return the reply, or None once the turns are used or the model loops.

        A reply is idle if the model gave it before in the same `state` of the work.
        """
        while self.turns > 0 and self._idle < _MOST_IDLE:
            self.turns -= 1
            if self._messages and self.turns < 3:
                text += f"\n\nReplies left, this one included: {self.turns + 1}."
            turn, cut_off = await self._exchange(text)
            meant = (state, turn.actions or turn.blocks or turn.text)
            if not cut_off and meant not in self._said:
                self._said.add(meant)
                self._idle = 0
                return turn
            self._idle += 1
            why = "was cut off before its end" if cut_off else "repeats an earlier one"
            text = f"That reply {why}, so nothing was done. Try something else."
            emit(Finished(self.step, f"The reply {why}"))
        why = "repeated itself" if self._idle >= _MOST_IDLE else "used all its turns"
        emit(Notice(f"The model was stopped, because it {why}."))
        return None

    async def _exchange(self, text: str) -> tuple[Turn, bool]:
        self._messages.append(Message("user", text))
        self._make_room()
        emit(Started(self.step, f"Asking the model (turn {(len(self._messages) + 1) // 2})"))
        system = Message("system", prompt("system", language="Python"))
        request = Request((system, *self._messages), self.step, expected_tokens=_LEAST_REPLY_TOKENS)
        reply = await self.model.answer(request)
        turn = read_turn(reply.text)
        self._messages.append(Message("assistant", turn.text.strip() or "..."))
        return turn, reply.cut_off

    def _make_room(self) -> None:
        """Drop the oldest answers, then the oldest turns, until the messages fit the model."""
        messages, context = self._messages, self.model.context
        room = _LONGEST_HISTORY
        if context:
            room = min(
                room, (context - min(_LEAST_REPLY_TOKENS, context // 4)) * CHARACTERS_A_TOKEN
            )

        def excess() -> int:
            return sum(len(message.content) for message in messages) - room

        for at in range(2, len(messages) - 1, 2):
            if excess() > 0:
                messages[at] = Message("user", _DROPPED)
        while excess() > 0 and len(messages) > 3:
            del messages[1:3]
        if excess() > 0 and len(messages) > 1:
            kept = messages[-1].content[: -excess() - len("\n[cut]")]
            messages[-1] = Message("user", f"{kept}\n[cut]")
