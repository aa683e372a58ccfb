"""A warm process that resets the copy and forks once for each request."""

from __future__ import annotations

import gc
import importlib
import importlib.util
import json
import os
import sys
import tempfile
import traceback
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, NoReturn

from ...sandbox.channel import CHANNEL_FD, Channel
from . import children, imports, replay, tree
from .messages import cpu_limit, send

_OUTPUT_KEPT = 20_000
_SCRIPTS = f"{__package__}.run_scripts"


def main() -> None:
    os.set_inheritable(CHANNEL_FD, False)
    channel = Channel(CHANNEL_FD)
    setup = json.loads(channel.receive())
    pristine, work = Path(setup["pristine"]), Path(setup["work"])
    tree.restore(pristine, work, keep=())
    scratch, cold = work.parent.parent, set(sys.modules)
    has_pytest = _warm_pytest(scratch / "bytecode")
    imports.redirect(setup["root"], str(work), setup["paths"], scratch / "hook")
    warmed = imports.installed(set(sys.modules) - cold)
    if not has_pytest or any(imports.in_copy(n, str(work)) for n in warmed if "." not in n):
        has_pytest = _cool_pytest(warmed)
    gc.freeze()
    send(kind="ready", pytest=has_pytest, path=sys.path)
    while True:
        try:
            request = json.loads(channel.receive())
        except EOFError:
            return
        tree.restore(pristine, work, keep=request["overlay"])
        for path, content in request["overlay"].items():
            tree.overlay(work / path, None if content is None else bytes.fromhex(content))
        if request["do"] == "scripts":
            importlib.import_module(_SCRIPTS)  # once, and only where it is needed
        _serve(request, work)


def _warm_pytest(bytecode: Path) -> bool:
    try:
        importlib.import_module(".pytest_plugin", __package__)
    except (ImportError, OSError):
        return False
    for name in getattr(sys.modules["_pytest.config"], "default_plugins", ()):
        with suppress(ImportError, OSError):
            importlib.import_module(f"_pytest.{name}")
    # An installation without bytecode cannot be written to, and would be compiled for every run.
    if not Path(getattr(sys.modules["pytest"], "__cached__", None) or "/none").exists():
        sys.pycache_prefix = str(bytecode)
    return True


def _cool_pytest(warmed: list[str]) -> bool:
    """pytest may import the very package under test, so each run must import both afresh."""
    for name in (*warmed, f"{__package__}.pytest_plugin"):
        sys.modules.pop(name, None)
    spec = importlib.util.find_spec("pytest")
    return bool(spec and spec.origin)


def _serve(request: dict[str, Any], work: Path) -> None:
    with tempfile.TemporaryFile() as output, tempfile.TemporaryDirectory() as notes:
        request["notes"] = notes
        pid = os.fork()
        if not pid:
            _child(request, work, output)
        status = os.waitpid(pid, 0)[1]
        for note in Path(notes).glob("*[0-9]"):
            with suppress(OSError, ValueError):
                send(**json.loads(note.read_bytes()))
        if lines := children.lines_in_children(notes):
            send(kind="trace", lines=lines, loading={}, callers=[], modules=list(lines))
        output.seek(max(0, output.seek(0, os.SEEK_END) - _OUTPUT_KEPT))
        code = os.WEXITSTATUS(status) if os.WIFEXITED(status) else -os.WTERMSIG(status)
        send(kind="end", code=code, output=output.read().decode("utf-8", "replace"))


def _probe(snippet: str, cpu: float) -> int:
    try:
        with cpu_limit(cpu, waits=True):
            exec(compile(snippet, "<probe>", "exec", dont_inherit=True), {"__name__": "__main__"})
    except BaseException as error:
        sys.stdout.flush()
        trace = error.__traceback__
        traceback.print_exception(type(error), error, trace.tb_next if trace else None)
        return 1
    return 0


def _child(request: dict[str, Any], work: Path, output: IO[bytes]) -> NoReturn:
    code = 1
    try:
        for stream in (1, 2):
            os.dup2(output.fileno(), stream)
        os.chdir(work / request.get("cwd", ""))
        importlib.invalidate_caches()
        if request.get("trace"):
            children.trace_children(str(work), request["notes"])
        if request["do"] == "command":
            os.environ["FALSEWORK_NOTES"] = request["notes"]
            os.execv("/bin/sh", ["sh", "-c", request["command"]])
        elif request["do"] == "probe":
            code = _probe(request["code"], request["cpu"])
        elif request["do"] == "replay":
            replay.replay(request, work)
            code = 0
        elif request["do"] == "scripts":
            sys.modules[_SCRIPTS].run(request, str(work))
            code = 0
        else:
            code = importlib.import_module(".pytest_plugin", __package__).run(request, work)
    except BaseException:
        traceback.print_exc()
    finally:
        for printed in (sys.stdout, sys.stderr):
            with suppress(Exception):
                printed.flush()
        os._exit(code)
