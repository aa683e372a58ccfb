"""`Sandbox`: start confined jobs, and give them scratch folders."""

import itertools
import os
import shutil
import socket
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Self

from falsework.errors import SandboxError
from falsework.events import Notice, emit
from falsework.sandbox import folders, probe, readable
from falsework.sandbox.job import Job
from falsework.sandbox.launcher import ENVIRONMENT, Launcher
from falsework.sandbox.order import Order
from falsework.sandbox.terms import FUNCTION, Exit, Layer, Limits, Profile, Worker

_DEFAULT_LIMITS = Limits()
_DISK_FULL = b"No space left on device"


class Sandbox:
    """Runs foreign code. Any number of threads may start jobs at once.

    With `confined=False` the limits and the clean environment stay, and the layers go.
    """

    def __init__(self, confined: bool = True) -> None:
        self.confined = confined
        self._lock = threading.RLock()
        self._probing = threading.Lock()
        self._launchers: dict[Worker | None, Launcher] = {}
        self._root: tuple[Path, int] | None = None
        self._findings: dict[bool, probe.ProbeResult] = {}
        self._said: set[str] = set()
        self._numbers = itertools.count()
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def fork(
        self,
        worker: Worker,
        limits: Limits = _DEFAULT_LIMITS,
        *,
        stdin: bytes = b"",
        peer: socket.socket | None = None,
    ) -> Job:
        """Call the worker's entry in a confined fork of its warm server.

        The job gets a copy of `peer`: close yours, or the other end will never see it go.
        """
        self._require(worker, FUNCTION)
        return self._start(worker, FUNCTION, limits, stdin=stdin, peer=peer)

    def spawn(
        self,
        command: Sequence[str | Path],
        *,
        profile: Profile = FUNCTION,
        limits: Limits = _DEFAULT_LIMITS,
        scratch: Path | None = None,
        cwd: Path | None = None,
        stdin: bytes = b"",
        peer: socket.socket | None = None,
    ) -> Job:
        """Start a program in `cwd` (by default `scratch`), with its channel on descriptor 3."""
        self._require(None, profile)
        words = [_locate(str(command[0]), cwd or scratch), *map(str, command[1:])]
        return self._start(
            None, profile, limits, command=words, scratch=scratch, cwd=cwd, stdin=stdin, peer=peer
        )

    def run(
        self,
        command: Sequence[str | Path],
        *,
        profile: Profile = FUNCTION,
        limits: Limits = _DEFAULT_LIMITS,
        scratch: Path | None = None,
        cwd: Path | None = None,
        stdin: bytes = b"",
    ) -> Exit:
        """Run a program to its end, or to a limit."""
        with self.spawn(
            command, profile=profile, limits=limits, scratch=scratch, cwd=cwd, stdin=stdin
        ) as job:
            end = job.wait()
        if scratch and profile.chmod and self._lacks("broker", profile):
            folders.mark_programs(scratch)
        # A compiler that had no room must not pass for a program that does not compile.
        if not end.ok and _DISK_FULL in end.stderr:
            root = self._folder()
            if shutil.disk_usage(root).free < limits.disk:
                raise SandboxError(
                    f"The disk that holds {root.parent} is full. Free some space, or set TMPDIR "
                    "to a folder with room."
                )
        return end

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """Yield a folder that outlives the jobs that are given it. They may leave links in it."""
        with self._lock:
            folder = self._folder() / str(next(self._numbers))
            try:
                folder.mkdir(mode=0o700)
            except OSError as error:
                raise _no_room(error) from None
        try:
            yield folder
        finally:
            folders.remove(folder)

    def warm_up(self, worker: Worker) -> None:
        """Start the worker's server and probe it, without waiting for either.

        An error is left for the first job, which meets it too.
        """

        def probe_quietly() -> None:
            with suppress(SandboxError, OSError):
                self._probe(worker, loopback=False)

        with suppress(SandboxError):
            self._launcher(worker)
            threading.Thread(target=probe_quietly, daemon=True).start()

    def layers(self) -> tuple[Layer, ...]:
        """Return the layers of confinement that hold on this machine, found by trying them."""
        return self._probe(None, loopback=True).layers

    def close(self) -> None:
        """Kill every job and remove every scratch folder. Any thread may call this."""
        with self._lock:
            self._closed = True
            while self._launchers:
                self._launchers.popitem()[1].close()
            if self._root:
                folders.remove(self._root[0])
                os.close(self._root[1])
                self._root = None

    def _require(self, worker: Worker | None, profile: Profile) -> None:
        """Raise `SandboxError` if confinement fails, and warn of a layer that is missing."""
        findings = self._probe(worker, profile.loopback)
        if findings.refusal:
            raise SandboxError(findings.refusal)
        wanted = {
            "limits": True,
            "namespaces": profile.loopback,
            "broker": profile.children > 0 or profile.chmod,
        }
        for layer in findings.layers:
            if wanted.get(layer.name) and not layer.active:
                self._say_once(f"Sandbox {layer.name}: {layer.detail}.")

    def _lacks(self, name: str, profile: Profile) -> bool:
        """Return whether the probe has found this layer missing."""
        layers = self._findings[profile.loopback].layers
        return any(layer.name == name and not layer.active for layer in layers)

    def _say_once(self, text: str) -> None:
        with self._lock:
            if text in self._said:
                return
            self._said.add(text)
        emit(Notice(text))

    def _probe(self, worker: Worker | None, loopback: bool) -> probe.ProbeResult:
        """Run the probe once. Namespaces are slow to make, so only `loopback` tries them."""
        if sys.platform == "win32":
            return probe.ON_WINDOWS
        with self._probing:
            if loopback not in self._findings:
                profile = Profile(loopback=loopback)
                with (
                    self.scratch() as folder,
                    probe.canaries(folder) as canaries,
                    self._start(worker, profile, _DEFAULT_LIMITS, canaries=canaries) as job,
                ):
                    self._findings[loopback] = probe.read(job, self.confined)
            return self._findings[loopback]

    def _folder(self) -> Path:
        if self._closed:
            raise SandboxError("The sandbox has been closed. Open another to run more programs.")
        if sys.platform == "win32":
            raise SandboxError(probe.ON_WINDOWS.refusal)
        if self._root is None:
            try:
                self._root = folders.claim()
            except OSError as error:
                raise _no_room(error) from None
            folders.sweep(self._root[0].parent)
        return self._root[0]

    def _launcher(self, worker: Worker | None) -> Launcher:
        with self._lock:
            root = self._folder()
            if worker in self._launchers and not self._launchers[worker].alive():
                self._launchers.pop(worker).close()
            if worker not in self._launchers:
                try:
                    self._launchers[worker] = Launcher(worker, root, self.confined)
                except OSError as error:
                    raise _exhausted(error) from None
            return self._launchers[worker]

    def _start(
        self,
        worker: Worker | None,
        profile: Profile,
        limits: Limits,
        command: Sequence[str] = (),
        scratch: Path | None = None,
        cwd: Path | None = None,
        stdin: bytes = b"",
        peer: socket.socket | None = None,
        canaries: tuple[str, int] | None = None,
    ) -> Job:
        launcher = self._launcher(worker)
        resources = ExitStack()
        try:
            folder = scratch.resolve() if scratch else resources.enter_context(self.scratch())
            home = resources.enter_context(self.scratch()) if profile.home else folder
            order = Order(
                limits=limits,
                scratch=str(folder),
                cwd=str(folder / cwd if cwd else folder),
                environment=_environment(profile, command, home),
                writable=sorted({str(folder), str(home)}),
                readable=_readable(profile, command, folder),
                command=list(command),
                children=profile.children,
                chmod=profile.chmod,
                loopback=profile.loopback,
                memory_rule=profile.memory_rule,
                stored=folders.stored([str(folder)], 1 << 24) if scratch else (0, 0),
                canaries=canaries,
            )
            try:
                return launcher.start(order, stdin, peer, resources)
            except SandboxError:
                if launcher.alive(grace=0.5):
                    raise
            return self._launcher(worker).start(order, stdin, peer, resources)
        except BaseException as error:
            resources.close()
            if isinstance(error, OSError):
                raise _exhausted(error) from None
            raise


def _locate(program: str, cwd: Path | None) -> str:
    found = shutil.which(str((cwd or Path()) / program) if os.sep in program else program)
    if found is None:
        raise SandboxError(f"Cannot run {program}: no such program. Install it, or check PATH.")
    return str(Path(found).absolute())


def _environment(profile: Profile, command: Sequence[str], home: Path) -> dict[str, str]:
    own = {"HOME": str(home), "TMPDIR": str(home)}
    if sys.platform == "darwin":  # the compilers in /usr/bin are shims that cache their targets
        own["xcrun_db"] = str(home / "xcrun_db")
    if command:
        own["PATH"] = f"{Path(command[0]).parent}:{ENVIRONMENT['PATH']}"
    return {**ENVIRONMENT, **own, **profile.environment}


def _readable(profile: Profile, command: Sequence[str], scratch: Path) -> list[str]:
    if not command:
        return []
    paths = readable.existing(list(profile.readable))
    # A job could have made a program in scratch a link to anything.
    if not Path(command[0]).is_relative_to(scratch):
        paths += readable.toolchain(Path(command[0]))
    return paths + (readable.lookups() if profile.home else [])


def _no_room(error: OSError) -> SandboxError:
    return SandboxError(f"Cannot make a scratch folder: {error}. Set TMPDIR to a writable folder.")


def _exhausted(error: OSError) -> SandboxError:
    return SandboxError(f"The sandbox could not start a program: {error}. Run `falsework doctor`.")
