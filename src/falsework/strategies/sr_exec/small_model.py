"""Scaffold Reasoning for a small model in this process, where every token takes time.

It writes edits first, and a reference only where one can change the result.
"""

from falsework.models import Model
from falsework.quickfix.strength_of_tests import are_strong
from falsework.strategies.candidates import Candidates, Trial
from falsework.strategies.sr_exec.edit_search import EditSearch
from falsework.strategies.sr_exec.integration import confirm_fault, is_only_disputed
from falsework.strategies.sr_exec.quick_repairs import try_quick_repairs
from falsework.strategies.sr_exec.streams import analytic_stream, partial_repair, scaffold_stream


async def repair_with_small_model(candidates: Candidates, model: Model) -> None:
    task, search = candidates.task, EditSearch(candidates, model)
    patience = max(1, task.rounds) * (3 if task.thorough else 1)
    leader = await candidates.run_all()
    if not leader.passes:
        start = leader.attempt if leader.report.clean else partial_repair(candidates)
        await search.run(start or candidates.original, patience)
        leader = await candidates.run_all()
    if candidates.references or await _is_settled(candidates, leader):
        return
    await scaffold_stream(candidates, model)
    leader = await candidates.run_all()
    if not candidates.references:
        if leader.is_original and leader.passes and not leader.report.checks:
            await analytic_stream(candidates, model)  # nothing could choose among edits
    elif _is_open_to_revision(candidates, leader) and await confirm_fault(
        candidates, leader, model
    ):
        await try_quick_repairs(candidates)  # a reference lets them see bugs that the tests miss
        leader = await candidates.run_all()
        # The model has something new to go by only if a version passes the tests.
        await search.run(leader.attempt, patience // 2 if leader.report.clean else 0)


async def _is_settled(candidates: Candidates, leader: Trial) -> bool:
    """Return whether the model's fix passes strong tests, and no rival departs from it.

    Its own reference could not vouch for that fix, and would not be believed against it.
    """
    task, fix = candidates.task, leader.attempt
    if not (fix.by_small_model and leader.passes) or task.thorough:
        return False
    rivals = [each for each in candidates.attempts if (await candidates.trial(each)).passes]
    for rival in rivals:
        if rival.patch != fix.patch and await candidates.examiner.dispute(fix.patch, rival.patch):
            return False
    return are_strong(task.tests)


def _is_open_to_revision(candidates: Candidates, leader: Trial) -> bool:
    """Only a guess is revised for the sake of a small model's reference."""
    is_guess = leader.attempt.guessed or leader.attempt.origin == "quick"
    return not leader.passes and (is_guess or not is_only_disputed(candidates, leader))
