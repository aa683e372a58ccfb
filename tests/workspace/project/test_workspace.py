"""The project workspace, driven directly. One copy serves all the tests."""

import asyncio
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from falsework.core.patch import ORIGINAL, Symbol
from falsework.sandbox import Sandbox
from falsework.workspace.project import Target
from falsework.workspace.project.investigation import investigate, open_project
from falsework.workspace.project.workspace import ProjectWorkspace
from falsework.workspace.protocol import RefusedEdit, Tally, file_edits
from tests.support.projects import NODE, PRICES, SHOP, write

PATH = "src/shop/prices.py"
FOCUS = Symbol(PATH, "discounted")
FIX = PRICES[PRICES.index("def discounted") : PRICES.index("def receipt")].replace("> 3", ">= 3")
TWO_FILES = f"""--- /dev/null
+++ b/src/shop/rules/limits.py
@@ -0,0 +1 @@
+FEWEST = 3
--- a/{PATH}
+++ b/{PATH}
@@ -3 +3,2 @@
+from shop.rules.limits import FEWEST
 RATE = 10
@@ -9 +10 @@
-    if count > 3:
+    if count >= FEWEST:
"""


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    inline = "def test_inline():\n    assert 1 + 1 == 2\n"
    root = write(tmp_path_factory.mktemp("shop"), SHOP | {"src/shop/inline.py": inline})
    with ExitStack() as stack:
        target = Target(root, NODE, python=Path(sys.executable))
        project = asyncio.run(open_project(stack.enter_context(Sandbox()), target, stack))
        yield ProjectWorkspace(asyncio.run(investigate(project, target)))


def patch_of(workspace, proposal):
    return workspace.edit(ORIGINAL, proposal, FOCUS).patch


@pytest.mark.parametrize(
    ("body", "failing"),
    [
        ("return 270", "test_others"),
        ("import os; os._exit(0)", "test_three"),
        ("import pytest; pytest.skip()", "test_three"),
    ],
)
def test_breaking_another_test_or_leaving_early_is_no_pass(workspace, body, failing):
    patch = patch_of(workspace, f"def discounted(price, count):\n    {body}")
    (failure,) = asyncio.run(workspace.test(patch)).failures
    assert failure.test.name.endswith(failing)


def test_a_patch_of_several_files_is_tested_and_leaves_nothing_behind(workspace):
    patch = patch_of(workspace, TWO_FILES)
    assert asyncio.run(workspace.test(patch, "all")).tally == Tally(kept=1, mended=0)
    assert [edit.is_new for edit in file_edits(workspace, patch)] == [False, True]
    assert not workspace.callee(FOCUS).confines(patch)

    without_the_file = patch.with_file("src/shop/rules/limits.py", None, original=None)
    (failure,) = asyncio.run(workspace.test(without_the_file)).failures
    assert "No module named 'shop.rules'" in failure.outcome.error


def test_lines_are_the_real_file_s(workspace):
    patch = patch_of(workspace, FIX.replace("return total", "return total // 0"))
    (failure,) = asyncio.run(workspace.test(patch)).failures
    (call,) = asyncio.run(workspace.callee(FOCUS).call(patch, [(1, 1)], cover=True))
    assert (failure.outcome.path, failure.outcome.line) == (PATH, 11)
    assert (call.line, call.lines) == (11, {8, 9, 11})
    assert asyncio.run(workspace.executed(ORIGINAL, PATH)) == {8, 9, 11, 15}


def test_a_changed_constant_is_tried_on_the_tests_beside_it(workspace):
    right_for_three = FIX.replace("RATE // 100", "10 // 100 + (count - 3) * RATE")
    patch = patch_of(workspace, f"RATE = 20\n\n{right_for_three}")
    report = asyncio.run(workspace.test(patch))
    assert [check.test.name for check in report.failures] == ["tests/test_shop.py::test_others"]
    assert not workspace.callee(FOCUS).confines(patch)
    assert workspace.callee(FOCUS).confines(patch_of(workspace, FIX))


@pytest.mark.parametrize(
    ("path", "change", "message"),
    [
        ("tests/test_shop.py", "-def test_three():\n+def other():", "is a test"),
        ("src/shop/inline.py", "-    assert 1 + 1 == 2\n+    pass", "a test in src/shop/inline.py"),
        ("src/shop/absent.py", "-a\n+b", "has no file src/shop/absent.py"),
        ("../outside.py", "-a\n+b", "outside the project"),
        (PATH, "-RATE = 11\n+RATE = 12", "has no line `RATE = 11`"),
    ],
)
def test_a_diff_out_of_bounds_or_out_of_date_is_refused(workspace, path, change, message):
    with pytest.raises(RefusedEdit, match=message):
        patch_of(workspace, f"--- a/{path}\n+++ b/{path}\n@@ -1 +1 @@\n{change}\n")
