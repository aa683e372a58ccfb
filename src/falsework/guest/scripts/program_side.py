"""The program's end of a link."""

import inspect
import io
import sys
from collections.abc import Callable, Mapping, MappingView, Set
from types import ModuleType
from typing import Any

from .. import wire
from ..calls import nodes, reports
from ..calls.entry_point import LoadedProgram
from ..calls.environment import implicit_names
from ..calls.module_loader import FAILED_STAR_IMPORT
from ..calls.plan import JobChannel
from ..calls.reports import Report
from ..snapshots import fields
from .link import Link
from .recorder import CallRecorder
from .request import NEVER_CALLED

_MOST_PRINTED = 100_000


def serve(program: LoadedProgram, peer: JobChannel, seconds: float) -> Report:
    """Answer a test's requests until it ends."""
    link = Link(peer, judges=False)
    link.operations.update(program_operations(program), state=_state)
    sys.stdout, sys.stderr = stdout, stderr = _Printed(), _Printed()
    link.printed = lambda: (stdout.take(), stderr.take())
    recorder = CallRecorder(program)
    try:
        with program.observer, recorder:
            program.clock.limit(seconds, link.serve)
        report: Report = {"ending": "returned", "value": None if recorder.ran else NEVER_CALLED}
    except BaseException as error:
        report = reports.failure(error)
    report.update(cpu=program.clock.spent, calls=recorder.calls)
    return report | program.observer.take()


def program_operations(program: LoadedProgram) -> dict[str, Callable[..., Any]]:
    """Return what a test may ask about the program's globals, by name."""
    names = program.names

    def own_names() -> tuple[str, ...]:
        standard = implicit_names(leetcode=True)
        return tuple(
            name
            for name, value in names.items()
            if not name.startswith("__")
            and not isinstance(value, ModuleType)
            and standard.get(name, names) is not value
        )

    def imported_modules() -> dict[str, str]:
        modules = ((name, value) for name, value in names.items() if isinstance(value, ModuleType))
        return {name: module.__name__ for name, module in modules}

    def call_method(*args: Any, **keywords: Any) -> Any:
        return program.entry()(*args, **keywords)

    return {
        "names": own_names,
        "modules": imported_modules,
        "name": lambda name: names[name] if name in names else implicit_names(False)[name],
        "entry": lambda: call_method if program.plan.owner else program.entry(),
        "define": names.__setitem__,
        "failed_import": lambda: names.get(FAILED_STAR_IMPORT),
    }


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
    if not isinstance(value, type) and _compares_itself(value):
        return "own", None
    if inspect.ismethod(value):
        return "fields", {"self": value.__self__, "function": value.__func__}
    state = None if inspect.isroutine(value) or isinstance(value, type) else fields(value)
    return ("identity", None) if state is None else ("fields", state)


def _compares_itself(value: Any) -> bool:
    """Return False for a method, and for a node with no `__eq__`, which is equal by its items."""
    kind: Any = type(value)
    if kind.__eq__ is not object.__eq__:
        return not inspect.ismethod(value)
    return not nodes.is_node(value)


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
