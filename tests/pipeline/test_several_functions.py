"""A file whose tests cover several functions, more than one of them faulty."""

import falsework
from tests.support.scripted_model import ScriptedModel

CODE = """def area(side):
    return side + side


def initial(name):
    return name[1]


def shout(text):
    return text.upper()
"""
TESTS = """assert area(3) == 9
assert initial("Ann") == "A"
assert shout("a") == "A"
"""
AREA, INITIAL = "def area(side):\n    return side * side", "def initial(name):\n    return name[0]"


def repaired(*fixes):
    model = ScriptedModel(*(f"```python\n{fix}\n```" for fix in fixes))
    return falsework.fix(CODE, tests=TESTS, model=model, strategy="base"), model


def test_each_faulty_function_is_mended_and_a_sound_one_costs_no_request():
    result, model = repaired(AREA, INITIAL)
    assert (result.status, result.evidence, len(model.requests)) == ("fixed", "tested", 2)
    assert AREA in result.code and INITIAL in result.code


def test_a_file_that_is_half_mended_is_not_fixed_and_the_half_is_shown():
    result, _ = repaired(AREA, "def initial(name):\n    return name[2]")
    assert (result.status, result.code) == ("not-fixed", None)
    assert "This mends area" in result.doubts[0].text
    assert "+    return side * side" in result.doubts[0].text
