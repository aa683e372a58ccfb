"""What a strategy hands back. It carries no label: only a final run can give one."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from falsework.core.task import Program
from falsework.core.values import Args

Origin: TypeAlias = Literal["original", "quick", "candidate", "reference", "integration"]


@dataclass(frozen=True)
class Reference:
    """Another solution, to compare with."""

    program: Program
    supplied: bool = False
    """It is the user's, not a model's."""
    blind: bool = True
    """Neither it nor the attempt's code was written with sight of the other."""


@dataclass(frozen=True)
class Suggestions:
    """A model's ideas for inputs. The answers that it expects are never trusted, so not kept."""

    cases: tuple[Args, ...] = ()
    generator: Program | None = None


@dataclass(frozen=True)
class Attempt:
    code: str
    """The whole file."""
    origin: Origin = "candidate"
    cause: str = ""
    references: tuple[Reference, ...] = ()
    suggestions: Suggestions = Suggestions()
    doubts: tuple[str, ...] = ()
    draft: str | None = None
    """The code before it was minimised, if it was."""
