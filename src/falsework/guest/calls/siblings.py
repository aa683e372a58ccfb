"""Import a program as a module of its package, with the modules beside it.

A job cannot read the user's folders, so the modules come with the plan.
"""

import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType

from . import reports
from .plan import JobPlan


class SiblingImporter:
    """Finds and loads the plan's modules. `run_program` fills the program's own."""

    def __init__(self, plan: JobPlan, run_program: Callable[[ModuleType], None]) -> None:
        self._plan = plan
        self._run_program = run_program

    def install(self) -> None:
        """Serve imports from now on. Siblings load anew, since they may hold an earlier program."""
        for name in self._plan.siblings:
            sys.modules.pop(name, None)
        others = [finder for finder in sys.meta_path if not isinstance(finder, SiblingImporter)]
        sys.meta_path[:] = [self, *others]

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name not in self._plan.siblings:
            return None
        file, _ = self._plan.siblings[name]
        return ModuleSpec(name, self, origin=file, is_package=file.endswith("__init__.py"))  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__
        module.__file__, code = self._plan.siblings[name]
        if name == self._plan.module:
            self._run_program(module)
            return
        try:
            exec(code, vars(module))
        except Exception as error:
            is_the_programs = reports.line_of(error) or type(error) is ImportError
            if is_the_programs or type(error) is ModuleNotFoundError:
                raise
            raise ImportError(f"cannot load {name}: {reports.describe(error)}") from None
