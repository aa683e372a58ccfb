"""Best-first search over chains of edits.

A variant's price is the cost of its steps, less a credit for each step that got further. The
cheapest untried variants are run in batches, and any of them may in turn be edited.
"""

import heapq
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count

from falsework.checking.protocol import Check
from falsework.outcome import Outcome
from falsework.repair import names
from falsework.repair.edit import Edit, Kind, Variant
from falsework.repair.evidence import strength
from falsework.repair.logic import logic_edits
from falsework.repair.probing import Conduct, Probes, unreached
from falsework.repair.smells import smells
from falsework.repair.source import Source
from falsework.repair.suspicion import suspicion
from falsework.repair.trials import Standing, Trials
from falsework.task import Task, Test
from falsework.values import show

RIVALRY = 1.2
"""Once a fix is found, the search goes on for rivals that are at most this much dearer."""
_LEAST_LOGIC = 2.0
_MOST_LOGIC_EDITS = 3
_CREDIT = 2.5
_BLIND = 1.0
_SIEVES = 5
_FIRST_BATCH = 32


@dataclass(frozen=True)
class Finalist:
    """A variant that passes every test."""

    variant: Variant
    price: float
    conduct: Conduct
    notes: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class _Parent:
    variant: Variant
    price: float
    sieves: tuple[Check, ...]
    """The tests to try its children on, in order, with how it did itself."""


@dataclass(frozen=True)
class _Untried:
    parent: _Parent
    edit: Edit
    kind: Kind
    cost: float


class Search:
    def __init__(self, task: Task, trials: Trials, probes: Probes) -> None:
        self.finalists: list[Finalist] = []
        self.doubted: list[Variant] = []
        """Variants that pass the user's tests but fail on a generated input."""
        self.furthest: Variant | None = None
        self._task = task
        self._trials = trials
        self._probes = probes
        self._strength = strength(task.tests)
        self._untried: list[tuple[float, int, _Untried]] = []
        self._promising: list[tuple[float, int, float, Variant]] = []
        self._seen: set[str] = set()
        self._symptoms: Counter[tuple[object, ...]] = Counter()
        self._order = count()
        self._usual = _LEAST_LOGIC + 1
        """What the first few logic edits of this program cost."""
        self._smells: Counter[str] = Counter()

    @property
    def ceiling(self) -> float:
        """The price above which a variant that passes is more likely lucky than right."""
        if self._task.reference:
            return 16.0
        return min(CEIL + SLOPE * self._strength, 13.0)

    @property
    def _horizon(self) -> float:
        best = min((finalist.price for finalist in self.finalists), default=math.inf)
        return min(self.ceiling, best + RIVALRY)

    async def run(self, readings: Sequence[Variant]) -> None:
        with self._trials.thinking():
            self._smells = smells(self._source(readings[0]))
        self._seen |= {reading.code for reading in readings}
        for reading in readings:
            price = reading.cost - readings[0].cost + 0.7 * readings[0].count("syntax-guess")
            heapq.heappush(self._promising, (price, next(self._order), price, reading))
        size = _FIRST_BATCH
        while self._trials.left > 0:
            to_try = self._untried[0][0] if self._untried else math.inf
            to_open = self._promising[0][0] if self._promising else math.inf
            if min(to_try, to_open) > self._horizon:
                return
            if to_open <= to_try:
                _, _, price, variant = heapq.heappop(self._promising)
                await self._open(variant, price)
            else:
                await self._try_batch(size)
                size = min(2 * size, 160)

    def _source(self, variant: Variant) -> Source:
        return Source(variant.code, self._task.spec.signature)

    async def _open(self, variant: Variant, price: float) -> None:
        """Run a variant in full; then either admit it, or queue the edits of it."""
        standing = await self._trials.standing(variant.code)
        source = self._source(variant)
        if not standing.failures:
            standing = await self._vet(variant, price, source, standing)
        elif all(check.test not in self._task.tests for check in standing.failures):
            self.doubted.append(variant)
        if not standing.failures:
            return
        with self._trials.thinking():
            key = min(standing.failures, key=_urgency)
            if not names.is_about_a_name(key.outcome.error):
                self._note_progress(variant)
            others = [check for check in standing.failures if check is not key]
            sieves = (key, *standing.passes[: _SIEVES - 2], *others)[:_SIEVES]
            parent = _Parent(variant, price, sieves)
            children = list(self._children(parent, source, standing))
            costs = sorted(child.cost for child in children if child.kind == "logic")
            self._usual = costs[:5][-1] if costs else self._usual
            for untried in children:
                if price + untried.cost <= self._horizon:
                    heapq.heappush(
                        self._untried, (price + untried.cost, next(self._order), untried)
                    )

    def _note_progress(self, variant: Variant) -> None:
        safe = all(step.kind != "logic" and step.cost < 1 for step in variant.steps)
        if safe and self.furthest is None:
            self.furthest = variant

    def _children(self, parent: _Parent, source: Source, standing: Standing) -> Iterator[_Untried]:
        key = parent.sieves[0]
        for edit in names.name_edits(source, key.outcome.error, key.outcome.line):
            yield _Untried(parent, edit, "name", -math.log(edit.weight))
        if parent.variant.count("logic") >= _MOST_LOGIC_EDITS:
            return
        about_name = names.is_about_a_name(key.outcome.error)
        if parent.price + _LEAST_LOGIC > self._horizon or (
            about_name
            and "Unbound" not in key.outcome.error
            and "Attr" not in key.outcome.error
            and not _elsewhere(source, key.outcome)
        ):
            return
        scores = suspicion(source, standing, key.outcome)
        edits = list(logic_edits(source, scores, key.test, key.outcome))
        total = sum(edit.weight for edit in edits) * (3 if about_name else 1)
        for edit in edits:
            yield _Untried(parent, edit, "logic", max(_LEAST_LOGIC, math.log(total / edit.weight)))

    async def _try_batch(self, size: int) -> None:
        """Sift the cheapest variants that are to be tried on the same test."""
        first = self._untried[0][2].parent
        test = first.sieves[0].test
        size = min(size, self._trials.affordable(first.variant.code, test))
        batch: list[tuple[_Parent, Variant, float]] = []
        skipped = []
        with self._trials.thinking():
            while self._untried and len(batch) < size and self._untried[0][0] <= self._horizon:
                entry = heapq.heappop(self._untried)
                price, _, untried = entry
                if untried.parent.sieves[0].test is not test:
                    skipped.append(entry)
                    continue
                variant = untried.parent.variant.edited(untried.edit, untried.kind, untried.cost)
                if variant.code not in self._seen:
                    self._seen.add(variant.code)
                    batch.append((untried.parent, variant, price))
            for entry in skipped:
                heapq.heappush(self._untried, entry)
        await self._sift(batch, [test, *(check.test for check in first.sieves[1:])])

    async def _sift(self, batch: list[tuple[_Parent, Variant, float]], tests: list[Test]) -> None:
        for round_, test in enumerate(tests):
            if not batch or (round_ and len(batch) == 1):
                break
            checks = await self._trials.screen([variant.code for _, variant, _ in batch], test)
            for (parent, variant, price), check in zip(batch, checks, strict=True):
                if check.verdict == "failed":
                    self._shelve(parent, variant, price, check, passed_key=round_ > 0)
            batch = [x for x, check in zip(batch, checks, strict=True) if check.verdict != "failed"]
        for _, variant, price in batch:
            heapq.heappush(self._promising, (price - 99, next(self._order), price, variant))

    def _shelve(
        self, parent: _Parent, variant: Variant, price: float, check: Check, *, passed_key: bool
    ) -> None:
        """Keep a variant that still fails, at a price that says whether it got further."""
        before, after, step = parent.sieves[0].outcome, check.outcome, variant.steps[-1]
        if after.ending == "compile-error" or (
            after.ending != "returned" and before.returned and not passed_key
        ):
            return
        symptom = (parent, after.ending, after.error, after.line, show(after.value, 80))
        moved_on = not before.returned and (after.error, after.line) != (before.error, before.line)
        if passed_key:
            regressed = any(c.test is check.test and c.verdict != "failed" for c in parent.sieves)
            change = _BLIND if regressed else -min(_CREDIT, step.cost / 2)
        elif step.kind == "name" and moved_on:
            change = 0.0 if after.returned or names.is_about_a_name(after.error) else 0.7
        elif moved_on and (after.returned or (after.line or 0) > (before.line or 0)):
            change = -min(_CREDIT, step.cost / 2) * (1 if after.returned else 0.5)
        elif before.returned and after.returned:
            change = _BLIND / 2
        elif before.ending == after.ending == "raised" and step.kind == "logic":
            return
        else:
            change = _BLIND
        self._symptoms[symptom] += 1
        price += change + 0.3 * math.log(self._symptoms[symptom])
        soonest = 0.3 if names.is_about_a_name(after.error) else self._usual
        heapq.heappush(self._promising, (price + soonest, next(self._order), price, variant))

    async def _vet(
        self, variant: Variant, price: float, source: Source, standing: Standing
    ) -> Standing:
        """Admit a variant that passes, unless something else shows it to be unfinished."""
        if price > self._horizon:
            return standing
        with self._trials.thinking():
            own = smells(source)
            unknown = names.undefined_names(source)
        notes = {
            "raw": price,
            "added": (own - self._smells).total(),
            "removed": (self._smells - own).total(),
            "left": own.total(),
            "unknown": len(unknown),
            "strength": self._strength,
        }
        guessed = variant.count("logic") + variant.count("name")
        if guessed:
            price += 3.0 * notes["added"]
        if price > self._horizon:
            return standing
        conduct = await self._probes.conduct(variant.code)
        if conduct.refutation:
            self.doubted.append(variant)
            self._trials.goals.append(conduct.refutation)
            return await self._trials.standing(variant.code)
        if unknown and variant.steps:
            self.doubted.append(variant)
            error = f"NameError: name '{unknown[0].id}' is not defined"
            failure = Outcome("raised", error=error, line=unknown[0].lineno)
            return Standing(
                (Check(standing.checks[0].test, failure, "failed"), *standing.checks[1:])
            )
        outcomes = [*conduct.outcomes, *(check.outcome for check in standing.checks)]
        notes["unreached"] = unreached(source, frozenset().union(*(o.lines for o in outcomes)))
        notes["crashes"] = conduct.crashes
        notes["distinct"] = len({show(o.value, 50) for o in conduct.outcomes if o.returned})
        notes["spent"] = self._trials.spent
        self.finalists.append(Finalist(variant, price, conduct, notes))
        return standing


import os

CEIL, SLOPE = float(os.environ.get("CEIL", 7)), float(os.environ.get("SLOPE", 0.7))


def _elsewhere(source: Source, failure: Outcome) -> bool:
    """Whether the name is bound somewhere, so that the fault may be one of order or of flow."""
    name = failure.error.split("'")[1]
    return any(name in scope.bound for scope in set(source.scopes.values()))


def _urgency(check: Check) -> tuple[bool, bool, bool, float]:
    """A missing name says most, then a crash; a test that must be executed is slow."""
    outcome = check.outcome
    scripted = not hasattr(check.test, "args")
    return (
        scripted,
        not names.is_about_a_name(outcome.error),
        outcome.ending != "raised",
        -strength([check.test]),
    )
