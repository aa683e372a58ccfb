"""What lies around one change: the calls recorded near it, its constants, what is to be traced."""

import ast
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from falsework.changes.definitions import Definition
from falsework.changes.find import Change
from falsework.changes.observation import literal_value
from falsework.changes.recording import Recording
from falsework.changes.scripts import Origin, Script, parts_of, read_script
from falsework.changes.sides import Focus, Sides, spans_of
from falsework.changes.tree import SourceTree
from falsework.core.values import Value
from falsework.workspace.project.copy import Overlay
from falsework.workspace.project.functions import first_line, last_line

_SCRIPTS = 250
_MOST_OF_A_TABLE = 50
_COMPUTING = ast.BinOp | ast.Call | ast.comprehension


@dataclass(frozen=True)
class Context:
    """All that the hunts of one comparison share."""

    sides: Sides
    old: SourceTree
    new: SourceTree
    callers: Mapping[Change, Mapping[Definition, int]]
    """For each change, the definitions that lead to it, and how many calls away each is."""
    recording: Recording
    effort: float
    seed: int
    known_error: str = ""
    leads: dict[Change, list[Script]] = field(default_factory=dict)
    """For each change, scripts that reached it in the hunt for another."""


class Surroundings:
    def __init__(self, context: Context, change: Change) -> None:
        self.tree = context.new if change.new else context.old
        self.callers = context.callers[change]
        self._context, self._change = context, change
        self._beside = self.tree.definitions(change.definition.path).values()

    @cached_property
    def seeds(self) -> list[Script]:
        """Known scripts: those that may reach the change, and some that use its class."""
        recording = self._context.recording
        reaching = [s for s, changes in recording.reaching.items() if self._change in changes]
        near = [caller for caller, distance in self.callers.items() if distance < 2]
        names = {caller.short_name for caller in near if not caller.is_special}
        names |= {caller.owner.short_name for caller in near if caller.owner}
        related = [script for script in recording.scripts if not names.isdisjoint(script.words)]
        others = [] if reaching or related else recording.scripts
        most = round(_SCRIPTS * self._context.effort)
        leads = self._context.leads.get(self._change, [])
        groups = ((reaching, 2 * most), (leads, most // 2), (related, most // 2), (others, most))
        return [script for group, count in groups for script in group[:: 1 + len(group) // count]]

    @property
    def examples(self) -> list[Script]:
        """Recorded scripts whose arguments may suit the change: its seeds, and its module's."""
        imported = f"from {self.tree.module_name(self._change.definition.path)} "
        beside = [script for script in self._context.recording.scripts if imported in script.code]
        return [*self.seeds, *beside[:_SCRIPTS]]

    @property
    def nested_functions(self) -> list[Definition]:
        definition = self._change.definition
        return [d for d in self._beside if d.parent is definition and definition.kind == "function"]

    @cached_property
    def definitions(self) -> list[Definition]:
        """The changed definition's versions, its readers, and the constants that those read."""
        change = self._change
        near = [version for version in (change.old, change.new) if version]
        near += [mark.definition for mark in change.marks]
        near += [caller for caller, distance in self.callers.items() if distance == 1][:3]
        names = {name for definition in near for name in definition.names}
        read = [d for d in self._beside if d.kind == "constant" and d.short_name in names]
        return list(dict.fromkeys([*near, *read]))

    @cached_property
    def variables(self) -> list[Definition]:
        """The module's variables that the changed function mentions and both versions have."""
        definition = self._change.definition
        names = definition.names & self._context.old.definitions(definition.path).keys()
        return [other for other in self._beside if other.kind == "constant" and other.name in names]

    async def computed_constants(self) -> list[Value]:
        """Return what is in the constants nearby that no literal shows, as in `[10**n for ...]`."""
        scripts = []
        for constant in (d for d in self.definitions if d.kind == "constant" and not d.parent):
            if any(isinstance(part, _COMPUTING) for part in constant.statements[0].parts):
                imported = f"from {self.tree.module_name(constant.path)} import {constant.name}"
                scripts.append(read_script(f"{imported}\n{constant.name}", {}, Origin("signature")))
        sides = self._context.sides
        observations = await sides.run(sides.new, list(filter(None, scripts)), Focus())
        tables = [v for seen in observations for v in literal_value(seen.facts.get("result", ""))]
        parts = [part for table in tables for part in islice(parts_of(table), _MOST_OF_A_TABLE)]
        return [part for part in parts if part != ""]

    @property
    def attribute_names(self) -> list[str]:
        """The members of the changed method's class, if the change looks attributes up by name."""
        owner = self._change.definition.owner
        names = {name for statement in self._change.edited for name in statement.names}
        if owner is None or names.isdisjoint(("getattr", "hasattr", "setattr")):
            return []
        return [member.short_name for member in self._beside if member.owner is owner]

    def focus(self) -> tuple[Focus, Focus]:
        """Return what to trace on the old and the new side: all changes, and this one's callers."""
        marks = [m for change in self._context.callers for m in (*change.marks, *change.replaced)]
        old = [mark.definition for mark in marks if mark.side == "old"]
        new = [mark.definition for mark in marks if mark.side == "new"]
        near = [caller for caller, distance in self.callers.items() if distance < 3]
        (new if self._change.new else old).extend(near)
        state = [(self.tree.module_name(held.path), held.name) for held in self.variables]
        dates = any(each.mentions(("now", "utcnow")) for each in (*old, *new, *self._beside))
        old_spans, new_spans = (spans_of(dict.fromkeys(side)) for side in (old, new))
        return Focus(old_spans, state, dates), Focus(new_spans, state, dates)

    def reverted(self) -> Overlay | None:
        """Return the new version with this definition as it was, if it is one statement in both."""
        context, old, new = self._context, self._change.old, self._change.new
        if not (old and new and self._change.how == "changed" and new.kind != "class"):
            return None
        was, now = old.nodes[0], new.nodes[0]
        if len(old.nodes) > 1 or len(new.nodes) > 1 or was.col_offset != now.col_offset:
            return None
        rows = [*new.rows[: first_line(now) - 1], old.text, *new.rows[last_line(now) :]]
        return {**context.sides.new.overlay, new.path: "\n".join(rows).encode()}
