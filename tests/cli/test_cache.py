import shutil

import pytest

from falsework.cli import cache
from falsework.storage import cache_folder
from tests.support.command import falsework


def test_a_clearing_that_is_stopped_leaves_no_half_of_a_toolchain(monkeypatch):
    toolchain = cache_folder() / "toolchains" / "v1" / "cpp"
    toolchain.mkdir(parents=True)
    for name in ("ready", "harness.o"):
        (toolchain / name).touch()

    def half(folder):
        next(folder.rglob("harness.o")).unlink()
        raise KeyboardInterrupt

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(shutil, "rmtree", half)
        cache.clear()
    assert not toolchain.exists()
    cache.clear()
    assert not list(cache_folder().iterdir())


def test_cache_lists_and_clears_only_what_is_its_own(tmp_path):
    for name in ("models/tiny/model.gguf", "suites/one.json", "somebody elses/notes.txt"):
        (cache_folder() / name).parent.mkdir(parents=True)
        (cache_folder() / name).write_text("12345")
    assert "tiny  5 bytes, unfinished" in falsework("cache", cwd=tmp_path).stdout
    falsework("cache", "clear", "suites", cwd=tmp_path)
    assert (cache_folder() / "models").exists()
    assert falsework("cache", "clear", "..", cwd=tmp_path).returncode == 2
    falsework("cache", "clear", cwd=tmp_path)
    assert [path.name for path in cache_folder().iterdir()] == ["somebody elses"]
