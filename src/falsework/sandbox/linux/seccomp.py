"""Assembling and installing a seccomp filter. `policy` says what goes in it."""

import ctypes
import errno
import os
import struct
from collections.abc import Mapping, Sequence
from typing import TypeAlias

from falsework.sandbox.linux import kernel, syscalls

# Whole instructions, every path through which ends in a verdict.
Rule: TypeAlias = bytes

_LOAD, _AND, _EQUAL, _ABOVE, _RETURN = 0x20, 0x54, 0x15, 0x25, 0x06
_SIZE = 8
_SET_MODE_FILTER, _NEW_LISTENER = 1, 8

# Stands for the job's process id, so that one assembled filter serves every job.
OWN_PID = 0x7EADBEEF


def _op(code: int, value: int, if_true: int = 0, if_false: int = 0) -> bytes:
    return struct.pack("HBBI", code, if_true, if_false, value & 0xFFFFFFFF)


ALLOW = _op(_RETURN, 0x7FFF0000)
ASK = _op(_RETURN, 0x7FC00000)


def fail(code: int) -> Rule:
    return _op(_RETURN, 0x00050000 | code)


IGNORE = fail(0)
"""The call does nothing, and reports success."""


def when(argument: int, values: Sequence[int], then: Rule, otherwise: Rule, mask: int = 0) -> Rule:
    """Choose by whether an argument's low 32 bits, under `mask` if given, are among `values`."""
    load = _op(_LOAD, 16 + 8 * argument) + (_op(_AND, mask) if mask else b"")
    past = len(otherwise) // _SIZE + len(values) - 1
    tests = (_op(_EQUAL, value, past - place) for place, value in enumerate(values))
    return load + b"".join(tests) + otherwise + then


def assemble(rules: Mapping[str, Rule], machine: str) -> bytes:
    """Return a filter that follows `rules`, and allows the machine's other known calls."""
    numbers = syscalls.numbers(machine)
    unknown = fail(errno.ENOSYS)
    head = _op(_LOAD, 4) + _op(_EQUAL, syscalls.MACHINES[machine][1], 1) + unknown
    head += _op(_LOAD, 0) + _op(_ABOVE, syscalls.LAST_KNOWN, 0, 1) + unknown
    known = sorted((numbers[name], rule) for name, rule in rules.items() if name in numbers)
    return head + _search(known)


def _search(rules: list[tuple[int, Rule]]) -> bytes:
    """Return a binary search over the rules: to install a filter, the kernel tries each call."""
    if len(rules) <= 4:
        tests = (_op(_EQUAL, number, 0, len(rule) // _SIZE) + rule for number, rule in rules)
        return b"".join(tests) + ALLOW
    middle = len(rules) // 2
    low = _search(rules[:middle])
    return _op(_ABOVE, rules[middle - 1][0], len(low) // _SIZE) + low + _search(rules[middle:])


def can_listen() -> bool:
    """Return whether a job can have a listener. The kernel allows one in a line of processes.

    WSL 2 with mirrored networking and some container runtimes hold it already.
    """
    pid = os.fork()
    if pid == 0:
        try:
            kernel.drop_privileges()
            install(ALLOW, os.getpid(), listen=True)
            os._exit(0)
        finally:
            os._exit(1)
    return os.waitpid(pid, 0)[1] == 0


def install(program: bytes, pid: int, listen: bool) -> int:
    """Filter the calling process. With `listen`, return the descriptor where `ASK` arrives."""
    for sign in (1, -1):
        program = program.replace(struct.pack("i", sign * OWN_PID), struct.pack("i", sign * pid))
    address = ctypes.c_void_p.from_buffer(ctypes.c_char_p(program)).value
    header = struct.pack("HP", len(program) // _SIZE, address)
    return kernel.call("seccomp", _SET_MODE_FILTER, _NEW_LISTENER if listen else 0, header)
