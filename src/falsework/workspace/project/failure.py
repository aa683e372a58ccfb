"""Reproduce the failure that the user points at, or say why it cannot be repaired."""

import os
import re
import shlex
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any

from falsework.errors import InputError
from falsework.events import Notice, emit
from falsework.text.source import read_text
from falsework.workspace.bounds import is_test_file
from falsework.workspace.project.copy import NO_CHANGE, PACKAGE, Message, Overlay, ProjectCopy
from falsework.workspace.project.functions import SourceIndex
from falsework.workspace.project.runs import Place, TestRun, TestSession, run_command, run_pytest
from falsework.workspace.project.target import Target
from falsework.workspace.project.tracebacks import last_error, read_frames, read_node

_FIRST_CPU = 30.0
_FIRST_COMMAND = 600.0
_LEAST_CPU = 10.0
_GLIMPSE = 1.0
"""Seconds for which an endless loop is watched."""
_TRIES = 5


class _NothingFails(InputError):
    def __init__(self, message: str, node: str) -> None:
        super().__init__(f"{message} Name a test that fails.")
        self.node = node


@dataclass(frozen=True)
class Failure:
    """What has to pass: a test in each of its failing cases, or a command."""

    runs: tuple[TestRun, ...]
    command: str | None = None
    reported: tuple[Place, ...] = ()
    """The frames of the traceback that the user gave."""

    @property
    def first(self) -> TestRun:
        return self.runs[0]

    @property
    def nodes(self) -> list[str]:
        return [run.node for run in self.runs]

    @property
    def file(self) -> str | None:
        return None if self.command else self.first.node.partition("::")[0]

    @property
    def files(self) -> list[str]:
        named = (node.partition("::")[0] for node in self.nodes)
        return [] if self.command else list(dict.fromkeys(named))

    @property
    def cpu(self) -> float:
        """Generous, since a test that fails early may have much left to do."""
        return max(_LEAST_CPU, *(0 if run.late else 10 * run.cpu for run in self.runs))

    @property
    def watching_cpu(self) -> float:
        return _GLIMPSE if self.first.late and not self.command else 3 * self.cpu

    async def run(self, copy: ProjectCopy, overlay: Overlay, **request: Any) -> TestSession:
        request = {"cpu": self.cpu, **request}
        if self.command:
            trace = request.get("trace", False)
            return await run_command(copy, self.command, overlay, request["cpu"], trace=trace)
        request["waits"] = self.first.late
        return await run_pytest(copy, overlay, nodes=self.files, only=self.nodes, **request)


def stand_in(copy: ProjectCopy, path: str, code: str, **request: Any) -> Overlay:
    """A module that runs `code` under observation, in whatever process imports it."""
    asked: Message = {"work": str(copy.work), "path": path, **request}
    text = (
        f"__import__('sys').path.append({str(copy.tools)!a})\n"
        f"__import__('{PACKAGE}.guest.project.module_shim', fromlist=['run'])"
        f".run(globals(), {code!a}, {asked!a})\n"
    )
    return {path: text.encode()}


async def reproduce(
    copy: ProjectCopy, index: SourceIndex, target: Target, nodes: list[str]
) -> Failure:
    """`nodes` are the user's node ids, from the root of the copy."""
    text = read_text(target.root / target.traceback, "traceback") if target.traceback else ""
    frames = read_frames(text, copy.layout)
    if target.command:
        failure = await _of_command(copy, target.command)
    elif nodes:
        failure = await _of_nodes(copy, nodes)
    elif target.pytest is None and target.traceback:
        failure = await _of_traceback(copy, index, text, frames)
    else:
        failure = await _first_in_suite(copy, "")
    return replace(failure, reported=frames)


async def _of_command(copy: ProjectCopy, command: str) -> Failure:
    session = await run_command(copy, command, NO_CHANGE, _FIRST_COMMAND)
    run = session.of(command)
    if run.passed:
        raise InputError(f"`{command}` succeeds, so there is nothing to fix. Give one that fails.")
    if session.transcript.code in (126, 127):
        raise InputError(
            f"`{command}` cannot be run in the sandbox: {run.error}. Check its spelling, "
            "or add the program's folder with --allow-read and --env PATH."
        )
    _refuse_if_stopped(run)
    return Failure((run,), command)


async def _of_nodes(copy: ProjectCopy, nodes: list[str]) -> Failure:
    """Return the failures of all the nodes. One that passes is left out, if another fails."""
    runs: dict[str, TestRun] = {}
    passing: list[_NothingFails] = []
    for node in nodes:
        try:
            runs |= {run.node: run for run in (await _of_node(copy, node)).runs}
        except _NothingFails as error:
            passing.append(error)
    if not runs:
        raise passing[0]
    for each in passing:
        emit(Notice(f"{each.node} passes already, and must go on passing."))
    return Failure(tuple(runs.values()))


async def _of_node(copy: ProjectCopy, node: str) -> Failure:
    require_pytest(copy)
    if "::" not in node:
        return await _first_in_suite(copy, node)
    session = await run_pytest(copy, nodes=[node], under=node, cpu=_FIRST_CPU)
    if not session.tests:
        if on_import := _on_import(session, copy, node):
            return on_import
        if session.uncollected or "ERROR: not found" not in session.transcript.output:
            _refuse_if_uncollected(session, copy)
        raise await _no_such_test(copy, node, session)
    failed = [run for run in session.tests.values() if run.outcome == "failed"]
    if not failed:
        skipped = [run for run in session.tests.values() if not run.passed]
        if len(skipped) == len(session.tests):
            raise InputError(
                f"{node} is skipped or expected to fail ({skipped[0].error or 'by a mark'}). "
                "Remove the mark, or name a test that fails."
            )
        raise _NothingFails(f"{node} passes, so there is nothing to fix.", node)
    runnable = [run for run in failed if not run.obstacle]
    if not runnable:
        _refuse_if_stopped(failed[0])
    return Failure(tuple(run for run in runnable if _test_of(run) == _test_of(runnable[0])))


async def _first_in_suite(copy: ProjectCopy, under: str) -> Failure:
    """The first test that fails on its own too, and not for the sandbox's sake."""
    require_pytest(copy)
    stopped: list[TestRun] = []
    skip: list[str] = []
    scope: Message = {"nodes": [under] if under else [], "under": under}
    for _ in range(_TRIES):
        session = await run_pytest(copy, cpu=_FIRST_CPU, most_failures=1, skip=skip, **scope)
        skip = [*skip, *session.tests]
        failed = [run for run in session.tests.values() if run.outcome == "failed"]
        stopped += [run for run in failed if run.obstacle]
        failure = Failure(tuple(run for run in failed if not run.obstacle)[:1])
        if not failure.runs:
            break
        if failure.first.late or not (await failure.run(copy, NO_CHANGE)).of(skip[-1]).passed:
            return failure
        stopped.append(replace(failure.first, obstacle="passes when it is run alone"))
    if on_import := _on_import(session, copy, next(iter(session.uncollected), under or ".")):
        return on_import
    _refuse_if_uncollected(session, copy)
    if stopped:
        _refuse_if_stopped(stopped[0])
    where = under or copy.layout.root
    if not skip:
        said = last_error(session.transcript.output)
        raise InputError(f"pytest finds no tests in {where} ({said}). Name a test's file.")
    message = f"No test fails in {where} ({len(skip)} ran), so there is nothing to fix."
    raise _NothingFails(message, under)


def _on_import(session: TestSession, copy: ProjectCopy, node: str) -> Failure | None:
    """Return the failure of tests that cannot be collected by the fault of the project's source."""
    report = next(iter(session.uncollected.values()), {})
    # pytest prints an error in a conftest.py's imports, and collects nothing.
    output = "" if session.transcript.of("collected") else session.transcript.output
    error = str(report.get("error") or last_error(output)).replace(f"{copy.work}/", "")
    frames = tuple((str(path), int(line)) for path, line in report.get("frames", ()))
    frames = frames or read_frames(output, copy.layout)
    in_source = any(not is_test_file(path) for path, _ in frames)
    lacks_name = re.match(r"ImportError: cannot import name .* \((?!/).*\.py\)$", error)
    beyond_us = error.startswith(("ModuleNotFound", "Syntax", "Indentation", "TabError"))
    if report.get("obstacle") or beyond_us or not (in_source or lacks_name):
        return None
    return Failure((TestRun(node, "failed", error, frames),))


async def _of_traceback(
    copy: ProjectCopy, index: SourceIndex, text: str, frames: tuple[Place, ...]
) -> Failure:
    """Run the test or the script in which a traceback begins, or else look in the suite."""
    if node := read_node(text, copy.layout):
        return await _of_node(copy, node)
    if not frames:
        raise InputError(f"The traceback names no file of the project in {copy.layout.root}.")
    for path, line in frames:
        function = index.at(path, line)
        if function and function.name.startswith("test") and is_test_file(path):
            return await _of_node(copy, f"{path}::{function.qualified.replace('.', '::')}")
    error = last_error(text).partition(":")[0]
    # An error that was raised from another is printed after it, so the script need not come first.
    if script := next((path for path, line in frames if index.at(path, line) is None), None):
        command = _running(script, copy)
        run = (await run_command(copy, command, NO_CHANGE, _FIRST_CPU)).of(command)
        if not run.passed and run.error.partition(":")[0] == error:
            _refuse_if_stopped(run)
            return Failure((run,), command)
    if copy.has_pytest:
        session = await run_pytest(copy, cpu=_FIRST_CPU)
        innermost = index.at(*frames[-1])
        for run in session.tests.values():
            if run.outcome == "failed" and any(index.at(*at) == innermost for at in run.frames):
                return await _of_node(copy, run.node)
    raise InputError(
        f"No test or script of the project fails with that {error or 'error'}, so a fix could "
        "not be checked. Add --command with a command that shows the failure."
    )


def _running(script: str, copy: ProjectCopy) -> str:
    path = copy.layout.root / script
    if not (path.parent / "__init__.py").exists():
        return shlex.join([copy.python.name, os.path.relpath(path, copy.layout.here)])
    home = max((p for p in copy.layout.paths if path.is_relative_to(p)), key=lambda p: len(p.parts))
    module = ".".join(path.relative_to(home).with_suffix("").parts)
    return shlex.join([copy.python.name, "-m", module])


def _test_of(run: TestRun) -> str:
    return run.node.partition("[")[0]


def require_pytest(copy: ProjectCopy) -> None:
    if not copy.has_pytest:
        raise InputError(
            f"pytest is not installed for {copy.python}. Install it there, name another "
            "interpreter with --python, or give the test as --command."
        )


def _refuse_if_stopped(run: TestRun) -> None:
    if run.obstacle.startswith("needs the file"):
        raise InputError(f"{run.node} {run.obstacle}. Grant it with --allow-read, to be read only.")
    if run.obstacle:
        denied = "" if run.obstacle.startswith("passes") else ", which the sandbox does not allow"
        raise InputError(f"{run.node} {run.obstacle}{denied}. Name a test that stands alone.")


def _refuse_if_uncollected(session: TestSession, copy: ProjectCopy) -> None:
    for node, report in session.uncollected.items():
        _refuse_if_stopped(TestRun(node, "failed", obstacle=str(report.get("obstacle", ""))))
        error = " ".join(str(report.get("error")).replace(f"{copy.work}/", "").split())[-400:]
        raise InputError(f"pytest cannot collect {node}: {error}. {_advice(error, copy)}")
    output = session.transcript.output
    if not session.transcript.of("collected"):
        usage = [line for line in output.splitlines() if "error:" in line.lower()]
        error = (usage[-1].strip() if usage else last_error(output)) or session.transcript.ending
        raise InputError(f"pytest cannot collect the tests: {error}. {_advice(error, copy)}")


def _advice(error: str, copy: ProjectCopy) -> str:
    if "No module named" in error or "unrecognized arguments" in error:
        return f"Install what is missing for {copy.python}, or name another with --python."
    return "Mend that first; for a syntax error, run `falsework fix` on the file."


async def _no_such_test(copy: ProjectCopy, node: str, session: TestSession) -> InputError:
    path = node.partition("::")[0]
    listing = await run_pytest(copy, nodes=[path, "--collect-only"], cpu=_FIRST_CPU)
    if node in listing.collected:
        return InputError(f"pytest could not run {node}: {session.of(node).error}.")
    close = get_close_matches(node, listing.collected, n=1)
    advice = f"Did you mean {close[0]}?" if close else f"`pytest --collect-only {path}` lists them."
    return InputError(f"No test has the node id {node}. {advice}")
