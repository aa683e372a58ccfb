"""Assess the repair of a project in which a capable model took turns."""

from dataclasses import replace

from falsework.core.attempt import Reference
from falsework.core.task import Task
from falsework.models import Model
from falsework.pipeline.project.task import task_for
from falsework.pipeline.run import Run
from falsework.pipeline.verdict import Refusal, Verdict
from falsework.strategies.project.repair import ProjectRepair
from falsework.workspace.counterexamples import from_check
from falsework.workspace.project import Target
from falsework.workspace.project.workspace import ProjectWorkspace


async def led_by(
    model: Model, run: Run, blank: Task, target: Target, workspace: ProjectWorkspace
) -> Verdict:
    """Return the verdict on the best attempt of a repair in which the model takes turns."""
    found = workspace.found
    task = task_for(next(iter(found.suspects), None), blank, target, found, None)
    repair = ProjectRepair(task, model, workspace, target.said)
    try:
        await run.bounded(repair.run)
    finally:
        await repair.siblings.close()
    attempt = repair.best
    if changed := workspace.files.changed_functions(attempt.patch):
        task = task_for(changed[0], blank, target, found, None)
    if reference := repair.siblings.reference_for(task.focus):
        # A model that was shown the sibling tests has seen nothing of the reference.
        attempt = replace(attempt, references=(Reference(reference),))
    verdict = await run.assess(task, attempt, workspace, fixing=True)
    refusals = [
        Refusal(", ".join(patch.paths), from_check(report.failures[0], None))
        for patch, report in repair.attempts.broken_by.items()
        if patch != attempt.patch and not verdict.is_offered
    ]
    return replace(
        verdict,
        refusals=(*verdict.refusals, *refusals),
        siblings=repair.siblings.results.get(attempt.patch, ()),
    )
