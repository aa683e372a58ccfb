"""Call a program's entry point on one input."""

import marshal
import random
import sys
from collections import deque
from collections.abc import Callable, Iterator, MappingView
from types import AsyncGeneratorType, CoroutineType, FunctionType
from typing import Any, TypeVar

from .. import wire
from . import described_arguments, module_loader, nodes, reports
from .clock import BRIEF, Clock
from .environment import RECURSION_LIMIT
from .observer import Observer
from .plan import JobPlan, Shapes
from .reports import Report

T = TypeVar("T")

_BRIEF_DEPTH = 1200
_NO_NODES: Shapes = ((), None)
_TAKES_ANY = 0x04  # CO_VARARGS
_NO_LISTS = (Iterator, range, deque, MappingView)


class LoadedProgram:
    """A program with its top level run, or with the reason why that failed."""

    def __init__(self, code: str, plan: JobPlan, clock: Clock) -> None:
        self.plan = plan
        self.clock = clock
        self.names: dict[str, Any] = {}
        self.broken: Report | None = None
        try:
            whole = module_loader.compiled(code)
        except Exception as error:
            self.broken = reports.refusal(error)
            return
        self.observer = Observer(code, plan.cover, plan.trace)
        random.seed(0)
        try:
            with self.observer:
                self.names = module_loader.load(code, whole, plan, clock)
        except BaseException as error:
            self.broken = reports.failure(error) | self.observer.take()
        self.observer.loaded()

    def answer(self, encoded: bytes, seconds: float) -> Report:
        """Call the entry point on a marshalled input, and report what it did."""
        if self.broken:
            return self.broken
        self.clock.spent = 0.0
        random.seed(0)
        call = self._call_design if self.plan.kind == "design" else self._call_function
        try:
            report = call(marshal.loads(encoded), seconds)
        except BaseException as error:
            report = reports.failure(error)
        report["cpu"] = self.clock.spent
        return report | self.observer.take()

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

    def _call_function(self, plain: tuple[Any, ...], seconds: float) -> Report:
        parameters, result = self.plan.shapes
        args = self._built(plain, parameters)
        if self.plan.leetcode and self.plan.owner:
            args = described_arguments.arrange(
                args, parameters, self._declared(len(args)), self.names
            )
        with self.observer:
            kind, value = self._limited(seconds, lambda: _typed(self.entry()(*args)))
        if result and result[0] == described_arguments.LABEL:
            value, result = described_arguments.named(value, args, len(plain)), None
        report = {"ending": "returned", "value": packed(value, result)}
        if kind not in _EAGER and issubclass(kind, _NO_LISTS):
            report["drained"] = kind.__name__
        if self.plan.arguments:
            shapes = parameters + (None,) * len(args)
            report["arguments"] = [
                _packed_argument(arg, shapes[at], value is None) for at, arg in enumerate(args)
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

    def _call_design(self, plain: tuple[Any, ...], seconds: float) -> Report:
        names, lists = plain
        shapes = [self.plan.shapes, *(self.plan.methods.get(n, _NO_NODES) for n in names[1:])]
        calls = [self._built(args, shape[0]) for args, shape in zip(lists, shapes, strict=True)]

        def operate() -> list[Any]:
            instance = self.entry()(*calls[0])
            results = [None]
            for at in range(1, len(names)):
                value = _settled(getattr(instance, names[at])(*calls[at]))
                # Packed at once, for a later call may change the list that this one returned.
                results.append(packed(value, shapes[at][1]))
            return results

        with self.observer:
            report = {"ending": "returned", "value": self._limited(seconds, operate)}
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


_EAGER = frozenset({type(None), bool, int, float, str, list, tuple, dict, set})


def _typed(value: Any) -> tuple[type, Any]:
    return type(value), _settled(value)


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
