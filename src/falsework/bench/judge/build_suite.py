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
    """How many tests of each size a language's suites get."""

    by_chance: int
    """How many small tests are kept at random, beside those with a rare answer or path."""
    large: tuple[tuple[int, int], ...]
    """The most items in an argument, and how many such inputs."""
    overflows: bool
    """Integers can overflow, so more inputs of the greatest size are drawn once it is reached."""
    parts: int
    """Rows and calls that may be drawn for one size of large input."""
    nodes: int
    """The most nodes in a linked list or a tree."""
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
    """A test that the solution answered, and the lines that it ran."""

    test: Test
    lines: frozenset[int]


class _Builder:
    """Draws one problem's inputs from one seed, and turns them into tests."""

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
        """Return the examples as tests. Raise `SuiteError` if the solution fails one."""
        problem, cases = self.problem, self.problem.spec.examples
        runs = self.run_solution(self.examples, Conditions(_LARGE_CPU), math.inf)
        for case, run in zip(cases, runs, strict=True):
            if run is None or not problem.is_right(case.args, case.expected, run.test.expected):
                raise SuiteError(f"The solution of {problem.item.slug} fails its {case.name}.")
        return [run.test for run in runs if run]

    def small_tests(self) -> list[Test]:
        """Return the whole domain if it is small, or else a varied choice, shortest first."""
        conditions, cpu = Conditions(_SMALL_CPU, cover=True), self.budget.cpu
        if whole := self.domain.whole(_WHOLE_DOMAIN):
            runs = self.solve_new(whole, Conditions(_LARGE_CPU), math.inf)
            self.require_answers(runs)
            return [run.test for run in runs]
        batches = [self.domain.sample(300, self.seed()), self.domain.sample(60, self.seed(), 30)]
        batches.append(self.drawn_by_rule(1 + turn % 12 for turn in range(200)))
        runs = [run for batch in batches for run in self.solve_new(batch, conditions, cpu)]
        self.require_answers(runs)
        # Most random inputs get the same answer, so those with rare answers or paths are mutated.
        for _ in range(_ROUNDS):
            parents = _round_robin(runs, _rough_answer, 20) + _round_robin(runs, _lines_run, 10)
            inputs = [run.test.args for run in parents] + self.examples
            runs += self.solve_new(self.domain.variants(inputs, 120, self.seed()), conditions, cpu)
        corners, rest = runs[:_CORNERS], runs[_CORNERS:]
        self.rng.shuffle(rest)
        chosen = corners + _round_robin(rest, _rough_answer, _BY_ANSWER)
        chosen += _round_robin(rest[::-1], _lines_run, _BY_PATH)
        chosen += rest[len(rest) // 2 :][: self.budget.by_chance]
        tests = {id(run): run.test for run in chosen}.values()
        return sorted(tests, key=lambda test: len(repr(test.args)))

    def require_answers(self, runs: Sequence[_SolutionRun]) -> None:
        """Raise `SuiteError` if the solution failed on more inputs than it answered."""
        if len(self.failed) > len(runs):
            raise SuiteError(
                f"The solution of {self.problem.item.slug} fails on most generated inputs, such "
                f"as {show(self.failed[0], 80)}. The problem needs a rule."
            )

    def large_tests(self) -> list[Test]:
        """Return tests of growing size, up to the stated limits."""
        tests: list[Test] = []
        largest = 0
        linked = any(each.type.kind in NODES for each in self.problem.entry.parameters)
        for most, count in self.budget.large:
            cells = min(most, self.budget.nodes) if linked else most
            drawn = self.domain.large(count, self.seed(), cells, self.budget.parts)
            inputs = drawn + self.drawn_by_rule([cells] * (1 + count // 3))
            size = max((len(repr(args)) for args in inputs), default=0)
            if cells > 1000 and size < 1.5 * largest and not self.budget.overflows:
                break  # the stated limits were reached already
            runs = self.solve_new(
                inputs, Conditions(_LARGE_CPU), self.budget.cpu, stop_at_timeout=True
            )
            tests += (run.test for run in runs)
            largest = size
        return tests

    def drawn_by_rule(self, sizes: Iterable[int]) -> list[Args]:
        """Return the valid inputs that the problem's own rule draws at these sizes."""
        draw = self.problem.rule.draw
        inputs = [draw(self.rng, size) for size in sizes] if draw else []
        return list(filter(self.domain.valid, inputs))

    def solve_new(
        self,
        inputs: Sequence[Args],
        conditions: Conditions,
        cpu: float,
        stop_at_timeout: bool = False,
    ) -> list[_SolutionRun]:
        """Run the solution on the inputs that are new and valid, and return its usable runs."""
        rule, fresh = self.problem.rule, []
        if mend := rule.mend:
            inputs = list(filter(self.domain.valid, (mend(*args) for args in inputs)))
        for args in inputs:
            if (key := hash(repr(args))) not in self.tried and rule.valid(*args):
                self.tried.add(key)
                fresh.append(args)
        ran = self.run_solution(fresh, conditions, cpu, stop_at_timeout) if fresh else []
        self.failed += (args for args, run in zip(fresh, ran, strict=False) if run is None)
        return [run for run in ran if run and rule.admits(run.test.expected)]

    def run_solution(
        self,
        inputs: Sequence[Args],
        conditions: Conditions,
        cpu: float,
        stop_at_timeout: bool = False,
    ) -> list[_SolutionRun | None]:
        """Return the solution's run on each input, or None where it failed.

        The list ends early once `cpu` seconds are spent.
        """
        problem = self.problem
        runs: list[_SolutionRun | None] = []
        outcomes = problem.solve(self.sandbox, inputs, conditions)
        for args, outcome in zip(inputs, outcomes, strict=True):
            if cpu < 0 or (outcome.ending == "time-limit" and stop_at_timeout):
                outcomes.close()
                break
            cpu -= _SMALL_CPU if outcome.ending == "time-limit" else outcome.cpu
            answer = self.in_example_types(problem.answer(outcome))
            # LeetCode accepted the solution, so it has no test on which the solution fails.
            solved = outcome.returned
            if solved and problem.erratum:
                solved = problem.is_right(args, problem.erratum.answer(*args), answer)
            test = Test(args, answer, outcome.cpu)
            runs.append(_SolutionRun(test, outcome.lines) if solved else None)
        return runs

    def in_example_types(self, answer: Value) -> Value:
        """Return the answer in the examples' types. A solution may say 0 for false."""
        shown = [case.expected for case in self.problem.spec.examples]
        example = next(filter(None, shown), shown[0] if shown else None)
        return [] if answer is None and isinstance(example, list) else _in_type_of(answer, example)


def _in_type_of(answer: Value, example: Value) -> Value:
    if isinstance(example, bool) or (isinstance(example, float) and isinstance(answer, int)):
        return type(example)(answer)
    if isinstance(answer, list | tuple | set | frozenset):
        items = sorted(answer) if isinstance(answer, set | frozenset) else list(answer)
        uniform = isinstance(example, list) and len(set(map(type, example))) == 1
        inner = example[0] if uniform else None
        return items if type(inner) in (int, str) else [_in_type_of(item, inner) for item in items]
    return answer


def _lines_run(run: _SolutionRun) -> Hashable:
    return run.lines


def _rough_answer(run: _SolutionRun) -> Hashable:
    """Return the answer's class: a small number's value, a large one's magnitude, or a length."""
    answer = run.test.expected
    if isinstance(answer, list | str):
        return len(answer)
    if isinstance(answer, int | float) and abs(answer) > 8:
        return "about", int(answer).bit_length(), answer < 0
    return repr(answer)


def _round_robin(
    runs: Sequence[_SolutionRun], key: Callable[[_SolutionRun], Hashable], count: int
) -> list[_SolutionRun]:
    """Return `count` runs: one of each kind, the rarest kind first, then a second, and so on."""
    kinds = defaultdict(list)
    for run in runs:
        kinds[key(run)].append(run)
    rows = zip_longest(*sorted(kinds.values(), key=len))
    return list(islice(filter(None, chain.from_iterable(rows)), count))


def build_tests(problem: Problem, sandbox: Sandbox, seed: int) -> Tiers:
    """Return the problem's small and large tests. The same seed gives the same tests."""
    builder = _Builder(problem, sandbox, seed)
    return builder.example_tests() + builder.small_tests(), builder.large_tests()
