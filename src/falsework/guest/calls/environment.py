"""Set up the names and limits that a program finds in place before its first line."""

import builtins
import contextlib
import functools
import importlib
import resource
import sys
import threading
import warnings
from typing import Any

from .nodes import CLASSES

RECURSION_LIMIT = 550_000

_LARGEST_THREAD_STACK = 1 << 28

# A later module's names replace an earlier one's, and a module's own name replaces them all:
# `Counter` is the class of collections, and `bisect`, `copy` and `random` are modules.
_STARRED = (
    "typing string re datetime collections heapq bisect copy math random statistics itertools "
    "functools operator io sys json"
)
_UNSTARRED = "time"
_SORTED = ("SortedList", "SortedKeyList", "SortedDict", "SortedSet")


def prepare_interpreter() -> None:
    """Do what all jobs need. Call it at import, so that the fork server does it once."""
    warnings.simplefilter("ignore")
    sys.set_int_max_str_digits(0)
    _unbind_cache_from_c_stack()
    implicit_names(True)
    implicit_names(False)


@functools.cache
def implicit_names(leetcode: bool) -> dict[str, Any]:
    """Return the names that need no import.

    An ordinary file gets only what annotations need, so a missing import stays an error.
    """
    return _leetcode_names() if leetcode else _annotation_names()


def _annotation_names() -> dict[str, Any]:
    names = _starred("typing")
    del names["Counter"], names["OrderedDict"]  # a program that calls these means collections'
    return names | {cls.__name__: cls for cls in CLASSES.values()}


def _starred(module: str) -> dict[str, Any]:
    """Return what `from module import *` would bind."""
    members = vars(importlib.import_module(module))
    public = members.get("__all__") or [key for key in members if not key.startswith("_")]
    return {key: members[key] for key in public if key in members}


def _leetcode_names() -> dict[str, Any]:
    names = _annotation_names()
    for name in _STARRED.split():
        names.update(_starred(name))
    names.update({name: importlib.import_module(name) for name in _STARRED.split()})
    names[_UNSTARRED] = importlib.import_module(_UNSTARRED)
    with contextlib.suppress(ImportError):
        names["sortedcontainers"] = module = importlib.import_module("sortedcontainers")
        names.update({name: getattr(module, name) for name in _SORTED})
    # Builtins keep their meaning: `pow` takes a modulus, and `compile` is not that of re.
    return {name: value for name, value in names.items() if not hasattr(builtins, name)}


def grant_stack_requests() -> None:
    """Make requests for a huge stack succeed. The job has a large one, and would refuse more."""
    set_limit, set_size = resource.setrlimit, threading.stack_size

    def setrlimit(kind: int, limits: tuple[int, int]) -> None:
        if kind != resource.RLIMIT_STACK:
            set_limit(kind, limits)

    def stack_size(size: int = 0) -> int:
        return set_size(min(size, _LARGEST_THREAD_STACK))

    vars(resource)["setrlimit"] = setrlimit
    vars(threading)["stack_size"] = stack_size


def _unbind_cache_from_c_stack() -> None:
    """Give `lru_cache` its pure Python form on 3.12 and 3.13, which cap recursion through C."""
    if sys.version_info[:2] not in ((3, 12), (3, 13)):
        return
    accelerator = sys.modules["_functools"]
    sys.modules["_functools"] = None  # type: ignore[assignment]
    del sys.modules["functools"]
    try:
        pure = importlib.import_module("functools")
    finally:
        sys.modules.update(_functools=accelerator, functools=functools)
    vars(functools)["_lru_cache_wrapper"] = vars(pure)["_lru_cache_wrapper"]
