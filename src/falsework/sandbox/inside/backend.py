"""What a way of confining processes must offer."""

import socket
import sys
from typing import Protocol

from falsework.sandbox.order import Order
from falsework.sandbox.terms import Layer


class Backend(Protocol):
    def layers(self, order: Order) -> list[Layer]: ...

    def prepare(self, order: Order) -> bool:
        """Do in the server what jobs can share, and return whether this job needs a broker."""

    def confine(self, order: Order, broker: socket.socket | None) -> None:
        """Confine the calling process for good, or raise OSError."""


class Unconfined:
    def layers(self, order: Order) -> list[Layer]:
        return []

    def prepare(self, order: Order) -> bool:
        return False

    def confine(self, order: Order, broker: socket.socket | None) -> None:
        pass


def choose(confined: bool, readable: list[str]) -> Backend:
    """Return the back end for this system. Where there is none, the probe will fail."""
    if confined and sys.platform == "linux":
        from falsework.sandbox.linux.backend import Linux

        return Linux(readable)
    if confined and sys.platform == "darwin":
        from falsework.sandbox.seatbelt import Seatbelt

        return Seatbelt(readable)
    return Unconfined()
