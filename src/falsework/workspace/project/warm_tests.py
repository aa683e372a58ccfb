"""Sift variants of a function in one warm process, on a few tests."""

import time
from collections.abc import Sequence

from falsework.core.behaviour import Behaviour
from falsework.workspace.project.copy import NO_CHANGE, ProjectCopy
from falsework.workspace.project.functions import Function
from falsework.workspace.project.runs import TestRun
from falsework.workspace.protocol import SearchBudget

_SILENCE = 120.0


class WarmTests:
    def __init__(self, copy: ProjectCopy, function: Function, tests: Sequence[TestRun]) -> None:
        self._main, self._function, self._tests = copy, function, tests
        self._copy: ProjectCopy | None = None
        self._works = True

    async def try_variants(
        self, codes: Sequence[str], cpu: float, search: SearchBudget
    ) -> list[Behaviour]:
        """Return one outcome for each variant, or fewer if it cannot be swapped in place."""
        self._copy = self._copy or self._main.another()
        if self._works and not self._copy.paused:
            began = time.monotonic()
            await self._warm(self._copy)
            search.deadline += time.monotonic() - began  # starting pytest can take all of it
            self._works = self._copy.paused
        if not self._works:
            return []
        cpu = max(cpu, 3 * sum(test.cpu for test in self._tests if not test.late))
        answer = await self._copy.ask({"variants": list(codes), "cpu": cpu}, NO_CHANGE, _SILENCE)
        return [
            Behaviour(
                "returned" if m.get("passed") else "time-limit" if m.get("late") else "raised",
                cpu=float(m.get("cpu", 0)),
            )
            for m in answer.of("variant")[: len(codes)]
        ]

    async def _warm(self, copy: ProjectCopy) -> None:
        function, nodes = self._function, [test.node for test in self._tests]
        request = {
            "do": "pytest",
            "nodes": list(dict.fromkeys(node.partition("::")[0] for node in nodes)),
            "only": nodes,
            "cpu": _SILENCE,
            "path": function.module.name,
            "screen": {"name": function.name, "first": function.first},
        }
        await copy.ask(request, NO_CHANGE, _SILENCE)
