"""Running variants, against a budget of work and of time."""

import math
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from falsework.core.behaviour import Behaviour
from falsework.core.task import Case, Script, Task, Test
from falsework.core.values import Args, Value
from falsework.workspace.case_check import check_case
from falsework.workspace.protocol import Callee, Check, SearchBudget

ANY_ANSWER = object()
"""Expected of a generated input: the program must only not crash, hang or answer absurdly."""

_JOB = 0.006
"""What it takes to start a confined process, in seconds of a quiet core."""
_EXCHANGE = 0.002
"""What it takes to hand work to one that is waiting."""
_CALL = 0.00015
_CHARACTER = 0.0000005
_CONFIRMING = 0.2
"""Kept back for choosing and confirming the result."""
_FIRST_CPU = 0.1
_LEAST_CPU = 0.004
_LEAST_SCREENING = 0.001
_PATIENCE = 10
"""How many times the budget a loaded machine may take by the clock."""
_BUSY = 3.0
"""Load for each core. As many searches at once as there are cores bring it to about 1.5."""


@dataclass(frozen=True)
class Score:
    """How one program does on every goal."""

    checks: tuple[Check, ...]

    @property
    def failures(self) -> list[Check]:
        return [check for check in self.checks if check.verdict == "failed"]

    @property
    def passes(self) -> list[Check]:
        return [check for check in self.checks if check.verdict != "failed"]

    def strictly(self) -> "Score":
        """With an answer that may or may not be right counted as wrong."""
        doubted = (
            replace(c, verdict="failed")
            if c.verdict == "undecided" and isinstance(c.test, Case)
            else c
            for c in self.checks
        )
        return Score(tuple(doubted))


def _is_loaded() -> bool:
    return os.getloadavg()[0] > _BUSY * (os.cpu_count() or 1)


class Trials:
    def __init__(self, task: Task, callee: Callee, seconds: float) -> None:
        self.goals: list[Test] = list(task.tests)
        """The user's tests, then generated inputs that have shown up some variant."""
        self.spent = 0.0
        self._callee, self._prefilter = callee, callee.prefilter()
        self._seconds = seconds - _CONFIRMING
        allowed = self._seconds * (_PATIENCE if _is_loaded() else 1)
        self._search = SearchBudget(time.monotonic() + allowed)
        self._slowest: float | None = None
        self._usual = _LEAST_CPU / 2
        expected = [test.expected for test in task.tests if isinstance(test, Case)]
        self._counts = len(expected) > 1 and all(type(value) is int for value in expected)
        self._standalone = bool(task.spec.signature and task.spec.signature.kind == "program")

    def close(self) -> None:
        self._search.spare.close()

    @property
    def left(self) -> float:
        return min(self._seconds - self.spent, self._search.deadline - time.monotonic())

    @property
    def cpu(self) -> float:
        """What a variant may take on one test: a few times what the program has needed."""
        if self._slowest is None:
            return 1.5 * _LEAST_CPU
        return max(_LEAST_CPU, 3 * self._slowest)

    def affordable(self, code: str, test: Test) -> int:
        """How many variants fit into a small part of what is left."""
        return max(1, int(min(self.left / 2, 0.15) / (self._price(code, test) + self._usual)))

    @contextmanager
    def thinking(self) -> Iterator[None]:
        """Charge for work that is done in this process."""
        start = time.thread_time()
        try:
            yield
        finally:
            self.spent += time.thread_time() - start

    async def screen(self, codes: Sequence[str], test: Test) -> list[Check]:
        cpu = 25 * self.cpu if isinstance(test, Script) else self.cpu
        if isinstance(test, Case) and self._slowest is not None and not self._standalone:
            cpu = max(_LEAST_SCREENING, 3 * self._slowest)
        checks = await self._prefilter.screen(codes, test, cpu=cpu, search=self._search)
        self.spent += _EXCHANGE + sum(self._price(code, test) for code in codes)
        used = sum(check.outcome.cpu for check in checks)
        self.spent += used
        self._usual = (8 * self._usual + used) / (8 + len(checks))
        if isinstance(test, Case) and test.expected is ANY_ANSWER:
            return [await self.judge(test, check.outcome) for check in checks]
        return checks

    async def standing(self, code: str) -> Score:
        """Every goal, with coverage. Goals after one that ran out of time are left out."""
        cases = [goal for goal in self.goals if isinstance(goal, Case)]
        cpu = _FIRST_CPU if self._slowest is None and self.spent < _FIRST_CPU else 3 * self.cpu
        outcomes = await self.run(code, [case.args for case in cases], cpu / 3)
        checks = [await self.judge(c, o) for c, o in zip(cases, outcomes, strict=False)]
        scripts = [goal for goal in self.goals if isinstance(goal, Script)]
        for script in scripts:
            if checks and checks[-1].outcome.ending == "time-limit":
                break
            checks += await self.screen([code], script)
        times = [check.outcome.cpu for check in checks if check.outcome.returned]
        if times and self._slowest is None:
            self._slowest = max(times) / 3
        return Score(tuple(checks))

    async def run(self, code: str, inputs: Sequence[Args], cpu: float) -> list[Behaviour]:
        outcomes = await self._prefilter.run(code, inputs, cpu=cpu, search=self._search)
        each = _JOB if self._standalone else _CALL
        self.spent += _EXCHANGE + sum(each + outcome.cpu for outcome in outcomes)
        return outcomes

    async def judge(self, case: Case, outcome: Behaviour) -> Check:
        if outcome.returned and case.expected is ANY_ANSWER:
            return Check(case, outcome, "failed" if self._is_absurd(outcome.value) else "passed")
        return await check_case(case, outcome, self._callee)

    def _is_absurd(self, value: Value) -> bool:
        """Infinity or a list, say, where every test expects a whole number."""
        endless = isinstance(value, float) and not math.isfinite(value)
        return self._counts and (endless or isinstance(value, list | tuple | set | dict))

    def _price(self, code: str, test: Test) -> float:
        jobs = 2 if isinstance(test, Script) else self._standalone
        return jobs * _JOB + _CALL + _CHARACTER * len(code)
