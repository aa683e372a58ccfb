"""The macOS back end. It has never been run on a Mac; the probe decides whether it is used."""

import ctypes
import json
import socket

from falsework.sandbox.order import Order
from falsework.sandbox.terms import Layer


class Seatbelt:
    def __init__(self, readable: list[str]) -> None:
        self._readable = readable

    def layers(self, order: Order) -> list[Layer]:
        return [
            Layer("seatbelt", True, "files, network, signals and forks (an untried back end)"),
            Layer("namespaces", False, "macOS has none, so a project's tests get no loopback"),
        ]

    def prepare(self, order: Order) -> bool:
        return False

    def confine(self, order: Order, broker: socket.socket | None) -> None:
        system = ctypes.CDLL("/usr/lib/libSystem.B.dylib")
        error = ctypes.c_char_p()
        text = policy(order, self._readable).encode()
        if system.sandbox_init(text, ctypes.c_uint64(0), ctypes.byref(error)):
            raise OSError(f"Seatbelt refused its policy: {(error.value or b'').decode()}")


def policy(order: Order, readable: list[str]) -> str:
    """Return the job's policy in Seatbelt's language."""
    reads = _subpaths([*readable, *order.readable, *order.writable])
    rules = [
        "(version 1)",
        "(deny default)",
        "(allow file-read-metadata)",
        '(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "kern.os")'
        ' (sysctl-name "kern.version" "kern.hostname" "kern.usrstack64" "kern.argmax")'
        ' (sysctl-name "kern.maxfilesperproc" "machdep.cpu.brand_string" "sysctl.proc_cputype"))',
        # The JVM asks about the processor by passing a buffer, which Seatbelt takes for a write.
        '(allow sysctl-write (sysctl-name "kern.grade_cputype"))',
        # getpwuid, which the JVM and `pathlib.Path.home` call
        '(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))',
        # /dev/stdin and its like are links into this folder of the job's own descriptors.
        '(allow file-read* file-write-data (subpath "/dev/fd"))',
        "(allow signal process-info* (target same-sandbox))",
        f"(allow file-read* file-map-executable process-exec {reads})",
        '(allow file-read* (literal "/"))',
        '(allow file-read* file-write-data (literal "/dev/null") (literal "/dev/zero"))',
        f"(allow file-write* {_subpaths(order.writable)})",
    ]
    if order.children:
        rules.append("(allow process-fork)")
    if order.loopback:
        rules.append("(allow ipc-posix-sem)")  # for the locks of `multiprocessing`
    return "\n".join(rules)


def _subpaths(paths: list[str]) -> str:
    return " ".join(f"(subpath {json.dumps(path, ensure_ascii=False)})" for path in paths)
