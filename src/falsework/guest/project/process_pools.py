"""Let `multiprocessing` work without named Unix sockets, which the sandbox refuses.

The start method `forkserver` (the default from Python 3.14) and managers both listen on one.
"""

from __future__ import annotations

import importlib
import sys
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any


def install() -> None:
    """Adapt `multiprocessing` in this process, as soon as its modules are imported."""
    for name, adapt in _ADAPTERS.items():
        if name in sys.modules:
            adapt(sys.modules[name])
    sys.meta_path.insert(0, _Adapting())


def _spawn_instead(module: Any) -> None:
    """Start workers by `spawn`, under which they likewise inherit none of the parent's state."""
    module.Popen = importlib.import_module("multiprocessing.popen_spawn_posix").Popen


def _listen_on_loopback(module: Any) -> None:
    module.default_family = "AF_INET"


_ADAPTERS = {
    "multiprocessing.popen_forkserver": _spawn_instead,
    "multiprocessing.connection": _listen_on_loopback,
}


class _Adapting:
    """A finder that runs a module's adapter after the module itself."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in _ADAPTERS else None
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_adapt(module: Any) -> None:
                execute(module)
                _ADAPTERS[name](module)

            vars(spec.loader)["exec_module"] = execute_and_adapt
        return spec
