"""The Integration Stream (I1-I3): let execution choose, and feed what it shows back."""

from dataclasses import replace

from falsework.core.attempt import Attempt
from falsework.core.patch import ORIGINAL, Patch
from falsework.core.result import Counterexample
from falsework.events import Finished, Started, emit
from falsework.models import Model, profile_of
from falsework.strategies import ask
from falsework.strategies.candidates import Candidates, Trial
from falsework.strategies.prompts import prompt
from falsework.strategies.replies import read_sections
from falsework.strategies.sr_exec.analytic import SECTIONS, read_repair, repair_request
from falsework.strategies.sr_exec.quick_repairs import try_quick_repairs
from falsework.strategies.sr_exec.streams import ask_second_opinion
from falsework.strategies.telling_input import ask_for_telling_input
from falsework.text.fences import fenced
from falsework.verify.cosmetics import is_cosmetic
from falsework.workspace.protocol import file_edits

_RETRY_TEMPERATURE = 0.7


async def integration_stream(candidates: Candidates, model: Model) -> None:
    """Write new candidates until one passes and agrees, or the rounds run out."""
    if rival := await unproven_rival(candidates):
        await ask_for_telling_input(candidates, model, rival.patch)
    if not candidates.references and await rival_input(candidates):
        await ask_second_opinion(candidates, model)
    leader = await candidates.run_all()
    if leader.passes or not await confirm_fault(candidates, leader, model):
        return
    if not all(reference.supplied for reference in candidates.references):
        await try_quick_repairs(candidates)  # a reference lets them see bugs that the tests miss
        leader = await candidates.run_all()
    leader = await _revise_in_rounds(candidates, leader, model)
    saw_the_reference = leader.attempt.origin == "integration" and len(candidates.references) < 2
    if candidates.task.thorough and saw_the_reference:
        await ask_second_opinion(candidates, model)


async def unproven_rival(candidates: Candidates) -> Attempt | None:
    """Return a credible change that fails no test, if nothing speaks against the original."""
    task, workspace = candidates.task, candidates.workspace
    for rival in candidates.attempts[1:]:
        is_real = rival.is_credible and not is_cosmetic(file_edits(workspace, rival.patch), task)
        if is_real and (await workspace.test(rival.patch)).clean:
            return rival if (await candidates.trial(candidates.original)).passes else None
    return None


async def rival_input(candidates: Candidates) -> Counterexample | None:
    """Return an input on which a candidate departs from the original, if both pass the tests."""
    original, *others = [await candidates.trial(attempt) for attempt in candidates.attempts]
    if not (original.passes and original.report.checks):
        return None
    for rival in (other.attempt.patch for other in others if other.passes):
        if found := await candidates.examiner.dispute(ORIGINAL, rival):
            return found
    return None


async def confirm_fault(candidates: Candidates, leader: Trial, model: Model) -> bool:
    """Return whether to replace a leader that does not pass. If it is an original that fails no
    test, this may ask for a second reference, since one is often wrong."""
    if not (leader.is_original and leader.report.clean) or candidates.has_users_reference:
        return True
    if not await candidates.original_convicted():
        await ask_second_opinion(candidates, model)
    return await candidates.original_convicted()


async def _revise_in_rounds(candidates: Candidates, leader: Trial, model: Model) -> Trial:
    profile = profile_of(model)
    miss: Patch | None = None
    for number in range(1, candidates.task.rounds + 1):
        # A small model's reference is too often wrong to rewrite a passing candidate for it.
        if leader.passes or (not profile.trusted and is_only_disputed(candidates, leader)):
            break
        attempt = await _revise(candidates, leader, miss, number, model)
        fresh = await candidates.add_candidate(attempt, blind=False)
        if attempt and not fresh and (leader.report.clean or profile.slow):
            break  # the model stands by a program that passes, or has nothing new to say
        previous, leader = leader, await candidates.run_all()
        if attempt and leader.attempt.patch == previous.attempt.patch:
            miss = attempt.patch
    return leader


def is_only_disputed(candidates: Candidates, leader: Trial) -> bool:
    """Return whether a fix passes the tests, and only a model's reference speaks against it."""
    found = leader.failure if leader.comparison.difference else None
    if found is None or found.kind == "error" or leader.is_original:
        return False
    return not candidates.has_users_reference


async def _revise(
    candidates: Candidates, leader: Trial, miss: Patch | None, number: int, model: Model
) -> Attempt | None:
    """Show the model how the leader fails (I2), and return its next candidate (I3).

    `miss` is its last candidate, if that did no better.
    """
    task, workspace, base = candidates.task, candidates.workspace, leader.attempt.patch
    profile = profile_of(model)
    emit(Started("I3", f"Writing the next candidate (round {number} of {task.rounds})"))
    failure = await ask.failure_of(task, workspace, base)
    if leader.report.clean and leader.failure:
        failure = leader.failure.describe()
    code = ask.shown(task, workspace, base, brief=profile.slow)
    problem = ask.problem_of(task.spec, brief=profile.slow)
    parts = {"problem": problem, "code": code, "failure": failure}
    if profile.trusted:
        earlier = "" if miss is None else f"This did no better:\n{ask.shown(task, workspace, miss)}"
        text = prompt(
            "integration", **parts, reference=_reference_text(candidates), earlier=earlier
        )
    else:  # a small model that is shown the reference only copies it
        text = prompt("analytic_brief", **parts)
    asked = repair_request("I3", task, model, text, code)
    asked_before = not profile.trusted and leader.attempt.origin in ("original", "quick")
    if miss is not None or asked_before:  # the same words would fail again
        asked = replace(asked, temperature=_RETRY_TEMPERATURE, seed=number)
    reply = await model.answer(asked)
    comparison = read_sections(reply.text, SECTIONS).get("Comparison", "")
    emit(Finished("I2", "Showed the model the observed outputs", comparison or failure))
    attempt = read_repair(reply, task, model, workspace, base)
    if attempt is None:
        emit(Finished("I3", "The reply held no whole fix"))
        return None
    emit(Finished("I3", "Wrote the next candidate", ask.output_of(attempt.patch, task, workspace)))
    causes = dict.fromkeys(filter(None, (leader.attempt.cause, attempt.cause)))
    return replace(attempt, origin="integration", cause=" ".join(causes) if attempt.cause else "")


def _reference_text(candidates: Candidates) -> str:
    if not candidates.references:
        return ""
    program = candidates.examiner.callee.excerpt(candidates.stand_in(candidates.references[0]))
    return prompt("integration_reference", code=fenced(program.code, program.language))
