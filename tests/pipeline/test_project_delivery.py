"""`--write`, `undo` and `--emit-test` on the fix of a project."""

import os
import subprocess
import sys

from tests.support.command import falsework, falsework_json
from tests.support.projects import PRICES, SHOP, write

FIXED = PRICES.replace("count > 3", "count >= 3")


def passes(root, test):
    more = {"PYTHONPATH": "src", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [sys.executable, "-B", "-m", "pytest", "-q", test]
    done = subprocess.run(
        command, cwd=root, env=os.environ | more, capture_output=True, check=False
    )
    assert done.returncode in (0, 1), done.stdout
    return done.returncode == 0


def test_a_fix_is_written_and_undone_and_its_emitted_test_tells_the_two_apart(tmp_path):
    root = write(tmp_path / "shop", SHOP)
    write(tmp_path, {"fix.py": FIXED})
    source = root / "src/shop/prices.py"
    source.write_bytes(before := PRICES.replace("\n", "\r\n").encode())
    result, code = falsework_json(
        *("fix", "--pytest", "test_shop.py::test_three", "--python", sys.executable),
        *("--model", "none", "--candidate", tmp_path / "fix.py"),
        *("--write", "--emit-test", "test_new.py"),
        cwd=root / "tests",
    )
    assert (code, result["written"]) == (0, True)
    assert result["diff"].startswith("--- a/src/shop/prices.py\n")
    assert source.read_bytes() == FIXED.replace("\n", "\r\n").encode()
    assert passes(root, "tests/test_new.py")

    assert falsework("undo", cwd=tmp_path).returncode == 0
    assert source.read_bytes() == before
    assert not passes(root, "tests/test_new.py")


def test_a_diff_of_several_files_is_written_and_undone_together(tmp_path):
    root = write(tmp_path / "shop", SHOP)
    diff = (
        "--- /dev/null\n+++ b/src/shop/limits.py\n@@ -0,0 +1 @@\n+FEWEST = 3\n"
        "--- a/src/shop/prices.py\n+++ b/src/shop/prices.py\n"
        "@@ -3 +3,2 @@\n+from shop.limits import FEWEST\n RATE = 10\n"
        "@@ -9 +10 @@\n-    if count > 3:\n+    if count >= FEWEST:\n"
    )
    (tmp_path / "fix.diff").write_bytes(diff.replace("\n", "\r\n").encode())
    result, _ = falsework_json(
        *("fix", "--pytest", "--python", sys.executable, "--model", "none", "--write"),
        *("--candidate", tmp_path / "fix.diff"),
        cwd=root,
    )
    assert [file["path"] for file in result["files"]] == [
        "src/shop/limits.py",
        "src/shop/prices.py",
    ]
    assert all((root / file["path"]).read_text() == file["code"] for file in result["files"])

    assert falsework("undo", cwd=root).returncode == 0
    assert not (root / "src/shop/limits.py").exists()
    subprocess.run(["git", "apply"], input=result["diff"], text=True, cwd=root, check=True)
    assert all((root / file["path"]).read_text() == file["code"] for file in result["files"])
