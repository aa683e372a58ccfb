"""The one interface behind which every model stands."""

from dataclasses import dataclass
from typing import Literal, Protocol

from falsework.core.usage import Usage

CHARACTERS_A_TOKEN = 3
"""For estimates without a tokenizer. Code and prose come to three or four, so counts err high."""


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True)
class Request:
    """One question to a model.

    `prefill`, `stop`, `grammar`, `expected_tokens` and `draws` steer the embedded model. Hosted
    models ignore them, so a reply must be readable without them.
    """

    messages: tuple[Message, ...]
    step: str = ""
    """The step that asks, for logs."""
    temperature: float = 0.0
    seed: int = 0
    prefill: str = ""
    """How the reply is made to begin."""
    stop: tuple[str, ...] = ()
    """Texts that end the reply. The one that was met is kept in it."""
    grammar: str | None = None
    """GBNF for what follows the prefill."""
    expected_tokens: int = 1024
    """The most that a sensible reply needs."""
    max_tokens: int | None = None
    """A hard limit on the reply, hidden reasoning included, that every model obeys."""
    draws: int = 1
    """How many replies to write at once. The text then holds them all, each from a new line."""


@dataclass(frozen=True)
class Reply:
    text: str
    """The whole reply, prefill included."""
    cut_off: bool = False
    """It ended before the model had finished, so code in it must not be used."""
    usage: Usage = Usage(requests=1)


class Model(Protocol):
    """A language model. It may also have a `profile`; see `falsework.models.profile_of`."""

    @property
    def name(self) -> str:
        """As `--model` spells it."""

    @property
    def local(self) -> bool:
        """It runs in this process. Without a `profile`, that implies a small, slow model."""

    @property
    def context(self) -> int | None:
        """How many tokens a request and its reply may hold together, if that is known."""

    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        """Return the US dollars for one request of this size, or None if that is unknown."""

    async def answer(self, request: Request) -> Reply:
        """Return the reply, or raise `ModelError` after any retries. Cancelling stops the work."""

    async def aclose(self) -> None: ...


@dataclass(frozen=True)
class Description:
    """What can be told of a model without loading it or asking it anything."""

    name: str
    source: str
    """Which weights, or which provider at which address."""
    ready: bool
    """Its weights are on this machine, or its key is set."""
    state: str
    """`ready` in words, with what to do if it is false."""
    device: str | None = None
    """What an embedded model runs on: its GPUs, or the CPU and how many threads."""
