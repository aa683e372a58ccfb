"""The loop over inputs: one process answers them until it dies, and then another takes over."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

from falsework.core.behaviour import Behaviour
from falsework.core.signature import Signature
from falsework.core.values import Args
from falsework.languages.jobs import GARBLED, cpu_limits, wall_limit
from falsework.languages.native.declarations import Declarations, NativeFunction
from falsework.languages.native.nodes import UnfitError
from falsework.languages.native.wire import HarnessRequest, MissingError, printable
from falsework.languages.protocol import Conditions
from falsework.sandbox import MB, Exit, Job, Limits, Sandbox

STACK = 256 * MB
UNLIMITED = 1e7
"""Seconds for a job in which each answer has its own limit."""
LOADING = 4.0
"""Seconds for a process to start and to fill its global tables."""

_OUTPUT = 32 * MB


@dataclass(frozen=True)
class Launch:
    """What a whole program is started with."""

    stdin: bytes = b""
    argv: tuple[str, ...] = ()
    folder: Path | None = None


class Runner(Protocol):
    """A compiled program, and how to start it."""

    @property
    def sandbox(self) -> Sandbox: ...

    def target(self, function: NativeFunction, count: int) -> str:
        """Return the harness's name for this function when it takes `count` arguments."""

    def start(self) -> Job:
        """Start a process that sends one message when it is ready, and then answers requests."""

    def release(self, job: Job) -> None:
        """Take back a process that is in good order."""

    def explain(self, end: Exit, seconds: float) -> Behaviour:
        """Return why a process ended without a report."""

    def standalone(self, launch: Launch, seconds: float) -> Behaviour:
        """Run `main` in a process of its own."""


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
    conversation = _Session(runner)
    try:
        for args, seconds in zip(inputs, cpu_limits(conditions, len(inputs)), strict=False):
            if entry.kind == "program":
                yield _standalone(runner, declared, args, seconds)
                continue
            try:
                request = HarnessRequest.of(declared, entry, args, conditions.arguments)
                frame = request.frame(seconds, runner.target)
            except MissingError as error:
                yield Behaviour("raised", error=str(error))
            except UnfitError as error:
                yield Behaviour("raised", error=f"the input does not suit {entry.name}: {error}")
            else:
                yield conversation.ask(request, frame, seconds)
    finally:
        conversation.close()


def _standalone(runner: Runner, declared: Declarations, args: Args, seconds: float) -> Behaviour:
    if declared.main is None:
        return Behaviour("raised", error="the program does not define main")
    defaults: Args = ("", (), {})
    given, argv, files = tuple(args) + defaults[len(args) :]
    with runner.sandbox.scratch() as folder:
        for name, text in files.items():
            (folder / Path(name).name).write_bytes(_encoded(text))
        return runner.standalone(Launch(_encoded(given), tuple(argv), folder), seconds)


def _encoded(text: object) -> bytes:
    return text if isinstance(text, bytes) else str(text).encode("utf-8", "replace")


def printed(outcome: Behaviour, end: Exit) -> Behaviour:
    """Return a whole program's behaviour with its output as the value."""
    if outcome.ending == "crashed" and end.code and not end.limit:
        said = end.stderr.decode("utf-8", "replace").strip().rpartition("\n")[2]
        error = f"it ended with exit status {end.code}" + (said and f": {printable(said[:200])}")
        return Behaviour("raised", error=error, cpu=end.cpu)
    output = end.stdout.decode("utf-8", "replace") if outcome.returned else None
    return replace(outcome, value=output)


class _Session:
    """The requests of one run. A process is started for the first, and after each death."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._job: Job | None = None
        self._failed_start: Behaviour | None = None

    def ask(self, request: HarnessRequest, frame: bytes, seconds: float) -> Behaviour:
        used = self._job is not None
        outcome = self._exchange(request, frame, seconds)
        if used and outcome.ending == "memory-limit":  # earlier inputs may have leaked it
            return self._exchange(request, frame, seconds)
        return outcome

    def close(self) -> None:
        if self._job is not None:
            self._runner.release(self._job)

    def _exchange(self, request: HarnessRequest, frame: bytes, seconds: float) -> Behaviour:
        if self._failed_start:
            return self._failed_start
        job, self._job = self._job, None
        fresh = job is None
        job = job or self._runner.start()
        try:
            if fresh and job.receive(LOADING) is None:
                self._failed_start = self._runner.explain(job.finish(), LOADING)
                return self._failed_start
            job.send(frame)
            report = job.receive(wall_limit(seconds + 0.2, len(frame)))
            if report is None:
                return self._runner.explain(job.finish(), seconds)
            outcome = request.outcome(report)
            if outcome.ending in ("returned", "raised") and outcome.error != GARBLED.error:
                self._job = job
            return outcome
        finally:
            if self._job is None:
                job.finish()
