"""Calling a function tests nothing of the file's own demonstration, so the user is told of it."""

import asyncio
from dataclasses import replace

from falsework.core.behaviour import Behaviour
from falsework.core.result import Doubt, Result
from falsework.core.signature import LEETCODE_CLASS, Signature
from falsework.core.task import Task
from falsework.languages import Conditions, language_named
from falsework.languages.python import roles
from falsework.sandbox import Sandbox

_CPU = 1.0
_NOT_GIVEN = ("input", "stdin", "argv", "argparse", "open", "environ")
"""A demonstration that uses one of these would fail here for want of it."""


async def with_demonstration(result: Result, task: Task, sandbox: Sandbox) -> Result:
    """`no-bug-found`, with a word on the statements that had no part in it."""
    entry = task.spec.signature
    if entry is None or entry.kind == "program" or not (lines := _lines(task, entry)):
        return result
    outcome = await _as_script(task, entry, sandbox)
    if outcome and outcome.ending == "raised":
        where = f" at line {outcome.line}" if outcome.line else ""
        doubt = Doubt(
            f"Run as a script, the file fails{where} with {outcome.error}. "
            f"Only {entry.qualified} was checked, not the top-level code that calls it."
        )
        return replace(result, doubts=(*result.doubts, doubt))
    where = f"line {lines[0]}" if len(lines) == 1 else f"lines {lines[0]} to {lines[-1]}"
    what = "top-level code" if task.language == "python" else "`main`"
    return replace(result, summary=f"{result.summary} The {what} at {where} was not checked.")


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
    runs = language.run(sandbox, task.code, script, [("",)], Conditions(_CPU))
    outcome = (await asyncio.to_thread(lambda: list(runs)))[0]
    denied = outcome.error.startswith(("PermissionError", "OSError", "FileNotFoundError"))
    return None if denied else outcome
