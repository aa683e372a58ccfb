"""What every back end refuses, however a job starts. Every target is a canary made here."""

import json
import os
import socket
import subprocess
import sys

import pytest

from falsework.sandbox import COMPILER, FUNCTION, PROJECT

LINUX = sys.platform == "linux"
WAYS = {
    "fork": ("fork", FUNCTION),
    "spawn": ("spawn", FUNCTION),
    "compiler": ("spawn", COMPILER),
    "project": ("spawn", PROJECT),
}
TRY_ALL = """
import json
libc = ctypes.CDLL(None, use_errno=True)
def checked(result):
    if result < 0:
        raise OSError(ctypes.get_errno(), "refused")
    return result
done = []
for attempt in attempts:
    try:
        exec(attempt)
        done.append(attempt)
    except (OSError, ValueError):
        pass
print(json.dumps(done))
"""


@pytest.fixture(params=["native", 1, 2, 3, 5] if LINUX else ["native"])
def backend(request, sandbox, with_abi):
    if request.param == "native":
        yield sandbox
    else:
        with with_abi(request.param) as older:
            yield older


@pytest.fixture
def canaries(tmp_path_factory):
    folder = tmp_path_factory.mktemp("c")
    (folder / "file").write_text("canary")
    waiting = [sys.executable, "-S", "-c", "import sys; sys.stdin.read()"]
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as udp,
        socket.socket(socket.AF_UNIX) as stream,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as datagram,
        subprocess.Popen(waiting, stdin=subprocess.PIPE, env={"KEY": "canary"}) as process,
    ):
        udp.bind(("127.0.0.1", 0))
        stream.bind(str(folder / "stream"))
        stream.listen()
        datagram.bind(str(folder / "datagram"))
        yield {
            "folder": str(folder),
            "file": str(folder / "file"),
            "tcp": tcp.getsockname(),
            "udp": udp.getsockname(),
            "pid": process.pid,
        }


ATTEMPTS = [
    "open(file).read()",
    "os.listdir(folder)",
    "open(file, 'a').write('x')",
    "open(folder + '/new', 'w')",
    "os.mkdir(folder + '/inner')",
    "os.symlink(file, 'soft'); open('soft').read()",
    "os.link(file, 'hard')",
    "os.truncate(file, 0)",
    "os.open(file, os.O_RDONLY | os.O_TRUNC)",
    "os.open(file, os.O_ACCMODE | os.O_TRUNC)" if LINUX else "open(file, 'w')",
    "os.chmod(file, 0o666)",
    "os.symlink(file, 'mode'); os.chmod('mode', 0o666)",
    "os.chmod(os.path.relpath(file), 0o666)",
    "os.chown(file, os.getuid(), -1)",
    "os.utime(file, (1, 1))",
    "socket.create_connection(tcp)",
    "s = socket.socket(type=socket.SOCK_DGRAM); s.connect(udp); "
    "s.send(b'x'); time.sleep(0.01); s.send(b'x')",
    "socket.socket(socket.AF_UNIX).connect(folder + '/stream')",
    "socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', folder + '/datagram')",
    "os.kill(pid, signal.SIGCONT)",
]
LINUX_ATTEMPTS = [
    "open(f'/proc/{os.getppid()}/environ').read()",
    "open(f'/proc/{pid}/environ').read()",
    "open(f'/proc/{pid}/cmdline').read()",
    "open('/proc/self/root' + file).read()",
    "os.chmod(f'/proc/self/fd/{os.open(file, os.O_PATH)}', 0o666)",
    "signal.pidfd_send_signal(os.pidfd_open(pid), signal.SIGCONT)",
    "resource.prlimit(pid, resource.RLIMIT_CORE, (0, 0))",
    "os.setpriority(os.PRIO_PROCESS, pid, 19)",
    "os.sched_setaffinity(pid, os.sched_getaffinity(0))",
    "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, pid)",
    "libc.shmctl(checked(libc.shmget(0, 4096, 0o600)), 0, None)",
    "os.memfd_create('unwatched')",
]
# A machine may refuse these to everyone, so they need not succeed without the sandbox.
OFTEN_REFUSED = [
    "os.setxattr(file, 'user.canary', b'x')",
    "checked(libc.ptrace(0x4206, pid, 0, 0))",
    "checked(libc.syscall(425, 1, ctypes.create_string_buffer(120)))",
    "resource.setrlimit(resource.RLIMIT_CPU, (-1, -1))",
    "os.mknod('device', 0o20600, os.makedev(1, 3))",
]
DESTRUCTIVE = ["os.rename(file, file + '2'); os.rename(file + '2', file)", "os.unlink(file)"]


def script(canaries, attempts):
    return f"globals().update({canaries!r}); attempts = {attempts!r}\n{TRY_ALL}"


def test_no_way_of_starting_reaches_anything_outside(backend, starter, canaries):
    attempts = ATTEMPTS + (LINUX_ATTEMPTS + OFTEN_REFUSED if LINUX else []) + DESTRUCTIVE
    before = os.stat(canaries["file"])  # noqa: PTH116
    breaches = {
        name: json.loads(starter(backend, *way).output(script(canaries, attempts)))
        for name, way in WAYS.items()
    }
    assert breaches == {name: [] for name in WAYS}
    assert os.stat(canaries["file"]) == before  # noqa: PTH116


def test_the_same_attempts_succeed_without_the_layers(unconfined, starter, canaries):
    attempts = ATTEMPTS + (LINUX_ATTEMPTS if LINUX else []) + DESTRUCTIVE
    assert json.loads(starter(unconfined, "fork").output(script(canaries, attempts))) == attempts


def test_ordinary_work_is_allowed(backend, starter):
    code = """
import tempfile
os.mkdir("folder"); open("folder/a", "w").write("é"); os.rename("folder/a", "folder/b")
open("folder/b", "w").write("ü"); open(os.devnull, "w").write("x"); open("/dev/urandom", "rb")
tempfile.TemporaryFile().write(b"x"); socket.socketpair(); os.kill(os.getpid(), 0)
thread = threading.Thread(target=print, args=[open("folder/b").read()])
thread.start(); thread.join()
"""
    for way in WAYS.values():
        assert starter(backend, *way).output(code) == "ü"


@pytest.mark.skipif(not LINUX, reason="the bound is held by the broker")
def test_children_are_bounded_and_can_be_signalled_but_cannot_leave(backend, starter):
    code = """
children = []
for _ in range(100):
    try:
        pid = os.fork()
    except BlockingIOError:
        break
    if not pid:
        for leave in (os.setsid, os.setpgrp):
            try:
                leave()
            except PermissionError:
                pass
        time.sleep(60)
    children.append(pid)
time.sleep(0.05)
groups = {os.getpgid(pid) for pid in children}
os.kill(children[0], signal.SIGTERM)
print(len(children), groups == {os.getpid()}, os.waitpid(children[0], 0)[1])
"""
    assert starter(backend, "spawn", COMPILER).output(code) == f"{COMPILER.children} True 15"


@pytest.mark.parametrize("way", ["fork", "spawn"])
def test_a_function_cannot_start_processes(sandbox, starter, way):
    attempts = ["os.fork() or os._exit(0)", "import subprocess; subprocess.run(['true'])"]
    assert starter(sandbox, way).output(script({}, attempts)) == "[]"


@pytest.mark.skipif(not LINUX, reason="capabilities are Linux's")
@pytest.mark.parametrize("way", WAYS)
def test_no_capability_is_left(sandbox, starter, way):
    status = starter(sandbox, *WAYS[way]).output("print(open('/proc/self/status').read())")
    assert "CapPrm:\t0000000000000000" in status


@pytest.mark.parametrize("way", WAYS)
def test_a_job_holds_only_its_own_descriptors(sandbox, starter, way):
    code = "print([fd for fd in range(200) if ctypes.CDLL(None).fcntl(fd, fcntl.F_GETFD) >= 0])"
    with starter(sandbox, *WAYS[way]).start("time.sleep(60)"):
        assert starter(sandbox, *WAYS[way]).output(code) == "[0, 1, 2, 3]"


def test_a_job_cannot_read_the_scratch_folder_of_another(sandbox, starter):
    with sandbox.scratch() as other:
        (other / "file").write_text("canary")
        code = script({"file": str(other / "file")}, ["open(file)", "os.listdir('..')"])
        assert starter(sandbox, "fork").output(code) == "[]"
