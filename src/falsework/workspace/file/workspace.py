"""The checker for a single file."""

import asyncio
import hashlib
import math
import pickle
import threading
import time
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace

from falsework.core.attempt import Suggestions
from falsework.core.behaviour import Behaviour, Diagnostic
from falsework.core.signature import Signature
from falsework.core.task import Case, Program, Script, Task, Test
from falsework.core.values import Args, Value
from falsework.intake.answer_rules import ignores_case
from falsework.languages import Conditions, language_named
from falsework.sandbox import Sandbox
from falsework.workspace import answers
from falsework.workspace.answers import Match
from falsework.workspace.case_check import check_case
from falsework.workspace.file.collect_inputs import gather_inputs
from falsework.workspace.file.user_programs import accepts
from falsework.workspace.protocol import Check, Inputs, Report, SearchBudget

TEST_CPU = 4.0
"""Seconds for one of the user's tests."""
SCRIPT_CPU = 10.0
_NO_ENTRY = Signature("")
_NOT_RUN = Behaviour("time-limit", error="not run, because an earlier test ran out of time")


class FileChecker:
    def __init__(self, task: Task, sandbox: Sandbox) -> None:
        self._task = task
        self._sandbox = sandbox
        self._entry = task.spec.signature or _NO_ENTRY
        self._answers = task.spec.answers
        self._any_case = self._entry.kind == "program" and ignores_case(task.spec.description)
        self._reports: dict[tuple[Program, bool], Report] = {}
        self._runs: dict[bytes, list[Behaviour]] = {}
        self._inputs: dict[bytes, Inputs] = {}

    async def test(self, program: Program, *, cover: bool = False) -> Report:
        if (program, cover) not in self._reports:
            self._reports[program, cover] = await self._test(program, cover)
        return self._reports[program, cover]

    async def screen(
        self, codes: Sequence[str], test: Test, *, cpu: float, search: SearchBudget | None = None
    ) -> list[Check]:
        language = language_named(self._task.language)
        if isinstance(test, Script):
            stream = (
                language.run_script(self._sandbox, code, self._entry, test, Conditions(cpu=cpu))
                for code in codes
            )
            outcomes = await _collect(stream, len(codes), search=search)
        else:
            conditions = self._conditions(cpu, search)
            stream = language.run_many(self._sandbox, codes, self._entry, test.args, conditions)
            outcomes = list(map(self._answered, await _collect(stream, len(codes), search=search)))
        return [await self._check(test, outcome) for outcome in outcomes]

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
        key = _digest(program, list(inputs), cpu, cover, max_timeouts, search is None)
        if key not in self._runs:
            conditions = replace(self._conditions(cpu, search), cover=cover)
            self._runs[key] = await self._run(program, inputs, conditions, max_timeouts, 10 * cpu)
        return self._runs[key]

    async def trace(self, program: Program, test: Test) -> Behaviour:
        conditions = replace(self._conditions(TEST_CPU), trace=True)
        if isinstance(test, Script):
            return await self._script(program, test, conditions)
        return (await self._run(program, [test.args], conditions, 1))[0]

    async def inputs(self, suggestions: Suggestions) -> Inputs:
        key = _digest(suggestions)
        if key not in self._inputs:
            known = [test.args for test in self._task.tests if isinstance(test, Case)]
            for check in (await self.test(self._task.program)).checks:
                known += [args for args, _ in check.outcome.calls]
            self._inputs[key] = await asyncio.to_thread(
                gather_inputs, self._task, known, suggestions, self._sandbox
            )
        return self._inputs[key]

    async def match(self, args: Args, expected: Value, actual: Value) -> Match:
        if (checker := self._task.answer_checker) and expected != actual:
            accepted = await asyncio.to_thread(
                accepts, checker, args, expected, actual, self._sandbox
            )
            return "same" if accepted else "different"
        if self._any_case:
            expected, actual = expected.lower(), actual.lower()
        if self._entry.kind == "program":
            return answers.match_output(expected, actual, self._answers)
        if self._entry.leetcode and [expected, actual] in ([None, []], [[], None]):
            return "same"  # LeetCode writes None as an empty list, where a list is declared
        return answers.match(expected, actual, self._answers)

    def as_reference(self, program: Program) -> Program:
        language = language_named(program.language)
        return replace(program, code=language.splice("", program.code, self._task.spec.signature))

    async def _test(self, program: Program, cover: bool) -> Report:
        language = language_named(program.language)
        inputs = [test.args for test in self._task.tests if isinstance(test, Case)]
        conditions = replace(self._conditions(TEST_CPU), cover=cover)
        outcomes = await self._run(program, inputs, conditions, max_timeouts=1)
        # A program that has answered needs no process of its own to show that it compiles.
        if not any(outcome.returned or outcome.ending == "raised" for outcome in outcomes) and (
            diagnostic := await asyncio.to_thread(language.compile, self._sandbox, program.code)
        ):
            return Report(diagnostic=diagnostic)
        of_cases = iter(outcomes)
        checks: list[Check] = []
        for test in self._task.tests:
            if isinstance(test, Case):
                outcome = next(of_cases, _NOT_RUN)
            elif checks and checks[-1].outcome.ending == "time-limit":
                outcome = _NOT_RUN
            else:
                outcome = await self._script(program, test, Conditions(SCRIPT_CPU, cover=cover))
            if outcome.ending == "compile-error":
                return Report(diagnostic=Diagnostic(outcome.error, outcome.line))
            checks.append(await self._check(test, outcome))
        return Report(tuple(checks))

    async def _check(self, test: Test, outcome: Behaviour) -> Check:
        if isinstance(test, Case):
            return await check_case(test, outcome, self)
        if not outcome.returned:
            return Check(test, outcome, "failed")
        return Check(test, outcome, "undecided" if outcome.value == "skipped" else "passed")

    async def _run(
        self,
        program: Program,
        inputs: Sequence[Args],
        conditions: Conditions,
        max_timeouts: int,
        budget: float = math.inf,
    ) -> list[Behaviour]:
        if not inputs:
            return []
        language = language_named(program.language)
        stream = language.run(self._sandbox, program.code, self._entry, inputs, conditions)
        return [self._answered(outcome) for outcome in await _collect(stream, max_timeouts, budget)]

    async def _script(self, program: Program, script: Script, conditions: Conditions) -> Behaviour:
        run_script = language_named(program.language).run_script
        return await asyncio.to_thread(
            run_script, self._sandbox, program.code, self._entry, script, conditions
        )

    def _conditions(self, cpu: float, search: SearchBudget | None = None) -> Conditions:
        arguments = self._answers.in_place is not None
        return Conditions(cpu=cpu, arguments=arguments, spare=search.spare if search else None)

    def _answered(self, outcome: Behaviour) -> Behaviour:
        if not outcome.returned or self._answers.in_place is None:
            return outcome
        return replace(outcome, value=answers.answer_of(outcome, self._answers))


async def _collect(
    stream: Generator[Behaviour, None, None],
    max_timeouts: int,
    budget: float = math.inf,
    search: SearchBudget | None = None,
) -> list[Behaviour]:
    abandoned = threading.Event()
    deadline = search.deadline if search else math.inf

    def drain() -> list[Behaviour]:
        outcomes: list[Behaviour] = []
        late, spent = 0, 0.0
        with closing(stream):
            for outcome in stream:
                outcomes.append(outcome)
                late += outcome.ending in ("time-limit", "memory-limit")
                spent += outcome.cpu
                overdue = spent > budget or time.monotonic() > deadline
                if late >= max_timeouts or overdue or abandoned.is_set():
                    break
        return outcomes

    try:
        return await asyncio.to_thread(drain)
    finally:
        abandoned.set()


def _digest(*parts: object) -> bytes:
    return hashlib.blake2b(pickle.dumps(parts), digest_size=16).digest()
