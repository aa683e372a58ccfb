"""Carry out the actions that change nothing, and put what they find into words."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from falsework.core.patch import Patch
from falsework.errors import InputError
from falsework.events import Finished, emit
from falsework.strategies.project.actions import Action
from falsework.text.fences import fenced
from falsework.workspace.project.explorer import Explorer, Hit, Span

MOST_ACTIONS = 16
_LONGEST_READ = 16_000
_LONGEST_OUTPUT = 6000
_MOST_HITS = 60
_MOST_DEFINITIONS = 4
_RANGE = re.compile(r"(.+?)[: ]+(?:lines? )?L?(\d{1,9})(?: *(?:[-:,]|to| ) *L?(\d{1,9}))?")


async def look(action: Action, explorer: Explorer, patch: Patch, step: str) -> str:
    """Return the answer to an action, which is a plain refusal if it cannot be carried out."""
    title = f"{action.verb} {action.argument[:100]}".strip()
    try:
        answer = await _answer(action, explorer, patch)
    except InputError as refusal:
        answer = f"Refused: {refusal}"
    emit(Finished(step, title, answer[:500]))
    return f"[{title}]\n{answer}"


async def _answer(action: Action, explorer: Explorer, patch: Patch) -> str:
    argument = action.argument
    if action.verb == "probe":
        output = await explorer.probe(patch, action.body or argument)
        return shortened(output, _LONGEST_OUTPUT) or "It printed nothing."
    if action.verb not in ("read", "find", "callers"):
        raise InputError(f"there is no action `{action.verb}`.")
    if not argument:
        raise InputError(f"say what to {action.verb} on the action's own line.")
    if action.verb == "read":
        return _read(argument, explorer, patch)
    if action.verb == "callers":
        return _listed(explorer.callers(patch, argument.removesuffix("()")))
    return _listed(explorer.find(patch, [text for text in argument.split("|") if text]))


def shortened(text: str, most: int) -> str:
    """Return a text, or its two ends if it is too long."""
    return text if len(text) <= most else f"{text[: most // 2]}\n[...]\n{text[-most // 2 :]}"


def shown(spans: Iterable[Span], explorer: Explorer, patch: Patch) -> str:
    """Return each span as a code block under its place. A long one says where it was cut."""
    return "\n\n".join(_block(span, explorer.text(patch, span.path)) for span in spans)


def _block(span: Span, text: str, most: int | None = None) -> str:
    rows = text.removesuffix("\n").split("\n")
    wanted = "\n".join(rows[span.first - 1 : span.last])
    if span.first > len(rows):
        return f"{span.path} has only {len(rows)} lines."
    kept = wanted
    if most and len(wanted) > most:
        kept = wanted[:most].rpartition("\n")[0] or wanted[:most]
    last = span.first + kept.count("\n")
    rest = f"\nCut here. The file has {len(rows)} lines." if kept != wanted else ""
    language = "python" if span.path.endswith(".py") else ""
    return f"{span.path}:{span.first}-{last}\n{fenced(kept, language)}{rest}"


def _read(argument: str, explorer: Explorer, patch: Patch) -> str:
    name, files = argument.removeprefix("./"), explorer.files(patch)
    folder = "" if name in ("", ".") else f"{name.rstrip('/')}/"
    if inside := [path for path in files if path.startswith(folder)]:
        return shortened("\n".join(inside), _LONGEST_OUTPUT)
    if name not in files and (lines := _RANGE.fullmatch(name)):
        first = max(int(lines[2]), 1)
        spans = [Span(lines[1], first, int(lines[3] or first + 60))]
    elif name in files or not (spans := explorer.definitions(patch, name.removesuffix("()"))):
        if name not in files and re.fullmatch(r"\w+(\.[A-Za-z_]\w{3,})*|.*::.*", name):
            raise InputError(f"nothing of the project is named {name}. Try `find`.")
        spans = [Span(name, 1, 10**9)]
    blocks = [
        _block(s, explorer.text(patch, s.path), _LONGEST_READ) for s in spans[:_MOST_DEFINITIONS]
    ]
    others = [f"Also: {s.path}:{s.first}-{s.last}" for s in spans[_MOST_DEFINITIONS:_MOST_HITS]]
    return "\n".join([*blocks, *others])


def _listed(hits: Iterator[Hit]) -> str:
    rows = [
        f"{hit.path}:{hit.line}{hit.function and f' in {hit.function}'}: {hit.text[:160]}"
        for hit in islice(hits, _MOST_HITS)
    ]
    more = ["There are more. Narrow the search."] if next(hits, None) else []
    return "\n".join(rows + more) or "Nothing was found."
