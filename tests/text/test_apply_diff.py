import difflib
import random

import pytest

from falsework.errors import InputError
from falsework.text.apply_diff import is_diff, read_diff

OLD = "def f(x):\n    y = x\n\n    return y\n\n\ndef g(x):\n    y = x\n\n    return y\n"
NEW = OLD.removesuffix("y\n") + "-y\n"
HEAD = "--- a/m.py\n+++ b/m.py\n"
HUNK = "     y = x\n \n-    return y\n+    return -y\n"


def applied(diff, text=OLD):
    (file,) = read_diff(diff)
    return file.apply(text)


@pytest.mark.parametrize("context", [0, 1, 3])
def test_the_diff_of_two_texts_turns_one_into_the_other(context):
    draw = random.Random(context)
    for _ in range(300):
        old, new = ([draw.choice(["a\n", "b\n", "\n", "-c\n"]) for _ in range(9)] for _ in "12")
        if diff := "".join(difflib.unified_diff(old, new, "a/m", "b/m", n=context)):
            assert applied(diff, "".join(old)) == "".join(new)


@pytest.mark.parametrize(
    "diff",
    [
        f"{HEAD}@@ -8,3 +8,3 @@\n{HUNK}",
        f"{HEAD}@@ -7,9 +7,1 @@ def g(x):\n{HUNK}",
        f"{HEAD}@@ -8,3 +8,3 @@\n{HUNK}".replace("\n \n", "\n\n"),
        f"{HEAD}@@\n def g(x):\n{HUNK}",
        f"@@ -8,3 +8,3 @@\n{HUNK}",
        f"Here it is.\n\n{HEAD}@@ -8,3 +8,3 @@\n{HUNK}\nThat mends it.\n",
        f"{HEAD}@@ -8,3 +8,3 @@\n{HUNK}   \n\n",
        f"diff --git a/m.py b/m.py\nindex 1..2 100644\n{HEAD}@@ -8,3 +8,3 @@\n{HUNK}-- \n2.39\n",
    ],
)
def test_a_diff_applies_as_tools_and_models_write_it(diff):
    assert is_diff(diff)
    assert applied(diff) == NEW


def test_the_end_of_the_last_line_follows_the_diff():
    mark = "\\ No newline at end of file\n"
    assert applied(f"{HEAD}@@ -1 +1 @@\n-a\n{mark}+b\n", "a") == "b\n"
    assert applied(f"{HEAD}@@ -1 +1 @@\n-a\n+b\n{mark}", "a\n") == "b"


def test_files_are_named_as_git_names_them():
    diff = (
        '--- /dev/null\n+++ "b/caf\\303\\251.py"\n@@ -0,0 +1 @@\n+a\n'
        "--- a/my file.py\t2026-01-01\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n"
        "diff --git a/x.py b/y.py\nsimilarity index 100%\nrename from x.py\nrename to y.py\n"
    )
    names = [(file.old_name, file.new_name) for file in read_diff(diff)]
    assert names == [(None, "café.py"), ("my file.py", None), ("x.py", "y.py")]


@pytest.mark.parametrize(
    ("diff", "message"),
    [
        (f"{HEAD}@@ -1 +1 @@\n-absent\n+b\n", "hunk 1 of m.py, the file has no line `absent`"),
        (f"{HEAD}@@\n{HUNK}", "fits 2 places"),
        ("diff --git a/m b/m\nindex 1..2\nGIT binary patch\n", "binary"),
    ],
)
def test_a_diff_that_cannot_be_placed_is_refused_with_the_cause(diff, message):
    with pytest.raises(InputError, match=message):
        applied(diff)
