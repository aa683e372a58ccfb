"""One toolchain cache for all tests and later runs, since building one takes many seconds."""

import os
import shutil
import zlib
from functools import cache
from pathlib import Path

import pytest

from falsework.languages.cpp import toolchain as cpp_toolchain
from falsework.languages.java import toolchain as java_toolchain
from falsework.languages.native import stores

_USUAL = Path(__file__).with_name("usual.hpp")
COMPILERS = {"cpp": ("g++", "clang++"), "c": ("g++", "clang++"), "java": ("javac",)}


def needs(language):
    found = language not in COMPILERS or any(map(shutil.which, COMPILERS[language]))
    return pytest.mark.skipif(not found, reason=f"no compiler for {language}")


@cache
def _root(base):
    """Return a folder beside pytest's numbered ones, named after the code that fills it."""
    builders = [Path(module.__file__) for module in (cpp_toolchain, java_toolchain, stores)]
    checksum = zlib.crc32(b"".join(path.read_bytes() for path in (*builders, _USUAL)))
    this_run = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    return this_run.parent / f"falsework-toolchains-{checksum:08x}"


@pytest.fixture
def shared_toolchains(tmp_path_factory, monkeypatch):
    root = _root(tmp_path_factory.getbasetemp())
    monkeypatch.setattr(stores, "toolchains", lambda: root)
    monkeypatch.setattr(cpp_toolchain, "_USUAL", _USUAL)
    return root
