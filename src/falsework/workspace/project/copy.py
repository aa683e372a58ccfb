"""A copy of the project in the sandbox, with a warm interpreter that runs things on it."""

import asyncio
import json
import os
import shutil
import signal
import threading
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeAlias

from falsework.errors import InputError, SandboxError
from falsework.sandbox import MB, PROJECT, Job, Limits, Profile, Sandbox
from falsework.workspace.project.copy_files import copy_project
from falsework.workspace.project.idle_timeout import Idling
from falsework.workspace.project.interpreter import interpreters, user_packages
from falsework.workspace.project.layout import Layout
from falsework.workspace.project.target import Target

Message: TypeAlias = dict[str, Any]

PACKAGE = "_falsework"
"""The name under which the project's interpreter imports our code."""

_SHARED = ("sandbox/channel.py", "guest/wire.py", "guest/snapshots.py")
_BOOT = f"""import sys
if sys.version_info < (3, 8):
    sys.exit("Python 3.8 or later is needed, and this is " + sys.version.split()[0])
sys.path[0] = sys.argv[1]
from {PACKAGE}.guest.project.server import main
main()"""
# The server lives as long as the run, so time is limited for each test instead.
_LIMITS = Limits(1e6, 1e6, memory=4096 * MB, output=1024 * MB, disk=2048 * MB, files=400_000)
_STARTING = 120.0
_MOST_MESSAGES = 2_000_000


Overlay: TypeAlias = Mapping[str, bytes | None]
"""Files of the copy by path, as they are to be for one run. None removes a file."""
NO_CHANGE: Overlay = {}


@dataclass(frozen=True)
class Transcript:
    """What one request brought. Code under test can add to it, so none of it is executed."""

    messages: tuple[Message, ...]
    code: int | None = None
    """The exit status, if the run came to its end."""
    output: str = ""
    limit: str | None = None

    def of(self, kind: str) -> list[Message]:
        return [message for message in self.messages if message.get("kind") == kind]

    @property
    def ending(self) -> str:
        """What became of a run that stopped reporting."""
        if self.limit:
            return f"it ran out of {'time' if self.limit in ('cpu', 'wall') else self.limit}"
        return f"its process ended with status {self.code} before it had reported"


@dataclass(frozen=True)
class _Setup:
    sandbox: Sandbox
    layout: Layout
    python: Path
    store: Path
    """Holds our code and the pristine copy, both of which jobs can only read."""
    profile: Profile
    idling: Idling = field(default_factory=Idling)
    extras: dict[str, bytes] = field(default_factory=dict)
    """Files that every run has, though the project does not: a test written from a bug report."""


class ProjectCopy:
    def __init__(self, setup: _Setup, stack: ExitStack) -> None:
        self.layout, self.python = setup.layout, setup.python
        self.tools, self.pristine = setup.store / "tools", setup.store / "project"
        self.has_pytest = False
        self.import_path: list[Path] = []
        """The folders outside the copy from which the interpreter imports."""
        self.extras = setup.extras
        self.paused = False
        """The last request's process is waiting for more."""
        self._setup, self._stack = setup, stack
        self._scratch = stack.enter_context(setup.sandbox.scratch()).resolve()
        self.work = self._scratch / "copy" / setup.layout.root.name
        # Without this, pytest would look for settings in the folders above the copy.
        (self._scratch / "pytest.ini").touch()
        self._job: Job | None = None
        self._turn = threading.Lock()
        setup.idling.endings.append(self.stop)
        stack.callback(self.stop)

    @property
    def granted(self) -> list[Path]:
        """What tests may read beside the copy."""
        return [path for path in self._setup.profile.readable if path != self._setup.store]

    @property
    def settings(self) -> list[object]:
        """What else can change how a test does."""
        return [sorted(self._setup.profile.environment.items()), self._setup.sandbox.confined]

    def another(self) -> "ProjectCopy":
        """A second working copy, with an interpreter of its own."""
        return ProjectCopy(self._setup, self._stack)

    async def ask(self, request: Message, overlay: Overlay, silence: float) -> Transcript:
        """`silence` is how many seconds of work or sleep may pass between two messages."""
        overlay = {**self.extras, **overlay}
        files = {path: data if data is None else data.hex() for path, data in overlay.items()}
        whole = {**request, "overlay": files}
        abandoned = threading.Event()
        try:
            return await asyncio.to_thread(self._exchange, whole, silence, abandoned)
        except asyncio.CancelledError:
            abandoned.set()
            self._interrupt()
            raise

    def start(self) -> Job:
        """The running server, started anew if a test or a long rest has ended it."""
        if self._job:
            return self._job
        setup, root = self._setup, self.layout.root
        command: list[str | Path] = [self.python, "-c", _BOOT, self.tools]
        job = setup.sandbox.spawn(
            command, profile=setup.profile, limits=_LIMITS, scratch=self._scratch
        )
        paths = [str(self.work / path.relative_to(root)) for path in self.layout.paths]
        places = {"root": root, "work": self.work, "pristine": self.pristine}
        job.send(json.dumps({**places, "paths": paths}, default=str).encode())
        ready = _read(job.receive(_STARTING))
        if ready is None:
            said = job.finish().stderr.decode("utf-8", "replace").strip().splitlines()[-1:]
            raise InputError(
                f"{self.python} does not start in the sandbox: {''.join(said) or 'no answer'}. "
                "Name another with --python, or add what it needs with --allow-read."
            )
        self._job, self.has_pytest = job, bool(ready.get("pytest"))
        folders = (Path(str(entry)) for entry in ready.get("path", ()))
        ours = (self._scratch, setup.store)
        self.import_path = [f for f in folders if not any(map(f.is_relative_to, ours))]
        return job

    def stop(self) -> None:
        self._interrupt()
        with self._turn:
            self._finish()

    def _interrupt(self) -> None:
        if self._turn.locked() and (job := self._job):
            with suppress(OSError):
                os.killpg(job.pid, signal.SIGKILL)

    def _finish(self) -> str | None:
        job, self._job, self.paused = self._job, None, False
        with suppress(SandboxError):
            return job.finish().limit if job else None
        return None

    def _exchange(self, request: Message, silence: float, abandoned: threading.Event) -> Transcript:
        messages: list[Message] = []
        with self._setup.idling.in_use(), self._turn:
            job = self.start()
            job.send(json.dumps(request).encode())
            while len(messages) < _MOST_MESSAGES and (message := _read(job.receive(silence))):
                if abandoned.is_set():
                    break
                if message.get("kind") in ("end", "pause"):
                    self.paused = message["kind"] == "pause"
                    output = str(message.get("output", "")).replace(f"{self.work}/", "")
                    return Transcript(tuple(messages), message.get("code"), output)
                messages.append(message)
            return Transcript(tuple(messages), limit=self._finish())


def open_copy(sandbox: Sandbox, layout: Layout, target: Target, stack: ExitStack) -> ProjectCopy:
    """Copy the project, and start the first interpreter that is fit to test it."""
    pythons = interpreters(target, layout.root)
    store = stack.enter_context(sandbox.scratch()).resolve()
    _copy_our_code(store / "tools" / PACKAGE)
    linked = copy_project(layout, store / "project", pythons[0])
    allowed = [target.root / path.expanduser() for path in target.allow_read]
    if missing := [path for path in allowed if not path.exists()]:
        raise InputError(f"--allow-read {missing[0]}: no such file or folder.")
    if unset := [name for name in target.env if name not in os.environ]:
        raise InputError(f"--env {unset[0]}: no such variable is set. Give a name, not a value.")
    for python in pythons:
        environment = {name: os.environ[name] for name in target.env}
        if packages := user_packages(python):
            environment["PYTHONUSERBASE"] = str(packages[0].parents[2])
        readable = (store, *linked, *allowed, *packages)
        profile = replace(PROJECT, readable=readable, environment=environment)
        copy = ProjectCopy(_Setup(sandbox, layout, python, store, profile), stack)
        copy.start()
        if copy.has_pytest or target.command or python == pythons[-1]:
            break
        copy.stop()
    return copy


def _copy_our_code(package: Path) -> None:
    ours = Path(__file__).parents[2]
    for source in (*ours.glob("guest/project/*.py"), *(ours / name for name in _SHARED)):
        copy = package / source.relative_to(ours)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, copy)


def _read(data: bytes | None) -> Message | None:
    try:
        message = json.loads(data or b"")
    except (ValueError, RecursionError):
        return None
    return message if isinstance(message, dict) else None
