"""Compiling and running C++ and C in the sandbox. harness/ holds the other side."""

import itertools
import shutil
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache, partial
from pathlib import Path

from falsework.core.behaviour import Behaviour, Diagnostic
from falsework.core.signature import Signature
from falsework.core.values import Args
from falsework.errors import SandboxError
from falsework.languages.cpp import messages, toolchain, unit
from falsework.languages.jobs import cpu_limits, from_exit, wall_limit
from falsework.languages.native import observations, runner, stores, wire
from falsework.languages.native.coverage import Probes, with_probes
from falsework.languages.native.declarations import Declarations, NativeFunction
from falsework.languages.native.dialect import Dialect
from falsework.languages.native.language import refused
from falsework.languages.protocol import Conditions
from falsework.sandbox import MB, Exit, Job, Profile, Sandbox

_MAX_BUILDS = 64
_SLOW = 0.5
"""A checked call that takes this many seconds is timed again on an optimised build."""
_SANITIZERS = (
    "detect_leaks=0:handle_abort=1:handle_sigill=1:symbolize=0:malloc_context_size=0"
    ":quarantine_size_mb=32:alloc_dealloc_mismatch=0:detect_stack_use_after_return=0"
    ":print_legend=0:print_summary=0:color=never"
)


@dataclass(frozen=True)
class Build:
    """What to compile, and how."""

    code: str
    """The program as the user wrote it."""
    source: unit.CppUnit
    recipe: toolchain.BuildRecipe = toolchain.CHECKED
    mode: toolchain.Mode = "checked"
    probes: Probes = ()


@dataclass(eq=False)
class _Binary:
    build: Build
    path: Path
    tools: toolchain.Toolchain
    lines: dict[tuple[str, ...], int | None] = field(default_factory=dict)
    """For the stack traces seen so far, the line of the program."""

    def __del__(self) -> None:
        with suppress(OSError):
            self.path.unlink()


@dataclass(frozen=True)
class _CompileError:
    diagnostic: Diagnostic
    in_driver: bool


class _CppBuilds:
    """The programs that one sandbox has compiled."""

    def __init__(self, sandbox: Sandbox, folder: Path, _: ExitStack) -> None:
        self._sandbox, self._folder = sandbox, folder
        self._toolchains: dict[toolchain.BuildRecipe, toolchain.Toolchain] = {}
        self._numbers = itertools.count()
        self.build = lru_cache(_MAX_BUILDS)(self._compile)

    def _compile(self, build: Build) -> _Binary | _CompileError:
        recipe = build.recipe
        tools = self._toolchains.get(recipe)
        if tools is None or not tools.folder.exists():  # the cache may be cleared meanwhile
            tools = toolchain.find(self._sandbox, stores.toolchains(), recipe)
            self._toolchains[recipe] = tools
        with self._sandbox.scratch() as scratch:
            end = tools.compile(self._sandbox, scratch, build.source, build.mode)
            if not end.ok:
                return _CompileError(*messages.diagnostic(end, build.code))
            # No job that runs it can write here, so no run can change it for the next.
            path = self._folder / str(next(self._numbers)) / "program"
            try:
                stores.keep(scratch / "program", path)
                path.chmod(0o500)
            except OSError as error:
                raise SandboxError(f"Cannot keep a compiled program: {error}.") from None
            return _Binary(build, path, tools)


_BUILDS = stores.PerSandbox(_CppBuilds)


@dataclass(frozen=True)
class FrontEnd:
    """Compiles and runs programs in one of the two languages, C++ and C."""

    dialect: Dialect
    declarations: Callable[[str], Declarations]
    likely_entries: Callable[[str], tuple[NativeFunction, ...]]
    unit: Callable[[str, Sequence[NativeFunction], str], unit.CppUnit]

    def compile(self, sandbox: Sandbox, code: str) -> Diagnostic | None:
        made = self._build(sandbox, code, self.likely_entries(code), "checked")
        if isinstance(made, _CompileError) and made.in_driver:
            made = self._build(sandbox, code, (), "checked")
        return _explained(made, code) if isinstance(made, _CompileError) else None

    def run(
        self,
        sandbox: Sandbox,
        code: str,
        entry: Signature,
        inputs: Sequence[Args],
        conditions: Conditions,
    ) -> Generator[Behaviour, None, None]:
        declared = self.declarations(code)
        mode: toolchain.Mode = "checked" if conditions.sanitize else "plain"
        needed = _needed(declared, entry, inputs)
        functions = self.likely_entries(code) if conditions.sanitize else needed
        made = self._build(sandbox, code, functions, mode) if {*needed} <= {*functions} else None
        if made is None or (isinstance(made, _CompileError) and made.in_driver):
            functions = needed
            made = self._build(sandbox, code, functions, mode)
        if isinstance(made, _CompileError):
            yield from refused(_explained(made, code), len(inputs))
            return
        program = _CppRunner(sandbox, made, conditions)
        timed = zip(inputs, cpu_limits(conditions, len(inputs)), strict=False)
        with closing(runner.answers(program, declared, entry, inputs, conditions)) as outcomes:
            for (args, seconds), outcome in zip(timed, outcomes, strict=False):
                # The checks slow a program tenfold, so only an optimised build can be too slow.
                timed_out = outcome.ending == "time-limit" and "slept" not in outcome.error
                if (timed_out or outcome.returned) and outcome.cpu >= _SLOW:
                    fast = self._build(sandbox, code, functions, "fast")
                    if isinstance(fast, _Binary):
                        again = _CppRunner(sandbox, fast, replace(conditions, cpu=seconds))
                        yield _retried(again, declared, entry, args, outcome)
                        continue
                yield outcome

    def _build(
        self,
        sandbox: Sandbox,
        code: str,
        functions: Sequence[NativeFunction],
        mode: toolchain.Mode,
    ) -> _Binary | _CompileError:
        """Build a program. A checked build has probes, so that one serves every kind of run."""
        builds = _BUILDS[sandbox]
        if mode == "checked" and (probed := with_probes(self.dialect, code)).lines:
            source = self.unit(code, functions, probed.code)
            made = builds.build(Build(code, source, probes=probed.lines))
            if isinstance(made, _Binary):
                return made
        return builds.build(Build(code, self.unit(code, functions, code), mode=mode))


def _retried(
    program: "_CppRunner", declared: Declarations, entry: Signature, args: Args, first: Behaviour
) -> Behaviour:
    """Return a slow call's behaviour on an optimised build. `first` is the checked build's."""
    conditions = program.conditions
    # Without the checks, reading an argument that the call has freed could crash.
    has_pointers = any("*" in parameter.type.spelled for parameter in entry.parameters)
    conditions = replace(conditions, effects=conditions.effects and not has_pointers)
    (second,) = runner.answers(program, declared, entry, [args], conditions)
    if first.returned:
        return replace(first, cpu=min(first.cpu, second.cpu)) if second.returned else first
    return first if second.ending == "time-limit" else replace(second, lines=first.lines)


def run_build(
    sandbox: Sandbox,
    build: Build,
    declared: Declarations,
    entry: Signature,
    inputs: Sequence[Args],
    conditions: Conditions,
) -> Generator[Behaviour, None, None]:
    """Compile a prepared unit, and yield the behaviour of `entry` on each input."""
    made = _BUILDS[sandbox].build(build)
    if isinstance(made, _CompileError):
        yield from refused(_explained(made, build.code), len(inputs))
        return
    program = _CppRunner(sandbox, made, conditions)
    yield from runner.answers(program, declared, entry, inputs, conditions)


@cache
def _addr2line() -> str | None:
    """Return the tool that turns a stack trace into lines. macOS has none."""
    return shutil.which("addr2line")


def _explained(error: _CompileError, code: str) -> Diagnostic:
    """Return the error, at the program's last line if it is an open brace.

    The compiler notices that only at the end of the unit, which is in the driver.
    """
    if error.in_driver and code.count("{") > code.count("}"):
        return Diagnostic("expected '}' at end of input", code.rstrip().count("\n") + 1)
    return error.diagnostic


def _needed(
    declared: Declarations, entry: Signature, inputs: Sequence[Args]
) -> tuple[NativeFunction, ...]:
    """Return the functions that the inputs call."""
    found: dict[NativeFunction, None] = {}
    for args in () if entry.kind == "program" else inputs:
        with suppress(wire.MissingError):
            calls = wire.HarnessRequest.of(declared, entry, args, Conditions()).calls
            found.update(dict.fromkeys(function for function, _ in calls))
    return tuple(function for function in declared.functions if function in found)


@dataclass(frozen=True)
class _CppRunner:
    sandbox: Sandbox
    binary: _Binary
    conditions: Conditions

    @property
    def code(self) -> str:
        return self.binary.build.code

    @property
    def probes(self) -> Probes:
        return self.binary.build.probes

    def target(self, function: NativeFunction, count: int) -> str:
        return unit.target(function, count)

    def start(self) -> runner.Process:
        return runner.Process(self.sandbox, partial(self._spawn, {}))

    def release(self, process: runner.Process) -> None:
        process.close()

    def run_main(self, launch: runner.Launch, seconds: float) -> tuple[Behaviour, Exit]:
        variables = {"FALSEWORK_MAIN_SECONDS": f"{seconds + 1e-3:f}", **runner.ENVIRONMENT}
        with self._spawn(variables, launch) as job:
            end = job.wait(wall_limit(seconds + 0.2))
        return Behaviour("returned", cpu=end.cpu) if end.ok else self.explain(end, seconds), end

    def explain(self, end: Exit, seconds: float) -> Behaviour:
        said = end.stderr[-200_000:].decode("utf-8", "replace")
        outcome = (None if end.limit else messages.fault(said)) or from_exit(end, seconds)
        return outcome if outcome.line else replace(outcome, line=self._line(said))

    def _spawn(self, variables: dict[str, str], launch: runner.Launch) -> Job:
        options = {
            "ASAN_OPTIONS": f"{_SANITIZERS}:max_allocation_size_mb={self.conditions.memory // MB}",
            "UBSAN_OPTIONS": "print_stacktrace=1:symbolize=0:print_summary=0:color=never",
        }
        if self.probes and (self.conditions.cover or not _addr2line()):
            options["FALSEWORK_LINES"] = observations.LINES
        tools = self.binary.tools
        readable = (tools.folder,) if tools.recipe.library else ()
        if not all(map(Path.exists, readable)):
            raise SandboxError(f"{tools.folder} was removed while in use. Try again.")
        profile = Profile(readable, options | variables, memory_rule="resident")
        limits = runner.limits(self.conditions.memory)
        return self.sandbox.spawn(
            [self.binary.path, *launch.argv],
            profile=profile,
            limits=limits,
            scratch=launch.folder,
            stdin=launch.stdin,
        )

    def _line(self, said: str) -> int | None:
        has_lines = self.binary.build.recipe is toolchain.CHECKED
        frames = messages.addresses(said) if has_lines else ()
        known = self.binary.lines
        if frames and frames not in known and (tool := _addr2line()):
            command = [tool, "-i", "-e", str(self.binary.path), *frames]
            end = self.sandbox.run(command, profile=Profile(readable=(self.binary.path,)))
            known[frames] = messages.first_line(end.stdout.decode("utf-8", "replace"))
        return known.get(frames)
