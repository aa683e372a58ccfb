"""Whether a variant that passes the tests deserves to be believed."""

import ast
from collections import Counter
from dataclasses import dataclass

from falsework.core.behaviour import Behaviour
from falsework.core.task import Task
from falsework.quickfix import names
from falsework.quickfix.edit import Variant
from falsework.quickfix.edit_sites import ParsedProgram
from falsework.quickfix.probes import Conduct, Probes
from falsework.quickfix.smells import smells
from falsework.quickfix.strength_of_tests import strength
from falsework.quickfix.trials import Score, Trials
from falsework.workspace.protocol import Check

_BASE_CEILING = 6.0
_PER_STRENGTH = 0.7
_HIGHEST_CEILING = 10.5
_WITH_REFERENCE = 16.0
_ANOTHER_SLIP = 0.2
"""The more slips a program had, the likelier it has one more, which weak tests do not show."""

_SMELL = 4.0
_GRAVE = ("ignored parameter", "unreachable code")
_GRAVE_SMELL = 9.0
_TELLING = ("needless arithmetic", "operand twice", "statement without effect", "unreachable code")
_LEFT = 1.5
"""Such a thing is likely to be the fault, so an edit that leaves it in is likely to be luck."""
_DEAD_BLOCK = 3.0
_CRASHES = 3.0
_FURTHER_GUESS = 1.0


@dataclass(frozen=True)
class Finalist:
    """A variant that passes every test and that nothing has refuted."""

    variant: Variant
    price: float
    conduct: Conduct


class Vetting:
    def __init__(self, task: Task, trials: Trials, probes: Probes) -> None:
        self._trials = trials
        self._probes = probes
        self._strength = strength(task.tests)
        self._start: tuple[ParsedProgram, Score] | None = None
        self._smells: Counter[str] | None = None

    @property
    def ceiling(self) -> float:
        """The price above which a variant that passes is more likely lucky than right."""
        if self._probes.has_reference:
            return _WITH_REFERENCE
        return min(_BASE_CEILING + _PER_STRENGTH * self._strength, _HIGHEST_CEILING)

    def supports(self, finalist: Finalist) -> bool:
        """Whether the tests are strong enough to stand behind this repair."""
        if self._probes.has_reference or finalist.variant.is_safe:
            return True
        others = len(finalist.variant.steps) - 1
        return finalist.price + _ANOTHER_SLIP * others <= self.ceiling

    def observe(self, source: ParsedProgram, standing: Score) -> None:
        """The first program seen is the one that edits must not make worse."""
        self._start = self._start or (source, standing)

    async def vet(
        self, variant: Variant, price: float, source: ParsedProgram, standing: Score, limit: float
    ) -> Finalist | Score | None:
        """A finalist; or a standing with a newly found failure; or nothing, if it is too dear."""
        guessed = variant.guesses > 0
        if guessed and not variant.is_safe and (strict := standing.strictly()).failures:
            return strict  # where many answers are right, only the test's own supports a guess
        with self._trials.thinking():
            unknown = names.undefined_names(source) if variant.steps else []
            price += self._price_of_smells(source) if guessed else 0
        price += _FURTHER_GUESS * max(0, variant.count("logic") - 1)
        if price > limit:
            return None
        if unknown:
            return _failing_on(unknown[0], standing)
        conduct = await self._probes.conduct(variant.code)
        if conduct.refutation:
            if not any(goal is conduct.refutation for goal in self._trials.goals):
                self._trials.goals.append(conduct.refutation)
            return await self._trials.standing(variant.code)
        if guessed:
            price += _CRASHES * conduct.crashes
            price += _DEAD_BLOCK * self._makes_dead(source, standing, conduct)
        return Finalist(variant, price, conduct) if price <= self.ceiling else None

    def _price_of_smells(self, source: ParsedProgram) -> float:
        if self._smells is None:
            self._smells = smells(self._start[0]) if self._start else Counter()
        present = smells(source)
        added = (present - self._smells).elements()
        left = any(self._smells[smell] and present[smell] for smell in _TELLING)
        return sum(_GRAVE_SMELL if smell in _GRAVE else _SMELL for smell in added) + _LEFT * left

    def _makes_dead(self, source: ParsedProgram, standing: Score, conduct: Conduct) -> bool:
        """Whether tests and probes together reach less than the tests alone did at the start."""
        if self._start is None or not conduct.outcomes:
            return False
        before = [check.outcome for check in self._start[1].checks]
        if not all(outcome.returned and outcome.lines for outcome in before):
            return False
        after = [*conduct.outcomes, *(check.outcome for check in standing.checks)]
        return _unreached(source, after) > _unreached(self._start[0], before)


def _failing_on(name: ast.Name, standing: Score) -> Score:
    """An undefined name is a failure even if no test reaches it."""
    error = f"NameError: name '{name.id}' is not defined"
    first, *rest = standing.checks
    failure = Check(first.test, Behaviour("raised", error=error, line=name.lineno), "failed")
    return Score((failure, *rest))


def _unreached(source: ParsedProgram, outcomes: list[Behaviour]) -> int:
    """How many blocks never ran although the statement that holds them did."""
    covered = {line for outcome in outcomes for line in outcome.lines}
    return sum(
        covered.isdisjoint(range(block[0].lineno, (block[-1].end_lineno or 0) + 1))
        for node in source.nodes
        if isinstance(node, ast.If | ast.For | ast.While) and node.lineno in covered
        for block in (node.body, node.orelse)
        if block
    )
