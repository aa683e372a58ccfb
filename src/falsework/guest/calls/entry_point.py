"""Call a program's entry point on one input."""

import contextlib
import marshal
import random
import sys
from collections import deque
from collections.abc import Callable, Iterator, MappingView, Sized
from dataclasses import dataclass, field
from itertools import chain, repeat
from types import AsyncGeneratorType, CoroutineType, FunctionType, ModuleType
from typing import Any, TypeVar

from .. import wire
from . import described_arguments, effects, module_loader, nodes, reports
from .clock import BRIEF, Clock
from .environment import RECURSION_LIMIT
from .folder import WorkingFolder
from .observer import Observer
from .plan import MARSHAL_VERSION, JobPlan, Shapes
from .reports import Report
from .state import SavedState

T = TypeVar("T")

_BRIEF_DEPTH = 1200
_NO_NODES: Shapes = ((), None)
_TAKES_ANY = 0x04  # CO_VARARGS
_NO_LISTS = (Iterator, range, deque, MappingView)
_EAGER = frozenset({type(None), bool, int, float, str, list, tuple, dict, set})
_SHORT = 200


@dataclass(frozen=True)
class JobContext:
    """What all the programs of one job share. Making one takes over the process's output."""

    clock: Clock = field(default_factory=Clock)
    printed: effects.Printed = field(default_factory=effects.Printed)
    folder: WorkingFolder = field(default_factory=WorkingFolder)


@dataclass
class _Call:
    """One call in progress. It keeps what the program was given, for when the call raises."""

    encoded: bytes
    seconds: float
    args: list[Any] | None = None
    receiver: object = None


class LoadedProgram:
    """A program with its top level run, or with the reason why that failed."""

    def __init__(self, code: str, plan: JobPlan, job: JobContext) -> None:
        self.code = code
        self.plan = plan
        self.job = job
        self.clock = job.clock
        self.module = ModuleType(module_loader.MODULE)
        self.names = vars(self.module)
        self.broken: Report | None = None
        self._state: SavedState | None = None
        try:
            whole = module_loader.compiled(code)
        except Exception as error:
            self.broken = reports.refusal(error)
            return
        self.observer = Observer(code, plan.cover, plan.trace)
        job.folder.clear()
        random.seed(0)
        try:
            with self.observer:
                self.module = module_loader.load(code, whole, plan, job.clock)
        except BaseException as error:
            self.broken = reports.failure(error) | self.observer.take()
        self.names = vars(self.module)
        self.observer.loaded()
        job.printed.take()
        job.folder.written(keep=True)
        if not plan.keep_state:
            siblings = [vars(sys.modules[name]) for name in plan.siblings if name in sys.modules]
            self._state = SavedState([self.names, *siblings])

    @property
    def reusable(self) -> bool:
        """Whether a second call would start as the plan says that it should."""
        return self._state is None or self._state.complete

    def answer(self, encoded: bytes, seconds: float) -> Report:
        """Call the entry point on a marshalled input, and report what it did."""
        if self.broken:
            return self.broken
        self.clock.spent = 0.0
        if not self.plan.keep_state:
            random.seed(0)
        call = _Call(encoded, seconds)
        make = self._call_design if self.plan.kind == "design" else self._call_function
        try:
            report = make(call)
        except BaseException as error:
            report = self.failure(error)
        report["cpu"] = self.clock.spent
        report |= self.observer.take()
        printed = self.job.printed.take()
        files = self.job.folder.written(keep=self.plan.keep_state)
        if self.plan.effects and report["ending"] in ("returned", "raised"):
            report = self._effects(call, printed, files) | report
        if self._state:
            self._state.restore()
        return report

    def failure(self, error: BaseException) -> Report:
        """Return the report for an error. A name may be undefined because an import failed."""
        if type(error) is NameError:
            error = self.names.get(module_loader.FAILED_STAR_IMPORT, error)
        return reports.failure(error)

    def entry(self) -> Any:
        """Return the function, the design class, or the method of a fresh instance."""
        plan = self.plan
        root = module_loader.find(self.names, plan.root)
        if plan.owner is None:
            return root
        if not hasattr(root, plan.name):
            raise module_loader.MissingEntry(
                f"the program does not define {plan.owner}.{plan.name}"
            )
        unbound = isinstance(vars(root).get(plan.name), (staticmethod, classmethod))
        return getattr(root if unbound else root(), plan.name)

    def _call_function(self, call: _Call) -> Report:
        parameters, result = self.plan.shapes
        plain = marshal.loads(call.encoded)
        args = self._built(plain, parameters)
        if self.plan.leetcode and self.plan.owner:
            args = described_arguments.arrange(
                args, parameters, self._declared(len(args)), self.names
            )
        call.args = args

        def work() -> tuple[Any, Any]:
            function = self.entry()
            if self.plan.owner:
                call.receiver = getattr(function, "__self__", None)
            returned = self._applied(function, self.plan.name, args)
            return returned, _settled(returned)

        with self.observer:
            returned, value = self._limited(call.seconds, work)
        if result and result[0] == described_arguments.LABEL:
            value, result = described_arguments.named(value, args, len(plain)), None
        report = {"ending": "returned", "value": packed(value, result)}
        if type(returned) not in _EAGER:
            report |= _how_it_was_returned(returned)
        if self.plan.arguments:
            shapes = parameters + (None,) * len(args)
            report["arguments"] = [
                _packed_argument(arg, shapes[at], value is None) for at, arg in enumerate(args)
            ]
        return report

    def _applied(self, function: Any, name: str, args: list[Any]) -> Any:
        """Call a function with an input's values, those of keyword-only parameters by name."""
        if name not in self.plan.keywords:
            return function(*args)
        count, keywords = self.plan.keywords[name]
        return function(*args[:count], **dict(zip(keywords, args[count:], strict=False)))

    def _effects(self, call: _Call, printed: str, files: dict[str, str]) -> Report:
        report: Report = {}
        if printed:
            report["printed"] = printed
        if files:
            report["files"] = effects.bounded_files(files)
        if call.receiver is not None and not isinstance(call.receiver, type):
            report["receiver"] = effects.packed_fields(call.receiver)
        if call.args is None or _marshalled(call.args) == call.encoded:
            return report  # unchanged arguments need not travel back
        most_items = len(call.encoded) + effects.MOST_ITEMS
        shapes = self.plan.shapes[0] if self.plan.kind == "function" else ()
        report["arguments"] = [
            effects.packed(arg, shape, most_items)
            for arg, shape in zip(call.args, chain(shapes, repeat(None)), strict=False)
        ]
        return report

    def _limited(self, seconds: float, work: Callable[[], T]) -> T:
        if seconds >= BRIEF or self.plan.cover or self.plan.trace:
            return self.clock.limit(seconds, work)
        # Unwinding a runaway recursion would take far longer than the limit itself.
        sys.setrecursionlimit(_BRIEF_DEPTH)
        try:
            return self.clock.limit_briefly(seconds, work)
        finally:
            sys.setrecursionlimit(RECURSION_LIMIT)

    def _declared(self, given: int) -> int:
        """Return how many arguments the method takes, or `given` if that cannot be told."""
        method = getattr(self.names.get(self.plan.root), "__dict__", {}).get(self.plan.name)
        if not isinstance(method, FunctionType) or method.__code__.co_flags & _TAKES_ANY:
            return given
        return method.__code__.co_argcount - 1

    def _call_design(self, call: _Call) -> Report:
        names, lists = marshal.loads(call.encoded)
        shapes = [self.plan.shapes, *(self.plan.methods.get(n, _NO_NODES) for n in names[1:])]
        calls = [self._built(args, shape[0]) for args, shape in zip(lists, shapes, strict=True)]
        call.args = [names, calls]

        def operate() -> list[Any]:
            call.receiver = self._applied(self.entry(), self.plan.name, calls[0])
            results = [None]
            for at in range(1, len(names)):
                method = getattr(call.receiver, names[at])
                value = _settled(self._applied(method, names[at], calls[at]))
                # Packed at once, for a later call may change the list that this one returned.
                results.append(packed(value, shapes[at][1]))
            return results

        with self.observer:
            report = {"ending": "returned", "value": self._limited(call.seconds, operate)}
        if self.plan.arguments:
            report["arguments"] = [wire.pack(names), _packed_argument(calls, None, False)]
        return report

    def _built(self, args: Any, shapes: tuple[nodes.Shape, ...]) -> list[Any]:
        built = list(args or ())
        for at, shape in enumerate(shapes[: len(built)]):
            if shape is not None and shape[0] != described_arguments.LABEL:
                built[at] = nodes.build(built[at], shape, self.names)
        return built


def packed(value: Any, shape: nodes.Shape) -> Any:
    return wire.pack(nodes.with_empties(value, shape), nodes.notation)


def _packed_argument(value: Any, shape: nodes.Shape, is_answer: bool) -> Any:
    """Pack an argument after the call. A cycle in it is an error only if it is the answer."""
    try:
        return packed(value, shape)
    except nodes.Cycle:
        if is_answer:
            raise
        return {"opaque": [type(value).__name__, "a cycle"]}


def _marshalled(args: list[Any]) -> bytes | None:
    """Return the arguments as they would be sent, or None if they are no longer plain data."""
    try:
        return marshal.dumps(tuple(args), MARSHAL_VERSION)
    except (ValueError, MemoryError):
        return None


def _how_it_was_returned(value: Any) -> Report:
    """Return what packing loses of a result: that it is no list, and the text that it shows."""
    report: Report = {}
    if isinstance(value, _NO_LISTS):
        report["drained"] = type(value).__name__
    elif not isinstance(value, (CoroutineType, AsyncGeneratorType)) and _is_short(value):
        with contextlib.suppress(Exception):
            report["shown"] = repr(value)[: effects.LONGEST_TEXT]
    return report


def _is_short(value: Any) -> bool:
    """Return whether an object will be packed as plain data, of a size that a doctest may show."""
    if type(value).__module__ in ("fractions", "decimal"):
        return True
    plain = wire.reduced(value)
    return plain is not NotImplemented and (not isinstance(plain, Sized) or len(plain) < _SHORT)


def _settled(value: Any) -> Any:
    """Return the result of a coroutine, or the items of an iterator, while the clock runs."""
    if type(value) in _EAGER:
        return value
    if isinstance(value, AsyncGeneratorType):
        value = _collected(value)
    if isinstance(value, CoroutineType):
        value = awaited(value)
    return wire.drained(value) if isinstance(value, Iterator) else value


def awaited(coroutine: Any) -> Any:
    import asyncio

    return asyncio.run(coroutine)


async def _collected(generator: Any) -> Iterator[Any]:
    items = []
    async for item in generator:
        items.append(item)
        if len(items) > wire.MOST_ITEMS:
            break
    return iter(items)
