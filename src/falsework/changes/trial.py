"""Compare both versions on scripts for the sake of one change, and keep what that shows."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import cast

from falsework.changes.find import Change, Mark
from falsework.changes.observation import (
    UNREADABLE,
    Contrast,
    Observation,
    contrasts,
    is_comparable,
    longest,
)
from falsework.changes.scripts import Call, Script
from falsework.changes.shrink import simpler_scripts, size
from falsework.changes.sides import Focus, Sides
from falsework.changes.wording import describe
from falsework.core.attempt import Suggestions
from falsework.core.behaviour import Behaviour
from falsework.core.diff_result import Difference
from falsework.core.patch import Patch, Symbol
from falsework.core.values import Args, Value
from falsework.guest.project.facts import FUNCTION
from falsework.verify.compare import compare
from falsework.verify.comparison import Comparison, Policy
from falsework.workspace.answers import Match
from falsework.workspace.project.copy import Overlay
from falsework.workspace.protocol import Inputs

_REPEATS = 3
_REPEATS_FOR_ORDER = 12
"""Two members of a set come in the same order in half of all interpreters."""
_REPEAT_CPU = 1.5
_MOST_UNSTEADY = 4
_SOURCES = ("test", "docstring", "model", "signature", "guess")


@dataclass(frozen=True)
class Run:
    script: Script
    old: Observation
    new: Observation

    def hits(self, mark: Mark) -> bool:
        observation = self.old if mark.side == "old" else self.new
        return not mark.lines.isdisjoint(observation.lines_by_path.get(mark.definition.path, ()))

    def reaches(self, change: Change) -> bool:
        """Whether it ran a changed line, or named a changed class or constant."""
        if any(map(self.hits, (*change.marks, *change.replaced))):
            return True
        definition = change.definition
        names = {
            definition.short_name,
            *([definition.owner.short_name] if definition.owner else []),
        }
        is_value = definition.kind in ("class", "constant")
        return is_value and not names.isdisjoint(self.script.words)


@dataclass
class Evidence:
    """What the scripts have shown of one change so far."""

    agreed: int = 0
    answers: set[int] = field(default_factory=set)
    dropped: int = 0
    longest: int = 0
    hit: set[Mark] = field(default_factory=set)
    difference: Difference | None = None
    shared_with: Sequence[Change] = ()
    """The other changes that the differing call runs."""
    private: Contrast | None = None
    """Private state that the versions leave differently."""
    unsteady: bool = False
    """Something differed that also varies from run to run, and it may hide a true difference."""
    noise: set[str] = field(default_factory=set)
    failure: str = ""
    """An exception that made a script useless."""


class Trial:
    """A workspace and its one callee, as `compare` sees them. An input is a script alone."""

    def __init__(
        self,
        sides: Sides,
        change: Change,
        others: Sequence[Change],
        focus: tuple[Focus, Focus],
        reverted: Overlay | None,
        known_error: str,
    ) -> None:
        """`focus` is for the old and the new version. `reverted` is the new one without `change`.

        Scripts on which the old version raises `known_error` do not count.
        """
        self.evidence = Evidence()
        self.cpu = 0.0
        self._sides, self._change, self._others = sides, change, others
        self._focus, self._reverted = focus, reverted
        self._known_error = known_error
        self._runs: dict[str, Run] = {}
        self._excused: set[str] = set()
        self._unsteady = 0
        self._varying_calls: set[str] = set()
        """The functions, such as `hash`, whose answers vary, and that scripts call on the way."""
        self._trusts_hangs = True

    def knows(self, script: Script) -> bool:
        return script.code in self._runs

    async def attempt(self, scripts: Sequence[Script]) -> list[Run]:
        """Compare the versions on these scripts, add to the evidence, and return the runs."""
        runs = sorted(await self._run(scripts), key=_preference)
        await self._excuse([run for run in runs if self.contrasts(run)])
        batch = [(run.script,) for run in runs]
        comparison = await self._compare(batch)
        while comparison.difference and self._unsteady < _MOST_UNSTEADY:
            (script,) = comparison.difference.args
            noise = len(self.evidence.noise)
            if await self._settle(self._runs[script.code]):
                break
            if noise == len(self.evidence.noise):
                batch.remove((script,))
            comparison = await self._compare(batch)
        if not (self.evidence.difference or self.evidence.private):
            comparison = await self._without_private_noise(runs, comparison)
        self._count(runs, comparison)
        return runs

    async def _without_private_noise(self, runs: Sequence[Run], first: Comparison) -> Comparison:
        """Compare again without private state that varies on both sides, such as an inode."""
        hiding = (run for run in runs if self.contrasts(run) and self._judge(run) == "undecided")
        known = len(self.evidence.noise)
        for run in islice(hiding, _MOST_UNSTEADY):
            old, new = _varying_places(run, await self._repeated(run, seed=1))
            self.evidence.noise |= (
                {c.place for c in self.contrasts(run) if c.is_private} & old & new
            )
            if self.contrasts(run):
                break
        if known == len(self.evidence.noise):
            return first
        batch = [(run.script,) for run in runs if self._judge(run) == "same"]
        return replace(await self._compare(batch), difference=first.difference)

    def callee(self, symbol: Symbol) -> "Trial":
        return self

    async def inputs(self, suggestions: Suggestions) -> Inputs:
        return Inputs(smaller=lambda args: [(script,) for script in simpler_scripts(args[0])])

    async def call(
        self, patch: Patch, inputs: Sequence[Args], *, cpu: float, cover: bool, max_timeouts: int
    ) -> list[Behaviour]:
        """Both versions run at once, so the second call for the same inputs costs nothing."""
        scripts = [script for (script,) in inputs]
        is_old = patch is self._sides.old.patch
        if is_old:
            await self._run(scripts)
        runs = (self._runs.get(script.code) for script in scripts)
        unrun = Observation("time-limit")
        return [unrun if run is None else run.old if is_old else run.new for run in runs]

    async def match(self, args: Args, expected: Value, actual: Value) -> Match:
        return "same" if expected == actual else "different"

    async def _compare(self, batch: Sequence[Args], like: Run | None = None) -> Comparison:
        """With `like`, the difference is shrunk, and must end on each side as that run does."""

        async def judge(args: Args, old: Behaviour, new: Behaviour) -> Match:
            run = Run(args[0], cast(Observation, old), cast(Observation, new))
            return "undecided" if like and _endings(run) != _endings(like) else self._judge(run)

        policy = Policy(batches=[batch], exceptions=True, judge=judge, shrink=like is not None)
        symbol = Symbol(self._change.path, self._change.name)
        return await compare(self, self._sides.old.patch, self._sides.new.patch, symbol, policy)

    def _judge(self, run: Run) -> Match:
        if not self._counts(run):
            return "undecided"
        found = self.contrasts(run)
        if found and run.script.code not in self._excused:
            return "undecided" if all(contrast.is_private for contrast in found) else "different"
        # A function that was returned and never called has shown nothing.
        is_opaque = run.new.facts.get(run.script.steps[-1].variable) == FUNCTION
        return "undecided" if is_opaque or run.old.exhausted or run.new.exhausted else "same"

    def _counts(self, run: Run) -> bool:
        """Whether a run bears on the change. One that runs no known line may, if none is known."""
        hangs = "time" in (run.old.exhausted, run.new.exhausted)
        if not is_comparable(run.script, run.old, run.new) or (hangs and not self._trusts_hangs):
            return False
        if self._known_error and run.old.exception == self._known_error:
            return False
        if self._change.marks or any(map(run.reaches, self._others)):
            return run.reaches(self._change)
        return run.reaches(self._change) or bool(contrasts(run.script, run.old, run.new))

    def contrasts(self, run: Run) -> list[Contrast]:
        """Return in what the versions differ on a run, if it bears on the change."""
        if not self._counts(run):
            return []
        found = contrasts(run.script, run.old, run.new, self.evidence.noise)
        if not (found and self._varying_calls):
            return found
        calls = _calls_on_the_way(run.script, self._change)
        return [each for each in found if calls.get(each.subject) not in self._varying_calls]

    async def _run(self, scripts: Sequence[Script]) -> list[Run]:
        fresh = list({s.code: s for s in scripts if s.code not in self._runs}.values())
        runs = await self._both(fresh)
        self._runs |= {run.script.code: run for run in runs}
        self.cpu += max(sum(run.old.cpu for run in runs), sum(run.new.cpu for run in runs))
        return runs

    async def _both(self, scripts: Sequence[Script], **more: object) -> list[Run]:
        sides, (old_focus, new_focus) = self._sides, self._focus
        old, new = await asyncio.gather(
            sides.run(sides.old, scripts, old_focus, None, **more),
            sides.run(sides.new, scripts, new_focus, None, **more),
        )
        return [Run(*row) for row in zip(scripts, old, new, strict=False)]

    async def _excuse(self, differing: Sequence[Run]) -> None:
        """Excuse the runs that other changes explain: undoing this one does not alter them."""
        name = self._change.definition.short_name
        shared = [
            run
            for run in differing
            if any(map(run.reaches, self._others)) and all(c.name != name for c in run.script.calls)
        ]
        if self._reverted is None or not shared:
            return
        scripts, focus = [run.script for run in shared], replace(self._focus[1], traced={})
        undone = await self._sides.run(self._sides.new, scripts, focus, self._reverted)
        for run, without in zip(shared, undone, strict=False):
            found = contrasts(run.script, without, run.new, self.evidence.noise)
            shows = not all(contrast.is_private for contrast in self.contrasts(run))
            if not found or (shows and all(contrast.is_private for contrast in found)):
                self._excused.add(run.script.code)

    async def _settle(self, run: Run) -> bool:
        """Shrink a difference, and accept it if it is the same in several fresh interpreters."""
        shows_in_test = run.script.origin.source == "test" and not run.script.origin.varied
        shrunk = (await self._compare([(run.script,)], like=run)).difference
        run = self._runs[shrunk.args[0].code] if shrunk else run
        found = [contrast for contrast in self.contrasts(run) if not contrast.is_private]
        steady, varying = found, (set[str](), set[str]())
        most = _REPEATS_FOR_ORDER if any(contrast.is_order for contrast in found) else _REPEATS
        is_exhausted = run.old.exhausted or run.new.exhausted
        for seed in range(1, 2 if is_exhausted else 1 + most):
            again = await self._repeated(run, seed)
            repeated = contrasts(run.script, again.old, again.new, self.evidence.noise)
            steady = [contrast for contrast in steady if contrast in repeated]
            for places, more in zip(varying, _varying_places(run, again), strict=True):
                places |= more
            if not steady and {contrast.place for contrast in found} <= varying[0] & varying[1]:
                break
        if steady:
            difference = describe(run.script, steady[0], again.old, again.new)
            self.evidence.difference = replace(difference, shows_in_test=shows_in_test)
            self.evidence.shared_with = [other for other in self._others if run.reaches(other)]
        elif "time" in (run.old.exhausted, run.new.exhausted):
            self._trusts_hangs = False  # it was only slow
        else:
            self._note_noise(run, *varying)
        return bool(steady)

    async def _repeated(self, run: Run, seed: int) -> Run:
        """Run a script again, in fresh interpreters."""
        repeats = await self._both([run.script], fresh=True, seed=seed, cpu=_REPEAT_CPU)
        return repeats[0] if repeats else Run(run.script, UNREADABLE, UNREADABLE)

    def _note_noise(self, run: Run, old: set[str], new: set[str]) -> None:
        """Leave out the parts of a result in which each version differs from itself."""
        self._unsteady += 1
        varying = [contrast for contrast in self.contrasts(run) if contrast.place in old & new]
        self.evidence.noise |= {contrast.place for contrast in varying if contrast.is_part}
        calls = _calls_on_the_way(run.script, self._change)
        self._varying_calls |= {calls[c.subject] for c in varying if c.subject in calls}
        # If neither varies, the difference came from what earlier scripts left in the process.
        self.evidence.unsteady |= bool(self.contrasts(run)) and bool(old or new)

    def _count(self, runs: Sequence[Run], comparison: Comparison) -> None:
        evidence = self.evidence
        agreed = {pair.args[0] for pair in comparison.agreed}
        evidence.unsteady |= comparison.difference is not None and not evidence.difference
        for run in (run for run in runs if run.reaches(self._change)):
            if run.script in agreed and not run.new.is_accident:
                evidence.agreed += 1
                answer = (run.new.error, run.new.printed, *run.new.facts.values())
                evidence.answers.add(hash(answer))
                evidence.longest = max(evidence.longest, longest(run.script))
                evidence.hit.update(filter(run.hits, self._change.marks))
            elif self._judge(run) != "different":
                evidence.dropped += 1
                hidden = (contrast for contrast in self.contrasts(run) if contrast.is_private)
                evidence.private = evidence.private or next(hidden, None)
        evidence.failure = evidence.failure or next((run.new.error for run in runs), "")


def _varying_places(run: Run, again: Run) -> list[set[str]]:
    """Return where the old version differs from itself, and where the new one does."""
    pairs = ((run.old, again.old), (run.new, again.new))
    return [{contrast.place for contrast in contrasts(run.script, *pair)} for pair in pairs]


def _calls_on_the_way(script: Script, change: Change) -> dict[str, str]:
    """Return, by variable, the name of each call other than those of the last step's function.

    A hash is never what a script is about, unless the change is to `__hash__`.
    """
    names = {
        step.variable: step.value.name for step in script.steps if isinstance(step.value, Call)
    }
    last = names.get(script.steps[-1].variable)
    if last in ("hash", "__hash__") and change.definition.short_name != "__hash__":
        return names
    return {variable: name for variable, name in names.items() if name != last}


def _endings(run: Run) -> list[tuple[str, str]]:
    return [(side.ending, side.exception) for side in (run.old, run.new)]


def _preference(run: Run) -> tuple[object, ...]:
    """Inputs that the project surely could pass come first, then those that crash nothing."""
    origin = run.script.origin
    crashes = run.old.is_accident + run.new.is_accident
    return origin.doubtful, origin.varied, crashes, _SOURCES.index(origin.source), size(run.script)
