"""Find a function's object, under whatever decorators."""

from __future__ import annotations

import gc
import os
from types import FunctionType
from typing import Any


def defined(path: str, function: dict[str, Any]) -> FunctionType | None:
    """The function that `path` defines by this name, beginning on this line."""
    for found in gc.get_objects():
        if type(found) is FunctionType:
            code = found.__code__
            named = code.co_name == function["name"] and code.co_firstlineno == function["first"]
            if named and os.path.realpath(code.co_filename) == path:
                return found
    return None
