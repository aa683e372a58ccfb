"""Let a fork server boot while the command is still importing the rest of Falsework."""

from collections.abc import Iterator
from contextlib import contextmanager

from falsework.sandbox.sandbox import Sandbox
from falsework.sandbox.terms import Worker

PYTHON_CALLS = Worker("falsework.guest.calls.main")
"""The worker that calls Python functions, which a Python file needs first."""

_waiting: dict[bool, Sandbox] = {}
"""The sandbox that was started early and is not yet in use, by whether it is confined."""


@contextmanager
def started_early(confined: bool) -> Iterator[None]:
    """Boot and probe a sandbox in the background, for the first `open_sandbox` in this block."""
    with Sandbox(confined) as sandbox:
        sandbox.warm_up(PYTHON_CALLS)
        _waiting[confined] = sandbox
        try:
            yield
        finally:
            _waiting.clear()


def open_sandbox(confined: bool) -> Sandbox:
    """Return the sandbox that was started early, or else a new one. The caller closes it."""
    return _waiting.pop(confined, None) or Sandbox(confined)
