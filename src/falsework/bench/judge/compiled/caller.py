"""The class through which the harness calls a submission, and what it is made from."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from falsework.core.signature import Signature
from falsework.languages.native import wire
from falsework.languages.native.declarations import Declarations, NativeFunction

CALLER = "JudgeDriver"
"""The class that a caller declares. The harness calls it, and it calls the program."""


@dataclass(frozen=True)
class Caller:
    """The source of a class that declares a problem's functions and forwards each call."""

    source: str
    supplied: str = ""
    """The classes and functions that the problem provides."""

    @property
    def text(self) -> str:
        return self.supplied + self.source


@dataclass(frozen=True)
class Submission:
    """A program to be judged, with its problem's caller."""

    code: str
    caller: Caller
    optimised: bool = False
    """Slower to build and quicker to run, where the language has that choice."""


def interface(declared: Declarations, entry: Signature) -> Iterator[NativeFunction]:
    """Yield the functions behind an entry point, without the parameters that have defaults."""
    wanted = [entry]
    if entry.kind == "design":
        wanted = [replace(entry, owner=entry.name), *{m.name: m for m in entry.methods}.values()]
    for signature in wanted:
        found = wire.find(declared, signature, len(signature.parameters))
        count = sum(parameter.required for parameter in found.signature.parameters)
        yield replace(found, types=found.types[:count])


def through_caller(entry: Signature) -> Signature:
    """Return the entry point as the caller's class declares it."""
    return replace(entry, name=CALLER) if entry.kind == "design" else replace(entry, owner=CALLER)
