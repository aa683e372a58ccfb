"""What all strategies share: putting a task into words, and reading code out of the reply."""

import re
from dataclasses import replace

from falsework.core.attempt import Attempt
from falsework.core.task import Case, Spec, Task
from falsework.events import Notice, emit
from falsework.languages import language_named
from falsework.languages.python.docstrings import without_told_docstrings
from falsework.languages.reach import excerpt
from falsework.models import Message, Model, Reply, Request
from falsework.strategies.prompts import prompt
from falsework.strategies.replies import read_code
from falsework.text.fences import fenced
from falsework.workspace.counterexamples import first_failure
from falsework.workspace.protocol import Report

_CHARACTERS_A_TOKEN = 3
_PROSE_TOKENS = 200
_ASIDE = re.compile(
    r"^(?:Explanation|Follow[- ]?up)\b.*(?:\n(?!Example|Input|Constraints|Note).+)*\n?",
    re.MULTILINE,
)


def problem_of(spec: Spec, *, brief: bool = False) -> str:
    """`brief` leaves out how the examples come about, which takes a local model long to read."""
    text = _ASIDE.sub("", spec.description) if brief else spec.description
    return text.strip() or "There is no description: go by the names and the tests."


def shown(task: Task, code: str | None = None, *, brief: bool = False) -> str:
    """The part of the file that the entry point depends on, as a code block.

    `brief` leaves out docstrings that the description holds: a small model would copy them out.
    """
    part = excerpt(code or task.code, language_named(task.language), task.spec.signature)
    if brief and task.language == "python":
        part = without_told_docstrings(part, task.spec.description)
    return fenced(part, task.language)


def buggy(task: Task, code: str | None = None) -> str:
    """The description and the code, as every baseline's request begins."""
    return prompt("buggy", problem=problem_of(task.spec), code=shown(task, code))


def failure_of(report: Report, task: Task, code: str) -> str:
    """What went wrong, with the line quoted, since the model sees no line numbers."""
    failure = first_failure(report, task.spec.signature)
    if failure is None:
        return "It passes the known tests." if report.checks else ""
    lines = dict(enumerate(code.split("\n"), 1))
    quoted = lines.get(failure.line or 0, "").strip()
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
    return len(code) // _CHARACTERS_A_TOKEN + 120


def for_code(asked: Request, language: str, like: str, *, beginning: str = "") -> Request:
    """The same request, steered to a reply of one code block about as long as `like`."""
    nested = "```" in like.strip("`")
    return replace(
        asked,
        prefill=f"```{language}\n{beginning}",
        stop=() if nested else ("\n```",),
        expected_tokens=room_for(like),
    )


def code_in(reply: Reply, task: Task, base: str | None = None) -> str | None:
    """The whole file with the reply's code in it. A reply that was cut off gives none."""
    if reply.cut_off:
        emit(Notice("A reply was cut off before its end, so its code was not used."))
        return None
    language, entry, base = language_named(task.language), task.spec.signature, base or task.code
    code = read_code(reply.text, language, entry, base)
    return None if code is None else language.splice(base, code, entry)


async def ask_for_code(
    task: Task, model: Model, asked: Request, base: str | None = None
) -> str | None:
    reply = await model.answer(for_code(asked, task.language, shown(task, base)))
    return code_in(reply, task, base)


def attempt_of(task: Task, code: str | None) -> Attempt:
    return Attempt(task.code, "original") if code in (None, task.code) else Attempt(code or "")
