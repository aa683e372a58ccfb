"""Build a problem's tests: draw many inputs, run the solution, and keep a varied choice."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from random import Random

from falsework.bench.judge.problems import Problem
from falsework.bench.judge.suites import SuiteError, Test, Tiers
from falsework.core.values import Args, Value, show
from falsework.inputs import Domain
from falsework.inputs.arguments import NODES
from falsework.languages import Conditions
from falsework.sandbox import Sandbox

_WHOLE_DOMAIN = 400
_CORNERS = 25
_BY_ANSWER, _BY_PATH = 90, 30
_ROUNDS = 2
_SMALL_CPU, _LARGE_CPU = 0.2, 2.0
"""An input on which the solution itself is this slow is beyond what LeetCode tests."""


@dataclass(frozen=True)
class _Budget:
    by_chance: int
    """Small tests that are kept for no reason."""
    large: tuple[tuple[int, int], ...]
    """The most items in an argument, and how many such inputs."""
    overflows: bool
    """Then inputs of the greatest size are also needed with the greatest values, and alike ones."""
    parts: int
    """Rows and calls that may be drawn for one size of large input."""
    nodes: int
    """In the largest list or tree."""
    cpu: float
    """Once the solution has spent this on a batch of drawn inputs, the rest are left out."""


_INTERPRETED = _Budget(
    by_chance=40,
    large=((100, 10), (1000, 4), (10_000, 2), (100_000, 1)),
    overflows=False,
    parts=150_000,
    nodes=100_000,
    cpu=math.inf,
)
_COMPILED = _Budget(
    by_chance=130,
    large=((100, 18), (1000, 5), (10_000, 1), (100_000, 3)),
    overflows=True,
    parts=30_000,
    nodes=10_000,
    cpu=0.4,
)
"""With no line coverage to choose by, more tests are kept. Sanitizers make a few solutions slow on
every input, and making and sending rows and nodes costs far more than running on them."""


@dataclass(frozen=True)
class _SolutionRun:
    test: Test
    lines: frozenset[int]


class _Builder:
    def __init__(self, problem: Problem, sandbox: Sandbox, seed: int) -> None:
        self.problem, self.sandbox = problem, sandbox
        self.rng = Random(f"{problem.item.slug} {seed}")
        self.examples = [case.args for case in problem.spec.examples]
        self.domain = Domain(problem.entry, problem.spec.constraints, self.examples)
        self.budget = _COMPILED if problem.caller else _INTERPRETED
        self.failed: list[Args] = []
        self.tried = {hash(repr(args)) for args in self.examples}

    def seed(self) -> int:
        return self.rng.getrandbits(32)

    def example_tests(self) -> list[Test]:
        problem, cases = self.problem, self.problem.spec.examples
        trials = self.run(self.examples, Conditions(_LARGE_CPU), math.inf)
        for case, trial in zip(cases, trials, strict=True):
            if trial is None or not problem.is_right(case.args, case.expected, trial.test.expected):
                raise SuiteError(f"The solution of {problem.item.slug} fails its {case.name}.")
        return [trial.test for trial in trials if trial]

    def small_tests(self) -> list[Test]:
        conditions, cpu = Conditions(_SMALL_CPU, cover=True), self.budget.cpu
        if whole := self.domain.whole(_WHOLE_DOMAIN):
            trials = self.trials(whole, Conditions(_LARGE_CPU), math.inf)
            self.require_answers(trials)
            return [trial.test for trial in trials]
        batches = [self.domain.sample(300, self.seed()), self.domain.sample(60, self.seed(), 30)]
        batches.append(self.ruled(1 + turn % 12 for turn in range(200)))
        trials = [trial for batch in batches for trial in self.trials(batch, conditions, cpu)]
        self.require_answers(trials)
        # Random inputs mostly get the same dull answer; the neighbours of the exceptions do not.
        for _ in range(_ROUNDS):
            parents = _in_turn(trials, _rough_answer, 20) + _in_turn(trials, _path, 10)
            inputs = [trial.test.args for trial in parents] + self.examples
            trials += self.trials(self.domain.variants(inputs, 120, self.seed()), conditions, cpu)
        corners, rest = trials[:_CORNERS], trials[_CORNERS:]
        self.rng.shuffle(rest)
        chosen = corners + _in_turn(rest, _rough_answer, _BY_ANSWER)
        chosen += _in_turn(rest[::-1], _path, _BY_PATH)
        chosen += rest[len(rest) // 2 :][: self.budget.by_chance]
        tests = {id(trial): trial.test for trial in chosen}.values()
        return sorted(tests, key=lambda test: len(repr(test.args)))

    def require_answers(self, trials: Sequence[_SolutionRun]) -> None:
        if len(self.failed) > len(trials):
            raise SuiteError(
                f"The solution of {self.problem.item.slug} fails on most generated inputs, such "
                f"as {show(self.failed[0], 80)}. The problem needs a rule."
            )

    def large_tests(self) -> list[Test]:
        tests: list[Test] = []
        largest = 0
        linked = any(each.type.kind in NODES for each in self.problem.entry.parameters)
        for most, count in self.budget.large:
            cells = min(most, self.budget.nodes) if linked else most
            drawn = self.domain.large(count, self.seed(), cells, self.budget.parts)
            inputs = drawn + self.ruled([cells] * (1 + count // 3))
            size = max((len(repr(args)) for args in inputs), default=0)
            if cells > 1000 and size < 1.5 * largest and not self.budget.overflows:
                break  # the stated limits were reached already
            trials = self.trials(inputs, Conditions(_LARGE_CPU), self.budget.cpu, patient=False)
            tests += (trial.test for trial in trials)
            largest = size
        return tests

    def ruled(self, sizes: Iterable[int]) -> list[Args]:
        draw = self.problem.rule.draw
        inputs = [draw(self.rng, size) for size in sizes] if draw else []
        return list(filter(self.domain.valid, inputs))

    def trials(
        self, inputs: Sequence[Args], conditions: Conditions, cpu: float, patient: bool = True
    ) -> list[_SolutionRun]:
        """The new and valid ones of these inputs, as far as the solution answers them."""
        rule, fresh = self.problem.rule, []
        if mend := rule.mend:
            inputs = list(filter(self.domain.valid, (mend(*args) for args in inputs)))
        for args in inputs:
            if (key := hash(repr(args))) not in self.tried and rule.valid(*args):
                self.tried.add(key)
                fresh.append(args)
        ran = self.run(fresh, conditions, cpu, patient) if fresh else []
        self.failed += (args for args, trial in zip(fresh, ran, strict=False) if trial is None)
        return [trial for trial in ran if trial and rule.admits(trial.test.expected)]

    def run(
        self, inputs: Sequence[Args], conditions: Conditions, cpu: float, patient: bool = True
    ) -> list[_SolutionRun | None]:
        problem = self.problem
        trials: list[_SolutionRun | None] = []
        outcomes = problem.solve(self.sandbox, inputs, conditions)
        for args, outcome in zip(inputs, outcomes, strict=True):
            if cpu < 0 or (outcome.ending == "time-limit" and not patient):
                outcomes.close()
                break
            cpu -= _SMALL_CPU if outcome.ending == "time-limit" else outcome.cpu
            answer = self.typed(problem.answer(outcome))
            # LeetCode accepted the solution, so it has no test on which the solution fails.
            if not outcome.returned or (
                problem.erratum
                and not problem.is_right(args, problem.erratum.answer(*args), answer)
            ):
                trials.append(None)
            else:
                trials.append(_SolutionRun(Test(args, answer, outcome.cpu), outcome.lines))
        return trials

    def typed(self, answer: Value) -> Value:
        """In the examples' types: a solution may say 0 for false, or 1 for 1.0."""
        shown = [case.expected for case in self.problem.spec.examples]
        model = next(filter(None, shown), shown[0] if shown else None)
        return [] if answer is None and isinstance(model, list) else _like(answer, model)


def _like(answer: Value, model: Value) -> Value:
    if isinstance(model, bool) or (isinstance(model, float) and isinstance(answer, int)):
        return type(model)(answer)
    if isinstance(answer, list | tuple | set | frozenset):
        items = sorted(answer) if isinstance(answer, set | frozenset) else list(answer)
        uniform = isinstance(model, list) and len(set(map(type, model))) == 1
        inner = model[0] if uniform else None
        return items if type(inner) in (int, str) else [_like(item, inner) for item in items]
    return answer


def _path(trial: _SolutionRun) -> Hashable:
    return trial.lines


def _rough_answer(trial: _SolutionRun) -> Hashable:
    """Small numbers by value, other numbers by magnitude, and sequences by length."""
    answer = trial.test.expected
    if isinstance(answer, list | str):
        return len(answer)
    if isinstance(answer, int | float) and abs(answer) > 8:
        return "about", int(answer).bit_length(), answer < 0
    return repr(answer)


def _in_turn(
    trials: Sequence[_SolutionRun], key: Callable[[_SolutionRun], Hashable], count: int
) -> list[_SolutionRun]:
    """One of each kind, the rarest kind first, then a second of each, and so on."""
    kinds = defaultdict(list)
    for trial in trials:
        kinds[key(trial)].append(trial)
    rows = zip_longest(*sorted(kinds.values(), key=len))
    return list(islice(filter(None, chain.from_iterable(rows)), count))


def build_tests(problem: Problem, sandbox: Sandbox, seed: int) -> Tiers:
    builder = _Builder(problem, sandbox, seed)
    return builder.example_tests() + builder.small_tests(), builder.large_tests()
