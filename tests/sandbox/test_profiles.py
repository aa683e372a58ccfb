"""Real toolchains under their profiles."""

import shutil
import sys
from dataclasses import replace

import pytest

from falsework.sandbox import COMPILER, FUNCTION, MB, PROJECT, Limits, readable


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


@pytest.fixture
def scratch(sandbox):
    with sandbox.scratch() as folder:
        yield folder


@needs("g++")
@pytest.mark.parametrize(("flags", "rule"), [([], "address"), (["-fsanitize=address"], "resident")])
def test_cpp_compiles_and_runs(sandbox, scratch, flags, rule):
    (scratch / "a.cpp").write_text('#include <cstdio>\nint main() { std::puts("hello"); }')
    built = sandbox.run(["g++", *flags, "a.cpp", "-o", "a"], profile=COMPILER, scratch=scratch)
    assert built.ok, built
    profile = replace(FUNCTION, memory_rule=rule, environment={"ASAN_OPTIONS": "detect_leaks=0"})
    ran = sandbox.run(["./a"], profile=profile, scratch=scratch)
    assert (ran.ok, ran.stdout) == (True, b"hello\n"), ran


@needs("g++")
def test_a_file_outside_cannot_be_included(sandbox, scratch, tmp_path):
    (tmp_path / "canary.h").write_text("canary_text")
    (scratch / "a.cpp").write_text(f'#include "{tmp_path}/canary.h"')
    built = sandbox.run(["g++", "-E", "a.cpp"], profile=COMPILER, scratch=scratch)
    assert not built.ok
    assert b"canary_text" not in built.stdout + built.stderr


@needs("javac")
def test_java_compiles_and_runs(sandbox, scratch):
    source = "class A { public static void main(String[] a) { System.out.println(6 * 7); } }"
    (scratch / "A.java").write_text(source)
    flags = ["-Xmx256m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"]
    javac = ["javac", *(f"-J{flag}" for flag in flags), "A.java"]
    built = sandbox.run(javac, profile=COMPILER, scratch=scratch)
    assert built.ok, built
    profile = replace(FUNCTION, memory_rule="data")
    ran = sandbox.run(["java", *flags, "A"], profile=profile, scratch=scratch)
    assert (ran.ok, ran.stdout) == (True, b"42\n"), ran


SUITE = """
import asyncio, os, pathlib, shutil, sqlite3, subprocess, sys

def test_files(tmp_path):
    copy = pathlib.Path(shutil.copy2(__file__, tmp_path))
    assert copy.stat().st_mtime_ns == os.stat(__file__).st_mtime_ns
    copy.chmod(0o700)
    assert copy.stat().st_mode & 0o777 == 0o700
    sqlite3.connect(tmp_path / "db").execute("create table t (x)")

def test_home():
    assert pathlib.Path.home() != pathlib.Path.cwd()
    (pathlib.Path.home() / ".settings").touch()

def test_children():
    assert subprocess.check_output([sys.executable, "-c", "print(1)"]) == b"1\\n"
    for _ in range(80):
        subprocess.run(["true"], check=True)
    asyncio.run(asyncio.sleep(0))
"""


def test_a_virtual_environment_runs_pytest(sandbox, scratch):
    (scratch / "project").mkdir()
    (scratch / "project" / "test_it.py").write_text(SUITE)
    command = [sys.executable, "-m", "pytest", "-q"]
    profile = replace(PROJECT, environment={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"})
    ran = sandbox.run(command, profile=profile, scratch=scratch, cwd=scratch / "project")
    assert b"3 passed" in ran.stdout, ran


def test_a_project_has_its_own_loopback_and_semaphores(sandbox, starter):
    if not any(layer.name == "namespaces" and layer.active for layer in sandbox.layers()):
        pytest.skip("this machine allows no namespaces")
    code = """
import multiprocessing
server = socket.create_server(("localhost", 0))
socket.create_connection(server.getsockname()).send(b"x")
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(server.accept()[0].recv(1), pool.map(abs, [-1, -2]))
"""
    assert starter(sandbox, "spawn", PROJECT).output(code) == "b'x' [1, 2]"


def test_a_named_path_becomes_readable_and_no_more(sandbox, starter, tmp_path):
    (tmp_path / "data").write_text("shown")
    python = starter(sandbox, "spawn", replace(PROJECT, readable=(tmp_path,)))
    file = repr(str(tmp_path / "data"))
    assert python.output(f"print(open({file}).read())") == "shown"
    for change in (f"open({file}, 'w')", f"os.fchmod(os.open({file}, 0), 0o666)"):
        assert b"PermissionError" in python.run(change).stderr


def test_memory_is_watched_where_no_rlimit_holds_it(sandbox, starter):
    code = "x = b'x' * (150 << 20); time.sleep(60)"
    assert starter(sandbox, "spawn", PROJECT).run(code, memory=60 * MB).limit == "memory"


def test_what_scratch_already_holds_is_not_charged(sandbox, scratch):
    (scratch / "large").write_bytes(bytes(2 * MB))
    assert sandbox.run(["sleep", "0.1"], scratch=scratch, limits=Limits(disk=MB)).ok


def test_an_environment_inside_a_project_does_not_open_the_project(tmp_path):
    for name in ("bin", "lib", "src"):
        (tmp_path / name).mkdir()
    (tmp_path / "bin" / "python").symlink_to(sys.executable)
    inside = [path for path in readable.toolchain(tmp_path / "bin/python") if str(tmp_path) in path]
    assert inside == [str(tmp_path / "bin"), str(tmp_path / "lib")]
