"""Debug a file whose tests cover several functions: one function at a time, then all together."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from falsework.core.attempt import Attempt
from falsework.core.patch import ORIGINAL
from falsework.core.task import Case, Script, Task, Test
from falsework.events import Notice, Started, emit
from falsework.languages import language_named
from falsework.pipeline.load import Subject
from falsework.pipeline.run import Run
from falsework.pipeline.verdict import label
from falsework.workspace.file.workspace import FileWorkspace
from falsework.workspace.protocol import file_edits

_IMPORT = re.compile(r"^[ \t]*(?:from \S+ )?import (?:\([^)]*\)|.*)", re.MULTILINE)


@dataclass(frozen=True)
class SeveralFunctions:
    subjects: Sequence[Subject]
    """One for each tested function, with all of the file's tests."""

    @classmethod
    def among(cls, subjects: Sequence[Subject]) -> "SeveralFunctions | None":
        """Return None unless at least two of these functions of one file have tests of
        their own."""
        tested = [_with_all_tests(subject) for subject in subjects if _own_tests(subject.task)]
        distinct = {repr(_own_tests(subject.task)) for subject in tested}
        return cls(sorted(tested, key=_calls_others)) if len(distinct) > 1 else None

    async def first_failing(self, run: Run) -> Subject:
        """Return the first function that fails a test of its own, or else the first of all."""
        for subject in self.subjects:
            task = replace(subject.task, tests=_own_tests(subject.task))
            if not (await FileWorkspace(task, run.sandbox).test(ORIGINAL)).clean:
                return subject
        return self.subjects[0]

    async def inspect(self, run: Run) -> Attempt:
        """Ask no model: a reference for one function would vouch for the whole file."""
        emit(
            Notice(
                "Several functions were held to their tests. For more, name one with --function."
            )
        )
        return Attempt()

    async def repair(self, run: Run) -> Attempt:
        """Return one attempt with the proven fix of each function, made on top of those before."""
        first = self.subjects[0]
        code, fixes = first.task.code, dict[str, Attempt]()
        for subject in self.subjects:
            name, task = subject.task.focus.name, replace(subject.task, code=code)
            task = replace(task, candidates=()) if fixes else task
            if fix := await self._repair_one(run, task):
                code, fixes[name] = fix.code, fix
        patch = ORIGINAL.with_file(first.task.name, code, original=first.task.code)
        doubts = [doubt for fix in fixes.values() for doubt in fix.doubts]
        whole = FileWorkspace(first.task, run.sandbox, first.source)
        report = await run.bounded(lambda: whole.test(patch), costs_money=False) if patch else None
        if report and not report.clean:
            diff = "".join(edit.diff() for edit in file_edits(whole, patch)).rstrip()
            doubts.append(f"This mends {', '.join(fixes)}, but other tests still fail:\n{diff}")
        origins = [fix.origin for fix in fixes.values()]
        causes = [f"{name}: {fix.cause}" for name, fix in fixes.items() if fix.cause]
        return Attempt(
            patch,
            origin="reference" if "reference" in origins else next(iter(origins), "original"),
            cause=" ".join(causes) if len(causes) == len(fixes) else "",
            doubts=tuple(doubts),
        )

    async def _repair_one(self, run: Run, task: Task) -> Attempt | None:
        own = _own_tests(task)
        every = FileWorkspace(task, run.sandbox)
        report = await run.bounded(lambda: every.test(ORIGINAL))
        if not report or not (report.diagnostic or any(c.test in own for c in report.failures)):
            return None
        emit(Started("suspect", f"Repairing {task.focus.name}"))
        passing = [check.test for check in report.checks if check.verdict != "failed"]
        guards = [test for test in passing if isinstance(test, Script) and test not in own]
        task = replace(task, tests=own, guards=tuple(guards))
        workspace = FileWorkspace(task, run.sandbox)
        attempt = await run.search(task, workspace, fixing=True)
        verdict = await run.assess(task, attempt, workspace, fixing=True)
        return attempt if label(verdict).status == "fixed" else None


def _with_all_tests(subject: Subject) -> Subject:
    task = subject.task
    return replace(subject, task=replace(task, tests=task.tests + task.other_tests, other_tests=()))


def _own_tests(task: Task) -> tuple[Test, ...]:
    """Return the tests that name the task's function."""
    name = re.compile(rf"\b{re.escape(task.focus.name.rpartition('.')[2])}\b")
    return tuple(
        test
        for test in task.tests
        if isinstance(test, Case) or name.search(_IMPORT.sub("", test.source))
    )


def _calls_others(subject: Subject) -> bool:
    """A function's fault may lie in one that it calls, so those go first."""
    task = subject.task
    definitions = language_named(task.language).definitions(task.code)
    own = task.focus.name.rpartition(".")[2]
    others = {each.name for each in definitions} - {own}
    return any(each.name == own and each.mentions & others for each in definitions)
