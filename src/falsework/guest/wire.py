"""Values as tagged JSON, which the reader need not trust.

A JSON array is a list, and a JSON scalar is itself. Every JSON object has one key, a tag that says
what its value stands for. Writing reduces any object to plain data; reading builds nothing else.
"""

from __future__ import annotations

import array
import binascii
import contextlib
import enum
import functools
import json
import sys
from collections import UserList, UserString, deque
from collections.abc import Callable, Iterator, Mapping, MappingView, Set
from itertools import chain, islice
from typing import Any

from .snapshots import snapshot

MOST_ITEMS = 2_000_000
"""How far an iterator is drained before it counts as endless."""

_DEEPEST = 100
_LONG = 256
_HUGE = 1 << 2000  # decimal text for larger integers is slow, and Python may refuse it
_SIMPLE = frozenset({type(None), bool, float, str})
_INTEGERS = frozenset({int, bool})
_SCALARS = _SIMPLE | _INTEGERS
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode


class WireError(ValueError):
    """The bytes are not a value."""


class Endless(Exception):
    """An iterator yields more than can be reported."""


def dumps(value: object) -> bytes:
    return to_bytes(pack(value))


def to_bytes(packed: object) -> bytes:
    return _encode(packed).encode("utf-8", "surrogatepass")


def pack(value: object, convert: Callable[[Any], Any] | None = None, drain: bool = True) -> Any:
    """Return a copy of `value` as it is now, ready for `to_bytes`.

    `convert` may give a stand-in for an object that is not plain data, or else NotImplemented.
    Without `drain`, iterators are left untouched.
    """
    if type(value) in _SIMPLE or (type(value) is int and -_HUGE < value < _HUGE):
        return value
    return _Packer(convert, drain).pack(value, False)


def loads(data: bytes, opaque: Callable[[str, str], Any]) -> Any:
    """Return the value in `data`. `opaque` makes an object's stand-in from its class and state."""
    try:
        return _decoder(opaque).decode(data.decode("utf-8", "surrogatepass"))
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError) as error:
        raise WireError(f"{type(error).__name__}: {error}") from None


@functools.lru_cache(maxsize=4)
def _decoder(opaque: Callable[[str, str], Any]) -> json.JSONDecoder:
    def untag(tagged: dict[str, Any]) -> Any:
        ((tag, body),) = tagged.items()
        if tag == "opaque":
            name, state = body
            return opaque(str(name), str(state))
        return _READERS[tag](body)

    return json.JSONDecoder(object_hook=untag)


_READERS: dict[str, Callable[[Any], Any]] = {
    "tuple": tuple,
    "set": set,
    "frozenset": frozenset,
    "dict": dict,
    "int": lambda digits: int(digits, 16),
    "bytes": bytes.fromhex,
    "words": lambda text: array.array("q", binascii.a2b_base64(text)).tolist(),
    "complex": lambda parts: complex(*parts),
}


def _words(items: list[Any]) -> str | None:
    """Return a list of 64-bit integers in base 64, which is quicker than digits, or else None."""
    if type(items[0]) is not int or set(map(type, items)) != {int}:
        return None
    try:
        return binascii.b2a_base64(array.array("q", items), newline=False).decode()
    except OverflowError:
        return None


def _flat(items: list[Any], kinds: set[type]) -> bool:
    """Return whether JSON can take the items as they are, without a loop in Python."""
    if kinds <= _SIMPLE:
        return True
    if not kinds <= _SCALARS:
        return False
    numbers = items if kinds <= _INTEGERS else [item for item in items if type(item) is int]
    return bool(min(numbers) > -_HUGE and max(numbers) < _HUGE)


def reduced(value: Any) -> Any:
    """Return the builtin value that an instance of a subclass holds, or NotImplemented.

    The base class's own methods read it, so overriding them changes nothing.
    """
    kind = type(value)
    numpy = sys.modules.get("numpy")
    if numpy and issubclass(kind, (numpy.ndarray, numpy.generic)):
        plain = value.tolist()
        return float(plain) if isinstance(plain, numpy.floating) else plain
    for base, read in _BASES:
        if issubclass(kind, base):
            return read(value)
    return NotImplemented


_BASES: tuple[tuple[type, Callable[[Any], Any]], ...] = (
    (int, lambda value: int.__add__(value, 0)),
    (float, lambda value: float.__mul__(value, 1.0)),
    (complex, lambda value: complex.__pos__(value)),
    (str, lambda value: "".join(str.__iter__(value))),
    (bytes, lambda value: bytes(bytes.__iter__(value))),
    (bytearray, lambda value: bytes(bytearray.__iter__(value))),
    (list, list.copy),
    (tuple, lambda value: tuple(tuple.__iter__(value))),
    (set, lambda value: set(set.__iter__(value))),
    (frozenset, lambda value: frozenset(frozenset.__iter__(value))),
    (dict, lambda value: dict(value.items())),
    (deque, lambda value: list(deque.__iter__(value))),
)


class _Packer:
    def __init__(self, convert: Callable[[Any], Any] | None, drain: bool) -> None:
        self.convert = convert
        self.drain = drain
        self.path: set[int] = set()

    def pack(self, value: Any, key: bool) -> Any:
        """Pack one value. With `key`, its form is hashable when it is read back."""
        kind = type(value)
        if kind in _SIMPLE:
            return value
        if kind is int:
            return value if -_HUGE < value < _HUGE else {"int": hex(value)}
        if kind is bytes:
            return {"bytes": value.hex()}
        if kind is complex:
            return {"complex": [value.real, value.imag]}
        if id(value) in self.path:
            return {"opaque": [kind.__name__, "..."]}
        if len(self.path) >= _DEEPEST:
            return _opaque(value)
        self.path.add(id(value))
        packed = self.compound(value, key)
        self.path.remove(id(value))
        return packed

    def compound(self, value: Any, key: bool) -> Any:
        kind = type(value)
        if kind is list and not key:
            if len(value) >= _LONG and (words := _words(value)):
                return {"words": words}
            return self.items(value, False)
        if kind is tuple or kind is list:
            return {"tuple": self.items(value, key)}
        if kind is set or kind is frozenset:
            return {"frozenset" if key else kind.__name__: self.items(value, True)}
        if kind is dict:
            if key:
                return _opaque(value)
            pairs = zip(self.items(value, True), self.items(value.values(), False))  # noqa: B905
            return {"dict": list(pairs)}
        plain = self.stand_in(value)
        return _opaque(value) if plain is NotImplemented else self.pack(plain, key)

    def items(self, values: Any, key: bool) -> list[Any]:
        items = list(values)
        kinds = set(map(type, items))
        if _flat(items, kinds):
            return items
        if kinds == {list} and not key:
            cells = list(chain.from_iterable(items))
            if _flat(cells, set(map(type, cells))):
                return list(map(tuple, items))
        return [self.pack(item, key) for item in items]

    def stand_in(self, value: Any) -> Any:
        """Return the plain data that stands for an object, or NotImplemented."""
        plain = reduced(value)
        if plain is NotImplemented and self.convert:
            plain = self.convert(value)
        if plain is not NotImplemented:
            return plain
        if type(value).__module__ in ("fractions", "decimal"):
            return _equal_number(value)
        if isinstance(value, (UserList, UserString)):
            return value.data
        if isinstance(value, Mapping):
            return dict(value)
        if isinstance(value, Set) and not isinstance(value, MappingView):
            return set(value)
        sized = isinstance(value, (range, array.array, MappingView))
        if sized or type(value).__module__.startswith("sortedcontainers"):
            return drained(value)
        return drained(value) if self.drain and isinstance(value, Iterator) else NotImplemented


def _equal_number(value: Any) -> Any:
    """Return the int or float that a fraction or a decimal equals, or NotImplemented."""
    for kind in (int, float):
        with contextlib.suppress(ArithmeticError, TypeError, ValueError):
            if value == kind(value):
                return kind(value)
    return NotImplemented


def drained(values: Any) -> list[Any]:
    """Return an iterable's items. Raises `Endless` past `MOST_ITEMS`."""
    items = list(islice(values, MOST_ITEMS + 1))
    if len(items) > MOST_ITEMS:
        raise Endless(f"the result yields more than {MOST_ITEMS:,} items")
    return items


def _opaque(value: object) -> dict[str, list[str]]:
    state = value.name if isinstance(value, enum.Enum) else snapshot(value)
    return {"opaque": [type(value).__name__, state]}
