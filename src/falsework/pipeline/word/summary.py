"""Say in a sentence or two how far the code was checked."""

from collections.abc import Sequence

from falsework.pipeline.verdict import Label, Support, Verdict
from falsework.pipeline.word.project import further_checks
from falsework.workspace.protocol import Report

_NAMED_LINES = 8


def summary_of(verdict: Verdict, given: Label) -> str:
    if verdict.before is None:
        return "The run was stopped before the tests had ended, so nothing is known."
    match given.status:
        case "bug-found":
            return "The code fails."
        case "not-fixed" if verdict.searched:
            return f"The test fails, and no fix was found in {', '.join(verdict.searched)}."
        case "not-fixed":
            return "The code fails, and no fix was found."
        case "no-bug-found":
            return _how_far_checked(verdict.before, verdict.original_support) + _unrun_part(verdict)
        case "fixed" if given.evidence == "compiles" and not verdict.attempt_support.comparison:
            return "It compiles now; there was nothing else to test."
        case "fixed" if verdict.suite:
            return _how_far_checked(verdict.suite, verdict.attempt_support) + further_checks(
                verdict
            )
    return _why_unverified(verdict, verdict.before)


def tried_in_words(support: Support) -> str:
    """Return one line on the generated inputs that ran, and on what they left out."""
    checked = support.checked
    if not checked.inputs:
        return ""
    purpose = "beside a reference" if support.comparison else "for crashes only"
    parts = [
        f"{_count(checked.inputs, 'input')} {purpose}, up to size {checked.largest_input:,}, "
        f"with {_count(checked.distinct_answers, 'distinct answer')}"
    ]
    if checked.dropped:
        parts.append(f"{checked.dropped} dropped for want of an answer")
    if checked.unreached_lines:
        parts.append(f"none reached {_lines(checked.unreached_lines)}")
    if support.lacks_largest:
        parts.append("none had the largest stated size")
    return "; ".join(parts) + "."


def _why_unverified(verdict: Verdict, before: Report) -> str:
    if verdict.doubtful_example and verdict.is_offered:
        return "This change only fits the code to an example that may itself be wrong."
    if verdict.doubtful_example:
        return "The code misses only an example that proves nothing."
    if not verdict.is_offered:
        return f"Nothing was checked: {_why_unchecked(verdict, before)}.{_unrun_part(verdict)}"
    if verdict.suite is None:
        passes = "the failing test" if before.goals else "your tests"
        rest = "the whole suite" if before.goals else "its checks"
        return f"It passes {passes}, but the run ended before {rest}."
    if before.diagnostic and verdict.task.tests_unused:
        return "It compiles now, but it has no function that your examples could call."
    if verdict.is_shaky_guess:
        return "This small edit fails no test, but other valid inputs leave it in doubt."
    if verdict.is_blind_guess:
        return "This edit fails no test, but nothing else speaks for it."
    if verdict.failure:
        return "The code fails, and nothing that could be run shows that this proposal mends it."
    if verdict.departure:
        return "It fails no test and behaves differently, but nothing shows the original wrong."
    return "Nothing that could be run tells this proposal from the original."


def _why_unchecked(verdict: Verdict, before: Report) -> str:
    if before.checks:
        return "no test ran the code and judged its answer"
    if verdict.original_support.checked.inputs and verdict.original_support.comparison:
        return "a reference agreed, but on inputs that all have the same answer"
    return "there were no tests, and no reference to compare with. Add an example or a test"


def _how_far_checked(report: Report, support: Support) -> str:
    """Return sentences on the tests that a program passed, and on the references."""
    tests = f"It {_tests_passed(report)}" if report.checks else "There were no tests"
    untried = f" Not tried: {', '.join(support.untried)}." if support.untried else ""
    if support.is_cross_check and support.comparison:
        count = f"{support.checked.inputs} generated inputs"
        inputs = "every valid input" if support.comparison.whole else count
        comma = "," if report.tally and report.tally.kept else ""
        opening = f"{tests}{comma} and" if report.checks else "It"
        return f"{opening} agrees with an independent reference on {inputs}.{untried}"
    return f"{tests}{_why_no_cross_check(support)}.{untried}"


def _why_no_cross_check(support: Support) -> str:
    agreed = support.checked.inputs if support.comparison else 0
    if support.agrees:
        return f"; a reference agrees, but {_gap_in(support)}, so that is no cross-check"
    if support.dispute:
        return ", but another input leaves a doubt"
    if support.independent and support.comparison and support.comparison.unanimous:
        return f"; a reference agreed on {agreed} generated inputs, too few for a cross-check"
    if agreed and not support.independent:
        return "; its agreement with a reference is no independent check"
    return "; no independent reference confirmed it"


def _gap_in(support: Support) -> str:
    if support.bug_shows_only_in_test:
        return "no other input shows the bug"
    if not support.is_telling:
        return "every input had the same answer"
    if support.unreached_changes:
        return f"no input reached the changed {_lines(support.unreached_changes)}"
    return "no input of the largest stated size was answered"


def _tests_passed(report: Report) -> str:
    if tally := report.tally:
        goal = "makes the command succeed" if tally.is_command else "passes the failing test"
        mended = f", {tally.mended} more that failed" if tally.mended else ""
        kept = f" and the {tally.kept} that passed before" if tally.kept else ""
        return goal + mended + kept
    total, passed = len(report.checks), report.passed
    if passed < total:
        return f"passes {passed} of your {total} tests"
    few = {1: "passes your one test", 2: "passes both of your tests"}
    return few.get(total, f"passes all {total} of your tests")


def _unrun_part(verdict: Verdict) -> str:
    if verdict.top_level is None:
        return ""
    first, last = verdict.top_level.lines[0], verdict.top_level.lines[-1]
    where = f"line {first}" if first == last else f"lines {first} to {last}"
    what = "top-level code" if verdict.task.language == "python" else "`main`"
    return f" The {what} at {where} was not checked."


def _lines(numbers: Sequence[int]) -> str:
    named = ", ".join(map(str, numbers[:_NAMED_LINES]))
    more = f" and {len(numbers) - _NAMED_LINES} more" if len(numbers) > _NAMED_LINES else ""
    return f"line{'s' * (len(numbers) > 1)} {named}{more}"


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
