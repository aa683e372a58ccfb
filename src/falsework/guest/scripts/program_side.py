"""The program's end of a link."""

import inspect
import io
import sys
from collections import deque
from collections.abc import Mapping, MappingView, Set
from types import ModuleType
from typing import Any

from .. import wire
from ..calls import nodes, reports
from ..calls.entry_point import LoadedProgram
from ..calls.environment import implicit_names
from ..calls.plan import JobChannel
from ..calls.reports import Report
from ..snapshots import fields
from .link import Link
from .proxies import Proxy

KEPT_CALLS = 8
"""How many calls are kept from the start of a test, and how many from its end."""

_LONGEST_SESSION = 1000
_MOST_PRINTED = 100_000


def host(program: LoadedProgram, peer: JobChannel, seconds: float) -> Report:
    """Answer a test's requests until it ends."""
    if program.broken:
        return program.broken
    link = Link(peer, judges=False)
    served = _Served(program)
    link.operations.update(names=served.names, name=served.name, call=served.call, state=_state)
    link.operations["define"] = program.names.__setitem__
    sys.stdout = printed = _Printed()
    link.printed = printed.take
    report: Report = {"ending": "returned"}
    try:
        with program.observer:
            program.clock.limit(seconds, link.serve)
    except BaseException as error:
        report = reports.failure(error)
    report.update(cpu=program.clock.spent, calls=[*served.first, *served.last])
    return report | program.observer.take()


class _Served:
    """The program's names, and a record of the calls to its entry point."""

    def __init__(self, program: LoadedProgram) -> None:
        self.first: list[Any] = []
        self.last: deque[Any] = deque(maxlen=KEPT_CALLS)
        self._program = program
        self._sessions: dict[int, Any] = {}
        plan = program.plan
        root = program.names.get(plan.root)
        entry = getattr(root, plan.name, None) if plan.owner else root
        self._entry = getattr(entry, "__func__", entry)

    def names(self) -> tuple[str, ...]:
        """Return the names that the program binds, without modules and standard names."""
        standard = implicit_names(leetcode=True)
        return tuple(
            name
            for name, value in self._program.names.items()
            if not name.startswith("__")
            and not isinstance(value, ModuleType)
            and standard.get(name, self) is not value
        )

    def name(self, name: str | None) -> Any:
        """Return a name's value, or for None the entry point."""
        if name is None:
            return self._method if self._program.plan.owner else self._program.entry()
        names = self._program.names
        return names[name] if name in names else implicit_names(leetcode=False)[name]

    def _method(self, /, *args: Any, **keywords: Any) -> Any:
        return self.call(self._program.entry(), args, keywords)

    def call(self, target: Any, args: tuple[Any, ...], named: Any) -> Any:
        """Call `target`, and record the call if it goes to the entry point."""
        keywords = dict(named)
        if isinstance(target, Proxy):
            return target(*args, **keywords)
        session = self._sessions.get(id(getattr(target, "__self__", None)))
        if session is not None and len(session[1]) < _LONGEST_SESSION:
            (names, lists), results, _ = session
            names.append(target.__name__)
            lists.append(_packed(_positional(target, args, keywords)))
            return _noting(results, target, args, keywords)
        if getattr(target, "__func__", target) is not self._entry:
            return target(*args, **keywords)
        given = _packed(_positional(target, args, keywords))
        kept = self.first if len(self.first) < KEPT_CALLS else self.last
        if self._program.plan.kind != "design":
            kept.append(record := [given])
            return _noting(record, target, args, keywords)
        instance = target(*args, **keywords)
        kept.append(record := [[[self._program.plan.name], [given]], [None]])
        self._sessions[id(instance)] = (*record, instance)
        return instance


def _noting(results: list[Any], target: Any, args: Any, keywords: dict[str, Any]) -> Any:
    """Call `target`, and append its result or its exception to `results`."""
    try:
        value = target(*args, **keywords)
    except BaseException as error:
        results.append({"opaque": ["raised", reports.describe(error)]})
        raise
    results.append(_packed(value))
    return value


def _positional(target: Any, args: tuple[Any, ...], keywords: dict[str, Any]) -> list[Any]:
    if not keywords:
        return list(args)
    try:
        bound = inspect.signature(target).bind(*args, **keywords)
    except (TypeError, ValueError):
        return list(args)
    bound.apply_defaults()
    return list(bound.args)


def _packed(value: Any) -> Any:
    """Pack a value for the record of calls, without failing or using up an iterator."""
    if type(value) is list and any(isinstance(item, Proxy) for item in value):
        return [_packed(item) for item in value]
    try:
        if isinstance(value, Proxy):
            written = nodes.notation(value)
            opaque = {"opaque": [type(value).__name__, ""]}
            return opaque if written is NotImplemented else _packed(written)
        return wire.pack(value, nodes.notation, drain=False)
    except Exception as error:
        unwritten = {"opaque": [type(value).__name__, reports.describe(error)]}
        return [_packed(item) for item in value] if type(value) is list else unwritten


def _state(value: Any) -> tuple[str, Any]:
    """Return the state by which the test's end compares an object, in place of its `__eq__`."""
    plain = wire.reduced(value)
    if plain is not NotImplemented:
        return "plain", plain
    if isinstance(value, Mapping):
        return "plain", dict(value)
    if isinstance(value, Set):
        return "plain", set(value)
    if isinstance(value, MappingView) or type(value).__module__.startswith("sortedcontainers"):
        return "plain", list(value)
    if inspect.ismethod(value):
        return "fields", {"self": value.__self__, "function": value.__func__}
    state = None if inspect.isroutine(value) or isinstance(value, type) else fields(value)
    return ("identity", None) if state is None else ("fields", state)


class _Printed(io.StringIO):
    """Keeps a bounded part of what the program prints, for doctests and `capsys`."""

    def write(self, text: str, /) -> int:
        if self.tell() < _MOST_PRINTED:
            super().write(text[:_MOST_PRINTED])
        return len(text)

    def take(self) -> str:
        text = self.getvalue()
        self.seek(0)
        self.truncate()
        return text
