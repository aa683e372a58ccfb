"""Stand-ins for objects that live at the other end of a link."""

import functools
import math
import operator
import types
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from ..snapshots import fields

if TYPE_CHECKING:
    from .link import Link

_STATELESS_CLASS = "Solution"  # a test builds one only to call its method
_ARITHMETIC = "add sub mul matmul truediv floordiv mod pow and or xor lshift rshift"
_BINARY = {name: getattr(operator, f"__{name}__") for name in f"{_ARITHMETIC} lt le gt ge".split()}
_FORWARDED: dict[str, Callable[..., Any]] = {
    **{f.__name__: f for f in (len, iter, next, bool, repr, str, int, float, format, reversed)},
    **{f.__name__: f for f in (operator.neg, operator.pos, operator.invert, operator.index)},
    **{f.__name__: f for f in (operator.getitem, operator.setitem, operator.delitem)},
    **{f.__name__: f for f in (abs, round, math.floor, math.ceil)},
    "enter": lambda target: target.__enter__(),
}  # fmt: skip

OPERATIONS: dict[str, Callable[..., Any]] = {
    **_BINARY,
    **_FORWARDED,
    **{f.__name__: f for f in (getattr, setattr, delattr, isinstance, issubclass, hash)},
    "contains": operator.contains,
    "eq": lambda one, other: bool(one == other),
    "exit": lambda target, error: target.__exit__(type(error) if error else None, error, None),
    "call": lambda target, args, keywords: target(*args, **dict(keywords)),
}
"""What a proxy may ask of its object, by name."""


class Proxy:
    """Forwards attributes, calls and operators to an object at the other end."""

    __slots__ = ("__weakref__", "_built", "_is_class", "_link", "_number", "_own_eq")
    _link: "Link"
    _number: int
    _is_class: bool
    _own_eq: bool
    _built: bool
    """Whether the test made it by calling a class. Any other is an answer, and is not trusted."""

    def __getattr__(self, name: str) -> Any:
        return self._link.attribute(self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        self._link.ask("setattr", self, name, value)

    def __delattr__(self, name: str) -> None:
        self._link.ask("delattr", self, name)

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        result = self._link.ask("call", self, args, tuple(keywords.items()))
        if self._is_class:
            self._link.constructed.add(type(result).__name__)
        return _built_if(self._is_class or self._built, result)

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> Any:
        # The program may not see, or swallow, the test's own failure.
        shown = None if isinstance(error, AssertionError) else error
        return self._link.ask("exit", self, shown) and shown is not None

    def __instancecheck__(self, other: object) -> bool:
        return isinstance(other, Proxy) and bool(self._link.ask("isinstance", other, self))

    def __subclasscheck__(self, other: object) -> bool:
        return isinstance(other, Proxy) and bool(self._link.ask("issubclass", other, self))

    def __contains__(self, item: object) -> bool:
        if self._built or not self._link.judges:
            return bool(self._link.ask("contains", self, item))
        members: Iterator[Any] = self._link.ask("iter", self)
        return any(member == item for member in members)

    def __eq__(self, other: object) -> bool:
        if self is other:
            return True
        if self._link.judges:
            return _same(self, other)
        return self._own_eq and bool(self._link.ask("eq", self, other))

    def __hash__(self) -> int:
        if not self._own_eq:
            return self._number
        return hash(type(self).__name__) if self._link.judges else int(self._link.ask("hash", self))

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return types.GeneratorType if type(self).__name__ == "generator" else type(self)


def proxy(link: "Link", number: int, name: str, is_class: bool, own_eq: bool) -> Proxy:
    made = object.__new__(_named(name))
    values = {"_link": link, "_number": number, "_is_class": is_class, "_own_eq": own_eq}
    for slot, value in (*values.items(), ("_built", False)):
        object.__setattr__(made, slot, value)
    return made


@functools.cache
def _named(name: str) -> type[Proxy]:
    # Every class has a `__doc__` of its own, so `__getattr__` would never be asked for it.
    docstring = property(lambda self: self._link.attribute(self, "__doc__"))
    return type(name, (Proxy,), {"__slots__": (), "__doc__": docstring})


def _built_if(built: bool, result: Any) -> Any:
    if built and isinstance(result, Proxy):
        object.__setattr__(result, "_built", True)
    return result


def _forwarding(name: str) -> Callable[..., Any]:
    return lambda self, *args: self._link.ask(name, self, *args)


def _combining(name: str, reflected: bool) -> Callable[..., Any]:
    def combine(self: Proxy, other: object) -> Any:
        # `abs(answer - 0.5) < 1e-9` must not show the program 0.5, nor leave it the verdict.
        if self._link.judges and not self._built and not isinstance(other, Proxy):
            return NotImplemented
        operands = (other, self) if reflected else (self, other)
        return _built_if(self._built, self._link.ask(name, *operands))

    return combine


for _name in _FORWARDED:
    setattr(Proxy, f"__{_name}__", _forwarding(_name))
for _name in _BINARY:
    setattr(Proxy, f"__{_name}__", _combining(_name, reflected=False))
for _name in _ARITHMETIC.split():
    setattr(Proxy, f"__r{_name}__", _combining(_name, reflected=True))


def _same(first: Any, second: Any) -> bool:
    """Return whether two values are equal. An `__eq__` is asked only where `_may_judge`."""
    pairs = [(first, second)]
    compared: dict[tuple[int, int], object] = {}
    while pairs:
        a, b = pair = pairs.pop()
        if a is b or (id(a), id(b)) in compared:
            continue
        compared[id(a), id(b)] = pair  # kept alive, so that no later pair has these ids
        if not isinstance(a, Proxy):
            a, b = b, a
        parts = _parts(a, b)
        if parts is None:
            return False
        pairs += parts
    return True


def _may_judge(answer: Proxy, other: object) -> bool:
    """Return whether an object's own `==` may decide, and so be shown `other`.

    It may among the program's objects of one class, and if the test itself builds such values.
    """
    name = type(answer).__name__
    if isinstance(other, Proxy) and type(other).__name__ == name:
        return True
    constructed = answer._link.constructed - {_STATELESS_CLASS}
    return name in constructed and (not isinstance(other, Proxy) or other._built)


def _parts(a: Any, b: Any) -> list[tuple[Any, Any]] | None:
    """Return the pairs that must be equal for `a` and `b` to be, or None if they differ."""
    if isinstance(a, Proxy):
        kind, state = a._link.ask("state", a)
        if kind == "plain":
            return [(state, b)]
        if kind == "own":
            return [] if _may_judge(a, b) and a._link.ask("eq", a, b) is True else None
        if kind != "fields" or type(a).__name__ != type(b).__name__:
            return None
        other = b._link.ask("state", b)[1] if isinstance(b, Proxy) else fields(b)
        return [(state, other)]
    if type(a) is type(b) is dict:
        return [(a[key], b[key]) for key in a] if a.keys() == b.keys() else None
    if type(a) is type(b) and type(a) in (list, tuple):
        return list(zip(a, b, strict=True)) if len(a) == len(b) else None
    return [] if a == b else None
