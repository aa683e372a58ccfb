"""Run a project's tests under the watcher, those nearest to a change first."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Generator
from contextlib import nullcontext
from types import CodeType
from typing import Any

import pytest

from .messages import send
from .watch import Watcher

_UNRELATED = 99


class WatchPlugin:
    """Beside the watcher's fields, `request` has `distances`, which says how many calls lie between
    each name and a change, and the CPU seconds after which no `related` or `other` test starts."""

    def __init__(self, request: dict[str, Any], work: str) -> None:
        self._request, self._work = request, work
        self._watcher = Watcher(request, work)
        self._distances: dict[str, int] = {}
        self._spent = 0.0

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: Any) -> Generator[None, Any, None]:
        """A test file's own top level builds objects too."""
        with self._watcher.watching() if isinstance(collector, pytest.Module) else nullcontext():
            yield
        send(kind="recorded", node=collector.nodeid, **self._watcher.report())

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_fixture_setup(self) -> Generator[None, Any, None]:
        with self._watcher.watching():
            yield

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_call(self) -> Generator[None, Any, None]:
        with self._watcher.watching():
            yield

    def pytest_collection_finish(self, session: Any) -> None:
        self._distances = {item.nodeid: self._distance(item) for item in session.items}
        inside = (os.path.relpath(entry, self._work) for entry in sys.path if entry)
        send(kind="homes", folders=[folder for folder in inside if not folder.startswith("..")])
        session.items.sort(key=lambda item: self._distances[item.nodeid])

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_protocol(self, item: Any, nextitem: Any) -> Generator[None, Any, None]:
        began = time.process_time()
        yield
        send(kind="recorded", node=item.nodeid, **self._watcher.report())
        self._spent += time.process_time() - began
        related = nextitem and self._distances.get(nextitem.nodeid) != _UNRELATED
        if self._spent > self._request["related" if related else "other"]:
            item.session.shouldstop = "no time left"

    def _distance(self, item: Any) -> int:
        """Return how near to a change the names are that a test, its fixtures or its class use."""
        members = vars(item.cls).items() if getattr(item, "cls", None) else ()
        helpers = [member for name, member in members if not name.startswith("test")]
        definitions = getattr(getattr(item, "_fixtureinfo", None), "name2fixturedefs", {})
        fixtures = [fixture.func for each in definitions.values() for fixture in each]
        names = {item.name.rpartition(".")[2]}  # a doctest is named after what it documents
        for function in (getattr(item, "function", None), *helpers, *fixtures):
            names.update(_names_in(getattr(function, "__code__", None)))
        distances = self._request["distances"]
        return int(min((distances[name] for name in names & distances.keys()), default=_UNRELATED))


def _names_in(code: Any) -> list[str]:
    if not isinstance(code, CodeType):
        return []
    return [*code.co_names, *(name for inner in code.co_consts for name in _names_in(inner))]
