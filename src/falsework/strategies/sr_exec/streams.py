"""Feed the Scaffold Stream and the Analytic Stream into the candidates, and schedule the two."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import TypeAlias

from falsework.core.attempt import Attempt
from falsework.errors import ModelError
from falsework.events import Notice, emit
from falsework.languages import language_named
from falsework.models import Model, profile_of
from falsework.strategies.candidates import Candidates
from falsework.strategies.sr_exec.analytic import analyse
from falsework.strategies.sr_exec.scaffold import build_scaffold, second_reference

Stream: TypeAlias = Callable[[Candidates, Model], Awaitable[None]]


async def scaffold_stream(candidates: Candidates, model: Model) -> None:
    """Add a blind reference and its ideas for inputs, unless there is a reference already."""
    task = candidates.task
    if not candidates.references:
        brief = profile_of(model).slow and not task.thorough
        # A Spec holds no code, so the reference cannot copy the bug.
        scaffold = await build_scaffold(task.spec, task.language, model, brief=brief)
        candidates.suggestions = scaffold.suggestions
        await candidates.add_reference(scaffold.reference)


async def ask_second_opinion(candidates: Candidates, model: Model) -> None:
    """Add another blind reference."""
    task, brief = candidates.task, profile_of(model).slow
    scaffold = await second_reference(task.spec, task.language, model, brief=brief)
    await candidates.add_reference(scaffold.reference)


async def analytic_stream(candidates: Candidates, model: Model) -> None:
    """Add the model's fix. It starts from a partial quick repair, if that is the best there is.

    It is not shown what a reference answers, so what it writes stays independent of that.
    """
    task, workspace = candidates.task, candidates.workspace
    start = partial_repair(candidates) or candidates.original
    leader = candidates.leader
    found = leader.failure if leader and leader.is_original and leader.report.clean else None
    fix = await analyse(
        task, model, workspace, start.patch, None if found and found.source else found
    )
    if fix and fix.cause:
        fix = replace(fix, cause=f"{start.cause} {fix.cause}".strip())
    await candidates.add_candidate(fix)


def partial_repair(candidates: Candidates) -> Attempt | None:
    """Return the leader if it is a quick repair that still fails, with the right header."""
    leader, entry = candidates.leader, candidates.task.spec.signature
    if leader is None or leader.attempt.origin != "quick" or leader.report.clean:
        return None
    program = candidates.examiner.callee.excerpt(leader.attempt.patch)
    names = [each.name for each in language_named(program.language).definitions(program.code)]
    return leader.attempt if not entry or entry.kind == "program" or entry.name in names else None


async def side_by_side(
    scaffold: Stream, analytic: Stream, candidates: Candidates, model: Model
) -> None:
    """Run both streams, at once if the model can. With a fix at hand, the scaffold goes first,
    and the model is asked for another fix only if that one is not confirmed."""
    profile, leader = profile_of(model), await candidates.run_all()
    if leader.passes and (candidates.references or not leader.is_original):
        await scaffold(candidates, model)
        leader = await candidates.run_all()
        # A capable model's fix is likelier right than a guess that nothing confirms.
        guess = leader.attempt.origin == "quick" and not leader.comparison.agreed
        if not leader.passes or (guess and profile.trusted):
            await analytic(candidates, model)
    elif profile.concurrent:
        streams = analytic(candidates, model), scaffold(candidates, model)
        # One stream's failure must not waste the other's reply.
        for failure in filter(None, await asyncio.gather(*streams, return_exceptions=True)):
            raise failure
    else:
        await analytic(candidates, model)
        await scaffold(candidates, model)


@asynccontextmanager
async def surviving_model_failure(candidates: Candidates) -> AsyncIterator[None]:
    """Turn a model's failure into a warning, if a candidate passes the tests without it."""
    try:
        yield
    except ModelError as error:
        leader = await candidates.run_all()
        if leader.is_original or not leader.report.clean:
            raise
        emit(Notice(f"The model failed, so the fix was checked without it. {error}"))
