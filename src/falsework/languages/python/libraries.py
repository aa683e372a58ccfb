"""Tell a library that is not installed, which is no bug, from a misspelt standard module."""

import re
import sys
from difflib import get_close_matches

_NO_MODULE = re.compile(r"No module named '([\w.]+)'")
_COMMON = (
    "abc argparse array bisect calendar cmath collections contextlib copy csv dataclasses datetime "
    "decimal enum fractions functools hashlib heapq io itertools json logging math operator os "
    "pathlib pprint queue random re statistics string sys textwrap threading time typing unittest"
)
_COMMON_MODULES = _COMMON.split()
_LIBRARY_PREFIXES = ("u", "c", "mp", "or", "r", "py", "simple")
"""Libraries are named after the module that they replace, as `ujson` is."""


def missing_library(error: str) -> str | None:
    """Return the module that an error shows to be absent from this machine.

    Returns None for any other error, and for a misspelling of something standard.
    """
    found = _NO_MODULE.search(error)
    if found is None:
        return None
    module = found[1]
    top, dot, _ = module.partition(".")
    if top in sys.stdlib_module_names:
        return None if dot else module  # such as `msvcrt`, which only some platforms have
    return None if _is_misspelt(top) else module


def _is_misspelt(name: str) -> bool:
    if name[-1].isdigit():  # a backport, such as `contextlib2`
        return False
    if any(name.removeprefix(prefix) in _COMMON_MODULES for prefix in _LIBRARY_PREFIXES):
        return False
    lower = name.lower()
    swapped = any(sorted(lower) == sorted(module) for module in _COMMON_MODULES)
    same_start = [module for module in _COMMON_MODULES if module[0] == lower[0]]
    is_close = get_close_matches(lower, same_start, cutoff=0.8)
    return lower in sys.stdlib_module_names or swapped or bool(is_close)
