"""The inputs on which to look for a difference between two programs."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

from falsework.core.values import Args, Value, show
from falsework.inputs.shrink import weight


class InputSpace(Protocol):
    """Every input that it gives obeys the constraints that were read. Equal seeds draw alike."""

    @property
    def states_largest(self) -> bool:
        """Whether the description states a largest size."""

    def edges(self) -> list[Args]:
        """Return the edges that nothing rules out, as empty, zero and equal, simplest first."""

    def sample(self, count: int, seed: int = 0) -> list[Args]:
        """Draw about `count` small inputs. Most are like the examples, and some are not."""

    def around(self, constants: Sequence[Value], seed: int = 0) -> list[Args]:
        """Return inputs built from these constants and their neighbours, simplest first."""

    def mutations(
        self, args: Args, constants: Sequence[Value], count: int, seed: int = 0
    ) -> list[Args]:
        """Draw up to `count` neighbours of an input. Most raise no doubt that it does not."""

    def large(self, count: int, seed: int = 0) -> list[Args]:
        """Draw inputs of the largest stated size: random, all equal, sorted, and so on."""

    def smaller(self, args: Args) -> Iterator[Args]:
        """Yield simpler inputs, the largest reduction first. None raises a new doubt."""

    def doubt(self, args: Args) -> str:
        """Return one clause on why the user may not have meant this input, or "" if they did."""

    def is_typical(self, args: Args) -> bool:
        """Return whether it stays with what is stated or shown, so is empty only if one may be."""

    def is_largest(self, args: Args) -> bool:
        """Return whether it has the largest stated size."""

    def untried(self, inputs: Sequence[Args]) -> tuple[str, ...]:
        """Name the kinds of input that nothing rules out and these lack, as "negative numbers"."""


def distinct(inputs: Iterable[Args]) -> list[Args]:
    return list({show(args, None): args for args in inputs}.values())


def simplest_first(inputs: Iterable[Args]) -> list[Args]:
    return sorted(distinct(inputs), key=weight)
