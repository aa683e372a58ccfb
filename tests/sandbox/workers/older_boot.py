"""Starts a fork server that uses only what Landlock had at version $OLDER_ABI.

With $NO_NAMESPACES it finds no namespaces either.
"""

import os

from falsework.sandbox.inside import boot
from falsework.sandbox.linux import landlock, namespaces

version = min(landlock.abi(), int(os.environ["OLDER_ABI"]))
landlock.abi = lambda: version
if "NO_NAMESPACES" in os.environ:
    namespaces.available = lambda: False
boot.main()
