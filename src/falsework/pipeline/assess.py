"""The one place that gives an attempt its status and its evidence."""

from dataclasses import replace

from falsework.core.attempt import Attempt, Reference
from falsework.core.result import Counterexample, Doubt, Result
from falsework.core.task import Program, Task
from falsework.languages import language_named
from falsework.pipeline.evidence import caveat, weigh
from falsework.text.cause import describe_change
from falsework.text.hunks import places
from falsework.verify.compare import Differential
from falsework.verify.cosmetics import is_rewrite
from falsework.workspace.counterexamples import first_failure
from falsework.workspace.protocol import Checker, Report


async def assess(task: Task, attempt: Attempt, checker: Checker, *, fixing: bool = True) -> Result:
    """Label an attempt by running it. The result's code has `\\n` line ends, and no diff yet."""
    references = [r for r in attempt.references if (await checker.test(r.program)).clean]
    if task.reference and not any(reference.supplied for reference in attempt.references):
        references += await _supplied_reference(task, checker)
    attempt = replace(attempt, references=tuple(references))
    result = await _Trial(task, attempt, checker, fixing).result()
    return replace(
        result,
        doubts=(*result.doubts, *(Doubt(text) for text in attempt.doubts)),
        proposal=attempt.code if fixing else None,
        exit_code=0 if result.status in ("fixed", "no-bug-found") else 1,
    )


async def _supplied_reference(task: Task, checker: Checker) -> list[Reference]:
    """A strategy that executes nothing has not used it, but its fix is checked like any other."""
    program = checker.as_reference(task.reference) if task.reference else None
    usable = program is not None and (await checker.test(program)).clean
    return [Reference(program, supplied=True)] if program and usable else []


class _Trial:
    def __init__(self, task: Task, attempt: Attempt, checker: Checker, fixing: bool) -> None:
        self.task, self.attempt, self.checker, self.fixing = task, attempt, checker, fixing
        self.proposal = Program(attempt.code, task.language)
        self.differential = Differential(checker, task.spec.signature, attempt.suggestions)

    async def result(self) -> Result:
        before = await self.checker.test(self.task.program)
        after = await self.checker.test(self.proposal)
        viable = self.fixing and self.attempt.code != self.task.code and after.clean

        if failure := first_failure(before, self.task.spec.signature):
            if not viable:
                return self._unfixed(failure)
            untried = self.task.tests_unused and not after.checks
            return await self._offer(failure, proven=_mends(before, after) and not untried)
        if viable and (failure := await self._outvoted()):
            return await self._offer(failure, proven=True, generated=True)
        if failure := await self._convicted(before):
            if viable and await self._survives(failure):
                return await self._offer(failure, proven=True, generated=True)
            return self._unfixed(failure, generated=True)
        return await self._acquit(viable)

    async def _outvoted(self) -> Counterexample | None:
        """An input on which the proposal and a reference that it did not copy beat the original."""
        for reference in self.attempt.references:
            others = (reference.program, self.proposal)
            if (reference.blind or reference.supplied) and (
                found := await self.differential.dispute(self.task.program, others)
            ):
                return found
        return None

    async def _convicted(self, before: Report) -> Counterexample | None:
        original, references = self.task.program, self.attempt.references
        for reference in references:
            # In `fix`, a program that passes the user's tests outranks their reference.
            believed = reference.supplied and not (self.fixing and before.checks)
            if believed and (
                found := await self.differential.dispute(original, [reference.program])
            ):
                return found
        return await self.differential.conviction(original, [r.program for r in references])

    async def _survives(self, failure: Counterexample) -> bool:
        """Whether the proposal is free of the crash that convicts the original."""
        crashed = failure.kind == "error" and not failure.source and failure.args is not None
        if not crashed or await self.differential.crash(self.proposal):
            return False
        outcomes = await self.checker.run(self.proposal, [failure.args or ()])
        return all(outcome.returned for outcome in outcomes)

    async def _offer(
        self, failure: Counterexample | None, *, proven: bool, generated: bool = False
    ) -> Result:
        task, attempt = self.task, self.attempt
        weight = await weigh(task, attempt.code, attempt, self.differential)
        evidence, summary = weight.evidence if proven else None, weight.summary
        if not proven and task.tests_unused and not weight.report.checks:
            summary = "It compiles now, but it has no function that your examples could call."
        elif not proven:
            summary = "Nothing that could be run tells this proposal from the original."
        elif failure and failure.kind == "syntax-error":
            if evidence is None and not weight.report.checks:
                evidence, summary = "compiles", "It compiles now; there was nothing else to test."
            # A syntax error has no input to show, so an input that is still in doubt comes first.
            failure = next((d.counterexample for d in weight.doubts if d.counterexample), failure)
        rewrite = attempt.origin == "reference" or is_rewrite(
            task.code, attempt.code, language_named(task.language)
        )
        change = "" if rewrite else describe_change(task.code, attempt.code)
        return Result(
            "fixed" if proven else "unverified",
            evidence,
            summary,
            attempt.origin,
            rewrite,
            attempt.code,
            cause=attempt.cause or change or "No small fix was found, so this is a rewrite.",
            lines=_line_of(failure) if rewrite else places(task.code, attempt.code),
            counterexample=failure,
            doubts=(*weight.doubts, *self._caveats(generated)),
        )

    def _unfixed(self, failure: Counterexample, *, generated: bool = False) -> Result:
        return Result(
            "not-fixed" if self.fixing else "bug-found",
            summary="The code fails, and no fix was found." if self.fixing else "The code fails.",
            origin="original",
            lines=_line_of(failure),
            counterexample=failure,
            doubts=self._caveats(generated),
        )

    async def _acquit(self, viable: bool) -> Result:
        weight = await weigh(self.task, self.task.code, self.attempt, self.differential)
        if viable and not weight.report.checks and not weight.cross_check:
            return await self._offer(None, proven=False)
        return Result(
            "no-bug-found",
            weight.evidence,
            weight.summary,
            "original",
            code=self.task.code,
            doubts=weight.doubts,
        )

    def _caveats(self, generated: bool) -> tuple[Doubt, ...]:
        text = caveat(self.task).strip()
        return (Doubt(text),) if generated and text else ()


def _mends(before: Report, after: Report) -> bool:
    """Whether the proposal passes something that the original fails."""
    if before.diagnostic:
        return True
    passed = [check.test for check in after.checks if check.verdict == "passed"]
    return any(check.test in passed for check in before.failures)


def _line_of(failure: Counterexample | None) -> tuple[int, ...]:
    return (failure.line,) if failure and failure.line and failure.program == "original" else ()
