"""Turn the evidence on a change into its verdict, and the verdicts into a status."""

from collections import Counter
from collections.abc import Collection, Sequence

from falsework.changes.find import Change
from falsework.changes.trial import Evidence
from falsework.core.diff_result import ChangedDefinition, Coverage, DiffResult, DiffStatus


def unchecked(change: Change, reason: str) -> ChangedDefinition:
    return ChangedDefinition(
        change.path, change.name, "unchecked", reason=reason, change=change.how
    )


def verdict_on(
    change: Change, evidence: Evidence, *, is_direct: bool, changed_callers: Collection[str]
) -> ChangedDefinition:
    """`is_direct` says that the difference, if any, comes from calling private code."""
    notes = _notes(change, evidence)
    doubt = _doubt(change, evidence)
    difference = evidence.difference
    if difference and is_direct and changed_callers:
        difference = None
        doubt = (
            "Called directly it differs, but it is private, and its callers changed with it: "
            f"{', '.join(sorted(changed_callers))}. No call from outside reached it."
        )
    elif difference and is_direct:
        notes.append("It is private, and was used directly because no public caller reached it.")
    if difference and evidence.shared_with:
        names = ", ".join(other.name for other in evidence.shared_with[:4])
        notes.append(f"This call also runs the change to {names}.")
    if not difference:
        notes.append(doubt or _agreement(evidence))
    return ChangedDefinition(
        path=change.path,
        name=change.name,
        verdict="differs" if difference else "unchecked" if doubt else "same",
        counterexample=difference,
        checked=Coverage(
            inputs=evidence.agreed,
            distinct_answers=len(evidence.answers),
            dropped=evidence.dropped,
            unreached_lines=() if difference else _unreached_lines(change, evidence),
            largest_input=evidence.longest,
        ),
        reason=" ".join([*notes, *([] if difference else _unreached(change, evidence))]),
        change=change.how,
    )


def summarised(changes: Sequence[ChangedDefinition]) -> DiffResult:
    counts = Counter(change.verdict for change in changes)
    status: DiffStatus = "no-difference-found"
    if counts["differs"] or counts["unchecked"]:
        status = "differs" if counts["differs"] else "unverified"
    parts = {
        "differs": "behaves differently" if counts["differs"] == 1 else "behave differently",
        "same": "showed no difference",
        "unchecked": "could not be compared",
    }
    told = ", ".join(f"{counts[key]} {text}" for key, text in parts.items() if counts[key])  # type: ignore[index]
    total = "1 changed definition" if len(changes) == 1 else f"{len(changes)} changed definitions"
    summary = f"{total}: {told}." if changes else "No Python definition changed."
    return DiffResult(
        status, summary, tuple(changes), exit_code=int(status != "no-difference-found")
    )


def _notes(change: Change, evidence: Evidence) -> list[str]:
    notes = []
    if change.old and change.how in ("renamed", "moved"):
        notes.append(f"It was {change.old.name} in {change.old.path}.")
    if not change.keeps_signature:
        notes.append("Its parameters changed, so only its callers were compared.")
    if evidence.noise and not evidence.unsteady:
        notes.append("Parts of its results vary from run to run, and were left out.")
    return notes


def _doubt(change: Change, evidence: Evidence) -> str:
    """Return why agreement, if there was any, does not show that the change is harmless."""
    if evidence.unsteady:
        return "Its results vary from run to run, so the versions cannot be told apart or matched."
    if private := evidence.private:
        return (
            f"It leaves {private.subject} as {private.after[:100]}, and before as "
            f"{private.before[:100]}. No call was found that shows this."
        )
    if evidence.agreed and (evidence.hit or change.definition.kind != "function"):
        return ""
    if change.definition.kind == "statements":
        return "These statements run on import or as a script, and no call depends on them visibly."
    if change.how in ("added", "removed") and not evidence.dropped:
        return f"It was {change.how}, and no call that both versions accept runs it."
    failure = f" One ended in {evidence.failure[:200]}." if evidence.failure else ""
    if evidence.dropped:
        return f"No input that ran its changed lines gave a result that can be compared.{failure}"
    return f"No input reached its changed lines.{failure}"


def _agreement(evidence: Evidence) -> str:
    if evidence.agreed == 1:
        return "1 input ran the changed lines, and both versions agreed."
    return f"{evidence.agreed:,} inputs ran the changed lines, and both versions agreed."


def _unreached_lines(change: Change, evidence: Evidence) -> tuple[int, ...]:
    """Return lines of the changed file: the new version's, unless the definition was removed."""
    side = "new" if change.new else "old"
    missed = [m for m in change.marks if m not in evidence.hit and m.side == side]
    return tuple(
        sorted({m.statement.lines.start for m in missed if m.definition.path == change.path})
    )


def _unreached(change: Change, evidence: Evidence) -> list[str]:
    missed = [mark for mark in change.marks if mark not in evidence.hit]
    places = []
    for mark in missed:
        old = "old " if mark.side == "old" else ""
        elsewhere = f" of {mark.definition.path}" if mark.definition.path != change.path else ""
        places.append(f"{old}line {mark.statement.lines.start}{elsewhere}")
    more = f" and {len(places) - 8} more" if len(places) > 8 else ""
    return [f"Not reached: {', '.join(places[:8])}{more}."] if places and evidence.agreed else []
