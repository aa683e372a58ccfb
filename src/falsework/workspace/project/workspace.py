"""The workspace of a project, whose tests are its own suite."""

import ast
from dataclasses import replace
from typing import Literal

from falsework.core.behaviour import Behaviour, Diagnostic
from falsework.core.patch import ORIGINAL, Patch, Symbol
from falsework.core.task import Script
from falsework.languages import language_named
from falsework.languages.python.parser import diagnose
from falsework.text.apply_diff import is_diff
from falsework.text.source import Source
from falsework.workspace.bounds import require_editable
from falsework.workspace.counterexamples import show_call
from falsework.workspace.project.callee import ProjectCallee
from falsework.workspace.project.edits import ProjectFiles
from falsework.workspace.project.explorer import Explorer
from falsework.workspace.project.failure_checks import check_of
from falsework.workspace.project.footprint import footprint
from falsework.workspace.project.functions import Function
from falsework.workspace.project.investigation import Investigation
from falsework.workspace.project.module_callee import ModuleCallee
from falsework.workspace.protocol import Callee, Check, Placement, RefusedEdit, Report, Tally


class ProjectWorkspace:
    def __init__(self, found: Investigation, seed: int = 0, *, thorough: bool = False) -> None:
        """With `thorough`, a fix runs the whole suite, even where it cannot affect all of it."""
        self._thorough = thorough
        self.files, self.explorer = ProjectFiles(found), Explorer(found.suite.copy, found.index)
        self.found, self._suite, self._seed = found, found.suite, seed
        self._copy, self._failure = found.suite.copy, found.suite.failure
        self._callees: dict[Symbol, ProjectCallee] = {}
        self._reports: dict[tuple[Patch, str], Report] = {}
        self._traces: dict[Patch, dict[str, list[int]]] = {}

    def source(self, path: str) -> Source:
        return self.files.source(path)

    def read(self, patch: Patch, path: str) -> str | None:
        return self.files.read(patch, path)

    def edit(
        self, patch: Patch, proposal: str, focus: Symbol, *, confined: bool = False
    ) -> Placement:
        if is_diff(proposal) and diagnose(proposal):
            return self.files.with_diff(patch, proposal, focus.path)
        module = self.found.index.module(focus.path, patch)
        if module is None:
            require_editable(focus.path, self._copy.layout.root)
            raise RefusedEdit(f"{focus.path} is no Python that parses, so give a unified diff.")
        function = module.named(focus)
        if function and (confined or self._is_fragment(proposal)):
            callee, python = self.callee(focus), language_named("python")
            proposal = python.splice(callee.excerpt(patch).code, proposal, callee.signature)
        return self.files.with_definitions(patch, proposal, function or module, confined=confined)

    def callee(self, symbol: Symbol) -> Callee:
        """A symbol without a name is a module."""
        return self._function(symbol) if symbol.name else ModuleCallee(symbol.path, self)

    def _function(self, symbol: Symbol) -> ProjectCallee:
        if symbol not in self._callees:
            self._callees[symbol] = ProjectCallee(symbol, self, self.files, self.found, self._seed)
        return self._callees[symbol]

    async def test(self, patch: Patch, scope: Literal["near", "all"] = "near") -> Report:
        if (patch, scope) not in self._reports:
            report = await (self._near(patch) if scope == "near" else self._all(patch))
            self._reports[patch, scope] = replace(report, goals=frozenset(self._failure.nodes))
        return self._reports[patch, scope]

    async def executed(self, patch: Patch, path: str) -> frozenset[int]:
        """Only the failing test is traced, and a command is not."""
        if patch not in self._traces and not self._failure.command:
            passes = (await self.test(patch)).clean
            cpu = self._failure.cpu if passes else self._failure.watching_cpu
            overlay = self.files.overlay(patch)
            session = await self._failure.run(self._copy, overlay, trace=True, cpu=cpu)
            self._traces[patch] = next((t["lines"] for t in session.transcript.of("trace")), {})
        return frozenset(self._traces.get(patch, {}).get(path, ()))

    def _is_fragment(self, proposal: str) -> bool:
        """Return whether a proposal is a bare body, or the focus under another name."""
        python = language_named("python")
        names = [each.name for each in python.definitions(proposal)]
        if not names:
            return "return" in (token.text for token in python.tokens(proposal))
        return len(names) == 1 and not self.found.index.defining(names[0])

    async def _near(self, patch: Patch) -> Report:
        if problem := _syntax_error(patch):
            return Report(diagnostic=problem)
        if not patch:
            return Report(tuple(check_of(run, self.found) for run in self._failure.runs))
        overlay, changed = self.files.overlay(patch), self.files.changed_functions(patch)
        session = await self._failure.run(self._copy, overlay)
        runs = [session.of(node) for node in self._failure.nodes]
        if all(run.passed for run in runs):
            # A changed constant shows in the functions beside it.
            beside = [f for f in self.found.suspects if f.module.name in patch.paths]
            others = await self._suite.try_some(overlay, self._suite.reaching(changed or beside))
            runs += [*others.passing, *others.broken]
        checks = [check_of(run, self.found) for run in runs]
        for function in changed if all(run.passed for run in runs) else ():
            checks += await self._crashes_on_examples(patch, function)
        return Report(tuple(checks))

    async def _all(self, patch: Patch) -> Report:
        near = await self.test(patch)
        if not near.clean:
            return near
        lines = None if self._thorough else footprint(self.found.index, patch)
        after = await self._suite.try_affected(self.files.overlay(patch), lines)
        if after.broken:
            self._reports.clear()  # those tests are near every patch from now on
            return Report(tuple(check_of(run, self.found) for run in after.broken))
        kept = sum(self._suite.before[run.node].passed for run in after.passing)
        tally = Tally(
            kept=kept,
            mended=len(after.passing) - kept,
            is_command=bool(self._failure.command),
            unaffected=after.unaffected,
        )
        return replace(near, doubts=tuple(self._suite.caveats(after)), tally=tally)

    async def _crashes_on_examples(self, patch: Patch, function: Function) -> list[Check]:
        """Return a failure if a docstring's example now crashes. Its answer may be wrong."""
        callee = self._function(function.symbol)
        version = callee.version(patch)
        if version is None or ">>>" not in (ast.get_docstring(function.node) or ""):
            return []
        examples = (await callee.recording()).examples
        old, new = await callee.call(ORIGINAL, examples), await callee.call(patch, examples)
        for args, before, after in zip(examples, old, new, strict=False):
            if before.returned and after.ending == "raised" and not _is_meant(after, version):
                name = f"the docstring's example {show_call(callee.signature, args)}"
                return [Check(Script("", name), after, "failed")]
        return []


def _syntax_error(patch: Patch) -> Diagnostic | None:
    for path, text in patch.files:
        if text and path.endswith(".py") and (problem := diagnose(text)):
            return replace(problem, path=path)
    return None


def _is_meant(failure: Behaviour, function: Function) -> bool:
    row = function.module.rows[failure.line - 1] if failure.line else ""
    return row.lstrip().startswith(("raise", "assert"))
