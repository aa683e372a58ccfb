"""Settle the samples that a statement's text left open, before anything is judged by them.

A reading that the program passes is the right one. A program that fails every reading is wrong,
and is shown the likeliest. What is still open may be transcribed by a capable model, and is
otherwise named and left out.
"""

import re
from dataclasses import replace

from falsework.core.behaviour import Behaviour
from falsework.core.patch import ORIGINAL
from falsework.core.task import Case, Task, UnreadSample
from falsework.errors import InputError
from falsework.events import Finished, Started, emit
from falsework.languages import language_named
from falsework.models import CHARACTERS_A_TOKEN, Model, profile_of
from falsework.sandbox import Sandbox
from falsework.strategies.transcribe import transcribe_samples
from falsework.workspace.file.callee import TEST_CPU, FileCallee
from falsework.workspace.file.workspace import FileWorkspace

_OUT_OF_INPUT = re.compile(r"EOFError|NoSuchElementException")
_USUAL_CONTEXT = 32_000
_ADVICE = "Put each sample's input and output under labels of their own, or give --tests FOLDER."


async def with_samples_settled(task: Task, model: Model | None, sandbox: Sandbox) -> Task:
    """Return the task with its unread samples among the tests, or else among the warnings.

    Raises `InputError` if that leaves nothing to judge the program by, and no model to ask.
    """
    # A checker may crash on a wrongly divided sample, so readings are compared as text.
    callee = FileWorkspace(replace(task, answer_checker=None), sandbox).callee(task.focus)
    read: list[Case] = []
    unread: list[UnreadSample] = []
    for sample in task.unread_samples:
        if case := await _reading_of(sample, callee):
            read.append(case)
        else:
            unread.append(sample)
    capable = model if model and profile_of(model).trusted else None
    warnings = []
    if unread and capable:
        copied = await _transcribed(unread, [*task.spec.examples, *read], capable)
        read += copied
        warnings += [f"The model copied {case.name} out of the statement." for case in copied]
        unread = unread if len(copied) < len(unread) else []
    warnings += [f"Could not use {sample.name}: {sample.reason}." for sample in unread]
    has_evidence = read or task.tests or task.reference or capable
    if not (has_evidence or language_named(task.language).diagnose(task.code)):
        raise InputError(f"{warnings[0]} {_ADVICE}")
    return replace(
        task,
        spec=replace(task.spec, examples=(*task.spec.examples, *read)),
        tests=(*read, *task.tests),
        warnings=(*task.warnings, *warnings),
        unread_samples=(),
    )


async def _reading_of(sample: UnreadSample, callee: FileCallee) -> Case | None:
    """Return the reading that the program passes, or the likeliest if it fails them all."""
    failed: list[tuple[Case, Behaviour]] = []
    for case in sorted(sample.readings, key=lambda case: case != sample.likeliest):
        (outcome,) = await callee.call(ORIGINAL, [case.args], cpu=TEST_CPU)
        if (await callee.check(case, outcome)).verdict == "passed":
            return case
        failed.append((case, outcome))
        # The later readings have less input, so they cannot end better.
        has_run_out = outcome.ending == "time-limit" or _OUT_OF_INPUT.search(outcome.error)
        if outcome.ending == "compile-error" or (has_run_out and case != sample.likeliest):
            break
    if not sample.is_exhaustive:
        return None
    possible = [case for case, outcome in failed if not _OUT_OF_INPUT.search(outcome.error)]
    if sample.likeliest in possible:
        return sample.likeliest
    fitting = [case for case, outcome in failed if _has_as_many_lines(case, outcome)]
    return fitting[0] if len(fitting) == 1 else None


def _has_as_many_lines(case: Case, outcome: Behaviour) -> bool:
    printed = outcome.value if outcome.returned else ""
    return len(printed.strip().splitlines()) == len(case.expected.splitlines())


async def _transcribed(unread: list[UnreadSample], known: list[Case], model: Model) -> list[Case]:
    """Return the samples that the model finds beyond those that are known."""
    statement = max(sample.statement for sample in unread)
    room = (model.context or _USUAL_CONTEXT) // 2  # the reply needs the other half
    if not statement or len(statement) > room * CHARACTERS_A_TOKEN:
        return []
    emit(Started("samples", "Copying the samples out of the statement"))
    seen = {tuple(case.args[0].split()) for case in known}
    cases = await transcribe_samples(statement, model)
    new = [case for case in cases if tuple(case.args[0].split()) not in seen]
    emit(Finished("samples", f"Found {len(new)} more in the statement, word for word"))
    return new
