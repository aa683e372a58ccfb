"""How a test finds the program: under any name that it does not define, and through imports."""

import builtins
import functools
import importlib
import sys
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any

from ..calls import module_loader, reports
from ..calls.entry_point import LoadedProgram
from ..calls.environment import implicit_names
from ..calls.nodes import CLASSES
from ..calls.plan import JobPlan
from ..calls.reports import Report
from .link import Link

_NODE_CLASSES = frozenset(cls.__name__ for cls in CLASSES.values())


class ProgramView:
    """The program as a test sees it: across a `link`, or as a `program` in the same process.

    `ask` does one of `program_side.program_operations`.
    """

    def __init__(
        self,
        plan: JobPlan,
        ask: Callable[..., Any],
        *,
        link: Link | None = None,
        program: LoadedProgram | None = None,
    ) -> None:
        self.plan = plan
        self.ask = ask
        self.link = link
        self.program = program
        self.stem = plan.module.rpartition(".")[2]

    @functools.cached_property
    def names(self) -> frozenset[str]:
        return frozenset(self.ask("names"))

    def get(self, name: str) -> Any:
        """Return a name's current value in the program, or raise KeyError."""
        if self.program and name in self.program.names:
            return self.program.names[name]
        if name in self.names or name in _NODE_CLASSES:
            return self.ask("name", name)
        if name in ("candidate", self.plan.name):
            return self.ask("entry")
        return _library(self.ask("modules")[name])

    def builtins(self) -> dict[str, Any]:
        """Return the builtins for a test's module."""
        return _Builtins(self)

    def blame(self, error: BaseException) -> Report:
        """Return the report for a test's failure, with the program's line if it arose there."""
        if type(error) is NameError and not (self.link and self.link.lost):
            error = self.ask("failed_import") or error
        report = reports.failure(error)
        return report | {"line": report.get("line") or vars(error).get("_program_line")}

    def imported(self, name: str, fromlist: Sequence[str], level: int) -> Any:
        """Return what an import statement of the test's gets."""
        wanted = [item for item in fromlist if item != "*"]
        parts = [*filter(None, name.split(".")), *wanted]
        shadows = name == self.stem and self.names.issuperset(wanted)
        if level == 0 and name != module_loader.MODULE and not shadows:
            try:
                module = builtins.__import__(name, {}, {}, fromlist)
            except ModuleNotFoundError as error:
                if error.name not in [".".join(parts[: at + 1]) for at in range(len(parts))]:
                    raise
            else:
                # The user's file may be named like a standard module: `from queue import drain`.
                if all(hasattr(module, item) for item in wanted):
                    return module
        if self.program and (path := self._path_to_program(name, wanted)):
            _register(self.program.module, path)
            return sys.modules[name if fromlist else path[0]]
        return _ProgramModule(self, tuple(parts))

    def _path_to_program(self, name: str, wanted: list[str]) -> list[str]:
        """Return the dotted name by which an import reaches the program, if it surely does."""
        parts = list(filter(None, name.split(".")))
        is_named = parts and parts[-1] in (self.stem or parts[-1], module_loader.MODULE)
        if is_named or (parts and self.plan.root in wanted and wanted != [self.stem]):
            return parts if self.plan.name not in set(wanted) - self.names else []
        return [*parts, self.stem] if parts and wanted == [self.stem] else []


def _library(name: str) -> ModuleType:
    """Return the test's own copy of a library that the program imports, or raise KeyError."""
    try:
        return importlib.import_module(name)
    except ImportError:
        raise KeyError(name) from None


def _register(module: ModuleType, path: list[str]) -> None:
    """Enter the program in `sys.modules`, where `mock.patch("src.cart.tax")` looks for it."""
    sys.modules[".".join(path)] = child = module
    for end in range(len(path) - 1, 0, -1):
        name = ".".join(path[:end])
        parent = sys.modules.setdefault(name, ModuleType(name))
        setattr(parent, path[end], child)
        child = parent


class _Builtins(dict[str, Any]):
    """The test's builtins, which fall back on the program's names.

    The program cannot replace a builtin or a module of the test's, except by its entry point.
    """

    def __init__(self, program: ProgramView) -> None:
        super().__init__(vars(builtins), __import__=self._import, exit=sys.exit, quit=sys.exit)
        self._program = program
        entry = [] if program.plan.owner else [program.plan.name]
        for name in (*implicit_names(program.plan.leetcode), *entry):
            self.pop(name, None)

    def __missing__(self, name: str) -> Any:
        if name == "_":  # the last value that a doctest showed
            return vars(builtins)[name]
        standard = implicit_names(leetcode=True)
        is_module = name == "pytest" or isinstance(standard.get(name), ModuleType)
        if is_module and name != self._program.plan.root:
            return self.setdefault(name, importlib.import_module(name))
        try:
            value = self._program.get(name)
        except KeyError:
            value = standard[name]
        # Across a link each lookup is a request. A variable may change, so it is read anew.
        return self.setdefault(name, value) if callable(value) and self._program.link else value

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        return self._program.imported(name, fromlist or (), level)


class _ProgramModule:
    """The program under any module name. `parts` of the import lead to the module itself."""

    _program: ProgramView
    _parts: tuple[str, ...]

    def __init__(self, program: ProgramView, parts: tuple[str, ...]) -> None:
        vars(self).update(_program=program, _parts=parts)

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            return sorted(n for n in self._program.names if not n.startswith("_"))
        try:
            return self._program.get(name)
        except KeyError:
            if name in self._parts:
                return _ProgramModule(self._program, (*self._parts, name))
        if not name.startswith("_"):
            self._refuse_if_another_module()
        raise AttributeError(f"the program does not define {name}")

    def __setattr__(self, name: str, value: object) -> None:
        self._program.ask("define", name, value)

    def __call__(self, *args: object, **keywords: object) -> None:
        self._refuse_if_another_module()
        raise NameError(f"the program does not define {self._parts[-1]}")

    def _refuse_if_another_module(self) -> None:
        """Raise if the import names neither the program's file nor its entry point."""
        program, module = self._program, self._parts[0]
        is_program = {program.stem, program.plan.root, module_loader.MODULE} & set(self._parts)
        if program.stem and not is_program and module not in sys.modules:
            raise ModuleNotFoundError(f"No module named {module!r}")
