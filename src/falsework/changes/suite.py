"""Find the tests that pass on one side of a change only."""

import asyncio
import re
from collections.abc import Collection, Sequence

from falsework.changes.find import Change
from falsework.changes.recording import PYTEST_OPTIONS, TEST_CPU, Recording
from falsework.changes.sides import Sides, Version
from falsework.core.diff_result import Difference
from falsework.workspace.project.runs import TestRun, TestSession, run_pytest

_REPEATS = 4
_MOST_REPEATED = 10
_MISSING = re.compile(r"(?:ImportError|ModuleNotFoundError|AttributeError|NameError|TypeError)\b")


async def differing_tests(
    sides: Sides, recording: Recording, changes: Collection[Change], *, effort: float
) -> dict[str, Difference]:
    """Return tests that reach these changes, or that fail, and that pass on one side only."""
    untraced = any(change.definition.kind != "function" for change in changes)
    after = {
        node: run
        for node, run in recording.session.tests.items()
        if not (run.late or run.obstacle or run.doctest or run.outcome == "skipped")
        and (
            untraced or not run.passed or any(c in changes for c in recording.reached.get(node, ()))
        )
    }
    if not after:
        return {}
    before = await _run(sides.old, list(after), effort)
    nodes = [node for node in after if _tells_apart(before.tests.get(node), after[node])]
    nodes = nodes[:: 1 + len(nodes) // _MOST_REPEATED]
    for _ in range(_REPEATS):
        if nodes:
            old, new = await asyncio.gather(
                *(_run(v, nodes, effort) for v in (sides.old, sides.new))
            )
            nodes = [
                node
                for node in nodes
                if (old.of(node).passed, new.of(node).passed)
                == (not after[node].passed, after[node].passed)
            ]
    return {node: _difference(before.of(node), after[node]) for node in nodes}


def suite_warnings(sides: Sides, recording: Recording) -> list[str]:
    """Say which tests were not used, and why."""
    session = recording.session
    if not sides.new.copy.has_pytest:
        return [f"No tests were run, because {sides.new.copy.python} has no pytest."]
    warnings = []
    if uncollected := session.uncollected:
        report = next(iter(uncollected.values()))
        cause = (str(report.get("error")).strip().splitlines() or [""])[-1]
        warnings.append(f"Tests could not be collected from {_listed(list(uncollected))}: {cause}")
    elif not session.transcript.of("collected"):
        warnings.append(f"pytest did not start: {session.of('').error.partition(': ')[2]}")
    elif not session.collected:
        warnings.append("The project has no tests that pytest finds.")
    if unrun := len(set(session.collected) - session.tests.keys()):
        warnings.append(
            f"{unrun} of {len(session.collected)} tests, those farthest from the change, were not "
            "run for lack of time. --thorough runs more."
        )
    stopped = [node for node, run in session.tests.items() if run.late or run.obstacle]
    if stopped := [node for node in stopped if recording.reached.get(node)]:
        warnings.append(f"Stopped by a time limit or by the sandbox: {_listed(stopped)}.")
    return warnings


def _tells_apart(before: TestRun | None, after: TestRun) -> bool:
    """A test that only uses a new name or a new signature shows no difference in behaviour."""
    if before is None or before.late or before.obstacle or before.outcome == "skipped":
        return False
    if before.passed == after.passed:
        return False
    in_test = not before.frames or before.frames[-1][0] == before.place[0]
    misfit = after.passed and _MISSING.match(before.error) and in_test
    return not misfit


async def _run(version: Version, nodes: Sequence[str], effort: float) -> TestSession:
    files = list(dict.fromkeys(node.partition("::")[0] for node in nodes))
    return await run_pytest(
        version.copy,
        version.overlay,
        cpu=TEST_CPU * effort,
        waits=True,
        nodes=files,
        only=list(nodes),
        options=PYTEST_OPTIONS,
    )


def _difference(before: TestRun, after: TestRun) -> Difference:
    def outcome(run: TestRun) -> str:
        return "passes" if run.passed else f"fails with {run.error.partition(chr(10))[0][:300]}"

    command = f"[sys.executable, '-m', 'pytest', '-q', {after.node!r}]"
    test = f"assert subprocess.run({command}, cwd=ROOT).returncode == {int(not after.passed)}"
    source = "the project's tests"
    return Difference(after.node, outcome(before), outcome(after), source, test=test)


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")
