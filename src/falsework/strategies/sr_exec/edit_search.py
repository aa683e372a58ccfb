"""The Analytic Stream of a small model: draw short edits, and let execution choose among them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from falsework.core.attempt import Attempt
from falsework.core.patch import Patch
from falsework.core.task import Case
from falsework.events import Finished, Started, emit
from falsework.models import CHARACTERS_A_TOKEN, Model, Request
from falsework.quickfix import repair
from falsework.quickfix.names import is_about_a_name
from falsework.strategies import ask
from falsework.strategies.candidates import Candidates, Trial
from falsework.strategies.line_edits import OPENING, LineEdit, Listing, edit_grammar, read_edits
from falsework.strategies.prompts import prompt
from falsework.strategies.sr_exec.analytic import analyse, read_repair
from falsework.strategies.sr_exec.borrowed_edits import borrowed_edits
from falsework.text.diff import changed_lines
from falsework.text.fences import fenced

_DRAWS = 4
"""On a CPU, four at once take twice the time of one, and more gain little."""
_TEMPERATURE = 1.0
_SPARE_TOKENS = 24
_MOST_VERSIONS = 4
_MOST_COMBINED = 6
_TRIES_A_LINE = 3
_MOST_SUSPECTS = 3
_NEAR_DIAGNOSTIC = 2
_QUICK_SECONDS = 1.0
_INDENTATION = re.compile(r"IndentationError|TabError|' outside ")


class _Progress(NamedTuple):
    """How far a version comes, the weightiest first."""

    passes: bool
    fails_no_test: bool
    compiles: bool
    tests_passed: int
    knows_its_names: bool
    answers: int


class EditSearch:
    """Climbs from the version that comes furthest, until one passes."""

    _best: Trial

    def __init__(self, candidates: Candidates, model: Model) -> None:
        self._candidates, self._model = candidates, model
        self._task, self._workspace = candidates.task, candidates.workspace
        self._callee = self._workspace.callee(self._task.focus)
        self._tried: dict[Patch, Attempt] = {}
        self._edits: list[LineEdit] = []
        """All that the model has proposed, in order."""

    async def run(self, start: Attempt, patience: int) -> None:
        """Ask for a version's likeliest edit, and then for several others at once.

        It ends once `patience` requests have brought it no further. A later run goes on from there.
        """
        known = [await self._candidates.trial(each) for each in (start, *self._tried.values())]
        self._best = max(known, key=_progress)
        self._tried.setdefault(start.patch, start)
        if self._best.attempt.by_small_model:
            await self._build_on([self._best], self._best.attempt.patch)
        await self._borrow()
        asked: Counter[Patch] = Counter()
        while patience and not self._best.passes and len(asked) < _MOST_VERSIONS:
            base, step = self._best.attempt.patch, "I3" if asked or len(known) > 1 else "A1"
            if self._needs_whole_code(asked[base]):
                tried = await self._ask_for_whole_code()
            else:
                emit(Started(step, "Looking for the faulty line"))
                tried = await self._ask_for_edits(step, asked[base])
            await self._build_on(tried, base)
            emit(self._finding(step, base, tried))
            if asked[base] and not tried:
                return  # it has nothing new to say
            asked[base] += 1
            patience -= self._best.attempt.patch == base

    async def _borrow(self) -> None:
        for reference in (each.program for each in self._candidates.references):
            if not self._best.passes and reference.language == self._task.language == "python":
                emit(Started("I3", "Trying the reference's expressions in your code"))
                base = self._best.attempt.patch
                edits = borrowed_edits(self._callee.program(base).code, reference.code)
                emit(self._finding("I3", base, await self._try(self._patches(edits))))

    def _needs_whole_code(self, asked_before: int) -> bool:
        """One line cannot mend the indentation of a block, or brackets that span several."""
        diagnostic = self._best.report.diagnostic
        is_indentation = diagnostic and _INDENTATION.search(diagnostic.message)
        return diagnostic is not None and asked_before == (0 if is_indentation else 1)

    async def _ask_for_edits(self, step: str, asked_before: int) -> list[Trial]:
        base = self._best.attempt.patch
        listing = self._listing(base)
        if not listing.lines():
            return []
        request = await self._request(step, listing)
        if asked_before:
            request = replace(request, draws=_DRAWS, temperature=_TEMPERATURE, seed=asked_before)
        reply = await self._model.answer(request)
        if not reply.text.startswith(OPENING):  # a model of the user's may ignore the grammar
            whole = read_repair(reply, self._task, self._model, self._workspace, base)
            return await self._try([whole.patch] if whole else [], guessed=False)
        edits = read_edits(reply.text)
        self._edits += edits
        tried = await self._try(self._patches(edits))
        if not self._best.report.clean:
            pairs = combinations(list(dict.fromkeys(self._edits))[-_MOST_COMBINED:], 2)
            await self._try(self._patch(listing.combined(pair)) for pair in pairs)
        return tried

    async def _ask_for_whole_code(self) -> list[Trial]:
        fix = await analyse(self._task, self._model, self._workspace, self._best.attempt.patch)
        return await self._try([fix.patch] if fix else [], guessed=False)

    async def _build_on(self, tried: Sequence[Trial], base: Patch) -> None:
        """Try quick repairs on the best of these, and the earlier edits on a new best version."""
        nearly = max(tried, key=_progress, default=None)
        harmless = nearly and _progress(nearly) >= _progress(self._best)
        if nearly and harmless and self._task.quick_repairs and not self._best.passes:
            guide = next((each.program for each in self._candidates.references), None)
            task, start = replace(self._task, reference=guide), nearly.attempt.patch
            repairs = await repair(task, self._workspace, seconds=_QUICK_SECONDS, start=start)
            await self._try(fix.patch for fix in (*repairs.fixes[:1], repairs.partial) if fix)
        while not self._best.passes and self._best.attempt.patch != base:
            base = self._best.attempt.patch
            await self._try(self._patches(self._edits))

    async def _try(self, patches: Iterable[Patch], *, guessed: bool = True) -> list[Trial]:
        """Run the new ones, the smallest first, and move on to one that comes further."""
        candidates, tried = self._candidates, []
        for patch in sorted(dict.fromkeys(patches), key=self._size):
            if not patch or patch in self._tried:
                continue
            attempt = Attempt(patch, "candidate", by_small_model=True, guessed=guessed)
            self._tried[patch] = attempt
            tried.append(trial := await candidates.trial(attempt))
            if trial.report.clean:
                await candidates.add_candidate(attempt)
            if _progress(trial) > _progress(self._best) or _gets_past(trial, self._best):
                self._best = trial
        return tried

    def _patches(self, edits: Iterable[LineEdit]) -> list[Patch]:
        listing = self._listing(self._best.attempt.patch)
        return [self._patch(code) for edit in edits for code in listing.readings(edit)]

    def _patch(self, code: str) -> Patch:
        return self._best.attempt.patch.with_file(self._task.name, code, original=self._task.code)

    def _size(self, patch: Patch) -> int:
        return changed_lines(self._task.code, self._callee.program(patch).code)

    def _listing(self, base: Patch) -> Listing:
        excerpt = ask.excerpt_of(self._task, self._workspace, base, brief=True)
        return Listing.of(self._callee.program(base).code, excerpt)

    async def _request(self, step: str, listing: Listing) -> Request:
        task, best = self._task, self._best
        failure = await ask.failure_of(task, self._workspace, best.attempt.patch)
        if best.report.clean and best.failure:
            failure = replace(best.failure, line=None).describe()
        if suspects := await self._suspects(listing):
            failure += "\nOnly failing tests run these lines:\n" + "\n".join(suspects)
        text = prompt(
            "line_edits",
            problem=ask.problem_of(task.spec, brief=True),
            code=fenced(listing.text, task.language),
            failure=failure,
        )
        line = best.report.diagnostic.line if best.report.diagnostic else None
        near = listing.lines(range(line - _NEAR_DIAGNOSTIC, line + 1)) if line else []
        blamed = Counter(edit.old for edit in self._edits)
        unspent = [each for each in listing.lines() if blamed[each] < _TRIES_A_LINE]
        return replace(
            ask.request(step, task.language, text),
            prefill=OPENING,
            grammar=edit_grammar(near or unspent or listing.lines()),
            expected_tokens=_SPARE_TOKENS
            + 2 * max(map(len, listing.lines())) // CHARACTERS_A_TOKEN,
        )

    async def _suspects(self, listing: Listing) -> list[str]:
        """Return the lines that wrong answers ran and right ones did not, if they are few."""
        checks = self._best.report.checks
        cases = [c.test.args for c in checks if isinstance(c.test, Case) and c.outcome.returned]
        if len(cases) < len(checks) or not self._best.report.passed:
            return []
        runs = await self._callee.call(self._best.attempt.patch, cases, cover=True)
        ran: dict[bool, set[int]] = {True: set(), False: set()}
        for check, run in zip(checks, runs, strict=False):
            ran[check.verdict == "failed"] |= run.lines
        lines = listing.lines(ran[True] - ran[False])
        return lines if len(lines) <= _MOST_SUSPECTS else []

    def _finding(self, step: str, base: Patch, tried: Sequence[Trial]) -> Finished:
        best, count = self._best, f"Tried {len(tried)} edit{'s' * (len(tried) != 1)}"
        if best.attempt.patch == base:
            return Finished(step, f"{count}, and came no further")
        outcome = "the tests pass" if best.report.clean else "came further"
        output = ask.output_of(best.attempt.patch, self._task, self._workspace)
        return Finished(step, f"{count}, and {outcome}", output)


def _progress(trial: Trial) -> _Progress:
    report = trial.report
    return _Progress(
        passes=trial.passes,
        fails_no_test=report.clean,
        compiles=report.diagnostic is None,
        tests_passed=report.passed,
        knows_its_names=not any(is_about_a_name(c.outcome.error) for c in report.failures),
        answers=sum(check.outcome.returned for check in report.checks),
    )


def _gets_past(trial: Trial, best: Trial) -> bool:
    """Return whether a syntax error or a missing name has given way to a failure elsewhere."""
    new, old = trial.failure, best.failure
    if not (new and old and new.line and old.line) or _progress(trial) != _progress(best):
        return False
    if old.kind == "syntax-error":
        return new.line > old.line + _NEAR_DIAGNOSTIC
    return is_about_a_name(old.error) and new.error != old.error and new.line > old.line
