"""What the user points at."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Target:
    """A failure in a project. Relative paths start at `root`."""

    root: Path
    """The folder that the user is in. The project's own root is found from it."""
    pytest: str | tuple[str, ...] | None = None
    """Node ids, or the empty string for the suite's first failure."""
    traceback: Path | None = None
    command: str | None = None
    """A shell command whose exit status is the test."""
    file: Path | None = None
    """The only file in which to look for the fault."""
    function: str | None = None
    """`name`, `Class.name`, or either after `path::`."""
    python: Path | None = None
    spec: str | None = None
    """The text of a description."""
    env: tuple[str, ...] = ()
    """The names of the environment variables that the tests may see."""
    allow_read: tuple[Path, ...] = ()
    within: Path | None = None
    """A folder outside which nothing may be read, copied or changed."""
    issue: str | None = None
    """The text of a bug report, from which a failing test is to be written."""

    @property
    def said(self) -> str:
        """All that the user says in words."""
        return "\n\n".join(filter(None, (self.issue, self.spec)))

    @property
    def nodes(self) -> list[str]:
        given = [self.pytest] if isinstance(self.pytest, str) else self.pytest or ()
        return [node for node in dict.fromkeys(given) if node]
