"""System calls that the standard library does not offer."""

import ctypes
import os
import signal
import struct
from contextlib import suppress
from functools import cache

from falsework.sandbox.linux import syscalls

_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36
_PR_SET_NO_NEW_PRIVS = 38
_CAPABILITY_VERSION_3 = 0x20080522


def machine() -> str:
    return os.uname().machine if struct.calcsize("P") == 8 else "a 32-bit interpreter"


@cache
def numbers() -> dict[str, int]:
    return syscalls.numbers(machine())


@cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


def call(name: str, *arguments: int | bytes | None) -> int:
    words = [ctypes.c_long(word) if isinstance(word, int) else word for word in arguments]
    result: int = _libc().syscall(ctypes.c_long(numbers()[name]), *words)
    if result < 0:
        code = ctypes.get_errno()
        raise OSError(code, f"{name} failed ({os.strerror(code)})")
    return result


def adopt_orphans() -> None:
    """Become the parent of what jobs leave behind, so that it can be reaped."""
    with suppress(OSError):
        call("prctl", _PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def drop_privileges() -> None:
    """Give up every capability for good, and die with the parent."""
    call("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    call("capset", struct.pack("Ii", _CAPABILITY_VERSION_3, 0), bytes(24))
    call("prctl", _PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
