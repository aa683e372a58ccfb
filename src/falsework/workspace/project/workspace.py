"""The checker for one function of a project, whose tests are the project's suite."""

import ast
import time
from collections.abc import Sequence
from dataclasses import replace

from falsework.core.attempt import Suggestions
from falsework.core.behaviour import Behaviour, Diagnostic
from falsework.core.task import Answers, Case, Program, Script, Test
from falsework.core.values import Args, Value, show
from falsework.languages import language_named
from falsework.languages.python.parser import parse
from falsework.workspace import answers
from falsework.workspace.answers import Match
from falsework.workspace.counterexamples import show_call
from falsework.workspace.project import calls
from falsework.workspace.project.collect_inputs import completed, gather_inputs
from falsework.workspace.project.copy import Overlay
from falsework.workspace.project.excerpt import Graft, Stock
from falsework.workspace.project.functions import SourceIndex, names_in
from falsework.workspace.project.prefilter import Screen
from falsework.workspace.project.prompt_context import has_receiver, signature_of, source_of
from falsework.workspace.project.runs import TestRun, TestSession
from falsework.workspace.project.suite import ProjectSuite, Regressions
from falsework.workspace.protocol import Check, Inputs, Report, SearchBudget

_EXITS = frozenset({"exit", "_exit", "quit", "SystemExit", "abort", "execv", "skip", "SkipTest"})
_NEARBY = Script("", "some tests that passed before")
"""Many small edits pass one test, and these tell most of them apart."""
_NEARBY_TESTS = 20
_ERROR_LINES = 6
_SIFTING_CPU = 0.1
_SLOW_SCREENING = 20.0
"""Seconds in all for trying variants one process at a time."""


class ProjectChecker:
    """Its programs are cuttings. `test` runs the failing test, then those that reach the
    function; `confirm` runs the whole suite."""

    def __init__(self, stock: Stock, suite: ProjectSuite, index: SourceIndex, seed: int) -> None:
        self._stock, self._suite, self._index = stock, suite, index
        self._function, self._copy, self._failure = stock.function, suite.copy, suite.failure
        self._seed = seed
        self._reports: dict[tuple[str, bool], Report] = {}
        self._runs: dict[tuple[object, ...], list[Behaviour]] = {}
        self._inputs: dict[str, Inputs] = {}
        self._recording: calls.Recording | None = None
        self._slow_screening = 0.0
        reaching = [suite.before[node] for node in suite.reaching(self._function)]
        self._nearby = [run for run in reaching if run.passed and run.cpu < 0.2][:_NEARBY_TESTS]
        self._on_failing = Screen(self._copy, self._function, self._failure.runs)
        self._on_nearby = Screen(self._copy, self._function, self._nearby)

    @property
    def goals(self) -> tuple[Script, ...]:
        return (Script("", self._failure.first.node), *([_NEARBY] if self._nearby else []))

    async def test(self, program: Program, *, cover: bool = False) -> Report:
        graft = self._graft(program.code)
        if isinstance(graft, Diagnostic):
            return Report(diagnostic=graft)
        if (program.code, cover) not in self._reports:
            covering = self._covered(program, graft) if cover else self._tested(program, graft)
            self._reports[program.code, cover] = await covering
        return self._reports[program.code, cover]

    async def confirm(self, graft: Graft) -> Regressions:
        """What the whole suite says. A test that it breaks is run by `test` from then on."""
        regressions = await self._suite.try_all(self._overlay(graft))
        if regressions.broken:
            self._reports.clear()
        return regressions

    async def mends_other_inputs(self, code: str) -> bool:
        """Whether a fix changes the outcome of some input that the failing test does not give.
        If not, a reference would agree just as well with one that special-cases the test."""
        tested = {show(call, None) for call in (await self._recorded()).failing}
        drawn = (args for inputs in self._inputs.values() for args in inputs.usual)
        others = [args for args in drawn if show(args, None) not in tested]
        old = await self._replay(self._stock.cutting, others, _SIFTING_CPU, False, 1)
        new = await self._replay(code, others[: len(old)], _SIFTING_CPU, False, 1)
        for args, before, after in zip(others, old, new, strict=False):
            if after.returned and (
                not before.returned or await self.match(args, before.value, after.value) != "same"
            ):
                return True
        return False

    async def screen(
        self, codes: Sequence[str], test: Test, *, cpu: float, search: SearchBudget | None = None
    ) -> list[Check]:
        if isinstance(test, Case):
            return [await self._on_case(code, test, cpu) for code in codes]
        if test == _NEARBY:
            tried = await self._on_nearby.try_variants(codes, cpu)
            unscreened = [Check(test, Behaviour("returned"), "undecided")] * (
                len(codes) - len(tried)
            )
            return [*(_screened(test, outcome) for outcome in tried), *unscreened]
        if list(codes) == [self._stock.cutting]:  # its error and its lines guide the search
            traced = await self.trace(Program(codes[0]), test)
            return [Check(test, replace(traced, cpu=0.0), "failed")]
        outcomes = [] if self._failure.command else await self._on_failing.try_variants(codes, cpu)
        outcomes += [await self._slowly(code) for code in codes[len(outcomes) :]]
        return [_screened(test, outcome) for outcome in outcomes]

    async def run(
        self,
        program: Program,
        inputs: Sequence[Args],
        *,
        cpu: float = 2.0,
        cover: bool = False,
        max_timeouts: int = 2,
        search: SearchBudget | None = None,
    ) -> list[Behaviour]:
        key = (program.code, show(list(inputs), None), cpu, cover, max_timeouts)
        if key not in self._runs:
            self._runs[key] = await self._replay(program.code, inputs, cpu, cover, max_timeouts)
        return self._runs[key]

    async def trace(self, program: Program, test: Test) -> Behaviour:
        checks = (await self.test(program, cover=True)).checks
        unrun = Behaviour("crashed", error="it was not run")
        return next((check.outcome for check in checks if check.test == test), unrun)

    async def inputs(self, suggestions: Suggestions) -> Inputs:
        key = show(suggestions.cases, None)
        if key not in self._inputs:
            recording, given = await self._recorded(), self._function.node.args
            positional = len(given.posonlyargs + given.args) - has_receiver(self._function)
            like = recording.failing[-1] if recording.failing else ()
            self._inputs[key] = await gather_inputs(
                recording,
                list(completed(suggestions.cases, like, positional)),
                self._seed,
                lambda inputs: self._replay(self._stock.cutting, inputs, _SIFTING_CPU, False, 20),
            )
        return self._inputs[key]

    async def match(self, args: Args, expected: Value, actual: Value) -> Match:
        """A library's callers can tell a list from a tuple, so that is a difference here."""
        close = answers.match(expected, actual, Answers(tolerance=1e-9)) == "same"
        return "same" if close and _same_kinds(expected, actual) else "different"

    def as_reference(self, program: Program) -> Program:
        """The reference takes the function's place, and so can use the module's names."""
        entry = signature_of(self._function)
        hollow = f"{entry.stub}\n{'    ' * (2 if entry.owner else 1)}raise NotImplementedError\n"
        return Program(language_named("python").splice(hollow, program.code, entry))

    def check_of(self, run: TestRun, graft: Graft) -> Check:
        if run.passed:
            return Check(Script("", run.node), Behaviour("returned", cpu=run.cpu), "passed")
        test = None if run.node in self._failure.nodes else self._index.at(*run.place)
        name = self._function.module.name
        lines = [graft.origins[n] for path, n in run.frames if path == name and n in graft.origins]
        error = "\n".join(run.error.splitlines()[:_ERROR_LINES])[:600]
        outcome = Behaviour(
            "time-limit" if run.late else "raised",
            error=f"it is now skipped ({error})" if run.outcome == "skipped" else error,
            line=lines[-1] if lines else None,
            cpu=run.cpu,
        )
        source = source_of(test) if test and not run.doctest else ""
        return Check(Script(source, run.node), outcome, "failed")

    def _graft(self, code: str) -> Graft | Diagnostic:
        graft = self._stock.graft(code)
        if self._failure.command and (added := _exits(code) - _exits(self._stock.cutting)):
            return Diagnostic(
                f"it uses `{min(added)}`, which could end the command as if it passed"
            )
        return graft

    def _overlay(self, graft: Graft) -> Overlay:
        module = self._function.module
        return Overlay(module.name, module.source.encode(graft.code))

    async def _tested(self, program: Program, graft: Graft) -> Report:
        if graft.code == self._function.module.source.text:
            return Report(tuple(self.check_of(run, graft) for run in self._failure.runs))
        overlay = self._overlay(graft)
        runs = self._goal_runs(await self._failure.run(self._copy, overlay))
        if all(run.passed for run in runs):
            others = await self._suite.try_some(overlay, self._suite.reaching(self._function))
            runs += [*others.passing, *others.broken]
        checks = [self.check_of(run, graft) for run in runs]
        if all(run.passed for run in runs):
            checks += await self._crashes_on_examples(program)
        return Report(tuple(checks))

    async def _crashes_on_examples(self, program: Program) -> list[Check]:
        """A docstring's answers may be wrong, but a call that it shows is not meant to crash."""
        if ">>>" not in (ast.get_docstring(self._function.node) or ""):
            return []
        examples, rows = (await self._recorded()).examples, program.code.split("\n")
        old = await self.run(Program(self._stock.cutting), examples)
        new = await self.run(program, examples)
        for args, before, after in zip(examples, old, new, strict=False):
            meant = after.line and rows[after.line - 1].lstrip().startswith(("raise", "assert"))
            if before.returned and after.ending == "raised" and not meant:
                call = show_call(signature_of(self._function), args)
                return [Check(Script("", f"the docstring's example {call}"), after, "failed")]
        return []

    async def _covered(self, program: Program, graft: Graft) -> Report:
        """Only the failing test is traced. Lines that are missed make a fix less small, no more."""
        report = await self.test(program)
        if self._failure.command:
            return report
        cpu = self._failure.cpu if report.clean else self._failure.watching_cpu
        session = await self._failure.run(self._copy, self._overlay(graft), trace=True, cpu=cpu)
        name = self._function.module.name
        ran = [n for t in session.transcript.of("trace") for n in t["lines"].get(name, ())]
        lines = frozenset(graft.origins[n] for n in ran if n in graft.origins)
        first, *rest = report.checks
        return Report((replace(first, outcome=replace(first.outcome, lines=lines)), *rest))

    def _goal_runs(self, session: TestSession) -> list[TestRun]:
        return [session.of(node) for node in self._failure.nodes]

    async def _slowly(self, code: str) -> Behaviour:
        graft = self._graft(code)
        if isinstance(graft, Diagnostic):
            return Behaviour("compile-error", error=graft.message)
        if self._slow_screening > _SLOW_SCREENING:
            return Behaviour("time-limit", error="not run, for lack of time", cpu=1.0)
        began = time.monotonic()
        cpu = self._failure.cpu / 3
        runs = self._goal_runs(await self._failure.run(self._copy, self._overlay(graft), cpu=cpu))
        self._slow_screening += time.monotonic() - began
        return replace(self.check_of(min(runs, key=lambda run: run.passed), graft).outcome, cpu=0.0)

    async def _on_case(self, code: str, case: Case, cpu: float) -> Check:
        (outcome,) = await self._replay(code, [case.args], cpu, False, 1)
        right = (
            outcome.returned and await self.match(case.args, case.expected, outcome.value) == "same"
        )
        return Check(case, outcome, "passed" if right else "failed")

    async def _recorded(self) -> calls.Recording:
        if self._recording is None:
            tests = self._suite.reaching(self._function)
            self._recording = await calls.record(self._copy, self._function, self._failure, tests)
        return self._recording

    async def _replay(
        self, code: str, inputs: Sequence[Args], cpu: float, cover: bool, max_timeouts: int
    ) -> list[Behaviour]:
        graft = self._graft(code)
        if isinstance(graft, Diagnostic) or not inputs:
            return [Behaviour("compile-error", error="it does not compile") for _ in inputs]
        return await calls.replay(
            self._copy,
            self._function,
            await self._recorded(),
            graft,
            inputs,
            cpu=cpu,
            cover=cover,
            max_timeouts=max_timeouts,
        )


def _screened(test: Test, outcome: Behaviour) -> Check:
    return Check(test, outcome, "passed" if outcome.returned else "failed")


def _exits(code: str) -> set[str]:
    tree = parse(code) or ast.Module([], [])
    imported = {node.name for node in ast.walk(tree) if isinstance(node, ast.alias)}
    return (names_in(tree) | imported) & _EXITS


def _same_kinds(one: Value, other: Value) -> bool:
    if isinstance(one, list | tuple):
        return type(one) is type(other) and all(map(_same_kinds, one, other))
    if isinstance(one, dict):
        return all(_same_kinds(item, other[key]) for key, item in one.items())
    return not isinstance(other, list | tuple)
