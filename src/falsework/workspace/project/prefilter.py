"""Try variants of one function of a project cheaply, for quick repairs.

A variant is the function by itself, under a line that declares the module's names, which would
otherwise look undefined. Nothing outside this file sees that text or its line numbers.
"""

import ast
import time
from collections.abc import Sequence
from dataclasses import replace

from falsework.core.behaviour import Behaviour
from falsework.core.patch import ORIGINAL, Patch
from falsework.core.task import Case, Script, Test
from falsework.core.values import Args
from falsework.languages import language_named
from falsework.workspace.case_check import check_case
from falsework.workspace.project.definitions import names_bound
from falsework.workspace.project.edits import ProjectFiles
from falsework.workspace.project.excerpt import excerpt_of, excerpt_rows
from falsework.workspace.project.failure_checks import check_of
from falsework.workspace.project.functions import Function
from falsework.workspace.project.investigation import Investigation
from falsework.workspace.project.warm_tests import WarmTests
from falsework.workspace.protocol import Check, RefusedEdit, SearchBudget, Workspace

_NEARBY = Script("", "some tests that passed before")
"""Many small edits pass one test, and these tell most of them apart."""
_NEARBY_TESTS = 20
_NEARBY_CPU = 0.2
_SLOW_SCREENING = 20.0
"""Seconds in all for trying variants one process at a time."""


class ProjectPrefilter:
    def __init__(
        self, function: Function, workspace: Workspace, files: ProjectFiles, found: Investigation
    ) -> None:
        self._function, self._workspace, self._files = function, workspace, files
        self._found, self._failure, copy = found, found.suite.failure, found.suite.copy
        reaching = [found.suite.before[node] for node in found.suite.reaching([function])]
        nearby = [run for run in reaching if run.passed and run.cpu < _NEARBY_CPU][:_NEARBY_TESTS]
        self._on_failing = WarmTests(copy, function, self._failure.runs)
        self._on_nearby = WarmTests(copy, function, nearby)
        self._slow_screening = 0.0
        self._original = _declaration(function) + excerpt_of(function)
        self.goals = (Script("", self._failure.first.node), *([_NEARBY] if nearby else []))

    def variant(self, patch: Patch) -> str:
        excerpt = self._workspace.callee(self._function.symbol).excerpt(patch)
        return _declaration(self._function) + excerpt.code

    def patch(self, code: str) -> Patch:
        """A variant that cannot be placed stands for the original, which fails."""
        try:
            return self._files.with_definitions(ORIGINAL, code, self._function, confined=True).patch
        except RefusedEdit:
            return ORIGINAL

    def real_line(self, line: int) -> int:
        real_lines = {own: real for real, own in self._own_lines(self._original).items()}
        return real_lines.get(line, self._function.first)

    async def screen(
        self, codes: Sequence[str], test: Test, *, cpu: float, search: SearchBudget
    ) -> list[Check]:
        if isinstance(test, Case):
            callee = self._workspace.callee(self._function.symbol)
            runs = [await self.run(code, [test.args], cpu=cpu, search=search) for code in codes]
            return [await check_case(test, outcome, callee) for (outcome,) in runs]
        if test == _NEARBY:
            outcomes = await self._on_nearby.try_variants(codes, cpu, search)
            tried = [_screened(test, outcome) for outcome in outcomes]
            untried = Check(test, Behaviour("returned"), "undecided")
            return tried + [untried] * (len(codes) - len(tried))
        if list(codes) == [self._original]:  # its error and its lines guide the search
            failure = check_of(self._failure.first, self._found).outcome
            lines = await self._workspace.executed(ORIGINAL, self._function.module.name)
            outcome = self._in_variant(replace(failure, lines=lines, cpu=0.0), self._original)
            return [Check(test, outcome, "failed")]
        is_command = self._failure.command
        outcomes = [] if is_command else await self._on_failing.try_variants(codes, cpu, search)
        before = self._slow_screening
        outcomes += [await self._in_own_process(code) for code in codes[len(outcomes) :]]
        search.deadline += self._slow_screening - before  # these have an allowance of their own
        return [_screened(test, outcome) for outcome in outcomes]

    async def run(
        self, code: str, inputs: Sequence[Args], *, cpu: float, search: SearchBudget
    ) -> list[Behaviour]:
        callee = self._workspace.callee(self._function.symbol)
        outcomes = await callee.call(self.patch(code), inputs, cpu=cpu, cover=True, max_timeouts=1)
        own_lines = self._own_lines(code) if outcomes else {}
        return [self._in_variant(outcome, code, own_lines) for outcome in outcomes]

    async def _in_own_process(self, code: str) -> Behaviour:
        if self._slow_screening > _SLOW_SCREENING:
            return Behaviour("time-limit", error="not run, for lack of time", cpu=1.0)
        if not (patch := self.patch(code)):
            return Behaviour("compile-error", error="it cannot be placed")
        began, failure = time.monotonic(), self._failure
        overlay = self._files.overlay(patch)
        session = await failure.run(self._found.suite.copy, overlay, cpu=failure.cpu / 3)
        self._slow_screening += time.monotonic() - began
        worst = min(map(session.of, failure.nodes), key=lambda run: run.passed)
        return self._in_variant(replace(check_of(worst, self._found).outcome, cpu=0.0), code)

    def _in_variant(
        self, outcome: Behaviour, code: str, own_lines: dict[int, int] | None = None
    ) -> Behaviour:
        own = own_lines or self._own_lines(code)
        here = outcome.path == self._function.module.name
        lines = frozenset(own[line] for line in outcome.lines if line in own)
        return replace(outcome, line=own.get(outcome.line or 0) if here else None, lines=lines)

    def _own_lines(self, code: str) -> dict[int, int]:
        """Return the variant's line for each line that its function has in the real file."""
        symbol = self._function.symbol
        module = self._found.index.module(symbol.path, self.patch(code))
        version = module.named(symbol) if module else None
        definitions = language_named("python").definitions(code)
        starts = [each.first_line for each in definitions if each.name == self._function.name]
        if version is None or not starts:
            return {}
        return {real: own for own, (_, real) in enumerate(excerpt_rows(version), starts[-1])}


def _declaration(function: Function) -> str:
    used = {node.id for node in ast.walk(function.node) if isinstance(node, ast.Name)}
    own = function.owner.name if function.owner else function.name
    names = sorted((used & names_bound(function.module.tree)) - {own})
    return f"from . import {', '.join(names)}\n\n" if names else ""


def _screened(test: Test, outcome: Behaviour) -> Check:
    return Check(test, outcome, "passed" if outcome.returned else "failed")
