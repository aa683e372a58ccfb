"""Find a project's root, its interpreter, and its frames in a log."""

import base64
import hashlib

import pytest

from falsework.workspace.project import Target
from falsework.workspace.project.interpreter import interpreters
from falsework.workspace.project.layout import find_layout
from falsework.workspace.project.tracebacks import last_error, read_frames, read_node
from tests.support.projects import SHOP, write


@pytest.mark.parametrize(
    ("top", "imports", "root"),
    [
        ("setup.py", "helper, sources.sums", "."),
        ("pytest.ini", "helper", "."),
        ("setup.py", "helper", "checks"),
    ],
)
def test_a_module_beside_the_test_makes_the_root_only_if_nothing_else_does(
    tmp_path, top, imports, root
):
    test = f"import {imports}\n"
    write(
        tmp_path, {top: "", "sources/sums.py": "", "checks/helper.py": "", "checks/test_a.py": test}
    )
    found = find_layout(tmp_path / "checks", tmp_path / "checks/test_a.py", None, None)
    assert found.root == tmp_path / root


@pytest.mark.parametrize(
    "stamp",
    [
        "",
        "2026-03-01T10:11:12.1234567Z ",
        "test\tRun pytest\t2026-03-01T10:11:12.1234567Z ",
        "[2026-03-01T10:11:12.123Z] ",
        "2026-03-01T10:11:12.123456Z 01O ",
        "10:11:12 ",
    ],
)
def test_a_log_is_read_through_colours_and_times(tmp_path, stamp):
    rows = [
        "\x1b[1m\x1b[31msrc/shop/prices.py\x1b[0m:9: in discounted",
        '  File \x1b[35m"/ci/src/shop/prices.py"\x1b[0m, line \x1b[35m10\x1b[0m, in x',
        "\x1b[1m\x1b[31mE   KeyError: 3\x1b[0m",
        "\x1b[31mFAILED\x1b[0m tests/test_shop.py::\x1b[1mtest_three\x1b[0m - no",
    ]
    log = "".join(f"{stamp}{row}\r\n" for row in rows)
    layout = find_layout(write(tmp_path, SHOP), None, None, None)
    assert read_frames(log, layout) == (("src/shop/prices.py", 9), ("src/shop/prices.py", 10))
    assert read_node(log, layout) == "tests/test_shop.py::test_three"
    assert last_error(log) == "KeyError: 3"


def test_poetry_s_environment_is_found_by_the_project_s_path(tmp_path, monkeypatch):
    root = write(tmp_path / "shop", SHOP)
    digest = base64.urlsafe_b64encode(hashlib.sha256(bytes(root)).digest()).decode()[:8]
    for name in (f"shop-{digest}-py3.12", "shop-AAAAAAAA-py3.12"):
        write(tmp_path / "virtualenvs" / name, {"pyvenv.cfg": "", "bin/python": ""})
    monkeypatch.setenv("POETRY_CACHE_DIR", str(tmp_path))
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    wanted = tmp_path / f"virtualenvs/shop-{digest}-py3.12/bin/python"
    assert interpreters(Target(root), root) == [wanted]
