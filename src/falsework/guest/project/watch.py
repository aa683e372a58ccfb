"""Record the calls that tests make into a project, each as a script that makes it again.

A script holds the call and, before it, the calls that built and altered its objects.
"""

from __future__ import annotations

import dis
import gc
import inspect
import re
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from types import CodeType, FrameType, FunctionType
from typing import Any

from .arguments import Unrecordable
from .expressions import Project, Writer, resolve

_MOST_EVENTS = 60_000
"""Calls of any function that one test may make before it is no longer watched."""
_MOST_STEPS = 150
_KEPT = {True: 30, False: 6}
"""Scripts from one test that do, and that do not, reach a watched function."""
_INNER_CALLS = 6
_HISTORY = 8
_MOST_VARIABLES = 20_000
_PLAIN = (
    type(None),
    bool,
    int,
    float,
    complex,
    str,
    bytes,
    list,
    tuple,
    dict,
    set,
    frozenset,
    type,
)
_RESUMABLE = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
_ENDINGS = [code for name, code in dis.opmap.items() if name.startswith(("RETURN_", "YIELD_"))]
_IMPLICIT = (
    "__del__",
    "__post_init__",
    "__init_subclass__",
    "__set_name__",
    "__get__",
    "__missing__",
)


@dataclass(eq=False)
class _Step:
    number: int
    text: str
    setup: dict[str, str]
    uses: list[_Variable]
    reaches: bool = False


@dataclass(eq=False)
class _Variable:
    name: str
    value: Any
    made_by: _Step
    history: list[_Step] = field(default_factory=list)
    fields: dict[str, Any] = field(default_factory=dict)
    """Its public attributes as the project left them, to notice what a test assigns."""


class Watcher:
    """`request` has the project's `sources`, the `watched` spans of lines by file, and the
    `classes` whose instances are recorded even where the project makes them itself."""

    def __init__(self, request: dict[str, Any], work: str) -> None:
        self._project = Project(work, request["sources"])
        self._spans = {f"{work}/{path}": spans for path, spans in request["watched"].items()}
        self._classes = set(request["classes"])
        self._watched: dict[CodeType, list[int]] = {}
        self._functions: dict[CodeType, FunctionType | None] = {}
        self._variables: dict[int, _Variable] = {}
        self._closures: dict[CodeType, _Variable] = {}
        self._sent: set[str] = set()
        self._count = 0
        self._reset()

    @contextmanager
    def watching(self) -> Iterator[None]:
        outer = sys.gettrace()
        sys.settrace(self._called)
        try:
            yield
        finally:
            sys.settrace(outer)
            self._inside = False

    def report(self) -> dict[str, Any]:
        """Return the watched spans that were reached since the last report, and the new scripts."""
        scripts = []
        for reaches, most in _KEPT.items():
            steps = [step for step in self._steps if step.reaches == reaches]
            for step in steps[:: 1 + len(steps) // most]:
                lines = self._slice(step)
                code = "\n".join(line.text for line in lines)
                plain = re.sub(r"__\d+", "", code)
                if plain not in self._sent:
                    self._sent.add(plain)
                    setup = {name: text for line in lines for name, text in line.setup.items()}
                    scripts.append({"code": code, "setup": setup, "reaches": reaches})
        reached = sorted(self._reached)
        self._reset()
        return {"reached": reached, "scripts": scripts}

    def _reset(self) -> None:
        self._steps: list[_Step] = []
        self._reached: set[int] = set()
        self._inner: Counter[CodeType] = Counter()
        self._inside = False
        self._current: _Step | None = None
        self._events = 0

    def _called(self, frame: FrameType, *_: Any) -> Any:
        code = frame.f_code
        if code.co_filename not in self._project.files:
            is_stub = code.co_name == "__init__" and self._project.is_test_code(code.co_filename)
            if not is_stub or self._inside:
                return None
        self._events += 1
        if self._events > _MOST_EVENTS:
            sys.settrace(None)
            return None
        spans = self._spans_of(code)
        self._reached.update(spans)
        follow = None
        if self._inside:
            self._inner_call(frame, bool(spans))
        else:
            follow = self._outer_call(frame)
        if spans and self._current:
            self._current.reaches = True
        return follow

    def _spans_of(self, code: CodeType) -> list[int]:
        if code not in self._watched:
            spans = self._spans.get(code.co_filename, ()) if code.co_name != "<module>" else ()
            line = code.co_firstlineno
            self._watched[code] = [index for first, last, index in spans if first <= line <= last]
        return self._watched[code]

    def _outer_call(self, frame: FrameType) -> Any:
        """Record a call from a test, and return the function that hears of its end."""
        code, step = frame.f_code, None
        is_wrapper = code.co_flags & inspect.CO_NESTED and code.co_name != "__init__"
        if _begins(frame):
            if is_wrapper and code not in self._closures:
                return None  # the call of the function that it wraps is recorded instead
            step = self._current = self._record(frame)
        self._inside = True
        frame.f_trace_lines = False

        def ended(frame: FrameType, event: str, result: Any) -> Any:
            nonlocal step
            if event == "return":
                self._inside = False
                if step:
                    self._keep(step, frame, result)
                step = None
            return ended

        return ended

    def _inner_call(self, frame: FrameType, watched: bool) -> None:
        """Record a call that the project makes to a watched function, or to its class."""
        code = frame.f_code
        constructs = code.co_name == "__init__" and code.co_argcount > 0
        instance = frame.f_locals.get(code.co_varnames[0]) if constructs else None
        wanted = watched or any(c.__name__ in self._classes for c in type(instance).__mro__)
        nested = code.co_flags & inspect.CO_NESTED
        if wanted and not nested and self._inner[code] < _INNER_CALLS and _begins(frame):
            self._inner[code] += 1
            step = self._record(frame)
            if step:
                step.reaches = watched
            if step and constructs:
                self._bind(instance, step)

    def _record(self, frame: FrameType) -> _Step | None:
        if len(self._steps) >= _MOST_STEPS:
            return None
        try:
            step = self._write(lambda writer: self._call_text(frame, writer))
        except Exception:  # describing a test's objects runs their code, which may raise anything
            return None
        self._steps.append(step)
        return step

    def _write(self, text_from: Any) -> _Step:
        uses: list[_Variable] = []

        def variable_of(value: Any) -> str | None:
            variable = self._variables.get(id(value))
            if variable:
                self._note_assignments(variable)
                uses.append(variable)
            return variable.name if variable else None

        writer = Writer(self._project, variable_of)
        text = text_from(writer)
        self._count += 1
        return _Step(self._count, text, writer.setup, uses)

    def _call_text(self, frame: FrameType, writer: Writer) -> str:
        code = frame.f_code
        closure = self._closures.get(code)
        function = closure.value if closure else self._function_of(frame)
        args, kwargs = _arguments(frame, function)
        if closure:
            return writer.call(writer.of(closure.value), args, kwargs)
        module, name = frame.f_globals["__name__"], code.co_name
        if name == "__init__":
            if id(args[0]) in self._variables or _code_of(type(args[0]).__init__) is not code:
                raise Unrecordable
            return writer.call(writer.of(type(args[0])), args[1:], kwargs)
        owner_name = function.__qualname__.rpartition(".")[0]
        if name in _IMPLICIT or not function.__qualname__.endswith(name):
            raise Unrecordable
        if not owner_name:
            return writer.call(writer.imported(module, name), args, kwargs)
        member = vars(resolve(module, owner_name))[name]
        if name == "__new__":
            return writer.call(writer.of(args[0]), args[1:], kwargs)
        if isinstance(member, staticmethod):
            return writer.call(writer.imported(module, function.__qualname__), args, kwargs)
        receiver = self._receiver(args[0], writer)
        if name in ("__getattr__", "__setattr__"):
            name, args = args[1], args[1:]
        elif "property" not in type(member).__name__.lower():
            return writer.call(f"{receiver}.{name}", args[1:], kwargs)
        if not name.isidentifier() or name.startswith("__"):
            raise Unrecordable
        return f"{receiver}.{name}" + "".join(f" = {writer.of(value)}" for value in args[1:])

    def _receiver(self, value: Any, writer: Writer) -> str:
        """Return the name of a method's object. One whose making was not seen gets a variable."""
        named = isinstance(value, type) or self._project.global_name(value)
        if not named and id(value) not in self._variables:
            self._bind(value, self._write(lambda inner: inner.of(value)))
        return writer.of(value)

    def _function_of(self, frame: FrameType) -> FunctionType:
        code = frame.f_code
        if code.co_name == "__init__":
            return inspect.unwrap(type(frame.f_locals[code.co_varnames[0]]).__init__)  # type: ignore[no-any-return]
        if code not in self._functions and code.co_name.isidentifier():
            functions = (found for found in gc.get_objects() if type(found) is FunctionType)
            self._functions.update({function.__code__: function for function in functions})
        function = self._functions.setdefault(code, None)
        if function is None:
            raise Unrecordable
        return function

    def _keep(self, step: _Step, frame: FrameType, result: Any) -> None:
        """Add a finished call to the history of its objects, and name what it returned."""
        code = frame.f_code
        raised = code.co_code[frame.f_lasti] not in _ENDINGS
        for variable in step.uses:
            variable.fields = _public_fields(variable.value)
            if not raised:
                variable.history = [*variable.history[1 - _HISTORY :], step]
        if code.co_name == "__init__":
            result = frame.f_locals.get(code.co_varnames[0])
        if not raised and not code.co_flags & _RESUMABLE and type(result) not in _PLAIN:
            self._bind(result, step)

    def _bind(self, value: Any, step: _Step) -> None:
        if id(value) in self._variables or len(self._variables) > _MOST_VARIABLES:
            return
        words = re.sub(r"(?<=[a-z])(?=[A-Z])|\W", "_", type(value).__name__).strip("_").lower()
        variable = _Variable(f"{words}__{step.number}", value, step, fields=_public_fields(value))
        step.text = f"{variable.name} = {step.text}"
        self._variables[id(value)] = variable
        if type(value) is FunctionType and value.__code__.co_flags & inspect.CO_NESTED:
            self._closures[value.__code__] = variable

    def _note_assignments(self, variable: _Variable) -> None:
        if self._inside:
            return
        before, variable.fields = variable.fields, _public_fields(variable.value)
        for name, value in variable.fields.items():
            if before.get(name, variable) is not value:
                try:
                    step = self._write(lambda writer, value=value: writer.of(value))
                except Unrecordable:
                    continue
                step.text = f"{variable.name}.{name} = {step.text}"
                variable.history.append(step)

    def _slice(self, last: _Step) -> list[_Step]:
        """Return a step with those that it depends on, in order."""
        steps = [last]
        for step in steps:  # grows while it is walked
            for variable in step.uses:
                room = len(steps) < 2 * _HISTORY
                earlier = [s for s in variable.history if room and s.number < last.number]
                steps += [s for s in (variable.made_by, *earlier) if s not in steps]
        return sorted(steps, key=lambda step: step.number)


def _begins(frame: FrameType) -> bool:
    """Whether a call starts here. A generator that is resumed also counts as called."""
    code = frame.f_code
    return not code.co_flags & _RESUMABLE or frame.f_lineno == code.co_firstlineno


def _code_of(function: Any) -> CodeType | None:
    return getattr(inspect.unwrap(function), "__code__", None)


def _public_fields(value: Any) -> dict[str, Any]:
    try:
        fields = {} if type(value) is FunctionType else object.__getattribute__(value, "__dict__")
    except (AttributeError, TypeError):
        return {}
    return {name: held for name, held in fields.items() if str(name)[:1].isalpha()}


def _arguments(frame: FrameType, function: FunctionType) -> tuple[list[Any], dict[str, Any]]:
    """Return a call's arguments. Defaults are left out, since a change may alter them."""
    code, values = frame.f_code, frame.f_locals
    names = list(code.co_varnames)
    positional = names[: code.co_argcount]
    named = names[code.co_argcount : code.co_argcount + code.co_kwonlyargcount]
    starred = iter(names[len(positional) + len(named) :])
    rest = values[next(starred)] if code.co_flags & inspect.CO_VARARGS else ()
    extra = values[next(starred)] if code.co_flags & inspect.CO_VARKEYWORDS else {}
    defaults = dict(zip(reversed(positional), reversed(function.__defaults__ or ())))  # noqa: B905
    defaults.update(function.__kwdefaults__ or {})
    given = [n for n in (*positional, *named) if values[n] is not defaults.get(n, frame)]
    count = len(positional) if rest else max(len(positional) - len(function.__defaults__ or ()), 0)
    count = max(
        [count, *(positional.index(n) + 1 for n in given if n in names[: code.co_posonlyargcount])]
    )
    kwargs = {name: values[name] for name in given if name not in positional[:count]}
    return [*(values[name] for name in positional[:count]), *rest], {**kwargs, **extra}
