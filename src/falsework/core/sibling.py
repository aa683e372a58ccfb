"""A test that was written without sight of a project's code, as a second opinion on a fix."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Sibling:
    """One such test, run on the original and on the fix."""

    name: str
    source: str
    passed_before: bool
    passes: bool
    error: str = ""
    """How it fails with the fix."""

    @property
    def confirms(self) -> bool:
        return self.passes and not self.passed_before
