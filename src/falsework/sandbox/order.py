"""What Falsework asks of a fork server."""

import json
from dataclasses import dataclass
from typing import Self

from falsework.sandbox.terms import Limits, MemoryRule

# An order comes with these descriptors: the job's 0 to 3, its status line, and perhaps a peer.
STATUS = 4
MOST_FDS = 6


@dataclass(frozen=True)
class Order:
    """One job: `command` if there is one, else the probe if `canaries` is set, else the worker."""

    limits: Limits
    scratch: str
    cwd: str
    environment: dict[str, str]
    writable: list[str]
    readable: list[str]
    command: list[str]
    children: int
    chmod: bool
    loopback: bool
    memory_rule: MemoryRule
    stored: tuple[int, int]  # the bytes and files that were in scratch before the job
    canaries: tuple[str, int] | None

    def encode(self) -> bytes:
        return json.dumps({**vars(self), "limits": vars(self.limits)}).encode()

    @classmethod
    def decode(cls, message: bytes) -> Self:
        fields = json.loads(message)
        return cls(**{**fields, "limits": Limits(**fields["limits"])})
