"""How a project's suite does without any patch, and what each of its tests runs."""

import posixpath
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from falsework.workspace.project.copy import Overlay, ProjectCopy
from falsework.workspace.project.failure import Failure
from falsework.workspace.project.runs import TestRun, TestSession, bits_in, run_pytest

_FIRST_CPU = 15.0
"""For one test. The limit falls after each test that reaches it, so that many cannot add up."""
_CPU_BESIDE_A_HANG = 5.0


@dataclass(frozen=True)
class Baseline:
    tests: Mapping[str, TestRun] = field(default_factory=dict)
    unrun: Sequence[str] = ()
    """What could not be collected or run, each as a node id or in words."""
    scope: Sequence[str] = ()
    """The part of the suite that pytest can collect, if not all of it."""
    marked: Sequence[str] = ()
    """The files whose lines were recorded. Of any other, nothing is known."""
    shared: Mapping[str, int] = field(default_factory=dict)
    """Lines whose work may serve any test: they ran on import, in a shared fixture, or in a test
    that left state behind. One bit stands for each line of a file."""
    libraries: Sequence[str] = ()
    """The installed files that were imported."""


async def record_baseline(copy: ProjectCopy, failure: Failure, sources: Sequence[str]) -> Baseline:
    """Run the suite with a probe in every function of `sources`."""
    late, file = failure.first.late, failure.file
    without_extras: Overlay = dict.fromkeys(copy.extras)
    nearer = dict.fromkeys(filter(None, (file and posixpath.dirname(file), file)))
    scope: list[str] = []
    for scope in ([], *([path] for path in nearer if path not in copy.extras)):
        session = await run_pytest(
            copy,
            without_extras,
            nodes=scope,
            cpu=_CPU_BESIDE_A_HANG if late else _FIRST_CPU,
            waits=True,
            impatient=True,
            also=[path for path in failure.files if path not in copy.extras],
            skip=failure.nodes if late else [],
            mark=list(sources),
        )
        if session.transcript.of("collected") and (session.collected or late or copy.extras):
            break
    reports = session.transcript.of("reach")
    # After a restart, nothing says what the lost process had set up.
    whole = reports[0] if len(reports) == 1 == len(session.transcript.of("collected")) else {}
    return Baseline(
        tests=session.tests,
        unrun=_unrun(session, failure, scope),
        scope=scope,
        marked=[str(path) for path in whole.get("marked", ())],
        shared=bits_in(whole.get("shared", {})),
        libraries=[str(path) for path in whole.get("loaded", ())],
    )


def _unrun(session: TestSession, failure: Failure, scope: list[str]) -> list[str]:
    if not session.transcript.of("collected"):
        return ["the whole suite, which pytest could not collect"]
    known = {*session.tests, *failure.nodes}
    outside = [f"the tests outside {path}" for path in scope]
    return [*outside, *session.uncollected, *(n for n in session.collected if n not in known)]
