"""Choose the next inputs to compare on, from what the earlier ones reached."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from falsework.core.behaviour import Behaviour
from falsework.core.values import Args, Value, show
from falsework.workspace.protocol import Inputs

_FIRST_BATCH, _LATER_BATCH = 50, 130
_OVERDRAFT = 3
"""The usual inputs, and a line that none has reached, may take this many times the budget."""
_PARENTS = 8
_MUTATIONS = 10
"""For each parent, in each round."""
_MOST_ROUNDS = 10
_BARREN_ROUNDS = 3


@dataclass(frozen=True)
class Aim:
    """What steers a hunt. The default one only goes through the usual inputs."""

    constants: Sequence[Value] = ()
    """Those of both programs."""
    lines: frozenset[int] = frozenset()
    """Those of the new version that are to be reached."""
    rounds: int = 0
    """Of mutation. There are more while a line is unreached and they reach something new."""
    seconds: float = 2.0
    """The CPU time of both programs, after which no further round is begun."""
    seconds_a_call: float = 0.0
    """What a call costs beyond its CPU time, as where each is a process."""
    seed: int = 0


class Hunt:
    """Yields batches of small inputs. `note` their outcomes before asking for the next."""

    def __init__(self, inputs: Inputs, aim: Aim) -> None:
        self._inputs, self._aim = inputs, aim
        self._tried: set[str] = set()
        self._corpus: dict[tuple[frozenset[int], frozenset[int]], Args] = {}
        """The first input that took each path through the old version and the new."""
        self._reached: set[int] = set()
        self.spent = 0.0
        """The CPU time of all calls so far, which the caller keeps up to date."""

    def batches(self) -> Iterator[Sequence[Args]]:
        inputs, aim = self._inputs, self._aim
        yield self._untried(inputs.usual[:_FIRST_BATCH])  # most differences show here
        for start in range(_FIRST_BATCH, len(inputs.usual), _LATER_BATCH):
            if self.spent > _OVERDRAFT * aim.seconds and not inputs.whole and aim.rounds:
                break
            yield self._untried(inputs.usual[start : start + _LATER_BATCH])
        if inputs.whole or not aim.rounds:
            return
        yield self._untried(inputs.around(aim.constants))
        barren = 0
        for number in range(max(_MOST_ROUNDS, aim.rounds)):
            has_target = bool(aim.lines - self._reached) and barren < _BARREN_ROUNDS
            allowed = aim.seconds * (_OVERDRAFT if has_target else 1)
            if self.spent > allowed or (number >= aim.rounds and not has_target):
                return
            paths = len(self._corpus)
            yield self._untried(self._mutations(number))
            barren = barren + 1 if len(self._corpus) == paths else 0

    def note(self, args: Args, old: Behaviour, new: Behaviour) -> None:
        self._corpus.setdefault((old.lines, new.lines), args)
        self._reached |= new.lines

    def _untried(self, inputs: Iterable[Args]) -> list[Args]:
        fresh = {text: args for args in inputs if (text := show(args, None)) not in self._tried}
        self._tried |= fresh.keys()
        return list(fresh.values())

    def _mutations(self, number: int) -> Iterator[Args]:
        """Yield neighbours of the inputs that came closest to an unreached line, and of those
        that found a new path last."""
        targets = self._aim.lines - self._reached

        def distance(lines: frozenset[int]) -> int:
            gaps = (target - line for target in targets for line in lines if line < target)
            return min(gaps, default=10**6)

        newest_first = list(reversed(self._corpus.items()))
        parents = sorted(newest_first, key=lambda found: distance(found[0][1]))[:_PARENTS]
        count = _MUTATIONS * _PARENTS // max(len(parents), 1)
        seed = self._aim.seed * _MOST_ROUNDS + number
        for _, args in parents:
            yield from self._inputs.mutations(args, self._aim.constants, count, seed)
