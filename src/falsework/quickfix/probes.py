"""What a variant that passes the tests does on other inputs."""

from dataclasses import dataclass

from falsework.core.attempt import Suggestions
from falsework.core.behaviour import Behaviour
from falsework.core.task import Case, Task
from falsework.core.values import Args
from falsework.quickfix.trials import ANY_ANSWER, Trials
from falsework.workspace.protocol import Workspace

_PROBES = 48
_PROGRAM_PROBES = 12
_CPU = 0.02
_REFERENCE_CPU = 0.2
_SURE_CPU = 0.15
_DRAWING = 0.02
_SMALL = 40


@dataclass(frozen=True)
class Conduct:
    outcomes: tuple[Behaviour, ...] = ()
    """For the probes in order, until one ran out of time."""
    refutation: Case | None = None
    """A valid input on which it crashes, hangs, or differs from the reference."""
    blanks: int = 0
    """How often it gave None, where every test expects a number or a text."""

    @property
    def crashes(self) -> float:
        """The share of the probes that it did not answer."""
        failed = sum(outcome.ending == "raised" for outcome in self.outcomes) + self.blanks
        hangs = sum(outcome.ending == "time-limit" for outcome in self.outcomes[:8])
        return min(1.0, failed / max(1, len(self.outcomes)) + hangs / 2)


class Probes:
    """Generated inputs, with the reference's answers if there is one to believe."""

    def __init__(self, task: Task, workspace: Workspace, trials: Trials) -> None:
        self.cases: list[Case] = []
        self.has_reference = False
        self._task = task
        self._workspace, self._callee = workspace, workspace.callee(task.focus)
        self._trials = trials
        self._trusted: bool | None = None

    async def conduct(self, code: str) -> Conduct:
        if self._trusted is None:
            await self.prepare()
        outcomes = await self._trials.run(code, [case.args for case in self.cases], _CPU)
        for case, outcome in zip(self.cases, outcomes, strict=False):
            failed = (await self._trials.judge(case, outcome)).verdict == "failed"
            valid = self.has_reference or self._trusted
            if failed and valid and await self._convicts(code, case.args, outcome):
                return Conduct(tuple(outcomes), case)
        blanks = sum(outcome.returned and outcome.value is None for outcome in outcomes)
        return Conduct(tuple(outcomes), blanks=blanks if self._answers_always() else 0)

    def _answers_always(self) -> bool:
        expected = [test.expected for test in self._task.tests if isinstance(test, Case)]
        return bool(expected) and all(type(value) in (int, float, str) for value in expected)

    async def _convicts(self, code: str, args: Args, outcome: Behaviour) -> bool:
        """Slowness is no fault here, so only a hang on a tiny input counts."""
        if outcome.ending in ("returned", "raised"):
            return True
        if not _is_tiny(args):
            return False
        return not (await self._trials.run(code, [args], _SURE_CPU / 3))[0].returned

    async def prepare(self) -> None:
        inputs = await self._callee.inputs(Suggestions())
        self._trials.spent += _DRAWING
        self._trusted = inputs.trusted
        entry = self._task.spec.signature
        count = _PROGRAM_PROBES if entry and entry.kind == "program" else _PROBES
        given = self._task.reference
        reference = self._callee.stand_in(given) if given else None
        if reference is not None and (await self._workspace.test(reference)).clean:
            chosen = _spread(inputs.usual, 2 * count)
            answers = await self._callee.call(reference, chosen, cpu=_REFERENCE_CPU)
            pairs = zip(chosen, answers, strict=False)
            self.cases = [Case(args, answer.value) for args, answer in pairs if answer.returned]
            self.has_reference = bool(self.cases)
        self.cases = self.cases or [Case(args, ANY_ANSWER) for args in _spread(inputs.usual, count)]


def _spread(inputs: tuple[Args, ...], count: int) -> list[Args]:
    """The smallest, where corner cases lie, then a sample of the rest."""
    rest = inputs[count // 3 :]
    return [*inputs[: count // 3], *rest[:: max(1, len(rest) * 3 // (2 * count))]][:count]


def _is_tiny(value: object) -> bool:
    if isinstance(value, list | tuple):
        return len(value) <= 6 and all(map(_is_tiny, value))
    if isinstance(value, int | float):
        return abs(value) <= _SMALL
    return not isinstance(value, str) or (len(value) <= 8 and not value.strip().isdecimal())
