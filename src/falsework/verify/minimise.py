"""Cut a fix down to the changes that execution shows to matter."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from falsework.core.attempt import Suggestions
from falsework.core.patch import ORIGINAL, Patch
from falsework.core.task import Task
from falsework.core.values import Args
from falsework.languages import Language, language_named
from falsework.text.diff import changed_lines
from falsework.text.hunks import Hunk, hunks, pieces
from falsework.verify.compare import compare
from falsework.verify.comparison import Comparison, Policy
from falsework.verify.convict import Examiner
from falsework.verify.cosmetics import is_rewrite, restore_layout, restore_names
from falsework.workspace.protocol import Workspace

_MOST_TRIALS = 40
_HUNTS = 2
_FIRST_BATCH = 30
_AS_FAST = Policy(exceptions=True, shrink=False, old_cpu=0.5, least_cpu=0.2, slack=3)
"""A smaller fix must raise where the fix raises, and may not be much slower."""
_TOP_LEVEL = re.compile(r"(?!(?:import|from|def|class)\b)\w")
_BLOCK_WORDS = ("else:", "finally:", "{", "}", "};")


async def minimise(
    task: Task,
    fix: Patch,
    workspace: Workspace,
    suggestions: Suggestions = Suggestions(),
    decisive: Sequence[Args] = (),
) -> Patch:
    """Return the fix without its needless changes.

    `decisive` are inputs known to tell programs apart. Where calls of the focus cannot show all
    that the fix changes, only comments and layout are restored.
    """
    language, callee = language_named(task.language), workspace.callee(task.focus)
    fixed = callee.program(fix).code
    if not fix or is_rewrite(task.code, fixed, language):
        return fix
    plain = _each_file(task, fix, workspace, restore_layout)
    renamed = _each_file(task, fix, workspace, restore_names)
    renamed = _each_file(task, renamed, workspace, restore_layout)
    one_line = renamed == plain and changed_lines(task.code, callee.program(plain).code) <= 1
    if one_line or not callee.confines(fix):
        return plain if await _tests_alike(workspace, fix, plain) else fix

    inputs = await callee.inputs(suggestions)
    usual = [*decisive, *inputs.usual]
    policy = replace(_AS_FAST, suggestions=suggestions)
    reducer = _Reducer(task, fix, workspace, policy, (usual[:_FIRST_BATCH], usual[_FIRST_BATCH:]))
    # Inputs that cannot tell the fix from the original cannot tell which of its changes matter.
    telling = bool(inputs.usual) and not await reducer.behaves_alike(ORIGINAL)
    for _ in range(_HUNTS):
        small = await reducer.reduce((renamed, plain), hunks_too=telling)
        if small in (fix, plain):
            return small
        # A hunt is dear, so each step is tried on its input only if the result fails there.
        hunt = Examiner(task, workspace, suggestions).policy(small, fix)
        hunt = replace(policy, aim=hunt.aim, in_turn=hunt.in_turn, cover=True)
        comparison = await compare(workspace, fix, small, task.focus, hunt)
        if comparison.unanimous:
            return small
        if comparison.difference is None or comparison.difference.earlier:
            break
        reducer = replace(reducer, batches=(*reducer.batches, [comparison.difference.args]))
    return await reducer.reduce((renamed, plain), hunks_too=False)


def _each_file(
    task: Task, patch: Patch, workspace: Workspace, restore: Callable[[str, str, Language], str]
) -> Patch:
    """Return the patch with `restore` applied to each file that is in the task's language."""
    language = language_named(task.language)
    for path, text in patch.files:
        original = workspace.read(ORIGINAL, path)
        if original and text and (path == task.name or path.endswith(language.suffixes)):
            patch = patch.with_file(path, restore(original, text, language), original=original)
    return patch


async def _tests_alike(workspace: Workspace, fix: Patch, trial: Patch) -> bool:
    wanted, got = await workspace.test(fix), await workspace.test(trial)
    verdicts = [[check.verdict for check in report.checks] for report in (wanted, got)]
    return got.diagnostic is None and verdicts[0] == verdicts[1]


@dataclass(frozen=True)
class _Reducer:
    """Looks for smaller versions of a fix that do all that it does."""

    task: Task
    fix: Patch
    workspace: Workspace
    policy: Policy
    batches: Sequence[Sequence[Args]]
    """The cheapest first, since most trials fail at once."""

    async def reduce(self, restored: Sequence[Patch], *, hunks_too: bool) -> Patch:
        for patch in restored:
            if await self.behaves_alike(patch):
                return await self._undo_hunks(patch) if hunks_too else patch
        return self.fix

    async def behaves_alike(self, trial: Patch) -> bool:
        comparison = await self._compare(trial, self.batches, cover=False)
        return comparison.unanimous and await _tests_alike(self.workspace, self.fix, trial)

    async def _compare(
        self, trial: Patch, batches: Sequence[Sequence[Args]], *, cover: bool
    ) -> Comparison:
        policy = replace(self.policy, batches=batches, cover=cover)
        return await compare(self.workspace, self.fix, trial, self.task.focus, policy)

    async def _undo_hunks(self, patch: Patch) -> Patch:
        task, language = self.task, language_named(self.task.language)
        original, code = task.code.split("\n"), patch.text(task.name, task.code) or ""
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
                if await self._is_idle(piece, code, trial):
                    code = trial
                    break
            else:
                break
        return self._patch(restore_layout(task.code, code, language))

    async def _is_idle(self, piece: Hunk, code: str, undone: str) -> bool:
        """Return whether both versions of a piece ran, and the program did the same with each.

        All of its hunk must have run, and the block that it opens: a branch whose body no input
        reaches has not been shown to be idle.
        """
        around = hunks(self.task.code.split("\n"), code.split("\n"))
        hunk = next((h for h in around if h.new.start <= piece.new.start <= h.new.stop), piece)
        restored = range(piece.new.start, piece.new.start + len(piece.old))
        return (
            await self.behaves_alike(self._patch(undone))
            and await self._executes(code, _with_block(hunk.new, code))
            and await self._executes(undone, _with_block(restored, undone))
        )

    async def _executes(self, code: str, span: range) -> bool:
        """Return whether the tests and inputs execute every working line of the span."""
        waiting = _working_lines(code, span, language_named(self.task.language))
        entry, lines, patch = self.task.spec.signature, code.split("\n"), self._patch(code)
        script = entry is not None and entry.kind == "program"
        if not script and any(_TOP_LEVEL.match(lines[number - 1]) for number in waiting):
            return False  # calling a function shows nothing of the file's own demonstration
        if waiting:
            waiting -= await self.workspace.executed(patch, self.task.name)
        for batch in self.batches[:2]:
            if waiting:
                waiting -= (await self._compare(patch, [batch], cover=True)).lines
        return not waiting

    def _patch(self, code: str) -> Patch:
        return ORIGINAL.with_file(self.task.name, code, original=self.task.code)


def _with_block(span: range, code: str) -> range:
    """Return a span with the first line of the block that its last line opens, if it opens one."""
    rows = code.split("\n")
    opens = (
        bool(span) and span.stop <= len(rows) and re.search(r"[:{]\s*(#.*|//.*)?$", rows[span[-1]])
    )
    return range(span.start, span.stop + 1) if opens else span


def _working_lines(code: str, span: range, language: Language) -> set[int]:
    """Return the span's lines of code, less those of a function that never show as executed."""
    functions = [each for each in language.definitions(code) if each.kind == "function"]
    in_bodies = {line for f in functions for line in range(f.first_line + 1, f.last_line + 1)}
    written = {t.line for t in language.tokens(code) if t.line - 1 in span and t.text.strip()}
    idle = {line for line in written if code.split("\n")[line - 1].strip() in _BLOCK_WORDS}
    return written - idle - (in_bodies - language.runnable_lines(code))
