"""A LeetCode problem as the judge sees it: how to call a program, and which answers are right."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace

from falsework.bench.datasets import Item
from falsework.bench.judge import submitting
from falsework.bench.judge.errata import ERRATA, Erratum
from falsework.bench.judge.rules import RULES, Rule
from falsework.bench.judge.suites import SuiteError
from falsework.checking.answers import answer_of, match
from falsework.intake.task import read_task
from falsework.languages import Conditions, language_named
from falsework.outcome import Outcome
from falsework.sandbox import Sandbox
from falsework.signature import Signature
from falsework.task import Spec
from falsework.values import Args, Value

_TOLERANCE = 1e-5


@dataclass(frozen=True)
class Problem:
    item: Item
    spec: Spec
    entry: Signature
    rule: Rule
    erratum: Erratum | None

    def run(
        self, sandbox: Sandbox, code: str, inputs: Sequence[Args], conditions: Conditions
    ) -> Generator[Outcome, None, None]:
        language, entry = self.item.language, self.entry
        program = submitting.submitted(code, language, entry.owner or entry.name, self.rule.driver)
        conditions = replace(conditions, arguments=self.spec.answers.in_place is not None)
        return language_named(language).run(sandbox, program, entry, inputs, conditions)

    def answer(self, outcome: Outcome) -> Value:
        answers = self.spec.answers
        if answers.counted and outcome.arguments and type(outcome.value) is int:
            # LeetCode takes a slice, and so forgives a count that is too large.
            return outcome.arguments[answers.in_place or 0][: outcome.value]
        return answer_of(outcome, answers)

    def is_right(self, args: Args, expected: Value, actual: Value) -> bool:
        actual = _as_printed(actual, expected)
        if _is_mistyped(actual, expected):
            return False
        if self.rule.check is None:
            return match(expected, actual, self.spec.answers) == "same"
        try:
            return self.rule.check(actual, *args)
        except (TypeError, ValueError, LookupError, ArithmeticError):
            return False  # the answer has not even the right shape


def read_problem(item: Item) -> Problem:
    rule = RULES.get(item.slug, Rule())
    code, function = item.solution, item.entry
    if rule.driver:
        code, function = submitting.driver(rule.driver, item.language), submitting.DRIVEN
    description = item.description + (f"\nConstraints:\n{rule.also}\n" if rule.also else "")
    spec = read_task(code, language=item.language, description=description, function=function).spec
    if spec.signature is None:
        raise SuiteError(f"No entry point can be made out in the solution of {item.slug}.")
    if spec.answers.many_valid and rule.check is None:
        raise SuiteError(f"{item.slug} has many right answers, and no rule that checks one.")
    # A parameter with a default is the solution's own affair, which other programs do not share.
    required = tuple(each for each in spec.signature.parameters if each.required)
    answers = replace(
        spec.answers, tolerance=_TOLERANCE, any_order=spec.answers.any_order or rule.any_order
    )
    erratum = ERRATA.get(item.slug)
    entry = replace(spec.signature, parameters=required)
    return Problem(item, replace(spec, answers=answers), entry, rule, erratum)


def _as_printed(actual: Value, expected: Value) -> Value:
    """LeetCode prints an answer by the declared type, which forgives some values."""
    if isinstance(expected, bool) and (actual is None or isinstance(actual, int)):
        return bool(actual)
    if isinstance(expected, list) and actual is None:
        return []
    return actual


def _is_mistyped(actual: Value, expected: Value) -> bool:
    """In Python 3.0 and True equal integers, but LeetCode takes neither for one."""
    if type(expected) is int:
        return type(actual) is not int and actual is not None
    if isinstance(expected, list) and isinstance(actual, list | tuple) and expected:
        if set(map(type, expected)) == {int}:
            return not set(map(type, actual)) <= {int, type(None)}
        return any(map(_is_mistyped, actual[:100], expected))
    return False
