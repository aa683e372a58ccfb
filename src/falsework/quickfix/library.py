"""Names in the standard library, and what other languages call the same things."""

import builtins
import collections
import importlib
import sys
from functools import cache

BUILT_IN = frozenset(dir(builtins)) | {"__file__"}
FOREIGN_NAMES = {
    **dict.fromkeys(("null", "nil", "NULL", "Null", "nullptr", "undefined", "none"), "None"),
    **dict.fromkeys(("true", "TRUE"), "True"),
    **dict.fromkeys(("false", "FALSE"), "False"),
    **dict.fromkeys(("Infinity", "infinity", "INF", "INT_MAX", "inf"), 'float("inf")'),
    **dict.fromkeys(("length", "size"), "len"),
    **dict.fromkeys(("string", "String", "unicode"), "str"),
    "INT_MIN": 'float("-inf")',
    "xrange": "range",
    "raw_input": "input",
    "this": "self",
    "long": "int",
    "sort": "sorted",
    "reverse": "reversed",
    "Math": "math",
}
FOREIGN_MEMBERS = {
    **dict.fromkeys(("MAX_VALUE", "POSITIVE_INFINITY"), 'float("inf")'),
    **dict.fromkeys(("MIN_VALUE", "NEGATIVE_INFINITY"), 'float("-inf")'),
    "println": "print",
    "parseInt": "int",
    "valueOf": "str",
}
FOREIGN_METHODS = {
    **dict.fromkeys(("push", "push_back", "add", "append", "offer"), ("append", "add")),
    **dict.fromkeys(("poll", "shift", "dequeue", "pop_front"), ("popleft",)),
    **dict.fromkeys(("indexOf", "find", "index"), ("index", "find")),
    **dict.fromkeys(("delete", "erase", "discard"), ("remove", "pop")),
    "trim": ("strip",),
    "iteritems": ("items",),
    "extend": ("update",),
    "maxint": ("maxsize",),
}
_MODULES = (
    "math collections itertools functools heapq bisect typing string copy fractions decimal "
    "operator statistics random dataclasses re sys"
)
_NODES = frozenset({"ListNode", "TreeNode", "Node"})
_TYPES = (list, str, dict, set, tuple, int, float, collections.deque, collections.Counter)


@cache
def homes() -> dict[str, str]:
    """Map each well-known function or class to the module that has it."""
    found: dict[str, str] = {}
    for module in _MODULES.split():
        members = vars(importlib.import_module(module))
        for name in members.get("__all__") or members:
            if not name.startswith("_") and name not in BUILT_IN and len(name) > 1:
                found.setdefault(name, module)
    return found


def import_of(name: str) -> str | None:
    """Return the statement that imports a standard module or a well-known name."""
    if name in sys.stdlib_module_names and name not in ("this", "antigravity"):
        return f"import {name}"
    return f"from {homes()[name]} import {name}" if name in homes() else None


def may_be_provided(name: str) -> bool:
    """Whether a judge's environment might define a name that the program does not."""
    known = name in BUILT_IN or name in _NODES or name.startswith("Sorted")
    return known or import_of(name) is not None


def attributes_of(owner: str) -> list[str]:
    """Return the public attributes of a built-in type or a well-known module, by its name."""
    name = owner.rpartition(".")[2].removeprefix("default")
    holder = next((kind for kind in _TYPES if kind.__name__ == name), None)
    names = dir(importlib.import_module(name)) if name in _MODULES.split() else dir(holder)
    return [name for name in names if not name.startswith("_")]
