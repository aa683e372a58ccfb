"""What a job is told of a test, and the values by which it says that a test proved nothing."""

from typing import Literal, NamedTuple

Runner = Literal["script", "function", "unittest", "pytest", "doctest"]
"""script: run the source. function: run it, then call a test that needs nothing of pytest's."""

SKIPPED = "skipped"
NEVER_CALLED = "never-called"
MODULE = "test_solution"


class TestRequest(NamedTuple):
    """One test, in types that `marshal` can carry."""

    source: str
    runner: Runner
    function: str | None
    """The test to call. pytest runs all that it finds if there is none."""
    folder: str
    """Where the test lies among `files`."""
    files: dict[str, bytes]
    """Each conftest.py and file of data, by relative path."""
