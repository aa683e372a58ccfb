"""What else a fix changes, beside the failure that it mends."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from falsework.changes.examine import Examination, Plan
from falsework.changes.git import Files, Versions
from falsework.core.diff_result import ChangedDefinition
from falsework.sandbox import Sandbox
from falsework.workspace.project import Target


async def side_effects(
    sandbox: Sandbox,
    target: Target,
    root: Path,
    files: Files,
    *,
    failing: Sequence[str],
    error: str = "",
    seed: int = 0,
    nodes: Sequence[str] = (),
    effort: float = 0.5,
) -> list[ChangedDefinition]:
    """Compare the project at `root` with and without `files`, on and near the tests' calls.

    The `failing` tests are not run. A call on which the original raises an exception of the same
    type as `error` is taken for the bug itself, and left out. Git is not needed.
    `nodes` are the tests to record from, if not all.
    """
    versions = Versions(root, old={}, new=files, changed=tuple(files))
    plan = Plan(
        target,
        skip=failing,
        nodes=nodes,
        effort=effort,
        seed=seed,
        known_error=error.partition(":")[0],
        compares_tests=False,
    )
    examination = Examination(versions, plan)
    with ExitStack() as stack:
        await examination.run(sandbox, stack)
    return examination.verdicts
