"""Where the hunt finds no difference, ask a capable model for an input that shows one."""

from dataclasses import replace

from falsework.core.patch import ORIGINAL, Patch
from falsework.core.task import Program
from falsework.core.values import show
from falsework.events import Finished, Started, emit
from falsework.languages import language_named
from falsework.models import Model, profile_of
from falsework.strategies import ask
from falsework.strategies.candidates import Candidates
from falsework.strategies.prompts import prompt
from falsework.strategies.replies import read_code, read_sections
from falsework.strategies.suggested_inputs import read_cases, shape_of
from falsework.text.fences import fenced

_SECTIONS = ("Cases", "Generator")
_REPLY_TOKENS = 800


async def ask_for_telling_input(candidates: Candidates, model: Model, other: Patch) -> None:
    """Add the model's inputs to the suggestions, unless one tells `other` from the original.

    They are only inputs: what each program does on them is found by running it.
    """
    task, examiner = candidates.task, candidates.examiner
    entry = task.spec.signature
    if entry is None or not profile_of(model).trusted:
        return
    comparison = await examiner.against(ORIGINAL, other)
    if comparison.whole or (comparison.difference and not comparison.difference.doubt):
        return
    emit(Started("hunt", "Asking for an input that tells the programs apart"))
    first, second = (
        fenced(p.code, p.language) for p in map(examiner.callee.excerpt, (ORIGINAL, other))
    )
    problem = ask.problem_of(task.spec)
    text = prompt(
        "telling_input", problem=problem, first=first, second=second, args=shape_of(entry)
    )
    asked = replace(ask.request("hunt", task.language, text), expected_tokens=_REPLY_TOKENS)
    reply = await model.answer(asked)
    sections = read_sections(reply.text, _SECTIONS)
    cases = read_cases(sections.get("Cases", reply.text), entry)
    code = read_code(sections.get("Generator", ""), language_named("python"), None)
    known = candidates.suggestions
    generator = known.generator
    if code and not reply.cut_off:  # its `largest` replaces any earlier one
        generator = Program(f"{generator.code if generator else ''}\n{code}")
    candidates.suggestions = replace(known, cases=(*known.cases, *cases), generator=generator)
    written = "\n".join([*(show(list(args)) for args in cases), code or ""]).strip()
    emit(Finished("hunt", f"The model offered {len(cases)} inputs", written))
