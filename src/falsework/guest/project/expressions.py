"""Write a live value as a Python expression that builds it again in another process.

The project's objects are never taken apart: their private fields may be what a change renames.
They are named by the variable that holds them, or built by their public constructor.
"""

from __future__ import annotations

import ast
import builtins
import collections
import copy
import dataclasses
import enum
import functools
import inspect
import io
import linecache
import math
import os
import pickle
import re
import sys
import tempfile
import textwrap
import types
from collections.abc import Callable, Collection
from itertools import islice
from pathlib import Path, PurePath
from typing import Any

from .arguments import Unrecordable

ON_DISK = '''def on_disk(name, content):
    """Make a file, or from a dict a folder, and return its name."""
    if isinstance(content, dict):
        Path(name).mkdir(exist_ok=True)
        for child, inner in content.items():
            on_disk(f"{name}/{child}", inner)
    else:
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name'''

_MOST_PARTS = 1500
_MOST_DRAINED = 60
_LARGEST_FILE = 20_000
_HOLDERS: tuple[Any, ...] = (dict, list, tuple, set, frozenset, str, bytes, int, float)


class Project:
    """Tells the project's own code from its tests and from libraries."""

    def __init__(self, work: str, sources: Collection[str]) -> None:
        self.work = work
        self.files = {f"{work}/{path}": path for path in sources}
        self._globals: dict[int, tuple[str, str, Any]] = {}
        self._modules_seen = 0

    def owns(self, thing: Any) -> bool:
        return _file_of(thing) in self.files

    def is_test_code(self, filename: str) -> bool:
        inside = filename.startswith((self.work + "/", "<doctest"))
        return inside and filename not in self.files

    def global_name(self, value: Any) -> tuple[str, str] | None:
        """Return the module and the name under which the project holds an object."""
        if self._modules_seen != len(sys.modules):
            self._modules_seen = len(sys.modules)
            for module_name, module in list(sys.modules.items()):
                names = getattr(module, "__dict__", {})
                if names.get("__file__") in self.files:
                    for name, held in list(names.items()):
                        self._globals.setdefault(id(held), (module_name, name, held))
        found = self._globals.get(id(value))
        return found[:2] if found else None


class Writer:
    """Writes the values of one call. `setup` gains the statements that define the names used."""

    def __init__(self, project: Project, variable_of: Callable[[Any], str | None]) -> None:
        self.setup: dict[str, str] = {}
        self._project, self._variable_of = project, variable_of
        self._parts = 0

    def of(self, value: Any) -> str:
        kind = type(value)
        self._parts += 1 + (len(value) // 10 if kind in (str, bytes) else 0)
        if self._parts > _MOST_PARTS:
            raise Unrecordable
        if kind is str:
            return self._path(value) or repr(value)
        if kind is float and not math.isfinite(value):
            return f"float({str(value)!r})"
        if value is None or value is ... or kind in (bool, int, float, complex, bytes):
            return repr(value)
        if kind is dict:
            return "{" + ", ".join(f"{self.of(k)}: {self.of(v)}" for k, v in value.items()) + "}"
        if kind is list:
            return f"[{', '.join(map(self.of, value))}]"
        if kind is tuple:
            return f"({''.join(self.of(item) + ', ' for item in value)})"
        if kind is set:
            return f"{{{', '.join(sorted(map(self.of, value)))}}}" if value else "set()"
        return self._variable_of(value) or self._named(value) or self._built(value)

    def imported(self, module: str, qualified: str) -> str:
        name = qualified.partition(".")[0]
        if module != "builtins":
            self.setup[name] = f"from {module} import {name}"
        return qualified

    def call(self, callee: str, args: Collection[Any], kwargs: dict[str, Any]) -> str:
        if not all(name.isidentifier() for name in kwargs):
            raise Unrecordable
        named = [f"{name}={self.of(value)}" for name, value in kwargs.items()]
        return f"{callee}({', '.join([*map(self.of, args), *named])})"

    def _named(self, value: Any) -> str | None:
        """Return how code refers to a module, a class, a function or a constant."""
        if isinstance(value, types.ModuleType):
            name = value.__name__.rpartition(".")[2]
            self.setup[name] = f"import {value.__name__}" + f" as {name}" * (name != value.__name__)
            return name
        if isinstance(value, enum.Enum) and value.name in type(value).__members__:
            return f"{self.of(type(value))}.{value.name}"
        if isinstance(value, (type, types.FunctionType)):
            filename = _file_of(value)
            if self._project.is_test_code(filename):
                return self._from_source(value, filename)
        if isinstance(value, type) or inspect.isroutine(value):
            holder = getattr(value, "__self__", None) or getattr(value, "__objclass__", None)
            bound = isinstance(value, types.MethodType) or holder is not None
            if bound and not isinstance(holder, types.ModuleType):
                return f"{self.of(getattr(value, '__self__', holder))}.{value.__name__}"
            if resolve(value.__module__, value.__qualname__) is value:
                return self.imported(value.__module__, value.__qualname__)
        held = self._project.global_name(value)
        return self.imported(*held) if held else None

    def _built(self, value: Any) -> str:
        kind = type(value)
        if isinstance(value, PurePath):
            name = self.imported("pathlib", "Path" if isinstance(value, Path) else kind.__name__)
            return f"{name}({self.of(str(value))})"
        if kind is types.GeneratorType:
            return self.call("iter", [_items_of_copy(value)], {})
        if kind in (io.StringIO, io.BytesIO):
            return self.call(self.imported("io", kind.__name__), [value.getvalue()], {})
        if isinstance(value, io.IOBase) and isinstance(getattr(value, "name", None), str):
            return self.call("open", [value.name, value.mode], {})  # type: ignore[attr-defined]
        if kind is re.Pattern:
            return self.call(f"{self.of(re)}.compile", [value.pattern, int(value.flags)], {})
        if kind is functools.partial:
            return self.call(self.of(kind), [value.func, *value.args], value.keywords)
        if kind is types.SimpleNamespace:
            return self.call(self.of(kind), [], vars(value))
        if dataclasses.is_dataclass(value):
            fields = [field.name for field in dataclasses.fields(value) if field.init]
            return self.call(self.of(kind), [], {name: getattr(value, name) for name in fields})
        if isinstance(value, tuple) and hasattr(kind, "_fields"):
            return self.call(self.of(kind), value, {})
        if kind is collections.defaultdict:
            return self.call(self.of(kind), [value.default_factory, dict(value)], {})
        if kind is collections.deque:
            return self.call(self.of(kind), [list(value), value.maxlen], {})
        if kind.__module__ == "datetime":
            self.of(sys.modules["datetime"])
            return repr(value)
        return self._constructed(value)

    def _constructed(self, value: Any) -> str:
        kind: Any = type(value)
        local = self._project.owns(kind) or self._project.is_test_code(_file_of(kind))
        own_constructor = inspect.isfunction(kind.__init__) or inspect.isfunction(kind.__new__)
        for base in _HOLDERS:
            if isinstance(value, base) and not (local and own_constructor):
                return self.call(self.of(kind), [base(value)], {})
        if kind is object or (local and not own_constructor and kind.__new__ is object.__new__):
            return f"{self.of(kind)}()"
        if local and own_constructor:
            raise Unrecordable
        maker, arguments, *rest = value.__reduce_ex__(2)
        if maker is iter and rest and isinstance(rest[0], int):
            arguments, rest = (arguments[0][rest[0] :],), []
        if (maker is iter or maker is kind) and not any(rest):
            return self.call(self.of(maker), arguments, {})
        if local or kind.__module__.startswith(("_pytest", "unittest", "mock")):
            raise Unrecordable
        return self.call(f"{self.of(pickle)}.loads", [pickle.dumps(value)], {})

    def _from_source(self, value: Any, filename: str) -> str:
        """Copy a test's own function or class, since its module may not import without pytest."""
        name = str(value.__name__)
        if name in self.setup:
            return name
        members = vars(value).values() if isinstance(value, type) else [value]
        functions = [member for member in members if inspect.isfunction(member)]
        source, free = _source_of(value, filename, functions)
        if name.isidentifier():
            self.setup[name] = source
        scope = dict(getattr(sys.modules.get(value.__module__), "__dict__", {}))
        for function in functions:
            scope.update(function.__globals__)
            cells = [cell.cell_contents for cell in function.__closure__ or ()]
            scope.update(zip(function.__code__.co_freevars, cells))  # noqa: B905
        scope.update({base.__name__: base for base in getattr(value, "__bases__", ())})
        for needed in sorted(free & scope.keys() - self.setup.keys()):
            if scope[needed] is not getattr(builtins, needed, self):
                written = self.of(scope[needed])
                self.setup.setdefault(needed, f"{needed} = {written}")
        return name if name.isidentifier() else f"({source})"

    def _path(self, text: str) -> str | None:
        """Return a test's file as a call that makes it in the current folder."""
        temporary = text.startswith(tempfile.gettempdir() + "/")
        in_project = text.startswith(self._project.work + "/")
        relative = re.fullmatch(r"\w[\w./-]*\.\w+", text) and os.access(text, os.R_OK)
        if "\0" in text or not (temporary or in_project or relative):
            return None
        path = Path(text)
        if not path.exists():
            return repr(path.name)
        self.imported("pathlib", "Path")
        self.setup["on_disk"] = ON_DISK
        return f"on_disk({path.name!r}, {self._content(path)!r})"

    def _content(self, path: Path) -> Any:
        self._parts += 20
        if self._parts > _MOST_PARTS or path.stat().st_size > _LARGEST_FILE:
            raise Unrecordable
        if path.is_dir():
            return {child.name: self._content(child) for child in sorted(path.iterdir())}
        data = path.read_bytes() if path.is_file() else b""
        return data.decode() if data.isascii() else data


def resolve(module: str, qualified: str) -> Any:
    """Return what a loaded module holds under a dotted name, or None."""
    found: Any = sys.modules.get(module)
    for part in qualified.split("."):
        found = getattr(found, part, None)
    return found


def _file_of(thing: Any) -> str:
    """Return the file in which a function or a class is written."""
    members = vars(thing).values() if isinstance(thing, type) else [thing]
    files = [member.__code__.co_filename for member in members if inspect.isfunction(member)]
    in_doctest = [file for file in files if file.startswith("<doctest")]
    if in_doctest or (files and not isinstance(thing, type)):
        return str((in_doctest or files)[0])
    return str(getattr(sys.modules.get(thing.__module__), "__file__", None))


def _items_of_copy(generator: Any) -> list[Any]:
    """Return what an unstarted generator will yield, by running a twin of it."""
    code, frame = generator.gi_code, generator.gi_frame
    if inspect.getgeneratorstate(generator) != inspect.GEN_CREATED:
        raise Unrecordable
    values = frame.f_locals
    cells = tuple(types.CellType(values[name]) for name in code.co_freevars)
    twin = types.FunctionType(code, frame.f_globals, None, None, cells)
    arguments = [copy.copy(values[name]) for name in code.co_varnames[: code.co_argcount]]
    return list(islice(twin(*arguments), _MOST_DRAINED))


def _source_of(value: Any, filename: str, functions: list[Any]) -> tuple[str, set[str]]:
    """Return the text of a lambda, a function or a class, and the names that it reads."""
    text = "".join(linecache.getlines(filename))
    codes = [f.__code__ for f in functions if f.__code__.co_filename == filename]
    line = codes[0].co_firstlineno if codes else 0
    found = [
        node
        for node in _definitions_in(text)
        if getattr(node, "name", "<lambda>") == value.__name__
    ]
    if value.__name__ == "<lambda>":
        found = [node for node in found if node.lineno == line]
        found.sort(key=lambda node: -_likeness(node, codes[0]))
    else:
        found.sort(
            key=lambda node: (not node.lineno <= line <= node.end_lineno, abs(node.lineno - line))
        )
    if not found:
        raise Unrecordable
    node = found[0]
    rows = text.split("\n")[node.lineno - 1 : node.end_lineno]
    if isinstance(node, ast.Lambda):
        rows[-1] = rows[-1].encode()[: node.end_col_offset].decode()
        rows[0] = rows[0].encode()[node.col_offset :].decode()
    elif isinstance(node, ast.ClassDef) and node.decorator_list:
        rows = text.split("\n")[node.decorator_list[0].lineno - 1 : node.end_lineno]
    read = {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
    local = {name for code in codes for name in code.co_varnames}
    return textwrap.dedent("\n".join(rows)), read - local


@functools.lru_cache(maxsize=8)
def _definitions_in(text: str) -> list[Any]:
    kinds = (ast.Lambda, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
    return [node for node in ast.walk(ast.parse(text)) if isinstance(node, kinds)]


def _likeness(node: ast.Lambda, code: types.CodeType) -> int:
    """Tell apart the lambdas of one line, by how much of their compiled code is this one's."""
    compiled = compile(ast.Expression(node), "", "eval").co_consts
    other = next(constant for constant in compiled if isinstance(constant, types.CodeType))
    parts = ("co_varnames", "co_consts", "co_names", "co_code")
    return sum(getattr(other, part) == getattr(code, part) for part in parts)
