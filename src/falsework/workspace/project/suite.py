"""The project's other tests: how they did before, and whether a change breaks any."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Any

from falsework.events import Finished, emit
from falsework.workspace.project.baseline import Baseline, record_baseline
from falsework.workspace.project.baseline_store import (
    load_baseline,
    place_of_baseline,
    save_baseline,
)
from falsework.workspace.project.copy import NO_CHANGE, Overlay, ProjectCopy
from falsework.workspace.project.failure import Failure
from falsework.workspace.project.footprint import lines_of, overlap
from falsework.workspace.project.functions import Function
from falsework.workspace.project.runs import Place, TestRun, TestSession, run_pytest

_SLOW_CPU = 60.0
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
    unaffected: int = 0
    """Tests that passed before and were not run, because the change cannot reach them."""
    finished: tuple[str, ...] = ()
    """Tests that were too slow for the baseline, and pass with the change."""


@dataclass
class ProjectSuite:
    copy: ProjectCopy
    failure: Failure
    before: dict[str, TestRun] = field(default_factory=dict)
    """The baseline's tests, less those that are to be mended."""
    flaky: set[str] = field(default_factory=set)
    _baseline: Baseline = field(default_factory=Baseline)
    _order_dependent: set[str] = field(default_factory=set)
    """Tests that pass only after others."""
    _stable: set[str] = field(default_factory=set)
    _indirectly_affected: set[str] = field(default_factory=set)
    """Tests that a change has broken, though they were not seen to reach its function."""

    async def survey(self, sources: Sequence[str]) -> None:
        """Take the baseline from the cache, or else record it."""
        failure = self.failure
        place = await asyncio.to_thread(place_of_baseline, self.copy)
        stored = await asyncio.to_thread(load_baseline, place) if place else None
        own = [node for node in failure.nodes if node.partition("::")[0] not in self.copy.extras]
        if stored and all(node in stored.tests and not stored.tests[node].passed for node in own):
            self._baseline = stored
            emit(Finished("baseline", f"{len(stored.tests)} tests are known from an earlier run"))
        else:
            self._baseline = await record_baseline(self.copy, failure, sources)
            if place and self._baseline.marked and not (self._baseline.scope or failure.first.late):
                await asyncio.to_thread(save_baseline, place, self._baseline)
        self.before = {n: run for n, run in self._baseline.tests.items() if n not in failure.nodes}
        await self._try_failures_again()

    async def _try_failures_again(self) -> None:
        """Count a test as passing if it does so now, without probes. A failure that was only
        recorded would otherwise excuse a fix that breaks it."""
        failed = [n for n, run in self.before.items() if run.outcome == "failed" and not run.late]
        session = await self._only(failed, NO_CHANGE) if failed else None
        for node, run in session.tests.items() if session else ():
            if run.passed and node in self.before:
                self.before[node] = replace(run, lines=self.before[node].lines, opaque=True)

    def reached(self, functions: Sequence[Function]) -> dict[str, frozenset[Place]]:
        """Return for each test the statements of these functions that it executes."""
        wanted = _lines_by_file(functions)
        return {
            node: frozenset(
                (path, line)
                for path, bits in run.lines.items()
                for line in _set_bits(bits & wanted.get(path, 0))
            )
            for node, run in self._baseline.tests.items()
        }

    def reaching(self, functions: Sequence[Function]) -> list[str]:
        """Return the tests worth running for every change to these functions, in order. The
        slowest are left to the run of the whole suite."""
        lines = _lines_by_file(functions)
        nodes = [
            node
            for node, run in self.before.items()
            if not (
                run.late
                or run.obstacle
                or run.outcome == "skipped"
                or node in self._order_dependent
            )
            and (node in self._indirectly_affected or overlap(lines, run.lines))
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

    async def try_affected(self, overlay: Overlay, lines: Mapping[str, int] | None) -> Regressions:
        """Run every test that a change to these lines can affect. None stands for any change."""
        nodes = None if lines is None else self._affected(lines)
        after = await self._try_only(overlay, nodes) if nodes is not None else None
        after = after or await self._try_all(overlay)
        return after if after.broken else await self._with_slow_tests(after, overlay, lines)

    def _affected(self, lines: Mapping[str, int]) -> list[str] | None:
        """Return None where the baseline cannot tell."""
        baseline = self._baseline
        if not lines.keys() <= set(baseline.marked) or overlap(lines, baseline.shared):
            return None
        return [
            node
            for node, run in self.before.items()
            if not run.late
            and (
                run.opaque
                or run.outcome == "failed"
                or node in self._indirectly_affected
                or overlap(lines, run.lines)
            )
        ]

    async def _try_only(self, overlay: Overlay, nodes: list[str]) -> Regressions | None:
        """Return None if one of the tests needs the others around it."""
        passing: list[TestRun] = []
        if nodes:
            session = await self._only(nodes, overlay)
            broken, unclear = await self._blamed(session, nodes, overlay)
            self._indirectly_affected.update(run.node for run in broken)
            if broken or unclear:
                return Regressions(broken) if broken else None
            passing = [run for node in nodes if (run := session.of(node)).passed]
        others = self.before.keys() - set(nodes)
        return Regressions((), tuple(passing), sum(self.before[node].passed for node in others))

    async def _with_slow_tests(
        self, after: Regressions, overlay: Overlay, lines: Mapping[str, int] | None
    ) -> Regressions:
        """Give more time to the tests that the baseline cut short in the changed code."""
        changed = lines or dict.fromkeys(overlay, -1)
        nodes = [n for n, run in self.before.items() if run.late and overlap(changed, run.lines)]
        if not nodes:
            return after
        runs = (await self._only(nodes, overlay, cpu=_SLOW_CPU, waits=True)).tests.values()
        failed = [run for run in runs if run.outcome == "failed" and not run.late]
        if failed:
            original = await self._only(
                [run.node for run in failed], NO_CHANGE, cpu=_SLOW_CPU, waits=True
            )
            failed = [run for run in failed if original.of(run.node).passed]
        return replace(
            after, broken=tuple(failed), finished=tuple(r.node for r in runs if r.passed)
        )

    async def _try_all(self, overlay: Overlay) -> Regressions:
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
        passing = {*after.finished, *(run.node for run in after.passing)}
        failed = [
            run for n, run in self.before.items() if run.outcome == "failed" and n not in passing
        ]
        groups = {
            "Failing both before and after, so not blamed on the fix": [
                run.node for run in failed if not (run.obstacle or run.late)
            ],
            "Not checked, because they ran too long": [run.node for run in failed if run.late],
            "Flaky, so not counted": sorted(self.flaky),
            "Not checked, because the sandbox stopped them": [
                f"{run.node} ({run.obstacle})" for run in failed if run.obstacle
            ],
            "Not checked, because they could not be collected or run": [
                name for name in self._baseline.unrun if name not in self.failure.nodes
            ],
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
        request = {"cpu": self._cpu(nodes), "impatient": True, **request}
        return await run_pytest(self.copy, overlay, nodes=files, only=nodes, **request)

    async def _whole(self, overlay: Overlay) -> TestSession:
        cpu = max(self._cpu(list(self.before)), self.failure.cpu)
        return await run_pytest(
            self.copy,
            overlay,
            nodes=list(self._baseline.scope),
            cpu=cpu,
            impatient=True,
            also=self.failure.files,
            skip=[node for node, run in self.before.items() if run.late],
        )

    def _cpu(self, nodes: Sequence[str]) -> float:
        usual = [self.before[node].cpu for node in nodes if not self.before[node].late]
        return max(_LEAST_CPU, 10 * max(usual, default=0))


def _lines_by_file(functions: Sequence[Function]) -> dict[str, int]:
    lines: dict[str, int] = {}
    for function in functions:
        lines[function.module.name] = lines.get(function.module.name, 0) | lines_of(function)
    return lines


def _set_bits(bits: int) -> Iterator[int]:
    while bits:
        line = bits.bit_length() - 1
        bits ^= 1 << line
        yield line


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _NAMED} more" if len(names) > _NAMED else ""
    return ", ".join(names[:_NAMED]) + more
