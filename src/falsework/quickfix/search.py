"""Best-first search over chains of edits.

A variant's price is the cost of its steps, less a credit for each step that got further. The
cheapest untried variants are run in batches, and any of them may in turn be edited.
"""

import heapq
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import NamedTuple

from falsework.core.task import Case, Script, Task, Test
from falsework.core.values import show
from falsework.quickfix import names
from falsework.quickfix.edit import Edit, Kind, Variant
from falsework.quickfix.edit_sites import ParsedProgram
from falsework.quickfix.logic import logic_edits
from falsework.quickfix.strength_of_tests import strength
from falsework.quickfix.suspicion import suspicion
from falsework.quickfix.trials import Score, Trials
from falsework.quickfix.vet import Finalist, Vetting
from falsework.workspace.protocol import Check

_RIVALRY = 1.2
"""Once a fix is found, the search goes on for rivals that are at most this much dearer."""
_LEAST_LOGIC = 2.0
_MOST_LOGIC_EDITS = 3
_MOST_CREDIT = 2.5
_BLIND = 1.0
"""The surcharge for building on an edit that made nothing better."""
_UNCONFIRMED = 6.0
"""Where many answers are right: the surcharge for giving another than the test's, every time."""
_WITHOUT_DELAY = 100.0
_SIEVES = 5
_FIRST_BATCH, _LARGEST_BATCH = 32, 160


@dataclass(frozen=True, eq=False)
class _Parent:
    variant: Variant
    price: float
    sieves: tuple[Check, ...]
    """The tests to try its children on, in order, with how it did on them itself."""


class _Untried(NamedTuple):
    price: float
    order: int
    parent: _Parent
    edit: Edit
    kind: Kind


class _Unopened(NamedTuple):
    due: float
    """The price that the search must have reached before this is worth a closer look."""
    order: int
    price: float
    variant: Variant


class _Child(NamedTuple):
    parent: _Parent
    variant: Variant
    price: float


class Search:
    def __init__(self, task: Task, trials: Trials, vetting: Vetting) -> None:
        self.finalists: list[Finalist] = []
        self.furthest: Variant | None = None
        """The first variant, made by safe steps alone, whose failure is not about a name."""
        self._entry = task.spec.signature
        self._trials = trials
        self._vetting = vetting
        self._untried: list[_Untried] = []
        self._unopened: list[_Unopened] = []
        self._seen: set[str] = set()
        self._symptoms: Counter[tuple[object, ...]] = Counter()
        self._order = count()
        self._usual_cost = _LEAST_LOGIC + 1
        """What the first few logic edits of this program cost."""

    async def run(self, readings: Sequence[Variant]) -> None:
        self._seen |= {reading.code for reading in readings}
        for reading in readings:
            price = reading.cost - readings[0].cost + 0.7 * readings[0].count("syntax-guess")
            self._put_off(reading, price, price)
        size = _FIRST_BATCH
        while self._trials.left > 0:
            to_try = self._untried[0].price if self._untried else math.inf
            to_open = self._unopened[0].due if self._unopened else math.inf
            if min(to_try, to_open) > self._horizon:
                return
            if to_open <= to_try:
                due = heapq.heappop(self._unopened)
                await self._open(due.variant, due.price)
            else:
                await self._sift(*self._next_batch(size))
                size = min(2 * size, _LARGEST_BATCH)

    @property
    def _horizon(self) -> float:
        best = min((finalist.price for finalist in self.finalists), default=math.inf)
        return min(self._vetting.ceiling, best + _RIVALRY)

    def _put_off(self, variant: Variant, price: float, due: float) -> None:
        heapq.heappush(self._unopened, _Unopened(due, next(self._order), price, variant))

    async def _open(self, variant: Variant, price: float) -> None:
        """Run a variant in full; then either admit it, or queue the edits of it."""
        if price > self._horizon:
            return
        standing = await self._trials.standing(variant.code)
        source = ParsedProgram(variant.code, self._entry)
        self._vetting.observe(source, standing)
        if not standing.failures:
            verdict = await self._vetting.vet(variant, price, source, standing, self._horizon)
            if isinstance(verdict, Finalist):
                doubted = standing.strictly() if variant.steps else standing
                surcharge = _UNCONFIRMED * len(doubted.failures) / max(1, len(doubted.checks))
                self.finalists.append(replace(verdict, price=verdict.price + surcharge))
                verdict = doubted
            if not isinstance(verdict, Score) or not verdict.failures:
                return
            standing = verdict
        with self._trials.thinking():
            self._expand(variant, price, source, standing)

    def _expand(
        self, variant: Variant, price: float, source: ParsedProgram, standing: Score
    ) -> None:
        key = min(standing.failures, key=_urgency)
        if variant.is_safe and not names.is_about_a_name(key.outcome.error):
            self.furthest = self.furthest or variant
        others = [check for check in standing.failures if check is not key]
        parent = _Parent(variant, price, (key, *standing.passes[: _SIEVES - 2], *others)[:_SIEVES])
        horizon = self._horizon
        for edit, kind, cost in self._edits(parent, source, standing):
            if price + cost <= horizon:
                untried = _Untried(price + cost, next(self._order), parent, edit, kind)
                heapq.heappush(self._untried, untried)

    def _edits(
        self, parent: _Parent, source: ParsedProgram, standing: Score
    ) -> Iterator[tuple[Edit, Kind, float]]:
        key = parent.sieves[0]
        for edit in names.name_edits(source, key.outcome.error, key.outcome.line):
            yield edit, "name", max(0.0, -math.log(edit.weight))
        exhausted = parent.variant.count("logic") >= _MOST_LOGIC_EDITS
        too_dear = parent.price + _LEAST_LOGIC > self._horizon
        if exhausted or too_dear or names.is_defined_nowhere(source, key.outcome.error):
            return
        mended = {step.line for step in parent.variant.steps if step.kind != "logic"}
        scores = suspicion(source, standing, key.outcome, mended)
        edits = logic_edits(source, scores, key.test, key.outcome)
        total = sum(edit.weight for edit in edits)
        total *= 3 if names.is_about_a_name(key.outcome.error) else 1
        costs = [max(_LEAST_LOGIC, math.log(total / edit.weight)) for edit in edits]
        self._usual_cost = max(heapq.nsmallest(5, costs), default=self._usual_cost)
        yield from ((edit, "logic", cost) for edit, cost in zip(edits, costs, strict=True))

    def _next_batch(self, size: int) -> tuple[list[_Child], list[Test]]:
        """The cheapest variants that are to be tried on the same test first."""
        first, horizon = self._untried[0].parent, self._horizon
        tests = [check.test for check in first.sieves]
        size = min(size, self._trials.affordable(first.variant.code, tests[0]))
        batch: list[_Child] = []
        skipped: list[_Untried] = []
        with self._trials.thinking():
            while self._untried and self._untried[0].price <= horizon:
                if len(batch) >= size or len(skipped) >= 4 * size:
                    break
                price, _, parent, edit, kind = untried = heapq.heappop(self._untried)
                if parent.sieves[0].test is not tests[0]:
                    skipped.append(untried)
                    continue
                variant = parent.variant.edited(edit, kind, price - parent.price)
                if variant.code not in self._seen:
                    self._seen.add(variant.code)
                    batch.append(_Child(parent, variant, price))
            for untried in skipped:
                heapq.heappush(self._untried, untried)
        return batch, tests

    async def _sift(self, batch: list[_Child], tests: list[Test]) -> None:
        for passed, test in enumerate(tests):
            if not batch or (passed and len(batch) == 1):
                break
            checks = await self._trials.screen([child.variant.code for child in batch], test)
            results = list(zip(batch, checks, strict=False))
            batch = [child for child, check in results if not _falls(child, check)]
            with self._trials.thinking():
                for child, check in results:
                    if _falls(child, check):
                        self._shelve(child, check, passed_key=passed > 0)
        for child in batch:
            self._put_off(child.variant, child.price, child.price - _WITHOUT_DELAY)

    def _shelve(self, child: _Child, check: Check, *, passed_key: bool) -> None:
        """Keep a variant that still fails, in case a further edit completes it."""
        change = _progress(child, check, passed_key=passed_key)
        if change is None:
            return
        after = check.outcome
        symptom = (child.parent, after.ending, after.error, after.line, show(after.value, 80))
        self._symptoms[symptom] += 1
        price = child.price + change + 0.3 * math.log(self._symptoms[symptom])
        soonest = 0.3 if names.is_about_a_name(after.error) else self._usual_cost
        if price + soonest <= self._horizon:
            self._put_off(child.variant, price, price + soonest)


def _falls(child: _Child, check: Check) -> bool:
    """Where many answers are right, only the test's own supports a guess."""
    doubtful = check.verdict == "undecided" and isinstance(check.test, Case)
    return check.verdict == "failed" or (doubtful and not child.variant.is_safe)


def _progress(child: _Child, check: Check, *, passed_key: bool) -> float | None:
    """A credit if the last edit got further, a surcharge if not, None if it did harm."""
    before, after, step = child.parent.sieves[0].outcome, check.outcome, child.variant.steps[-1]
    credit = -min(_MOST_CREDIT, step.cost / 2)
    if passed_key:
        regressed = any(c.test is check.test and c.verdict != "failed" for c in child.parent.sieves)
        return _BLIND if regressed else credit
    if after.ending == "compile-error" or (before.returned and not after.returned):
        return None
    if before.returned:
        return _BLIND / 2
    moved = (after.error, after.line) != (before.error, before.line)
    if step.kind == "name":
        if not moved:
            return _BLIND
        return 0.0 if after.returned or names.is_about_a_name(after.error) else 0.7
    if after.returned:
        return credit
    if before.ending == after.ending == "raised":
        return credit / 2 if (after.line or 0) > (before.line or 0) else None
    return _BLIND


def _urgency(check: Check) -> tuple[bool, bool, bool, float]:
    """A script is slow to run; a missing name says most, then a crash, then a telling answer."""
    return (
        isinstance(check.test, Script),
        not names.is_about_a_name(check.outcome.error),
        check.outcome.ending != "raised",
        -strength([check.test]),
    )
