"""Find what a fix changes beyond the bug."""

from dataclasses import replace
from functools import partial

from falsework.changes.side_effects import side_effects
from falsework.core.diff_result import ChangedDefinition
from falsework.core.patch import Patch
from falsework.errors import InputError
from falsework.events import Finished, Notice, Started, emit
from falsework.pipeline.run import Run
from falsework.pipeline.verdict import Verdict, label
from falsework.workspace.project import Target
from falsework.workspace.project.workspace import ProjectWorkspace

_EFFORT, _THOROUGH_EFFORT = 0.2, 1.0
"""As shares of what `falsework diff` spends."""
_MOST_TESTS = 25


async def with_side_effects(
    run: Run, verdict: Verdict, target: Target, workspace: ProjectWorkspace
) -> Verdict:
    """Return the verdict with what a fix changes on the calls of the other tests, and near them."""
    failure, suite = workspace.found.failure, workspace.found.suite
    if label(verdict).status != "fixed" or not any(each.passed for each in suite.before.values()):
        return verdict
    emit(Started("effects", "Comparing old and new on the other tests' calls"))
    failed = [node for node, each in suite.before.items() if each.outcome == "failed"]
    root = suite.copy.layout.root
    compare_calls = partial(
        side_effects,
        run.sandbox,
        replace(target, python=suite.copy.python),
        root,
        workspace.files.overlay(verdict.attempt.patch),
        failing=[*failure.nodes, *failed],
        error=failure.first.error,
        seed=verdict.task.seed,
        nodes=_passing_through(verdict.attempt.patch, workspace),
        effort=_THOROUGH_EFFORT if verdict.task.thorough else _EFFORT,
    )
    try:
        changes = await run.bounded(compare_calls, costs_money=False)
    except InputError as error:
        emit(Notice(f"What else the fix changes was not compared. {error}"))
        return verdict
    stopped = changes is None
    changes = [change for change in changes or () if not _is_the_bug(change, failure.first.error)]
    differing = [change.name for change in changes if change.verdict == "differs"]
    text = f"Other calls differ: {', '.join(differing)}" if differing else "No other call differs"
    emit(Finished("effects", "Stopped" if stopped else text))
    return replace(verdict, side_effects=tuple(changes))


def _is_the_bug(change: ChangedDefinition, error: str) -> bool:
    """Return whether the original only met the failing test's error, as within a `repr`."""
    found = change.counterexample
    return found is not None and f"raises {error.partition(':')[0]}" in found.before


def _passing_through(patch: Patch, workspace: ProjectWorkspace) -> list[str]:
    """Return some quick tests that pass through the changed functions, if any are known to."""
    suite = workspace.found.suite
    nodes = suite.reaching(workspace.files.changed_functions(patch))
    tests = (node.partition("[")[0] for node in nodes if suite.before[node].passed)
    return list(dict.fromkeys(tests))[:_MOST_TESTS]
