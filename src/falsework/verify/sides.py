"""Run the two sides of a comparison on one batch after another, and keep the tally."""

import math
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

from falsework.core.behaviour import Behaviour
from falsework.core.patch import Patch
from falsework.core.result import Aspect
from falsework.core.values import Args, show
from falsework.verify.behaviour import Habits, same_effect, seen
from falsework.verify.comparison import Comparable, Comparison, Pair, Policy
from falsework.verify.pace import Pace
from falsework.workspace.answers import Match
from falsework.workspace.protocol import Inputs

_NOTICEABLE, _FAR_SLOWER = 0.5, 30
_UNREACHED = Behaviour("time-limit")
_LARGE_CPU = 1.0
"""The least seconds that the old version gets for an input of the largest size."""
_OBSERVED = 3
"""A call whose lines are recorded is given about this many times the time that is asked for."""
_IN_TURN = 24
_SHRINK_ROUNDS = 60
_SHRINK_BATCH, _SHRINK_BATCH_IF_LONG = 40, 6
_LONG_INPUT = 300


class Sides:
    """The two versions, and the tally of what they have done."""

    def __init__(
        self, callee: Comparable, old: Patch, new: Patch, policy: Policy, inputs: Inputs
    ) -> None:
        self._callee, self._old, self._new = callee, old, new
        self._policy, self._inputs, self._habits = policy, inputs, Habits()
        self._agreed: list[Pair] = []
        self._undecided = self._dropped = 0
        self._refused: Args | None = None
        self._outsized: Pair | None = None
        self.difference: Pair | None = None
        self.pace = Pace(policy.aim.seconds, policy.aim.seconds_a_call)

    @property
    def is_settled(self) -> bool:
        return self.difference is not None and not self.difference.doubt

    def comparison(self) -> Comparison:
        aspects: list[Aspect] = ["exception", *self._habits.effects_that_count(self._policy.rules)]
        if "arguments" in aspects and not self._habits.changes_arguments:
            aspects.remove("arguments")  # they differ from input to input, and answer nothing
        answers = {show([seen(pair.old, each) for each in aspects]) for pair in self._agreed}
        compared = len(self._agreed) + self._undecided
        return Comparison(
            agreed=tuple(self._agreed),
            undecided=self._undecided,
            dropped=self._dropped,
            whole=self._inputs.whole and compared == len(self._inputs.usual),
            distinct_answers=len(answers),
            difference=self.difference,
            slow=self._outsized or next(filter(_lags, self._agreed), None),
            refused=self._refused,
        )

    async def add(self, batch: Sequence[Args], *, large: bool = False) -> list[Pair]:
        """Compare on a batch, and return the pairs that were run."""
        pairs = await self._pairs(batch, large=large)
        self._dropped += len(batch) - len(pairs)
        await self._tally(pairs, large=large)
        return pairs

    async def add_outsized(self) -> None:
        """Count an input that was too large for the new version, if its size is asked for."""
        if self._outsized and self._inputs.states_largest:
            await self._tally([self._outsized], large=True)

    async def _tally(self, pairs: Sequence[Pair], *, large: bool) -> None:
        differing = []
        for pair in pairs:
            match, pair = await self._judged(pair)
            self._agreed += [pair] if match == "same" else []
            self._undecided += match == "undecided"
            differing += [pair] if match == "different" else []
        inputs = [pair.args for pair in differing]
        witnesses = self._policy.witnesses if differing else ()
        testimonies = [await self._as_old(witness, inputs, large) for witness in witnesses]
        for at, pair in enumerate(differing):
            if not self.is_settled and await self._witnessed(pair, testimonies, at):
                doubt = self._doubt(pair)
                if self.difference is None or not doubt:
                    self.difference = replace(pair, doubt=doubt)

    def _doubt(self, pair: Pair) -> str:
        """Return why the user may not have meant the input on which the versions differ."""
        inputs = self._inputs
        turned_down = pair.old.returned and self._policy.rules.turns_down(pair.new)
        if turned_down and not (inputs.trusted and inputs.typical(pair.args)):
            return inputs.doubt(pair.args) or "the program is written not to take it"
        return inputs.doubt(pair.args)

    async def add_in_turn(
        self, call: Callable[[Patch, Sequence[Args]], Awaitable[list[Behaviour]]]
    ) -> None:
        """Look for a difference that shows only after other calls."""
        sure = [pair for pair in self._agreed if not self._inputs.doubt(pair.args)]
        alone = [pair for pair in sure[:: 1 + len(sure) // _IN_TURN] if pair.old.returned] * 2
        calls = [pair.args for pair in alone]
        for at, (pair, later) in enumerate(zip(alone, await call(self._new, calls), strict=False)):
            if later.ending == "time-limit":
                return
            if (await self._judged(replace(pair, new=later)))[0] != "different":
                continue
            for earlier in ([pair.args], calls[max(at - 1, 0) : at], calls[:at]):
                if found := await self._after(call, earlier, pair.args):
                    self.difference = found
                    break
            return

    async def shrink(self) -> None:
        """Move to a smaller input that differs, for as long as there is one."""
        for _ in range(_SHRINK_ROUNDS):
            found = self.difference
            if found is None or found.new.ending == "time-limit":  # each try costs the whole limit
                return
            long = len(show(found.args, None)) > _LONG_INPUT
            size = _SHRINK_BATCH_IF_LONG if long else _SHRINK_BATCH
            trial = Sides(self._callee, self._old, self._new, self._policy, self._inputs)
            trial._habits = self._habits
            await trial.add(list(islice(self._inputs.smaller(found.args), size)))
            smaller = trial.difference
            if (
                not smaller
                or smaller.new.ending == "time-limit"
                or (smaller.doubt and not found.doubt)
            ):
                return
            self.difference = smaller

    async def _after(
        self,
        call: Callable[[Patch, Sequence[Args]], Awaitable[list[Behaviour]]],
        earlier: Sequence[Args],
        args: Args,
    ) -> Pair | None:
        """Return the difference on an input that follows other calls, if there is one."""
        versions = (self._new, self._old, *self._policy.witnesses)
        runs = [await call(version, [*earlier, args]) for version in versions]
        if not earlier or any(len(run) <= len(earlier) for run in runs) or not runs[1][-1].returned:
            return None
        new, old, *testimony = (run[-1] for run in runs)
        match, pair = await self._judged(Pair(args, old, new, earlier=tuple(earlier)))
        sided = [(await self._judged(replace(pair, new=each)))[0] == "same" for each in testimony]
        return pair if match == "different" and all(sided) else None

    async def _pairs(self, batch: Sequence[Args], *, large: bool) -> list[Pair]:
        """Run the old version, then the new one on the inputs that the old one answered."""
        policy = self._policy
        olds = [
            (batch[at], old) for at, old in (await self._as_old(self._old, batch, large)).items()
        ]
        for args, old in olds:
            self._habits.note(args, old)
        if policy.alone:
            return [Pair(args, old, old) for args, old in olds]
        answered = []
        for args, old in olds:
            if old.returned or (policy.exceptions and policy.rules.counts(old)):
                answered.append((args, old))
            elif self._refused is None and policy.rules.is_refusal(old):
                self._refused = None if self._inputs.doubt(args) else args
        times = [old.cpu for _, old in answered] or [0]
        # A run ends after ten times its limit in all, so the sum counts too.
        needed = policy.slack * max(*times, sum(times) / 10)
        cover = policy.cover and not large
        least = policy.least_cpu / (_OBSERVED if cover else 1)
        call = partial(
            self._callee.call,
            self._new,
            cpu=max(least, math.ceil(10 * needed) / 10),
            cover=cover,
            max_timeouts=1,
        )
        inputs = [args for args, _ in answered]
        if self._is_paced(large):
            return self._in_good_time(
                answered, await self.pace.run("new", call, inputs, must_finish=True)
            )
        news = await call(inputs)
        self.pace.spent += sum(new.cpu for new in news)
        news = [*news, *[_UNREACHED] * (len(answered) - len(news))]
        return [Pair(args, old, new) for (args, old), new in zip(answered, news, strict=True)]

    def _in_good_time(
        self, answered: Sequence[tuple[Args, Behaviour]], news: dict[int, Behaviour]
    ) -> list[Pair]:
        """Return the pairs, less those that are merely too large for the new version."""
        pairs = []
        for at, (args, old) in enumerate(answered):
            pair = Pair(args, old, news.get(at, _UNREACHED))
            if pair.new.ending not in ("time-limit", "memory-limit") or not self.pace.is_too_much(
                args
            ):
                pairs.append(pair)
            elif at in news:
                self._outsized = self._outsized or pair
        return pairs

    async def _as_old(
        self, patch: Patch, batch: Sequence[Args], large: bool
    ) -> dict[int, Behaviour]:
        """Return by position what a version does within the old version's limits."""
        cpu = max(self._policy.old_cpu or self._inputs.reference_cpu, _LARGE_CPU * large)
        cover = self._policy.cover and bool(self._policy.aim.rounds) and not large
        call = partial(self._callee.call, patch, cpu=cpu, cover=cover, max_timeouts=1)
        if self._is_paced(large):
            return await self.pace.run(patch, call, batch)
        return dict(enumerate(await call(batch, max_timeouts=1 if large else 3)))

    def _is_paced(self, large: bool) -> bool:
        """Return whether inputs may be passed over. Those of the caller's choice never are."""
        return not large and self._policy.batches is None and not self._inputs.whole

    async def _judged(self, pair: Pair) -> tuple[Match, Pair]:
        """Return whether the two sides did the same, and the pair with the aspect that differs."""
        old, new, rules = pair.old, pair.new, self._policy.rules
        if new is _UNREACHED:
            return "undecided", pair
        if self._policy.judge:
            return await self._policy.judge(pair.args, old, new), pair
        if not old.returned:
            same = rules.same_exception(old, new)
            return "same" if same else "different", replace(pair, aspect="exception")
        if not new.returned:
            return "different", pair
        match = await self._callee.match(pair.args, old.value, new.value)
        for aspect in self._habits.effects_that_count(rules) if match != "different" else ():
            if not same_effect(old, new, aspect):
                return "different", replace(pair, aspect=aspect)
        return match, pair

    async def _witnessed(
        self, pair: Pair, testimonies: Sequence[dict[int, Behaviour]], at: int
    ) -> bool:
        """Return whether every witness did as the old version did, on the input at a position."""
        for testimony in testimonies:
            if (await self._judged(replace(pair, new=testimony.get(at, _UNREACHED))))[0] != "same":
                return False
        return True


def _lags(pair: Pair) -> bool:
    return pair.new.returned and pair.new.cpu > max(_NOTICEABLE, _FAR_SLOWER * pair.old.cpu)
