"""Talking to jobs and ending them, with and without the layers."""

import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from falsework.sandbox import COMPILER, MB


@pytest.fixture(params=["fork", "spawn", "unconfined"])
def python(request, starter):
    if request.param == "unconfined":
        return starter(request.getfixturevalue("unconfined"), "fork")
    return starter(request.getfixturevalue("sandbox"), request.param)


def test_messages_of_any_size_go_both_ways(python):
    with python.start("while True: channel.send(channel.receive()[::-1])") as job:
        for message in (b"", b"ab", os.urandom(3 * MB)):
            job.send(message)
            assert job.receive(10) == message[::-1]


def test_messages_sent_before_the_end_are_not_lost(python):
    with python.start("channel.send(b'a'); channel.send(b'b'); os._exit(3)") as job:
        assert [job.receive(10) for _ in range(4)] == [b"a", b"b", None, None]
        job.send(b"dropped")
        assert (job.finish().code, job.finish().limit) == (3, None)


def test_standard_input_is_a_real_file(python):
    code = "print(sys.stdin.buffer.read()); sys.stdin.seek(0); print(open(0).read())"
    assert python.output(code, stdin=b"1 2") == "b'1 2'\n1 2"
    assert b"EOFError" in python.run("input()").stderr


def test_hashes_are_the_same_in_every_run(python, starter, sandbox):
    code = "print(hash('falsework'))"
    assert python.output(code) == starter(sandbox, "spawn").output(code)


def test_a_crash_is_reported_by_its_signal(python):
    ending = python.run("ctypes.string_at(0)")
    assert (ending.code, ending.signal, ending.limit) == (None, signal.SIGSEGV, None)


@pytest.mark.parametrize(
    ("code", "limits", "limit"),
    [
        ("while True: pass", {"cpu": 0.15}, "cpu"),
        ("time.sleep(60)", {"wall": 0.2}, "wall"),
        ("os.close(3); os.kill(os.getpid(), signal.SIGSTOP)", {"wall": 0.2}, "wall"),
        ("while True: print('x' * 999)", {"output": MB}, "output"),
        ("os.write(3, b'\\xff' * 8); time.sleep(60)", {}, "output"),
        ("for n in range(10**6): open(str(n), 'w')", {"files": 50}, "disk"),
        ("for n in range(999): open(str(n), 'w').write('x' * 500_000)", {"disk": MB}, "disk"),
    ],
)
def test_a_job_that_passes_a_limit_is_ended(python, code, limits, limit):
    assert python.run(code, **limits).limit == limit


def test_deleted_files_that_are_still_open_count_as_disk(python):
    code = """
held = [open(str(n), "wb", 0) for n in range(8)]
for file in held:
    os.unlink(file.name); file.write(b"x" * 500_000)
time.sleep(60)
"""
    assert python.run(code, disk=MB).limit == "disk"


def test_too_much_memory_is_refused_or_ends_the_job(python):
    ending = python.run("x = b'x' * (400 << 20); time.sleep(60)", memory=200 * MB)
    assert b"MemoryError" in ending.stderr or ending.limit == "memory"


def test_long_output_keeps_its_start_and_its_end(python):
    text = python.output("print('a' + 'x' * 9999 + 'z')", kept=100)
    assert (text[0], text[-1]) == ("a", "z")
    assert len(text) <= 100


@pytest.mark.parametrize(
    ("code", "limit"), [("while True: pass", "cpu"), ("while True: time.sleep(0.005)", "wall")]
)
def test_a_job_that_does_not_answer_in_time_is_ended(python, code, limit):
    with python.start(f"channel.send(b'ready')\n{code}") as job:
        assert job.receive(10) == b"ready"
        assert job.receive(0.1) is None
        assert job.finish().limit == limit


def test_sending_to_a_job_that_never_reads_ends(python):
    with python.start("time.sleep(60)", wall=0.2) as job:
        job.send(bytes(8 * MB))
        assert job.finish().limit == "wall"


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs to share one core")
def test_queueing_for_a_cpu_is_not_charged(sandbox, starter):
    python = starter(sandbox, "fork")
    pin = f"os.sched_setaffinity(0, [{min(os.sched_getaffinity(0))}]); channel.send(b'')\n"
    work = "end = time.process_time() + 0.1\nwhile time.process_time() < end: pass\n"
    rivals = [python.start(pin + "while True: pass") for _ in range(5)]
    try:
        with python.start(pin + work + "channel.send(b'done')") as job:
            assert [job.receive(10), job.receive(0.25)] == [b"", b"done"]
            assert job.wait().cpu >= 0.1
    finally:
        for rival in rivals:
            rival.finish()


def test_waiting_for_a_busy_peer_is_not_sleeping(python):
    left, right = socket.socketpair()
    work = "os.read(4, 1)\nwhile time.process_time() < 0.4: pass\nos.write(4, b'!'); os.read(4, 1)"
    ask = "channel.send(b''); os.write(4, b'?'); channel.send(os.read(4, 1))"
    with left, right, python.start(work, peer=left) as busy, python.start(ask, peer=right) as job:
        assert [job.receive(10), job.receive(0.2, alongside=[busy])] == [b"", b"!"]


def test_many_threads_run_jobs_at_once(sandbox, starter):
    python = starter(sandbox, "fork")
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda n: python.output(f"print({n})"), range(48)))
    assert answers == [str(n) for n in range(48)]


def test_a_looping_child_ends_with_its_parent(sandbox, starter):
    code = "pid = os.fork()\nwhile not pid: pass\nprint(pid)"
    child = int(starter(sandbox, "spawn", COMPILER).output(code))
    with pytest.raises(ProcessLookupError):
        os.kill(child, 0)


def test_the_cpu_of_children_counts(sandbox, starter):
    code = "pid = os.fork()\nwhile not pid: pass\nos.wait()"
    assert starter(sandbox, "spawn", COMPILER).run(code, cpu=0.2).limit == "cpu"


def test_a_deep_stack_fits(sandbox, starter):
    code = """
import functools
sys.setrecursionlimit(10**6)
@functools.cache
def depth(n):
    return n and 1 + depth(n - 1)
print(depth(50_000 if sys.version_info[:2] == (3, 11) and sys.platform == "linux" else 400))
"""
    assert starter(sandbox, "fork").run(code).ok
