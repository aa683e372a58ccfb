"""Try the likeliest functions in turn, for a small model, for no model and for the baselines."""

from collections.abc import Iterator
from dataclasses import replace

from falsework.core.patch import ORIGINAL
from falsework.core.task import Task
from falsework.events import Notice, Started, emit
from falsework.models import profile_of
from falsework.pipeline.project.task import task_for
from falsework.pipeline.run import Run
from falsework.pipeline.verdict import Verdict, label
from falsework.workspace.project import Target
from falsework.workspace.project.excerpt import excerpt_of
from falsework.workspace.project.functions import Function
from falsework.workspace.project.investigation import Investigation
from falsework.workspace.project.prompt_context import PromptBudget
from falsework.workspace.project.workspace import ProjectWorkspace

SUSPECTS_TRIED = 3
_TRIED_IF_THOROUGH = 8


async def suspect_by_suspect(
    run: Run, blank: Task, target: Target, workspace: ProjectWorkspace
) -> Verdict:
    """Return the first verdict with a fix, or else the first suspect's, with all refusals."""
    found = workspace.found
    budget = PromptBudget(run.model.context, profile_of(run.model).slow) if run.model else None
    if not found.suspects:
        return await _search_and_assess(
            run, task_for(None, blank, target, found, budget), workspace
        )
    verdicts: list[Verdict] = []
    suspects = _worth_trying(blank, found, workspace, budget or PromptBudget())
    for function in suspects:
        emit(Started("suspect", f"Trying {function.label}"))
        task = task_for(function, blank, target, found, budget)
        if verdicts and budget and budget.slow and not task.thorough:
            task = replace(task, rounds=0)  # a round takes minutes, and this code is likely right
        verdict = await _search_and_assess(run, task, workspace)
        if verdict.suite and not verdict.suite.clean and not run.stopped:
            # The test that it broke is now run on every candidate, so a search may do better.
            again = await _search_and_assess(run, task, workspace)
            verdict = again if again.is_offered else verdict
        if label(verdict).status != "not-fixed":
            return await _nearest_the_cause(run, verdict, suspects, target, workspace)
        verdicts.append(verdict)
        if run.stopped:
            break
    return replace(
        verdicts[0],
        searched=tuple(each.task.focus.name for each in verdicts),
        refusals=tuple(refusal for each in verdicts for refusal in each.refusals),
    )


async def _nearest_the_cause(
    run: Run,
    verdict: Verdict,
    others: Iterator[Function],
    target: Target,
    workspace: ProjectWorkspace,
) -> Verdict:
    """Return a quick repair, or one of another suspect if that mends more of the failing tests.

    An edit to a caller can pass one test, where the fault that fails several lies in its callee.
    """
    found, alone = workspace.found, replace(run, model=None)
    for function in others if verdict.attempt.origin == "quick" else ():
        reaching = found.suite.reaching([function])
        if sum(not found.suite.before[node].passed for node in reaching) > _mended(verdict):
            task = task_for(function, replace(verdict.task, candidates=()), target, found, None)
            rival = await _search_and_assess(alone, task, workspace)
            verdict = rival if rival.is_offered and _mended(rival) > _mended(verdict) else verdict
    run.stopped = alone.stopped
    return verdict


def _mended(verdict: Verdict) -> int:
    return verdict.suite.tally.mended if verdict.suite and verdict.suite.tally else 0


async def _search_and_assess(run: Run, task: Task, workspace: ProjectWorkspace) -> Verdict:
    attempt = await run.search(task, workspace, fixing=True)
    return await run.assess(task, attempt, workspace, fixing=True)


def _worth_trying(
    blank: Task, found: Investigation, workspace: ProjectWorkspace, budget: PromptBudget
) -> Iterator[Function]:
    """Yield the suspects in order, those that the user's candidates change first."""
    focus = found.focus
    patches = [workspace.edit(ORIGINAL, proposal, focus).patch for proposal in blank.candidates]
    changed = [f for patch in patches for f in workspace.files.changed_functions(patch)]
    suspects = sorted(found.suspects, key=lambda function: function not in changed)
    first, *others = suspects[: _TRIED_IF_THOROUGH if blank.thorough else SUSPECTS_TRIED]
    yield first
    for function in others:
        if not budget.holds(excerpt_of(function)):
            emit(Notice(f"{function.label} was not tried: it is too long for the model."))
        elif not (budget.slow and function in found.trace.loading):
            yield function
