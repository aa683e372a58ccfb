"""Cut a fix down to the changes that execution shows to matter."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from falsework.attempt import Suggestions
from falsework.checking.protocol import Checker
from falsework.languages import language_named
from falsework.outcome import Outcome
from falsework.patch.cosmetics import is_rewrite, restore_layout, restore_names
from falsework.patch.diff import changed_lines
from falsework.patch.hunks import Hunk, pieces
from falsework.task import Program, Task
from falsework.values import Args

_MOST_TRIALS = 40
_CPU = 1.0
_NO_WORK = re.compile(r"(else|try|finally|do|global .*|nonlocal .*)?[\s:;,{}()\[\]]*")
"""A line that never shows as executed."""


async def minimise(
    task: Task,
    fixed: str,
    checker: Checker,
    suggestions: Suggestions = Suggestions(),
    decisive: Sequence[Args] = (),
) -> str:
    """The fix without its needless changes. `decisive` are inputs known to tell programs apart."""
    language = language_named(task.language)
    if fixed == task.code or is_rewrite(task.code, fixed, language):
        return fixed
    plain = restore_layout(task.code, fixed, language)
    renamed = restore_layout(task.code, restore_names(task.code, fixed, language), language)
    if renamed == plain and changed_lines(task.code, plain) <= 1:
        return plain if await _tests_alike(task, fixed, plain, checker) else fixed

    inputs = await checker.inputs(suggestions)
    behaviour = await _Behaviour.of(task, fixed, [*decisive, *inputs.usual], checker)
    behaviour = replace(behaviour, large=inputs.large())
    for code in (renamed, plain):
        if (covered := await behaviour.kept_by(code)) is not None:
            return await _undo_hunks(task, code, covered, behaviour) if inputs.usual else code
    return fixed


@dataclass(frozen=True)
class _Behaviour:
    """What the unminimised fix does, which every smaller one must do too."""

    task: Task
    fixed: str
    checker: Checker
    inputs: Sequence[Args]
    large: Sequence[Args] = ()

    @classmethod
    async def of(
        cls, task: Task, fixed: str, inputs: Sequence[Args], checker: Checker
    ) -> "_Behaviour":
        outcomes = await checker.run(Program(fixed, task.language), inputs, cpu=_CPU)
        timely = [a for a, o in zip(inputs, outcomes, strict=False) if o.ending != "time-limit"]
        return cls(task, fixed, checker, timely)

    async def kept_by(self, code: str) -> set[int] | None:
        """The lines of `code` that were executed, or None if it does anything else."""
        if not await _tests_alike(self.task, self.fixed, code, self.checker):
            return None
        fixed, trial = (Program(text, self.task.language) for text in (self.fixed, code))
        for inputs in (self.inputs, self.large):
            wanted = await self.checker.run(fixed, inputs, cpu=_CPU)
            timely = [pair for pair in zip(inputs, wanted, strict=False) if pair[1].cpu < _CPU / 2]
            got = await self.checker.run(trial, [a for a, _ in timely], cpu=2 * _CPU, patience=1)
            if len(got) < len(timely):
                return None
            for (args, expected), actual in zip(timely, got, strict=True):
                if expected.ending != "time-limit" and not await self._same(args, expected, actual):
                    return None
        traced = await self.checker.run(trial, self.inputs, cpu=2 * _CPU, cover=True)
        tested = (check.outcome for check in (await self.checker.test(trial, cover=True)).checks)
        return {line for outcome in (*traced, *tested) for line in outcome.lines}

    async def _same(self, args: Args, expected: Outcome, actual: Outcome) -> bool:
        if not (expected.returned and actual.returned):
            return (expected.ending, expected.error) == (actual.ending, actual.error)
        return await self.checker.match(args, expected.value, actual.value) == "same"


async def _tests_alike(task: Task, fixed: str, trial: str, checker: Checker) -> bool:
    wanted, got = [await checker.test(Program(code, task.language)) for code in (fixed, trial)]
    return got.diagnostic is None and (
        [check.verdict for check in got.checks] == [check.verdict for check in wanted.checks]
    )


async def _undo_hunks(task: Task, code: str, covered: set[int], behaviour: _Behaviour) -> str:
    language = language_named(task.language)
    original = task.code.split("\n")
    tried = {task.code}
    while len(tried) <= _MOST_TRIALS:
        lines = code.split("\n")
        for piece in pieces(original, lines):
            trial = "\n".join(piece.undone(original, lines))
            if trial in tried or len(tried) > _MOST_TRIALS or language.diagnose(trial):
                continue
            if changed_lines(task.code, trial) >= changed_lines(task.code, code):
                continue
            if not _executed(task, code, piece.new, covered):
                continue
            tried.add(trial)
            trial_covered = await behaviour.kept_by(trial)
            if trial_covered and _executed(task, trial, _restored(piece), trial_covered):
                code, covered = trial, trial_covered
                break
        else:
            break
    return restore_layout(task.code, code, language)


def _restored(piece: Hunk) -> range:
    return range(piece.new.start, piece.new.start + len(piece.old))


def _executed(task: Task, code: str, span: range, covered: set[int]) -> bool:
    words: dict[int, str] = {}
    for token in language_named(task.language).tokens(code):
        if token.line - 1 in span and token.text.strip():
            words[token.line] = f"{words.get(token.line, '')} {token.text}".strip()
    return all(line in covered or _NO_WORK.fullmatch(text) for line, text in words.items())
