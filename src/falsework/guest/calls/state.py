"""Put a loaded program back as its top level left it, so that no call sees another's state.

Running the top level again would be simpler, but it may take seconds to fill its tables.
"""

import array
import contextlib
import io
import random
import sys
from collections import deque
from collections.abc import Callable, Collection, Iterator
from functools import partial
from types import CellType, FunctionType, MethodType
from typing import Any

MOST_OBJECTS = 20_000
"""How many containers and objects are saved, nearest to the globals first."""

_IMMUTABLE = frozenset({type(None), bool, int, float, complex, str, bytes})
_CONTAINER_LIBRARIES = frozenset({"collections", "queue", "sortedcontainers", "types"})


class SavedState:
    """The globals of some modules, and all that they lead to: defaults, classes and caches."""

    def __init__(self, namespaces: list[dict[str, Any]]) -> None:
        self.complete = True
        """False if there is state that cannot be put back, such as a generator's."""
        self._own_modules = {names.get("__name__") for names in namespaces}
        self._restorers: list[Callable[[], object]] = [
            partial(vars(sys).update, stdin=sys.stdin, stdout=sys.stdout, stderr=sys.stderr)
        ]
        shared = [*vars(sys).values(), *(names.get("__builtins__") for names in namespaces)]
        seen = set(map(id, shared))
        waiting: deque[Any] = deque(namespaces)
        while waiting and len(seen) < MOST_OBJECTS:
            value = waiting.popleft()
            if id(value) in seen:
                continue
            seen.add(id(value))
            members: Collection[Any] = ()
            with contextlib.suppress(Exception):  # the program's objects may refuse to be read
                members = self._save(value)
            if not _IMMUTABLE.issuperset(map(type, members)):
                waiting.extend(member for member in members if type(member) not in _IMMUTABLE)

    def restore(self) -> None:
        # Members first: a container is compared with its copy, and must see them as they were.
        for restore in reversed(self._restorers):
            try:
                restore()
            except Exception:
                self.complete = False

    def _save(self, value: Any) -> Collection[Any]:
        """Note how to restore one object, and return the objects that it holds."""
        kind = type(value)
        for base in (dict, list, set, deque, bytearray):
            if issubclass(kind, base):
                saved: Any = base(value)
                self._restorers.append(partial(_refill, value, base, saved))
                members: Collection[Any] = saved.values() if base is dict else saved
                return members
        if issubclass(kind, (tuple, frozenset)):
            return tuple(value)
        if kind is CellType:
            self._restorers.append(partial(setattr, value, "cell_contents", value.cell_contents))
            return [value.cell_contents]
        if kind in (staticmethod, classmethod, MethodType):
            return [value.__func__]
        if kind is array.array or (kind.__module__, kind.__name__) == ("numpy", "ndarray"):
            self._restorers.append(partial(value.__setitem__, slice(None), value.__copy__()))
        elif issubclass(kind, random.Random):
            self._restorers.append(partial(value.setstate, value.getstate()))
        elif issubclass(kind, Iterator) and not issubclass(kind, io.IOBase):
            self.complete = False
        elif getattr(value, "__module__", None) in self._own_modules:
            return self._save_own(value)
        elif not issubclass(kind, type) and kind.__module__.split(".")[0] in _CONTAINER_LIBRARIES:
            return [vars(value)]
        return ()

    def _save_own(self, value: Any) -> Collection[Any]:
        """Like `_save`, for a class, a function or an instance that the program defines."""
        if isinstance(value, type):
            saved = dict(vars(value))
            self._restorers.append(partial(_reset_class, value, saved))
            return saved.values()
        if "cache_clear" in dir(value):
            self._restorers.append(value.cache_clear)
        elif isinstance(value, FunctionType):
            cells = value.__closure__ or ()
            return [vars(value), value.__defaults__, value.__kwdefaults__, *cells]
        return [vars(value)]


def _refill(container: Any, base: type, saved: Any) -> None:
    with contextlib.suppress(Exception):
        if base.__eq__(container, saved):  # type: ignore[call-arg]
            return
    container.clear()
    if base in (dict, set):
        container.update(saved)
    else:
        container.extend(saved)


def _reset_class(cls: type, saved: dict[str, Any]) -> None:
    for name in vars(cls).keys() - saved.keys():
        type.__delattr__(cls, name)
    for name, member in saved.items():
        if vars(cls).get(name, saved) is not member:
            type.__setattr__(cls, name, member)
