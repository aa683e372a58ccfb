import sys
from pathlib import Path

import pytest

from falsework.sandbox import FUNCTION, Limits, Sandbox, Worker

WORKERS = Path(__file__).with_name("workers")
PRELUDE = "import ctypes, errno, fcntl, os, resource, signal, socket, sys, threading, time\n"
CHANNEL = """
class channel:
    send = lambda data: os.write(3, len(data).to_bytes(4, "big") + data)
    def receive(stream=open(3, "rb", closefd=False)):
        return stream.read(int.from_bytes(stream.read(4), "big"))
"""


class Starter:
    """Runs a piece of Python in one of the ways in which a job can start."""

    def __init__(self, sandbox, way, profile=FUNCTION):
        self.sandbox, self.way, self.profile = sandbox, way, profile

    def start(self, code, stdin=b"", peer=None, **limits):
        if self.way == "fork":
            worker = Worker("obedient", root=WORKERS)
            job = self.sandbox.fork(worker, Limits(**limits), stdin=stdin, peer=peer)
            job.send((PRELUDE + code).encode())
            return job
        command = [sys.executable, "-S", "-c", PRELUDE + CHANNEL + code]
        return self.sandbox.spawn(
            command, profile=self.profile, limits=Limits(**limits), stdin=stdin, peer=peer
        )

    def run(self, code, **options):
        with self.start(code, **options) as job:
            return job.wait()

    def output(self, code, **options):
        ending = self.run(code, **options)
        assert ending.ok, ending
        return ending.stdout.decode().strip()


@pytest.fixture
def starter():
    return Starter


@pytest.fixture
def obedient():
    return Worker("obedient", root=WORKERS)


@pytest.fixture(scope="session")
def unconfined():
    with Sandbox(confined=False) as opened:
        yield opened


@pytest.fixture
def with_abi(monkeypatch):
    """Makes a sandbox whose servers take the kernel's Landlock for an older one."""
    from falsework.sandbox import launcher

    def make(abi):
        monkeypatch.setattr(launcher, "BOOT", WORKERS / "older_boot.py")
        monkeypatch.setitem(launcher.ENVIRONMENT, "OLDER_ABI", str(abi))
        return Sandbox()

    return make
