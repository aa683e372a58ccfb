"""What WSL 2 and macOS do differently, as far as Linux can stand in for them."""

import errno
import fcntl
import os
import resource
import shutil
import signal
import socket
import subprocess
import sys
import termios
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from falsework import events
from falsework.errors import SandboxError
from falsework.sandbox import COMPILER, FUNCTION, PROJECT, Sandbox, launcher

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Linux is the stand-in")


@pytest.fixture(scope="module")
def brokerless():
    with pytest.MonkeyPatch.context() as patch, Sandbox() as opened:
        patch.setattr(
            launcher, "BOOT", Path(__file__).with_name("workers") / "busy_listener_boot.py"
        )
        heard = []
        with events.listening(heard.append):
            opened.run(["true"])
            assert not heard
            for _ in range(2):
                opened.run(["true"], profile=COMPILER)
        patch.undo()
        yield opened, heard


def test_a_listener_that_is_held_already_is_shown_and_said_once(brokerless):
    sandbox, heard = brokerless
    active = {layer.name: layer.active for layer in sandbox.layers()}
    assert (active["broker"], active["probe"]) == (False, True)
    assert ["networkingMode=mirrored" in notice.text for notice in heard] == [True]


@pytest.mark.skipif(not shutil.which("gcc"), reason="gcc is not installed")
def test_a_compiler_works_without_a_broker(brokerless):
    sandbox, _ = brokerless
    with sandbox.scratch() as scratch:
        (scratch / "a.c").write_text("int main(void) { return 7; }")
        assert sandbox.run(["gcc", "a.c", "-o", "a"], profile=COMPILER, scratch=scratch).ok
        assert sandbox.run(["./a"], scratch=scratch).code == 7


def test_without_a_broker_no_mode_outside_changes(brokerless, tmp_path):
    sandbox, _ = brokerless
    canary = tmp_path / "canary"
    canary.write_bytes(b"\x7fELF")
    before = canary.stat()
    code = f"import os; os.symlink({str(canary)!r}, 'a'); os.chmod('a', 0o777); os.utime('a')"
    with sandbox.scratch() as scratch:
        assert sandbox.run([sys.executable, "-Sc", code], profile=COMPILER, scratch=scratch).ok
    assert canary.stat() == before


def test_without_a_broker_too_many_children_end_the_job(brokerless, starter):
    code = "for _ in range(8):\n    if not os.fork(): break\ntime.sleep(60)"
    python = starter(brokerless[0], "spawn", replace(PROJECT, children=2))
    assert python.run(code).limit == "children"


def test_descriptors_are_sent_only_into_an_empty_buffer(sandbox, monkeypatch):
    def as_on_macos(sock, *rest, send=socket.send_fds):
        if any(fcntl.ioctl(sock, termios.TIOCOUTQ, bytes(4))):
            raise OSError(errno.EMSGSIZE, "Message too long")
        return send(sock, *rest)

    monkeypatch.setattr(socket, "send_fds", as_on_macos)
    profile = replace(FUNCTION, environment={"LONG": "x" * 20_000})
    with ThreadPoolExecutor(8) as pool:
        endings = list(pool.map(lambda _: sandbox.run(["true"], profile=profile), range(16)))
    assert [ending.ok for ending in endings] == [True] * 16


def test_an_order_that_cannot_be_sent_is_named(sandbox, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EMSGSIZE, "Message too long")

    assert sandbox.run(["true"]).ok
    monkeypatch.setattr(socket, "send_fds", refuse)
    with pytest.raises(SandboxError, match="Message too long"):
        sandbox.run(["true"])


def test_descriptors_stay_open_until_the_server_has_them(sandbox, starter, monkeypatch):
    python = starter(sandbox, "fork")
    server, still_open = int(python.output("print(os.getppid())")), []

    def resume(fds):
        still_open.extend(Path(f"/proc/self/fd/{fd}").is_symlink() for fd in fds)
        os.kill(server, signal.SIGCONT)

    def to_a_stopped_server(sock, data, fds, send=socket.send_fds):
        os.kill(server, signal.SIGSTOP)
        threading.Timer(0.05, resume, [fds]).start()
        return send(sock, data, fds)

    monkeypatch.setattr(socket, "send_fds", to_a_stopped_server)
    assert python.run("").ok
    assert still_open == [True] * 5


def test_a_server_can_be_started_with_a_large_stack():
    if 0 <= resource.getrlimit(resource.RLIMIT_STACK)[1] < 64 << 20:
        pytest.skip("the hard limit is lower")
    command = launcher.with_large_stack(["sh", "-c", 'ulimit -s; echo "$1"', "sh", "a $b"])
    assert subprocess.check_output(command) == b"65500\na $b\n"
