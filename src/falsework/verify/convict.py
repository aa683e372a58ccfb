"""Find inputs that show a program to be wrong, where it fails none of the user's tests."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from falsework.core.attempt import Suggestions
from falsework.core.behaviour import Behaviour
from falsework.core.patch import Patch, Symbol
from falsework.core.result import Counterexample
from falsework.core.values import Args
from falsework.languages import language_named
from falsework.languages.reach import skeleton
from falsework.verify.compare import Comparison, Pair, Policy, batches_of, compare, shrink
from falsework.workspace.counterexamples import from_outcome, show_call
from falsework.workspace.protocol import Callee, Workspace

_DELIBERATE = frozenset({"raise", "assert", "throw"})


@dataclass(frozen=True)
class Examiner:
    """Runs versions of one function against references, and words nothing."""

    workspace: Workspace
    symbol: Symbol
    suggestions: Suggestions = Suggestions()

    @property
    def callee(self) -> Callee:
        return self.workspace.callee(self.symbol)

    async def against(self, patch: Patch, reference: Patch, *witnesses: Patch) -> Comparison:
        """Compare with a reference. A difference counts only where the witnesses side with that."""
        policy = Policy(self.suggestions, witnesses=witnesses)
        return await compare(self.workspace, reference, patch, self.symbol, policy)

    async def dispute(self, patch: Patch, *others: Patch) -> Counterexample | None:
        """Return a small input on which all the others give one answer, and `patch` does not."""
        return self.counterexample((await self.against(patch, *others)).difference)

    async def conviction(self, patch: Patch, references: Sequence[Patch]) -> Counterexample | None:
        """Return what convicts without the user's word for it: two distinct programs that agree
        against the patch, or a crash on an input that is surely valid."""
        for pair in combinations(references, 2):
            if self.distinct(*pair) and (found := await self.dispute(patch, *pair)):
                return found
        trusted = (await self.callee.inputs(self.suggestions)).trusted
        return await self.crash(patch) if trusted else None

    async def crash(self, patch: Patch) -> Counterexample | None:
        """Return a small input on which the program fails without meaning to."""
        callee = self.callee
        inputs = await callee.inputs(self.suggestions)
        rows = dict(enumerate(callee.program(patch).code.split("\n"), 1))

        def unmeant(outcome: Behaviour) -> bool:
            words = rows.get(outcome.line or 0, "").replace("(", " ").split()
            return outcome.ending in ("raised", "crashed") and _DELIBERATE.isdisjoint(words)

        async def search(batch: Sequence[Args]) -> Pair | None:
            batch = list(filter(inputs.typical, batch))
            outcomes = await callee.call(patch, batch, cpu=inputs.reference_cpu, max_timeouts=3)
            pairs = (Pair(args, o, o) for args, o in zip(batch, outcomes, strict=False))
            return next((pair for pair in pairs if unmeant(pair.new)), None)

        async for batch in batches_of(inputs, large=False):
            if found := await search(batch):
                found = await shrink(found, inputs, search)
                return from_outcome(callee.signature, found.args, found.new)
        return None

    def distinct(self, one: Patch, other: Patch) -> bool:
        """Return whether two versions differ in more than names and layout."""
        first, second = (
            skeleton(program.code, language_named(program.language), self.callee.signature)
            for program in map(self.callee.excerpt, (one, other))
        )
        return first != second

    def counterexample(self, pair: Pair | None, *, slow: bool = False) -> Counterexample | None:
        """Return a pair as a failure of its new side, with the old side as the reference."""
        if pair is None:
            return None
        entry, expected, actual = self.callee.signature, pair.old, pair.new
        if not slow and actual.ending != "time-limit":
            return from_outcome(entry, pair.args, actual, expected.value, "the reference")
        stopped = f"was stopped after {max(actual.cpu, Policy.least_cpu):.0f}"
        took = f"took {actual.cpu:.1f}" if actual.returned else stopped
        return Counterexample(
            "too-slow",
            source="the reference",
            call=show_call(entry, pair.args),
            args=pair.args,
            expected=expected.value,
            error=f"it {took} s of CPU, far slower than the reference's {expected.cpu:.3f} s",
        )
