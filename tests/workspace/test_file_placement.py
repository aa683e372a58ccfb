import pytest

from falsework.core.signature import Signature
from falsework.core.task import Program
from falsework.languages import language_named
from falsework.strategies.replies import read_proposal
from falsework.workspace.file.placement import place
from falsework.workspace.protocol import RefusedEdit

CODE = "def half(n):\n    return n // 3\n"
FIXED = CODE.replace("3", "2")
HUNK = "@@ -2 +2 @@\n-    return n // 3\n+    return n // 2\n"


def placed(proposal):
    return place(proposal, Program(CODE), "src/half.py", Signature("half"))


def diff_of(name):
    return f"--- a/{name}\n+++ b/{name}\n{HUNK}"


@pytest.mark.parametrize("form", ["{}", "```diff\n{}```", "The divisor.\n\n```\n{}```\nDone."])
@pytest.mark.parametrize("name", ["half.py", "a_name_that_a_model_made_up.py"])
def test_a_reply_that_is_only_a_diff_is_the_fix(form, name):
    reply = form.format(diff_of(name))
    assert placed(read_proposal(reply, language_named("python"), None, CODE)) == (FIXED, ())


@pytest.mark.parametrize(
    ("diff", "message"),
    [
        (diff_of("test_half.py"), "is a test"),
        (diff_of("half.py") + diff_of("other.py"), "only src/half.py was given"),
        ("--- /dev/null\n+++ b/new.py\n@@ -0,0 +1 @@\n+a\n", "makes or deletes new.py"),
    ],
)
def test_a_diff_of_another_file_is_refused(diff, message):
    with pytest.raises(RefusedEdit, match=message):
        placed(diff)


def test_what_is_left_out_is_named():
    proposal = f"{FIXED}\ndef test_half():\n    assert half(4) == 2\n\nprint(half(8))\n"
    assert placed(proposal) == (FIXED, ("test_half", "print(half(8))"))
