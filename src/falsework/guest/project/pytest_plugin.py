"""Run pytest, and report each test as it ends."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Generator
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

import pytest

from . import probes, variables, variants
from .messages import OutOfTime, cpu_limit, described, frames, send
from .obstacles import ObstacleWatch
from .reach import Reach
from .record import Recorder
from .tracer import Tracer

_OPTIONS = ("-q", "--tb=no", "--color=no", "--continue-on-collection-errors", "--maxfail=0")
# These would hide the tests in other processes, take over the tracer, or shuffle the order.
_SWITCHED_OFF = {"xdist": "-n0", "pytest_cov": "--no-cov"}
_LEAST_PATIENCE = 0.3
"""An impatient run gives each test less time after every one that hung, down to this."""


def run(request: dict[str, Any], work: Path) -> int:
    plugin = _Plugin(request, work)
    arguments = [*_OPTIONS, "-p", "no:randomly", f"--rootdir={work}", *request["nodes"]]
    if request.get("only") or "::" in request.get("under", ""):
        arguments += ["-m", "", "-k", ""]  # a test that is named runs, whatever `addopts` selects
    if int(pytest.__version__.partition(".")[0]) >= 6:
        arguments.insert(0, "--no-summary")  # some plugins import much to write theirs
    watching = []
    if "watch" in request:
        from .watch_tests import WatchPlugin

        watching.append(WatchPlugin(request["watch"], str(work)))
    arguments += request.get("options", ())
    sys.argv = ["pytest", *arguments]
    code = int(pytest.main(arguments, plugins=[plugin, *watching]))
    plugin.close()
    return code


class _Plugin:
    def __init__(self, request: dict[str, Any], work: Path) -> None:
        self._request, self._work = request, str(work)
        self._pid = os.getpid()
        self._watch = ObstacleWatch()
        self._result: dict[str, Any] = {}
        self._failures = 0
        self._tracer = Tracer(self._work) if request.get("trace") else None
        self._recorder = None
        self._reach = Reach(self._work, request["mark"]) if "mark" in request else None
        if "record" in request:
            path, function = str(work / request["path"]), request["record"]
            self._recorder = Recorder(path, function)
            probes.tap(path, function["line"], self._recorder.names, self._recorder.called)

    def close(self) -> None:
        if self._reach:
            send(**self._reach.report())
        if self._tracer:
            send(**self._tracer.report())
        if self._recorder:
            with cpu_limit(2.0):
                self._recorder.run_examples()
            send(**self._recorder.report())

    @pytest.hookimpl(hookwrapper=True)
    def pytest_load_initial_conftests(
        self, early_config: Any, args: list[str]
    ) -> Generator[None, Any, None]:
        plugins = early_config.pluginmanager
        args += [flag for name, flag in _SWITCHED_OFF.items() if plugins.hasplugin(name)]
        early_config.known_args_namespace.no_cov = True  # pytest-cov starts before `args` are read
        if self._tracer:
            self._tracer.start()
        yield

    def pytest_sessionstart(self, session: Any) -> None:
        """The failing test's file belongs to the suite, even where `testpaths` leaves it out."""
        config = session.config
        for also in () if self._request["nodes"] else self._request.get("also", ()):
            path = Path(self._work, also)
            if Path(also).name.startswith("test") or Path(also).stem.endswith("test"):
                config.addinivalue_line("python_files", path.name)
            if not any(Path(each).resolve() in (path, *path.parents) for each in config.args):
                config.args.append(str(path))

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            send(kind="uncollected", node=report.nodeid, error=str(report.longrepr)[-4000:])

    def pytest_exception_interact(self, node: Any, call: Any) -> None:
        if call.when == "collect":
            error = call.excinfo.value
            cause = error.__cause__ or error
            obstacle = self._watch.obstacle(error, self._work)
            send(
                kind="uncollected",
                node=node.nodeid,
                error=described(cause),
                obstacle=obstacle,
                frames=frames(cause, self._work),
            )

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        # Paths in `addopts` are collected beside the one that was asked for.
        under = self._request.get("under", "")
        by_id = {item.nodeid: item for item in items if _is_under(item.nodeid, under)}
        only, skip = self._request.get("only"), set(self._request.get("skip", ()))
        wanted = (node for name in only or by_id for node in _meant(name, by_id))
        items[:] = [by_id[node] for node in dict.fromkeys(wanted) if node not in skip]
        send(kind="collected", nodes=[item.nodeid for item in items])

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: Any) -> bool | None:
        if "screen" not in self._request:
            return None
        variants.screen(session.items, self._request, self._work)
        return True

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item: Any) -> Generator[None, Any, None]:
        name = getattr(item, "originalname", None) or item.name
        path, line, _ = item.location
        self._result = {"node": item.nodeid, "outcome": "", "path": path, "line": (line or 0) + 1}
        self._result["doctest"] = hasattr(item, "dtest")
        send(kind="start", **self._result)
        self._watch.reset()
        if self._reach:
            self._reach.enter_test()
        if self._tracer:
            self._tracer.enter_test(name)
        if self._recorder:
            self._recorder.enter_test(item.nodeid)
        began = time.process_time()
        yield
        if os.getpid() != self._pid:  # a test forked, and its child has come back here
            os._exit(0)
        self._result["cpu"] = time.process_time() - began
        send(kind="test", **self._result, **(self._reach.leave_test() if self._reach else {}))
        if self._result.get("late") and self._request.get("impatient"):
            self._request["cpu"] = max(self._request["cpu"] / 4, _LEAST_PATIENCE)
        self._failures += self._result["outcome"] == "failed" and not self._result.get("obstacle")
        if self._failures >= self._request.get("most_failures", sys.maxsize):
            item.session.shouldstop = "enough failures"

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Generator[None, Any, None]:
        reach = self._reach if fixturedef.scope != "function" else None
        if reach:
            reach.enter_shared_fixture()
        yield
        if reach:
            reach.leave_shared_fixture()

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_setup(self) -> Generator[None, Any, None]:
        with cpu_limit(self._request["cpu"], waits=self._request.get("waits", False)):
            yield

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_call(self, item: Any) -> Generator[None, Any, None]:
        if self._tracer:
            sys.settrace(None)
            send(kind="given", node=item.nodeid, values=_given(item))
            self._tracer.start()
        with cpu_limit(self._request["cpu"], waits=self._request.get("waits", False)):
            yield

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, call: Any) -> Generator[None, Any, None]:
        report = (yield).get_result()
        if call.excinfo is None or "error" in self._result or report.passed:
            return
        error = _underlying(call.excinfo.value)
        self._result.update(
            error=_doctest_mismatch(error) or described(error),
            frames=frames(error, self._work),
            late=isinstance(error, OutOfTime),
            obstacle=self._watch.obstacle(error, self._work) if report.failed else "",
        )
        if self._tracer:
            sys.settrace(None)
            with suppress(OutOfTime, Exception), cpu_limit(1.0):
                send(kind="variables", frames=variables.at_failure(error, self._work))

    def pytest_runtest_logreport(self, report: Any) -> None:
        """A failure in any phase or subtest stands, and only the test's own call is a pass."""
        outcome = self._result.get("outcome")
        if report.failed:
            self._result["outcome"] = "failed"
        elif outcome != "failed" and report.when == "call":
            self._result["outcome"] = report.outcome
        elif not outcome and report.skipped:
            self._result["outcome"] = "skipped"


def _is_under(node: str, parent: str) -> bool:
    below = (f"{parent}/", f"{parent}::", f"{parent}[")
    return parent in ("", ".", node) or node.startswith(below)


def _meant(name: str, collected: dict[str, Any]) -> list[str]:
    """The test that has this node id, or else the tests under it."""
    return [name] if name in collected else [n for n in collected if _is_under(n, name)]


def _given(item: Any) -> dict[str, str]:
    """The parameters and fixtures that a test takes, where their text says something."""
    code = getattr(getattr(item, "function", None), "__code__", None)
    values = getattr(item, "funcargs", None) or {}
    names = [name for name in (code.co_varnames if code else ()) if name in values]
    return variables.texts_of({name: values[name] for name in names})


def _underlying(error: Any) -> BaseException:
    """The exception inside a doctest's failure."""
    if type(error).__name__ == "MultipleDoctestFailures":
        error = error.failures[0]
    if type(error).__name__ == "UnexpectedException":
        error = error.exc_info[1]
    return cast(BaseException, error)


def _doctest_mismatch(error: Any) -> str:
    if type(error).__name__ != "DocTestFailure":
        return ""
    example = error.example
    return f"{example.source.strip()} gives {error.got.strip()}; expected {example.want.strip()}"
