"""Say what only the repair of a project can show."""

from collections.abc import Iterator

from falsework.core.result import Doubt
from falsework.pipeline.verdict import Verdict


def further_checks(verdict: Verdict) -> str:
    """Return the sentences that follow the summary of a fix, each after a space."""
    if not (siblings := verdict.siblings):
        return ""
    passing, confirming = sum(s.passes for s in siblings), sum(s.confirms for s in siblings)
    return (
        f" It passes {passing} of {len(siblings)} tests that a model wrote without sight of the "
        f"code, {confirming or 'none'} of which failed before."
    )


def project_doubts(verdict: Verdict) -> Iterator[Doubt]:
    if not verdict.is_offered:
        if verdict.task.suspect and verdict.edits:
            diff = "".join(edit.diff() for edit in verdict.edits)
            yield Doubt(f"This was the best attempt, and it is no fix:\n{diff.rstrip()}")
        return
    for sibling in (sibling for sibling in verdict.siblings if not sibling.passes):
        before = "passed before the fix, and fails now" if sibling.passed_before else "still fails"
        yield Doubt(
            f"A test that a model wrote without sight of the code {before}: {sibling.error}\n"
            f"Either may be wrong.\n{sibling.source}"
        )
