"""Put a failure into the form in which it is reported."""

from dataclasses import replace

from falsework.core.behaviour import Behaviour
from falsework.core.result import Counterexample
from falsework.core.signature import Signature
from falsework.core.task import Case
from falsework.core.values import Args, Value, show
from falsework.workspace.protocol import Check, Report


def first_failure(
    report: Report, entry: Signature | None, earlier: tuple[Args, ...] = ()
) -> Counterexample | None:
    """Why the program does not compile, or the shortest test that it fails."""
    if report.diagnostic:
        problem = report.diagnostic
        return Counterexample(
            "syntax-error", error=problem.message, line=problem.line, path=problem.path
        )
    if not report.failures:
        return None
    found = from_check(plainest_failure(report), entry)
    if earlier and found.args is not None:
        return replace(found, earlier=earlier, call=show_call(entry, found.args, earlier))
    return found


def plainest_failure(report: Report) -> Check:
    # Tests after one that ran out of time were not run at all.
    ran = []
    for check in report.failures:
        ran.append(check)
        if check.outcome.ending in ("time-limit", "memory-limit"):
            break
    return min(ran, key=lambda c: len(show(c.test.args)) if isinstance(c.test, Case) else 1000)


def from_check(check: Check, entry: Signature | None) -> Counterexample:
    test, outcome = check.test, check.outcome
    name = test.name or "a test"
    if isinstance(test, Case):
        return from_outcome(entry, test.args, outcome, test.expected, name)
    return Counterexample(
        "failed-test", name, error=outcome.error, line=outcome.line, path=outcome.path
    )


def from_outcome(
    entry: Signature | None,
    args: Args,
    outcome: Behaviour,
    expected: Value = None,
    source: str = "",
) -> Counterexample:
    call = show_call(entry, args)
    if outcome.returned:
        return Counterexample("wrong-answer", source, call, args, expected, outcome.value)
    return Counterexample(
        "too-slow" if outcome.ending == "time-limit" else "error",
        source,
        call,
        args,
        expected,
        error="it ran out of time, and may never end"
        if outcome.ending == "time-limit"
        else outcome.error or outcome.ending,
        line=outcome.line,
        path=outcome.path,
    )


def show_call(entry: Signature | None, args: Args, earlier: tuple[Args, ...] = ()) -> str:
    """Return a call as one would write it, after the calls that must come first."""
    if earlier:
        first = show_call(entry, earlier[0]) if len(earlier) == 1 else f"{len(earlier)} other calls"
        return f"After {first}, {show_call(entry, args)}"
    if entry is None or entry.kind == "program":
        return f"The input {', '.join(map(show, args))}"
    if entry.kind == "design":
        return f"Calling {show(args[0])} with {show(args[1])}"
    named = (f"{p.name}={show(value)}" for p, value in zip(entry.parameters, args, strict=False))
    return f"{entry.name}({', '.join(named)})"
