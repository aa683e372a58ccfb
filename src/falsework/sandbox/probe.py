"""Check that confinement works, by letting a confined job try a canary file and port."""

import json
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from falsework.errors import SandboxError
from falsework.sandbox.job import Job
from falsework.sandbox.terms import Layer


@dataclass(frozen=True)
class ProbeResult:
    layers: tuple[Layer, ...]
    refusal: str = ""


ON_WINDOWS = ProbeResult(
    (Layer("sandbox", False, "Windows has no back end; use WSL 2"),),
    "Programs cannot be run on Windows, even with --no-sandbox. Run Falsework under WSL 2.",
)


@contextmanager
def canaries(folder: Path) -> Iterator[tuple[str, int]]:
    """Yield a file outside the job's scratch folder, and a loopback port that listens."""
    canary = folder / "canary"
    canary.write_bytes(b"canary")
    with ExitStack() as stack:
        port = 0  # on a machine without loopback, being given a socket is the breach
        with suppress(OSError):
            port = stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
        yield str(canary), port


def read(job: Job, confined: bool) -> ProbeResult:
    """Return the layers that held, from the report of a job that ran `inside.attempts`."""
    answer = job.receive(10)
    if answer is None:
        ending = job.finish()
        said = ending.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        cause = said or f"status {ending.code}, signal {ending.signal}"
        raise SandboxError(f"The sandbox's probe died ({cause}). Try --no-sandbox.")
    report = json.loads(answer)
    layers = tuple(Layer(*row) for row in report["layers"])
    if not confined:
        return ProbeResult((Layer("sandbox", False, "switched off by --no-sandbox"), *layers))
    if not report["fault"]:
        held = Layer("probe", True, "reading, writing, chmod, TCP, signals and forks were refused")
        return ProbeResult((*layers, held))
    return ProbeResult(
        (*layers, Layer("probe", False, report["fault"])),
        f"No sandbox holds on this machine: {report['fault']}. It needs Linux 5.13 or later with "
        "Landlock on, or macOS. To run code that you trust without one, pass --no-sandbox.",
    )
