"""The fast process: small edits that are found by search, before any model is asked."""

from dataclasses import replace

from falsework.core.attempt import Attempt
from falsework.core.task import Task
from falsework.core.values import show
from falsework.events import Finished, Started, emit
from falsework.quickfix import Repairs, Undecided, repair
from falsework.strategies import ask
from falsework.strategies.candidates import Candidates
from falsework.workspace.counterexamples import show_call


async def try_quick_repairs(candidates: Candidates) -> bool:
    """Add the quick repairs. Return whether one is so plain that it needs no second opinion."""
    task, workspace = candidates.task, candidates.workspace
    leader = await candidates.run_all()
    # A candidate that passes the tests is not to be bent towards a reference.
    has_fix = leader.report.clean and leader.attempt.origin not in ("original", "quick")
    if not task.quick_repairs or leader.passes or has_fix:
        return False
    emit(Started("quick", "Trying small edits"))
    reference = candidates.references[0] if candidates.references else None
    guide = reference.program if reference else None
    repairs = await repair(replace(task, reference=guide), workspace)
    emit(_finding(repairs, candidates))
    doubts = () if repairs.undecided is None else (_doubt(task, repairs.undecided),)
    # An edit that was fitted to a model's reference cannot be a second opinion on it.
    blind = reference is None or reference.supplied
    for fix in (*repairs.fixes, *filter(None, [repairs.partial])):
        attempt = Attempt(fix.patch, "quick", fix.cause, doubts=doubts)
        await candidates.add_candidate(attempt, blind=blind)
    if not repairs.fixes or repairs.fixes[0].guessed:
        return False
    report = await workspace.test(repairs.fixes[0].patch)
    unconfirmed = bool(report.checks) and not report.passed
    return not (unconfirmed or task.thorough or task.reference or leader.report.clean)


def _finding(repairs: Repairs, candidates: Candidates) -> Finished:
    fix = repairs.fixes[0] if repairs.fixes else repairs.partial
    if fix is None:
        return Finished("quick", "No small edit repairs it")
    code = ask.output_of(fix.patch, candidates.task, candidates.workspace)
    if repairs.fixes:
        return Finished("quick", "A small edit passes the tests", f"{fix.cause}\n\n{code}")
    return Finished("quick", "Found a partial repair", code)


def _doubt(task: Task, undecided: Undecided) -> str:
    call = show_call(task.spec.signature, undecided.args)
    answers = " and ".join(map(show, undecided.answers))
    return (
        f"Other small edits pass your tests too, and nothing decides between them: for {call} "
        f"they give {answers}. Add a test for that input."
    )
