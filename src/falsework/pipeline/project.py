"""Repair a failing test in a project: led by a capable model, or else suspect by suspect."""

import os
import shlex
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace

from falsework.core.attempt import Reference
from falsework.core.patch import ORIGINAL, Symbol
from falsework.core.result import Result
from falsework.core.task import Script, Spec, Task
from falsework.errors import FalseworkError, InputError
from falsework.events import Notice, Started, emit, listening
from falsework.models import Model, profile_of
from falsework.pipeline.deliver import Debugged
from falsework.pipeline.journal import Journal
from falsework.pipeline.load import with_options
from falsework.pipeline.options import Options
from falsework.pipeline.run import Run
from falsework.pipeline.verdict import Refusal, Verdict, label
from falsework.pipeline.word import word
from falsework.strategies.project.repair import GUESSED, ProjectRepair
from falsework.workspace.counterexamples import from_check
from falsework.workspace.project import Target
from falsework.workspace.project.emitted_test import copied_test, running_test
from falsework.workspace.project.excerpt import excerpt_of
from falsework.workspace.project.functions import Function
from falsework.workspace.project.investigation import Investigation, investigate
from falsework.workspace.project.prompt_context import PromptBudget, spec_of, test_in_words
from falsework.workspace.project.workspace import ProjectWorkspace

SUSPECTS_TRIED = 3
_TRIED_IF_THOROUGH = 8


async def debug_project(run: Run, target: Target, options: Options) -> Debugged:
    """Reproduce the failure, and search for a fix. Raises if there is no failure to work on."""
    if options.get("tests") is not None:
        raise InputError("A project is checked by its own tests. Leave out --tests.")
    blank = with_options(Task(""), options, run.settings)  # refuses an unreadable file at once
    journal = Journal()
    with ExitStack() as stack, listening(journal):
        found = await run.bounded(lambda: investigate(run.sandbox, target, stack))
        if found is None:
            raise FalseworkError(f"Stopped ({run.stopped}) while the project's tests first ran.")
        workspace = ProjectWorkspace(found, blank.seed)
        try:
            verdict = await _repair(run, blank, target, workspace)
            result = word(verdict, workspace.source(verdict.task.name))
        except FalseworkError as error:
            return Debugged(run.with_record(Result.failure(error), journal), blank)
    edits = verdict.edits if verdict.is_offered else ()
    test = _regression_test(found, verdict.task.name)
    return Debugged(run.with_record(result, journal), verdict.task, edits, lambda _: test)


async def _repair(run: Run, blank: Task, target: Target, workspace: ProjectWorkspace) -> Verdict:
    model = run.model
    if not (model and profile_of(model).takes_turns and run.settings.strategy == "sr-exec"):
        return await _suspect_by_suspect(run, blank, target, workspace)
    verdict = await _led_by(model, run, blank, target, workspace)
    if verdict.is_offered or run.stopped or not (blank.quick_repairs or blank.reference):
        return verdict
    alone = replace(run, model=None)
    fallback = await _suspect_by_suspect(alone, replace(blank, candidates=()), target, workspace)
    run.stopped = alone.stopped
    if not fallback.is_offered:
        return verdict
    doubts = (*fallback.attempt.doubts, *[GUESSED] * (fallback.attempt.origin == "quick"))
    return replace(fallback, attempt=replace(fallback.attempt, doubts=doubts))


async def _led_by(
    model: Model, run: Run, blank: Task, target: Target, workspace: ProjectWorkspace
) -> Verdict:
    """Return the verdict on the best attempt of a repair in which the model takes turns."""
    found = workspace.found
    task = _task_for(next(iter(found.suspects), None), blank, target, found, None)
    repair = ProjectRepair(task, model, workspace, target.spec or "")
    try:
        await run.bounded(repair.run)
    finally:
        await repair.siblings.close()
    attempt = repair.best
    if changed := workspace.files.changed_functions(attempt.patch):
        task = _task_for(changed[0], blank, target, found, None)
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


async def _suspect_by_suspect(
    run: Run, blank: Task, target: Target, workspace: ProjectWorkspace
) -> Verdict:
    """Return the first verdict with a fix, or else the first suspect's, with all refusals."""
    found = workspace.found
    budget = PromptBudget(run.model.context, profile_of(run.model).slow) if run.model else None
    if not found.suspects:
        return await _search_and_assess(
            run, _task_for(None, blank, target, found, budget), workspace
        )
    verdicts: list[Verdict] = []
    for function in _worth_trying(blank, found, workspace, budget or PromptBudget()):
        emit(Started("suspect", f"Trying {function.label}"))
        task = _task_for(function, blank, target, found, budget)
        if verdicts and budget and budget.slow and not task.thorough:
            task = replace(task, rounds=0)  # a round takes minutes, and this code is likely right
        verdict = await _search_and_assess(run, task, workspace)
        if verdict.suite and not verdict.suite.clean and not run.stopped:
            # The test that it broke is now run on every candidate, so a search may do better.
            again = await _search_and_assess(run, task, workspace)
            verdict = again if again.is_offered else verdict
        if label(verdict).status != "not-fixed":
            return verdict
        verdicts.append(verdict)
        if run.stopped:
            break
    return replace(
        verdicts[0],
        searched=tuple(each.task.focus.name for each in verdicts),
        refusals=tuple(refusal for each in verdicts for refusal in each.refusals),
    )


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


def _task_for(
    function: Function | None,
    blank: Task,
    target: Target,
    found: Investigation,
    budget: PromptBudget | None,
) -> Task:
    """Return the task about a function, or for None about the likeliest module."""
    failure = found.failure
    test = test_in_words(failure, found.trace, budget)
    blank = replace(blank, tests=(Script("", failure.first.node),))
    if function is None:
        module, description = found.modules[0], f"{target.spec or ''}\n\n{test}".strip()
        return replace(
            blank,
            code=module.source.text,
            name=module.name,
            suspect=Symbol(module.name, ""),
            spec=Spec(description),
            quick_repairs=False,
        )
    return replace(
        blank,
        code=function.module.source.text,
        name=function.module.name,
        suspect=function.symbol,
        spec=spec_of(function, excerpt_of(function), test, target.spec, budget),
    )


def _regression_test(found: Investigation, path: str) -> str:
    """Return a test file that fails as the project did. `path` is any file of the project."""
    failure, test, layout = found.suite.failure, found.trace.test, found.suite.copy.layout
    if failure.command:
        return running_test(failure.command, os.path.relpath(layout.root / path, layout.here))
    nodes = []
    for node in failure.nodes:
        file, colons, rest = node.partition("::")
        nodes.append(os.path.relpath(layout.file_named(file), layout.root) + colons + rest)
    rerun = running_test(shlex.join(["python", "-m", "pytest", *nodes]), path)
    is_one_test = len({node.partition("[")[0] for node in nodes}) == 1
    return (copied_test(test, failure.first.node) if test and is_one_test else None) or rerun
