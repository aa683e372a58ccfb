"""Say what only the repair of a project can show."""

from collections.abc import Iterator

from falsework.core.diff_result import ChangedDefinition, Difference
from falsework.core.result import Doubt
from falsework.pipeline.verdict import Verdict


def further_checks(verdict: Verdict) -> str:
    """Return the sentences that follow the summary of a fix, each after a space."""
    return "".join(f" {sentence}" for sentence in _further_checks(verdict))


def _further_checks(verdict: Verdict) -> Iterator[str]:
    if verdict.is_from_report:
        yield "A model wrote the failing test from the report."
    tally = verdict.suite.tally if verdict.suite else None
    if tally and tally.unaffected:
        yield f"Tests that do not reach the change were not run again ({tally.unaffected})."
    if siblings := verdict.siblings:
        passing, confirming = sum(s.passes for s in siblings), sum(s.confirms for s in siblings)
        yield (
            f"It passes {passing} of {len(siblings)} tests that a model wrote without sight of "
            f"the code, {confirming or 'none'} of which failed before."
        )
    for change in verdict.side_effects:
        if (found := change.counterexample) and not found.shows_in_test:
            # It may be just another case of the bug, so it raises no doubt.
            yield f"Near the tests' calls, it also changes {_difference(change, found)}."
    if same := [change for change in verdict.side_effects if change.verdict == "same"]:
        names = ", ".join(change.name for change in same)
        calls = sum(change.checked.inputs for change in same)
        yield f"Old and new {names} agree on {calls} other calls."


def _difference(change: ChangedDefinition, found: Difference) -> str:
    call = "; ".join(found.call.strip().splitlines())
    return f"{change.name}: `{call}` (before: {found.before}; now: {found.after})"


def project_doubts(verdict: Verdict) -> Iterator[Doubt]:
    if not verdict.is_offered:
        if verdict.task.suspect and verdict.edits:
            diff = "".join(edit.diff() for edit in verdict.edits)
            yield Doubt(f"This was the best attempt, and it is no fix:\n{diff.rstrip()}")
        return
    for change in verdict.side_effects:
        if (found := change.counterexample) and found.shows_in_test:
            yield Doubt(f"A passing test gets another result from {_difference(change, found)}.")
    for sibling in (sibling for sibling in verdict.siblings if not sibling.passes):
        before = "passed before the fix, and fails now" if sibling.passed_before else "still fails"
        yield Doubt(
            f"A test that a model wrote without sight of the code {before}: {sibling.error}\n"
            f"Either may be wrong.\n{sibling.source}"
        )
