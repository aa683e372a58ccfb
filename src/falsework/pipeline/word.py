"""Put a verdict into words, as a result. Nothing edits a sentence afterwards."""

from collections.abc import Iterator
from dataclasses import replace

from falsework.core.result import ChangedFile, Counterexample, Doubt, Result
from falsework.core.task import Case, Task
from falsework.core.values import show
from falsework.pipeline.verdict import Label, Support, Verdict, label
from falsework.text.cause import describe_change
from falsework.text.hunks import places
from falsework.text.source import Source
from falsework.workspace.counterexamples import show_call
from falsework.workspace.protocol import ENOUGH, Report


def word(verdict: Verdict, original: Source) -> Result:
    """Return the result, less what only the run knows. `original` is the task's file."""
    given, failure = label(verdict), verdict.failure
    proposal = replace(verdict.attempt, original_code=verdict.task.code).code
    result = Result(
        status=given.status,
        evidence=given.evidence,
        summary=_summary(verdict, given),
        origin="original",
        lines=_line_of(failure, verdict.task.name),
        counterexample=failure,
        doubts=tuple({doubt.text: doubt for doubt in _doubts(verdict)}.values()),
        proposal=proposal if verdict.fixing else None,
        exit_code=0 if given.status in ("fixed", "no-bug-found") else 1,
    )
    if verdict.is_offered:
        return _with_patch(result, verdict)
    if given.status == "no-bug-found":
        return replace(result, code=original.restore(original.text))
    return result


def _with_patch(result: Result, verdict: Verdict) -> Result:
    first, rewrite, failure = verdict.edits[0], verdict.is_rewrite, verdict.failure
    if result.status == "fixed" and failure and failure.kind == "syntax-error":
        # A syntax error has no input to show, so an input that is still in doubt comes first.
        dispute = verdict.attempt_support.dispute
        failure = replace(dispute, program="result") if dispute else failure
    changed_lines = places(first.source.text, first.text or "")
    return replace(
        result,
        origin=verdict.attempt.origin,
        rewrite=rewrite,
        code=first.code,
        files=tuple(ChangedFile(edit.name, edit.code) for edit in verdict.edits),
        diff="".join(edit.diff() for edit in verdict.edits),
        cause=verdict.attempt.cause or _change_in_words(verdict),
        lines=_line_of(failure, first.name) if rewrite else changed_lines,
        counterexample=failure,
    )


def _change_in_words(verdict: Verdict) -> str:
    changes = {e.name: describe_change(e.source.text, e.text or "") for e in verdict.edits}
    if verdict.is_rewrite or not any(changes.values()):
        return "No small fix was found, so this is a rewrite."
    if len(changes) == 1:
        return changes.popitem()[1]
    return " ".join(f"{name}: {change}" for name, change in changes.items())


def _line_of(failure: Counterexample | None, name: str) -> tuple[int, ...]:
    if failure and failure.line and failure.program == "original" and failure.path in ("", name):
        return (failure.line,)
    return ()


def _summary(verdict: Verdict, given: Label) -> str:
    if verdict.before is None:
        return "The run was stopped before the tests had ended, so nothing is known."
    if given.status == "bug-found":
        return "The code fails."
    if given.status == "not-fixed" and verdict.searched:
        return f"The test fails, and no fix was found in {', '.join(verdict.searched)}."
    if given.status == "not-fixed":
        return "The code fails, and no fix was found."
    if given.status == "no-bug-found":
        return _how_far_checked(verdict.before, verdict.original_support) + _unrun_part(verdict)
    if verdict.suite is None:
        return "It passes the failing test, but the run ended before the whole suite."
    if given.evidence == "compiles":
        return "It compiles now; there was nothing else to test."
    if given.status == "fixed":
        return _how_far_checked(verdict.suite, verdict.attempt_support)
    if verdict.task.tests_unused and not verdict.suite.checks:
        return "It compiles now, but it has no function that your examples could call."
    return "Nothing that could be run tells this proposal from the original."


def _how_far_checked(report: Report, support: Support) -> str:
    """Return a sentence on the tests that a program passed, and on the references."""
    passes = f"It {_tests_passed(report)}" if report.checks else ""
    if support.bug_shows_only_in_test:
        return (
            f"{passes}; a reference agrees, but no other input shows the bug, so that is no "
            "cross-check."
        )
    if comparison := support.cross_check:
        count = len(comparison.agreed)
        inputs = "every valid input" if comparison.whole else f"{count} generated inputs"
        agrees = f"agrees with an independent reference on {inputs}"
        comma = "," if report.tally and report.tally.kept else ""
        return f"{passes}{comma} and {agrees}." if passes else f"It {agrees}."
    if support.independent and support.agreed < ENOUGH and not support.dispute:
        few = f"a reference agreed on {support.agreed} generated inputs, too few for a cross-check"
        return f"{passes}; {few}." if passes else f"There were no tests, and {few}."
    if not passes:
        return "There were no tests to run, and no independent reference confirmed it."
    if support.dispute:
        return f"{passes}, but another input leaves a doubt."
    if support.agreed and not support.independent:
        return f"{passes}; its agreement with a reference is no independent check."
    return f"{passes}; no independent reference confirmed it."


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
    top = verdict.top_level
    if top is None or (top.as_script and top.as_script.ending == "raised"):
        return ""
    first, last = top.lines[0], top.lines[-1]
    where = f"line {first}" if first == last else f"lines {first} to {last}"
    what = "top-level code" if verdict.task.language == "python" else "`main`"
    return f" The {what} at {where} was not checked."


def _doubts(verdict: Verdict) -> Iterator[Doubt]:
    task = verdict.task
    if verdict.is_offered:
        report = verdict.suite or verdict.after or Report()
        yield from _open_questions(task, report, verdict.attempt_support, in_result=True)
    elif verdict.before and not verdict.failure:
        yield from _open_questions(task, verdict.before, verdict.original_support, in_result=False)
    if verdict.conviction and (caveat := _caveat(task)):
        yield Doubt(caveat)
    yield from map(Doubt, verdict.attempt.doubts)
    for refusal in verdict.refusals:
        yield Doubt(
            f"A change to {refusal.changed} passes the failing test, but was refused because "
            f"{replace(refusal.broken, line=None).describe()}"
        )
    script = verdict.top_level and verdict.top_level.as_script
    if script and script.ending == "raised":
        where = f" at line {script.line}" if script.line else ""
        yield Doubt(
            f"Run as a script, the file fails{where} with {script.error}. "
            f"Only {task.focus.name} was checked, not the top-level code that calls it."
        )


def _open_questions(
    task: Task, report: Report, support: Support, *, in_result: bool
) -> Iterator[Doubt]:
    """Yield what execution left open about a program that fails no test."""
    yield from map(Doubt, report.doubts)
    for check in report.checks:
        if check.verdict == "undecided" and isinstance(check.test, Case):
            call, case = show_call(task.spec.signature, check.test.args), check.test
            yield Doubt(
                f"{call} gives {show(check.outcome.value)} where {case.name} has "
                f"{show(case.expected)}. The description allows several answers, so that neither "
                "passes nor fails."
            )
    if dispute := support.dispute:
        dispute = replace(dispute, program="result" if in_result else "original")
        reading = (
            "Either may be wrong." if dispute.source else "That is a bug if the input is valid."
        )
        sentences = [f"{dispute.describe()}.", "" if dispute.kind == "too-slow" else reading]
        yield Doubt(" ".join(filter(None, [*sentences, _caveat(task)])), dispute)


def _caveat(task: Task) -> str:
    """Return why a generated input may prove nothing, if a constraint was not understood."""
    unread = task.spec.constraints.unread
    return f"Check that the input obeys this, which was not read: {unread[0]}" if unread else ""
