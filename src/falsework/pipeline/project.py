"""Repair a failing test in a project: try the likeliest functions in turn."""

import os
import re
import shlex
import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace

from falsework.core.result import Counterexample, Doubt, Result
from falsework.core.task import Program, Script, Task
from falsework.errors import FalseworkError, InputError
from falsework.events import Finished, Notice, Started, emit, listening
from falsework.pipeline.journal import Journal
from falsework.pipeline.load import Subject, with_options
from falsework.pipeline.options import Options
from falsework.pipeline.run import Run
from falsework.text.cause import describe_change
from falsework.text.diff import readable_diff
from falsework.text.hunks import places
from falsework.text.source import source_from_text
from falsework.workspace.counterexamples import from_check
from falsework.workspace.project import Target
from falsework.workspace.project.emitted_test import copied_test, running_test
from falsework.workspace.project.excerpt import Graft, Stock
from falsework.workspace.project.functions import Function
from falsework.workspace.project.investigation import Investigation, investigate
from falsework.workspace.project.prompt_context import PromptBudget, spec_of, test_in_words
from falsework.workspace.project.suite import Regressions
from falsework.workspace.project.workspace import ProjectChecker

SUSPECTS_TRIED = 3
_TRIED_IF_THOROUGH = 8
_CONFIRMATIONS = 2
_QUICK_SUITE = 5.0
"""Seconds of a suite that is still run after the user's bounds have stopped everything else."""
_TESTS_PASSED = re.compile(r"^It passes .*?\btests?\b")


async def debug_project(run: Run, target: Target, options: Options) -> tuple[Subject, Result]:
    """The file of the function that was fixed, or else of the first suspect, and the result."""
    if options.get("tests") is not None:
        raise InputError("A project is checked by its own tests. Leave out --tests.")
    with_options(Task(""), options, run.settings)  # an unreadable file is refused before any work
    journal = Journal()
    with ExitStack() as stack, listening(journal):
        findings = await run.bounded(lambda: investigate(run.sandbox, target, stack))
        if findings is None:
            raise FalseworkError(f"Stopped ({run.stopped}) while the project's tests first ran.")
        tried: list[tuple[_Repair, Result]] = []
        for function in _worth_trying(findings, run, bool(options.get("thorough"))):
            repair = _Repair(run, target, options, findings, function)
            tried.append((repair, await repair.result()))
            if tried[-1][1].status != "not-fixed" or run.stopped:
                break
    last = tried[-1][1]
    repair, result = tried[0] if last.status == "not-fixed" else tried[-1]
    if result.status == "not-fixed":
        names = ", ".join(each.function.qualified for each, _ in tried)
        doubts = tuple(doubt for _, each in tried for doubt in each.doubts)
        result = replace(result, summary=f"The test fails, and no fix was found in {names}.")
        result = replace(result, doubts=tuple(dict.fromkeys(doubts)))
    ours = {step.name: step for step in journal.steps()}
    before = [ours[name] for name in ("reproduce", "locate")]
    after = [ours[name] for name in ("suite",) if name in ours]
    return repair.subject(), replace(
        result,
        steps=(*before, *result.steps, *after),
        usage=last.usage,
        seconds=time.monotonic() - run.began,
        stopped=run.stopped,
        warnings=journal.warnings,
    )


def _reader(run: Run) -> PromptBudget | None:
    return PromptBudget(run.model.context, run.model.local) if run.model else None


def _worth_trying(findings: Investigation, run: Run, thorough: bool) -> Iterator[Function]:
    first, *others = findings.suspects[: _TRIED_IF_THOROUGH if thorough else SUSPECTS_TRIED]
    yield first
    reader = _reader(run) or PromptBudget()
    for function in others:
        if not reader.holds(Stock(function).cutting):
            emit(Notice(f"{function.label} was not tried: it is too long for the model."))
        elif not (reader.local and function in findings.trace.loading):
            yield function


def project_regression_test(subject: Subject, result: Result) -> str:
    """A test file that fails as the project did, for a subject that `debug_project` returned."""
    failed = result.counterexample.source if result.counterexample else ""
    scripts = [test for test in subject.task.tests if isinstance(test, Script)]
    return next((test for test in scripts if test.name == failed), scripts[0]).source


class _Repair:
    """The work on one suspect. A strategy sees the function alone, and the user the whole file."""

    def __init__(
        self,
        run: Run,
        target: Target,
        options: Options,
        findings: Investigation,
        function: Function,
    ) -> None:
        self.function = function
        self._run, self._findings, self._suite = run, findings, findings.suite
        self._stock = Stock(function)
        seed, cutting = options.get("seed", 0), self._stock.cutting
        self._checker = ProjectChecker(self._stock, self._suite, findings.index, seed)
        reader = _reader(run)
        test = test_in_words(self._suite.failure, findings.trace, reader)
        spec = spec_of(function, cutting, test, target.spec, reader)
        task = Task(cutting, spec, self._checker.goals, name=function.module.name, cut_out=True)
        self._task = with_options(task, options, run.settings)
        if reader and reader.local and function != findings.suspects[0] and not self._task.thorough:
            self._task = replace(self._task, rounds=0)  # minutes, on code that is probably right

    def subject(self) -> Subject:
        source, failure = self.function.module.source, self._suite.failure
        tests = (Script(self._regression_test(), failure.first.node),)
        return Subject(source, replace(self._task, code=source.text, tests=tests))

    async def result(self) -> Result:
        emit(Started("suspect", f"Trying {self.function.label}"))
        cut = Subject(source_from_text(self._task.code), self._task)
        for _ in range(_CONFIRMATIONS):
            result = await self._run.debug(cut, self._checker, fixing=True)
            graft = self._graft(result.code) if result.status == "fixed" else None
            if graft is None:
                return self._in_file(await self._explained(result))
            regressions = await self._confirm(graft)
            if regressions is None:
                summary = "It passes the failing test, but the run ended before the whole suite."
                unsure = replace(result, status="unverified", evidence=None, summary=summary)
                return self._in_file(replace(unsure, exit_code=1))
            if not regressions.broken:
                return self._in_file(self._confirmed(await self._tempered(result), regressions))
            broken = from_check(self._checker.check_of(regressions.broken[0], graft), None)
        unfixed = Result("not-fixed", origin="original", exit_code=1, proposal=result.proposal)
        unfixed = replace(unfixed, counterexample=result.counterexample, steps=result.steps)
        return self._in_file(replace(unfixed, usage=result.usage, doubts=(self._refused(broken),)))

    async def _confirm(self, graft: Graft) -> Regressions | None:
        if not self._suite.before:
            return Regressions()
        emit(Started("suite", "Running the whole suite on the fix"))
        if self._suite.seconds <= _QUICK_SUITE:
            regressions: Regressions | None = await self._checker.confirm(graft)
        else:
            regressions = await self._run.bounded(lambda: self._checker.confirm(graft))
        if regressions:
            broken = "\n".join(run.node for run in regressions.broken)
            text = "The fix breaks another test" if broken else "No test that passed before fails"
            emit(Finished("suite", text, broken))
        return regressions

    async def _tempered(self, result: Result) -> Result:
        """Agreement counts only if the inputs show the bug beyond the failing test's own calls."""
        if result.evidence != "cross-checked":
            return result
        if await self._checker.mends_other_inputs(result.code or ""):
            return result
        summary = (
            "It passes your tests; a reference agrees, but no other input shows the bug, "
            "so that is no cross-check."
        )
        return replace(result, evidence="tested", summary=summary)

    def _confirmed(self, result: Result, regressions: Regressions) -> Result:
        before, failure = self._suite.before, self._suite.failure
        kept = sum(before[run.node].passed for run in regressions.passing)
        mended = len(regressions.passing) - kept
        tests = "It makes the command succeed" if failure.command else "It passes the failing test"
        tests += f", {mended} more that failed" if mended else ""
        tests += f" and the {kept} that passed before," if kept else ""
        summary = _TESTS_PASSED.sub(tests, result.summary).replace(",;", ";").replace(",,", ",")
        caveats = map(Doubt, self._suite.caveats(regressions))
        return replace(result, summary=summary, doubts=(*result.doubts, *caveats))

    async def _explained(self, result: Result) -> Result:
        """Say so if the best proposal was refused only for what it does to another test."""
        if result.status != "not-fixed" or not result.proposal or self._run.stopped:
            return result
        failures = (await self._checker.test(Program(result.proposal))).failures
        if not failures or failures[0].test.name in self._suite.failure.nodes:
            return result
        return replace(
            result, doubts=(*result.doubts, self._refused(from_check(failures[0], None)))
        )

    def _refused(self, broken: Counterexample) -> Doubt:
        return Doubt(
            f"A change to {self.function.qualified} passes the failing test, but was refused "
            f"because {replace(broken, line=None).describe()}"
        )

    def _graft(self, cutting: str | None) -> Graft | None:
        graft = self._stock.graft(cutting) if cutting else None
        return graft if isinstance(graft, Graft) else None

    def _in_file(self, result: Result) -> Result:
        """A result about the cutting, as one about its module."""
        module, cutting = self.function.module, self._task.code
        original, fixed = self._graft(cutting), self._graft(result.code)
        proposed = self._graft(result.proposal)

        def placed(line: int | None, graft: Graft | None = original) -> int | None:
            return (
                next((n for n, at in graft.origins.items() if at == line), None) if graft else None
            )

        def moved(found: Counterexample | None) -> Counterexample | None:
            graft = fixed if found and found.program == "result" else original
            return found and replace(found, line=placed(found.line, graft))

        def relocated(doubt: Doubt) -> Doubt:
            old, new = doubt.counterexample, moved(doubt.counterexample)
            return (
                Doubt(doubt.text.replace(old.describe(), new.describe()), new)
                if old and new
                else doubt
            )

        lines = tuple(line for at in result.lines if (line := placed(at)))
        cause = result.cause
        if result.origin == "quick":
            cause = re.sub(r"(?<=[Ll]ine )\d+", lambda m: str(placed(int(m[0])) or m[0]), cause)
        if fixed and not result.rewrite:
            lines = places(module.source.text, fixed.code)
            if result.cause == describe_change(cutting, result.code or ""):
                cause = describe_change(module.source.text, fixed.code)
        return replace(
            result,
            code=module.source.restore(fixed.code) if fixed else None,
            diff=readable_diff(module.source, fixed.code, module.name) if fixed else "",
            proposal=proposed.code if proposed else None,
            cause=cause,
            lines=lines,
            counterexample=moved(result.counterexample),
            doubts=tuple(map(relocated, result.doubts)),
        )

    def _regression_test(self) -> str:
        failure, test = self._suite.failure, self._findings.trace.test
        layout, path = self._suite.copy.layout, self.function.module.name
        if failure.command:
            return running_test(failure.command, os.path.relpath(layout.root / path, layout.here))
        file = os.path.relpath(layout.file_named(failure.file or ""), layout.root)
        nodes = [f"{file}::{node.partition('::')[2]}" for node in failure.nodes]
        rerun = running_test(shlex.join(["python", "-m", "pytest", *nodes]), path)
        return (copied_test(test, failure.first.node) if test else None) or rerun
