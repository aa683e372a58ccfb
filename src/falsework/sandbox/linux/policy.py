"""What becomes of each system call that Landlock does not govern."""

import errno
import os
import socket

from falsework.sandbox.linux import landlock
from falsework.sandbox.linux.seccomp import ALLOW, ASK, IGNORE, OWN_PID, Rule, fail, when

_DENY = fail(errno.EPERM)

_FORBIDDEN = """
    ptrace process_vm_readv process_vm_writev process_madvise process_mrelease pidfd_getfd kcmp
    migrate_pages move_pages setpriority ioprio_set sched_setparam sched_setscheduler sched_setattr
    setsid setpgid unshare setns mount umount2 pivot_root chroot open_by_handle_at
    chown fchown lchown fchownat utime utimes futimesat
    shmget shmat shmctl semget semop semtimedop semctl msgget msgsnd msgrcv msgctl mq_open mq_unlink
    add_key request_key keyctl bpf perf_event_open userfaultfd syslog
    io_uring_setup io_uring_enter io_uring_register inotify_add_watch fanotify_init
"""
# Libraries fall back from these to older calls, whose arguments a filter can see.
_ABSENT = "clone3 openat2 memfd_create memfd_secret pidfd_send_signal"
# Copying a file forgives this error from the xattr calls. fallocate can pass RLIMIT_FSIZE.
_UNSUPPORTED = """
    setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr
    getxattr lgetxattr listxattr llistxattr fallocate
"""
_SIGNALS = "kill tkill tgkill rt_sigqueueinfo rt_tgsigqueueinfo"

_CLONE_THREAD = 0x10000
_CLONE_NAMESPACES_OR_PARENT = 0x7E028000
# TCGETS, TIOCGWINSZ, FIONREAD, FIONBIO, FIONCLEX, FIOCLEX, and questions about interfaces.
_IOCTLS = (0x5401, 0x5413, 0x541B, 0x5421, 0x5450, 0x5451, 0x8910, 0x8912, 0x8913, 0x8915, 0x8933)
# F_SETOWN and F_SETOWN_EX aim signals at others, F_SETLEASE stalls them, F_NOTIFY watches them.
_FCNTLS = (8, 15, 1024, 1026)
# PR_SET_PDEATHSIG would outlive the server, and PR_SET_DUMPABLE would hide from its watch.
_PRCTLS = (1, 4)


def rules(
    abi: int, children: bool, chmod: bool, network: bool, broker: bool = True
) -> dict[str, Rule]:
    """Return the rule for each filtered call, given the Landlock version and what is allowed.

    Without a broker, only the server's watch counts children, and no mode or time can be changed.
    """
    allowed_fork, allowed_chmod = (ASK, ASK) if broker else (ALLOW, IGNORE)
    fork = allowed_fork if children else _DENY
    clone = when(0, [_CLONE_THREAD], ALLOW, fork, mask=_CLONE_THREAD)
    # A datagram socket could send to any named socket, even as half of a pair.
    stream_pair = when(1, [socket.SOCK_STREAM], ALLOW, _DENY, mask=0xF)
    return {
        **dict.fromkeys(_FORBIDDEN.split(), _DENY),
        **dict.fromkeys(_ABSENT.split(), fail(errno.ENOSYS)),
        **dict.fromkeys(_UNSUPPORTED.split(), fail(errno.EOPNOTSUPP)),
        **dict.fromkeys(
            ("chmod", "fchmod", "fchmodat", "utimensat"), allowed_chmod if chmod else _DENY
        ),
        **_signals(abi, ask=children and broker),
        **_truncation(abi),
        "fork": fork,
        "vfork": fork,
        "clone": when(0, [0], clone, _DENY, mask=_CLONE_NAMESPACES_OR_PARENT),
        "socket": when(0, [socket.AF_INET, socket.AF_INET6], ALLOW, _DENY) if network else _DENY,
        "socketpair": when(0, [socket.AF_UNIX], stream_pair, _DENY),
        "prlimit64": when(0, [0, OWN_PID], ALLOW, _DENY),
        "sched_setaffinity": when(0, [0], ALLOW, _DENY),
        "ioctl": when(1, _IOCTLS, ALLOW, fail(errno.ENOTTY)),
        "fcntl": when(1, _FCNTLS, _DENY, ALLOW),
        "prctl": when(0, _PRCTLS, _DENY, ALLOW),
    }


def _signals(abi: int, ask: bool) -> dict[str, Rule]:
    if abi >= landlock.SIGNAL_ABI:
        return {}
    own = when(0, [0, OWN_PID, -OWN_PID], ALLOW, ASK if ask else _DENY)
    return dict.fromkeys(_SIGNALS.split(), own)


def _truncation(abi: int) -> dict[str, Rule]:
    """Return rules against emptying a file by name or by opening it, as early Landlock allows."""
    if abi >= landlock.TRUNCATE_ABI:
        return {}
    mask = os.O_TRUNC | os.O_ACCMODE
    return {
        "truncate": _DENY,
        "open": when(1, [os.O_TRUNC, mask], _DENY, ALLOW, mask=mask),
        "openat": when(2, [os.O_TRUNC, mask], _DENY, ALLOW, mask=mask),
    }
