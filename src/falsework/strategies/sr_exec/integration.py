"""The Integration Stream (I1-I3): let execution choose, and feed what it shows back."""

from dataclasses import replace

from falsework.core.attempt import Attempt
from falsework.core.result import Counterexample
from falsework.core.task import Task
from falsework.events import Finished, Proposed, Started, emit
from falsework.languages import language_named
from falsework.languages.reach import excerpt
from falsework.models import Model
from falsework.strategies import ask
from falsework.strategies.candidates import Candidates, Trial
from falsework.strategies.prompts import prompt
from falsework.strategies.replies import read_sections
from falsework.strategies.sr_exec.analytic import (
    SECTIONS,
    read_repair,
    repair_request,
    try_quick_repairs,
)
from falsework.strategies.sr_exec.scaffold import second_reference
from falsework.text.fences import fenced
from falsework.verify.minimise import minimise

_RETRY_TEMPERATURE = 0.7


async def integrate(standings: Candidates, model: Model) -> None:
    """Write new candidates until one passes and agrees, or the rounds run out."""
    task = standings.task
    if not standings.references and await _challenge(standings):
        await ask_second_opinion(standings, model)
    best = await standings.best()
    if not best.settled and not await _worth_changing(standings, best, model):
        return
    if not best.settled and any(not reference.supplied for reference in standings.references):
        await try_quick_repairs(standings)  # a reference lets them see bugs that the tests miss
        best = await standings.best()
    misses: list[str] = []
    for number in range(task.rounds):
        # A small model's reference is too often wrong to rewrite a passing candidate for it.
        if best.settled or (model.local and _is_only_disputed(standings, best)):
            break
        attempt = await _revise(standings, best, misses, number, model)
        fresh = await standings.enter(attempt, blind=False)
        if attempt and not fresh and (best.report.clean or model.local):
            break  # the model stands by a program that passes, or has nothing new to say
        previous, best = best, await standings.best()
        if attempt and best.attempt.code == previous.attempt.code:
            misses.append(attempt.code)
    if task.thorough and best.attempt.origin == "integration" and len(standings.references) < 2:
        await ask_second_opinion(standings, model)


def _is_only_disputed(standings: Candidates, best: Trial) -> bool:
    """A fix passes the tests, and only a model's reference speaks against it."""
    found = best.comparison.counterexample
    if found is None or found.kind == "error" or best.attempt.origin == "original":
        return False
    return not any(reference.supplied for reference in standings.references)


async def ask_second_opinion(standings: Candidates, model: Model) -> None:
    task = standings.task
    scaffold = await second_reference(task.spec, task.language, model, brief=model.local)
    await standings.admit(scaffold.reference)


async def conclude(standings: Candidates, *, wary: bool = False) -> Attempt:
    """The attempt to hand back: the best candidate made small, or else the reference.

    `wary` is for a small model, whose programs often pass a few tests by luck.
    """
    task, checker = standings.task, standings.checker
    best = await standings.best()
    attempt = standings.completed(best.attempt)
    if not best.report.clean or await _overruled(standings, best):
        return await _rewrite(standings, wary) or attempt
    if wary and (crash := await _refutation(standings, best)):
        kept = standings.completed(standings.candidates[0])
        doubt = f"A fix that passes your tests was found, and is not offered. {crash.describe()}."
        return await _rewrite(standings, wary) or replace(kept, doubts=(*kept.doubts, doubt))
    if attempt.origin == "original":
        if not standings.references and (found := await _challenge(standings)):
            doubt = f"{replace(found, source='a proposed fix').describe()}. Either may be wrong."
            attempt = replace(attempt, doubts=(*attempt.doubts, doubt))
        return attempt
    emit(Started("minimise", "Undoing needless changes"))
    decisive = []
    if standings.references:
        original = await standings.standing(standings.candidates[0])
        decisive = [s.failure.args for s in (original, best) if s.failure and s.failure.args]
    code = await minimise(task, attempt.code, checker, standings.suggestions, decisive)
    text = "Nothing to undo" if code == attempt.code else "Undid needless changes"
    emit(Finished("minimise", text))
    attempt = replace(attempt, code=code, draft=attempt.code)
    emit(Proposed(attempt))
    return attempt


async def _refutation(standings: Candidates, best: Trial) -> Counterexample | None:
    """A surely valid input that crashes a fix which is not the user's own."""
    if best.settled or best.attempt.origin == "original" or standings.task.candidates:
        return None
    return await standings.differential.conviction(standings.program(best.attempt), ())


async def _challenge(standings: Candidates) -> Counterexample | None:
    """Where a candidate departs from the original, if both pass the tests."""
    original, *others = [await standings.standing(attempt) for attempt in standings.candidates]
    for other in others if original.settled and original.report.checks else ():
        rival = [standings.program(other.attempt)]
        if other.settled and (
            found := await standings.differential.dispute(standings.task.program, rival)
        ):
            return found
    return None


async def _worth_changing(standings: Candidates, best: Trial, model: Model) -> bool:
    """One model's reference is too little to unseat an original that passes the tests."""
    unchallenged = best.attempt.origin == "original" and best.report.clean
    if not unchallenged or any(reference.supplied for reference in standings.references):
        return True
    if not await standings.original_convicted():
        await ask_second_opinion(standings, model)
    return await standings.original_convicted()


async def _overruled(standings: Candidates, best: Trial) -> bool:
    if best.attempt.origin != "original" or best.settled:
        return False
    if not best.report.checks and any(reference.supplied for reference in standings.references):
        return True  # the user's reference is all that they gave to go by
    return await standings.original_convicted()


async def _rewrite(standings: Candidates, wary: bool) -> Attempt | None:
    task = standings.task
    for reference in standings.references:
        if reference.program.language != task.language:
            continue
        doubted = wary and not reference.supplied
        if doubted and await standings.differential.conviction(reference.program, ()):
            continue
        language = language_named(task.language)
        codes = [language.splice(task.code, reference.program.code, task.spec.signature)]
        if _is_garbled(task):
            codes.append(reference.program.code)
        for code in codes:
            attempt = Attempt(code, "reference", references=(reference,))
            if (await standings.checker.test(standings.program(attempt))).clean:
                return standings.completed(attempt)
    return None


def _is_garbled(task: Task) -> bool:
    """The file does not parse, and has no whole function that replacing it would lose."""
    language = language_named(task.language)
    functions = [d for d in language.definitions(task.code) if d.kind == "function"]
    return not functions and language.diagnose(task.code) is not None


async def _revise(
    standings: Candidates, best: Trial, misses: list[str], number: int, model: Model
) -> Attempt | None:
    task, code = standings.task, best.attempt.code
    emit(Started("I3", f"Writing the next candidate (round {number + 1} of {task.rounds})"))
    failure = ask.failure_of(best.report, task, code)
    if best.report.clean and best.failure:
        failure = best.failure.describe()
    parts = {
        "problem": ask.problem_of(task.spec, brief=model.local),
        "code": ask.shown(task, code, brief=model.local),
        "failure": failure,
    }
    if model.local:  # a small model that is shown the reference only copies it
        text = prompt("analytic_brief", **parts)
    else:
        earlier = "".join(f"This did no better:\n{ask.shown(task, m)}\n" for m in misses[-1:])
        text = prompt("integration", **parts, reference=_reference_text(standings), earlier=earlier)
    asked = repair_request("I3", task, code, text, model)
    if misses or (
        model.local and best.attempt.origin in ("original", "quick")
    ):  # the same words would fail again
        asked = replace(asked, temperature=_RETRY_TEMPERATURE, seed=number + 1)
    reply = await model.answer(asked)
    comparison = read_sections(reply.text, SECTIONS).get("Comparison", "")
    emit(Finished("I2", "Showed the model the observed outputs", comparison or failure))
    attempt = read_repair(reply, task, code)
    if attempt is None:
        emit(Finished("I3", "The reply held no whole fix"))
        return None
    emit(Finished("I3", "Wrote the next candidate", attempt.code))
    cause = " ".join(dict.fromkeys(filter(None, (best.attempt.cause, attempt.cause))))
    return replace(attempt, origin="integration", cause=cause if attempt.cause else "")


def _reference_text(standings: Candidates) -> str:
    if not standings.references:
        return ""
    program = standings.references[0].program
    code = excerpt(program.code, language_named(program.language), standings.task.spec.signature)
    return prompt("integration_reference", code=fenced(code, program.language))
