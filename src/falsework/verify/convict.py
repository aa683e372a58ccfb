"""Find inputs that show a program to be wrong, where it fails none of the user's tests."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from weakref import WeakKeyDictionary

from falsework.core.attempt import Suggestions
from falsework.core.behaviour import Behaviour
from falsework.core.patch import Patch
from falsework.core.result import Counterexample
from falsework.core.task import Task
from falsework.core.values import Args
from falsework.inputs import constants_of
from falsework.intake.stated_effects import StatedEffects, read_effects
from falsework.languages import language_named
from falsework.languages.reach import skeleton
from falsework.verify.behaviour import Rules, exception_of, seen
from falsework.verify.compare import compare
from falsework.verify.comparison import Comparison, Pair, Policy
from falsework.verify.coverage import TargetLines, target_lines
from falsework.verify.hunt import Aim
from falsework.workspace.answers import Match
from falsework.workspace.counterexamples import from_outcome, show_call
from falsework.workspace.protocol import Callee, Workspace

_DELIBERATE = re.compile(r"\b(?:raise|assert|throw)\b")
_ROUNDS, _ROUNDS_IF_THOROUGH = 2, 20
_PROCESS_SECONDS = 0.004
_OVER_THE_LIMIT = 2
"""A judge's machine may be faster, so a program is too slow only at this many times the limit."""

_comparisons: WeakKeyDictionary[Workspace, dict[object, Comparison]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Examiner:
    """Runs versions of a task's focus against references, or alone."""

    task: Task
    workspace: Workspace
    suggestions: Suggestions = Suggestions()

    @property
    def callee(self) -> Callee:
        return self.workspace.callee(self.task.focus)

    async def against(self, patch: Patch, reference: Patch, *witnesses: Patch) -> Comparison:
        """Hunt for a difference from a reference, in which the witnesses side with that."""
        known, key = self._known, (self.task.focus, repr(self.suggestions), patch, reference)
        if (*key, ()) in known and known[*key, ()].difference is None:
            return known[*key, ()]
        if (*key, witnesses) not in known:
            policy = replace(self.policy(patch, reference), witnesses=witnesses)
            known[*key, witnesses] = await compare(
                self.workspace, reference, patch, self.task.focus, policy
            )
        return known[*key, witnesses]

    def policy(self, patch: Patch, reference: Patch) -> Policy:
        """Return how to hunt for an input on which a version departs from a reference."""
        entry = self.callee.signature
        old_rows, new_rows = (
            dict(enumerate(self.callee.program(version).code.split("\n"), 1))
            for version in (reference, patch)
        )
        is_function = entry is not None and entry.kind == "function"
        # LeetCode judges nothing but the answer, whatever its descriptions ask for.
        speaks = is_function and entry is not None and not entry.leetcode
        stated = read_effects(self.task.spec.description, self.task.tests) if speaks else None
        has_state = entry is not None and entry.kind != "program" and not self.task.suspect
        return Policy(
            self.suggestions,
            aim=self._aim(patch, reference),
            exceptions=True,
            rules=Rules(stated or StatedEffects(), old_rows, new_rows),
            in_turn=self.callee.call_in_turn if has_state else None,
            cover=True,
            least_cpu=max(Policy.least_cpu, self._allowed_cpu or 0),
        )

    async def survey(self, patch: Patch) -> Comparison:
        """Hunt in one version for an input on which it fails without meaning to."""
        rows = dict(enumerate(self.callee.program(patch).code.split("\n"), 1))
        inputs = await self.callee.inputs(self.suggestions)
        documented = read_effects(self.task.spec.description, self.task.tests).exceptions

        async def judge(args: Args, _: Behaviour, outcome: Behaviour) -> Match:
            meant = _DELIBERATE.search(rows.get(outcome.line or 0, ""))
            failed = outcome.ending in ("raised", "crashed")
            if failed and not meant and exception_of(outcome) not in documented:
                return "different" if inputs.typical(args) else "undecided"
            return "same" if outcome.returned or failed else "undecided"

        key = (self.task.focus, repr(self.suggestions), patch)
        if key not in self._known:
            aim = replace(self._aim(patch, patch), rounds=1)
            policy = Policy(
                self.suggestions,
                aim=aim,
                judge=judge,
                rules=Rules(StatedEffects()),
                alone=True,
                large=False,
                cover=True,
            )
            self._known[key] = await compare(self.workspace, patch, patch, self.task.focus, policy)
        return self._known[key]

    async def dispute(self, patch: Patch, *others: Patch) -> Counterexample | None:
        """Return a small input on which all the others do one thing, and `patch` does not."""
        return self.counterexample((await self.against(patch, *others)).difference)

    async def conviction(self, patch: Patch, references: Sequence[Patch]) -> Counterexample | None:
        """Return what convicts without the user's word for it: two distinct programs that agree
        against the patch, a crash on an input that is surely valid, or a stated time limit."""
        for pair in combinations(references, 2):
            if self.distinct(*pair) and (found := await self.dispute(patch, *pair)):
                return found
        trusted = (await self.callee.inputs(self.suggestions)).trusted
        compared = [await self.against(patch, reference) for reference in references[:1]]
        answered_all = any(each.conclusive and not each.dropped for each in compared)
        crash = await self.crash(patch) if trusted and not answered_all else None
        return crash if crash and not crash.caveat else await self.over_the_limit(patch)

    async def crash(self, patch: Patch) -> Counterexample | None:
        """Return a small input on which the program fails without meaning to."""
        if (found := (await self.survey(patch)).difference) is None:
            return None
        crash = from_outcome(self.callee.signature, found.args, found.new)
        return replace(crash, caveat=_may_not_be_meant(found))

    async def at_largest(self, patch: Patch) -> list[Pair]:
        """Run one version on surely valid inputs of the largest size, until one is too much."""
        inputs = await self.callee.inputs(self.suggestions)
        large = await asyncio.to_thread(inputs.large)
        largest = [args for args in large if inputs.is_largest(args) and not inputs.doubt(args)]
        cpu = self._allowed_cpu or Policy.least_cpu
        outcomes = await self.callee.call(patch, largest, cpu=cpu, max_timeouts=1)
        return [Pair(args, o, o) for args, o in zip(largest, outcomes, strict=False)]

    async def over_the_limit(self, patch: Patch) -> Counterexample | None:
        """Return an input of the largest size that takes far longer than the stated limit."""
        for pair in await self.at_largest(patch) if self._allowed_cpu else ():
            if pair.new.ending == "time-limit":
                return self._too_slow(pair, beside_reference=False)
        return None

    def distinct(self, one: Patch, other: Patch) -> bool:
        """Return whether two versions differ in more than names and layout."""
        first, second = (
            skeleton(program.code, language_named(program.language), self.callee.signature)
            for program in map(self.callee.excerpt, (one, other))
        )
        return first != second

    def target_lines(self, patch: Patch) -> TargetLines:
        program, in_project = self.callee.program(patch), self.task.suspect is not None
        return target_lines(program, self.task.code, self.callee.signature, entry_alone=in_project)

    def counterexample(self, pair: Pair | None, *, slow: bool = False) -> Counterexample | None:
        """Return a pair as a failure of its new side, with the old side as the reference."""
        if pair is None:
            return None
        if slow or pair.new.ending == "time-limit":
            return self._too_slow(pair, beside_reference=True)
        entry, expected = self.callee.signature, seen(pair.old, pair.aspect)
        found = from_outcome(entry, pair.args, pair.new, expected, "the reference")
        return replace(
            found,
            actual=seen(pair.new, pair.aspect) if pair.new.returned else None,
            aspect=pair.aspect,
            earlier=pair.earlier,
            call=show_call(entry, pair.args, pair.earlier),
            caveat=_may_not_be_meant(pair),
        )

    def _too_slow(self, pair: Pair, *, beside_reference: bool) -> Counterexample:
        limit, outcome = self.task.spec.time_limit, pair.new
        stopped_at = max(outcome.cpu, self._allowed_cpu or Policy.least_cpu)
        took = (
            f"took {outcome.cpu:.1f}" if outcome.returned else f"was stopped after {stopped_at:.0f}"
        )
        measure = f"far slower than the reference's {pair.old.cpu:.3f} s"
        caveat = "No time limit is stated, so it may only be slow."
        if limit:
            measure = measure if beside_reference else f"against a limit of {limit:g} s"
            caveat = "That was on this machine, and the judge's may be faster."
        return Counterexample(
            "too-slow",
            source="the reference" if beside_reference else "",
            call=show_call(self.callee.signature, pair.args),
            args=pair.args,
            expected=pair.old.value,
            error=f"it {took} s of CPU, {measure}",
            caveat=_may_not_be_meant(pair) or caveat,
        )

    @property
    def _allowed_cpu(self) -> float | None:
        limit = self.task.spec.time_limit
        return limit and _OVER_THE_LIMIT * limit

    @property
    def _known(self) -> dict[object, Comparison]:
        return _comparisons.setdefault(self.workspace, {})

    def _aim(self, patch: Patch, reference: Patch) -> Aim:
        programs = map(self.callee.excerpt, (patch, reference))
        constants = [c for p in programs for c in constants_of(p.code, language_named(p.language))]
        thorough, entry = self.task.thorough, self.callee.signature
        return Aim(
            constants=list({repr(value): value for value in constants}.values()),
            lines=self.target_lines(patch).reachable,
            rounds=_ROUNDS_IF_THOROUGH if thorough else _ROUNDS,
            seconds=Aim.seconds * (10 if thorough else 1),
            seconds_a_call=_PROCESS_SECONDS if entry and entry.kind == "program" else 0,
            seed=self.task.seed,
        )


def _may_not_be_meant(pair: Pair) -> str:
    return pair.doubt and f"The input may lie outside what you meant: {pair.doubt}."
