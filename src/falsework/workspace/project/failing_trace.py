"""What the failing test executes."""

import ast
from collections.abc import Iterable
from dataclasses import dataclass, field

from falsework.errors import InputError
from falsework.workspace.bounds import is_test_file
from falsework.workspace.project.copy import NO_CHANGE, ProjectCopy
from falsework.workspace.project.failure import Failure, stand_in
from falsework.workspace.project.functions import Function, SourceIndex, last_line, statements
from falsework.workspace.project.runs import Place, TestSession


@dataclass(frozen=True)
class FailingTrace:
    executed: dict[Function, set[int]] = field(default_factory=dict)
    """The functions that a fix may change, with their lines that ran."""
    loading: frozenset[Function] = frozenset()
    """Those that ran only while modules were imported."""
    callers: dict[Function, int] = field(default_factory=dict)
    """The line of the test during which each was last called."""
    frames: tuple[Place, ...] = ()
    test: Function | None = None
    test_line: int = 0
    """The line at which the test failed."""
    given: dict[str, str] = field(default_factory=dict)
    """The test's parameters and fixtures, as text."""
    statement: str = ""
    """Where a script that is the test failed."""
    endless: bool = False
    """It hung or recursed without end, so it was stopped at no particular place."""
    variables: tuple[tuple[str, dict[str, str]], ...] = ()
    """The functions on the traceback, each with its local variables as text."""
    modules: tuple[str, ...] = ()
    """The project's files that were imported."""


async def follow(
    copy: ProjectCopy, index: SourceIndex, failure: Failure, file: str | None
) -> FailingTrace:
    """Run the failing test again, traced. `file` is the one that the user named."""
    frames = failure.first.frames or failure.reported
    cpu = failure.watching_cpu
    if failure.command:
        names = [file] if file else [path for path, _ in frames if not is_test_file(path)]
        names = names or [path for path, _ in frames[:1]]  # all that runs after it is traced
        modules = [module for name in dict.fromkeys(names) if (module := index.module(name))]
        overlays = [stand_in(copy, module.name, module.source.text) for module in modules]
        hangs = failure.first.late
        sessions = [await failure.run(copy, o, cpu=cpu) for o in overlays if not hangs]
        if not (sessions or hangs):  # no traceback says where to look
            sessions = [await failure.run(copy, NO_CHANGE, trace=True, cpu=cpu)]
    else:
        sessions = [await failure.run(copy, NO_CHANGE, trace=True, cpu=cpu)]
        frames = frames or sessions[0].of(failure.first.node).frames
    if any(session.of(failure.first.node).passed for session in sessions):
        raise InputError(
            f"{failure.first.node} is flaky: it failed, then passed with nothing changed. "
            "Make it fail every time, so that a fix can be told from luck."
        )
    # A doctest lives in the file that it tests, and any other test's file is never changed.
    own = None if failure.first.doctest else failure.file
    running = _by_function(_places(sessions, "lines"), index, own)
    for function, lines in _by_function((*failure.reported, *frames), index, own).items():
        running.setdefault(function, set()).update(lines)
    loading = _by_function(_places(sessions, "loading"), index, own)
    callers = {
        caller: int(at)
        for session in sessions
        for trace in session.transcript.of("trace")
        for path, line, at in trace["callers"]
        if (caller := index.at(path, line))
    }
    test, line = _failing_line(failure, frames, index)
    only_loading = frozenset(loading.keys() - running.keys())
    given = [m for s in sessions for m in s.transcript.of("given")[:1]]
    stack = [f for s in sessions for m in s.transcript.of("variables")[:1] for f in m["frames"]]
    traces = [trace for session in sessions for trace in session.transcript.of("trace")]
    return FailingTrace(
        executed={f: lines for f, lines in (loading | running).items() if f != test},
        loading=only_loading,
        callers=callers,
        frames=frames,
        test=test,
        test_line=line,
        given={str(name): str(text) for m in given for name, text in m["values"].items()},
        statement=_script_statement(frames, index) if failure.command else "",
        endless=failure.first.late or failure.first.error.startswith("RecursionError"),
        variables=tuple((str(frame["function"]), dict(frame["values"])) for frame in stack),
        modules=tuple(str(path) for trace in traces for path in trace["modules"]),
    )


def _places(sessions: Iterable[TestSession], phase: str) -> list[Place]:
    traces = [trace for session in sessions for trace in session.transcript.of("trace")]
    return [
        (path, line) for trace in traces for path, lines in trace[phase].items() for line in lines
    ]


def _by_function(
    places: Iterable[Place], index: SourceIndex, own: str | None
) -> dict[Function, set[int]]:
    found: dict[Function, set[int]] = {}
    for path, line in places:
        if path != own and not is_test_file(path) and "site-packages" not in path:
            function = index.at(path, line)
            if function and not function.is_test:
                found.setdefault(function, set()).add(line)
    return found


def _failing_line(
    failure: Failure, frames: tuple[Place, ...], index: SourceIndex
) -> tuple[Function | None, int]:
    test = None if failure.first.doctest else index.at(*failure.first.place)
    for path, line in frames:
        function = index.at(path, line)
        if function and (function == test or (test is None and function.is_test)):
            return function, line
    if failure.command and frames and frames[0][0] == frames[-1][0]:
        # A script's `main` that asserts is the test, and a fix must not bend its assertions.
        function = index.at(*frames[-1])
        if function and not function.parameters and _asserts_at(function, frames[-1][1]):
            return function, frames[-1][1]
    return test, 0


def _asserts_at(function: Function, line: int) -> bool:
    asserts = (node for node in ast.walk(function.node) if isinstance(node, ast.Assert))
    return any(node.lineno <= line <= last_line(node) for node in asserts)


def _script_statement(frames: tuple[Place, ...], index: SourceIndex) -> str:
    for path, line in frames:
        if (module := index.module(path)) and module.at(line) is None:
            holding = [s for s in statements(module.tree) if s.lineno <= line <= last_line(s)]
            return ast.unparse(holding[-1]) if holding else ""
    return ""
