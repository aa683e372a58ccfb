"""From what the user points at to a failure, a baseline and a list of suspects."""

import asyncio
import re
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from falsework.core.patch import Symbol
from falsework.errors import InputError
from falsework.events import Finished, Started, emit
from falsework.sandbox import Sandbox
from falsework.workspace.bounds import is_test_file
from falsework.workspace.project.copy import ProjectCopy, open_copy
from falsework.workspace.project.explorer import defined_in
from falsework.workspace.project.failing_trace import FailingTrace, follow
from falsework.workspace.project.failure import Failure, reproduce
from falsework.workspace.project.functions import Function, Module, SourceIndex, names_in
from falsework.workspace.project.layout import Layout, find_layout
from falsework.workspace.project.rank import rank
from falsework.workspace.project.suite import ProjectSuite
from falsework.workspace.project.target import Target

_MOST_RANKED = 200
_LISTED = 10


@dataclass(frozen=True)
class Investigation:
    index: SourceIndex
    suite: ProjectSuite
    trace: FailingTrace
    suspects: list[Function]
    """The likeliest first. A fault in a constant or a class body may leave none."""
    modules: list[Module]
    """The source files that the failure loads, the likeliest first."""

    @property
    def failure(self) -> Failure:
        return self.suite.failure

    @property
    def focus(self) -> Symbol:
        """The first suspect, or the likeliest module under an empty name."""
        return self.suspects[0].symbol if self.suspects else Symbol(self.modules[0].name, "")


@dataclass(frozen=True)
class OpenProject:
    """A project's copy, before any failure is known."""

    copy: ProjectCopy
    index: SourceIndex
    nodes: list[str]
    """The user's node ids, from the root of the copy."""
    file: str | None
    function: str


async def open_project(sandbox: Sandbox, target: Target, stack: ExitStack) -> OpenProject:
    """Check what the user named, and copy the project. The copy lives until `stack` is closed."""
    here = target.root.resolve()
    within = target.within.resolve() if target.within else None
    if unfit := [node for node in target.nodes if node.startswith(("-", "@", "::"))]:
        raise InputError(f"{unfit[0]} is not a node id. Write it as tests/test_x.py::test_y.")
    path, _, function = (target.function or "").rpartition("::")
    tests = [_existing(here, node.partition("::")[0], "test file", within) for node in target.nodes]
    file = _existing(here, path or target.file, "file", within)
    _existing(here, target.traceback, "traceback", within)
    layout = find_layout(here, tests[0] if tests else None, file, within)
    nodes = [_in_copy(n, test, layout) for n, test in zip(target.nodes, tests, strict=True) if test]
    index = SourceIndex(layout)
    name = _source_name(file, layout, index) if file else None
    emit(Started("reproduce", "Running the failing test on a copy of the project"))
    copy = await asyncio.to_thread(open_copy, sandbox, layout, target, stack)
    return OpenProject(copy, index, nodes, name, function)


async def investigate(project: OpenProject, target: Target) -> Investigation:
    """Reproduce the failure, trace it, and rank the functions that it runs."""
    copy, index, name, function = project.copy, project.index, project.file, project.function
    failure = await reproduce(copy, index, target, project.nodes)
    emit(Finished("reproduce", f"{failure.first.node} fails", failure.first.error))

    emit(Started("locate", "Looking for the function at fault"))
    trace = await follow(copy, index, failure, name)
    suspects = _narrowed(rank(trace, {}, {}), name, function, index, failure)
    modules = _modules(trace, failure, index, name)
    if not (suspects or modules):
        raise InputError(
            f"{failure.first.node} fails ({failure.first.error.partition(chr(10))[0]}) without "
            f"running any Python file of {copy.layout.root}, tests aside. If it runs an installed "
            "copy, name the source as FILE or with --function."
        )
    suite = ProjectSuite(copy, failure)
    if copy.has_pytest and not target.command:
        await suite.survey(index.sources)
        reached = suite.reached(suspects[:_MOST_RANKED])
        ranked = rank(trace, suite.before, reached, reached.get(failure.first.node))
        order = {function: at for at, function in enumerate(ranked)}
        suspects = sorted(suspects[:_MOST_RANKED], key=lambda f: order.get(f, len(order)))
    listing = "\n".join(suspect.label for suspect in suspects[:_LISTED])
    first = suspects[0].label if suspects else modules[0].name
    emit(Finished("locate", f"The first suspect is {first}", listing))
    return Investigation(index, suite, trace, suspects, modules)


def _in_copy(node: str, test: Path, layout: Layout) -> str:
    if not (test.is_relative_to(layout.root) or test == layout.outsider):
        raise InputError(f"{node} is outside the project {layout.root}. Name tests of one project.")
    _, colons, rest = node.partition("::")
    return layout.name_of(test) + colons + rest


def _modules(
    trace: FailingTrace, failure: Failure, index: SourceIndex, file: str | None
) -> list[Module]:
    """Return the loaded modules: the user's file, the traceback's, then what the test uses."""
    named = [*filter(None, [file]), *(path for path, _ in reversed(trace.frames))]
    own = [] if failure.first.doctest else failure.files
    names = [n for n in dict.fromkeys((*named, *trace.modules)) if not is_test_file(n)]
    modules = [module for name in names if name not in own and (module := index.module(name))]
    used = names_in(trace.test.node) if trace.test else set(re.findall(r"\w+", failure.first.error))

    def likelihood(module: Module) -> tuple[int, int]:
        defined = {name.rpartition(".")[2] for name, _ in defined_in(module.tree)}
        place = named.index(module.name) if module.name in named else len(named)
        return -place, len(used & {*defined, Path(module.name).stem})

    return sorted(modules, key=likelihood, reverse=True)


def _existing(here: Path, given: str | Path | None, what: str, within: Path | None) -> Path | None:
    if not given:
        return None
    path = (here / given).resolve()
    if within and not path.is_relative_to(within):
        raise InputError(f"The {what} {given} is outside {within}, and so cannot be used.")
    if not path.exists():
        raise InputError(f"The {what} {given} does not exist. Give its path from {here}.")
    return path


def _source_name(file: Path, layout: Layout, index: SourceIndex) -> str:
    name = layout.name_of(file)
    if is_test_file(name):
        raise InputError(
            f"{name} is a test file, and tests are never edited. Name the code's file."
        )
    if index.module(name) is None:
        raise InputError(
            f"{name} is not Python that parses. `falsework fix {name}` alone mends syntax errors."
        )
    return name


def _narrowed(
    ranked: list[Function],
    file: str | None,
    wanted: str,
    index: SourceIndex,
    failure: Failure,
) -> list[Function]:
    """The suspects that the user's `FILE` and `--function` leave."""

    def fits(function: Function) -> bool:
        named = not wanted or f".{wanted}" in (f".{function.qualified}", f".{function.name}")
        return named and file in (None, function.module.name) and not function.is_test

    if suspects := list(filter(fits, ranked)):
        return suspects
    # A trace can miss a function: one that runs in another process, or never returns.
    if file or wanted:
        modules = [index.module(file)] if file else index.defining(wanted.rpartition(".")[2])
        suspects = [f for module in modules if module for f in module.functions if fits(f)]
        if suspects and (wanted or failure.first.late):
            return suspects
    if wanted:
        ran = f" The test runs {', '.join(f.qualified for f in ranked[:5])}." if ranked else ""
        raise InputError(f"No function {wanted} is in {file or 'the project'}, tests aside.{ran}")
    return []
