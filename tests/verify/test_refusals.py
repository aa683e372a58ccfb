import pytest

from falsework import check

REFERENCE = "def half(n):\n    return n // 2\n"
GUARDED = "def half(n):\n    if n == 0:\n        raise ValueError(n)\n    return n // 2\n"


@pytest.mark.parametrize(
    ("bounds", "doubts"), [("", ["is written not to take it"]), ("Constraints:\n0 <= n <= 999", [])]
)
def test_an_input_that_is_turned_down_on_purpose_is_doubted_unless_it_is_stated(bounds, doubts):
    result = check(GUARDED, f"half(8) == 4\n\n{bounds}", reference=REFERENCE, model="none")
    assert (result.status, result.counterexample.args) == ("bug-found", (0,))
    assert [doubt.text.rpartition("program ")[2].rstrip(".") for doubt in result.doubts] == doubts
