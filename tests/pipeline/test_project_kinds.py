"""The kinds of function, test and failure that real packages have."""

import asyncio
from pathlib import Path

import pytest

from falsework.strategies.line_edits import OPENING
from falsework.workspace.project import calls, copy, failure, idle_timeout, runs
from tests.support.projects import NODE, SHOP, repair, write
from tests.support.scripted_model import ScriptedModel, text_of

SLIP, FIX, OTHER_WAY = "count > 3", "count >= 3", "not count < 3"
CLASS = """class Cart:
    def __init__(self, count):
        self.count = count

    def __reduce__(self):
        return Cart, (self.count,)

"""
KINDS = {
    "Cart.total": (
        CLASS + "    @property\n    def total(self):\n        count = self.count[0]\n"
        "        return self.count[1] * (9 if count > 3 else 10)\n",
        "Cart([3, 100]).total",
    ),
    "Cart.__mul__": (
        CLASS + "    def __mul__(self, price):\n        count = self.count\n"
        "        return price * (9 if count > 3 else 10)\n",
        "Cart(3) * 100",
    ),
    "Cart.quote": (
        CLASS + "    @classmethod\n    def quote(cls, price, count):\n"
        "        return cls(price * (9 if count > 3 else 10))\n",
        "Cart.quote(100, 3).count",
    ),
    "cached": (
        "import functools\n\n\n@functools.lru_cache(maxsize=None)\ndef cached(price, count):\n"
        "    def rate():\n        return 9 if count > 3 else 10\n\n    return price * rate()\n",
        "cached(100, 3)",
    ),
    "shares": (
        "def shares(price, count):\n    for _ in range(9 if count > 3 else 10):\n"
        "        yield price\n",
        "sum(shares(100, 3))",
    ),
}


def shop(root, module, tests, **more):
    files = {
        "src/shop/__init__.py": "from shop.prices import *\n",
        "src/shop/prices.py": module,
        "tests/test_shop.py": f"from shop import *\n\n{tests}",
    }
    return write(root, SHOP | files | more)


def supplied(module):
    return {"candidates": [module.replace(SLIP, FIX)], "quick_repairs": False}


def suspects(result):
    return [line.partition("::")[2] for line in result.steps[1].output.split("\n")]


@pytest.mark.parametrize("name", KINDS)
def test_each_kind_of_function_is_found_through_a_re_export_and_cross_checked(tmp_path, name):
    module, call = KINDS[name]
    shop(tmp_path, module, f"def test_three():\n    assert {call} == 900\n")
    options = supplied(module) | {"reference": module.replace(SLIP, OTHER_WAY)}
    result = repair(tmp_path, options, pytest=NODE)
    assert suspects(result)[0] == name
    assert (result.code, result.evidence) == (module.replace(SLIP, FIX), "cross-checked")


def test_code_that_only_words_the_failure_is_no_suspect(tmp_path):
    module = KINDS["Cart.__mul__"][0] + (
        "\n    def __repr__(self):\n        return self.label()\n"
        "\n    def label(self):\n        return f'{self.count} items'\n"
    )
    shop(tmp_path, module, "def test_three():\n    assert Cart(3) * 100 == 900\n")
    result = repair(tmp_path, supplied(module), pytest=NODE)
    assert suspects(result) == ["Cart.__mul__", "Cart.__init__"]


def test_code_that_runs_once_for_all_tests_is_cleared_by_them_all(tmp_path):
    module = (
        "RATES = {}\n\n\ndef load():\n"
        + "".join(f"    RATES[{n}] = {n} * 2 + 1 - {n} * 2 + 9\n" for n in range(12))
        + "\n\ndef rate(count):\n    if not RATES:\n        load()\n"
        "    if count > 2:\n        return 9 if count > 3 else 10\n    return RATES[count]\n"
    )
    others = "".join(f"def test_{n}():\n    assert rate(1) == 10\n\n" for n in range(20))
    shop(tmp_path, module, f"{others}def test_three():\n    assert globals()['rate'](3) == 9\n")
    result = repair(tmp_path, supplied(module), pytest=NODE)
    assert suspects(result) == ["rate", "load"]


@pytest.mark.parametrize(("thorough", "tried"), [(False, 3), (True, 5)])
def test_a_thorough_run_tries_more_suspects(tmp_path, thorough, tried):
    module = "".join(f"def step{n}(x):\n    return x + {n}\n\n\n" for n in range(5))
    calls = " + ".join(f"step{n}(1)" for n in range(5))
    shop(tmp_path, module, f"def test_three():\n    assert {calls} == 900\n")
    options = {
        "model": ScriptedModel("No.", local=True),
        "quick_repairs": False,
        "thorough": thorough,
    }
    result = repair(tmp_path, options | {"rounds": 0}, pytest=NODE)
    assert result.summary.count("step") == tried


def test_a_copy_of_the_fix_without_its_decorator_is_no_independent_reference(tmp_path):
    module = KINDS["cached"][0]
    shop(tmp_path, module, "def test_three():\n    assert cached(100, 3) == 900\n")
    bare = module.replace(SLIP, FIX).partition("None)\n")[2]
    result = repair(tmp_path, supplied(module) | {"reference": bare}, pytest=NODE)
    assert (result.status, result.evidence) == ("fixed", "tested")


def test_agreement_is_no_cross_check_if_only_the_test_s_own_input_shows_the_bug(tmp_path):
    module = "def code(number):\n    return number % 100_000\n"
    shop(tmp_path, module, "def test_three():\n    assert code(1_000_000) == 1_000_000\n")
    cheat = module.replace("return", "return number if number == 1_000_000 else")
    alike = module.replace("return", "return 10**6 if 10**6 == number else")
    options = {"candidates": [cheat], "reference": alike, "quick_repairs": False}
    result = repair(tmp_path, options, pytest=NODE)
    assert (result.status, result.evidence) == ("fixed", "tested")
    assert "no other input shows the bug" in result.summary


def test_a_change_that_makes_a_docstring_s_example_crash_is_refused(tmp_path):
    module = '''def rate(count=None):
    """
    >>> rate()
    'a wrong answer'
    """
    return 9 if count and count > 3 else 10
'''
    shop(tmp_path, module, "def test_three():\n    assert rate(3) == 9\n")
    careless = module.replace("count and count > 3", FIX)
    result = repair(tmp_path, {"candidates": [careless], "quick_repairs": False}, pytest=NODE)
    assert result.status == "not-fixed"
    assert "the docstring's example rate(" in result.doubts[0].text


def test_of_two_quick_repairs_the_one_that_mends_more_failing_tests_is_taken(tmp_path):
    module = (
        "def fee(total):\n    return 0 if total > 50 else 5\n\n\n"
        "def checkout(prices):\n    total = sum(prices)\n    return total + fee(total)\n"
    )
    tests = "".join(
        f"def test_{name}():\n    assert {claim}\n\n"
        for name, claim in {
            "three": "checkout([20, 30]) == 50",
            "small": "checkout([10]) == 15",
            "large": "checkout([100]) == 100",
            "fee": "fee(50) == 0",
        }.items()
    )
    result = repair(shop(tmp_path, module, tests), pytest=NODE)
    assert (result.origin, result.lines) == ("quick", (2,))
    assert "1 more that failed" in result.summary


def test_a_slip_in_a_decorator_s_wrapper_is_repaired_through_a_conftest_fixture(tmp_path):
    module = """def discounting(function):
    def wrapper(price, count):
        total = function(price, count)
        return total - 30 if count > 3 else total

    return wrapper


@discounting
def cost(price, count):
    return price * count
"""
    tests = (
        "def test_three(price, tmp_path):\n    assert cost(price, 3) == 270\n\n"
        "def test_others(price):\n    assert (cost(price, 2), cost(price, 4)) == (200, 370)\n"
    )
    fixture = "import pytest\n\n@pytest.fixture\ndef price():\n    return 100\n"
    result = repair(shop(tmp_path, module, tests, **{"tests/conftest.py": fixture}), pytest=NODE)
    assert (result.status, result.origin, result.lines) == ("fixed", "quick", (4,))


def test_a_unittest_s_subtest_counts(tmp_path):
    module = KINDS["shares"][0]
    tests = """import unittest

class TestShop(unittest.TestCase):
    def setUp(self):
        self.price = 100

    def test_shares(self):
        for count in (3, 4):
            with self.subTest(count):
                self.assertEqual(sum(shares(self.price, count)), 900)
"""
    model = ScriptedModel(module.replace(SLIP, FIX))
    options = {"model": model, "strategy": "base"}
    node = "tests/test_shop.py::TestShop::test_shares"
    result = repair(shop(tmp_path, module, tests), options, pytest=node)
    assert result.code == module.replace(SLIP, FIX)
    assert "self.price = 100" in text_of(model.requests[0])
    assert "generator function" in text_of(model.requests[0])


def test_a_named_case_runs_whatever_addopts_selects_and_the_model_sees_its_values(tmp_path):
    module = KINDS["shares"][0]
    tests = """import pytest

def test_first():
    assert False

@pytest.mark.parametrize("order", [[100, 4], [50 * 2, 3]], ids=["a", "b::c [d]"])
def test_slow(order):
    assert sum(shares(*order)) == 900
"""
    settings = SHOP["pytest.ini"].rstrip() + " -x -k 'not slow' tests\n"
    model = ScriptedModel(module.replace(SLIP, FIX))
    node = "tests/test_shop.py::test_slow[b::c [d]]"
    shop(tmp_path, module, tests, **{"pytest.ini": settings})
    result = repair(tmp_path, {"model": model, "strategy": "base"}, pytest=node)
    assert (result.status, result.counterexample.source) == ("fixed", node)
    assert "# order = [100, 3]" in text_of(model.requests[0])


def test_coverage_and_workers_in_addopts_do_not_hide_the_function(tmp_path):
    settings = "[pytest]\naddopts = -p no:hypothesispytest -n2 --cov=shop --cov-fail-under=100\n"
    write(tmp_path, SHOP | {"pytest.ini": settings + "filterwarnings = error\n"})
    options = supplied(SHOP["src/shop/prices.py"])
    result = repair(tmp_path, options, pytest=NODE, env=())
    assert (result.status, suspects(result)[0]) == ("fixed", "discounted")


STEP = "def step(count):\n    return sum(n * 0 for n in range(20)) + count + 1\n\n\n"
ENDLESS = {
    "loop": "def rounds(count):\n    while not count > 3:\n        step(count)\n    return 1\n",
    "recursion": "def rounds(count):\n    return 1 if count > 3 else rounds(step(count) - 1)\n",
    "deadlock": "def rounds(count):\n    import queue\n"
    "    return 1 if count > 3 else queue.Queue().get()\n",
}


@pytest.mark.parametrize("kind", ENDLESS)
def test_a_failure_that_never_ends_is_blamed_on_what_keeps_it_going(tmp_path, monkeypatch, kind):
    monkeypatch.setattr(failure, "_FIRST_CPU", 0.3)
    monkeypatch.setattr(failure, "_GLIMPSE", 0.2)
    if kind == "deadlock":
        monkeypatch.setattr(runs, "_COLLECTING", 5.0)
        monkeypatch.setattr(calls, "_LOADING", 3.0)
    module = STEP + ENDLESS[kind]
    shop(tmp_path, module, "def test_three():\n    assert rounds(3) == 1\n")
    options = {"model": ScriptedModel(ENDLESS[kind].replace(SLIP, FIX)), "strategy": "base"}
    result = repair(tmp_path, options, pytest=NODE)
    assert (suspects(result)[0], result.code) == ("rounds", module.replace(SLIP, FIX))


def test_where_the_suite_cannot_be_collected_the_nearest_tests_still_count(tmp_path):
    write(tmp_path, SHOP | {"test_old/conftest.py": "import absent\n"})
    options = {"candidates": ["def discounted(price, count):\n    return 270\n"]}
    result = repair(
        tmp_path, options | {"quick_repairs": False}, pytest=NODE, function="discounted"
    )
    assert result.status == "not-fixed"


def test_a_test_that_the_sandbox_stops_is_counted_as_not_checked(tmp_path):
    (canary := tmp_path / "canary").touch()
    test = f"def test_outside():\n    open({str(canary)!r})\n"
    root = write(tmp_path / "shop", SHOP | {"tests/test_outside.py": test})
    result = repair(root, supplied(SHOP["src/shop/prices.py"]), pytest=NODE)
    assert result.status == "fixed"
    assert "Not checked, because the sandbox stopped them" in result.doubts[0].text


def test_a_local_model_gets_further_rounds_only_for_the_first_suspect(tmp_path):
    model = ScriptedModel("I do not know.", local=True)
    options = {"model": model, "rounds": 2, "quick_repairs": False}
    result = repair(write(tmp_path, SHOP), options, pytest=NODE)
    assert result.summary.endswith("discounted, receipt.")
    revised = [text_of(request) for request in model.requests if request.step == "I3"]
    assert revised and all("`discounted` is a function" in text for text in revised)


@pytest.mark.parametrize("name", ["Cart.total", "cached"])
def test_a_local_model_s_edit_of_one_line_is_placed_in_the_project(tmp_path, name):
    module, call = KINDS[name]
    shop(tmp_path, module, f"def test_three():\n    assert {call} == 900\n")
    [line] = [row.strip() for row in module.split("\n") if SLIP in row]
    reply = f"{OPENING}{line}`. It should be `{line.replace(SLIP, FIX)}`"
    model = ScriptedModel(A1=reply, S2="No.", local=True)
    result = repair(tmp_path, {"model": model, "quick_repairs": False}, pytest=NODE)
    assert result.code == module.replace(SLIP, FIX)


def test_the_interpreter_is_ended_while_a_model_thinks_and_started_again(tmp_path, monkeypatch):
    started, start = [], copy.ProjectCopy.start
    monkeypatch.setattr(copy.ProjectCopy, "start", lambda b: started.append(start(b)) or start(b))

    async def slowly(request):
        await asyncio.sleep(1)
        return module.replace(SLIP, FIX)

    monkeypatch.setattr(idle_timeout, "_IDLE", 0.4)
    module = KINDS["shares"][0]
    shop(tmp_path, module, "def test_three():\n    assert sum(shares(100, 3)) == 900\n")
    result = repair(tmp_path, {"model": ScriptedModel(slowly), "strategy": "base"}, pytest=NODE)
    assert result.status == "fixed" and started[0] is not started[-1]


def test_a_traceback_that_starts_in_a_script_runs_the_script_and_keeps_its_assertion(tmp_path):
    script = """from shop.prices import receipt


def main():
    assert receipt(100, 3) == "270 EUR"


main()
"""
    text = """Traceback (most recent call last):
  File "C:\\ci\\shop\\tools\\report.py", line 8, in <module>
    main()
  File "C:\\ci\\shop\\tools\\report.py", line 5, in main
    assert receipt(100, 3) == "270 EUR"
AssertionError
"""
    write(tmp_path, SHOP | {"tools/report.py": script, "log.txt": text})
    module = SHOP["src/shop/prices.py"]
    result = repair(tmp_path, supplied(module), traceback=Path("log.txt"))
    assert suspects(result) == ["discounted", "receipt"]
    assert result.code == module.replace(SLIP, FIX)
    assert result.counterexample.source.endswith(" tools/report.py")
