"""A result as text on stdout."""

import sys
from collections.abc import Sequence
from contextlib import suppress

from falsework.cli.terminal import inert, is_terminal, say
from falsework.core.result import Result
from falsework.core.usage import Usage
from falsework.errors import InputError
from falsework.pipeline.deliver import Debugged
from falsework.text.file_edit import FileEdit

_HEADLINES = {
    "fixed": ("Fixed", "bold green"),
    "no-bug-found": ("No bug found", "bold green"),
    "unverified": ("Unverified proposal", "bold yellow"),
    "bug-found": ("Bug found", "bold red"),
    "not-fixed": ("Not fixed", "bold red"),
}
_STOPS = {
    "interrupted": "The run was interrupted",
    "timeout": "The time limit was reached",
    "max-cost": "The cost cap was reached",
}
_DIFF_STYLES = {"+++": "bold", "---": "bold", "@@": "cyan", "+": "green", "-": "red"}
_HINT_LINES = 5


def print_result(result: Result, debugged: Debugged, notes: list[str], *, hint: bool) -> None:
    hinting = hint and result.status == "fixed"
    title, style = _HEADLINES["bug-found" if hinting else result.status]
    if result.status == "unverified" and not debugged.edits:
        title = "Unverified"
    rewrite = " with a rewrite" if result.rewrite and not hint else ""
    if is_terminal(stderr=True):
        say(stderr=True)
    say((title + rewrite, style), f": {debugged.name}")
    if result.diff:
        say()
        print_diff(result.diff, debugged.edits)
    say()
    for label, text in _rows(result, debugged, hint):
        colour = "bold yellow" if label in ("Doubt", "Stopped") else "bold"
        # Indented, so that no line of it reads as part of the diff.
        body = inert(text).replace("\n", "\n" + " " * 10)
        say((f"{label + ':':<10}", colour), body)
    say()
    for line in (_spent(result), *notes):
        say((line, "dim"))


def _rows(result: Result, debugged: Debugged, hint: bool) -> list[tuple[str, str]]:
    rows = [("Cause", result.cause)] if result.cause else []
    if (failure := result.counterexample) and failure.program == "original":
        rows.append(("Failure", failure.describe()))
    if result.lines and not result.diff:
        code = debugged.edits[0].source.text if debugged.edits else debugged.task.code
        lines = dict(enumerate(code.split("\n"), 1))
        places = [f"line {n}: {lines.get(n, '').strip()}" for n in result.lines[:_HINT_LINES]]
        rows.append(("Look at", "\n".join(places)))
    if result.status in ("fixed", "no-bug-found", "unverified") and not (hint and result.lines):
        label = f"{result.evidence}. " if result.evidence else ""
        rows.append(("Evidence", label + result.summary))
    if result.checked.text and not (hint and result.lines):
        rows.append(("Tried", result.checked.text))
    rows += [("Doubt", doubt.text) for doubt in result.doubts]
    if result.stopped:
        rows.append(("Stopped", f"{_STOPS[result.stopped]}, so this is the best result so far."))
    return rows


def is_pipeable(diff: str) -> bool:
    """A pipe may end in a terminal too, so it gets no control character but line and page ends."""
    plain = diff.replace("\r\n", "\n").replace("\f", "")
    return inert(plain) == plain


def print_diff(diff: str, edits: Sequence[FileEdit]) -> None:
    if not sys.stdout.isatty() and is_pipeable(diff):
        # The very bytes, so that the output can be piped into `git apply`.
        with suppress(InputError):  # the file's encoding cannot hold the fix
            exact = b"".join(edit.exact_diff() for edit in edits)
            sys.stdout.flush()
            sys.stdout.buffer.write(exact)
            sys.stdout.buffer.flush()
            return
    for line in inert(diff).removesuffix("\n").split("\n"):
        style = next((s for start, s in _DIFF_STYLES.items() if line.startswith(start)), "")
        say((line, style))


def _spent(result: Result) -> str:
    asked = usage_in_words(result.usage) if result.usage.requests else "no model used"
    return f"{result.seconds:.1f} s, {asked}"


def usage_in_words(usage: Usage) -> str:
    requests = "1 request" if usage.requests == 1 else f"{usage.requests} requests"
    cost = "cost unknown" if usage.cost is None else f"${usage.cost:.4f}" if usage.cost else "free"
    tokens = f"{usage.input_tokens:,} tokens in, {usage.output_tokens:,} out"
    return f"{requests}, {tokens}, {cost}"
