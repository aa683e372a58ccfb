"""The project's other tests: how they did before, and whether a change breaks any."""

import posixpath
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

from falsework.workspace.project.copy import NO_CHANGE, Overlay, ProjectCopy
from falsework.workspace.project.failure import Failure
from falsework.workspace.project.functions import Function
from falsework.workspace.project.runs import Place, TestRun, TestSession, run_pytest

_FIRST_CPU = 60.0
_LEAST_CPU = 5.0
_REPEATS = 3
_AT_A_TIME = 3
_NAMED = 3
_SOME_CPU, _SOME_SHARE = 1.0, 0.03
"""What the other tests may cost for each candidate: these seconds, or this share of the suite."""


@dataclass(frozen=True)
class Regressions:
    """What a change does to the other tests."""

    broken: tuple[TestRun, ...] = ()
    passing: tuple[TestRun, ...] = ()


@dataclass
class ProjectSuite:
    copy: ProjectCopy
    failure: Failure
    before: dict[str, TestRun] = field(default_factory=dict)
    reached: dict[str, frozenset[Place]] = field(default_factory=dict)
    """For each test, the suspects' statements that it executes."""
    seconds: float = 0.0
    flaky: set[str] = field(default_factory=set)
    _scope: list[str] = field(default_factory=list)
    """The part of the suite that pytest can collect, if not all of it."""
    _unrun: list[str] = field(default_factory=list)
    _order_dependent: set[str] = field(default_factory=set)
    """Tests that pass only after others."""
    _stable: set[str] = field(default_factory=set)
    _indirectly_affected: set[str] = field(default_factory=set)
    """Tests that a change has broken, though they were not seen to reach its function."""

    async def survey(self, suspects: Sequence[Function]) -> None:
        """Run the suite as it is, with a mark on each statement of the suspects."""
        mark: dict[str, list[tuple[int, int]]] = {}
        for function in suspects:
            mark.setdefault(function.module.name, []).append((function.node.lineno, function.last))
        late = self.failure.first.late
        began = time.monotonic()
        file = self.failure.file
        nearer = dict.fromkeys(filter(None, (file and posixpath.dirname(file), file)))
        for scope in ([], *([path] for path in nearer)):
            self._scope = scope
            session = await run_pytest(
                self.copy,
                nodes=scope,
                cpu=_LEAST_CPU if late else _FIRST_CPU,
                waits=late,
                also=file,
                skip=self.failure.nodes if late else [],
                mark=mark,
            )
            if session.collected or (late and session.transcript.of("collected")):
                break
        self.seconds = time.monotonic() - began
        self.before = {n: run for n, run in session.tests.items() if n not in self.failure.nodes}
        known = {*session.tests, *self.failure.nodes}
        self._unrun = [*session.uncollected, *(n for n in session.collected if n not in known)]
        if not session.transcript.of("collected"):
            self._unrun = ["the whole suite, which pytest could not collect"]
        elif self._scope:
            self._unrun.insert(0, f"the tests outside {self._scope[0]}")
        files = dict(enumerate(mark))
        for node, run in session.tests.items():
            self.reached[node] = frozenset((files.get(file, ""), line) for file, line in run.hits)

    def reaching(self, functions: Sequence[Function]) -> list[str]:
        """Return the tests worth running for every change to these functions, in order. The
        slowest are left to the run of the whole suite."""
        places = {(f.module.name, n) for f in functions for n in range(f.first, f.last + 1)}
        nodes = [
            node
            for node, run in self.before.items()
            if not (
                run.late
                or run.obstacle
                or run.outcome == "skipped"
                or node in self._order_dependent
            )
            and (node in self._indirectly_affected or places & self.reached[node])
        ]
        left = max(_SOME_CPU, _SOME_SHARE * sum(run.cpu for run in self.before.values()))
        quickest = sorted(nodes, key=lambda node: self.before[node].cpu)
        costs = accumulate(self.before[node].cpu for node in quickest)
        afforded = {node for node, cost in zip(quickest, costs, strict=True) if cost <= left}
        return [node for node in nodes if node in afforded or node in self._indirectly_affected]

    async def try_some(self, overlay: Overlay, nodes: Sequence[str]) -> Regressions:
        """Run these tests on a change, until one proves broken."""
        passing: list[TestRun] = []
        while nodes:
            failing = sum(not self.before[node].passed for node in nodes)
            session = await self._only(nodes, overlay, most_failures=failing + _AT_A_TIME)
            passing += [run for n in nodes if (run := session.of(n)).passed]
            tried = [n for n in nodes if n in session.tests] or list(nodes)
            broken, unclear = await self._blamed(session, tried, overlay)
            if broken:
                return Regressions(broken, tuple(passing))
            self._order_dependent.update(unclear)
            done = set(tried)
            nodes = [node for node in nodes if node not in done]
        return Regressions((), tuple(passing))

    async def try_all(self, overlay: Overlay) -> Regressions:
        """Run the whole suite on a change."""
        if not self.before:
            return Regressions()
        session = await self._whole(overlay)
        broken, unclear = await self._blamed(session, list(self.before), overlay)
        if unclear and not broken:  # they depend on the tests before them, so run those too
            again = await self._whole(overlay)
            if guilty := [node for node in unclear if not again.of(node).passed]:
                original = await self._whole(NO_CHANGE)
                guilty = [node for node in guilty if original.of(node).passed]
            broken = tuple(again.of(node) for node in guilty)
            self.flaky.update(set(unclear) - set(guilty))
        self._indirectly_affected.update(run.node for run in broken)
        passing = (run for node, run in session.tests.items() if run.passed and node in self.before)
        return Regressions(broken, tuple(passing))

    def caveats(self, after: Regressions) -> list[str]:
        """What the suite could not say about a change."""
        passing = {run.node for run in after.passing}
        failed = [
            run for n, run in self.before.items() if run.outcome == "failed" and n not in passing
        ]
        groups = {
            "Failing both before and after, so not blamed on the fix": [
                run.node for run in failed if not run.obstacle
            ],
            "Flaky, so not counted": sorted(self.flaky),
            "Not checked, because the sandbox stopped them": [
                f"{run.node} ({run.obstacle})" for run in failed if run.obstacle
            ],
            "Not checked, because they could not be collected or run": self._unrun,
        }
        return [f"{title}: {_listed(names)}." for title, names in groups.items() if names]

    def _newly_failing(self, session: TestSession, nodes: Sequence[str]) -> list[str]:
        """Return the tests that passed before, and now fail, are skipped or send no report."""
        counted = (n for n in nodes if self.before[n].passed and n not in self.flaky)
        return [node for node in counted if not session.of(node).passed]

    async def _blamed(
        self, session: TestSession, tried: Sequence[str], overlay: Overlay
    ) -> tuple[tuple[TestRun, ...], list[str]]:
        """Run newly failing tests again, with and without the change. Return the first that the
        change breaks, and those that do the same either way when run alone."""
        failing = self._newly_failing(session, tried)
        # A test that has proved stable need not do so for every candidate.
        if stable := [session.of(node) for node in failing if node in self._stable]:
            return tuple(stable), []
        unclear: list[str] = []
        for start in range(0, len(failing), _AT_A_TIME):
            nodes = failing[start : start + _AT_A_TIME]
            changed = [await self._only(nodes, overlay) for _ in range(_REPEATS)]
            original = [await self._only(nodes, NO_CHANGE) for _ in range(_REPEATS)]
            broken = []
            for node in nodes:
                after, before = ({s.of(node).passed for s in side} for side in (changed, original))
                if (before, after) == ({True}, {False}):
                    broken.append(changed[0].of(node))
                    self._stable.add(node)
                elif len(before) > 1 or len(after) > 1:
                    self.flaky.add(node)
                else:
                    unclear.append(node)
            if broken:
                return tuple(broken), unclear
        return (), unclear

    async def _only(self, nodes: Sequence[str], overlay: Overlay, **request: Any) -> TestSession:
        files = list(dict.fromkeys(node.partition("::")[0] for node in nodes))
        return await run_pytest(
            self.copy, overlay, nodes=files, only=nodes, cpu=self._cpu(nodes), **request
        )

    async def _whole(self, overlay: Overlay) -> TestSession:
        cpu = max(self._cpu(list(self.before)), self.failure.cpu)
        return await run_pytest(
            self.copy, overlay, nodes=self._scope, cpu=cpu, also=self.failure.file
        )

    def _cpu(self, nodes: Sequence[str]) -> float:
        usual = [self.before[node].cpu for node in nodes if not self.before[node].late]
        return max(_LEAST_CPU, 10 * max(usual, default=0))


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _NAMED} more" if len(names) > _NAMED else ""
    return ", ".join(names[:_NAMED]) + more
