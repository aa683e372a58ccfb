"""macOS as far as Linux can stand in for it: stubs on PATH, clang++ with libc++, no addr2line."""

import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from falsework.errors import SandboxError
from falsework.languages import Conditions, language_named
from falsework.languages.cpp import messages, runtime, toolchain
from falsework.languages.java import toolchain as java_toolchain
from falsework.languages.native import apple, stores
from falsework.sandbox import Exit, Profile, Sandbox
from tests.support.toolchains import needs

CPP = language_named("cpp")
CLANG = shutil.which("clang++")
PICK = """\
#include <stdexcept>
int pick(int* items, int at) {
    if (at < 0) throw std::out_of_range("below");
    return items[at];
}
int main() {}
"""
CONTEST = "#include <bits/stdc++.h>\nint main() { std::cout << std::__gcd(-4, 6) * std::__lg(9); }"


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return str(path)


@pytest.fixture
def stubs(tmp_path, monkeypatch):
    """The only tools on PATH, which fail as Apple's do inside the sandbox."""
    folder = tmp_path / "stubs"
    folder.mkdir()
    for name in ("g++", "javac"):
        script(folder / name, "exit 1")
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.delenv("JAVA_HOME", raising=False)
    monkeypatch.setattr(apple, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(apple, "STUBS", folder)
    return folder


@pytest.mark.skipif(not (CLANG and Path("/usr/include/c++/v1").exists()), reason="no libc++")
def test_contest_code_runs_on_xcodes_compiler_and_library(stubs, tmp_path, monkeypatch):
    real = script(tmp_path / "clang++", f'exec {CLANG} -stdlib=libc++ "$@"')
    xcrun = script(tmp_path / "xcrun", f'[ "$1" = --find ] && echo {real} || echo /')
    monkeypatch.setattr(apple, "XCRUN", xcrun)
    monkeypatch.setattr(stores, "toolchains", lambda: tmp_path / "toolchains")
    entry, inputs = CPP.signatures(PICK)[0], [([4], 0), ([4], 1), ([4], -1)]
    with Sandbox() as sandbox:
        for addr2line in (None, shutil.which("addr2line", path="/usr/bin")):
            monkeypatch.setattr(runtime, "_addr2line", lambda tool=addr2line: tool)
            fine, outside, thrown = CPP.run(sandbox, PICK, entry, inputs, Conditions())
            assert (fine.value, outside.ending, outside.line) == (4, "raised", 4)
            assert (thrown.error, thrown.line) == ("std::out_of_range: below", 3)
        misspelt = CPP.compile(sandbox, PICK.replace("[at]", "[z]"))
        assert ("undeclared identifier" in misspelt.message, misspelt.line) == (True, 4)
        main, unchecked = CPP.signatures(CONTEST)[0], Conditions(sanitize=False)
        (outcome,) = CPP.run(sandbox, CONTEST, main, [("",)], unchecked)
        assert (outcome.error, outcome.value) == ("", "6")


def test_without_xcode_the_message_says_what_to_install(stubs, monkeypatch):
    monkeypatch.setattr(apple, "XCRUN", str(stubs / "g++"))
    with Sandbox() as sandbox, pytest.raises(SandboxError, match="xcode-select --install"):
        CPP.compile(sandbox, CONTEST)


@needs("cpp")
def test_the_harness_leaves_no_weak_symbol_for_the_linker_to_refuse(sandbox, shared_toolchains):
    harness = toolchain.find(sandbox, shared_toolchains).folder / "harness.o"
    undefined = sandbox.run(["nm", "-u", harness], profile=Profile(readable=(harness,))).stdout
    assert b"dlsym" in undefined
    assert b"san" not in undefined


JAVAC = shutil.which("javac")


@needs("java")
@pytest.mark.parametrize("by_variable", [True, False])
def test_the_jdk_behind_the_stub_is_used(
    stubs, sandbox, shared_toolchains, monkeypatch, by_variable
):
    home = Path(JAVAC).resolve().parents[1]
    if by_variable:
        monkeypatch.setenv("JAVA_HOME", str(home))
    else:
        monkeypatch.setattr(apple, "JAVA_HOME", script(stubs / "java_home", f"echo {home}"))
    assert java_toolchain.find(sandbox, shared_toolchains).java == home / "bin" / "java"


def test_apples_wording_of_failures_is_read():
    said = "Assertion failed: (n > 0), function f, file program.cpp, line 7.\n"
    failure = messages.fault(said)
    assert (failure.error, failure.line) == ("assertion failed: n > 0", 7)
    said = b'Undefined symbols for architecture arm64:\n  "_prinft", referenced from:\n'
    error, _ = messages.diagnostic(Exit(1, None, 0, 0, b"", said), "")
    assert error.message == "undefined reference to 'prinft'"
