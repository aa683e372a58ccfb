"""The limits that the kernel holds by itself. The server's watch holds them more exactly."""

import math
import resource
import sys

from falsework.sandbox.order import Order


def apply(order: Order) -> list[str]:
    """Limit the calling process, and return the names of the limits that could not be set."""
    limits = order.limits
    wanted = {
        "CORE": 0,
        "CPU": math.ceil(min(limits.cpu, 1e9)) + 1,
        "FSIZE": max(limits.disk, limits.output) + 1,
        "NOFILE": 1024 if order.children else 256,
    }
    # macOS refuses or ignores the rest. There the stack's limit is inherited from the server.
    if sys.platform == "linux":
        wanted["STACK"] = limits.stack
        if order.memory_rule != "resident":
            wanted["AS" if order.memory_rule == "address" else "DATA"] = limits.memory
    refused = []
    for name, value in wanted.items():
        kind = getattr(resource, f"RLIMIT_{name}")
        try:
            hard = resource.getrlimit(kind)[1]
            allowed = value if hard == resource.RLIM_INFINITY else min(value, hard)
            resource.setrlimit(kind, (allowed, allowed))
        except (OSError, ValueError):
            refused.append(f"RLIMIT_{name}")
    return refused
