"""A LeetCode problem as the judge sees it: how to call a program, and which answers are right."""

import re
from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace

from falsework.bench.datasets import Item
from falsework.bench.judge import misfiled, submission
from falsework.bench.judge.compiled import MAKE_CALLER, SUBMIT, Caller, Submission
from falsework.bench.judge.errata import ERRATA, Erratum
from falsework.bench.judge.rules import RULES, Rule
from falsework.bench.judge.suites import SuiteError
from falsework.core.behaviour import Behaviour
from falsework.core.signature import Signature
from falsework.core.task import Spec
from falsework.core.values import Args, Value
from falsework.intake.function_task import read_task
from falsework.languages import Conditions, language_named
from falsework.sandbox import Sandbox
from falsework.workspace.answers import answer_of, match

_TOLERANCE = 1e-5


@dataclass(frozen=True)
class Problem:
    item: Item
    spec: Spec
    entry: Signature
    rule: Rule
    erratum: Erratum | None
    caller: Caller | None = None
    """What calls a program in C++ or Java."""

    def run(
        self,
        sandbox: Sandbox,
        code: str,
        inputs: Sequence[Args],
        conditions: Conditions,
        optimised: bool = False,
    ) -> Generator[Behaviour, None, None]:
        """Yield what the program does on each input, called as LeetCode would call it."""
        language, entry = language_named(self.item.language), self.entry
        in_place = self.spec.answers.in_place is not None
        # LeetCode runs all the tests of a submission in one process.
        conditions = replace(conditions, arguments=in_place, keep_state=True)
        if self.caller and language.name in SUBMIT:
            submitted = Submission(code, self.caller, optimised)
            as_leetcode = replace(conditions, keep_state=True)
            return SUBMIT[language.name](sandbox, submitted, entry, inputs, as_leetcode)
        root = entry.owner or entry.name
        program = submission.submitted(code, language.name, root, self.rule.driver)
        return language.run(sandbox, program, entry, inputs, conditions)

    def solve(
        self, sandbox: Sandbox, inputs: Sequence[Args], conditions: Conditions
    ) -> Generator[Behaviour, None, None]:
        """Run the dataset's solution."""
        item = replace(self.item, language=misfiled.language_of_solution(self.item))
        return replace(self, item=item).run(sandbox, item.solution, inputs, conditions)

    def answer(self, outcome: Behaviour) -> Value:
        """Return the value that LeetCode would compare, which may be a changed argument."""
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
    """Return the item's problem, read from its description, its solution and the judge's rules."""
    rule = RULES.get(item.slug, Rule())
    code, function = item.solution, item.entry
    language = misfiled.language_of_solution(item)
    if driven := submission.needs_driver(rule.driver, language):
        code, function = submission.driver(rule.driver or "", language), submission.driven(language)
    description = item.description + (f"\nConstraints:\n{rule.also}\n" if rule.also else "")
    spec = read_task(code, language=language, description=description, function=function).spec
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
    erratum = erratum if erratum and erratum.language == language else None
    entry = replace(spec.signature, parameters=required)
    caller = None
    if item.language in MAKE_CALLER:
        entry = replace(entry, methods=_stated_methods(entry, item.description))
        model = code if language == item.language else misfiled.in_java(item.slug, entry)
        caller = Caller(code) if driven else MAKE_CALLER[item.language](model, entry)
    return Problem(item, replace(spec, answers=answers), entry, rule, erratum, caller)


def _stated_methods(entry: Signature, description: str) -> tuple[Signature, ...]:
    """Return the methods that the description names.

    A solution may leave its helpers public, and other programs need not have them.
    """
    return tuple(
        method
        for method in entry.methods
        if re.search(rf'(?<![\w.]){method.name}\s*\(|"{method.name}"', description)
    )


def _as_printed(actual: Value, expected: Value) -> Value:
    """Return the answer as LeetCode prints it: by the declared type, which forgives some values."""
    if isinstance(expected, bool) and (actual is None or isinstance(actual, int)):
        return bool(actual)
    if isinstance(expected, list) and actual is None:
        return []
    return actual


def _is_mistyped(actual: Value, expected: Value) -> bool:
    """Return whether a float or a bool stands for an integer, which LeetCode does not accept."""
    if type(expected) is int:
        return type(actual) is not int and actual is not None
    if isinstance(expected, list) and isinstance(actual, list | tuple) and expected:
        if set(map(type, expected)) == {int}:
            return not set(map(type, actual)) <= {int, type(None)}
        return any(map(_is_mistyped, actual[:100], expected))
    return False
