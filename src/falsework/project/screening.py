"""Sift variants of a function in one warm process, on one test."""

from collections.abc import Sequence

from falsework.outcome import Outcome
from falsework.project.failure import Failure
from falsework.project.functions import Function
from falsework.project.workbench import NO_CHANGE, Overlay, Workbench

_STARTING = 120.0


class Screen:
    def __init__(self, bench: Workbench, failure: Failure) -> None:
        self._main, self._failure = bench, failure
        self._bench: Workbench | None = None
        self._warm_for: Function | None = None

    async def try_variants(
        self, function: Function, codes: Sequence[str], cpu: float
    ) -> list[Outcome]:
        """One outcome for each cutting, or fewer where the function cannot be changed in place."""
        if self._failure.command:
            return []
        bench = self._bench = self._bench or self._main.another()
        if self._warm_for != function:
            self._warm_for = function
            await self._warm(bench, function)
        if not bench.paused:
            return []
        cpu = max(cpu, 0 if self._failure.first.late else 3 * self._failure.first.cpu)
        transcript = await bench.ask({"variants": list(codes), "cpu": cpu}, NO_CHANGE, _STARTING)
        return [
            Outcome(
                "returned" if m.get("passed") else "time-limit" if m.get("late") else "raised",
                cpu=float(m.get("cpu", 0)),
            )
            for m in transcript.of("variant")[: len(codes)]
        ]

    async def _warm(self, bench: Workbench, function: Function) -> None:
        bench.stop()
        request = {
            "do": "pytest",
            "nodes": [self._failure.file],
            "only": self._failure.nodes,
            "screen": {"name": function.name, "first": function.first},
        }
        await bench.ask(
            request, Overlay(function.module.name, function.module.source.raw), _STARTING
        )
