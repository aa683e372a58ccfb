import pytest

from falsework.strategies.line_edits import OPENING, LineEdit, Listing, read_edits

CODE = """import math


def other(items):
    return items[i + 1]


def total(items):
    best = 0

    for i in range(len(items)):
        if items[i + 1] > best:
            best = items[i + 1]
    return best
"""
LISTING = Listing.of(CODE, CODE[CODE.index("def total") :])


def test_only_the_excerpt_is_shown_and_can_be_quoted():
    assert LISTING.text.startswith("def total(items):\n    best = 0\n    for")
    assert "return items[i + 1]" not in LISTING.lines()
    assert LISTING.lines([9, 10, 11]) == ["best = 0", "for i in range(len(items)):"]


@pytest.mark.parametrize(
    ("ending", "new"),
    [
        (" `best = 1`", [("best = 1",)]),
        (": `best = 1`", [("best = 1",)]),
        (":\n\n```python\n  if x:\n      best = 1\n```", [("if x:", "    best = 1")]),
        (" `best=0 `", []),
        (" ` `", []),
        (" `best = ", []),
    ],
)
def test_a_reply_is_an_edit_unless_it_is_cut_off_or_changes_nothing(ending, new):
    edits = read_edits(f"{OPENING}best = 0`. It should be{ending}")
    assert edits == [LineEdit("best = 0", lines) for lines in new]


def test_a_slip_is_mended_in_its_line_and_then_in_all_that_were_shown():
    alone, throughout = LISTING.readings(LineEdit("best = items[i + 1]", ("best = items[i]",)))
    assert alone == CODE.replace("best = items[i + 1]", "best = items[i]")
    assert throughout == alone.replace("if items[i + 1]", "if items[i]")


def test_new_lines_take_the_margin_and_do_not_repeat_those_that_follow():
    new = ("best = 0", "seen = 0", "for i in range(len(items)):")
    [code] = LISTING.readings(LineEdit("best = 0", new))
    assert code == CODE.replace("best = 0\n", "best = 0\n    seen = 0\n")
