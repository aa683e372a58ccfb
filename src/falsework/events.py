"""Progress, told to whoever listens in the current context."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from falsework.core.attempt import Attempt


@dataclass(frozen=True)
class Started:
    """A step has begun."""

    step: str
    text: str


@dataclass(frozen=True)
class Finished:
    """A step has ended. `text` is one line, and `output` all that the step produced."""

    step: str
    text: str
    output: str = ""


@dataclass(frozen=True)
class Progress:
    """A long job, such as a download, has come this far."""

    text: str
    done: int
    total: int | None = None
    unit: str = "bytes"


@dataclass(frozen=True)
class Notice:
    """Something that the user should know, which stops nothing."""

    text: str


@dataclass(frozen=True)
class Proposed:
    """The best attempt so far, which is the result if the run is cut short. It has no label."""

    attempt: "Attempt"


Event: TypeAlias = Started | Finished | Progress | Notice | Proposed
Listener: TypeAlias = Callable[[Event], None]

_listeners: ContextVar[tuple[Listener, ...]] = ContextVar("listeners", default=())


def emit(event: Event) -> None:
    """Pass the event to every listener of the current context."""
    for listener in _listeners.get():
        listener(event)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Call `listener` with each event of this block, its tasks and its `to_thread` calls."""
    token = _listeners.set((*_listeners.get(), listener))
    try:
        yield
    finally:
        _listeners.reset(token)
