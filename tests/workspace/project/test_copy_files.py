from pathlib import Path

import pytest

from falsework.workspace.bounds import is_test_file
from falsework.workspace.project import Target
from falsework.workspace.project.copy_files import copy_project
from falsework.workspace.project.interpreter import interpreters
from falsework.workspace.project.layout import find_layout
from tests.support.projects import SHOP, write


def test_environments_and_secrets_are_left_out_and_bulky_data_is_linked(tmp_path):
    extras = {".venv/pyvenv.cfg": "", ".env": "A=1", "small/a.csv": "1", "data/a.csv": ""}
    root = write(tmp_path / "shop", SHOP | extras)
    with (root / "data/a.csv").open("w") as data:
        data.truncate(50_000_000)
    copy = tmp_path / "copy"
    assert copy_project(find_layout(root, None, None, None), copy, Path("/p")) == [root / "data"]
    assert {p.name for p in copy.iterdir()} == {"pytest.ini", "src", "tests", "small", "data"}
    assert (copy / "data").is_symlink() and not (copy / "small/a.csv").is_symlink()


@pytest.mark.parametrize(("within", "root"), [(None, "."), ("src", "src")])
def test_the_root_is_found_upwards_but_never_above_the_bound(tmp_path, within, root):
    here = write(tmp_path, SHOP) / "src/shop"
    assert find_layout(here, None, None, within and tmp_path / within).root == tmp_path / root


@pytest.mark.parametrize(
    ("name", "is_test"),
    [("testing/aids.py", True), ("a/unit_tests/aids.py", True), ("shop/testing/aids.py", False)],
)
def test_the_aids_of_tests_are_tests(name, is_test):
    assert is_test_file(name) == is_test


def test_a_package_in_a_workspace_uses_the_repository_s_environment(tmp_path, monkeypatch):
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    files = (".git/HEAD", ".venv/pyvenv.cfg", ".venv/bin/python", "packages/shop/pyproject.toml")
    root = write(tmp_path, dict.fromkeys(files, "")) / "packages/shop"
    assert interpreters(Target(root), root) == [tmp_path / ".venv/bin/python"]
    assert tmp_path / ".venv/bin/python" not in interpreters(Target(root, within=root), root)
