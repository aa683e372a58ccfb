"""The values of one request and its reply.

A mutable container travels once, as a numbered box. The reply carries the request's boxes again,
so changes made in place come back, and so do sharing and cycles.
"""

import collections
import datetime
import importlib
import sys
from collections.abc import Callable
from types import CoroutineType
from typing import TYPE_CHECKING, Any

from .. import wire
from ..calls.entry_point import awaited

if TYPE_CHECKING:
    from .link import Link

_SCALARS = frozenset({type(None), bool, int, float, complex, str, bytes})
_SEQUENCES = (list, collections.deque, bytearray)
_MAPPINGS = (dict, collections.Counter, collections.OrderedDict, collections.defaultdict)
_BOXES: dict[str, type] = {kind.__name__: kind for kind in (*_SEQUENCES, *_MAPPINGS, set)}
_TYPES = {kind.__name__: kind for kind in (*_SCALARS, *_BOXES.values(), tuple, frozenset, object)}


def _zone(value: Any) -> datetime.timezone | None:
    offset = value.utcoffset()
    return None if offset is None else datetime.timezone(offset)


_BY_VALUE: dict[tuple[str, str], Callable[[Any], tuple[Any, ...]]] = {
    ("builtins", "range"): lambda v: (v.start, v.stop, v.step),
    ("builtins", "slice"): lambda v: (v.start, v.stop, v.step),
    ("fractions", "Fraction"): lambda v: (v.numerator, v.denominator),
    ("decimal", "Decimal"): lambda v: (str(v),),
    ("datetime", "date"): lambda v: (v.year, v.month, v.day),
    ("datetime", "time"): lambda v: (v.hour, v.minute, v.second, v.microsecond, _zone(v)),
    ("datetime", "datetime"): lambda v: (*v.timetuple()[:6], v.microsecond, _zone(v)),
    ("datetime", "timedelta"): lambda v: (v.days, v.seconds, v.microseconds),
    ("datetime", "timezone"): lambda v: (v.utcoffset(None),),
    ("pathlib", "PosixPath"): lambda v: (str(v),),
    ("pathlib", "PurePosixPath"): lambda v: (str(v),),
    ("uuid", "UUID"): lambda v: (str(v),),
}
"""Classes that are copied, each with the arguments that make an equal instance."""


class Parcel:
    def __init__(self, link: "Link") -> None:
        self._link = link
        self._boxes: list[Any] = []
        self._numbers: dict[int, int] = {}

    def write(self, value: object) -> list[Any]:
        body = self.encode(value)
        boxes = [self._write_box(box) for box in self._boxes]  # which grows on the way
        return [body, boxes]

    def read(self, message: Any) -> Any:
        body, boxes = message
        for kind, _, _ in boxes[len(self._boxes) :]:
            self._number(_BOXES[kind]())
        # Last first: what a box holds is mostly numbered after it, and must be whole to be used.
        for box, (_, items, extra) in reversed(list(zip(self._boxes, boxes, strict=True))):
            self._fill(box, self._decode_all(items), self.decode(extra))
        return self.decode(body)

    def encode(self, value: Any) -> Any:
        """Return a value's code: a scalar is itself, and all else a list that starts with a tag."""
        kind: Any = type(value)
        if kind in _SCALARS:
            return wire.pack(value)
        if _BOXES.get(kind.__name__) is kind:
            return ["box", self._number(value)]
        if kind is tuple or kind is frozenset:
            return [kind.__name__, self._encode_all(value)]
        if kind is type and value in _TYPES.values():
            return ["type", value.__name__]
        key = (kind.__module__.partition(".")[0], kind.__name__)
        if key in _BY_VALUE:
            return ["value", *key, self._encode_all(_BY_VALUE[key](value))]
        if key == ("numpy", "ndarray") and value.dtype.kind in "biufcU":
            return ["array", value.dtype.str, self.encode(value.tolist())]
        if kind is CoroutineType:
            return ["awaited", self.encode(awaited(value))]
        if issubclass(kind, tuple) and hasattr(kind, "_fields") and not _has_methods(kind):
            return ["named", kind.__name__, list(value._fields), self._encode_all(value)]
        behaves = issubclass(kind, (tuple, *_BOXES.values())) and _has_methods(kind)
        plain = NotImplemented if behaves else wire.reduced(value)
        return self._link.refer(value, self) if plain is NotImplemented else self.encode(plain)

    def decode(self, code: Any) -> Any:
        if type(code) in _SCALARS:
            return code
        match code:
            case ["box", number]:
                return self._boxes[number]
            case ["tuple" | "frozenset" as kind, items]:
                return _TYPES[kind](self._decode_all(items))
            case ["type", name]:
                return _TYPES[name]
            case ["value", module, name, args] if (module, name) in _BY_VALUE:
                return getattr(importlib.import_module(module), name)(*self._decode_all(args))
            case ["array", dtype, items]:
                numpy = sys.modules.get("numpy")
                return numpy.array(self.decode(items), dtype) if numpy else self.decode(items)
            case ["awaited", result]:
                return _ready(self.decode(result))
            case ["named", name, names, items]:
                return collections.namedtuple(name, names, rename=True)(*self._decode_all(items))
        return self._link.resolve(code, self)

    def _encode_all(self, items: Any) -> list[Any]:
        return [self.encode(item) for item in items]

    def _decode_all(self, codes: Any) -> list[Any]:
        return [self.decode(code) for code in codes]

    def _number(self, box: object) -> int:
        if id(box) not in self._numbers:
            self._numbers[id(box)] = len(self._boxes)
            self._boxes.append(box)
        return self._numbers[id(box)]

    def _write_box(self, box: Any) -> list[Any]:
        items = [part for pair in box.items() for part in pair] if isinstance(box, dict) else box
        extra = getattr(box, "default_factory", None)
        return [type(box).__name__, self._encode_all(items), self.encode(extra)]

    @staticmethod
    def _fill(box: Any, items: list[Any], factory: Any) -> None:
        box.clear()
        if isinstance(box, dict):
            for key, item in zip(items[::2], items[1::2], strict=True):
                box[key] = item
        elif isinstance(box, set):
            box.update(items)
        else:
            box.extend(items)
        if isinstance(box, collections.defaultdict):
            box.default_factory = factory


def _has_methods(kind: type) -> bool:
    """Return whether a class has public methods, which a copy of its contents would lose."""
    return any(
        not name.startswith("_") and (callable(member) or isinstance(member, property))
        for name, member in vars(kind).items()
    )


async def _ready(value: object) -> object:
    return value
