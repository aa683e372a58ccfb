"""The globals of a test, in which whatever it does not define is the program's."""

import builtins
import functools
import sys
from types import ModuleType
from typing import Any

from ..calls.environment import implicit_names
from ..calls.nodes import CLASSES
from ..calls.plan import JobPlan
from . import pytest_api
from .link import Link

_NODE_CLASSES = frozenset(cls.__name__ for cls in CLASSES.values())


def names_for_test(link: Link, plan: JobPlan) -> dict[str, Any]:
    program = _ProgramNames(link, plan)
    fallback = _Builtins(program)
    module = sys.modules["test_solution"] = ModuleType("test_solution")
    sys.modules["pytest"] = pytest_api
    vars(module).update(__builtins__=fallback, __file__="test_solution.py")
    return vars(module)


class _ProgramNames:
    def __init__(self, link: Link, plan: JobPlan) -> None:
        self.link = link
        self.plan = plan

    @functools.cached_property
    def names(self) -> frozenset[str]:
        return frozenset(self.link.ask("names"))

    def get(self, name: str) -> Any:
        """Return a name's current value in the program, or raise KeyError."""
        if name in self.names or name in _NODE_CLASSES:
            return self.link.ask("name", name)
        if name in ("candidate", self.plan.name):
            return self.link.ask("name", None)
        raise KeyError(name)


class _Builtins(dict[str, Any]):
    """The test's builtins, which fall back on the program's names.

    The program cannot replace a builtin or a module of the test's, except by its entry point.
    """

    def __init__(self, program: _ProgramNames) -> None:
        super().__init__(vars(builtins), __import__=self._import, exit=sys.exit, quit=sys.exit)
        self._program = program
        if program.plan.owner is None:
            self.pop(program.plan.name, None)

    def __missing__(self, name: str) -> Any:
        standard = {"pytest": pytest_api, **implicit_names(leetcode=True)}
        if isinstance(standard.get(name), ModuleType) and name != self._program.plan.root:
            return self.setdefault(name, standard[name])
        try:
            value = self._program.get(name)
        except KeyError:
            value = standard[name]
        return self.setdefault(name, value) if callable(value) else value

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        if level == 0 and name != "solution":
            try:
                module = builtins.__import__(name, {}, {}, fromlist)
            except ModuleNotFoundError:
                pass
            else:
                # The user's file may be named like a standard module: `from queue import drain`.
                wanted = [item for item in fromlist or () if item != "*"]
                if all(hasattr(module, item) for item in wanted):
                    return module
        return _ProgramModule(self._program, (*name.split("."), *(fromlist or ())))


class _ProgramModule:
    """The program under any module name. `parts` of the import lead to the module itself."""

    _program: _ProgramNames
    _parts: tuple[str, ...]

    def __init__(self, program: _ProgramNames, parts: tuple[str, ...]) -> None:
        vars(self).update(_program=program, _parts=parts)

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            return sorted(n for n in self._program.names if not n.startswith("_"))
        try:
            return self._program.get(name)
        except KeyError:
            if name in self._parts:
                return _ProgramModule(self._program, (*self._parts, name))
            raise AttributeError(f"the program does not define {name}") from None

    def __setattr__(self, name: str, value: object) -> None:
        self._program.link.ask("define", name, value)

    def __call__(self, *args: object, **keywords: object) -> None:
        raise NameError(f"the program does not define {self._parts[-1]}")
