"""Cut a fix down to the changes that execution shows to matter."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from falsework.core.attempt import Suggestions
from falsework.core.behaviour import Behaviour
from falsework.core.task import Program, Task
from falsework.core.values import Args
from falsework.languages import language_named
from falsework.text.diff import changed_lines
from falsework.text.hunks import Hunk, pieces
from falsework.verify.cosmetics import is_rewrite, restore_layout, restore_names
from falsework.workspace.protocol import Checker

_MOST_TRIALS = 40
_FIRST_BATCH = 30
_CPU, _LEAST_CPU = 0.5, 0.2
_TOP_LEVEL = re.compile(r"(?!(?:import|from|def|class)\b)\w")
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
    usual = [*decisive, *inputs.usual]
    quickly = await _Behaviour.of(task, fixed, checker, usual[:_FIRST_BATCH], usual[_FIRST_BATCH:])
    # Inputs that cannot tell the fix from the original cannot tell which of its changes matter.
    telling = bool(inputs.usual) and not await quickly.kept_by(task.code)
    small = await _reduce(task, (renamed, plain), quickly, hunks_too=telling)
    if small in (fixed, plain):
        return small
    # Large inputs are dear, so each step is tried on them only if the result fails them.
    at_size = await _Behaviour.of(task, fixed, checker, await asyncio.to_thread(inputs.large))
    if await at_size.kept_by(small):
        return small
    fully = replace(quickly, batches=[*quickly.batches, *at_size.batches])
    return await _reduce(task, (renamed, plain), fully, hunks_too=telling)


async def _reduce(
    task: Task, restored: Sequence[str], behaviour: "_Behaviour", *, hunks_too: bool
) -> str:
    for code in restored:
        if await behaviour.kept_by(code):
            return await _undo_hunks(task, code, behaviour) if hunks_too else code
    return behaviour.fixed


@dataclass(frozen=True)
class _Behaviour:
    """What the unminimised fix does, which every smaller one must do too."""

    task: Task
    fixed: str
    checker: Checker
    batches: Sequence[Sequence[tuple[Args, Behaviour]]]
    """The cheapest first, since most trials fail at once."""

    @classmethod
    async def of(
        cls, task: Task, fixed: str, checker: Checker, *groups: Sequence[Args]
    ) -> "_Behaviour":
        batches = []
        for batch in groups:
            outcomes = await checker.run(Program(fixed, task.language), batch, cpu=_CPU)
            pairs = zip(batch, outcomes, strict=False)
            batches.append([pair for pair in pairs if pair[1].ending in ("returned", "raised")])
        return cls(task, fixed, checker, [batch for batch in batches if batch])

    async def kept_by(self, code: str) -> bool:
        for batch in self.batches:
            outcomes = await self._run(code, batch, cover=False)
            if len(outcomes) < len(batch):
                return False
            for (args, expected), actual in zip(batch, outcomes, strict=True):
                if not await self._same(args, expected, actual):
                    return False
        return await _tests_alike(self.task, self.fixed, code, self.checker)

    async def executes(self, code: str, span: range) -> bool:
        """Whether the tests and inputs execute every working line of the span."""
        waiting = _working_lines(self.task, code, span)
        entry, lines = self.task.spec.signature, code.split("\n")
        script = entry is not None and entry.kind == "program"
        if not script and any(_TOP_LEVEL.match(lines[number - 1]) for number in waiting):
            return False  # calling a function shows nothing of the file's own demonstration
        if waiting:
            report = await self.checker.test(Program(code, self.task.language), cover=True)
            waiting -= {line for check in report.checks for line in check.outcome.lines}
        for batch in self.batches[:2]:
            if waiting:
                outcomes = await self._run(code, batch, cover=True)
                waiting -= {line for outcome in outcomes for line in outcome.lines}
        return not waiting

    async def _run(
        self, code: str, batch: Sequence[tuple[Args, Behaviour]], *, cover: bool
    ) -> list[Behaviour]:
        times = [outcome.cpu for _, outcome in batch]
        return await self.checker.run(
            Program(code, self.task.language),
            [args for args, _ in batch],
            cpu=max(_LEAST_CPU, 3 * max(times), sum(times) / 3),  # nor may it be much slower
            cover=cover,
            max_timeouts=1,
        )

    async def _same(self, args: Args, expected: Behaviour, actual: Behaviour) -> bool:
        if not (expected.returned and actual.returned):
            return (expected.ending, expected.error) == (actual.ending, actual.error)
        return await self.checker.match(args, expected.value, actual.value) == "same"


async def _tests_alike(task: Task, fixed: str, trial: str, checker: Checker) -> bool:
    wanted, got = [await checker.test(Program(code, task.language)) for code in (fixed, trial)]
    return got.diagnostic is None and (
        [check.verdict for check in got.checks] == [check.verdict for check in wanted.checks]
    )


async def _undo_hunks(task: Task, code: str, behaviour: _Behaviour) -> str:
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
            tried.add(trial)
            if (
                await behaviour.kept_by(trial)
                and await behaviour.executes(code, piece.new)
                and await behaviour.executes(trial, _restored(piece))
            ):
                code = trial
                break
        else:
            break
    return restore_layout(task.code, code, language)


def _restored(piece: Hunk) -> range:
    return range(piece.new.start, piece.new.start + len(piece.old))


def _working_lines(task: Task, code: str, span: range) -> set[int]:
    words: dict[int, str] = {}
    for token in language_named(task.language).tokens(code):
        if token.line - 1 in span and token.text.strip():
            words[token.line] = f"{words.get(token.line, '')} {token.text}".strip()
    return {line for line, text in words.items() if not _NO_WORK.fullmatch(text)}
