"""Make every import of the project find the copy, however the project was installed."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path
from typing import Any


def redirect(root: str, work: str, paths: Sequence[str]) -> None:
    """`paths` are the folders of the copy that hold top-level packages."""
    finder = _Redirect(root, work)
    moved = [finder.moved(entry) for entry in sys.path]
    ours = list(dict.fromkeys([*paths, *filter(None, moved)]))
    sys.path[:] = [*ours, *(entry for entry in sys.path if not finder.moved(entry))]
    sys.meta_path.insert(0, finder)
    inherited = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    os.environ["PYTHONPATH"] = os.pathsep.join([*ours, *inherited])


class _Redirect:
    """An editable install may have a finder of its own, which names the original's files."""

    def __init__(self, root: str, work: str) -> None:
        self._root, self._work = root, work
        self._prefix = os.path.realpath(sys.prefix) + "/"

    def moved(self, path: str) -> str | None:
        real = os.path.realpath(path) + "/"
        installed = real.startswith(self._prefix) and self._prefix.startswith(self._root + "/")
        if not real.startswith(self._root + "/") or (installed and "/lib" in real):
            return None
        copied = (self._work + real[len(self._root) :]).rstrip("/")
        return copied if Path(copied).exists() else None

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        for finder in sys.meta_path:
            owner = str(getattr(finder, "__module__", ""))
            if "editable" not in owner.lower() or not hasattr(finder, "find_spec"):
                continue
            spec = finder.find_spec(name, path, target)
            moved = self.moved(spec.origin) if spec and spec.origin else None
            if moved:
                return spec_from_file_location(name, moved)
        return None
