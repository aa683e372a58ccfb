"""A private network and a private /dev/shm, where the system lets us have them."""

import fcntl
import os
import socket
import struct
from pathlib import Path

from falsework.sandbox.linux import kernel

SHARED_MEMORY = "/dev/shm"

_NEW_MOUNTS, _NEW_USER, _NEW_NETWORK = 0x20000, 0x10000000, 0x40000000
_RECURSIVELY_PRIVATE = 0x44000
_NO_SUID_NO_DEVICES = 6
_SIOCSIFFLAGS, _UP = 0x8914, 1


def available() -> bool:
    """Return whether `enter` works here.

    It is tried in a throwaway process, since Ubuntu grants a user namespace and then no use of it.
    """
    pid = os.fork()
    if pid == 0:
        try:
            enter(1 << 20)
            os._exit(0)
        finally:
            os._exit(1)
    return os.waitpid(pid, 0)[1] == 0


def enter(shared_bytes: int) -> None:
    """Give the calling process a loopback of its own, and a /dev/shm of this size."""
    try:
        kernel.call("unshare", _NEW_MOUNTS | _NEW_NETWORK)
    except PermissionError:
        user, group = os.geteuid(), os.getegid()
        kernel.call("unshare", _NEW_USER | _NEW_MOUNTS | _NEW_NETWORK)
        Path("/proc/self/setgroups").write_bytes(b"deny")
        Path("/proc/self/uid_map").write_bytes(b"%d %d 1" % (user, user))
        Path("/proc/self/gid_map").write_bytes(b"%d %d 1" % (group, group))
    kernel.call("mount", None, b"/", None, _RECURSIVELY_PRIVATE, None)
    options = b"size=%d,nr_inodes=4096" % max(shared_bytes, 1)
    kernel.call("mount", b"tmpfs", SHARED_MEMORY.encode(), b"tmpfs", _NO_SUID_NO_DEVICES, options)
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as handle:
        fcntl.ioctl(handle, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _UP))
