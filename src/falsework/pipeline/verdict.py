"""What execution has shown of an attempt, and the one function that labels it."""

from dataclasses import dataclass
from typing import NamedTuple

from falsework.core.attempt import Attempt
from falsework.core.behaviour import Behaviour
from falsework.core.result import Counterexample, Evidence, Status
from falsework.core.task import Task
from falsework.text.file_edit import FileEdit
from falsework.verify.compare import Comparison
from falsework.verify.cosmetics import rewrites
from falsework.workspace.counterexamples import first_failure
from falsework.workspace.protocol import Report


@dataclass(frozen=True)
class Support:
    """What inputs beyond the tests show of a program that fails no test."""

    cross_check: Comparison | None = None
    """Its conclusive agreement with an independent reference, if no reference disputes it."""
    agreed: int = 0
    """The most inputs on which it agreed with any reference, independent or not."""
    independent: bool = False
    """An independent reference was at hand, whatever came of it."""
    dispute: Counterexample | None = None
    """An input on which it differs from a reference, crashes, or is far slower."""
    bug_shows_only_in_test: bool = False
    """A reference would agree just as well with a fix that special-cases the failing test."""


@dataclass(frozen=True)
class TopLevel:
    """A file's own demonstration, which calling its function does not run."""

    lines: tuple[int, ...]
    as_script: Behaviour | None = None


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
    conviction: Counterexample | None = None
    """A generated input that convicts an original which fails no test."""
    escapes_conviction: bool = False
    """The attempt is right on that input."""
    original_support: Support = Support()
    attempt_support: Support = Support()
    top_level: TopLevel | None = None
    refusals: tuple[Refusal, ...] = ()
    searched: tuple[str, ...] = ()
    """The functions of a project in which a fix was sought."""

    @property
    def failure(self) -> Counterexample | None:
        """What shows the original to be wrong."""
        failed = self.before and first_failure(self.before, self.task.spec.signature)
        return failed or self.conviction

    @property
    def is_viable(self) -> bool:
        """Whether the attempt is a change that fails no test."""
        clean = self.after and self.after.clean and (self.suite is None or self.suite.clean)
        return self.fixing and bool(self.attempt.patch) and bool(clean)

    @property
    def is_offered(self) -> bool:
        """Whether the result shows the attempt's patch."""
        if not self.is_viable or self.before is None:
            return False
        if self.conviction:
            return self.escapes_conviction
        unchecked = not self.before.checks and not self.original_support.cross_check
        return not self.before.clean or unchecked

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
    def is_rewrite(self) -> bool:
        return self.attempt.origin == "reference" or rewrites(self.edits, self.task)


class Label(NamedTuple):
    status: Status
    evidence: Evidence | None = None


def label(verdict: Verdict) -> Label:
    """Return the status and the evidence. Nothing else assigns either."""
    if verdict.before is None:
        return Label("unverified")
    if verdict.is_offered:
        if verdict.suite is None or not verdict.mends_failure:
            return Label("unverified")
        evidence = _evidence(verdict.suite, verdict.attempt_support)
        only_compiles = verdict.before.diagnostic and not verdict.suite.checks
        return Label("fixed", evidence or ("compiles" if only_compiles else None))
    if verdict.failure:
        return Label("not-fixed" if verdict.fixing else "bug-found")
    return Label("no-bug-found", _evidence(verdict.before, verdict.original_support))


def _evidence(report: Report, support: Support) -> Evidence | None:
    if support.cross_check and not support.bug_shows_only_in_test:
        return "cross-checked"
    return "tested" if report.passes_all else None
