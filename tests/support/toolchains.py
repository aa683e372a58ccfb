"""One toolchain cache for a whole test run, since building one takes many seconds."""

import os
import shutil

import pytest

from falsework.languages.native import stores

COMPILERS = {"cpp": ("g++", "clang++"), "java": ("javac",)}


def needs(language):
    found = language not in COMPILERS or any(map(shutil.which, COMPILERS[language]))
    return pytest.mark.skipif(not found, reason=f"no compiler for {language}")


@pytest.fixture
def shared_toolchains(tmp_path_factory, monkeypatch):
    base = tmp_path_factory.getbasetemp()
    root = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "toolchains"
    monkeypatch.setattr(stores, "toolchains", lambda: root)
    return root
