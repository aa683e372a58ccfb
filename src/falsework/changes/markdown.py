"""The result of `diff` as rows of text, and as a comment for a pull request."""

import re

from falsework.core.diff_result import ChangedDefinition, DiffResult
from falsework.text.fences import fenced

HEADLINES = {
    "differs": "Behaviour differs",
    "no-difference-found": "No difference found",
    "unverified": "Unverified",
    "error": "Unfinished",
}
_ORDER = ("differs", "unchecked", "same")
_STOPS = {"interrupted": "The run was interrupted.", "timeout": "The time limit was reached."}
_COMMENT_LENGTH = 60_000
"""GitHub refuses a comment of more than 65,536 characters."""
_LABEL_WIDTH = 8


def as_markdown(result: DiffResult) -> str:
    """Return a comment. All text from the project or the model is inside code spans or blocks."""
    blocks = [f"### Falsework: {HEADLINES[result.status].lower()}", result.summary]
    sections = [
        f"**{change.verdict}** {_span(title(change))}\n\n{fenced(details(change), 'text')}"
        for change in in_order(result)
    ]
    sections += [f"Warning: {_span(warning)}" for warning in warnings_of(result)]
    for shown, section in enumerate(sections):
        if sum(map(len, blocks)) + len(section) > _COMMENT_LENGTH:
            blocks.append(f"{len(sections) - shown} more entries do not fit. `--json` has all.")
            break
        blocks.append(section)
    return "\n\n".join(blocks)


def in_order(result: DiffResult) -> list[ChangedDefinition]:
    return sorted(result.changes, key=lambda change: _ORDER.index(change.verdict))


def title(change: ChangedDefinition) -> str:
    how = "" if change.change == "changed" else f" ({change.change})"
    return f"{change.path}::{change.name}{how}"


def details(change: ChangedDefinition) -> str:
    """Return a change's difference as labelled lines, or else the reason for its verdict."""
    found = change.counterexample
    if found is None:
        return change.reason
    rows = {"call": found.call, "before": found.before, "after": found.after, "from": found.source}
    if opinion := change.intent:
        meant = "Intended" if opinion.intended else "Not intended"
        rows["intent"] = f"{meant}, in the model's opinion. {opinion.why}"
    if change.reason:
        rows["note"] = change.reason
    indent = "\n" + " " * _LABEL_WIDTH
    labelled = (
        label.ljust(_LABEL_WIDTH) + text.replace("\n", indent) for label, text in rows.items()
    )
    return "\n".join(labelled)


def warnings_of(result: DiffResult) -> list[str]:
    stop = _STOPS.get(result.stopped or "")
    return [*result.warnings, stop] if stop else list(result.warnings)


def _span(text: str) -> str:
    """Return text as inline code, which nothing in it can end."""
    line = " ".join(text.split())
    ticks = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    return f"{ticks} {line} {ticks}" if "`" in line else f"`{line}`"
