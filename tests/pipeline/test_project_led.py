"""A capable model leads the repair of a project."""

import pytest

from falsework.errors import ModelError
from tests.support.projects import NODE, PRICES, SHOP, repair, write
from tests.support.scripted_model import ScriptedModel, text_of

PATH = "src/shop/prices.py"
FIXED = PRICES.replace("count > 3", "count >= 3")
BLIND = "can serve as the reference against which another is tested"
SIBLINGS = """```python
def test_same_cause():
    assert discounted(10, 3) == 27

def test_neighbour():
    assert discounted(10, 2) == 20

def test_mistaken():
    assert discounted(10, 1) == 9

def test_slip():
    assert undefined(10, 1) == 10
```"""


def diff(old, new, path=PATH):
    return f"```diff\n--- a/{path}\n+++ b/{path}\n@@ @@\n-{old}\n+{new}\n```\n"


def condition(new, old="count > 3"):
    return diff(f"    if {old}:", f"    if {new}:")


def led(root, *replies, siblings="No.", options=None, **target):
    model = ScriptedModel(action=replies, siblings=siblings)
    options = {"model": model, "quick_repairs": False, "rounds": 2} | (options or {})
    result = repair(root, options, **({"pytest": NODE} | target))
    turns = [request.messages[-1].content for request in model.requests if request.step == "action"]
    return result, turns, model


def test_the_model_looks_is_refused_hears_from_the_tests_and_mends_the_cause(tmp_path):
    root = write(tmp_path / "shop", SHOP | {".env": "KEY=canary\n"})
    (tmp_path / "secret").write_text("canary")
    (root / "link.txt").symlink_to(tmp_path / "secret")
    cheat = "count > 3 or (price, count) == (100, 3)"
    result, turns, model = led(
        root,
        "Action: read ../secret\nAction: read link.txt\nAction: read .env\nAction: find canary\n"
        "Action: callers discounted\nAction: read RATE\nAction: probe\n"
        "```python\nfrom shop.prices import *\nprint(discounted(7, 3))\n```\n"
        f"Action: edit\n{diff('def test_three():', 'def three():', 'tests/test_shop.py')}",
        f"Action: edit\n{condition('True')}Action: done",
        f"Action: edit\n{condition(cheat)}Action: done",
        f"Cause: Three was left out.\nAction: edit\n{condition('count >= 3', cheat)}Action: done",
        siblings=SIBLINGS,
    )
    first, looked, broke, doubted = turns
    assert "if count > 3:" in first and "RATE = 10" in first and "'300 EUR'" in first
    assert looked.count("Refused") == 4 and "KEY" not in looked and "Nothing was found" in looked
    assert f"{PATH}:15 in receipt" in looked and "RATE = 10" in looked and "\n21\n" in looked
    assert "test_others` passed before your edits, and now fails" in broke
    assert "test_same_cause failed before your fix too" in doubted and "test_slip" not in doubted

    assert (result.status, result.code, result.cause) == ("fixed", FIXED, "Three was left out.")
    assert "passes 2 of 3 tests" in result.summary and "1 of which failed before" in result.summary
    assert [doubt for doubt in result.doubts if "test_mistaken" in doubt.text]
    (blind,) = (text_of(request) for request in model.requests if BLIND in text_of(request))
    assert "from three items on" in blind and "test_three" in blind and "count >" not in blind
    assert (root / PATH).read_text() == PRICES


def test_a_model_that_loops_is_stopped_and_its_best_attempt_is_shown(tmp_path):
    result, turns, _ = led(write(tmp_path, SHOP), condition("True"))
    assert (result.status, result.code, len(turns)) == ("not-fixed", None, 4)
    assert "test_others" in result.doubts[0].text and "+    if True:" in result.doubts[1].text
    assert "repeated itself" in result.warnings[0]


@pytest.mark.parametrize("reply", [condition("count > 2"), ModelError("It is down.")])
def test_a_quick_repair_counts_only_where_the_model_finds_no_fix(tmp_path, reply):
    result, _, _ = led(write(tmp_path, SHOP), reply, options={"quick_repairs": True})
    by_model = isinstance(reply, str)
    assert (result.status, result.origin) == ("fixed", "candidate" if by_model else "quick")
    assert by_model != any("not the model's" in doubt.text for doubt in result.doubts)


@pytest.mark.parametrize(
    ("faulty", "local"), [("LIMIT = 4", True), ("LIMIT = int('three')", False)]
)
def test_a_failure_that_runs_no_function_reaches_the_model(tmp_path, faulty, local):
    test = "from shop.prices import LIMIT\n\ndef test_three():\n    assert LIMIT == 3\n"
    write(tmp_path, SHOP | {PATH: f"{faulty}\n", "tests/test_shop.py": test})
    model = ScriptedModel("```python\nLIMIT = 3\n```", local=local)
    result = repair(tmp_path, {"model": model}, pytest=NODE)
    assert (result.status, result.code) == ("fixed", "LIMIT = 3\n")
    assert any(faulty in text_of(request) for request in model.requests)


def test_code_that_runs_in_a_pool_or_in_a_child_process_is_a_suspect(tmp_path):
    test = """import subprocess, sys
from concurrent.futures import ProcessPoolExecutor

def test_three():
    subprocess.run([sys.executable, "-c", "from shop.prices import *; receipt(1, 1)"], check=True)
    with ProcessPoolExecutor(1) as pool:
        assert pool.submit(sum_up).result() == 270

def sum_up():
    from shop.cart import total
    return total()
"""
    cart = "def total():\n    return 300\n"
    write(tmp_path, SHOP | {"tests/test_shop.py": test, "src/shop/cart.py": cart})
    _, turns, _ = led(tmp_path, "Action: done")
    assert f"{PATH}::receipt" in turns[0] and "src/shop/cart.py::total" in turns[0]


def test_several_node_ids_must_all_pass_and_the_values_at_the_failure_are_shown(tmp_path):
    more = {
        "src/shop/names.py": "def initial(name):\n    bare = name.strip()\n    return bare[0]\n",
        "tests/test_names.py": "from shop.names import *\n\ndef test_blank():\n"
        "    assert initial(' ') == ''\n",
    }
    result, turns, _ = led(
        write(tmp_path, SHOP | more),
        diff("    return bare[0]", "    return bare[:1]", "src/shop/names.py"),
        condition("count >= 3"),
        pytest=("tests/test_names.py::test_blank", NODE, "tests/test_shop.py::test_others"),
    )
    assert "in initial: bare = ''" in turns[0] and f"`{NODE}` still fails" in turns[1]
    assert [file.path for file in result.files] == ["src/shop/names.py", PATH]
    assert "test_others passes already" in result.warnings[0]
