"""Which files a process may open."""

import os
import struct

from falsework.sandbox.linux import kernel

_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR = 1, 2, 4, 8
_MAKE_CHAR, _MAKE_BLOCK, _TRUNCATE, _IOCTL_DEV = 1 << 6, 1 << 11, 1 << 14, 1 << 15
_FOR_FILES = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE
_READ = _EXECUTE | _READ_FILE | _READ_DIR
_WRITE = ~(_MAKE_CHAR | _MAKE_BLOCK | _IOCTL_DEV)
_RIGHTS_KNOWN = {1: 13, 2: 14, 3: 15, 4: 15}  # and 16 from ABI 5
_SCOPE_SOCKETS_AND_SIGNALS = 3

TRUNCATE_ABI = 3
SIGNAL_ABI = 6


def abi() -> int:
    """Return the kernel's Landlock version, or 0."""
    try:
        return kernel.call("landlock_create_ruleset", None, 0, 1)
    except OSError:
        return 0


def restrict(version: int, readable: list[str], writable: list[str]) -> None:
    """Limit the calling process to these files and folders."""
    handled = (1 << _RIGHTS_KNOWN.get(version, 16)) - 1
    scoped = _SCOPE_SOCKETS_AND_SIGNALS if version >= SIGNAL_ABI else 0
    attributes = struct.pack("QQQ", handled, 0, scoped)
    ruleset = kernel.call("landlock_create_ruleset", attributes, len(attributes), 0)
    try:
        for paths, rights in ((readable, _READ), (writable, _WRITE)):
            for path in paths:
                _allow(ruleset, path, rights & handled)
        kernel.call("landlock_restrict_self", ruleset, 0)
    finally:
        os.close(ruleset)


def _allow(ruleset: int, path: str, rights: int) -> None:
    try:
        try:
            fd = os.open(path, os.O_PATH | os.O_DIRECTORY)
        except NotADirectoryError:
            fd, rights = os.open(path, os.O_PATH), rights & _FOR_FILES
    except (FileNotFoundError, PermissionError):
        return
    try:
        kernel.call("landlock_add_rule", ruleset, 1, struct.pack("=Qi", rights, fd), 0)
    finally:
        os.close(fd)
