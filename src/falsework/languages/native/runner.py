"""The loop over inputs: one process answers them until it dies, and then another takes over."""

from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

from falsework.core.behaviour import Behaviour
from falsework.core.signature import Signature
from falsework.core.values import Args
from falsework.errors import SandboxError
from falsework.guest.calls.effects import bounded_files
from falsework.guest.calls.folder import changed_files
from falsework.languages import program_io
from falsework.languages.jobs import GARBLED, cpu_limits, wall_limit
from falsework.languages.native import observations
from falsework.languages.native.coverage import Probes
from falsework.languages.native.declarations import Declarations, NativeFunction
from falsework.languages.native.nodes import UnfitError
from falsework.languages.native.prompts import without_prompts
from falsework.languages.native.syntax import has_state
from falsework.languages.native.wire import HarnessRequest, MissingError, printable
from falsework.languages.protocol import Conditions
from falsework.sandbox import MB, Exit, Job, Limits, Sandbox

STACK = 256 * MB
UNLIMITED = 1e7
"""Seconds for a job in which each answer has its own limit."""
LOADING = 4.0
"""Seconds for a process to start and to fill its global tables."""

ENVIRONMENT = {"OUTPUT_PATH": program_io.OUTPUT_PATH}

_OUTPUT = 32 * MB


@dataclass(frozen=True)
class Launch:
    """What a process is started with."""

    folder: Path | None = None
    stdin: bytes = b""
    argv: tuple[str, ...] = ()


class Process:
    """A job that answers requests, with a working folder that lasts until `close`."""

    def __init__(self, sandbox: Sandbox, spawn: Callable[[Launch], Job]) -> None:
        with ExitStack() as stack:
            self.folder = stack.enter_context(sandbox.scratch())
            self.job = stack.enter_context(spawn(Launch(self.folder)))
            self._resources = stack.pop_all()

    def close(self) -> None:
        with suppress(SandboxError):
            self._resources.close()


class Runner(Protocol):
    """A compiled program, and how to start it."""

    @property
    def sandbox(self) -> Sandbox: ...

    @property
    def code(self) -> str:
        """The program as the user wrote it."""

    @property
    def probes(self) -> Probes: ...

    def target(self, function: NativeFunction, count: int) -> str:
        """Return the harness's name for this function when it takes `count` arguments."""

    def start(self) -> Process:
        """Start a process that sends one message when it is ready, and then answers requests."""

    def release(self, process: Process) -> None:
        """Take back a process that is in good order."""

    def explain(self, end: Exit, seconds: float) -> Behaviour:
        """Return why a process ended without a report."""

    def run_main(self, launch: Launch, seconds: float) -> tuple[Behaviour, Exit]:
        """Run `main` in a process of its own, and return how it ended."""


def limits(memory: int) -> Limits:
    return Limits(UNLIMITED, UNLIMITED, memory, _OUTPUT, stack=STACK, kept=_OUTPUT)


def answers(
    runner: Runner,
    declared: Declarations,
    entry: Signature,
    inputs: Sequence[Args],
    conditions: Conditions,
) -> Generator[Behaviour, None, None]:
    """Yield the behaviour of the entry point on each input."""
    timed = zip(inputs, cpu_limits(conditions, len(inputs)), strict=False)
    if entry.kind == "program" and declared.main is None:
        yield from [Behaviour("raised", error="the program does not define main")] * len(inputs)
        return
    if entry.kind == "program":
        yield from (_run_program(runner, args, seconds, conditions) for args, seconds in timed)
        return
    # LeetCode itself keeps globals from one input to the next.
    restarts = not (conditions.keep_state or entry.leetcode) and has_state(runner.code)
    with closing(_Session(runner, conditions)) as session:
        for args, seconds in timed:
            try:
                request = HarnessRequest.of(declared, entry, args, conditions)
                frame = request.frame(seconds, runner.target)
            except MissingError as error:
                yield Behaviour("raised", error=str(error))
            except UnfitError as error:
                yield Behaviour("raised", error=f"the input does not suit {entry.name}: {error}")
            else:
                yield session.ask(request, frame, seconds)
            if restarts:
                session.close()


def _run_program(runner: Runner, args: Args, seconds: float, conditions: Conditions) -> Behaviour:
    """Run a whole program on one input. Its value is its answer, without its prompts."""
    given = program_io.given_files(runner.code, args)
    argv = tuple(args[1]) if len(args) > 1 else ()
    with runner.sandbox.scratch() as folder:
        for name, data in given.items():
            (folder / Path(name).name).write_bytes(data)
        outcome, end = runner.run_main(
            Launch(folder, program_io.standard_input(args), argv), seconds
        )
        if outcome.ending == "crashed" and end.code and not end.limit:
            outcome = Behaviour("raised", error=_exit_message(end), cpu=end.cpu)
        outcome = observations.with_lines(outcome, folder, runner.probes, conditions.cover)
        written = changed_files(given, observations.read_files(folder))
    if outcome.returned:
        output = end.stdout.decode("utf-8", "replace")
        answer = without_prompts(runner.code, output)
        outcome = replace(outcome, value=answer, printed="" if answer == output else output)
    return program_io.with_answer(outcome, written, conditions.effects)


def _exit_message(end: Exit) -> str:
    message = f"it ended with exit status {end.code}"
    last_line = end.stderr.decode("utf-8", "replace").strip().rpartition("\n")[2]
    return f"{message}: {printable(last_line[:200])}" if last_line else message


class _Session:
    """The requests of one run. A process is started for the first, and after each death."""

    def __init__(self, runner: Runner, conditions: Conditions) -> None:
        self._runner, self._conditions = runner, conditions
        self._process: Process | None = None
        self._failed_start: Behaviour | None = None
        self._files: dict[str, bytes] = {}

    def ask(self, request: HarnessRequest, frame: bytes, seconds: float) -> Behaviour:
        used = self._process is not None
        outcome = self._exchange(request, frame, seconds)
        if used and outcome.ending == "memory-limit":  # earlier inputs may have leaked it
            return self._exchange(request, frame, seconds)
        return outcome

    def close(self) -> None:
        """Give up the process. The next request, if there is one, finds the program fresh."""
        process, self._process = self._process, None
        if process is not None:
            observations.remove_files(process.folder)
            self._runner.release(process)

    def _exchange(self, request: HarnessRequest, frame: bytes, seconds: float) -> Behaviour:
        if self._failed_start:
            return self._failed_start
        process, self._process = self._process, None
        fresh = process is None
        process = process or self._runner.start()
        job = process.job
        try:
            if fresh:
                self._files = {}
                if job.receive(LOADING) is None:
                    self._failed_start = self._runner.explain(job.finish(), LOADING)
                    return self._failed_start
            job.send(frame)
            report = job.receive(wall_limit(seconds + 0.2, len(frame)))
            if report is None:
                return self._observed(self._runner.explain(job.finish(), seconds), process.folder)
            outcome = request.outcome(report)
            if outcome.ending in ("returned", "raised") and outcome.error != GARBLED.error:
                self._process = process
            return self._observed(outcome, process.folder)
        finally:
            if self._process is None:
                process.close()

    def _observed(self, outcome: Behaviour, folder: Path) -> Behaviour:
        """Return a call's behaviour with all else that the conditions ask for."""
        conditions = self._conditions
        outcome = observations.with_lines(outcome, folder, self._runner.probes, conditions.cover)
        if conditions.effects:
            files = observations.read_files(folder)
            written = bounded_files(changed_files(self._files, files))
            outcome = replace(outcome, printed=observations.printed_text(folder), files=written)
            self._files = files if conditions.keep_state else {}
        if not conditions.keep_state:
            observations.remove_files(folder)
        return outcome
