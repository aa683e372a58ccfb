"""What a description says about valid inputs, as data."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Constraints:
    unread: tuple[str, ...] = ()
    """Stated conditions that were not understood, so generated inputs may break them."""
