"""The Analytic Stream (A1): from the code and its real failure to a cause and a candidate."""

import re
from dataclasses import replace

from falsework.core.attempt import Attempt
from falsework.core.task import Program, Task
from falsework.core.values import show
from falsework.events import Finished, Started, emit
from falsework.languages.python.docstrings import with_docstrings_of
from falsework.models import Model, Reply, Request
from falsework.quickfix import Repairs, Undecided, repair
from falsework.strategies import ask
from falsework.strategies.candidates import Candidates, Trial
from falsework.strategies.prompts import prompt
from falsework.strategies.replies import read_prose, read_sections
from falsework.workspace.counterexamples import show_call
from falsework.workspace.protocol import Report

SECTIONS = ("Comparison", "Cause", "Fix")
_CAUSE_LENGTH = 600
_HEADER_THEN_CODE = r"""root ::= ([^:] | ":" [^\n])* ":\n" [ \t]+ [^ \t"'\n] [^\x00]*"""


async def try_quick_repairs(standings: Candidates) -> bool:
    """The fast first pass. True if it found a repair so plain that it needs no second opinion."""
    task, leader = standings.task, await standings.best()
    if not task.quick_repairs:
        return False
    if leader.settled or (
        leader.report.clean and leader.attempt.origin not in ("original", "quick")
    ):
        return False  # a candidate that passes the tests is not to be bent towards a reference
    emit(Started("quick", "Trying small edits"))
    reference = standings.references[0].program if standings.references else None
    repairs = await repair(replace(task, reference=reference), standings.checker)
    emit(_finding(repairs))
    doubts = () if repairs.undecided is None else (_doubt(task, repairs.undecided),)
    # An edit that was fitted to a model's reference cannot be a second opinion on it.
    fitted = any(not each.supplied for each in standings.references[:1])
    for fix in (*repairs.fixes, *filter(None, [repairs.partial])):
        await standings.enter(
            Attempt(fix.code, "quick", fix.cause, doubts=doubts), blind=not fitted
        )
    if not repairs.fixes or repairs.fixes[0].guessed:
        return False
    report = await standings.checker.test(Program(repairs.fixes[0].code))
    unconfirmed = bool(report.checks) and not report.passed
    return not (unconfirmed or task.thorough or task.reference or leader.report.clean)


def _finding(repairs: Repairs) -> Finished:
    if repairs.fixes:
        fix = repairs.fixes[0]
        return Finished("quick", "A small edit passes the tests", f"{fix.cause}\n\n{fix.code}")
    if repairs.partial:
        return Finished("quick", "Found a partial repair", repairs.partial.code)
    return Finished("quick", "No small edit repairs it")


def _doubt(task: Task, undecided: Undecided) -> str:
    call = show_call(task.spec.signature, undecided.args)
    answers = " and ".join(map(show, undecided.answers))
    return (
        f"Other small edits pass your tests too, and nothing decides between them: for {call} "
        f"they give {answers}. Add a test for that input."
    )


async def analytic_stream(standings: Candidates, leader: Trial, model: Model) -> None:
    """The model starts from a partial repair, but not from a guess or another's failed fix.

    It is not shown what a reference answers, so what it writes stays independent of that.
    """
    partial = leader.attempt.origin == "quick" and not leader.report.clean
    start = leader.attempt if partial else standings.candidates[0]
    report = await standings.checker.test(standings.program(start))
    candidate = await analyse(standings.task, start.code, report, model)
    if candidate and candidate.cause:
        candidate = replace(candidate, cause=f"{start.cause} {candidate.cause}".strip())
    await standings.enter(candidate)


async def analyse(task: Task, code: str, report: Report, model: Model) -> Attempt | None:
    """`code` is the original, or a partial repair of it, and `report` its run on the tests."""
    emit(Started("A1", "Looking for the fault"))
    text = prompt(
        "analytic_brief" if model.local else "analytic",
        problem=ask.problem_of(task.spec, brief=model.local),
        code=ask.shown(task, code, brief=model.local),
        failure=ask.failure_of(report, task, code),
    )
    reply = await model.answer(repair_request("A1", task, code, text, model))
    candidate = read_repair(reply, task, code)
    if candidate is None:
        emit(Finished("A1", "The reply held no whole fix"))
    elif candidate.code == code:
        emit(Finished("A1", "The model changed nothing", candidate.cause))
    else:
        emit(Finished("A1", "Proposed a fix", f"{candidate.cause}\n\n{candidate.code}".lstrip()))
    return candidate


def repair_request(step: str, task: Task, code: str, text: str, model: Model) -> Request:
    asked = ask.request(step, task.language, text)
    block = ask.shown(task, code, brief=model.local)
    if not model.local:
        return replace(asked, expected_tokens=asked.expected_tokens + ask.room_for(block))
    beginning = _up_to_name(task, code) if task.cut_out else ""
    asked = ask.for_code(asked, task.language, block, beginning=beginning)
    return replace(asked, grammar=_HEADER_THEN_CODE) if beginning else asked


def _up_to_name(task: Task, code: str) -> str:
    """Left to begin by itself, a small model spends its reply on the class or the docstring."""
    name = re.escape(task.spec.signature.name) if task.spec.signature else r"\w+"
    found = re.search(rf"^[ \t]*(?:async )?def {name}(?=\()", code, re.MULTILINE)
    return code[: found.end()].lstrip("\n") if found else ""


def read_repair(reply: Reply, task: Task, base: str) -> Attempt | None:
    sections = read_sections(reply.text, SECTIONS)
    code = ask.code_in(replace(reply, text=sections.get("Fix") or reply.text), task, base)
    if code is None:
        return None
    if task.language == "python":
        code = with_docstrings_of(base, code)
    cause = " ".join(read_prose(sections.get("Cause", "")).split())
    return Attempt(code, "candidate", cause[:_CAUSE_LENGTH])
