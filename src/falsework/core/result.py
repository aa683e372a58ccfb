"""What `fix` and `check` report."""

from dataclasses import asdict, dataclass
from typing import Any, Literal, TypeAlias

from falsework.core.attempt import Origin
from falsework.core.usage import Usage
from falsework.core.values import Args, Value, show, to_json
from falsework.errors import FalseworkError

Status: TypeAlias = Literal[
    "fixed", "no-bug-found", "unverified", "bug-found", "not-fixed", "error"
]
Evidence: TypeAlias = Literal["cross-checked", "tested", "reproduced", "compiles"]
Aspect: TypeAlias = Literal["value", "exception", "printed", "arguments", "receiver", "files"]
Stop: TypeAlias = Literal["interrupted", "timeout", "max-cost"]

FORMAT_VERSION = 1

_VERBS: dict[Aspect, str] = {
    "printed": "prints",
    "arguments": "leaves its arguments as",
    "receiver": "leaves its object as",
    "files": "writes",
}


@dataclass(frozen=True)
class Counterexample:
    """Something on which a program fails."""

    kind: Literal["syntax-error", "wrong-answer", "error", "too-slow", "failed-test"]
    source: str = ""
    """Who says so: a test's name, `the reference`, or nobody for a crash."""
    call: str = ""
    """The input as one would write it, shortened if it is long."""
    args: Args | None = None
    expected: Value = None
    actual: Value = None
    error: str = ""
    line: int | None = None
    program: Literal["original", "result"] = "original"
    path: str = ""
    """In a project, the file that `line` is in."""
    aspect: Aspect = "value"
    """Which part of the call's behaviour `expected` and `actual` are."""
    earlier: tuple[Args, ...] = ()
    """Calls that must come first, where the fault is in state that is kept between calls."""
    caveat: str = ""
    """Why it may prove nothing. It is among the result's doubts too."""

    def describe(self) -> str:
        """One sentence, for a person or a model."""
        file = f" of {self.path}" if self.path else ""
        where = f" at line {self.line}{file}" if self.line else ""
        expected = f"it to raise {self.expected}" if self.aspect == "exception" else None
        wanted = (
            f"; expected {expected or show(self.expected)} ({self.source})" if self.source else ""
        )
        match self.kind:
            case "syntax-error":
                return f"It does not compile{where}: {self.error}"
            case "failed-test":
                return f"{self.source} fails{where}: {self.error}"
            case "wrong-answer":
                return f"{self.call} {_VERBS.get(self.aspect, 'gives')} {show(self.actual)}{wanted}"
            case "too-slow":
                return f"{self.call} is too slow: {self.error}"
            case "error":
                return f"{self.call} fails{where} with {self.error}{wanted}"

    def to_dict(self) -> dict[str, Any]:
        values = {
            name: to_json(getattr(self, name)) for name in ("args", "expected", "actual", "earlier")
        }
        return {**vars(self), **values}


@dataclass(frozen=True)
class Doubt:
    """Something that execution left open."""

    text: str
    counterexample: Counterexample | None = None


@dataclass(frozen=True)
class Step:
    name: str
    """`S1` to `I3`, or another stage, such as `original` or `minimise`."""
    ran: bool
    summary: str
    output: str = ""


@dataclass(frozen=True)
class ChangedFile:
    path: str
    code: str | None
    """The whole new file, or None if it is deleted."""


@dataclass(frozen=True)
class Checked:
    """The generated inputs on which the resulting program ran, beyond the user's tests."""

    inputs: int = 0
    distinct_answers: int = 0
    dropped: int = 0
    """Further inputs that counted for nothing, as when the reference had no answer."""
    unreached_lines: tuple[int, ...] = ()
    largest_input: int = 0
    """The length of the longest argument, or the largest integer where none has a length."""
    text: str = ""
    """The same in a line."""


@dataclass(frozen=True)
class Result:
    status: Status
    evidence: Evidence | None = None
    summary: str = ""
    """How far the code was checked, in one sentence."""
    origin: Origin | None = None
    rewrite: bool = False
    code: str | None = None
    """The whole resulting file. None unless the status vouches for it or offers it."""
    diff: str = ""
    cause: str = ""
    lines: tuple[int, ...] = ()
    """The place of the fault in the original."""
    counterexample: Counterexample | None = None
    doubts: tuple[Doubt, ...] = ()
    proposal: str | None = None
    """The strategy's last program, whatever became of it. Nothing vouches for it."""
    steps: tuple[Step, ...] = ()
    usage: Usage = Usage()
    seconds: float = 0.0
    stopped: Stop | None = None
    warnings: tuple[str, ...] = ()
    error: str | None = None
    exit_code: int = 0
    files: tuple[ChangedFile, ...] = ()
    """Every file that the diff changes. `code` and `lines` are of the first."""
    checked: Checked = Checked()

    @classmethod
    def failure(cls, error: FalseworkError) -> "Result":
        return cls("error", error=str(error), exit_code=error.exit_code)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        fields = {"version": FORMAT_VERSION, **vars(self)}
        del fields["seconds"]
        return fields | {
            "lines": list(self.lines),
            "counterexample": self.counterexample and self.counterexample.to_dict(),
            "doubts": [
                {"text": d.text, "counterexample": d.counterexample and d.counterexample.to_dict()}
                for d in self.doubts
            ],
            "steps": [asdict(step) for step in self.steps],
            "usage": asdict(self.usage) | {"seconds": self.seconds},
            "warnings": list(self.warnings),
            "files": [asdict(file) for file in self.files],
            "checked": to_json(asdict(self.checked)),
        }
