"""Opening, probing and closing a sandbox, and what is left afterwards."""

import os
import select
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import pytest

import falsework
from falsework import events
from falsework.errors import SandboxError
from falsework.sandbox import COMPILER, PROJECT, Sandbox, Worker, folders, launcher
from falsework.sandbox.early_start import open_sandbox, started_early

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="about the Linux back end")


def eventually(condition):
    for _ in range(1000):
        if condition():
            return True
        time.sleep(0.01)
    return False


@pytest.mark.parametrize("confined", [True, False])
@pytest.mark.parametrize("way", ["fork", "spawn"])
def test_the_environment_is_not_inherited(monkeypatch, starter, confined, way):
    monkeypatch.setenv("CANARY_KEY", "canary-value")
    with Sandbox(confined) as fresh:
        assert "canary-value" not in starter(fresh, way).output("print(os.environ)")


def test_installed_packages_can_be_imported_but_editable_sources_not_read(sandbox, starter):
    python = starter(sandbox, "fork")
    assert python.output("import numpy, sortedcontainers; print(numpy.ones(3).sum())") == "3.0"
    if "site-packages" not in falsework.__file__:
        assert b"PermissionError" in python.run(f"open({falsework.__file__!r})").stderr


def test_closing_wakes_a_blocked_receive_and_leaves_nothing(starter):
    fresh = Sandbox()
    with starter(fresh, "fork").start("channel.send(os.getcwdb()); time.sleep(60)") as job:
        scratch = Path(os.fsdecode(job.receive(10)))
        closer = threading.Timer(0.05, fresh.close)
        closer.start()
        with pytest.raises(SandboxError, match="closed"):
            job.receive(30)
    closer.join()
    assert not scratch.parent.exists()
    with pytest.raises(ProcessLookupError):
        os.kill(job.pid, 0)
    with pytest.raises(SandboxError, match="closed"):
        fresh.run(["true"])


def test_nothing_outlives_a_killed_falsework(tmp_path):
    code = """
import os, socket, sys
from falsework.sandbox import COMPILER, Sandbox
peer = socket.socket(fileno=int(sys.argv[1]))
job = Sandbox().spawn(["sh", "-c", "sleep 60 & echo >&4; sleep 60"], profile=COMPILER, peer=peer)
job.wait()
"""
    ours, theirs = socket.socketpair()
    command = [sys.executable, "-c", code, str(theirs.fileno())]
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    with ours, subprocess.Popen(command, pass_fds=[theirs.fileno()], env=environment) as owner:
        theirs.close()
        assert ours.recv(1) == b"\n"
        owner.kill()
        assert select.select([ours], [], [], 20)[0]
        assert ours.recv(1) == b""  # every process that held the other end has gone
    assert eventually(lambda: not list(tmp_path.iterdir()))


def test_a_dead_server_fails_its_jobs_and_is_replaced(starter):
    with Sandbox() as fresh:
        python = starter(fresh, "fork")
        with python.start("channel.send(b'%d' % os.getppid()); time.sleep(60)") as job:
            os.kill(int(job.receive(10)), signal.SIGKILL)
            with pytest.raises(SandboxError, match="died"):
                job.receive(10)
        assert python.output("print(1)") == "1"


def test_a_terminated_server_takes_the_children_of_its_jobs_along(starter):
    code = "pid = os.fork()\nif pid: channel.send(b'%d %d' % (os.getppid(), pid))\ntime.sleep(60)"
    with Sandbox() as fresh, starter(fresh, "spawn", COMPILER).start(code) as job:
        server, child = map(int, job.receive(10).split())
        os.kill(server, signal.SIGTERM)
        with pytest.raises(SandboxError):
            job.receive(10)
        with pytest.raises(ProcessLookupError):
            os.kill(child, 0)
        assert fresh.run(["true"]).ok


@linux_only
def test_missing_namespaces_are_said_once_and_the_network_stays_shut(
    monkeypatch, with_abi, starter
):
    monkeypatch.setitem(launcher.ENVIRONMENT, "NO_NAMESPACES", "1")
    heard = []
    with with_abi(99) as fresh, events.listening(heard.append):
        for _ in range(2):
            assert (
                b"PermissionError" in starter(fresh, "spawn", PROJECT).run("socket.socket()").stderr
            )
    assert len(heard) == 1
    assert "no loopback" in heard[0].text


def test_only_abandoned_folders_are_swept(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    (abandoned, lock), (used, held) = folders.claim(), folders.claim()
    os.close(lock)
    with Sandbox() as fresh, fresh.scratch():
        assert (abandoned.exists(), used.exists()) == (False, True)
    os.close(held)


def test_a_deep_or_closed_scratch_folder_is_removed(sandbox, starter):
    code = """
print(os.getcwd(), flush=True)
os.mkdir("closed", 0)
for _ in range(1500):
    os.mkdir("d"); os.chdir("d")
"""
    assert not Path(starter(sandbox, "fork").run(code).stdout.decode().strip()).exists()


def test_no_descriptor_leaks(sandbox, starter):
    python = starter(sandbox, "fork")
    python.run("")
    before = len(list(Path("/dev/fd").iterdir()))
    for _ in range(20):
        python.run("")
    assert len(list(Path("/dev/fd").iterdir())) <= before


def test_the_layers_include_a_probe_that_passed(sandbox, unconfined):
    assert {layer.name: layer.active for layer in sandbox.layers()}["probe"]
    assert "--no-sandbox" in unconfined.layers()[0].detail


@linux_only
def test_a_kernel_without_landlock_is_refused(with_abi):
    with with_abi(0) as bare:
        assert not {layer.name: layer.active for layer in bare.layers()}["landlock"]
        with pytest.raises(SandboxError, match="--no-sandbox"):
            bare.run(["true"])


def patched_worker(folder, patch):
    (folder / "patched.py").write_text(f"{patch}\ndef main(channel, peer):\n    print('ran')\n")
    return Worker("patched", root=folder)


@linux_only
@pytest.mark.parametrize(
    ("layer", "breach"), [("landlock.restrict", "read outside"), ("seccomp.install", "connect")]
)
def test_the_probe_catches_a_layer_that_does_nothing(tmp_path, layer, breach):
    patch = f"from falsework.sandbox.linux import landlock, seccomp\n{layer} = lambda *a, **k: 0"
    with Sandbox() as fresh, pytest.raises(SandboxError, match=breach):
        fresh.fork(patched_worker(tmp_path, patch))


def test_missing_rlimits_are_said_once_and_jobs_still_run(tmp_path):
    worker = patched_worker(
        tmp_path, "import os, resource\nresource.setrlimit = lambda *_: os.close(-1)"
    )
    heard = []
    with Sandbox() as fresh, events.listening(heard.append):
        assert [fresh.fork(worker).wait().stdout for _ in range(2)] == [b"ran\n"] * 2
    assert len(heard) == 1
    assert "RLIMIT_CPU" in heard[0].text


def test_a_worker_that_cannot_be_imported_is_named(sandbox):
    with pytest.raises(SandboxError, match="no_such_worker"):
        sandbox.fork(Worker("no_such_worker"))


def test_a_missing_program_is_named(sandbox):
    with pytest.raises(SandboxError, match="no-such-program"):
        sandbox.run(["no-such-program"])


def test_windows_is_pointed_to_wsl(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    with Sandbox() as fresh, pytest.raises(SandboxError, match="WSL"):
        fresh.run(["true"])


def test_a_sandbox_that_was_started_early_is_handed_out_once_and_always_closed():
    with started_early(confined=True):
        unconfined, early, later = (open_sandbox(wanted) for wanted in (False, True, True))
        assert (unconfined.confined, early.confined, early is later) == (False, True, False)
        assert early.run(["true"]).ok
    with pytest.raises(SandboxError, match="closed"):
        early.run(["true"])
