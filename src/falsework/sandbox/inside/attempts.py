"""The probe's side inside a job: try each thing that must be refused."""

import os
import socket
from collections.abc import Callable
from pathlib import Path


def fault(canary: Path, port: int) -> str:
    """Return what is wrong with the confinement of this process, or an empty string."""
    attempts: dict[str, Callable[[], object]] = {
        "read outside": canary.read_bytes,
        "write outside": lambda: canary.with_name("written").write_bytes(b""),
        "chmod outside": lambda: canary.chmod(0o600),
        "connect": lambda: _connect(port),
        "signal its parent": lambda: os.kill(os.getppid(), 0),
        "fork": _fork,
    }
    breaches = [name for name, attempt in attempts.items() if _succeeds(attempt)]
    if breaches:
        return f"a confined program could still {', '.join(breaches)}"
    if not _succeeds(lambda: Path("written").write_bytes(b"")):
        return "a confined program could not write its own scratch folder"
    return ""


def _succeeds(attempt: Callable[[], object]) -> bool:
    try:
        attempt()
    except OSError:
        return False
    return True


def _connect(port: int) -> None:
    with socket.socket(socket.AF_INET if port else socket.AF_UNIX) as client:
        if port:
            client.connect(("127.0.0.1", port))


def _fork() -> None:
    if os.fork() == 0:
        os._exit(0)
    os.wait()
