"""Find the definitions that differ between two versions, and the lines that a call must run."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from typing import Literal, TypeAlias

from falsework.changes.definitions import Definition, FunctionNode, Statement
from falsework.changes.tree import SourceTree, Unreadable
from falsework.workspace.bounds import is_test_file
from falsework.workspace.project.functions import bound_by

Side: TypeAlias = Literal["old", "new"]
How: TypeAlias = Literal["changed", "added", "removed", "renamed", "moved"]

_MOST_STEPS = 4
"""How far a constant is followed through other constants to the functions that read it."""


@dataclass(frozen=True, eq=False)
class Mark:
    """A statement that shows a change when it runs."""

    side: Side
    definition: Definition
    statement: Statement
    lines: frozenset[int]


@dataclass(frozen=True, eq=False)
class Change:
    path: str
    name: str
    how: How
    old: Definition | None = None
    new: Definition | None = None
    edited: tuple[Statement, ...] = ()
    """The statements of either version that the other lacks."""
    marks: tuple[Mark, ...] = ()
    """What inputs should run, for agreement to mean something."""
    replaced: tuple[Mark, ...] = ()
    """Old statements that have a successor. A difference may show where only they run."""
    obstacle: str = ""
    """Why it cannot be compared, if that is known without running anything."""

    @property
    def definition(self) -> Definition:
        definition = self.new or self.old
        assert definition
        return definition

    @property
    def keeps_signature(self) -> bool:
        """Whether a positional argument means the same to both versions."""
        if not (self.old and self.new and self.old.function and self.new.function):
            return True
        old, new = _positional(self.old.function), _positional(self.new.function)
        shorter = min(len(old), len(new))
        only_renamed = len(old) == len(new) and all(
            name == other or (name not in new and other not in old)
            for name, other in zip(old, new, strict=True)
        )
        return old[:shorter] == new[:shorter] or only_renamed


def find_changes(paths: Sequence[str], old: SourceTree, new: SourceTree) -> list[Change]:
    """Return the changed definitions in those of these files that are Python, and no tests."""
    changes: list[Change] = []
    for path in paths:
        if path.endswith(".py") and not is_test_file(path):
            changes += _in_file(path, old, new)
    changes = _with_moves(changes)
    trees: dict[Side, SourceTree] = {"old": old, "new": new}
    marked = [change if change.obstacle else _marked(change, trees) for change in changes]
    return [change for change in marked if _stands_alone(change, marked)]


def _in_file(path: str, old: SourceTree, new: SourceTree) -> Iterator[Change]:
    versions = []
    for tree, when in ((old, "before"), (new, "after")):
        try:
            versions.append(tree.definitions(path))
        except Unreadable as error:
            obstacle = f"It does not parse {when} the change, so it does not import: {error}."
            yield Change(path, "<module>", "changed", obstacle=obstacle)
            return
    before, after = versions
    for name in after | before:
        was, now = before.get(name), after.get(name)
        if was and now and (was.kind == "import") != (now.kind == "import"):
            yield Change(path, name, "removed", old=was)
            yield Change(path, name, "added", new=now)
        elif not (was and now):
            yield Change(path, name, "added" if now else "removed", was, now)
        elif not was.reads_as(now):
            yield Change(path, name, "changed", was, now)


def _with_moves(changes: list[Change]) -> list[Change]:
    """Join a removed and an added definition that have the same name, or else the same body."""
    removed = [c for c in changes if c.old and not c.new and c.old.kind != "import"]
    result = []
    for change in changes:
        now = change.new
        if now and not change.old and now.kind != "import":
            alike = [c for c in removed if c.definition.kind == now.kind]
            twins = [c for c in alike if c.name == change.name]
            twins = twins or [c for c in alike if _body(c.definition) == _body(now)]
            if twins:
                removed.remove(twins[0])
                result.append(twins[0])  # taken out below, wherever it stands
                how: How = "moved" if twins[0].name == change.name else "renamed"
                change = replace(change, how=how, old=twins[0].old)
        result.append(change)
    return [change for change in result if result.count(change) == 1]


def _body(definition: Definition) -> list[str]:
    own = repr(definition.short_name)
    return [statement.key.replace(own, "") for statement in definition.statements]


def _marked(change: Change, trees: dict[Side, SourceTree]) -> Change:
    before = change.old.statements if change.old else []
    after = change.new.statements if change.new else []
    gone, come, cut = _edits(before, after)
    if change.how in ("moved", "renamed") and not (gone or come):
        come = after  # its names may mean other things in its new place
    marks: list[Mark] = []
    if change.definition.kind == "function":
        marks += _own_marks("new", change.new, come)
        marks += _own_marks("old", change.old, cut if any(s.runs for s in come) else gone)
        marks = marks or _own_marks("new", change.new, after[:1])
    else:
        side: Side = "new" if change.new else "old"
        marks += _reading_marks(side, change.definition, trees[side])
    replaced = _own_marks("old", change.old, gone) if change.definition.kind == "function" else []
    return replace(change, edited=(*gone, *come), marks=tuple(marks), replaced=tuple(replaced))


def _edits(
    before: list[Statement], after: list[Statement]
) -> tuple[list[Statement], list[Statement], list[Statement]]:
    """Return the statements that went, those that came, and those that went with no successor."""
    gone, come, cut = [], [], []
    matcher = SequenceMatcher(None, [s.key for s in before], [s.key for s in after], autojunk=False)
    for action, start, end, new_start, new_end in matcher.get_opcodes():
        if action != "equal":
            gone += before[start:end]
            come += after[new_start:new_end]
        if action == "delete":
            cut += before[start:end]
    return gone, come, cut


def _own_marks(side: Side, definition: Definition | None, edited: list[Statement]) -> list[Mark]:
    """A changed header shows whenever the function runs."""
    if definition is None:
        return []
    marks = []
    for statement in edited:
        if isinstance(statement.node, FunctionNode):
            body = range(statement.node.body[0].lineno, (statement.node.end_lineno or 0) + 1)
            marks.append(Mark(side, definition, statement, frozenset(body)))
        elif statement.runs:
            marks.append(Mark(side, definition, statement, frozenset(statement.lines)))
    return marks


def _reading_marks(side: Side, definition: Definition, tree: SourceTree) -> list[Mark]:
    """Return the statements of functions that read a value, even by way of other constants."""
    marks: list[Mark] = []
    values, seen = [definition], {definition}
    for _ in range(_MOST_STEPS):
        read, values = values, []
        for value in read:
            names = tree.names_for(value)
            for user in _readers(value, tree):
                if user.kind == "function":
                    reading = [s for s in user.statements if not names.isdisjoint(s.names)]
                    marks += _own_marks(side, user, reading or user.statements[:1])
                elif user not in seen:
                    seen.add(user)
                    values.append(user)
    return list({mark.statement: mark for mark in marks}.values())


def _readers(value: Definition, tree: SourceTree) -> list[Definition]:
    """A class is read by its own methods too. An import is read only in its own file."""
    siblings = tree.definitions(value.path).values()
    if value.kind == "statements":
        return []
    if value.kind == "import":
        beside = [user for user in tree.users(value) if user.path == value.path]
        return [user for user in beside if not _imports_itself(user, value.short_name)]
    members = [other for other in siblings if other.owner is value and other.kind == "function"]
    return [*tree.users(value), *members]


def _imports_itself(function: Definition, name: str) -> bool:
    imports = (
        s.node for s in function.statements if isinstance(s.node, ast.Import | ast.ImportFrom)
    )
    return any(name in bound_by(statement) for statement in imports)


def _stands_alone(change: Change, changes: Sequence[Change]) -> bool:
    """Whether a change needs a verdict of its own, beside those of the others."""
    if change.obstacle:
        return True
    definition = change.definition
    if definition.kind == "import":
        # An import that comes or goes with the lines that use it is part of their change.
        edited = {statement for other in changes for statement in other.edited}
        moved = {other.name for other in changes if other.how == "moved"}
        unedited = any(mark.statement not in edited for mark in change.marks)
        return unedited and change.name not in moved
    outer = next((other for other in changes if _holds(other, definition)), None)
    if outer and outer.how == change.how != "changed":
        return definition.kind == "function" and outer.definition.kind == "class"
    if definition.kind == "class" and change.how != "changed":
        members = (other for other in changes if _holds(change, other.new or other.old))
        return not any(member.definition.kind == "function" for member in members)
    return True


def _holds(change: Change, definition: Definition | None) -> bool:
    parent = definition.parent if definition else None
    return parent is not None and parent in (change.old, change.new)


def _positional(function: FunctionNode) -> list[str]:
    given: ast.arguments = function.args
    return [parameter.arg for parameter in (*given.posonlyargs, *given.args)]
