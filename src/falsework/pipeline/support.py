"""Gather what inputs beyond the tests show of a program that fails no test."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from falsework.core.attempt import Reference
from falsework.core.patch import ORIGINAL, Patch
from falsework.core.result import Checked
from falsework.core.values import Args, Value, show
from falsework.pipeline.verdict import Support
from falsework.verify.compare import compare
from falsework.verify.comparison import Comparison, Policy
from falsework.verify.convict import Examiner

_SIFTING = Policy(shrink=False, old_cpu=0.1, least_cpu=0.1)


async def support_of(
    examiner: Examiner, patch: Patch, draft: Patch, references: Mapping[Patch, Reference]
) -> Support:
    """Compare a version with each reference, or with none, hunt for a crash.

    `draft` is the version before it was minimised, which may show that it copies a reference.
    """
    if not references:
        support = await _measured(examiner, patch, await examiner.survey(patch))
        return replace(support, dispute=await examiner.crash(patch))
    comparisons = {each: await examiner.against(patch, each) for each in references}
    independent = [
        comparison
        for stand_in, comparison in comparisons.items()
        if references[stand_in].blind
        and all(examiner.distinct(v, stand_in) for v in {patch, draft})
    ]
    best = max(independent or comparisons.values(), key=lambda c: (c.conclusive, len(c.agreed)))
    difference = next(filter(None, (c.difference for c in comparisons.values())), None)
    slow = next(filter(None, (c.slow for c in comparisons.values())), None)
    support = replace(
        await _measured(examiner, patch, best),
        comparison=best,
        independent=bool(independent),
        is_contradicted=difference is not None,
        dispute=examiner.counterexample(difference or slow, slow=difference is None),
        answers_refused=await _answers_refused(examiner, patch, best.refused),
    )
    if not independent or difference or not best.conclusive:
        return support
    return replace(
        await _with_largest(examiner, patch, support),
        bug_shows_only_in_test=bool(patch) and await _bug_shows_only_in_test(examiner, patch),
    )


async def _measured(examiner: Examiner, patch: Patch, comparison: Comparison) -> Support:
    inputs, lines = (
        await examiner.callee.inputs(examiner.suggestions),
        examiner.target_lines(patch),
    )
    ran = [pair.args for pair in comparison.agreed]
    checked = Checked(
        inputs=len(ran),
        distinct_answers=comparison.distinct_answers,
        dropped=comparison.dropped + comparison.undecided,
        unreached_lines=tuple(sorted(lines.reachable - comparison.lines)) if ran else (),
        largest_input=max(map(size_of, ran), default=0),
    )
    return Support(
        checked=checked,
        unreached_changes=tuple(sorted(lines.changed - comparison.lines)),
        lacks_largest=inputs.states_largest and not any(map(inputs.is_largest, ran)),
        untried=inputs.untried(ran) if ran and not comparison.difference else (),
    )


async def _with_largest(examiner: Examiner, patch: Patch, support: Support) -> Support:
    """Run the largest size on the version alone, where the reference was too slow for it."""
    if not support.lacks_largest or (support.comparison and support.comparison.whole):
        return replace(support, lacks_largest=False)
    pairs = await examiner.at_largest(patch)
    if not pairs or not all(pair.new.returned for pair in pairs):
        return support
    largest = max(support.checked.largest_input, *(size_of(pair.args) for pair in pairs))
    checked = replace(support.checked, largest_input=largest)
    return replace(support, lacks_largest=False, checked=checked)


async def _answers_refused(examiner: Examiner, patch: Patch, refused: Args | None) -> Args | None:
    """Return the input that the reference refuses, if this version answers it."""
    outcomes = await examiner.callee.call(patch, [refused]) if refused is not None else []
    return refused if any(outcome.returned for outcome in outcomes) else None


async def _bug_shows_only_in_test(examiner: Examiner, patch: Patch) -> bool:
    """Return whether a project's fix changes nothing but the failing test's own calls."""
    inputs = await examiner.callee.inputs(examiner.suggestions)
    if not inputs.failing:
        return False
    tested = {show(args, None) for args in inputs.failing}
    others = [args for args in inputs.usual if show(args, None) not in tested]
    policy = replace(_SIFTING, suggestions=examiner.suggestions, batches=[others])
    comparison = await compare(examiner.workspace, patch, ORIGINAL, examiner.task.focus, policy)
    return comparison.difference is None


def size_of(args: Sequence[Value]) -> int:
    """Return the length of an input's longest argument, or its largest integer if none has one."""
    lengths = [len(a) for a in args if isinstance(a, str | bytes | list | tuple | set | dict)]
    return max(lengths or [min(abs(a), 2**63) for a in args if isinstance(a, int)], default=0)
