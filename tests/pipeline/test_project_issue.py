"""Repair from a bug report in words."""

import sys

import falsework
from tests.support.projects import PRICES, SHOP, debugged, write
from tests.support.scripted_model import ScriptedModel

REPORT = "Three items at 100 cost 300 by `discounted`, but the discount should start at three."
FILES = SHOP | {"tests/test_shop.py": "def test_nothing():\n    pass\n"}


def written(assertion):
    code = f"from shop.prices import *\n\ndef test_report():\n    assert {assertion}\n"
    return f"Action: test\n```python\n{code}```"


def test_a_report_becomes_a_test_that_fails_for_its_reason_and_is_then_mended(tmp_path):
    right = "discounted(100, 3) == 270"
    fixed = PRICES.replace("count > 3", "count >= 3")
    model = ScriptedModel(
        report=[written("discounted(100) == 270"), written(right), "Action: done"],
        action=f"```python\n{fixed}```",
        siblings="No.",
    )
    options = {"model": model, "quick_repairs": False}
    done = debugged(write(tmp_path, FILES), options, issue=REPORT)
    first, refused, shown = (r.messages[-1].content for r in model.requests if r.step == "report")
    assert "if count > 3" in first and "a reason that the report does not give" in refused
    assert "300 == 270" in shown
    assert (done.result.status, done.result.evidence) == ("fixed", "reproduced")
    assert [(file.path, file.code) for file in done.result.files] == [("src/shop/prices.py", fixed)]
    assert right in done.regression_test(tmp_path / "test_new.py")
    assert [path.name for path in (tmp_path / "tests").iterdir()] == ["test_shop.py"]


def test_a_report_that_cannot_be_reproduced_gets_what_was_tried_and_no_fix(tmp_path):
    model = ScriptedModel(written("discounted(100, 4) == 360"), "It works.\nAction: quit")
    root = write(tmp_path, FILES)
    result = falsework.fix(root, issue=REPORT, model=model, python=sys.executable)
    assert (result.status, result.diff, result.usage.requests) == ("error", "", 2)
    assert "passes" in result.error and "discounted(100, 4)" in result.error
    assert "The model says: It works." in result.error
    assert "needs a model" in falsework.fix(root, issue=REPORT, model="none").error
