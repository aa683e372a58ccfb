"""What one job costs: a bare fork, an unconfined job, a confined job and a cold interpreter."""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from falsework.sandbox import Sandbox, Worker

WORKER = """
def main(channel, peer):
    channel.send(channel.receive())
"""
BARE_SERVER = """
import os
while os.read(0, 1):
    if not (pid := os.fork()):
        os._exit(0)
    os.waitpid(pid, 0)
    os.write(1, b".")
"""


def exchange(sandbox: Sandbox, worker: Worker) -> None:
    with sandbox.fork(worker) as job:
        job.send(b"ping")
        assert job.receive(10) == b"ping"


def bare_fork(server: "subprocess.Popen[bytes]") -> None:
    assert server.stdin and server.stdout
    server.stdin.write(b".")
    server.stdout.read(1)


def medians(ways: dict[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """The ways take turns, so that a change of load falls on all of them."""
    seconds: dict[str, list[float]] = {name: [] for name in ways}
    for _ in range(rounds):
        for name, way in ways.items():
            start = time.perf_counter()
            way()
            seconds[name].append(time.perf_counter() - start)
    return {name: statistics.median(times) for name, times in seconds.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=200)
    rounds = parser.parse_args().rounds
    bare = [sys.executable, "-I", "-c", BARE_SERVER]
    with (
        tempfile.TemporaryDirectory() as folder,
        Sandbox() as confined,
        Sandbox(confined=False) as unconfined,
        subprocess.Popen(bare, 0, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server,
    ):
        Path(folder, "echo.py").write_text(WORKER)
        worker = Worker("echo", root=Path(folder))
        ways: dict[str, Callable[[], object]] = {
            "bare fork": lambda: bare_fork(server),
            "unconfined job": lambda: exchange(unconfined, worker),
            "confined job": lambda: exchange(confined, worker),
            "cold interpreter": lambda: subprocess.run([sys.executable, "-I", "-c", ""]),
        }
        found = medians(ways, rounds)
    for name, seconds in found.items():
        print(f"{name:18}{seconds * 1000:6.1f} ms {seconds / found['bare fork']:6.1f}x")


if __name__ == "__main__":
    main()
