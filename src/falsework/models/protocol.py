"""The one interface behind which every model stands."""

from dataclasses import dataclass
from typing import Literal, Protocol

from falsework.core.usage import Usage


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True)
class Request:
    """One question. `prefill`, `stop`, `grammar` and `expected_tokens` steer the embedded model;
    hosted models ignore them, so a reply must be readable without them."""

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


@dataclass(frozen=True)
class Reply:
    text: str
    """The whole reply, prefill included."""
    cut_off: bool = False
    """It ended before the model had finished, so code in it must not be used."""
    usage: Usage = Usage(requests=1)


class Model(Protocol):
    @property
    def name(self) -> str:
        """As `--model` spells it."""

    @property
    def local(self) -> bool:
        """It runs on this machine and answers one request at a time, so words are dear."""

    @property
    def context(self) -> int | None:
        """How many tokens a request and its reply may hold together, if that is known."""

    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        """US dollars for one request of this size, or None if that is unknown."""

    async def answer(self, request: Request) -> Reply:
        """Raise `ModelError` once retrying is of no use. Cancelling stops the work."""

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
