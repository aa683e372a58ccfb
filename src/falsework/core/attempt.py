"""What a strategy hands back. It carries no label: only a final run can give one."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from falsework.core.patch import ORIGINAL, Patch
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
    """Neither it nor the attempt's code was written with sight of the other, and they are not both
    a small model's."""


@dataclass(frozen=True)
class Suggestions:
    """A model's ideas for inputs. The answers that it expects are never trusted, so not kept."""

    cases: tuple[Args, ...] = ()
    generator: Program | None = None


@dataclass(frozen=True)
class Attempt:
    """A patch, with where it came from and what it can be checked against."""

    patch: Patch = ORIGINAL
    origin: Origin = "original"
    cause: str = ""
    references: tuple[Reference, ...] = ()
    suggestions: Suggestions = Suggestions()
    doubts: tuple[str, ...] = ()
    unminimised: Patch | None = None
    original_code: str = ""
    """What `code` gives for the empty patch."""
    by_small_model: bool = False
    guessed: bool = False
    """The tests chose it among a model's many short edits, so it may pass them by luck."""

    @property
    def is_credible(self) -> bool:
        """Whether it is the user's or a capable model's, and so worth showing even unproven."""
        return self.origin in ("candidate", "integration") and not self.by_small_model

    @property
    def code(self) -> str:
        """The whole of the first changed file."""
        return self._first_text(self.patch)

    @property
    def draft(self) -> str | None:
        """`code` before the patch was minimised, if it was."""
        return None if self.unminimised is None else self._first_text(self.unminimised)

    def _first_text(self, patch: Patch) -> str:
        return (patch.files[0][1] or "") if patch else self.original_code
