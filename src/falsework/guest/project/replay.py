"""Call one function on recorded and generated inputs, and report what can be seen of each call."""

from __future__ import annotations

import contextlib
import functools
import importlib
import inspect
import io
import os
import random
import re
import runpy
import sys
import time
import warnings
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from types import FunctionType
from typing import Any

from .. import wire
from ..snapshots import fields
from .arguments import DEFAULT, put_together
from .functions import defined
from .messages import OutOfTime, cpu_limit, described, frames, send
from .tracer import Tracer

_MOST_ITEMS = 500
"""How much of an iterator is compared, since it may be endless."""
_MOST_FILES, _LONGEST_FILE = 32, 10_000
_INCIDENTAL_FILE = re.compile(r"\.pyc\b|/tmp[a-z0-9_]{8}[^/]*$")
_CONTAINERS = (list, dict, set, bytearray)
_KNOWN_TO_THE_WIRE = ("builtins", "collections", "decimal", "fractions", "pathlib", "uuid")


class _Unobservable(Exception):
    """The result is something, such as a function, of which two cannot be compared."""


class _WrittenFiles:
    """Hears which files are opened for writing, wherever they are."""

    def __init__(self) -> None:
        self._paths: set[str] = set()
        sys.addaudithook(self._heard)

    def take(self) -> dict[str, str]:
        """Return the start of each file that was written since the last time, by its name."""
        paths, self._paths = sorted(self._paths), set()
        files = {}
        for path in map(Path, paths[:_MOST_FILES]):
            if path.is_file() and not _INCIDENTAL_FILE.search(str(path)):
                with contextlib.suppress(OSError), path.open(errors="backslashreplace") as file:
                    files[path.name] = file.read(_LONGEST_FILE)
        return files

    def _heard(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR):
            self._paths.update([] if isinstance(arguments[0], int) else [os.fsdecode(arguments[0])])


def replay(request: dict[str, Any], work: Path) -> None:
    warnings.simplefilter("ignore")
    sys.path += [entry for entry in request["paths"] if entry not in sys.path]
    path = str(work / request["path"])
    if request["module"] == "__main__":
        loaded: object = runpy.run_path(path)
    else:
        loaded = importlib.import_module(request["module"])
    function = defined(path, request["function"])
    if function is None or loaded is None:
        return
    written = _WrittenFiles()
    late, end = 0, time.process_time() + max(10 * request["cpu"], 2.0)
    for text in request["inputs"]:
        tracer = Tracer(str(work)) if request["cover"] else None
        began = time.process_time()
        result = _outcome(function, bytes.fromhex(text), request, str(work), tracer)
        lines = tracer.report()["lines"].get(request["path"], []) if tracer else []
        cpu = time.process_time() - began
        send(kind="outcome", cpu=cpu, lines=lines, files=written.take(), **result)
        late += result["ending"] == "time-limit"
        if late >= request["max_timeouts"] or time.process_time() > end:
            break
    send(kind="done")


def _outcome(
    function: FunctionType, data: bytes, request: dict[str, Any], work: str, tracer: Tracer | None
) -> dict[str, Any]:
    try:
        with cpu_limit(request["cpu"] * (3 if tracer else 1)):
            values = _values(function, wire.loads(data, _no_opaque))
            if tracer:
                tracer.start()
            seen = _observe(function, values)
            return {"ending": "returned", **{k: wire.to_bytes(v).hex() for k, v in seen.items()}}
    except OutOfTime as error:
        return {"ending": "time-limit", "error": str(error)}
    except (_Unobservable, wire.Endless):
        return {"ending": "output-limit", "error": "a result that cannot be compared"}
    except BaseException as error:
        lines = [at for path, at in frames(error, work) if path == request["path"]]
        return {"ending": "raised", "error": described(error), "line": lines[:1]}


def _no_opaque(name: str, _: str) -> None:
    raise ValueError(f"{name} cannot be built")


def _values(function: FunctionType, given: tuple[Any, ...]) -> dict[inspect.Parameter, Any]:
    """By position, since another author may have renamed the parameters."""
    parameters = inspect.signature(function, follow_wrapped=False).parameters.values()
    values = {}
    for at, parameter in enumerate(parameters):
        absent = at >= len(given) or given[at] == (DEFAULT,)
        value = parameter.default if absent else put_together(given[at])
        if value is not parameter.empty:
            values[parameter.replace(default=parameter.empty, annotation=parameter.empty)] = value
    return values


def _observe(function: FunctionType, values: dict[inspect.Parameter, Any]) -> dict[str, Any]:
    """Return a call's `value`, what it `printed`, and its `arguments` afterwards, all packed.

    The value is the answer. Printed text belongs to it, and so do changed objects, and containers
    that are changed in place of a result.
    """
    before = [_state(value) for value in values.values()]
    random.seed(0)
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        result = _call(function, values)
        answer = {"returns": wire.pack(result, _view)}
    if printed.getvalue():
        answer["prints"] = printed.getvalue()
    after = [_state(value) for value in values.values()]
    for at, value in enumerate(values.values()):
        incidental = result is not None and type(value) in _CONTAINERS
        if not incidental and after[at] != before[at]:
            answer[f"leaves argument {at + 1}"] = after[at]
    return {
        "value": answer["returns"] if len(answer) == 1 else {"dict": list(answer.items())},
        "printed": printed.getvalue(),
        "arguments": after,
    }


def _call(function: FunctionType, values: dict[inspect.Parameter, Any]) -> Any:
    positional, named = [], {}
    for parameter, value in values.items():
        if parameter.kind is parameter.VAR_POSITIONAL:
            positional += list(value)
        elif parameter.kind is parameter.VAR_KEYWORD:
            named.update(value)
        elif parameter.kind is parameter.KEYWORD_ONLY:
            named[parameter.name] = value
        else:
            positional.append(value)
    result = function(*positional, **named)
    if inspect.iscoroutine(result):
        return importlib.import_module("asyncio").run(result)
    return result


def _state(value: Any) -> Any:
    """An argument as it is now. Looking at an iterator would use it up."""

    def view(part: Any) -> Any:
        return None if isinstance(part, Iterator) or inspect.isroutine(part) else _view(part)

    try:
        return wire.pack(value, view, drain=False)
    except Exception:
        return None


def _view(value: Any) -> Any:
    """What an object shows its users: two right answers may differ in their private state."""
    kind = type(value)
    if inspect.isroutine(value) or inspect.isasyncgen(value) or kind is functools.partial:
        raise _Unobservable
    if isinstance(value, Iterator):
        return list(islice(value, _MOST_ITEMS))
    if isinstance(value, type) or kind.__module__.partition(".")[0] in _KNOWN_TO_THE_WIRE:
        return NotImplemented
    if hasattr(kind, "__iter__") and hasattr(kind, "__len__"):
        items = value.items() if hasattr(kind, "items") else value
        public = {k: v for k, v in (fields(value) or {}).items() if not k.startswith("_")}
        return {kind.__name__: list(islice(items, _MOST_ITEMS)), **_uncached(kind, public)}
    state = fields(value)
    if not state or hasattr(value, "_value_") or isinstance(value, BaseException):
        return NotImplemented
    return {kind.__name__: _uncached(kind, state)}


def _uncached(kind: type, state: dict[str, Any]) -> dict[str, Any]:
    return {
        name: value
        for name, value in state.items()
        if "cached" not in type(getattr(kind, name, None)).__name__.lower()
    }
