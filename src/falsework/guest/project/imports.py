"""Make every import of the project find the copy, however the project was installed."""

from __future__ import annotations

import os
import sys
from collections.abc import Collection, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any

from . import process_pools

_IN_CHILDREN = """import sys
sys.path.append({tools!a})
from {module} import join
join({root!a}, {work!a}, {hook!a})
"""


def redirect(root: str, work: str, paths: Sequence[str], hook: Path) -> None:
    """`paths` are the folders of the copy that hold top-level packages. `hook` is a folder for
    what child processes need."""
    finder = _Redirect(root, work)
    ours = list(dict.fromkeys([*paths, *filter(None, map(finder.moved, sys.path))]))
    others = [entry for entry in sys.path if not finder.moved(entry)]
    sys.path[:] = [*ours, *others]
    places = {"tools": str(Path(__file__).parents[3]), "root": root, "work": work}
    hook.mkdir(exist_ok=True)
    text = _IN_CHILDREN.format(module=__name__, hook=str(hook), **places)
    (hook / "sitecustomize.py").write_text(text)
    ours.insert(0, str(hook))
    sys.meta_path[:] = [finder, *sys.meta_path, _Built(work)]
    process_pools.install()
    inherited = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    os.environ["PYTHONPATH"] = os.pathsep.join([*ours, *inherited])


def join(root: str, work: str, hook: str) -> None:
    """In a child process: add the same finders, and run the `sitecustomize` that ours hides."""
    sys.meta_path[:] = [_Redirect(root, work), *sys.meta_path, _Built(work)]
    process_pools.install()
    hidden = PathFinder.find_spec("sitecustomize", [entry for entry in sys.path if entry != hook])
    if hidden and hidden.loader:
        hidden.loader.exec_module(module_from_spec(hidden))


def installed(names: Collection[str]) -> list[str]:
    """Those of these loaded modules that are not Python's own."""
    return [n for n in names if "-packages/" in str(getattr(sys.modules[n], "__file__", ""))]


def in_copy(name: str, work: str) -> bool:
    spec = PathFinder.find_spec(name, [entry for entry in sys.path if entry.startswith(work)])
    return bool(spec and spec.origin)


def _is_editable(finder: object) -> bool:
    return "editable" in str(getattr(finder, "__module__", "")).lower()


class _Redirect:
    """An editable install may have a finder of its own, which names the original's files."""

    def __init__(self, root: str, work: str) -> None:
        self._root, self._work = root, work
        self._prefix = os.path.realpath(sys.prefix) + "/"

    def moved(self, path: str) -> str | None:
        real = os.path.realpath(path) + "/"
        inner = real.startswith(self._prefix) and self._prefix.startswith(self._root + "/")
        if not real.startswith(self._root + "/") or (inner and "/lib" in real):
            return None
        copied = (self._work + real[len(self._root) :]).rstrip("/")
        return copied if Path(copied).exists() else None

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        for finder in filter(_is_editable, sys.meta_path):
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            moved = self.moved(spec.origin) if spec and spec.origin else None
            if moved:
                return spec_from_file_location(name, moved)
        # The path of a namespace package still leads to the original.
        folders = {entry: self.moved(entry) for entry in path or ()}
        if not any(folders.values()):
            return None
        return PathFinder.find_spec(name, [new or old for old, new in folders.items()])


class _Built:
    """The last resort. A build puts compiled and generated modules into the installed package,
    which the copy hides."""

    def __init__(self, work: str) -> None:
        self._work = work

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if not any(str(entry).startswith(self._work) for entry in path or ()):
            return None
        sites = [entry for entry in sys.path if entry.endswith("-packages")]
        spec = PathFinder.find_spec(name, [str(Path(s, *name.split(".")[:-1])) for s in sites])
        return spec if spec and spec.origin else None
