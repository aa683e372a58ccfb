"""Find and run a file's own demonstration, of which calling its function tests nothing."""

import asyncio

from falsework.core.behaviour import Behaviour
from falsework.core.signature import LEETCODE_CLASS, Signature
from falsework.core.task import Task
from falsework.languages import Conditions, language_named
from falsework.languages.python import roles
from falsework.pipeline.verdict import TopLevel
from falsework.sandbox import Sandbox

_CPU = 1.0
_NOT_GIVEN = ("input", "stdin", "argv", "argparse", "open", "environ")
"""A demonstration that uses one of these would fail here for want of it."""


async def top_level_of(task: Task, sandbox: Sandbox) -> TopLevel | None:
    """Return the statements that show the function off, and how they do when the file is run."""
    entry = task.spec.signature
    if entry is None or entry.kind == "program" or not (lines := _lines(task, entry)):
        return None
    return TopLevel(tuple(lines), await _as_script(task, entry, sandbox))


def _lines(task: Task, entry: Signature) -> list[int]:
    if task.language == "python":
        shown = roles.usage(task.code, entry)
        spans = [(x.first, x.last) for x in shown if not x.is_definition and "(" in x.words]
    else:
        found = language_named(task.language).definitions(task.code)
        spans = [(d.first_line, d.last_line) for d in found if d.name == "main" != entry.name]
    return sorted({line for span in spans for line in span})


async def _as_script(task: Task, entry: Signature, sandbox: Sandbox) -> Behaviour | None:
    language = language_named(task.language)
    if task.language != "python" or any(t.text in _NOT_GIVEN for t in language.tokens(task.code)):
        return None
    script = Signature("main", "program", owner=LEETCODE_CLASS if entry.leetcode else None)
    runs = language.run(
        sandbox, task.code, script, [("",)], Conditions(_CPU, surroundings=task.surroundings)
    )
    outcome = (await asyncio.to_thread(lambda: list(runs)))[0]
    denied = outcome.error.startswith(("PermissionError", "OSError", "FileNotFoundError"))
    return None if denied else outcome
