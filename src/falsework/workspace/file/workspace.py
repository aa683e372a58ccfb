"""The workspace of a single file, whose tests are the user's cases and scripts."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from typing import Literal, TypeAlias

from falsework.core.behaviour import Behaviour, Diagnostic
from falsework.core.patch import Patch, Symbol
from falsework.core.task import Case, Spec, Task
from falsework.languages import Conditions, language_named
from falsework.sandbox import Sandbox
from falsework.text.source import Source
from falsework.workspace.file import callee
from falsework.workspace.file.callee import Execute, FileCallee
from falsework.workspace.file.placement import place
from falsework.workspace.file.set_order import failure_in_another_order
from falsework.workspace.protocol import Check, Placement, Report, Workspace

MakeCallee: TypeAlias = Callable[[Task, Workspace, Sandbox, Execute], FileCallee]

SCRIPT_CPU = 10.0
_NOT_RUN = Behaviour("time-limit", error="not run, because an earlier test ran out of time")


class FileWorkspace:
    def __init__(
        self,
        task: Task,
        sandbox: Sandbox,
        source: Source | None = None,
        execute: Execute = asyncio.to_thread,
        make_callee: MakeCallee = FileCallee,
    ) -> None:
        self._task, self._sandbox, self._execute = task, sandbox, execute
        self._source = source or Source(None, task.code.encode(errors="replace"), task.code)
        self._focus = make_callee(task, self, sandbox, execute)
        self._callees = {task.focus: self._focus}
        self._reports: dict[tuple[Patch, bool], Report] = {}

    def source(self, path: str) -> Source:
        return self._source if path == self._task.name else Source(None, b"", "")

    def read(self, patch: Patch, path: str) -> str | None:
        return patch.text(path, self._task.code if path == self._task.name else None)

    def edit(
        self, patch: Patch, proposal: str, focus: Symbol, *, confined: bool = False
    ) -> Placement:
        before = self._focus.program(patch)
        code, left_out = place(proposal, before, self._task.name, self.callee(focus).signature)
        return Placement(self._focus.patch(code), left_out)

    def callee(self, symbol: Symbol) -> FileCallee:
        if symbol not in self._callees:
            signatures = language_named(self._task.language).signatures(self._task.code)
            entry = next((each for each in signatures if each.qualified == symbol.name), None)
            task = replace(self._task, spec=Spec(signature=entry), tests=(), generator=None)
            self._callees[symbol] = FileCallee(task, self, self._sandbox, self._execute)
        return self._callees[symbol]

    async def test(self, patch: Patch, scope: Literal["near", "all"] = "near") -> Report:
        return await self._report(patch, cover=False)

    async def executed(self, patch: Patch, path: str) -> frozenset[int]:
        report = await self._report(patch, cover=True)
        return frozenset(line for check in report.checks for line in check.outcome.lines)

    async def _report(self, patch: Patch, *, cover: bool) -> Report:
        if (patch, cover) not in self._reports:
            self._reports[patch, cover] = await self._run_tests(patch, cover)
        return self._reports[patch, cover]

    async def _run_tests(self, patch: Patch, cover: bool) -> Report:
        focus, tests = self._focus, self._task.tests
        inputs = [test.args for test in tests if isinstance(test, Case)]
        # pytest and doctest run a file's tests in one process, where each leaves its mark.
        conditions = replace(focus.conditions(callee.TEST_CPU), cover=cover, keep_state=True)
        outcomes = await focus.run(patch, inputs, conditions, max_timeouts=1)
        # A program that has answered needs no process of its own to show that it compiles.
        if not any(outcome.ending in ("returned", "raised") for outcome in outcomes):
            program = focus.program(patch)
            compile_only = language_named(program.language).compile
            if diagnostic := await self._execute(compile_only, self._sandbox, program.code):
                return Report(diagnostic=diagnostic)
        of_cases = iter(outcomes)
        checks: list[Check] = []
        for test in tests:
            if isinstance(test, Case):
                outcome = next(of_cases, _NOT_RUN)
            elif checks and checks[-1].outcome.ending == "time-limit":
                outcome = _NOT_RUN
            else:
                outcome = await focus.run_script(patch, test, Conditions(SCRIPT_CPU, cover=cover))
            if outcome.ending == "compile-error":
                return Report(diagnostic=Diagnostic(outcome.error, outcome.line))
            checks.append(await focus.check(test, outcome))
        if patch and not cover and not any(check.verdict == "failed" for check in checks):
            if unlucky := await failure_in_another_order(focus, patch):
                checks = [unlucky if each.test is unlucky.test else each for each in checks]
            checks += await self._broken_guard(patch)
        return Report(tuple(checks))

    async def _broken_guard(self, patch: Patch) -> list[Check]:
        """Return the first test of another function that the patch makes fail."""
        for guard in self._task.guards:
            outcome = await self._focus.run_script(patch, guard, Conditions(SCRIPT_CPU))
            if not outcome.returned:
                return [Check(guard, outcome, "failed")]
        return []
