"""A tool's answer: a short text for the agent to read, and every field as structured content."""

import json
from typing import Annotated, Any, TypeAlias

from mcp.types import CallToolResult, TextContent

from falsework.core.result import Result

Reply: TypeAlias = Annotated[CallToolResult, dict[str, Any]]


def reply(text: str, fields: dict[str, Any]) -> CallToolResult:
    """Return both forms, without the lone surrogates that UTF-8 cannot carry."""
    encoded = json.dumps([text, fields], ensure_ascii=False).encode(errors="replace")
    text, fields = json.loads(encoded)
    return CallToolResult(content=[TextContent(type="text", text=text)], structured_content=fields)


def result_text(result: Result, written: str) -> str:
    """Return what an agent acts on, without whole files, steps and usage.

    `written` says whether the fix was applied, if that was asked for.
    """
    failure = result.counterexample
    whose = "the proposal" if failure and failure.program == "result" else "the original"
    rows = [
        ("status", result.status + (" (a rewrite)" if result.rewrite else "")),
        ("evidence", ". ".join(filter(None, (result.evidence, result.summary)))),
        ("cause", result.cause),
        (f"counterexample to {whose}", failure.describe() if failure else ""),
        ("proposal", _why_refused(result)),
        ("suspect lines", "" if result.diff else ", ".join(map(str, result.lines))),
        *(("doubt", doubt.text) for doubt in result.doubts),
        *(("warning", warning) for warning in result.warnings),
        ("stopped early", result.stopped),
        ("written", written),
    ]
    lines = [f"{label}: {text}" for label, text in rows if text]
    return "\n".join([*lines, "", result.diff] if result.diff else lines)


def _why_refused(result: Result) -> str:
    """Return how the best proposal fared in the tests, if it was not good enough to be offered."""
    if result.status != "not-fixed" or result.proposal is None:
        return ""
    for step in result.steps:
        if step.name == "I1" and step.ran:
            latest = step.output.rpartition("\n\n")[2].removeprefix(step.summary).strip()
            return f"{step.summary}. {latest}".strip()
    return ""
