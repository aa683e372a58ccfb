"""Both versions of a project in the sandbox, each in a copy of its own, ready to run scripts."""

import asyncio
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from falsework.changes.definitions import Definition
from falsework.changes.find import Change
from falsework.changes.git import Versions
from falsework.changes.observation import OUT_OF_TIME, Observation, read_observation
from falsework.changes.scripts import Script
from falsework.changes.tree import SourceTree
from falsework.core.patch import Patch
from falsework.sandbox import MB, Sandbox
from falsework.workspace.bounds import is_test_file
from falsework.workspace.project import Target
from falsework.workspace.project.copy import Message, Overlay, ProjectCopy, Transcript, open_copy
from falsework.workspace.project.layout import Layout

SCRIPT_CPU = 0.05
_BATCH_CPU = 1.0
_MOST_TIMEOUTS = 6
_MOST_RESTARTS = 3
_DAY = 86_400
_SILENCE = 70.0


@dataclass(frozen=True)
class Version:
    copy: ProjectCopy
    overlay: Overlay
    patch: Patch
    """The changed Python files, as `compare` names this version."""
    modules: tuple[str, ...]
    """The changed modules, which are imported before any script's time is counted."""
    imports: Mapping[str, str] = field(default_factory=dict)
    """For an import of something that was moved or renamed, this version's own statement."""


@dataclass(frozen=True)
class Focus:
    """What is observed of scripts beyond their own values."""

    traced: Mapping[str, Sequence[tuple[int, int]]] = field(default_factory=dict)
    """The first and last lines of the functions whose lines are reported, by file."""
    state: Sequence[tuple[str, str]] = ()
    """The module and the name of each global that a script may alter."""
    dates: bool = False
    """The traced code asks for the present date, which is then made the same for both versions."""


@dataclass(frozen=True)
class Sides:
    old: Version
    new: Version
    homes: list[str]
    """The folders from which the changed modules are imported, and those that the tests add."""
    today: float = field(default_factory=lambda: time.time() // _DAY * _DAY)

    async def ask(
        self, version: Version, overlay: Overlay | None = None, **more: object
    ) -> Transcript:
        request: Message = {
            "do": "scripts",
            "homes": self.homes,
            "modules": version.modules,
            "scripts": [],
            "traced": {},
            "state": [],
            "seed": 0,
            "today": self.today,
            "dates": False,
            "cpu": SCRIPT_CPU,
            "total_cpu": _BATCH_CPU,
            "max_timeouts": _MOST_TIMEOUTS,
        }
        files = version.overlay if overlay is None else overlay
        return await version.copy.ask(request | more, files, _SILENCE)

    async def run(
        self,
        version: Version,
        scripts: Sequence[Script],
        focus: Focus,
        overlay: Overlay | None = None,
        **more: object,
    ) -> list[Observation]:
        """Return what each script did. The list ends early if they take too long together."""
        observations: list[Observation] = []
        for _ in range(_MOST_RESTARTS):
            left = scripts[len(observations) :]
            if not left:
                break
            preambles = {line for script in left for line in script.preamble}
            imported = [
                line.split()[1] for line in preambles if line.startswith(("from ", "import "))
            ]
            transcript = await self.ask(
                version,
                overlay,
                modules=[*version.modules, *sorted(set(imported))],
                scripts=[(_code_for(version, script), _variables(script)) for script in left],
                traced=focus.traced,
                state=focus.state,
                dates=focus.dates,
                **more,
            )
            observations += map(read_observation, transcript.of("outcome")[: len(left)])
            if transcript.of("done") or len(observations) == len(scripts):
                break
            observations.append(OUT_OF_TIME)  # it ended its process, or was ended
        return observations

    async def import_errors(self) -> list[dict[str, str]]:
        """Return the changed modules that do not import, and why: the old ones, then the new."""
        transcripts = await asyncio.gather(self.ask(self.old), self.ask(self.new))
        return [
            _import_errors(*pair) for pair in zip((self.old, self.new), transcripts, strict=True)
        ]


def _import_errors(version: Version, transcript: Transcript) -> dict[str, str]:
    errors = {str(m.get("module")): str(m.get("error")) for m in transcript.of("unimported")}
    return errors if transcript.of("done") else dict.fromkeys(version.modules, transcript.ending)


def _code_for(version: Version, script: Script) -> str:
    if not version.imports:
        return script.code
    return "\n".join(version.imports.get(line, line) for line in script.code.split("\n"))


def _variables(script: Script) -> list[str]:
    return [variable for variable, _ in script.body if variable]


def spans_of(definitions: Iterable[Definition]) -> dict[str, list[tuple[int, int]]]:
    """Return the first and last lines of these functions, by file."""
    spans: dict[str, list[tuple[int, int]]] = {}
    for definition in definitions:
        headers = [s for s in definition.statements if s.node in definition.nodes]
        lines = [(s.lines.start, getattr(s.node, "end_lineno", 0)) for s in headers]
        spans.setdefault(definition.path, []).extend(lines if definition.kind == "function" else [])
    return spans


def open_sides(
    sandbox: Sandbox,
    target: Target,
    versions: Versions,
    trees: tuple[SourceTree, SourceTree],
    changes: Sequence[Change],
    stack: ExitStack,
) -> Sides:
    """Copy the project twice. Both copies get the new version's tests."""
    old_tree, new_tree = trees
    root = versions.root
    paths = [path for path in versions.changed if path.endswith(".py") and not is_test_file(path)]
    homes = [tree.home(path) for tree in trees for path in paths if tree.exists(path)]
    source = ["src"] if (root / "src").is_dir() and not new_tree.exists("src/__init__.py") else []
    importable = tuple(dict.fromkeys(root / home for home in (".", *source, *homes)))
    first = open_copy(sandbox, Layout(root, root, importable), target, stack)
    old_files = {path: data for path, data in versions.old.items() if not is_test_file(path)}
    new_tests = {path: data for path, data in versions.new.items() if is_test_file(path)}
    old_imports, new_imports = _moved_imports(changes, old_tree, new_tree)

    def version(
        copy: ProjectCopy, files: Overlay, tree: SourceTree, imports: dict[str, str]
    ) -> Version:
        present = [path for path in paths if tree.exists(path)]
        contents = {path: versions.read(files, path) for path in paths}
        texts = [(p, d if d is None else d.decode("utf-8", "replace")) for p, d in contents.items()]
        modules = tuple(tree.module_name(path) for path in present if Path(path).stem != "__main__")
        overlay = {p: data for p, data in files.items() if _can_overlay(p, data, first.work)}
        return Version(copy, overlay, Patch(tuple(texts)), modules, imports)

    beside = [str(Path(path).parent) for path in paths if not new_tree.in_package(path)]
    return Sides(
        old=version(first.another(), old_files | new_tests, old_tree, old_imports),
        new=version(first, versions.new, new_tree, new_imports),
        homes=list(dict.fromkeys((*source, *homes, *beside))),
    )


def _can_overlay(path: str, content: bytes | None, work: Path) -> bool:
    """Bulky data is only linked into the copy, so both versions see the working tree's."""
    if not (work / path).parent.resolve().is_relative_to(work):
        return False
    return path.endswith(".py") or (content is not None and len(content) < MB)


def _moved_imports(
    changes: Sequence[Change], old: SourceTree, new: SourceTree
) -> tuple[dict[str, str], dict[str, str]]:
    """Return how the old and the new version import what the other has in another place."""
    for_old, for_new = {}, {}
    for change in changes:
        if change.old and change.new and change.how != "changed":
            was, now = (d.name.partition(".")[0] for d in (change.old, change.new))
            before = f"from {old.module_name(change.old.path)} import {was}"
            after = f"from {new.module_name(change.new.path)} import {now}"
            for_old[after] = f"{before} as {now}"
            for_new[before] = f"{after} as {was}"
    return for_old, for_new
