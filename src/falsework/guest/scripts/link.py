"""Requests and replies between the test's job and the program's. Either end may ask."""

import contextlib
import copy
import sys
import types
from collections import deque
from collections.abc import Callable
from typing import Any

from .. import wire
from ..calls import reports
from ..calls.clock import TimeUp
from ..calls.plan import JobChannel
from .parcels import Parcel
from .proxies import OPERATIONS, Proxy, proxy

_WATCHED = 16
_UNHELD = 3  # the entry in the list, the loop's variable, and the argument of getrefcount
_SEALED = (
    type,
    types.ModuleType,
    types.FunctionType,
    types.MethodType,
    types.GeneratorType,
    types.CoroutineType,
    types.AsyncGeneratorType,
)
"""Objects whose attributes lead to the test's code and variables."""


class Lost(BaseException):
    """The other end has gone, or it sent something that is not a message."""


class Link:
    """One end of the connection between a test and a program.

    `judges` marks the test's end, which trusts nothing and shows only what it was given.
    """

    def __init__(self, stream: JobChannel, judges: bool) -> None:
        self.judges = judges
        self.lost = False
        self.operations = dict(OPERATIONS)
        self.printed: Callable[[], tuple[str, str]] = lambda: ("", "")
        """Gives this end's standard output and standard error since the last message."""
        self.show: Callable[[str, str], object] = _print
        """Takes the other end's."""
        self.constructed: set[str] = set()
        """The names of the other end's classes that this end has called."""
        self._stream = stream
        self._mine: list[Any] = []
        self._numbers: dict[int, int] = {}
        self._theirs: dict[int, Any] = {}
        self._mirrors: dict[type, int] = {}
        self._watched: deque[tuple[Proxy, str, Any, Any]] = deque(maxlen=_WATCHED)

    def ask(self, operation: str, *args: object) -> Any:
        """Have the other end do an operation, answering its requests until the result comes."""
        self._write_back()
        parcel = Parcel(self)
        self._send(operation, parcel.write(args))
        while True:
            kind, body = self._receive()
            if kind == "return":
                return self._read(parcel, body)
            if kind == "raise":
                raise self._read(parcel, body)
            self._answer(kind, body)

    def serve(self) -> None:
        """Answer until the other end has gone."""
        with contextlib.suppress(Lost):
            while True:
                self._answer(*self._receive())

    def attribute(self, owner: Proxy, name: str) -> Any:
        """Return an attribute of a remote object.

        A container comes as a copy, so it is watched: `node.children.append(x)` must count.
        """
        value = self.ask("getattr", owner, name)
        if type(value) in (list, dict, set, deque):
            self._watched.append((owner, name, value, copy.copy(value)))
        return value

    def _write_back(self) -> None:
        """Send the watched containers that have changed back to their owners."""
        watched = list(self._watched)
        self._watched.clear()
        for owner, name, value, before in watched:
            if _identities(value) != _identities(before):
                self.ask("setattr", owner, name, value)
        # One that only this list still holds can change no further.
        self._watched.extend(
            (owner, name, value, copy.copy(value))
            for owner, name, value, _ in watched
            if sys.getrefcount(value) > _UNHELD
        )

    def _answer(self, operation: str, body: Any) -> None:
        parcel = Parcel(self)
        args = self._read(parcel, body)
        try:
            if self.judges:
                _guard(operation, args)
            result = self.operations[operation](*args)
            self._write_back()
            reply = "return", parcel.write(result)
        except (TimeUp, Lost, MemoryError):
            raise
        except BaseException as error:
            reply = "raise", parcel.write(error)
        self._send(*reply)

    def refer(self, value: Any, parcel: Parcel) -> list[Any]:
        """Return the code for an object that is not copied."""
        if isinstance(value, Proxy):
            return ["yours", value._number]
        if isinstance(value, BaseException):
            state = {k: v for k, v in vars(value).items() if not k.startswith("_")}
            parts = (type(value), value.args, tuple(state.items()), str(value))
            line = None if self.judges else reports.line_of(value)
            return ["error", parcel.encode(parts), line]
        if isinstance(value, type) and issubclass(value, BaseException):
            if value in self._mirrors:
                return ["yours", self._mirrors[value]]
            bases = parcel.encode(tuple(b for b in value.__bases__ if issubclass(b, BaseException)))
            return ["error-class", self._export(value), value.__module__, value.__name__, bases]
        kind: Any = type(value)
        own_eq = kind.__eq__ is not object.__eq__
        return ["mine", self._export(value), kind.__name__, isinstance(value, type), own_eq]

    def resolve(self, code: Any, parcel: Parcel) -> Any:
        """Return the object, proxy or exception that a code of `refer` stands for."""
        made: Any
        match code:
            case ["yours", number]:
                return self._mine[number]
            case ["error", parts, line]:
                kind, args, state, text = parcel.decode(parts)
                return _rebuilt(kind, args, state, text, line, self._mirrors)
            case [_, number, *_] if number in self._theirs:
                return self._theirs[number]
            case ["error-class", number, module, name, bases]:
                made = _standard(module, name) or self._mirror(number, name, parcel.decode(bases))
            case ["mine", int(number), str(name), is_class, own_eq]:
                made = proxy(self, number, name, is_class, own_eq)
            case _:
                raise ValueError("unknown code")
        self._theirs[number] = made
        return made

    def _mirror(self, number: int, name: str, bases: tuple[type, ...]) -> type:
        """Return a local exception class that stands for one of the other end's."""

        def text(error: BaseException) -> str:
            return str(vars(error).get("_text", BaseException.__str__(error)))

        mirror = type(name, bases or (Exception,), {"__module__": "__main__", "__str__": text})
        self._mirrors[mirror] = number
        return mirror

    def _export(self, value: object) -> int:
        if id(value) not in self._numbers:
            self._numbers[id(value)] = len(self._mine)
            self._mine.append(value)
        return self._numbers[id(value)]

    def _read(self, parcel: Parcel, body: Any) -> Any:
        try:
            return parcel.read(body)
        except Exception as error:
            raise self._lose() from error

    def _send(self, kind: str, body: object) -> None:
        data = wire.to_bytes([kind, body, *self.printed()])
        try:
            self._stream.send(data)
        except OSError as error:
            raise self._lose() from error

    def _receive(self) -> tuple[str, Any]:
        try:
            kind, body, stdout, stderr = wire.loads(self._stream.receive(), "{}({})".format)
        except (OSError, ValueError, TypeError, EOFError) as error:
            raise self._lose() from error
        if stdout or stderr:
            self.show(str(stdout), str(stderr))
        return str(kind), body

    def _lose(self) -> Lost:
        self.lost = True
        return Lost()


def _print(stdout: str, stderr: str) -> None:
    sys.stdout.write(stdout)
    sys.stderr.write(stderr)


def _identities(container: Any) -> list[int]:
    values = container.values() if isinstance(container, dict) else ()
    return [*map(id, container), *map(id, values)]


def _guard(operation: str, args: Any) -> None:
    """Refuse a request of the program's that could reach the test's code or variables."""
    if operation in ("getattr", "setattr", "delattr"):
        target, name = args[:2]
        # Strings are the program's own, and their `format` reads any attribute.
        if isinstance(target, (*_SEALED, str)) or name.startswith("_"):
            raise AttributeError(f"{type(target).__name__!r} object has no attribute {name!r}")


def _standard(module: str, name: str) -> type | None:
    """Return a standard exception class by name, unless raising it would excuse a test."""
    if module.partition(".")[0] not in sys.stdlib_module_names - {"unittest", "doctest", "bdb"}:
        return None
    found = getattr(sys.modules.get(module), name, None)
    return found if isinstance(found, type) and issubclass(found, BaseException) else None


def _rebuilt(
    kind: Any, args: tuple[Any, ...], state: Any, text: str, line: Any, mirrors: dict[type, int]
) -> BaseException:
    if not (isinstance(kind, type) and issubclass(kind, BaseException)):
        raise TypeError("not an exception")
    error = kind.__new__(kind, *args)
    with contextlib.suppress(Exception):
        if kind not in mirrors:
            error.__init__(*args)  # type: ignore[misc]
    error.args = args
    vars(error).update(state, _text=text, _program_line=line)
    return error
