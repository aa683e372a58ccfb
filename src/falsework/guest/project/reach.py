"""Record what each test can depend on: the lines that it runs, and where that cannot be seen."""

from __future__ import annotations

import ast
import builtins
import os
import resource
import sys
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain
from operator import is_
from typing import Any

from . import probes

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_CACHE = type(lru_cache(maxsize=None)(len))


class Reach:
    """Puts a probe at the head of each basic block of the source's functions.

    A set of lines is a number with one bit for each, which is small enough to keep for every test.
    """

    def __init__(self, work: str, sources: Sequence[str]) -> None:
        self._prefix = work + "/"
        self._hit = bytearray()
        self._blocks: list[tuple[str, int]] = []
        self._marked: set[str] = set()
        self._own: dict[str, int] = {}
        self._shared: dict[str, int] = {}
        self._state = _ModuleState(self._prefix)
        self._has_begun, self._children = False, 0
        self._reads_source = False
        vars(builtins)["__falsework_hit__"] = self._hit
        probes.on_import({self._prefix + name for name in sources}, self._mark)
        sys.addaudithook(self._heard)

    def enter_test(self) -> None:
        """What ran between tests, as on import, may have set something up for all of them."""
        self._collect(self._shared)
        self._own, self._reads_source = {}, False
        if not self._has_begun:
            self._state.has_changed()
        self._has_begun = True
        self._children = _work_of_children()

    def enter_shared_fixture(self) -> None:
        self._collect(self._own)

    def leave_shared_fixture(self) -> None:
        self._collect(self._own, self._shared)

    def leave_test(self) -> dict[str, Any]:
        """Return the test's lines. If it leaves state behind, later tests may depend on them."""
        self._collect(self._own)
        if self._state.has_changed():
            for path, lines in self._own.items():
                self._shared[path] = self._shared.get(path, 0) | lines
        opaque = self._reads_source or _work_of_children() != self._children or _has_children()
        return {"lines": _in_hex(self._own), "opaque": opaque}

    def report(self) -> dict[str, Any]:
        self._collect(self._shared)
        files = (getattr(module, "__dict__", {}).get("__file__") for module in _modules())
        return {
            "kind": "reach",
            "shared": _in_hex(self._shared),
            "marked": sorted(self._marked),
            "loaded": sorted({f for f in files if isinstance(f, str) and "-packages/" in f}),
        }

    def _collect(self, *totals: dict[str, int]) -> None:
        at = self._hit.find(1)
        while at >= 0:
            self._hit[at] = 0
            path, lines = self._blocks[at]
            for total in totals:
                total[path] = total.get(path, 0) | lines
            at = self._hit.find(1, at + 1)

    def _heard(self, event: str, arguments: tuple[Any, ...]) -> None:
        """A linter's or a documentation's test reads the source as data."""
        if event == "open" and isinstance(arguments[0], (str, os.PathLike)):
            name = str(arguments[0])
            if name.endswith(".py") and (name.startswith(self._prefix) or name[0] != "/"):
                self._reads_source = True

    def _mark(self, path: str, tree: ast.Module) -> None:
        name = path[len(self._prefix) :]
        self._marked.add(name)
        self._mark_under(name, tree, in_function=False)

    def _mark_under(self, name: str, node: ast.AST, *, in_function: bool) -> None:
        """Only statements are visited, since walking every expression would take seconds."""
        in_function = in_function or isinstance(node, _FUNCTIONS)
        for field in ("body", "orelse", "finalbody", "handlers", "cases"):
            body = getattr(node, field, None)
            for child in body or ():
                self._mark_under(name, child, in_function=in_function)
            is_block = body and isinstance(body[0], ast.stmt)
            if body and is_block and in_function and not isinstance(node, ast.ClassDef):
                setattr(node, field, list(self._with_probes(name, body)))

    def _with_probes(self, name: str, body: list[ast.stmt]) -> Iterator[ast.stmt]:
        documented = probes.is_text(body[0])
        yield from body[:documented]
        number = None
        for statement in body[documented:] or [ast.copy_location(ast.Pass(), body[0])]:
            if number is None:
                number = len(self._blocks)
                self._blocks.append((name, 0))
                self._hit.append(0)
                yield probes.statement_at(f"__falsework_hit__[{number}] = 1", statement)
            self._blocks[number] = name, self._blocks[number][1] | 1 << statement.lineno
            yield statement
            if hasattr(statement, "body") or hasattr(statement, "cases"):
                number = None


class _ModuleState:
    """Tells whether the project's globals, class attributes and caches have changed.

    It sees which objects they are and how large, and nothing deeper.
    """

    def __init__(self, prefix: str) -> None:
        self._prefix, self._modules = prefix, 0
        self._scopes: list[Any] = []
        self._containers: list[Any] = []
        self._caches: list[Any] = []
        self._values: list[Any] = []
        self._sizes: list[int] = []

    def has_changed(self) -> bool:
        """Return whether anything differs from the last call. `id` would wake every audit hook."""
        if self._modules != len(sys.modules):
            self._find()
        values = list(chain.from_iterable(list(scope.values()) for scope in self._scopes))
        sizes = [*map(len, self._containers), *(c.cache_info().currsize for c in self._caches)]
        alike = len(values) == len(self._values) and all(map(is_, values, self._values))
        changed = not alike or sizes != self._sizes
        self._values, self._sizes = values, sizes
        return changed

    def _find(self) -> None:
        self._modules = len(sys.modules)
        spaces = (getattr(module, "__dict__", {}) for module in _modules())
        self._scopes = [s for s in spaces if str(s.get("__file__")).startswith(self._prefix)]
        names = {scope.get("__name__") for scope in self._scopes}
        self._containers, self._caches = [], []
        seen = set()
        for scope in self._scopes:  # grows while it is walked
            for name, value in list(scope.items()):
                kind = type(value)
                if id(value) in seen or name == "__builtins__":
                    continue
                seen.add(id(value))
                if kind is _CACHE:
                    self._caches.append(value)
                elif issubclass(kind, (dict, list, set)) and kind.__module__ not in names:
                    self._containers.append(value)
                elif (value if issubclass(kind, type) else kind).__module__ in names:
                    self._scopes += _attributes(value)


def _attributes(value: object) -> list[Any]:
    """The attributes of a class or an instance. A test class's are the runner's bookkeeping."""
    try:
        scope = vars(value)
    except Exception:
        return []
    return [] if any(str(name).startswith("test") for name in scope) else [scope]


def _modules() -> list[Any]:
    return [module for module in list(sys.modules.values()) if type(module) is type(sys)]


def _in_hex(lines: dict[str, int]) -> dict[str, str]:
    return {path: f"{bits:x}" for path, bits in lines.items()}


def _work_of_children() -> int:
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt


def _has_children() -> bool:
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return False
    except AttributeError:  # macOS has no `waitid` before Python 3.13
        return bool({"subprocess", "multiprocessing"} & sys.modules.keys())
    return True
