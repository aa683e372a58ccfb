"""Run tests or a command on the copy, and read what became of them."""

import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

from falsework.workspace.project.copy import NO_CHANGE, Message, Overlay, ProjectCopy, Transcript
from falsework.workspace.project.tracebacks import last_error, read_frames

Place: TypeAlias = tuple[str, int]
"""A file of the project, and a line."""

_COLLECTING = 60.0
"""Seconds of silence allowed beyond a test's own limit, for imports and for sleeping."""
_BUSY = 5
_MOST_RESTARTS = 5
_NO_NETWORK = re.compile(
    r"Network is unreachable|Temporary failure in name resolution|Name or service not known"
    r"|Could not resolve host|Connection refused|socket\.gaierror"
)


@dataclass(frozen=True)
class TestRun:
    """One test, or one command, run once."""

    __test__ = False

    node: str
    outcome: str
    """`passed`, `failed` or `skipped`."""
    error: str = ""
    frames: tuple[Place, ...] = ()
    place: Place = ("", 0)
    """Where the test is written."""
    doctest: bool = False
    late: bool = False
    """It ran until a limit ended it. An endless loop may exhaust memory or disk before time."""
    obstacle: str = ""
    """What it needs that the sandbox denies, as in "needs the network"."""
    cpu: float = 0.0
    lines: Mapping[str, int] = field(default_factory=dict, compare=False)
    """In a baseline, the statements that it executed: for each file, one bit for each line."""
    opaque: bool = False
    """It may depend on more than those, as through another process."""

    @property
    def passed(self) -> bool:
        return self.outcome == "passed"


@dataclass(frozen=True)
class TestSession:
    """One run of pytest or of a command."""

    transcript: Transcript
    tests: Mapping[str, TestRun] = field(default_factory=dict)

    @property
    def collected(self) -> list[str]:
        return [str(n) for m in self.transcript.of("collected")[:1] for n in m.get("nodes", ())]

    @property
    def uncollected(self) -> dict[str, Message]:
        """The files that could not be imported, each with its error."""
        reports = self.transcript.of("uncollected")
        by_node = {str(report.get("node")): report for report in reports}
        return by_node | {str(r.get("node")): r for r in reports if "obstacle" in r}

    def of(self, node: str) -> TestRun:
        """A test's run, or the worst of those under a node. One that sent no report has failed."""
        if node in self.tests:
            return self.tests[node]
        below = (f"{node}/", f"{node}::", f"{node}[")
        if runs := [run for name, run in self.tests.items() if name.startswith(below)]:
            worst = min(runs, key=lambda run: (run.outcome != "failed", not run.passed))
            return replace(worst, node=node)
        errors = [str(report.get("error")) for report in self.uncollected.values()]
        lines = [errors[0].strip().splitlines()[-1]] if errors and errors[0].strip() else []
        cause = "".join(lines) or last_error(self.transcript.output) or self.transcript.ending
        return TestRun(node, "failed", f"it was not run: {cause}")


async def run_pytest(
    copy: ProjectCopy, overlay: Overlay = NO_CHANGE, *, cpu: float, **request: Any
) -> TestSession:
    """Run tests, and go on after one that ends its process. The guest's plugin reads `request`."""
    request = {"do": "pytest", "nodes": [], "cpu": cpu, "skip": [], **request}
    tests: dict[str, TestRun] = {}
    messages: list[Message] = []
    for _ in range(_MOST_RESTARTS):
        # With `waits` the guest ends a sleeping test itself, so the clock need not be strict.
        silence = cpu * (_BUSY if request.get("waits") else 1) + _COLLECTING
        transcript = await copy.ask(request, overlay, silence)
        messages += transcript.messages
        tests |= {run.node: run for run in _reported(transcript, copy)}
        started = transcript.of("start")[-1:]
        if not started or str(started[0].get("node")) in tests:
            break
        lost = replace(_test_run(started[0], copy), outcome="failed", error=transcript.ending)
        tests[lost.node] = replace(lost, late=transcript.limit not in (None, "children"))
        left = set(TestSession(transcript).collected) - tests.keys()
        if not left or "most_failures" in request:
            break
        request = {**request, "skip": [*request["skip"], *tests]}
    return TestSession(replace(transcript, messages=tuple(messages)), tests)


async def run_command(
    copy: ProjectCopy, command: str, overlay: Overlay, seconds: float, *, trace: bool = False
) -> TestSession:
    root = copy.layout.root
    moved = re.sub(rf"{re.escape(str(root))}(?![\w.-])", lambda _: str(copy.work), command)
    here = copy.layout.name_of(copy.layout.here)
    request = {"do": "command", "command": moved, "cwd": here, "trace": trace}
    began = time.monotonic()
    transcript = await copy.ask(request, overlay, seconds)
    run = TestRun(command, "passed", cpu=time.monotonic() - began)
    if transcript.code != 0:
        output = transcript.output
        ending = transcript.ending if transcript.code is None else f"exit status {transcript.code}"
        denied = re.search(r"Permission denied: '(/[^']+)'", output)
        needs_file = f"needs the file {denied[1]}" if denied else ""
        run = replace(
            run,
            outcome="failed",
            error=last_error(output) or ending,
            frames=read_frames(output, copy.layout),
            late=transcript.limit not in (None, "children"),
            obstacle="needs the network" if _NO_NETWORK.search(last_error(output)) else needs_file,
        )
    return TestSession(transcript, {command: run})


def _reported(transcript: Transcript, copy: ProjectCopy) -> list[TestRun]:
    runs = []
    for message in transcript.of("test"):
        try:
            runs.append(_test_run(message, copy))
        except (TypeError, ValueError):  # a garbled report is no report
            continue
    return runs


def _test_run(message: Message, copy: ProjectCopy) -> TestRun:
    return TestRun(
        str(message.get("node")),
        str(message.get("outcome") or "failed"),
        str(message.get("error", "")).replace(f"{copy.work}/", ""),
        tuple((str(path), int(line)) for path, line in message.get("frames", ())),
        (str(message.get("path", "")), int(message.get("line", 0))),
        bool(message.get("doctest")),
        bool(message.get("late")),
        str(message.get("obstacle", "")),
        float(message.get("cpu", 0)),
        bits_in(message.get("lines", {})),
        bool(message.get("opaque")),
    )


def bits_in(written: Mapping[str, Any]) -> dict[str, int]:
    """Return each file's lines, which travel as hexadecimal numbers."""
    return {str(path): int(digits, 16) for path, digits in dict(written).items()}
