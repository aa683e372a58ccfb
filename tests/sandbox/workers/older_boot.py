"""Starts a fork server that uses only what Landlock had at version $OLDER_ABI."""

import os

from falsework.sandbox.inside import boot
from falsework.sandbox.linux import landlock

version = min(landlock.abi(), int(os.environ["OLDER_ABI"]))
landlock.abi = lambda: version
boot.main()
