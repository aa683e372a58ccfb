"""What a model is asked about a change: for inputs that reach it, and whether it was meant."""

import re
from collections.abc import Mapping

from falsework.changes.definitions import Definition
from falsework.changes.find import Change
from falsework.changes.scripts import Origin, Script, read_script
from falsework.changes.tree import SourceTree
from falsework.core.diff_result import ChangedDefinition, Intent
from falsework.models import Model
from falsework.strategies.ask import request
from falsework.strategies.prompts import prompt
from falsework.text.fences import fenced
from falsework.workspace.project.functions import first_line, last_line

_MOST_CHARACTERS = 5000
_MOST_SCRIPTS = 12
_BLOCK = re.compile(r"^(`{3,})[^\n`]*\n(.*?)^\1", re.MULTILINE | re.DOTALL)
_OPINION = re.compile(r"\b(not intended|unintended|intended)\b\W*(.*)", re.IGNORECASE | re.DOTALL)


async def suggest_inputs(
    model: Model,
    change: Change,
    trees: tuple[SourceTree, SourceTree],
    callers: Mapping[Definition, int],
    unreached: str,
) -> list[Script]:
    """Return the scripts in the model's reply. They are inputs only: their answers are observed."""
    old, new = trees
    tree = new if change.new else old
    definition = change.definition
    public = [d for d, far in callers.items() if far and d.is_public and d.kind == "function"][:2]
    constructor = definition.owner and tree.definitions(definition.path).get(
        f"{definition.owner.name}.__init__"
    )
    context = [_source(d, tree) for d in (*public, *filter(None, [constructor]))]
    text = prompt(
        "diff_inputs",
        name=change.name,
        module=tree.module_name(definition.path),
        before=_source(change.old, old),
        after=_source(change.new, new),
        context="\n\n".join(context),
        unreached=unreached,
    )
    reply = await model.answer(request("inputs", "python", text))
    homes = {d.name.partition(".")[0]: tree.module_name(d.path) for d in (*public, definition)}
    setup = {name: f"from {module} import {name}" for name, module in homes.items()}
    blocks = [found[2] for found in _BLOCK.finditer(reply.text)] or [reply.text]
    scripts = (read_script(block, setup, Origin("model")) for block in blocks[:_MOST_SCRIPTS])
    return [script for script in scripts if script]


async def judge_intent(model: Model, intent: str, change: ChangedDefinition) -> Intent | None:
    """Return the model's opinion of a difference, or None if its reply gives none."""
    assert change.counterexample
    text = prompt(
        "diff_intent",
        intent=fenced(intent[: 4 * _MOST_CHARACTERS]),
        name=change.name,
        call=fenced(change.counterexample.call, "python"),
        before=fenced(change.counterexample.before),
        after=fenced(change.counterexample.after),
    )
    reply = await model.answer(request("intent", "python", text))
    found = _OPINION.search(reply.text)
    if found is None:
        return None
    return Intent(found[1].lower() == "intended", " ".join(found[2].split())[:300])


def _source(definition: Definition | None, tree: SourceTree) -> str:
    """Return a definition with its line numbers, under its module's name."""
    if definition is None:
        return "(not in this version)"
    rows = tree.text(definition.path).split("\n")
    numbers = [n for node in definition.nodes for n in range(first_line(node), last_line(node) + 1)]
    text = "\n".join(f"{number:>4} {rows[number - 1]}" for number in numbers)
    heading = f"{tree.module_name(definition.path)}: {definition.name}"
    return f"{heading}\n{fenced(text[:_MOST_CHARACTERS])}"
