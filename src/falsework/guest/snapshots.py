"""An object's state as text that holds no address, so that two runs can be compared."""

from __future__ import annotations

import hashlib
import re
import types
from collections import deque
from typing import Any

_LONGEST = 2000
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
_SELF_DESCRIBING = ("fractions", "pathlib", "uuid")
_NAMED = (type, types.FunctionType, types.BuiltinFunctionType, types.MethodType, types.ModuleType)


def fields(value: object) -> dict[str, Any] | None:
    """Return an instance's attributes, or None if its state lives in C."""
    try:
        found: dict[str, Any] | None = dict(object.__getattribute__(value, "__dict__"))
    except (AttributeError, TypeError):
        found = None
    for cls in type(value).__mro__:
        if "__slots__" in vars(cls):
            found = {} if found is None else found
            for name, slot in vars(cls).items():
                if isinstance(slot, types.MemberDescriptorType) and hasattr(value, name):
                    found[name] = getattr(value, name)
    return found


def snapshot(value: object) -> str:
    """Return an object's state as text. A long one is cut, and ends in a digest of the whole."""
    text = _state(value, {id(value): 0})
    if len(text) <= _LONGEST:
        return text
    digest = hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:16]
    return f"{text[:_LONGEST]}... #{digest}"


def _state(value: Any, path: dict[int, int]) -> str:
    """Return what goes between an object's brackets. `path` numbers the objects seen so far."""
    if isinstance(value, _NAMED):
        return str(getattr(value, "__qualname__", None) or getattr(value, "__name__", ""))
    if isinstance(value, dict):
        return ", ".join(sorted([f"{_text(k, path)}: {_text(v, path)}" for k, v in value.items()]))
    if isinstance(value, (set, frozenset)):
        return ", ".join(sorted([_text(item, path) for item in value]))
    if isinstance(value, (list, tuple, deque)):
        return ", ".join([_text(item, path) for item in value])
    if isinstance(value, BaseException):
        return _state(value.args, path)
    state = None if type(value).__module__ in _SELF_DESCRIBING else fields(value)
    if state is None:
        text = _ADDRESS.sub("", repr(value))
        call = re.fullmatch(rf"(?:\w+\.)*{re.escape(type(value).__name__)}\((.*)\)", text, re.S)
        return call[1] if call else text
    names = sorted(name for name in state if not str(name).startswith("__"))
    return ", ".join([f"{name}={_text(state[name], path)}" for name in names])


def _text(value: Any, path: dict[int, int]) -> str:
    kind = type(value)
    if kind is int and value.bit_length() > 2000:
        return hex(value)
    if value is None or kind in (bool, int, float, complex, str, bytes):
        return repr(value)
    if id(value) in path:
        return f"<again {path[id(value)]}>"
    path[id(value)] = len(path)
    state = _state(value, path)
    if kind in (list, tuple, set, frozenset, dict):
        # Equal containers read the same whether or not they are one object. Instances stay
        # numbered, or a dense graph would be walked along every path.
        del path[id(value)]
    return f"[{state}]" if kind is list else f"{kind.__name__}({state})"
