"""Record the calls that docstrings' examples make. Their answers may be wrong, and are unused."""

from __future__ import annotations

import doctest
import linecache
import sys
from contextlib import suppress
from typing import Any

from .messages import OutOfTime, cpu_limit, send
from .watch import Watcher

_CPU = 0.5


def record(request: dict[str, Any], work: str) -> None:
    """`request["examples"]` holds the module, the name and the text of each docstring."""
    watcher = Watcher(request["watch"], work)
    for module, name, docstring in request["examples"]:
        names = dict(getattr(sys.modules.get(module), "__dict__", {}))
        package = module.partition(".")[0]
        names.setdefault(package, sys.modules.get(package))
        with suppress(ValueError, OutOfTime), cpu_limit(_CPU, waits=True), watcher.watching():
            for number, example in enumerate(doctest.DocTestParser().get_examples(docstring)):
                file = f"<doctest {name}[{number}]>"
                linecache.cache[file] = (0, None, example.source.splitlines(True), file)
                with suppress(Exception, SystemExit):
                    exec(compile(example.source, file, "exec", dont_inherit=True), names)
        send(kind="recorded", node=name, **watcher.report())
