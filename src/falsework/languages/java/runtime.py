"""Compiling and running Java in the sandbox. harness/ holds the other side.

One JVM compiles every program and runs none. A JVM that has run a program runs no other.
"""

import json
import threading
from collections.abc import Generator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path

from falsework.core.behaviour import Behaviour, Diagnostic
from falsework.core.signature import Signature
from falsework.core.values import Args
from falsework.errors import SandboxError
from falsework.languages.java import toolchain
from falsework.languages.java.java_types import JAVA
from falsework.languages.java.unit import JavaUnit, probed_unit, unit
from falsework.languages.jobs import GARBLED, from_exit, wall_limit
from falsework.languages.native import runner, stores, wire
from falsework.languages.native.coverage import Probes
from falsework.languages.native.declarations import Declarations, NativeFunction, declarations
from falsework.languages.native.language import refused
from falsework.languages.protocol import Conditions
from falsework.sandbox import MB, Exit, Job, Profile, Sandbox

_COMPILE_CPU = 30.0
_COMPILER_HEAP = 768 * MB
_MAX_BUILDS = 256
_MAX_IDLE = 3
_STARTING = 1.0
_TESTER = "FalseworkTester"
# First bytes of the messages that are no requests.
_CLASSES, _REST = b"c", b"r"


@dataclass(frozen=True)
class _Classes:
    unit: JavaUnit
    packed: bytes


class _Jvms:
    """One sandbox's compiler, the programs that it has compiled, and their idle JVMs."""

    def __init__(self, sandbox: Sandbox, _: Path, stack: ExitStack) -> None:
        self._sandbox = sandbox
        self._toolchain = toolchain.find(sandbox, stores.toolchains())
        self._compiling, self._lock = threading.Lock(), threading.Lock()
        self._compiler: Job | None = None
        self._compile_once = lru_cache(_MAX_BUILDS)(self._compile)
        self._idle: list[tuple[object, runner.Process]] = []
        stack.callback(self._close)

    def build(self, sources: JavaUnit) -> _Classes | Diagnostic:
        with self._compiling:
            return self._compile_once(sources)

    def spawn(self, mode: str, heap: int, launch: runner.Launch, *flags: str) -> Job:
        """Start the harness in one of its modes: `compile`, `serve` or `main`."""
        if not self._toolchain.folder.exists():  # the cache was cleared meanwhile
            self._toolchain = toolchain.find(self._sandbox, stores.toolchains())
        profile = Profile(
            readable=(self._toolchain.folder,), environment=runner.ENVIRONMENT, memory_rule="data"
        )
        # The stack's limit would be the size of every thread that the JVM starts for itself.
        limits = replace(runner.limits(heap + toolchain.OVERHEAD), stack=8 * MB)
        command = self._toolchain.command(mode, heap, *flags)
        return self._sandbox.spawn(
            command, profile=profile, limits=limits, scratch=launch.folder, stdin=launch.stdin
        )

    def take_idle(self, owner: object) -> runner.Process | None:
        """Return a JVM that has already served this program, if one is idle."""
        with self._lock:
            at = next((at for at, (key, _) in enumerate(self._idle) if key == owner), None)
            return None if at is None else self._idle.pop(at)[1]

    def keep_idle(self, owner: object, process: runner.Process) -> None:
        with self._lock:
            self._idle.append((owner, process))
            if len(self._idle) > _MAX_IDLE:
                self._idle.pop(0)[1].close()

    def _compile(self, sources: JavaUnit) -> _Classes | Diagnostic:
        job, self._compiler = self._compiler, None
        if job is None:
            job = self.spawn("compile", _COMPILER_HEAP, runner.Launch(), "-XX:TieredStopAtLevel=1")
            if job.receive(_COMPILE_CPU) is None:
                stores.require(job.finish(), "start the Java compiler", "Run `falsework doctor`.")
        job.send(json.dumps(sources.sources, separators=(",", ":")).encode())
        answer = job.receive(_COMPILE_CPU)
        if answer is None:
            return Diagnostic(f"The compiler gave up: {from_exit(job.finish(), 0).error}")
        self._compiler = job
        if answer.startswith(_CLASSES):
            return _Classes(sources, answer)
        return _diagnostic(sources, *json.loads(answer))

    def _close(self) -> None:
        for _, process in self._idle:
            process.close()
        if self._compiler:
            with suppress(SandboxError):
                self._compiler.finish()


_JVMS = stores.PerSandbox(_Jvms)


def compile_program(sandbox: Sandbox, code: str) -> Diagnostic | None:
    made = _JVMS[sandbox].build(unit(code))
    return made if isinstance(made, Diagnostic) else None


def run(
    sandbox: Sandbox, code: str, entry: Signature, inputs: Sequence[Args], conditions: Conditions
) -> Generator[Behaviour, None, None]:
    # Probes would slow the other runs, and make the compiler's messages point elsewhere.
    covered = conditions.cover and isinstance(_JVMS[sandbox].build(probed_unit(code)), _Classes)
    sources = probed_unit(code) if covered else unit(code)
    yield from run_unit(sandbox, sources, declarations(JAVA, code), entry, inputs, conditions)


def run_unit(
    sandbox: Sandbox,
    sources: JavaUnit,
    declared: Declarations,
    entry: Signature,
    inputs: Sequence[Args],
    conditions: Conditions,
) -> Generator[Behaviour, None, None]:
    """Compile prepared sources, and yield the behaviour of `entry` on each input."""
    jvms = _JVMS[sandbox]
    made = jvms.build(sources)
    if isinstance(made, Diagnostic):
        yield from refused(made, len(inputs))
        return
    program = _JavaRunner(sandbox, jvms, made, declared.main, conditions.memory)
    yield from runner.answers(program, declared, entry, inputs, conditions)


def run_tests(sandbox: Sandbox, code: str, tests: str, conditions: Conditions) -> Behaviour:
    """Run tests in the program's file, so that they share its imports.

    Their `main` is called as a function, so a program that calls `exit` fails them.
    """
    main = declarations(JAVA, tests).main
    assert main is not None
    call = f"{main.signature.qualified}(new String[0]);"
    whole = f"{code}\n{tests}\nclass {_TESTER} {{ void test() throws Throwable {{ {call} }} }}\n"
    (outcome,) = run(sandbox, whole, Signature("test", owner=_TESTER), [()], conditions)
    in_program = (outcome.line or 0) <= code.count("\n") + 1
    return replace(outcome, arguments=None, line=outcome.line if in_program else None)


def _diagnostic(sources: JavaUnit, message: str, position: int) -> Diagnostic:
    """Return javac's error at its place in the program.

    javac counts in UTF-16 units, and gives a negative position outside the program.
    """
    first, *details = message.strip().split("\n")
    symbol = [line.partition(":")[2] for line in details if line.strip().startswith("symbol:")]
    text = wire.printable(": ".join([first, *symbol]))
    if position < 0:
        return Diagnostic(text)
    units = sources.sources[0].encode("utf-16-le", "replace")[: 2 * position]
    before = sources.code.rstrip()[: sources.offset(len(units.decode("utf-16-le", "replace")))]
    return Diagnostic(text, before.count("\n") + 1, len(before) - before.rfind("\n"))


@dataclass(frozen=True)
class _JavaRunner:
    sandbox: Sandbox
    jvms: _Jvms
    classes: _Classes
    main: NativeFunction | None
    memory: int

    @property
    def code(self) -> str:
        return self.classes.unit.code

    @property
    def probes(self) -> Probes:
        return self.classes.unit.probes

    def target(self, function: NativeFunction, count: int) -> str:
        return self.classes.unit.target(function)

    def start(self) -> runner.Process:
        """Return a JVM with the classes loaded anew, so that static fields start fresh."""
        process = self.jvms.take_idle(self) or runner.Process(
            self.sandbox, partial(self._spawn, "serve")
        )
        process.job.send(self.classes.packed)
        return process

    def release(self, process: runner.Process) -> None:
        """Keep the JVM for this program's next run, unless the program left a thread behind."""
        with suppress(SandboxError):
            process.job.send(_REST)
            if process.job.receive(_STARTING) == _REST:
                self.jvms.keep_idle(self, process)
                return
        process.close()

    def _spawn(self, mode: str, launch: runner.Launch) -> Job:
        flags = ("-ea",) if self.classes.unit.assertions else ()
        return self.jvms.spawn(mode, self.memory, launch, *flags)

    def explain(self, end: Exit, seconds: float) -> Behaviour:
        if end.stdout.startswith(b"Error occurred during initialization of VM"):
            stores.require(end, "start a JVM", "Run `falsework doctor`.")
        return from_exit(end, seconds)

    def run_main(self, launch: runner.Launch, seconds: float) -> tuple[Behaviour, Exit]:
        assert self.main is not None
        with self._spawn("main", launch) as job:
            job.send(self.classes.packed)
            order = [seconds, self.target(self.main, 1), launch.argv]
            job.send(json.dumps(order, separators=(",", ":")).encode())
            report = job.receive(wall_limit(seconds + _STARTING))
            end = job.finish()
        if report is None or end.limit:
            outcome = Behaviour("returned", cpu=end.cpu) if end.ok else self.explain(end, seconds)
            return outcome, end
        try:
            ending, _, message, line = json.loads(report)
            return replace(wire.failure(ending, message, line), cpu=end.cpu), end
        except (ValueError, TypeError, AttributeError, RecursionError):
            return GARBLED, replace(end, code=None)
