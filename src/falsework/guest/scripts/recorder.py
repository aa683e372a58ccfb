"""Record whether a test ran the program at all, and which calls it made to the entry point."""

import contextlib
import functools
import inspect
import sys
from collections import deque
from collections.abc import Callable
from types import FrameType, FunctionType
from typing import Any

from .. import wire
from ..calls import nodes, reports
from ..calls.entry_point import LoadedProgram
from .proxies import Proxy

KEPT_CALLS = 8
"""How many calls are kept from the start of a test, and how many from its end."""

_LONGEST_SESSION = 1000


class CallRecorder:
    """Wraps the entry point, and watches for any other function while entered as a context."""

    def __init__(self, program: LoadedProgram) -> None:
        self.ran = False
        self._plan = plan = program.plan
        self._first: list[Any] = []
        self._last: deque[Any] = deque(maxlen=KEPT_CALLS)
        self._sessions: dict[int, tuple[Any, list[Any], list[Any], list[Any]]] = {}
        """For each instance of a design class: itself, the names called, arguments and results."""
        self._inside = False
        root = program.names.get(plan.root)
        if plan.kind == "design":
            public = [name for name in dir(root) if not name.startswith("_")]
            for name in ("__init__", *public):
                self._wrap(root, name)
        else:
            self._wrap(root if plan.owner else program.module, plan.name)

    @property
    def calls(self) -> list[Any]:
        """Each input with its result, packed. A design class's input is all of one instance."""
        # The clock may have stopped the program before a call had its result.
        return [record for record in (*self._first, *self._last) if len(record) == 2]

    def __enter__(self) -> None:
        sys.setprofile(self._notice)

    def __exit__(self, *_: object) -> None:
        sys.setprofile(None)

    def _notice(self, frame: FrameType, event: str, arg: object) -> None:
        if frame.f_code.co_filename == reports.FILENAME:
            self.ran = True
            sys.setprofile(None)

    def _wrap(self, holder: Any, name: str) -> None:
        member: Any = inspect.getattr_static(holder, name, None)
        binding = type(member) if isinstance(member, (staticmethod, classmethod)) else None
        function = member.__func__ if binding else member
        if not isinstance(function, FunctionType) and not hasattr(function, "cache_clear"):
            return
        skipped = isinstance(holder, type) and binding is not staticmethod

        @functools.wraps(function)
        def wrapper(*args: Any, **keywords: Any) -> Any:
            if self._inside:
                return function(*args, **keywords)
            # Stepping aside keeps a recursive function as fast and as deep as it was.
            in_place = vars(holder).get(name) is installed
            self.ran = self._inside = True
            try:
                if in_place:
                    setattr(holder, name, member)
                results = self._start(name, args, _by_position(function, args, keywords)[skipped:])
                return _noting(results, lambda: function(*args, **keywords))
            finally:
                self._inside = False
                if in_place:
                    setattr(holder, name, installed)

        for attribute in ("cache_clear", "cache_info"):
            with contextlib.suppress(AttributeError):
                setattr(wrapper, attribute, getattr(function, attribute))
        installed = binding(wrapper) if binding else wrapper
        setattr(holder, name, installed)

    def _start(self, name: str, args: tuple[Any, ...], given: list[Any]) -> list[Any]:
        """Record the start of a call, and return the list that takes its result."""
        kept = self._first if len(self._first) < KEPT_CALLS else self._last
        if self._plan.kind != "design":
            record = [_packed(given)]
            kept.append(record)
            return record
        instance = args[0] if args else None
        if id(instance) not in self._sessions:
            if not any(cls.__name__ == self._plan.name for cls in type(instance).__mro__):
                return []
            constructed = _packed(given) if name == "__init__" else []
            names, lists, results = [self._plan.name], [constructed], [None]
            self._sessions[id(instance)] = (instance, names, lists, results)
            kept.append([[names, lists], results])
        _, names, lists, results = self._sessions[id(instance)]
        if name == "__init__" or len(results) >= _LONGEST_SESSION:
            return []
        names.append(name)
        lists.append(_packed(given))
        return results


def _noting(results: list[Any], call: Callable[[], Any]) -> Any:
    """Make a call, and append its result or its exception to `results`."""
    try:
        value = call()
    except BaseException as error:
        results.append({"opaque": ["raised", reports.describe(error)]})
        raise
    results.append(_packed(value))
    return value


def _by_position(function: Any, args: tuple[Any, ...], keywords: dict[str, Any]) -> list[Any]:
    """Return a call's values in the order of the parameters, as an input holds them."""
    if not keywords:
        return list(args)
    try:
        bound = inspect.signature(function).bind(*args, **keywords)
    except (TypeError, ValueError):
        return list(args)
    bound.apply_defaults()
    named = [value for name, value in bound.kwargs.items() if name in bound.arguments]
    return [*bound.args, *named]


def _packed(value: Any) -> Any:
    """Pack a value for the record of calls, without failing or using up an iterator."""
    if type(value) is list and any(isinstance(item, Proxy) for item in value):
        return [_packed(item) for item in value]
    try:
        if isinstance(value, Proxy):
            written = nodes.notation(value)
            opaque = {"opaque": [type(value).__name__, ""]}
            return opaque if written is NotImplemented else _packed(written)
        return wire.pack(value, _notation, drain=False)
    except Exception as error:
        unwritten = {"opaque": [type(value).__name__, reports.describe(error)]}
        return [_packed(item) for item in value] if type(value) is list else unwritten


def _notation(value: Any) -> Any:
    """Like `nodes.notation`, but a mock, which has every attribute, is no endless tree."""
    return NotImplemented if type(value).__module__ == "unittest.mock" else nodes.notation(value)
