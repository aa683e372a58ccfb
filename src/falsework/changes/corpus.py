"""The scripts that a hunt keeps, and how often each deserves to be varied."""

from collections import Counter

from falsework.changes.find import Change
from falsework.changes.mutate import Specimen
from falsework.changes.trial import Run

_PER_ROUTE = 3
_SLOW = 0.01
_USUAL_LENGTH = 300


class Corpus:
    def __init__(self, change: Change) -> None:
        self._change = change
        self._routes: Counter[object] = Counter()
        self._reaching: list[tuple[Specimen, Run]] = []
        self._near: list[Specimen] = []
        """These run a caller of the change, or make an object, but no changed line."""

    def __bool__(self) -> bool:
        return bool(self._reaching or self._near)

    @property
    def reaches(self) -> bool:
        return bool(self._reaching)

    @property
    def has_sure_types(self) -> bool:
        """Whether the change was reached without a guess at the arguments' types."""
        return any(not run.script.origin.doubtful for _, run in self._reaching)

    def add(self, specimen: Specimen, run: Run) -> bool:
        """Keep a script if it was recorded or took a rare route, and return whether it was kept."""
        old, new, origin = run.old, run.new, run.script.origin
        if old.exhausted or new.exhausted or "compile-error" in (old.ending, new.ending):
            return False
        route = (old.route, new.route, new.exception, origin.doubtful, specimen.hides)
        self._routes[route] += 1
        if origin.varied and self._routes[route] > _PER_ROUTE:
            return False
        if run.reaches(self._change):
            self._reaching.append((specimen, run))
        elif old.lines_by_path or new.lines_by_path or specimen.objects:
            self._near.append(specimen)
        return True

    def weighted(self) -> tuple[list[Specimen], list[float]]:
        """Return the scripts, and a weight for each. Seldom reached statements weigh most."""
        marks = self._change.marks
        hits = Counter(mark for _, run in self._reaching for mark in marks if run.hits(mark))
        weights = []
        for specimen, run in self._reaching:
            rarity = sum(1 / hits[mark] for mark in marks if run.hits(mark))
            weights.append((1 / len(self._reaching) + rarity) * _promise(specimen, run))
        # Those that only come near may still open a branch that none has taken.
        share = 0.2 if len(hits) == len(marks) else 1.0
        weight_if_near = share * (sum(weights) or 1) / max(len(self._near), 1)
        specimens = [*(specimen for specimen, _ in self._reaching), *self._near]
        return specimens, weights + [weight_if_near] * len(self._near)


def _promise(specimen: Specimen, run: Run) -> float:
    """Favour short, quick and recorded scripts that end well, and those that hide a difference."""
    origin = run.script.origin
    promise = 1 / (1 + len(run.script.code) / _USUAL_LENGTH)
    if run.new.is_accident or origin.doubtful or run.new.cpu > _SLOW:
        promise /= 5
    if not origin.varied:
        promise *= 3
    return 4 * promise if specimen.hides else promise
