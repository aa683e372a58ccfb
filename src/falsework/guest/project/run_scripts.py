"""Run short scripts that call a project, and report all that can be seen of each."""

from __future__ import annotations

import contextlib
import copy
import dis
import importlib
import inspect
import io
import json
import os
import re
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
import warnings
import zlib
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

from ...sandbox.channel import CHANNEL_FD
from .chance import Chance
from .facts import Observer, literal, without_addresses
from .messages import OutOfTime, cpu_limit, described, send

_SCRIPT = "<script>"
_IMPORT_CPU = 20.0
_MEMORY = 128 << 20
"""Bytes that scripts may take beyond what the imports took. A varied number may be a size."""
_MOST_FILES = 20
_UNBOUND = re.compile(r"unexpected keyword|positional|keyword-only|multiple values|no arguments")
_TEMPORARY = re.compile(r"\btmp[a-z0-9_]{8}\b")
_FRESH = f"""import json, sys
sys.path[0] = sys.argv[1]
from {__name__} import run
run(json.load(sys.stdin), sys.argv[2])
"""


def run(request: dict[str, Any], work: str) -> None:
    """Import `modules`, then run the docstrings' `examples` under the watcher, or else `scripts`.

    With `fresh`, that happens in a new interpreter, whose addresses and set order are its own.
    """
    if request.get("fresh"):
        tools = Path(__file__).parents[3]
        subprocess.run(
            [sys.executable, "-c", _FRESH, str(tools), work],
            input=json.dumps({**request, "fresh": False, "repeated": True}).encode(),
            env={**os.environ, "PYTHONHASHSEED": str(request["seed"])},
            pass_fds=[CHANNEL_FD],
        )
        return
    warnings.simplefilter("ignore")
    sys.path += [str(Path(work, home)) for home in request["homes"]]
    runner = _Runner(request, work)
    for name in request["modules"]:
        try:
            with cpu_limit(_IMPORT_CPU, waits=True):
                importlib.import_module(name)
        except BaseException as error:
            send(kind="unimported", module=name, error=described(error).replace(work + "/", ""))
    if "examples" in request:
        importlib.import_module(".examples", __package__).record(request, work)
    else:
        runner.run_all()
    send(kind="done")


class _Runner:
    def __init__(self, request: dict[str, Any], work: str) -> None:
        self._request, self._work = request, work
        self._spans = {f"{work}/{path}": spans for path, spans in request["traced"].items()}
        self._tracers: dict[CodeType, Any] = {}
        self._lines: set[tuple[str, int, int]] = set()
        self._warned: list[str] = []
        self._chance = Chance(request["seed"], request["today"], dates=request["dates"])
        warnings.warn = self._warn

    def run_all(self) -> None:
        self._folder = tempfile.mkdtemp()
        held = [(m, n) for m, n in self._request["state"] if hasattr(sys.modules.get(m), n)]
        self._state = {(m, n): getattr(sys.modules[m], n) for m, n in held}
        self._state = {key: value for key, value in self._state.items() if literal(value)}
        self._state_before = copy.deepcopy(self._state)
        _limit_memory()
        late, end = 0, time.process_time() + self._request["total_cpu"]
        for code, names in self._request["scripts"]:
            outcome = self._outcome(code, names)
            send(kind="outcome", **outcome)
            late += outcome["ending"] == "time-limit"
            if late >= self._request["max_timeouts"] or time.process_time() > end:
                break

    def _outcome(self, code: str, names: list[str]) -> dict[str, Any]:
        cpu = self._request["cpu"]
        scope: dict[str, Any] = {"__name__": "__main__"}
        observer = Observer(self._is_local)
        out, err = io.StringIO(), io.StringIO()
        self._lines.clear()
        self._warned.clear()
        os.chdir(self._folder)
        self._chance.reset()
        began = time.process_time()
        # A loop inside C never looks at signals. This one ends the process.
        signal.setitimer(signal.ITIMER_PROF, 3 * cpu + 0.3)
        ending: dict[str, Any] = {"ending": "returned"}
        try:
            with cpu_limit(cpu, waits=True), contextlib.redirect_stdout(out):  # noqa: SIM117
                with contextlib.redirect_stderr(err):
                    ending = self._execute(code, names, scope, observer)
        except OutOfTime:
            ending = {"ending": "time-limit"}
        sys.settrace(None)
        signal.setitimer(signal.ITIMER_PROF, 0)
        logged = "" if "Traceback" in err.getvalue() else err.getvalue()
        heard = {"standard error": logged, "warnings": self._warned}
        effects = {name: literal(held) for name, held in heard.items() if held}
        lines: dict[str, list[int]] = {}
        for path, _, line in self._lines:
            lines.setdefault(path, []).append(line)
        report = {
            **ending,
            "cpu": time.process_time() - began,
            "facts": observer.facts,
            "shown": _shown(observer.values) if "repeated" in self._request else {},
            "printed": without_addresses(out.getvalue()[:100_000]),
            "effects": {**effects, **self._altered_state()},
            "files": self._take_files(),
            "lines": lines,
            "route": zlib.crc32(repr(sorted(self._lines)).encode()),
        }
        return self._without_paths(report)

    def _execute(
        self, code: str, names: list[str], scope: dict[str, Any], observer: Observer
    ) -> dict[str, Any]:
        ending: dict[str, Any] = {"ending": "returned"}
        sys.settrace(self._called)
        try:
            exec(compile(code, _SCRIPT, "exec", dont_inherit=True), scope)
        except (Exception, SystemExit, KeyboardInterrupt) as error:
            ending = self._raised(error)
        for name in names:
            try:
                if name in scope:
                    observer.observe(name, scope[name])
            except (Exception, SystemExit, KeyboardInterrupt) as error:
                if ending["ending"] == "returned":
                    ending = {**self._raised(error), "reading": name}
        return ending

    def _raised(self, error: BaseException) -> dict[str, Any]:
        if isinstance(error, (MemoryError, RecursionError)):
            return {"ending": "memory-limit", "error": type(error).__name__}
        trace = error.__traceback__
        while trace and trace.tb_next:
            trace = trace.tb_next
        assert trace
        code, text = trace.tb_frame.f_code, without_addresses(described(error))
        unbound = isinstance(error, TypeError) and bool(_UNBOUND.search(text))
        unknown = isinstance(error, (ImportError, AttributeError, NameError))
        in_script = code.co_filename == _SCRIPT and code.co_name == "<module>"
        in_wrapper = code.co_flags & inspect.CO_NESTED and code.co_flags & inspect.CO_VARKEYWORDS
        uncompiled = code.co_filename == __file__
        if uncompiled or (in_script and (unbound or unknown)) or (in_wrapper and unbound):
            return {"ending": "compile-error", "error": text}
        by_raise = dis.opname[code.co_code[trace.tb_lasti]] == "RAISE_VARARGS"
        meant = by_raise and code.co_filename.startswith((self._work + "/", _SCRIPT))
        return {"ending": "raised", "error": text, "meant": meant or isinstance(error, SystemExit)}

    def _called(self, frame: FrameType, *_: Any) -> Any:
        code = frame.f_code
        if code.co_filename not in self._spans:
            return None
        if code not in self._tracers:
            spans = self._spans[code.co_filename]
            traced = any(first <= code.co_firstlineno <= last for first, last in spans)
            self._tracers[code] = self._tracer(code.co_filename) if traced else None
        return self._tracers[code]

    def _tracer(self, filename: str) -> Any:
        """Return a function that notes each line with the one before it."""
        path, add, previous = filename[len(self._work) + 1 :], self._lines.add, 0

        def stepped(frame: FrameType, event: str, _: Any) -> Any:
            nonlocal previous
            if event == "line":
                add((path, previous, frame.f_lineno))
            previous = frame.f_lineno if event == "line" else 0
            return stepped

        return stepped

    def _warn(self, message: Any, category: Any = None, *_: Any, **__: Any) -> None:
        if sys._getframe(1).f_code.co_filename.startswith(self._work + "/"):
            kind = type(message) if isinstance(message, Warning) else category or UserWarning
            self._warned.append(f"{kind.__name__}: {message}")

    def _is_local(self, kind: type) -> bool:
        file = getattr(sys.modules.get(kind.__module__), "__file__", None) or ""
        return kind.__module__ == "__main__" or file.startswith(self._work + "/")

    def _altered_state(self) -> dict[str, str]:
        """Return the watched globals that a script altered, and put them back."""
        altered = {}
        for (module, name), original in self._state.items():
            now, before = getattr(sys.modules[module], name, None), self._state_before[module, name]
            if type(now) is not type(before) or now != before:
                altered[f"{module}.{name}"] = literal(now) or "<object>"
                setattr(sys.modules[module], name, original)
                if isinstance(original, (list, set, dict)):
                    original.clear()
                    refill = original.extend if isinstance(original, list) else original.update
                    refill(copy.deepcopy(before))
        return altered

    def _take_files(self) -> dict[str, str]:
        """Return the files in the scripts' folder, and empty it."""
        folder = Path(self._folder)
        if folder.is_dir() and not any(folder.iterdir()):
            return {}
        files = {}
        for path in sorted(folder.rglob("*"))[:_MOST_FILES]:
            with contextlib.suppress(OSError):
                content = path.read_bytes() if path.is_file() else None
                files[path.relative_to(folder).as_posix()] = literal(content) or ""
        shutil.rmtree(folder, ignore_errors=True)
        self._folder = tempfile.mkdtemp()
        return files

    def _without_paths(self, report: dict[str, Any]) -> dict[str, Any]:
        """Each version runs in folders of its own, whose names are no difference."""
        text = json.dumps(report)
        scratch = str(Path(self._work).parents[1])
        every_scratch = str(Path(scratch).parent)
        if every_scratch not in text and "tmp" not in text:
            return report
        # A recorded argument may name the other version's folders, which lie beside these.
        text = re.sub(rf"{re.escape(every_scratch)}/\d+", lambda _: scratch, text)
        text = text.replace(self._work, "<project>").replace(tempfile.gettempdir(), "<temporary>")
        cleaned: dict[str, Any] = json.loads(_TEMPORARY.sub("tmp", text.replace(scratch, "<home>")))
        return {**cleaned, "lines": report["lines"]}


def _shown(values: dict[str, Any]) -> dict[str, str]:
    shown = {}
    for expression, value in values.items():
        with contextlib.suppress(Exception):
            shown[expression] = without_addresses(repr(value))[:2000]
    return shown


def _limit_memory() -> None:
    threading.stack_size(4 << 20)  # stacks count towards the limit
    limit = 2 * 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss + _MEMORY
    with contextlib.suppress(OSError, ValueError):
        resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))
