"""What execution has shown of an attempt, and the one function that labels it."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from falsework.core.attempt import Attempt
from falsework.core.behaviour import Behaviour
from falsework.core.constraints import Constraints
from falsework.core.diff_result import ChangedDefinition
from falsework.core.result import Checked, Counterexample, Evidence, Status
from falsework.core.sibling import Sibling
from falsework.core.task import Task
from falsework.core.values import Args
from falsework.quickfix.strength_of_tests import are_strong
from falsework.text.file_edit import FileEdit
from falsework.verify.comparison import Comparison
from falsework.verify.cosmetics import is_cosmetic, rewrites
from falsework.workspace.counterexamples import first_failure
from falsework.workspace.protocol import Report


@dataclass(frozen=True)
class Support:
    """What inputs beyond the tests show of a program that fails no test."""

    checked: Checked = field(default_factory=Checked)
    comparison: Comparison | None = None
    """With the reference that vouches for most, if there was any."""
    independent: bool = False
    """That reference was written without sight of the program, and is no copy of it."""
    is_contradicted: bool = False
    """Some reference does otherwise on an input."""
    dispute: Counterexample | None = None
    """An input on which it differs from a reference, crashes, or is far slower."""
    answers_refused: Args | None = None
    """An input that it answers, and that the reference refuses on purpose."""
    unreached_changes: tuple[int, ...] = ()
    lacks_largest: bool = False
    """A largest size is stated, and it answered no input of that size."""
    untried: tuple[str, ...] = ()
    """Kinds of input that nothing rules out, and that were not among those that ran."""
    bug_shows_only_in_test: bool = False
    """A reference would agree just as well with a fix that special-cases the failing test."""

    @property
    def agrees(self) -> bool:
        """Whether an independent reference did the same on enough inputs, and none otherwise."""
        conclusive = self.comparison is not None and self.comparison.conclusive
        return conclusive and self.independent and not self.is_contradicted

    @property
    def is_telling(self) -> bool:
        """Whether it agreed with any reference on inputs that have several answers."""
        return self.comparison is not None and self.checked.distinct_answers > 1

    @property
    def is_cross_check(self) -> bool:
        gaps = self.unreached_changes or self.lacks_largest or self.bug_shows_only_in_test
        return self.agrees and self.is_telling and not gaps


@dataclass(frozen=True)
class DoubtfulExample:
    """The original fails only examples that may themselves be at fault."""

    reason: Literal["random", "dated", "alone"]
    """`alone`: the code and a reference agree against it."""
    name: str


@dataclass(frozen=True)
class TopLevel:
    """A file's own demonstration, which calling its function does not run."""

    lines: tuple[int, ...]
    as_script: Behaviour | None = None

    @property
    def failure(self) -> Counterexample | None:
        script = self.as_script
        if script is None or script.ending != "raised":
            return None
        return Counterexample(
            "error", call="Running the file", error=script.error, line=script.line
        )


@dataclass(frozen=True)
class Refusal:
    """A patch that passes a project's failing test, and breaks another."""

    changed: str
    broken: Counterexample


@dataclass(frozen=True)
class Verdict:
    """Facts alone. One that is None was not established before the run was stopped."""

    task: Task
    attempt: Attempt
    fixing: bool
    edits: tuple[FileEdit, ...] = ()
    before: Report | None = None
    """The original on the tests."""
    after: Report | None = None
    """The attempt on the same tests."""
    suite: Report | None = None
    """The attempt on all tests, which in a project are more."""
    doubtful_example: DoubtfulExample | None = None
    earlier: tuple[Args, ...] = ()
    """The calls of other tests, without which the original passes the test that it fails."""
    conviction: Counterexample | None = None
    """A generated input that convicts an original which fails no test."""
    escapes_conviction: bool = False
    """The attempt is right on that input."""
    shares_conviction: bool = False
    """The attempt does there just what the original does."""
    departure: Counterexample | None = None
    """Where the attempt departs from an original that nothing convicts."""
    original_support: Support = field(default_factory=Support)
    attempt_support: Support = field(default_factory=Support)
    top_level: TopLevel | None = None
    refusals: tuple[Refusal, ...] = ()
    searched: tuple[str, ...] = ()
    """The functions of a project in which a fix was sought."""
    siblings: tuple[Sibling, ...] = ()
    """In a project, the blind tests that were run on the original and on the attempt."""
    side_effects: tuple[ChangedDefinition, ...] = ()
    """In a project, how the changed definitions do on the passing tests' calls and near them."""
    is_from_report: bool = False
    """The failing test was written by a model, from a bug report."""

    @property
    def failure(self) -> Counterexample | None:
        """What shows the original to be wrong."""
        entry = self.task.spec.signature
        failed = first_failure(self.before, entry, self.earlier) if self.before else None
        return failed or self.conviction or (self.top_level.failure if self.top_level else None)

    @property
    def is_viable(self) -> bool:
        """Whether the attempt is a change that fails no test."""
        clean = self.after and self.after.clean and (self.suite is None or self.suite.clean)
        return self.fixing and bool(self.attempt.patch) and bool(clean)

    @property
    def is_offered(self) -> bool:
        """Whether the result shows the attempt's patch. Only execution may keep one back."""
        if not self.is_viable or self.before is None or self.shares_conviction:
            return False
        if not self.before.clean or self.escapes_conviction:
            return True
        credible = self.attempt.is_credible or not (self.conviction or self.is_original_checked)
        return credible and not is_cosmetic(self.edits, self.task)

    @property
    def is_original_checked(self) -> bool:
        """Whether a test or a reference could have shown a fault in the original."""
        return bool(self.before and self.before.passed) or self.original_support.is_telling

    @property
    def mends_failure(self) -> bool:
        """Whether the attempt passes something that the original fails."""
        if self.before is None or self.after is None:
            return False
        if self.before.diagnostic:
            return bool(self.after.checks) or not self.task.tests_unused
        passed = [check.test for check in self.after.checks if check.verdict == "passed"]
        mends_test = any(check.test in passed for check in self.before.failures)
        return mends_test or self.escapes_conviction

    @property
    def is_shaky_guess(self) -> bool:
        """Whether it is a quick repair that inputs within the stated constraints put in doubt: a
        model's reference disputes it or, with no reference, it crashes or answers an example in its
        own way."""
        support, stated = self.attempt_support, self.task.spec.constraints != Constraints()
        if self.attempt.origin != "quick" or not stated:
            return False
        disputed = support.dispute is not None and not support.dispute.caveat
        if support.comparison:
            return disputed and support.is_contradicted and self.task.reference is None
        answers_otherwise = self.suite and self.suite.checks and not self.suite.passes_all
        return disputed or bool(answers_otherwise)

    @property
    def may_pass_by_luck(self) -> bool:
        """Whether it is a guessed edit that only weak tests stand behind."""
        tests = [check.test for check in self.suite.checks] if self.suite else []
        unconfirmed = not (self.attempt_support.comparison or are_strong(tests))
        return self.attempt.guessed and unconfirmed

    @property
    def rests_on_exit_status(self) -> bool:
        """Whether it is a quick repair that only a command's success stands behind."""
        is_command = bool(self.suite and self.suite.tally and self.suite.tally.is_command)
        return self.attempt.origin == "quick" and is_command and not self.attempt_support.comparison

    @property
    def is_blind_guess(self) -> bool:
        """Whether it may pass by luck, and the model could not solve the described problem either.

        Such edits are mostly wrong.
        """
        is_described = bool(self.task.spec.description.strip()) and not self.task.suspect
        return is_described and self.may_pass_by_luck

    @property
    def is_rewrite(self) -> bool:
        return self.attempt.origin == "reference" or rewrites(self.edits, self.task)


class Label(NamedTuple):
    status: Status
    evidence: Evidence | None = None


def label(verdict: Verdict) -> Label:
    """Return the status and the evidence. Nothing else assigns either."""
    if verdict.before is None:
        return Label("unverified")
    doubtful = verdict.doubtful_example
    if verdict.is_offered:
        support = verdict.attempt_support
        only_bends = doubtful and not (doubtful.reason == "random" and support.is_cross_check)
        if (
            verdict.suite is None
            or only_bends
            or verdict.is_shaky_guess
            or verdict.is_blind_guess
            or not verdict.mends_failure
        ):
            return Label("unverified")
        if verdict.is_from_report and not (verdict.suite.tally and verdict.suite.tally.mended):
            return Label("fixed", "reproduced")
        only_compiles = verdict.before.diagnostic and not verdict.suite.passed
        fallback: Evidence | None = "compiles" if only_compiles else None
        return Label("fixed", _evidence(verdict.suite, support) or fallback)
    if doubtful and doubtful.reason != "alone":
        return Label("unverified")
    if verdict.failure:
        return Label("not-fixed" if verdict.fixing else "bug-found")
    if not verdict.is_original_checked:
        return Label("unverified")
    return Label("no-bug-found", _evidence(verdict.before, verdict.original_support))


def _evidence(report: Report, support: Support) -> Evidence | None:
    if support.is_cross_check:
        return "cross-checked"
    return "tested" if report.passes_all else None
