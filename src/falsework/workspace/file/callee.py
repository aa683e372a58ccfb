"""Call the function, the design class or the whole program that one file holds."""

import hashlib
import math
import pickle
import threading
import time
from collections.abc import Awaitable, Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Any, TypeAlias

from falsework.core.attempt import Suggestions
from falsework.core.behaviour import Behaviour
from falsework.core.patch import ORIGINAL, Patch
from falsework.core.signature import Signature
from falsework.core.task import Case, Program, Script, Task, Test
from falsework.core.values import Args, Value
from falsework.languages import LANGUAGES, Conditions, language_named
from falsework.languages.reach import excerpt
from falsework.sandbox import Sandbox
from falsework.workspace import answers
from falsework.workspace.answers import Match
from falsework.workspace.case_check import check_case
from falsework.workspace.file.collect_inputs import gather_inputs
from falsework.workspace.file.user_programs import check_answer
from falsework.workspace.protocol import Check, Inputs, SearchBudget, Workspace
from falsework.workspace.strict_answers import only_seems_equal

Execute: TypeAlias = Callable[..., Awaitable[Any]]
"""Runs a blocking function with its arguments, as `asyncio.to_thread` does."""

TEST_CPU = 4.0
"""Seconds for one of the user's tests."""
_IN_TURN_CPU = 1.0
_NO_ENTRY = Signature("")
_OTHER_LANGUAGE = "<reference>"
"""With a suffix, the path under which a patch holds a reference in another language."""


class FileCallee:
    def __init__(
        self, task: Task, workspace: Workspace, sandbox: Sandbox, execute: Execute
    ) -> None:
        self.task, self.signature = task, task.spec.signature
        self._workspace, self._sandbox, self._execute = workspace, sandbox, execute
        self._entry = self.signature or _NO_ENTRY
        self._answers = task.spec.answers
        self._runs: dict[bytes, list[Behaviour]] = {}
        self._inputs: dict[bytes, Inputs] = {}
        self._stand_ins: dict[Program, Patch] = {}

    def program(self, patch: Patch) -> Program:
        for path, text in patch.files:
            if path.startswith(_OTHER_LANGUAGE):
                suffix = PurePath(path).suffix
                name = next(each.name for each in LANGUAGES.values() if suffix in each.suffixes)
                return Program(text or "", name)
        return Program(patch.text(self.task.name, self.task.code) or "", self.task.language)

    def patch(self, code: str) -> Patch:
        """Return the patch that makes `code` the whole file."""
        return ORIGINAL.with_file(self.task.name, code, original=self.task.code)

    def excerpt(self, patch: Patch) -> Program:
        program = self.program(patch)
        part = excerpt(program.code, language_named(program.language), self.signature)
        return replace(program, code=part)

    def stand_in(self, reference: Program) -> Patch:
        if reference not in self._stand_ins:
            language = language_named(reference.language)
            code = language.splice("", reference.code, self.signature)
            foreign = Patch(((_OTHER_LANGUAGE + language.suffixes[0], code),))
            same_language = reference.language == self.task.language
            self._stand_ins[reference] = self.patch(code) if same_language else foreign
        return self._stand_ins[reference]

    def confines(self, patch: Patch) -> bool:
        return True

    def prefilter(self) -> "FilePrefilter":
        helpers = [guard for guard in self.task.guards if guard.subject == "helper"]
        goals = (*self.task.tests, *helpers) if self.task.tests else ()
        return FilePrefilter(self, goals)

    async def inputs(self, suggestions: Suggestions) -> Inputs:
        key = _digest(suggestions)
        if key not in self._inputs:
            known = [test.args for test in self.task.tests if isinstance(test, Case)]
            for check in (await self._workspace.test(ORIGINAL)).checks if self.task.tests else ():
                known += [args for args, _ in check.outcome.calls]
            self._inputs[key] = await self._execute(
                gather_inputs, self.task, known, suggestions, self._sandbox
            )
        return self._inputs[key]

    async def call(
        self,
        patch: Patch,
        inputs: Sequence[Args],
        *,
        cpu: float = 2.0,
        cover: bool = False,
        max_timeouts: int = 2,
        search: SearchBudget | None = None,
    ) -> list[Behaviour]:
        key = _digest(patch, list(inputs), cpu, cover, max_timeouts, search is None)
        if key not in self._runs:
            conditions = replace(self.conditions(cpu, search), cover=cover, effects=search is None)
            self._runs[key] = await self.run(patch, inputs, conditions, max_timeouts, 10 * cpu)
        return self._runs[key]

    async def call_in_turn(self, patch: Patch, inputs: Sequence[Args]) -> list[Behaviour]:
        conditions = replace(self.conditions(_IN_TURN_CPU), effects=True, keep_state=True)
        return await self.run(patch, inputs, conditions, max_timeouts=1, budget=_IN_TURN_CPU)

    async def trace(self, patch: Patch, test: Test) -> Behaviour:
        conditions = replace(self.conditions(TEST_CPU), trace=True)
        if isinstance(test, Script):
            return await self.run_script(patch, test, conditions)
        return (await self.run(patch, [test.args], conditions, max_timeouts=1))[0]

    async def match(self, args: Args, expected: Value, actual: Value) -> Match:
        if (checker := self.task.answer_checker) and expected != actual:
            verdict: Match = await self._execute(
                check_answer, checker, args, expected, actual, self._sandbox
            )
            return verdict
        if self._answers.printed:
            return answers.match_printed(expected, actual, self._answers)
        if self._entry.kind == "program":
            return answers.match_output(expected, actual, self._answers)
        if self._entry.leetcode and [expected, actual] in ([None, []], [[], None]):
            return "same"
        if not self._entry.leetcode and only_seems_equal(expected, actual, self._answers):
            return "different"
        return answers.match(expected, actual, self._answers)

    async def check(self, test: Test, outcome: Behaviour) -> Check:
        """Return whether an outcome passes its test."""
        if isinstance(test, Case):
            return await check_case(test, outcome, self)
        if not outcome.returned:
            return Check(test, outcome, "failed")
        return Check(test, outcome, "undecided" if outcome.value else "passed")

    def conditions(self, cpu: float, search: SearchBudget | None = None) -> Conditions:
        arguments = self._answers.in_place is not None
        spare = search.spare if search else None
        return Conditions(
            cpu=cpu,
            arguments=arguments,
            effects=self._answers.printed,
            surroundings=self.task.surroundings,
            spare=spare,
        )

    async def run(
        self,
        patch: Patch,
        inputs: Sequence[Args],
        conditions: Conditions,
        max_timeouts: int,
        budget: float = math.inf,
    ) -> list[Behaviour]:
        """Do what `call` does, with no cache. `budget` is the CPU time for all the inputs."""
        if not inputs:
            return []
        program = self.program(patch)
        language = language_named(program.language)
        stream = language.run(self._sandbox, program.code, self._entry, inputs, conditions)
        outcomes = await self._collect(stream, max_timeouts, budget=budget)
        return [self._with_answer(outcome) for outcome in outcomes]

    async def run_script(self, patch: Patch, script: Script, conditions: Conditions) -> Behaviour:
        program = self.program(patch)
        run_script = language_named(program.language).run_script
        conditions = replace(conditions, surroundings=self.task.surroundings)
        outcome: Behaviour = await self._execute(
            run_script, self._sandbox, program.code, self._entry, script, conditions
        )
        return outcome

    async def run_variants(
        self, codes: Sequence[str], test: Test, cpu: float, search: SearchBudget
    ) -> list[Behaviour]:
        language = language_named(self.task.language)
        if isinstance(test, Script):
            alone = self.conditions(cpu)
            stream = (
                language.run_script(self._sandbox, code, self._entry, test, alone) for code in codes
            )
            return await self._collect(stream, len(codes), deadline=search.deadline)
        conditions = self.conditions(cpu, search)
        stream = language.run_many(self._sandbox, codes, self._entry, test.args, conditions)
        outcomes = await self._collect(stream, len(codes), deadline=search.deadline)
        return [self._with_answer(outcome) for outcome in outcomes]

    def _with_answer(self, outcome: Behaviour) -> Behaviour:
        if not outcome.returned or (self._answers.in_place is None and not self._answers.printed):
            return outcome
        return replace(outcome, value=answers.answer_of(outcome, self._answers))

    async def _collect(
        self,
        stream: Generator[Behaviour, None, None],
        max_timeouts: int,
        *,
        budget: float = math.inf,
        deadline: float = math.inf,
    ) -> list[Behaviour]:
        """Read a run's outcomes until it ends, passes a bound, or the caller is cancelled."""
        abandoned = threading.Event()
        outcomes: list[Behaviour] = []

        def drain() -> None:
            late, spent = 0, 0.0
            with closing(stream):
                for outcome in stream:
                    outcomes.append(outcome)
                    late += outcome.ending in ("time-limit", "memory-limit")
                    spent += outcome.cpu
                    overdue = spent > budget or time.monotonic() > deadline
                    if late >= max_timeouts or overdue or abandoned.is_set():
                        break

        try:
            await self._execute(drain)
        finally:
            abandoned.set()
        return outcomes


@dataclass(frozen=True)
class FilePrefilter:
    """Variants of the whole file."""

    callee: FileCallee
    goals: tuple[Test, ...]

    def variant(self, patch: Patch) -> str:
        return self.callee.program(patch).code

    def patch(self, code: str) -> Patch:
        return self.callee.patch(code)

    def real_line(self, line: int) -> int:
        return line

    async def screen(
        self, codes: Sequence[str], test: Test, *, cpu: float, search: SearchBudget
    ) -> list[Check]:
        outcomes = await self.callee.run_variants(codes, test, cpu, search)
        return [await self.callee.check(test, outcome) for outcome in outcomes]

    async def run(
        self, code: str, inputs: Sequence[Args], *, cpu: float, search: SearchBudget
    ) -> list[Behaviour]:
        return await self.callee.call(
            self.patch(code), inputs, cpu=cpu, cover=True, max_timeouts=1, search=search
        )


def _digest(*parts: object) -> bytes:
    return hashlib.blake2b(pickle.dumps(parts), digest_size=16).digest()
