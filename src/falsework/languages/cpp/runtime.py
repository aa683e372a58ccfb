"""Compiling and running C++ in the sandbox. harness/ holds the other side."""

import itertools
import shutil
from collections.abc import Generator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

from falsework.core.behaviour import Behaviour, Diagnostic
from falsework.core.signature import Signature
from falsework.core.values import Args
from falsework.errors import SandboxError
from falsework.languages.cpp import messages, toolchain, unit
from falsework.languages.cpp.cpp_types import CPP
from falsework.languages.jobs import cpu_limits, from_exit, wall_limit
from falsework.languages.native import runner, stores, wire
from falsework.languages.native.declarations import Declarations, NativeFunction, declarations
from falsework.languages.native.language import refused
from falsework.languages.protocol import Conditions
from falsework.sandbox import MB, Exit, Job, Profile, Sandbox

_MAX_BUILDS = 64
_WORTH_OPTIMISING = 1.0
"""An input with fewer seconds than this is a quick trial, and not worth a second build."""
_SANITIZERS = (
    "detect_leaks=0:handle_abort=1:handle_sigill=1:symbolize=0:malloc_context_size=0"
    ":quarantine_size_mb=32:alloc_dealloc_mismatch=0:detect_stack_use_after_return=0"
    ":print_legend=0:print_summary=0:color=never"
)


@dataclass(eq=False)
class _Binary:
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


@dataclass(frozen=True)
class Build:
    """What to compile, and how."""

    code: str
    """The program as the user wrote it."""
    source: unit.CppUnit
    recipe: toolchain.BuildRecipe = toolchain.CHECKED
    fast: bool = False
    """Optimised, and without the recipe's checks."""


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
            end = tools.compile(self._sandbox, scratch, build.source, build.fast)
            if not end.ok:
                return _CompileError(*messages.diagnostic(end, build.code))
            # No job that runs it can write here, so no run can change it for the next.
            path = self._folder / str(next(self._numbers)) / "program"
            try:
                stores.keep(scratch / "program", path)
                path.chmod(0o500)
            except OSError as error:
                raise SandboxError(f"Cannot keep a compiled program: {error}.") from None
            return _Binary(path, tools)


_BUILDS = stores.PerSandbox(_CppBuilds)


def compile_program(sandbox: Sandbox, code: str) -> Diagnostic | None:
    builds = _BUILDS[sandbox]
    made = builds.build(_with_driver(code, unit.likely_entries(code)))
    if isinstance(made, _CompileError) and made.in_driver:
        made = builds.build(_with_driver(code, ()))
    return _explained(made, code) if isinstance(made, _CompileError) else None


def run(
    sandbox: Sandbox, code: str, entry: Signature, inputs: Sequence[Args], conditions: Conditions
) -> Generator[Behaviour, None, None]:
    builds, declared = _BUILDS[sandbox], declarations(CPP, code)
    needed, functions = _needed(code, entry, inputs), unit.likely_entries(code)
    made = builds.build(_with_driver(code, functions)) if set(needed) <= set(functions) else None
    if made is None or (isinstance(made, _CompileError) and made.in_driver):
        functions = needed
        made = builds.build(_with_driver(code, functions))
    if isinstance(made, _CompileError):
        yield from refused(_explained(made, code), len(inputs))
        return
    program = _CppRunner(sandbox, made, conditions.memory)
    allowances = cpu_limits(conditions, len(inputs))
    with closing(runner.answers(program, declared, entry, inputs, conditions)) as outcomes:
        for args, seconds, outcome in zip(inputs, allowances, outcomes, strict=False):
            # The checks slow a program tenfold, so only a judge's kind of build can be too slow.
            slow = outcome.ending == "time-limit" and "slept" not in outcome.error
            fast = (
                slow
                and seconds >= _WORTH_OPTIMISING
                and builds.build(_with_driver(code, functions, fast=True))
            )
            if isinstance(fast, _Binary):
                again = replace(program, binary=fast), declared, entry, [args]
                (second,) = runner.answers(*again, replace(conditions, cpu=seconds))
                yield outcome if second.ending == "time-limit" else second
            else:
                yield outcome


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
    program = _CppRunner(sandbox, made, conditions.memory)
    yield from runner.answers(program, declared, entry, inputs, conditions)


def _with_driver(code: str, functions: Sequence[NativeFunction], fast: bool = False) -> Build:
    return Build(code, unit.unit(code, functions), fast=fast)


def _explained(error: _CompileError, code: str) -> Diagnostic:
    """An open brace is noticed only at the end of the unit, which is in the driver."""
    if error.in_driver and code.count("{") > code.count("}"):
        return Diagnostic("expected '}' at end of input", code.rstrip().count("\n") + 1)
    return error.diagnostic


def _needed(code: str, entry: Signature, inputs: Sequence[Args]) -> tuple[NativeFunction, ...]:
    declared = declarations(CPP, code)
    found: dict[NativeFunction, None] = {}
    for args in () if entry.kind == "program" else inputs:
        with suppress(wire.MissingError):
            calls = wire.HarnessRequest.of(declared, entry, args, False).calls
            found.update(dict.fromkeys(function for function, _ in calls))
    return tuple(function for function in declared.functions if function in found)


@dataclass(frozen=True)
class _CppRunner:
    sandbox: Sandbox
    binary: _Binary
    memory: int

    def target(self, function: NativeFunction, count: int) -> str:
        return unit.target(function, count)

    def start(self) -> Job:
        return self._spawn({}, runner.Launch())

    def release(self, job: Job) -> None:
        with job:
            pass

    def standalone(self, launch: runner.Launch, seconds: float) -> Behaviour:
        with self._spawn({"FALSEWORK_MAIN_SECONDS": f"{seconds + 1e-3:f}"}, launch) as job:
            end = job.wait(wall_limit(seconds + 0.2))
        outcome = Behaviour("returned", cpu=end.cpu) if end.ok else self.explain(end, seconds)
        return runner.printed(outcome, end)

    def explain(self, end: Exit, seconds: float) -> Behaviour:
        said = end.stderr[-200_000:].decode("utf-8", "replace")
        outcome = (None if end.limit else messages.fault(said)) or from_exit(end, seconds)
        return outcome if outcome.line else replace(outcome, line=self._line(said))

    def _spawn(self, variables: dict[str, str], launch: runner.Launch) -> Job:
        options = {
            "ASAN_OPTIONS": f"{_SANITIZERS}:max_allocation_size_mb={self.memory // MB}",
            "UBSAN_OPTIONS": "print_stacktrace=1:symbolize=0:print_summary=0:color=never",
        }
        tools = self.binary.tools
        readable = (tools.folder,) if tools.recipe.library else ()
        if not all(map(Path.exists, readable)):
            raise SandboxError(f"{tools.folder} was removed while in use. Try again.")
        profile = Profile(readable, options | variables, memory_rule="resident")
        limits = runner.limits(self.memory)
        return self.sandbox.spawn(
            [self.binary.path, *launch.argv],
            profile=profile,
            limits=limits,
            scratch=launch.folder,
            stdin=launch.stdin,
        )

    def _line(self, said: str) -> int | None:
        has_lines = self.binary.tools.recipe is toolchain.CHECKED
        frames = messages.addresses(said) if has_lines else ()
        known = self.binary.lines
        if frames and frames not in known and (tool := shutil.which("addr2line")):
            command = [tool, "-i", "-e", str(self.binary.path), *frames]
            end = self.sandbox.run(command, profile=Profile(readable=(self.binary.path,)))
            known[frames] = messages.first_line(end.stdout.decode("utf-8", "replace"))
        return known.get(frames)
