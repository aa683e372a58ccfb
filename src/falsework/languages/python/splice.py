"""Putting a proposal into a file, so that all it does not speak of stays as it was."""

import re

from falsework.core.signature import Signature
from falsework.languages.python import roles
from falsework.languages.python.adapt import adapt
from falsework.languages.python.lexer import logical_lines
from falsework.languages.python.merge import Merge
from falsework.languages.python.outline import outline, walk
from falsework.languages.python.parser import diagnose
from falsework.languages.python.rows import Change, apply, with_comments
from falsework.text.source import ending_like


def splice(original: str, proposal: str, entry: Signature | None) -> str:
    if not logical_lines(proposal):
        return original
    aligned = original[: len(original) - len(original.lstrip("\n"))] + proposal.lstrip("\n")
    if _is_one_line_fix(original, aligned, entry):
        return ending_like(original, aligned)
    adapted = adapt(proposal, original, entry)
    if _is_whole_program(original, adapted, entry):
        return ending_like(original, adapted)
    if not logical_lines(original):
        return _without_usage(adapted, entry)
    classes = {item.name for item in outline(proposal) if item.kind == "class"}
    merge = Merge.of(original, adapted, entry, classes)
    merged = merge.text()
    if merge.whole and diagnose(merged) and not diagnose(adapted):
        return _without_usage(adapted, entry)
    return merged


def _is_one_line_fix(original: str, proposal: str, entry: Signature | None) -> bool:
    old, new = original.rstrip("\n").split("\n"), proposal.rstrip("\n").split("\n")
    if len(old) != len(new) or diagnose(proposal):
        return False
    differing = [n for n, (a, b) in enumerate(zip(old, new, strict=True), start=1) if a != b]
    if len(differing) != 1 or roles.is_abridged(new[differing[0] - 1]):
        return not differing
    before, after = old[differing[0] - 1], new[differing[0] - 1]
    if _is_plain(before) and _is_plain(after) and _within(entry, new, differing[0]):
        return True
    defined = {item.name for _, item in walk(outline(proposal))}
    if any(item.name not in defined for _, item in walk(outline(original))):
        return False
    shown = any(x.first <= differing[0] <= x.last for x in roles.usage(proposal, entry))
    return not shown or diagnose(original) is not None


def _is_plain(line: str) -> bool:
    """Changing it can neither remove a definition nor hide one in a string."""
    return not re.search(r"\b(?:def|class)\b|\"{3}|'{3}", line)


def _within(entry: Signature | None, lines: list[str], number: int) -> bool:
    """Whether the nearest line at the margin, from this one upwards, opens the entry point."""
    margin = next((line for line in lines[number - 1 :: -1] if re.match(r"[^\s#]", line)), "")
    opened = re.match(r"(?:class|def|async def) (\w+)", margin)
    return bool(entry and opened and opened[1] == (entry.owner or entry.name))


def _is_whole_program(original: str, proposal: str, entry: Signature | None) -> bool:
    """A script's statements are its work, so a proposal that has its own replaces them."""
    items = outline(proposal)
    if entry.kind != "program" if entry else any(x.is_definition for x in outline(original)):
        return False
    defined = {item.name for item in items}
    lost = {x.name for x in outline(original) if x.is_definition} - defined
    used = {name for item in items for name in roles.free_names(proposal, item)}
    elided = any(roles.is_placeholder(item) and item.words != ("pass",) for item in items)
    acts = any(item.kind == "other" and not item.header.is_text for item in items)
    return not logical_lines(original) or (acts and not elided and not lost & used)


def _without_usage(code: str, entry: Signature | None) -> str:
    rows = code.split("\n")
    shown = () if diagnose(code) else roles.usage(code, entry)
    cuts: list[Change] = [(with_comments(rows, x), x.last, []) for x in shown]
    return apply(rows, cuts).strip("\n") + "\n"
