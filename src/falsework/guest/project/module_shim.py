"""Observe a module in a process that some command has started.

The module's file is replaced by a call of `run`, which executes the real source.
"""

from __future__ import annotations

import ast
import atexit
import json
import os
from pathlib import Path
from typing import Any

from . import probes
from .record import Recorder
from .tracer import Tracer


def run(names: dict[str, Any], source: str, request: dict[str, Any]) -> None:
    path = str(Path(request["work"], request["path"]))
    tree = ast.parse(source, path)
    note = Path(os.environ.get("FALSEWORK_NOTES", "."), str(os.getpid()))
    observer: Recorder | Tracer
    if "record" in request:
        observer = Recorder(path, request["record"])
        probes.add_tap(tree, request["record"]["line"], observer.names, observer.called)
    else:
        observer = Tracer(request["work"])
        observer.start()
    atexit.register(lambda: note.write_text(json.dumps(observer.report())))
    exec(compile(tree, path, "exec", dont_inherit=True), names)
