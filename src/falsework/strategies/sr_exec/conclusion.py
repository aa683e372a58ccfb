"""Choose the attempt to hand back: the best candidate made small, or else a reference."""

from dataclasses import replace

from falsework.core.attempt import Attempt
from falsework.core.patch import ORIGINAL
from falsework.core.result import Counterexample
from falsework.core.task import Task
from falsework.events import Finished, Started, emit
from falsework.languages import language_named
from falsework.models import Model, profile_of
from falsework.strategies.candidates import Candidates, Trial
from falsework.strategies.sr_exec.integration import rival_input, unproven_rival
from falsework.verify.minimise import minimise


async def conclude(candidates: Candidates, model: Model | None) -> Attempt:
    # A small model's programs often pass a few tests by luck.
    distrust = model is not None and not profile_of(model).trusted
    leader = await candidates.run_all()
    attempt = candidates.completed(leader.attempt)
    if not leader.report.clean or await _is_convicted_original(candidates, leader):
        return await _reference_as_fix(candidates, distrust) or attempt
    if distrust and (crash := await _refutation(candidates, leader)):
        doubt = f"A fix that passes your tests was found, and is not offered. {crash.describe()}."
        kept = _with_doubt(candidates.completed(candidates.original), doubt)
        return await _reference_as_fix(candidates, distrust) or kept
    if (dispute := _lost_dispute(leader)) and (
        rewrite := await _reference_as_fix(candidates, distrust)
    ):
        doubt = f"A smaller edit passes your tests too, but with it {dispute.describe()}."
        return _with_doubt(rewrite, f"{doubt} Either may be wrong.")
    if not leader.is_original:
        return await _minimised(candidates, leader)
    if rival := await unproven_rival(candidates):
        return await _minimised(candidates, await candidates.trial(rival))
    if not candidates.references and (found := await rival_input(candidates)):
        dispute = replace(found, source="a proposed fix")
        return _with_doubt(attempt, f"{dispute.describe()}. Either may be wrong.")
    return attempt


def _with_doubt(attempt: Attempt, doubt: str) -> Attempt:
    return replace(attempt, doubts=(*attempt.doubts, doubt))


async def _minimised(candidates: Candidates, leader: Trial) -> Attempt:
    emit(Started("minimise", "Undoing needless changes"))
    fix = leader.attempt.patch
    trials = [await candidates.trial(candidates.original), leader] if candidates.references else []
    decisive = [trial.failure.args for trial in trials if trial.failure and trial.failure.args]
    task, workspace = candidates.task, candidates.workspace
    small = await minimise(task, fix, workspace, candidates.suggestions, decisive)
    emit(Finished("minimise", "Nothing to undo" if small == fix else "Undid needless changes"))
    candidates.propose(replace(candidates.completed(leader.attempt), patch=small, unminimised=fix))
    return candidates.best


async def _refutation(candidates: Candidates, leader: Trial) -> Counterexample | None:
    """Return a surely valid input that crashes a fix which is not the user's own."""
    if leader.passes or leader.is_original or candidates.task.candidates:
        return None
    return await candidates.examiner.conviction(leader.attempt.patch, ())


def _lost_dispute(leader: Trial) -> Counterexample | None:
    """Return where a guessed edit departs from a reference, which is the likelier to be right."""
    return leader.failure if leader.attempt.guessed and leader.comparison.difference else None


async def _is_convicted_original(candidates: Candidates, leader: Trial) -> bool:
    if not leader.is_original or leader.passes:
        return False
    return candidates.has_users_reference or await candidates.original_convicted()


async def _reference_as_fix(candidates: Candidates, distrust: bool) -> Attempt | None:
    """Return the first reference that passes the tests in the original's place."""
    task, workspace = candidates.task, candidates.workspace
    for reference in candidates.references:
        stand_in = candidates.stand_in(reference)
        program = candidates.examiner.callee.program(stand_in)
        if program.language != task.language:
            continue
        doubted = distrust and not reference.supplied
        if doubted and await candidates.examiner.conviction(stand_in, ()):
            continue
        # In a single file the stand-in is the reference alone, without the file's other code.
        merged = (
            stand_in if task.suspect else workspace.edit(ORIGINAL, program.code, task.focus).patch
        )
        for patch in (merged, stand_in) if _is_garbled(task) else (merged,):
            if (await workspace.test(patch)).clean:
                return candidates.completed(Attempt(patch, "reference", references=(reference,)))
    return None


def _is_garbled(task: Task) -> bool:
    """Return whether the file does not parse, and has no whole function to lose."""
    language = language_named(task.language)
    functions = [d for d in language.definitions(task.code) if d.kind == "function"]
    return not functions and language.diagnose(task.code) is not None
