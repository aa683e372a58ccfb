"""Confine a process on Linux: namespaces, then Landlock, then seccomp."""

import os
import socket
from contextlib import suppress
from functools import cache, cached_property

from falsework.sandbox.linux import kernel, landlock, namespaces, policy, seccomp, syscalls
from falsework.sandbox.order import Order
from falsework.sandbox.terms import Layer

_SINKS = ["/dev/null", "/dev/zero", "/dev/full"]
_NO_BROKER = (
    "no seccomp listener can be had (WSL 2 with networkingMode=mirrored holds it, as do some "
    "containers), so children of compilers and tests are counted only every 20 ms, and their "
    "changes to file modes and times are ignored"
)


class Linux:
    def __init__(self, readable: list[str]) -> None:
        self._readable = readable
        self._abi = landlock.abi()

    @cached_property
    def _has_namespaces(self) -> bool:
        return namespaces.available()

    @cached_property
    def _has_broker(self) -> bool:
        return seccomp.can_listen()

    def layers(self, order: Order) -> list[Layer]:
        files = f"files, ABI {self._abi}" if self._abi else "not offered by this kernel"
        calls = f"network, processes and file metadata, on {kernel.machine()}"
        layers = [
            Layer("landlock", self._abi > 0, files),
            Layer("seccomp", kernel.machine() in syscalls.MACHINES, calls),
        ]
        brokered = "children, file modes and times of compilers and tests"
        layers.append(
            Layer("broker", self._has_broker, brokered if self._has_broker else _NO_BROKER)
        )
        if not order.loopback:
            return layers
        private = (
            "a private loopback and /dev/shm for a project's tests"
            if self._has_namespaces
            else "not allowed here, so a project's tests get no loopback and no semaphores"
        )
        return [*layers, Layer("namespaces", self._has_namespaces, private)]

    def prepare(self, order: Order) -> bool:
        with suppress(OSError):  # `confine` meets the same error, and reports it
            self._filter(order)
        return self._is_brokered(order)

    def confine(self, order: Order, broker: socket.socket | None) -> None:
        program = self._filter(order)
        if not self._abi:
            raise OSError("the kernel does not offer Landlock")
        writable = [*order.writable, *_SINKS]
        if self._is_private(order):
            namespaces.enter(order.limits.disk)
            writable.append(namespaces.SHARED_MEMORY)
        kernel.drop_privileges()
        landlock.restrict(self._abi, [*self._readable, *order.readable, "/proc/self"], writable)
        listener = seccomp.install(program, os.getpid(), listen=broker is not None)
        if broker:
            with broker:
                socket.send_fds(broker, [b"."], [listener])
            os.close(listener)

    def _is_brokered(self, order: Order) -> bool:
        return (order.children > 0 or order.chmod) and self._has_broker

    def _is_private(self, order: Order) -> bool:
        return order.loopback and self._has_namespaces

    def _filter(self, order: Order) -> bytes:
        return _assembled(
            self._abi,
            children=order.children > 0,
            chmod=order.chmod,
            network=self._is_private(order),
            broker=self._is_brokered(order),
        )


@cache
def _assembled(abi: int, children: bool, chmod: bool, network: bool, broker: bool) -> bytes:
    return seccomp.assemble(policy.rules(abi, children, chmod, network, broker), kernel.machine())
