"""The inputs on which to compare two programs that read standard input."""

from collections.abc import Iterable, Iterator, Sequence
from random import Random

from falsework.core.values import Args, Value
from falsework.inputs.function_space import FunctionSpace
from falsework.inputs.space import distinct
from falsework.inputs.stdin_layout import Layout


class ProgramSpace:
    """An `InputSpace` that draws each case as a function's arguments, and lays them out as text.

    `doubt` holds for every input, since it is about how well the format is known.
    """

    def __init__(self, layout: Layout, cases: FunctionSpace, doubt: str) -> None:
        self._layout, self._cases, self._doubt = layout, cases, doubt

    @property
    def states_largest(self) -> bool:
        return self._cases.states_largest

    def edges(self) -> list[Args]:
        return self._texts([case] for case in self._cases.edges())

    def sample(self, count: int, seed: int = 0) -> list[Args]:
        """Draw inputs. Some have several cases, to show state that is not reset between them."""
        rng, drawn = Random(seed), self._cases.sample(count, seed)
        groups = [[case] for case in drawn]
        for group in groups[::3] if self._layout.has_cases else ():
            group += rng.choices(drawn, k=rng.randint(1, 2))
        return self._texts(groups)

    def around(self, constants: Sequence[Value], seed: int = 0) -> list[Args]:
        return self._texts([case] for case in self._cases.around(constants, seed))

    def mutations(
        self, args: Args, constants: Sequence[Value], count: int, seed: int = 0
    ) -> list[Args]:
        cases = self._parsed(args)
        if not cases:
            return []
        at = Random(seed).randrange(len(cases))
        changed = self._cases.mutations(cases[at], constants, count, seed)
        return self._texts([*cases[:at], case, *cases[at + 1 :]] for case in changed)

    def large(self, count: int, seed: int = 0) -> list[Args]:
        return [(self._layout.render([case]),) for case in self._cases.large(count, seed)]

    def smaller(self, args: Args) -> Iterator[Args]:
        cases = self._parsed(args)
        if len(cases) > 1:
            yield from self._texts([case] for case in cases)
            yield from self._texts([*cases[:at], *cases[at + 1 :]] for at in range(len(cases)))
        for at, case in enumerate(cases):
            for simpler in self._cases.smaller(case):
                yield from self._texts([[*cases[:at], simpler, *cases[at + 1 :]]])

    def doubt(self, args: Args) -> str:
        return self._doubt

    def is_typical(self, args: Args) -> bool:
        return not self._doubt

    def is_largest(self, args: Args) -> bool:
        return any(map(self._cases.is_largest, self._parsed(args)))

    def untried(self, inputs: Sequence[Args]) -> tuple[str, ...]:
        reached = not self.states_largest or any(map(self.is_largest, reversed(inputs)))
        return () if reached else ("the largest stated size",)

    def _parsed(self, args: Args) -> list[Args]:
        return self._layout.parse(args[0]) or []

    def _texts(self, groups: Iterable[list[Args]]) -> list[Args]:
        """Lay out each group of cases, unless it would be read back as something else."""
        texts = ((self._layout.render(cases), cases) for cases in groups)
        return distinct((text,) for text, cases in texts if self._layout.parse(text) == cases)
