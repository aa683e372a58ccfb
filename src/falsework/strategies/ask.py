"""What all strategies share: putting a task into words, and reading a patch out of the reply."""

import re
from dataclasses import replace

from falsework.core.attempt import Attempt
from falsework.core.patch import ORIGINAL, Patch
from falsework.core.task import Case, Spec, Task
from falsework.events import Notice, emit
from falsework.languages import language_named
from falsework.languages.python.docstrings import without_told_docstrings
from falsework.models import CHARACTERS_A_TOKEN, Message, Model, Reply, Request, profile_of
from falsework.strategies.prompts import prompt
from falsework.strategies.replies import read_proposal
from falsework.text.apply_diff import is_diff
from falsework.text.fences import fenced
from falsework.verify.allusions import with_alluded_code
from falsework.workspace.counterexamples import first_failure
from falsework.workspace.protocol import RefusedEdit, Workspace, file_edits

_PROSE_TOKENS = 200
_NAMED = 5
_ASIDE = re.compile(
    r"^(?:Explanation|Follow[- ]?up)\b.*(?:\n(?!Example|Input|Constraints|Note).+)*\n?",
    re.MULTILINE,
)
_EXAMPLE = re.compile(r"^(?:Example.*\n+)?Input: \S.*\n+Output: \S.*(?:\n\n|\n?\Z)", re.MULTILINE)
_LIMITS = re.compile(r"^Constraints:?\n+(?:(?!Example|Input|Note).+\n?)+", re.MULTILINE)


def problem_of(spec: Spec, *, brief: bool = False) -> str:
    """`brief` keeps the task and one example: a slow model takes a second for each line or two."""
    text = spec.description
    if brief:
        text = _ASIDE.sub("", text)
        if first := _EXAMPLE.search(text):
            text = text[: first.end()] + _EXAMPLE.sub("", text[first.end() :])
        text = re.sub(r"\n\s*\n", "\n\n", _LIMITS.sub("", text))
    return text.strip() or "There is no description: go by the names and the tests."


def excerpt_of(task: Task, workspace: Workspace, patch: Patch, *, brief: bool) -> str:
    """`brief` leaves out docstrings that the description holds: a small model would copy them."""
    part = workspace.callee(task.focus).excerpt(patch).code
    if brief and task.language == "python":
        return without_told_docstrings(part, task.spec.description)
    return part


def shown(task: Task, workspace: Workspace, patch: Patch = ORIGINAL, *, brief: bool = False) -> str:
    """Return the code that the focus depends on as a block, and a diff of what else has changed."""
    part = excerpt_of(task, workspace, patch, brief=brief)
    if not task.suspect or not patch or brief:
        return fenced(part, task.language)
    diff = "".join(edit.diff() for edit in file_edits(workspace, patch))
    return (
        f"{fenced(part, task.language)}\nAll that has been changed so far:\n{fenced(diff, 'diff')}"
    )


def buggy(task: Task, workspace: Workspace, patch: Patch = ORIGINAL) -> str:
    """Return the description and the code, as every baseline's request begins."""
    return prompt("buggy", problem=problem_of(task.spec), code=shown(task, workspace, patch))


async def failure_of(task: Task, workspace: Workspace, patch: Patch) -> str:
    """Return what the tests show, with the line quoted, since the model sees no line numbers."""
    report = await workspace.test(patch)
    failure = first_failure(report, task.spec.signature)
    if failure is None:
        return "It passes the known tests." if report.checks else ""
    code = workspace.read(patch, failure.path or task.name) or ""
    quoted = dict(enumerate(code.split("\n"), 1)).get(failure.line or 0, "").strip()
    text = replace(failure, line=None).describe() + (f"\nAt this line: {quoted}" if quoted else "")
    script = next((c.test for c in report.failures if c.test.name == failure.source), None)
    if script and not isinstance(script, Case) and 0 < len(script.source) < 1500:
        language = "python" if script.doctest else task.language
        text += f"\nThe test:\n{fenced(script.source, language)}"
    return text


def request(step: str, language: str, text: str, *, system: str | None = None) -> Request:
    """A request whose reply is a few sentences."""
    system = system or prompt("system", language=language_named(language).title)
    messages = (Message("system", system), Message("user", text))
    return Request(messages, step, expected_tokens=_PROSE_TOKENS)


def for_prose(asked: Request) -> Request:
    """The same request, ended where a small model would start on code that was not asked for."""
    return replace(asked, stop=("```",))


def room_for(code: str) -> int:
    """Tokens enough to write this code out again, with a fix in it."""
    return len(code) // CHARACTERS_A_TOKEN + 120


def for_code(asked: Request, language: str, like: str, *, beginning: str = "") -> Request:
    """The same request, steered to a reply of one code block about as long as `like`."""
    nested = "```" in like.strip("`")
    return replace(
        asked,
        prefill=f"```{language}\n{beginning}",
        stop=() if nested else ("\n```",),
        expected_tokens=room_for(like),
    )


def patch_in(
    reply: Reply, task: Task, workspace: Workspace, model: Model, base: Patch = ORIGINAL
) -> Patch | None:
    """Return `base` with the reply's diff or code in it, or None if the reply gives no fix.

    A model that is not trusted changes only the focus of a project.
    """
    if reply.cut_off:
        emit(Notice("A reply was cut off before its end, so its code was not used."))
        return None
    language, current = language_named(task.language), workspace.callee(task.focus).program(base)
    proposal = read_proposal(reply.text, language, task.spec.signature, current.code)
    if proposal is None:
        return None
    try:
        return placed(proposal, task, workspace, base, confined=not profile_of(model).trusted)
    except RefusedEdit as refusal:
        emit(Notice(f"A reply was not used. {refusal}"))
        return None


def placed(
    proposal: str, task: Task, workspace: Workspace, base: Patch, *, confined: bool = False
) -> Patch:
    """Return `base` with a proposal in it, and tell the user of any part that was left out."""
    placement = workspace.edit(base, proposal, task.focus, confined=confined)
    if parts := [f"`{part}`" for part in placement.left_out]:
        more = f" and {len(parts) - _NAMED} more" if len(parts) > _NAMED else ""
        emit(Notice(f"Left out of a proposal: {', '.join(parts[:_NAMED])}{more}."))
    patch = placement.patch
    for path, text in patch.files:
        before, original = workspace.read(base, path), workspace.read(ORIGINAL, path)
        if before and text and not is_diff(proposal):
            patch = patch.with_file(path, with_alluded_code(before, text), original=original)
    return patch


async def ask_for_patch(
    task: Task, model: Model, workspace: Workspace, asked: Request, base: Patch = ORIGINAL
) -> Patch | None:
    reply = await model.answer(for_code(asked, task.language, shown(task, workspace, base)))
    return patch_in(reply, task, workspace, model, base)


def attempt_of(patch: Patch | None) -> Attempt:
    return Attempt(patch, "candidate") if patch else Attempt()


def output_of(patch: Patch | None, task: Task, workspace: Workspace) -> str:
    """Return a patch as a step's output: a single file whole, and a project's change as a diff."""
    if patch is None:
        return ""
    if task.suspect:
        return "".join(edit.diff() for edit in file_edits(workspace, patch))
    return workspace.read(patch, task.name) or ""
