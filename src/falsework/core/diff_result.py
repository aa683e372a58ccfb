"""What `diff` reports."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal, TypeAlias

from falsework.core.result import Stop
from falsework.core.usage import Usage
from falsework.errors import FalseworkError

DiffStatus: TypeAlias = Literal["differs", "no-difference-found", "unverified", "error"]

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Difference:
    """A call, and what it did before and after a change."""

    call: str
    """Python source, whose last line shows the difference; or a test's node id."""
    before: str
    after: str
    source: str
    """Where the input came from, in words."""
    setup: str = ""
    """The imports and definitions that `call` needs."""
    test: str = field(default="", repr=False)
    """The body of a pytest function that passes after the change and fails before it."""
    shows_in_test: bool = field(default=False, repr=False)
    """It was found on a call just as a test makes it, which may then have been shrunk."""


@dataclass(frozen=True)
class Coverage:
    """How far the two versions were seen to agree."""

    inputs: int = 0
    """Inputs that ran changed lines, and on which the versions agreed."""
    distinct_answers: int = 0
    dropped: int = 0
    """Inputs that ran changed lines, but were invalid, too slow or not repeatable."""
    unreached_lines: tuple[int, ...] = ()
    largest_input: int = 0
    """The length of the longest list or text in an agreeing input."""


@dataclass(frozen=True)
class Intent:
    """A model's opinion of whether a difference was meant."""

    intended: bool
    why: str


@dataclass(frozen=True)
class ChangedDefinition:
    path: str
    name: str
    verdict: Literal["differs", "same", "unchecked"]
    counterexample: Difference | None = None
    checked: Coverage = Coverage()
    reason: str = ""
    change: str = "changed"
    """`changed`, `added`, `removed`, `renamed` or `moved`."""
    intent: Intent | None = None


@dataclass(frozen=True)
class DiffResult:
    status: DiffStatus
    summary: str = ""
    changes: tuple[ChangedDefinition, ...] = ()
    warnings: tuple[str, ...] = ()
    usage: Usage = Usage()
    seconds: float = 0.0
    stopped: Stop | None = None
    error: str | None = None
    exit_code: int = 0
    root: str = ""
    """The top of the repository, at which all paths start."""
    import_paths: tuple[str, ...] = ()
    """The folders from which the counterexamples' `setup` imports."""

    @classmethod
    def failure(cls, error: FalseworkError) -> "DiffResult":
        return cls("error", error=str(error), exit_code=error.exit_code)

    def to_dict(self) -> dict[str, Any]:
        """Return what `--json` prints."""
        changes = [asdict(change) for change in self.changes]
        for change in changes:
            change["checked"]["unreached_lines"] = list(change["checked"]["unreached_lines"])
            if change["counterexample"]:
                del change["counterexample"]["test"], change["counterexample"]["shows_in_test"]
        return {
            "version": FORMAT_VERSION,
            "status": self.status,
            "summary": self.summary,
            "changes": changes,
            "warnings": list(self.warnings),
            "usage": asdict(self.usage) | {"seconds": self.seconds},
            "stopped": self.stopped,
            "error": self.error,
            "exit_code": self.exit_code,
        }
