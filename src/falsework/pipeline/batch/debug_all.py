"""Debug each submission as a single run would, then try on all the inputs that convicted any."""

import asyncio
import os
from collections import defaultdict
from collections.abc import Awaitable, Callable, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

from falsework.core.patch import ORIGINAL, Patch
from falsework.core.result import Result
from falsework.core.task import Program, Task
from falsework.core.values import Args, show
from falsework.cores import core_count
from falsework.errors import FalseworkError, InputError
from falsework.events import Progress, emit
from falsework.inputs import Domain
from falsework.models import Metered
from falsework.pipeline.batch.rows import Row
from falsework.pipeline.batch.shared_work import SharedReplies, SharedRuns, SharingCallee
from falsework.pipeline.batch.submissions import Submissions
from falsework.pipeline.debug import take_back_interrupted_write
from falsework.pipeline.file import debug_file
from falsework.pipeline.load import Subject, load, settings_for, with_options
from falsework.pipeline.options import Options, Text
from falsework.pipeline.run import Run, open_run
from falsework.strategies import strategy_named
from falsework.text.limits import too_nested
from falsework.verify.compare import compare
from falsework.verify.convict import Examiner
from falsework.workspace.file.workspace import FileWorkspace

_AT_ONCE_WITH_A_MODEL = 8
_PASSING = ("no-bug-found", "fixed", "unverified")


async def debug_all(
    submissions: Submissions,
    spec: Text | None,
    options: Options,
    *,
    fixing: bool,
    interrupt: asyncio.Event | None = None,
) -> list[Row]:
    """Return a row for each submission. No file is changed.

    The time limit is for each submission, and the cost cap for all together.
    """
    settings, warnings = settings_for(options), take_back_interrupted_write()
    # What is wrong with the teacher's own files is said once, and not in every row.
    with_options(Task(""), options, settings)
    for given in (spec, options.get("tests")):
        if isinstance(given, os.PathLike) and not Path(given).exists():
            raise InputError(f"{given} does not exist. Check the name.")
    async with open_run(settings, options, interrupt) as run:
        if fixing:
            strategy_named(settings.strategy, "python", has_model=run.model is not None)
        batch = _Batch(run, submissions, spec, options, fixing=fixing)
        await batch.debug_each()
        await batch.spread_convicting_inputs()
    rows = [batch.rows[file] for file in submissions.files]
    return [
        replace(row, result=replace(row.result, warnings=(*warnings, *row.result.warnings)))
        for row in rows
    ]


class _Batch:
    def __init__(
        self,
        run: Run,
        submissions: Submissions,
        spec: Text | None,
        options: Options,
        *,
        fixing: bool,
    ) -> None:
        self.rows: dict[Path, Row] = {}
        self._run, self._submissions, self._fixing = run, submissions, fixing
        self._spec, self._options = spec, options
        self._is_a_class = bool(spec or options.get("tests") or options.get("reference"))
        """The files answer one exercise. Otherwise each is checked by its own docstrings."""
        self._shared = SharedRuns()
        self._first: dict[Path, list[Args]] = {}
        self._model = SharedReplies(run.model) if run.model else None
        # One more than the cores, so that they stay busy while this process reads the answers.
        self._at_once = core_count() + 1
        if self._model:
            concurrent = self._model.profile.concurrent
            self._at_once = max(self._at_once, _AT_ONCE_WITH_A_MODEL) if concurrent else 1
        # A thread may still be waiting for a program whose submission has run out of time.
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(4 * self._at_once))

    async def debug_each(self) -> None:
        stage = "Fixing" if self._fixing else "Checking"
        await self._for_each(stage, self._submissions.files, self._debug)
        for file in self._submissions.files:
            if file not in self.rows:
                skipped = Result.failure(
                    FalseworkError("The run was interrupted before this file.")
                )
                self.rows[file] = Row(file, replace(skipped, stopped="interrupted"))

    async def spread_convicting_inputs(self) -> None:
        """Try each convicting input on the programs that still pass, until no new one turns up."""
        tried: set[tuple[Hashable, str]] = set()
        while fresh := self._convicting_inputs(tried):
            passing = [
                row.file
                for row in map(self.rows.__getitem__, self._submissions.files)
                if row.exercise in fresh and row.result.status in _PASSING
            ]
            stage = "Trying the failing inputs on the others"
            await self._for_each(stage, passing, partial(self._try_inputs, fresh))
        for file, row in self.rows.items():
            if self._run.interrupt.is_set() and row.result.status in _PASSING:
                self.rows[file] = replace(row, result=replace(row.result, stopped="interrupted"))

    def _convicting_inputs(self, tried: set[tuple[Hashable, str]]) -> dict[Hashable, list[Args]]:
        """Return those not yet in `tried`, by exercise and the shortest first, and add them."""
        fresh: defaultdict[Hashable, dict[str, Args]] = defaultdict(dict)
        for row in self.rows.values():
            if row.failure and row.failure.args is not None:
                text = show(row.failure.args, None)
                if (row.exercise, text) not in tried:
                    tried.add((row.exercise, text))
                    fresh[row.exercise][text] = row.failure.args
        return {
            exercise: [inputs[text] for text in sorted(inputs, key=lambda text: (len(text), text))]
            for exercise, inputs in fresh.items()
        }

    async def _for_each(
        self, stage: str, files: Sequence[Path], work: Callable[[Path], Awaitable[None]]
    ) -> None:
        """Do the work on several files at once. Whatever goes wrong becomes that file's row."""
        waiting, done = iter(files), 0

        async def worker() -> None:
            nonlocal done
            for file in waiting:
                if self._run.interrupt.is_set():
                    return
                try:
                    await work(file)
                except Exception as error:
                    self.rows[file] = Row(file, Result.failure(_as_ours(error, file)))
                done += 1
                emit(Progress(stage, done, len(files), unit="files"))
                await asyncio.sleep(0)  # a file that is refused at once never yields

        if files:
            emit(Progress(stage, 0, len(files), unit="files"))
        await asyncio.gather(*(worker() for _ in range(self._at_once)))

    async def _debug(self, file: Path, first: Sequence[Args] = ()) -> None:
        subject, run = self._load(file), self._new_run()
        references: dict[Program, Patch] = {}
        callee = partial(SharingCallee, shared=self._shared, first=first, references=references)
        debugged = await debug_file(run, subject, fixing=self._fixing, make_callee=callee)
        result = debugged.result
        if earlier := self.rows.get(file):
            usage, seconds = earlier.result.usage, earlier.result.seconds
            result = replace(result, usage=usage + result.usage, seconds=seconds + result.seconds)
        exercise = self._exercise(debugged.task)
        self.rows[file] = Row(file, result, debugged.edits, exercise, tuple(references))

    async def _try_inputs(self, fresh: dict[Hashable, list[Args]], file: Path) -> None:
        """Debug a file again with these inputs, if a quick run on them shows anything amiss.

        So its label is still given by the usual path, with the usual doubts.
        """
        row = self.rows[file]
        subject = self._load(file)
        inputs = _valid_for(subject.task, fresh[row.exercise])
        quick_run = partial(self._is_amiss, row, subject, inputs)
        is_amiss = await self._new_run().bounded(quick_run, costs_money=False)
        if is_amiss is not False and not self._run.interrupt.is_set():  # None: it took too long
            self._first[file] = [*self._first.get(file, ()), *inputs]
            await self._debug(file, self._first[file])

    async def _is_amiss(self, row: Row, subject: Subject, inputs: Sequence[Args]) -> bool:
        """Return whether the row's program, or its fix, crashes or differs from a reference."""
        task, sandbox = subject.task, self._run.sandbox
        sharing = partial(SharingCallee, shared=self._shared, first=(), references={})
        workspace = FileWorkspace(task, sandbox, subject.source, make_callee=sharing)
        callee = workspace.callee(task.focus)
        patch = callee.patch(row.edits[0].text or "") if row.edits else ORIGINAL
        if not row.references:
            return not all(outcome.returned for outcome in await callee.call(patch, inputs))
        for reference in map(callee.stand_in, row.references):
            as_in_a_hunt = Examiner(task, workspace).policy(patch, reference)
            policy = replace(as_in_a_hunt, batches=[inputs], shrink=False, in_turn=None)
            if (await compare(workspace, reference, patch, task.focus, policy)).difference:
                return True
        return False

    def _load(self, file: Path) -> Subject:
        if refusal := self._submissions.refused.get(file):
            raise refusal
        return load(file, self._spec, self._options, self._run.settings, is_submission=True)

    def _new_run(self) -> Run:
        """Return a run with its own clock and its own count of requests."""
        model = Metered(self._model) if self._model else None
        return Run(self._run.settings, model, self._run.sandbox, self._run.interrupt)

    def _exercise(self, task: Task) -> Hashable:
        """Return what a task shares with all those that its inputs suit."""
        entry = task.spec.signature
        if entry is None:
            return None
        shape = entry.kind, sum(parameter.required for parameter in entry.parameters)
        return shape if self._is_a_class else (shape, entry.qualified, task.spec.description)


def _valid_for(task: Task, inputs: list[Args]) -> list[Args]:
    """Return the inputs that obey the task's types and constraints.

    One may come from a test that a student wrote, which need not.
    """
    entry = task.spec.signature
    if entry is None or entry.kind == "program":
        return inputs
    return list(filter(Domain(entry, task.spec.constraints, ()).valid, inputs))


def _as_ours(error: Exception, file: Path) -> FalseworkError:
    if isinstance(error, FalseworkError):
        return error
    if isinstance(error, RecursionError):
        return too_nested("The code or a test")
    return FalseworkError(
        f"Falsework itself failed with {type(error).__name__}: {error}. "
        f"Run it on {file} alone, and please report the traceback."
    )
