"""The result of `diff` on stdout, and as a test file."""

import json
import textwrap
from pathlib import Path

from falsework.changes import markdown
from falsework.changes.emit_test import tests_of
from falsework.cli.terminal import inert, say
from falsework.core.diff_result import DiffResult
from falsework.pipeline.regression_test import save_test

_COLOURS = {
    "differs": "red",
    "error": "red",
    "unchecked": "yellow",
    "unverified": "yellow",
    "same": "green",
    "no-difference-found": "green",
}


def print_result(result: DiffResult, note: str, *, as_json: bool, as_markdown: bool) -> None:
    """A run that failed before it found anything has only its error, which goes to stderr."""
    if as_json:
        print(json.dumps(result.to_dict(), indent=2), flush=True)
    elif result.summary and as_markdown:
        print(inert(markdown.as_markdown(result)), flush=True)
    elif result.summary:
        _print_report(result, note)


def save_tests(result: DiffResult, file: Path) -> str:
    """Write the tests of the differences, and return a line that says so."""
    if not any(change.counterexample for change in result.changes):
        return "No test was written, because nothing differs."
    save_test(file, tests_of(result, file))
    return f"Wrote {file}. Its tests pass after the change, and fail before it."


def _print_report(result: DiffResult, note: str) -> None:
    for change in markdown.in_order(result):
        say((f"{change.verdict:<10}", f"bold {_COLOURS[change.verdict]}"), markdown.title(change))
        say(textwrap.indent(markdown.details(change), "  "), "\n")
    for warning in markdown.warnings_of(result):
        say(("Warning: ", "yellow"), warning)
    headline = markdown.HEADLINES[result.status]
    say((f"{headline}.", f"bold {_COLOURS[result.status]}"), f" {result.summary}")
    if note:
        say((note, "dim"))
