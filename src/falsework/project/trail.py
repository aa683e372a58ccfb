"""What the failing test executes."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from falsework.errors import InputError
from falsework.project.failure import Failure, stand_in
from falsework.project.functions import Function, Index
from falsework.project.layout import is_test_file
from falsework.project.runs import Place, Session
from falsework.project.workbench import NO_CHANGE, Workbench


@dataclass(frozen=True)
class Trail:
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


async def follow(bench: Workbench, index: Index, failure: Failure, file: str | None) -> Trail:
    """Run the failing test again, traced. `file` is the one that the user named."""
    frames = failure.first.frames or failure.reported
    cpu = failure.watching_cpu
    if failure.command:
        names = [file] if file else [path for path, _ in frames if not is_test_file(path)]
        modules = [module for name in dict.fromkeys(names) if (module := index.module(name))]
        overlays = [stand_in(bench, module.name, module.source.text) for module in modules]
        hangs = failure.first.late
        sessions = [await failure.run(bench, o, cpu=cpu) for o in overlays if not hangs]
    else:
        sessions = [await failure.run(bench, NO_CHANGE, trace=True, cpu=cpu)]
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
    return Trail(loading | running, only_loading, callers, frames, test, line)


def _places(sessions: Iterable[Session], phase: str) -> list[Place]:
    traces = [trace for session in sessions for trace in session.transcript.of("trace")]
    return [
        (path, line) for trace in traces for path, lines in trace[phase].items() for line in lines
    ]


def _by_function(
    places: Iterable[Place], index: Index, own: str | None
) -> dict[Function, set[int]]:
    found: dict[Function, set[int]] = {}
    for path, line in places:
        if path != own and not is_test_file(path) and "site-packages" not in path:
            function = index.at(path, line)
            if function and not function.is_test:
                found.setdefault(function, set()).add(line)
    return found


def _failing_line(
    failure: Failure, frames: tuple[Place, ...], index: Index
) -> tuple[Function | None, int]:
    test = None if failure.first.doctest else index.at(*failure.first.place)
    for path, line in frames:
        function = index.at(path, line)
        if function and (function == test or (test is None and function.is_test)):
            return function, line
    return test, 0
