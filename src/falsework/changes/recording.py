"""Record the calls that a project's tests and docstrings make near a change."""

import ast
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from falsework.changes.callers import called_as
from falsework.changes.definitions import Definition, FunctionNode
from falsework.changes.find import Change
from falsework.changes.scripts import Origin, Script, Source, read_script
from falsework.changes.sides import Sides, spans_of
from falsework.changes.tree import SourceTree
from falsework.workspace.project.copy import Message, Transcript
from falsework.workspace.project.runs import TestSession, run_pytest

TEST_CPU = 3.0
PYTEST_OPTIONS = ("--assert=plain", "-p", "no:cacheprovider")
_RELATED_CPU, _OTHER_CPU = 4.0, 1.5
"""No test starts after this many seconds: one that names a caller of the change, or any other."""
_MOST_SCRIPTS = 1500


@dataclass(frozen=True)
class Recording:
    scripts: list[Script] = field(default_factory=list)
    """Those that reached a change come first."""
    reaching: dict[Script, Collection[Change]] = field(default_factory=dict)
    """For a script that reached a change, the changes that its test reached."""
    session: TestSession = field(default_factory=lambda: TestSession(Transcript(())))
    """The tests, as they ran on the new version."""
    reached: dict[str, Collection[Change]] = field(default_factory=dict)
    """The changes whose functions each test ran."""


async def record(
    sides: Sides,
    tree: SourceTree,
    callers: Mapping[Change, Mapping[Definition, int]],
    *,
    effort: float,
    nodes: Sequence[str] = (),
    skip: Sequence[str] = (),
) -> Recording:
    """Run the docstrings' examples and the tests on the new version. `effort` scales their time."""
    changes = list(callers)
    watched: dict[str, list[tuple[int, int, int]]] = {}
    for index, change in enumerate(changes):
        functions = {mark.definition for mark in change.marks if mark.side == "new"}
        for path, spans in spans_of({*functions, *filter(None, [change.new])}).items():
            watched.setdefault(path, []).extend((*span, index) for span in spans)
    nearest = sorted(
        (pair for each in callers.values() for pair in each.items()), key=lambda p: -p[1]
    )
    distances = dict(nearest)
    owners = {d.owner.short_name for d, distance in distances.items() if d.owner and not distance}
    by_name = dict.fromkeys(owners, 2) | {called_as(d): distance for d, distance in nearest}
    watch = {
        "sources": tree.paths,
        "watched": watched,
        "classes": sorted(owners),
        "distances": by_name,
        "related": _RELATED_CPU * effort,
        "other": _OTHER_CPU * effort,
    }
    recording = Recording()
    if sides.new.copy.has_pytest:
        session = await run_pytest(
            sides.new.copy,
            sides.new.overlay,
            cpu=TEST_CPU * effort,
            waits=True,
            nodes=list(nodes),
            skip=list(skip),
            watch=watch,
            options=PYTEST_OPTIONS,
        )
        recording = Recording(session=session)
        added = [
            str(f) for report in session.transcript.of("homes") for f in report.get("folders", ())
        ]
        sides.homes.extend(folder for folder in dict.fromkeys(added) if folder not in sides.homes)
    examples = _docstrings(distances, tree)
    modules = list(dict.fromkeys((*sides.new.modules, *(module for module, _, _ in examples))))
    documented = await sides.ask(sides.new, watch=watch, examples=examples, modules=modules)
    reports: list[tuple[Source, Message]] = [("docstring", m) for m in documented.of("recorded")]
    reports += [("test", message) for message in recording.session.transcript.of("recorded")]
    _read(reports, changes, recording)
    return recording


def _docstrings(
    definitions: Collection[Definition], tree: SourceTree
) -> list[tuple[str, str, str]]:
    """Return the module, the name and the docstring of these, their classes and their modules."""
    found = []
    owners = [definition.owner for definition in definitions if definition.owner]
    for definition in dict.fromkeys((*definitions, *owners)):
        nodes = [node for node in definition.nodes if isinstance(node, FunctionNode | ast.ClassDef)]
        found += [(definition.path, definition.name, ast.get_docstring(node)) for node in nodes]
    for path in dict.fromkeys(definition.path for definition in definitions):
        found += [(path, path, tree.docstring(path))] if tree.exists(path) else []
    return [(tree.module_name(p), name, text) for p, name, text in found if text and ">>>" in text]


def _read(
    reports: Sequence[tuple[Source, Message]], changes: Sequence[Change], recording: Recording
) -> None:
    near: list[tuple[Message, Origin]] = []
    others: list[tuple[Message, Origin]] = []
    for source, report in reports:
        try:
            node = str(report["node"])
            recording.reached[node] = [changes[index] for index in report["reached"]]
            for entry in report["scripts"]:
                (near if entry["reaches"] else others).append((entry, Origin(source, node)))
        except (LookupError, TypeError):  # a garbled report is no report
            continue
    most = _MOST_SCRIPTS + 100 * len(changes)
    for entry, origin in (*near[:: 1 + len(near) // most], *others[:_MOST_SCRIPTS]):
        setup = entry.get("setup")
        texts = (
            {str(name): str(text) for name, text in setup.items()}
            if isinstance(setup, dict)
            else {}
        )
        if script := read_script(str(entry.get("code")), texts, origin):
            recording.scripts.append(script)
            if entry["reaches"]:
                recording.reaching[script] = recording.reached[origin.name]
