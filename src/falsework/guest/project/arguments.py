"""Arguments as plain data, from which they can be built again in another process.

An object is a tuple that begins with a tag. Where it can be, it is a constructor and its
arguments, which Falsework can vary. Otherwise it is a pickle, which only the sandbox opens.
"""

from __future__ import annotations

import dataclasses
import importlib
import marshal
import pickle
import sys
import types
from typing import Any

from ..snapshots import snapshot

BUILT, SEALED, DEFAULT = "\0built", "\0sealed", "\0default"
RECURSIVE, EXAMPLES = "\0recursive", "\0examples"
"""Stand for a test's name beside the calls that the function itself and its docstring make."""

_SCALARS = (type(None), bool, int, float, complex, str, bytes)
_MOST_PARTS = 2000
_LABEL_LENGTH = 80


class Unrecordable(Exception):
    """A value is too large, or cannot be built again."""


def is_scalar(value: object) -> bool:
    return type(value) in _SCALARS


def taken_apart(value: object) -> Any:
    try:
        return _Parts().of(value)
    except Exception as error:
        raise Unrecordable from error


def put_together(value: Any) -> Any:
    kind = type(value)
    if kind is tuple and value[:1] == (BUILT,):
        return _named(value[1])(*put_together(value[2]))
    if kind is tuple and value[:1] == (SEALED,):
        return pickle.loads(value[2])
    if kind is dict:
        return {put_together(key): put_together(item) for key, item in value.items()}
    return kind(map(put_together, value)) if kind in (list, tuple, set, frozenset) else value


class _Parts:
    def __init__(self) -> None:
        self._count = 0

    def of(self, value: Any) -> Any:
        kind = type(value)
        self._count += 1 + (len(value) // 20 if kind in (str, bytes) else 0)
        if self._count > _MOST_PARTS:
            raise Unrecordable
        if kind in _SCALARS:
            return value
        if kind is dict:
            return {self.of(key): self.of(item) for key, item in value.items()}
        if kind in (list, tuple, set, frozenset):
            return kind(map(self.of, value))
        recipe = _recipe(value)
        if recipe:
            return BUILT, recipe[0], self.of(recipe[1])
        local = kind is types.FunctionType and "<" in value.__qualname__
        data = pickle.dumps(_LocalFunction(value) if local else value)
        self._count += len(data) // 50
        if self._count > _MOST_PARTS:
            raise Unrecordable
        return SEALED, _label(value), data


def _recipe(value: Any) -> tuple[str, tuple[Any, ...]] | None:
    """A constructor's name and the arguments that give the whole of the value."""
    kind = type(value)
    if isinstance(value, (type, types.FunctionType, types.BuiltinFunctionType, types.MethodType)):
        return None
    if isinstance(value, tuple) and hasattr(kind, "_fields"):
        return _name(kind), tuple(value)
    if dataclasses.is_dataclass(value):
        fields = dataclasses.fields(value)
        simple = all(f.init and getattr(f, "kw_only", False) is not True for f in fields)
        if simple and not hasattr(kind, "__post_init__"):
            return _name(kind), tuple(getattr(value, field.name) for field in fields)
    maker, arguments, *rest = value.__reduce_ex__(2)
    if maker is iter and rest in ([], [0], [None]):
        return "builtins:iter", arguments
    packed = any(type(argument) is bytes for argument in arguments)
    if maker is kind and not packed and all(part is None for part in rest):
        return _name(kind), arguments
    return None


def _name(maker: type) -> str:
    name = f"{maker.__module__}:{maker.__qualname__}"
    if _named(name) is not maker:
        raise Unrecordable
    return name


def _named(name: str) -> Any:
    module, _, path = name.partition(":")
    found = importlib.import_module(module)
    for part in path.split("."):
        found = getattr(found, part)
    return found


def _label(value: Any) -> str:
    if callable(value) and hasattr(value, "__name__"):
        return str(value.__name__)
    state = snapshot(value)
    cut = state if len(state) <= _LABEL_LENGTH else state[:_LABEL_LENGTH] + "..."
    return f"{type(value).__name__}({cut})"


class _LocalFunction:
    """A lambda or a nested function, which `pickle` alone refuses."""

    def __init__(self, function: types.FunctionType) -> None:
        self._function = function

    def __reduce__(self) -> tuple[Any, ...]:
        function = self._function
        cells = [cell.cell_contents for cell in function.__closure__ or ()]
        code = marshal.dumps(function.__code__)
        return _function, (code, function.__module__, function.__defaults__, cells)


def _function(code: bytes, module: str, defaults: Any, cells: list[Any]) -> types.FunctionType:
    loaded = marshal.loads(code)
    # A test's module can be slow to import, and most lambdas use nothing of it.
    needed = any(not hasattr(sys.modules["builtins"], name) for name in loaded.co_names)
    names = vars(importlib.import_module(module) if needed else sys.modules["builtins"])
    return types.FunctionType(loaded, names, None, defaults, tuple(map(types.CellType, cells)))
