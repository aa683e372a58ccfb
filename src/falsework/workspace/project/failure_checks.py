"""Turn a run of a project's test into a check, with the place at which it failed."""

from falsework.core.behaviour import Behaviour
from falsework.core.task import Script
from falsework.workspace.bounds import is_test_file
from falsework.workspace.project.investigation import Investigation
from falsework.workspace.project.prompt_context import source_of
from falsework.workspace.project.runs import TestRun
from falsework.workspace.protocol import Check

_ERROR_LINES = 6
_ERROR_LENGTH = 600


def check_of(run: TestRun, found: Investigation) -> Check:
    """Return the check. Its place is the innermost frame in the project's own source."""
    if run.passed:
        return Check(Script("", run.node), Behaviour("returned", cpu=run.cpu), "passed")
    in_source = [place for place in run.frames if not is_test_file(place[0])]
    path, line = in_source[-1] if in_source else ("", None)
    error = "\n".join(run.error.splitlines()[:_ERROR_LINES])[:_ERROR_LENGTH]
    outcome = Behaviour(
        "time-limit" if run.late else "raised",
        error=f"it is now skipped ({error})" if run.outcome == "skipped" else error,
        line=line,
        path=path,
        cpu=run.cpu,
    )
    # A model has been shown the failing test already.
    shown = run.doctest or run.node in found.suite.failure.nodes
    test = None if shown else found.index.at(*run.place)
    return Check(Script(source_of(test) if test else "", run.node), outcome, "failed")
