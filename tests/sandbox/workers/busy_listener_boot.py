"""Starts a fork server under a seccomp listener that is already held, as WSL 2 may."""

import os

from falsework.sandbox.inside import boot
from falsework.sandbox.linux import kernel, seccomp

kernel.call("prctl", 38, 1, 0, 0, 0)  # PR_SET_NO_NEW_PRIVS
seccomp.install(seccomp.ALLOW, os.getpid(), listen=True)
boot.main()
