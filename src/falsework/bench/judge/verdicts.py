"""What the judge says of a program."""

from dataclasses import asdict, dataclass
from typing import Any, Literal, TypeAlias

from falsework.core.behaviour import Ending

Verdict: TypeAlias = Literal[
    "accepted",
    "wrong-answer",
    "runtime-error",
    "compile-error",
    "time-limit",
    "memory-limit",
    "judge-error",
]

OF_ENDING: dict[Ending, Verdict] = {
    "returned": "wrong-answer",
    "raised": "runtime-error",
    "crashed": "runtime-error",
    "output-limit": "runtime-error",
    "compile-error": "compile-error",
    "time-limit": "time-limit",
    "memory-limit": "memory-limit",
}
"""The verdict on a program that fails a test by ending so."""


@dataclass(frozen=True)
class FailedTest:
    """The first test that failed. Its values are text, cut short where they are long."""

    test: int
    """Counted from 1."""
    input: str
    expected: str
    actual: str


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    suite: str = ""
    """The version of the tests: equal versions mean equal tests."""
    failure: FailedTest | None = None
    error: str = ""
    cpu: float = 0.0

    @property
    def passed(self) -> bool | None:
        """None when the judge failed, which says nothing about the program."""
        return None if self.verdict == "judge-error" else self.verdict == "accepted"

    def as_json(self) -> dict[str, Any]:
        return {
            "passed": self.passed,
            "verdict": self.verdict,
            "suite": self.suite,
            "failure": asdict(self.failure) if self.failure else None,
            "error": self.error,
        }


def uncompiled(suite: str, message: str, line: int | None) -> Judgement:
    return Judgement("compile-error", suite, error=f"line {line}: {message}" if line else message)
