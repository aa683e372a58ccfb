"""The two ways to test a program: by generated inputs, or by the dataset's own test script."""

from contextlib import closing
from functools import cached_property
from typing import Protocol

from falsework.bench.datasets import Item
from falsework.bench.judge.build_suite import build_tests
from falsework.bench.judge.problems import read_problem
from falsework.bench.judge.rules import fingerprint
from falsework.bench.judge.suites import Suite, SuiteError, Test, Tiers, cached_suite
from falsework.bench.judge.verdicts import OF_ENDING, FailedTest, Judgement, Verdict, uncompiled
from falsework.core.behaviour import Behaviour
from falsework.core.task import Script
from falsework.core.values import show
from falsework.languages import Conditions, language_named
from falsework.sandbox import Sandbox

SLOWDOWN = 10
"""A program may take this many times the solution's CPU time, on top of a grace."""
SMALL_GRACE, LARGE_GRACE, TOTAL_GRACE = 1.0, 5.0, 12.0
"""In seconds. LeetCode accepts a clumsy program however quick the best one is."""
_COMPILED_GRACES = {"cpp": (1.0, 2.5, 6.0), "java": (2.0, 2.5, 6.0)}
"""A JVM takes most of a second to fill its stack, and endless recursion is no time-out."""

_WORTH_OPTIMISING = 2.0
"""Seconds that the solution takes on all tests, above which the optimiser saves what it costs."""
_SHOWN = 400
_COMPILE_ERRORS = ("SyntaxError", "IndentationError", "TabError")
_ASSERTIONS = ("AssertionError", "assertion failed")


class Examiner(Protocol):
    suite: Suite

    def examine(self, code: str) -> Judgement: ...


def examiner(item: Item, sandbox: Sandbox, seed: int) -> Examiner:
    """Return the item's examiner. This builds its tests, unless they are in the cache."""
    return ByScript(item, sandbox) if item.hidden_tests else ByInputs(item, sandbox, seed)


class ByInputs:
    """Judges a program by its answers to generated inputs."""

    def __init__(self, item: Item, sandbox: Sandbox, seed: int) -> None:
        self.problem = problem = read_problem(item)
        self._sandbox = sandbox
        spec = problem.spec
        reading = (spec.constraints, spec.answers, [case.args for case in spec.examples])
        rules = fingerprint(problem.rule, problem.erratum)
        recipe = (seed, item.description, item.solution, reading, rules)
        self.suite = cached_suite(
            f"{item.language}-{item.slug}",
            repr(recipe),
            lambda: build_tests(problem, sandbox, seed),
        )

    def examine(self, code: str) -> Judgement:
        if self.problem.item.language == "cpp" and self._solution_seconds > _WORTH_OPTIMISING:
            return self._examine(code, optimised=True)
        judgement = self._examine(code, optimised=False)
        # LeetCode's optimiser speeds a program up, and drops a stray read whose value is not used.
        optimiser_may_help = (
            judgement.verdict == "time-limit" or "buffer-overflow" in judgement.error
        )
        if optimiser_may_help and self.problem.item.language == "cpp":
            return self._examine(code, optimised=True)
        return judgement

    @cached_property
    def _solution_seconds(self) -> float:
        return sum(test.cpu for tests in self.suite.tiers() for test in tests)

    def _examine(self, code: str, optimised: bool) -> Judgement:
        """Run the tests in order, small ones first, and stop at the first that fails."""
        problem = self.problem
        usual = SMALL_GRACE, LARGE_GRACE, TOTAL_GRACE
        *graces, allowed = _COMPILED_GRACES.get(problem.item.language, usual)
        number, spent = 0, 0.0
        for tests, grace in zip(self.suite.tiers(), graces, strict=True):
            conditions = Conditions([grace + SLOWDOWN * test.cpu for test in tests])
            inputs = [test.args for test in tests]
            outcomes = problem.run(self._sandbox, code, inputs, conditions, optimised)
            with closing(outcomes):
                for test, outcome in zip(tests, outcomes, strict=True):
                    if outcome.ending == "compile-error" and problem.caller:
                        return uncompiled(self.suite.version, outcome.error, outcome.line)
                    number += 1
                    spent += outcome.cpu
                    allowed += SLOWDOWN * test.cpu
                    if spent > allowed:
                        error = f"over {allowed:.1f} s of CPU for all tests together"
                        outcome = Behaviour("time-limit", error=error)
                    if not self._passes(test, outcome):
                        return self._failed(number, test, outcome, spent)
        return Judgement("accepted", self.suite.version, cpu=spent)

    def _passes(self, test: Test, outcome: Behaviour) -> bool:
        answer = self.problem.answer(outcome)
        return outcome.returned and self.problem.is_right(test.args, test.expected, answer)

    def _failed(self, number: int, test: Test, outcome: Behaviour, spent: float) -> Judgement:
        verdict: Verdict = OF_ENDING[outcome.ending]
        if number == 1 and outcome.error.startswith(_COMPILE_ERRORS):
            verdict = "compile-error"
        actual = show(self.problem.answer(outcome), _SHOWN) if outcome.returned else ""
        failure = FailedTest(
            number, show(list(test.args), _SHOWN), show(test.expected, _SHOWN), actual
        )
        return Judgement(verdict, self.suite.version, failure, outcome.error, spent)


class ByScript:
    """Judges a program by the dataset's own test script."""

    def __init__(self, item: Item, sandbox: Sandbox) -> None:
        self._item, self._sandbox = item, sandbox
        self._language = language_named(item.language)
        self._script = Script(item.hidden_tests or "", name="hidden tests")
        entries = [e for e in self._language.signatures(item.solution) if e.name == item.entry]
        if not entries:
            raise SuiteError(f"The solution of {item.slug} does not define {item.entry}.")
        self._entry = entries[-1]
        # The solution's run, if the suite was built just now.
        self._solved: dict[str, Behaviour] = {}
        recipe = repr((item.solution, item.hidden_tests))
        self.suite = cached_suite(f"{item.language}-{item.slug}", recipe, self._time_solution)

    def examine(self, code: str) -> Judgement:
        seconds = LARGE_GRACE + SLOWDOWN * self.suite.small[0].cpu
        outcome = self._solved.get(code) or self._run(code, seconds)
        if outcome.returned and outcome.value != "skipped":
            return Judgement("accepted", self.suite.version, cpu=outcome.cpu)
        if outcome.ending == "compile-error" and self._item.language != "python":
            return uncompiled(self.suite.version, outcome.error, outcome.line)
        verdict, failure = OF_ENDING[outcome.ending], None
        if outcome.error.startswith(_ASSERTIONS):
            verdict = "wrong-answer"
            if outcome.calls:
                args, actual = outcome.calls[-1]
                failure = FailedTest(1, show(list(args), _SHOWN), "", show(actual, _SHOWN))
        return Judgement(verdict, self.suite.version, failure, outcome.error, outcome.cpu)

    def _run(self, code: str, seconds: float) -> Behaviour:
        return self._language.run_script(
            self._sandbox, code, self._entry, self._script, Conditions(seconds)
        )

    def _time_solution(self) -> Tiers:
        outcome = self._run(self._item.solution, TOTAL_GRACE)
        if not outcome.returned:
            raise SuiteError(f"The solution of {self._item.slug} fails its tests: {outcome.error}")
        self._solved[self._item.solution] = outcome
        return [Test((self._script.source,), None, outcome.cpu)], []
