"""Put a verdict into words, as a result. Nothing edits a sentence afterwards."""

from dataclasses import replace

from falsework.core.result import ChangedFile, Counterexample, Result
from falsework.pipeline.verdict import Verdict, label
from falsework.pipeline.word.doubts import doubts_of
from falsework.pipeline.word.summary import summary_of, tried_in_words
from falsework.text.cause import describe_change
from falsework.text.hunks import places
from falsework.text.source import Source


def word(verdict: Verdict, original: Source) -> Result:
    """Return the result, less what only the run knows. `original` is the task's file."""
    given, failure = label(verdict), verdict.failure
    proposal = replace(verdict.attempt, original_code=verdict.task.code).code
    support = verdict.attempt_support if verdict.is_offered else verdict.original_support
    result = Result(
        status=given.status,
        evidence=given.evidence,
        summary=summary_of(verdict, given),
        origin="original",
        lines=_line_of(failure, verdict.task.name),
        counterexample=failure,
        doubts=tuple({doubt.text: doubt for doubt in doubts_of(verdict)}.values()),
        proposal=proposal if verdict.fixing else None,
        checked=replace(support.checked, text=tried_in_words(support)),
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
