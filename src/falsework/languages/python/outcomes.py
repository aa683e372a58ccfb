"""Read a job's report into a `Behaviour`. Nothing that the job sent is trusted."""

import math
from dataclasses import dataclass, replace
from typing import Any, TypeVar, get_args

from falsework.core.behaviour import Behaviour, Block, Diagnostic, Ending
from falsework.core.values import Opaque
from falsework.guest import wire
from falsework.languages.jobs import GARBLED, LIMITS

T = TypeVar("T")

_LONGEST_ERROR = 1000
_ENDINGS = frozenset(get_args(Ending))
_UNEXPLAINED = {"time-limit": LIMITS["cpu"][1], "memory-limit": LIMITS["memory"][1]}


@dataclass(frozen=True)
class Drained(Behaviour):
    """A call whose result is no list, such as a generator, and whose `value` lists its items."""

    type: str = ""


@dataclass(frozen=True)
class Reduced(Behaviour):
    """A call whose result is of a class such as `Counter`, and whose `value` is the plain data."""

    shown: str = ""
    """The result's `repr`, which is what doctest compares."""


def from_frame(frame: bytes) -> Behaviour:
    """Return the behaviour in a report, or `GARBLED` if it is not well formed."""
    try:
        return _outcome(_checked(wire.loads(frame, Opaque), dict))
    except (ValueError, TypeError):
        return GARBLED


def from_program(frame: bytes, stdout: bytes) -> Behaviour:
    """Return the behaviour of a whole program, whose value is its output without the prompts."""
    try:
        report = _checked(wire.loads(frame, Opaque), dict)
        outcome = _outcome(report)
        answer, position = [], 0
        for start, end in report.get("prompts", ()):
            answer.append(stdout[position:start])
            position = end
        answer.append(stdout[position:])
    except (ValueError, TypeError):
        return GARBLED
    if not outcome.returned:
        return outcome
    printed = stdout.decode("utf-8", "replace") if position else ""
    return replace(outcome, value=b"".join(answer).decode("utf-8", "replace"), printed=printed)


def diagnostic(frame: bytes) -> Diagnostic | None:
    """Return the answer to a request to compile. No foreign code ran, so it is trusted."""
    report = wire.loads(frame, Opaque)
    if report["ending"] == "returned":
        return None
    return Diagnostic(report["error"], report["line"], report["column"])


def _outcome(report: dict[str, Any]) -> Behaviour:
    ending: Any = report.get("ending")
    cpu = _checked(report.get("cpu", 0.0), float)
    if ending not in _ENDINGS or not 0 <= cpu < math.inf:
        return GARBLED
    arguments, line = report.get("arguments"), report.get("line")
    error = _checked(report.get("error") or _UNEXPLAINED.get(ending, ""), str)
    outcome = Behaviour(
        ending,
        value=report.get("value"),
        arguments=None if arguments is None else tuple(_checked(arguments, list)),
        error=_printable(error[:_LONGEST_ERROR]),
        line=None if line is None else _line(line),
        cpu=cpu,
        lines=frozenset(map(_line, report.get("lines", ()))),
        trace=tuple(_block(*block) for block in report.get("trace", ())),
        calls=tuple((tuple(args), value) for args, value in report.get("calls", ())),
        printed=_checked(report.get("printed", ""), str),
        receiver=_checked(report["receiver"], dict) if "receiver" in report else None,
        files=tuple(_file(*file) for file in report.get("files", ())),
    )
    if "drained" in report:
        return Drained(**vars(outcome), type=_printable(report["drained"])[:_LONGEST_ERROR])
    if "shown" in report:
        return Reduced(**vars(outcome), shown=_checked(report["shown"], str))
    return outcome


def _file(name: object, text: object) -> tuple[str, str]:
    return _printable(name), _checked(text, str)


def _block(first: object, last: object, variables: Any) -> Block:
    pairs = tuple((_printable(name), _printable(text)) for name, text in variables)
    return Block(_line(first), _line(last), pairs)


def _line(value: object) -> int:
    return min(max(_checked(value, int), 0), 1 << 31)


def _printable(value: object) -> str:
    text = _checked(value, str)
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def _checked(value: object, kind: type[T]) -> T:
    if type(value) is not kind:
        raise TypeError(f"{kind.__name__} expected")
    return value
