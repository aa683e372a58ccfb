"""A Python file is checked where it lies, and its tests are judged as their runners judge them."""

import asyncio
from pathlib import Path
from textwrap import dedent

import pytest

from falsework.config import load_settings
from falsework.core.patch import ORIGINAL
from falsework.pipeline.file import debug_file
from falsework.pipeline.load import load
from falsework.pipeline.run import Run
from falsework.workspace.file.workspace import FileWorkspace


@pytest.fixture
def task_of(tmp_path, monkeypatch):
    """Write files, and load the first. One whose name starts with `test` holds the tests."""
    monkeypatch.chdir(tmp_path)

    def task_of(files, is_submission=False, **options):
        for name, text in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(dedent(text))
            if Path(name).name.startswith("test"):
                options["tests"] = Path(name)
        first = Path(next(iter(files)))
        return load(first, None, options, load_settings(), is_submission=is_submission)

    return task_of


@pytest.fixture
def debug(task_of, sandbox):
    def debug(files, fixing=False, **options):
        run = Run(load_settings(), None, sandbox)
        return asyncio.run(debug_file(run, task_of(files, **options), fixing=fixing)).result

    return debug


@pytest.fixture
def verdicts(task_of, sandbox):
    """Run only the tests, with no search for other inputs."""

    def verdicts(files, **options):
        workspace = FileWorkspace(task_of(files, **options).task, sandbox)
        checks = asyncio.run(workspace.test(ORIGINAL)).checks
        return [check.outcome.error or check.verdict for check in checks]

    return verdicts


CART = """
import os, time
RATE = 2
class Item:
    price = 1
def fee(): return 1
def total(n):
    return n * RATE + fee() + int(os.environ.get("EXTRA", 0))
def ask(): return total(int(input("n? ")))
def stamp(): return total(0) + time.time()
def read(path): return total(int(open(path).read()))
def cost(item): return total(item.price) * isinstance(item, Item)
"""
REACHING_TESTS = """
import io, sys
from unittest import mock
import cart
from cart import *

def test_plain():
    assert total(1) > 2

@mock.patch("cart.fee", return_value=0)
def test_patched_helper(fee):
    assert total(1) == 2 and fee.call_count == 1

def test_patched_builtin_and_library():
    with mock.patch("builtins.input", lambda _: "3"), mock.patch("time.time", lambda: 9):
        assert (ask(), stamp()) == (7, 10)

def test_monkeypatch(monkeypatch):
    monkeypatch.setattr(cart, "RATE", 3)
    monkeypatch.setenv("EXTRA", "10")
    monkeypatch.setattr(sys, "stdin", io.StringIO("1"))
    assert ask() == 14

def test_fixture_of_conftest(order):
    assert read(order) == 11

def test_data_beside_the_tests():
    assert read(__file__.rpartition("/")[0] + "/" + "four.txt") == int(open("tests/four.txt").read()) + 5

def test_subclass():
    class Dear(Item):
        price = 4
    assert cost(Dear()) == 9
"""  # noqa: E501
CONFTEST = """
import pytest
@pytest.fixture
def order(tmp_path):
    (tmp_path / "order").write_text("5")
    return tmp_path / "order"
"""
SHOP = {
    "cart.py": CART,
    "tests/test_cart.py": REACHING_TESTS,
    "conftest.py": CONFTEST,
    "tests/conftest.py": "",
    "tests/four.txt": "4",
}


def test_tests_that_reach_into_the_program_pass_as_under_pytest(verdicts):
    assert verdicts(SHOP, function="total") == ["passed"] * 7


def test_only_those_tests_run_where_the_program_can_see_them(task_of):
    tests = task_of(SHOP, function="total").task.tests
    assert [test.function for test in tests if not test.together] == ["test_plain"]


def test_a_conftest_that_affects_every_test_is_not_bypassed(debug):
    conftest = "import pytest, a\n@pytest.fixture(autouse=True)\ndef five(): a.K = 5"
    files = {"a.py": "K = 1\ndef f(): return K", "conftest.py": conftest}
    assert debug(files | {"test_a.py": "def test_f(): assert f() == 5"}).evidence == "tested"


def test_tests_written_for_another_version_test_this_one(debug):
    tests = """
    import old
    from unittest.mock import patch
    def test_f():
        with patch("old.g", lambda: 2):
            assert old.f() == 2
    """
    files = {"new.py": "def f(): return -g()\ndef g(): 0", "old.py": "def f(): return g()"}
    assert "-2 == 2" in debug(files | {"test_old.py": tests}).counterexample.error


def test_a_test_that_expects_recursion_to_run_out_gets_the_usual_limit(verdicts):
    tests = """
    import pytest, sys
    try:
        from a import f
    except ImportError as error:
        raise ImportError("Define f") from error
    def test_is_recursive():
        with pytest.raises(RecursionError):
            f(sys.getrecursionlimit() + 1)
    """
    assert verdicts({"a.py": "def f(n): return n and f(n - 1)", "test_a.py": tests}) == ["passed"]


def test_tests_see_what_earlier_ones_left(debug):
    code = "def f(x, seen=[]):\n    seen.append(x)\n    return seen"
    tests = "assert f(1) == [1]\nassert f(2) == [2]"
    assert debug({"a.py": code, "test_a.py": tests}).counterexample.actual == [1, 2]


@pytest.mark.parametrize(
    ("code", "second", "verdict"),
    [
        ("SEEN = []\ndef f(x): return SEEN.append(x) or len(SEEN)", "f(0) > 1", "passed"),
        ("def f(x, seen=[]): return seen.append(x) or len(seen)", "f(0) < 2", "2 < 2 is false"),
    ],
)
def test_test_functions_share_a_program_that_keeps_state(verdicts, code, second, verdict):
    tests = f"def test_a(): assert f(0) == 1\ndef test_b(): assert {second}"
    (found,) = verdicts({"a.py": code, "test_a.py": tests})
    assert found.endswith(verdict)


def documented(call, shown, result, before=""):
    return {"a.py": f'{before}\ndef f(*_):\n    """\n    >>> {call}\n    {shown}\n    """\n    return {result}'}  # fmt: skip  # noqa: E501


@pytest.mark.parametrize(
    ("shown", "result", "passes"),
    [
        ("[1, 2]", "{1, 2}", False),
        ("[1, 2]", "(1, 2)", False),
        ("[0, 1]", "range(2)", False),
        ("2", "2.0", False),
        ("1e-09", "0.0", False),
        ("{'a': 1, 'b': 2}", "dict(b=2, a=1)", False),
        ("{'a': 1}", "collections.Counter('a')", False),
        ("{'b', 'a'}", "set('ab')", True),
        ("Counter({'a': 1})", "collections.Counter('a')", True),
        # These only look like doctests, so they are judged as examples.
        ("[1,2]", "(1, 2)", True),
        ("[1,2]", "{1, 2}", False),
        ("0.000000001", "0.0", False),
        ("0.30", "0.1 + 0.2", True),
    ],
)
def test_a_doctest_is_judged_by_its_text(verdicts, shown, result, passes):
    files = documented("f(0)", shown, result, before="import collections")
    assert verdicts(files) == ["passed" if passes else "failed"]


def test_a_doctest_call_sees_the_state_that_its_session_set(debug):
    files = documented("SIGN.append(-1)\n    >>> f(0)", "-1", "SIGN[-1]", before="SIGN = [1]")
    assert debug(files).evidence == "tested"


def test_a_fix_that_passes_by_the_order_of_a_set_is_none(debug):
    files = documented("f('b', 'a')", "['b', 'a']", "sorted(_)")
    lucky = files["a.py"].replace("sorted(_)", "list(set(_))[::-1]")
    assert debug(files, fixing=True, candidates=[lucky], quick_repairs=False).status == "not-fixed"


TWO = '''
def last(n):
    """
    >>> last(3)
    {last}
    """
    return n - 1

def unrelated():
    """
    >>> unrelated()
    {unrelated}
    """
    return 0

def middle(n):
    """
    >>> middle(4)
    {middle}
    """
    return last(n) // 2
'''


def test_a_fix_may_not_break_another_functions_doctest(debug):
    code = TWO.format(last=2, unrelated=0, middle=2)
    options = {"function": "middle", "candidates": [code.replace("n - 1", "n")]}
    assert debug({"a.py": code}, True, quick_repairs=False, **options).status == "not-fixed"


def test_a_helpers_failing_doctest_is_a_bug_and_any_others_a_warning(debug):
    result = debug({"a.py": TWO.format(last=3, unrelated=1, middle=1)}, function="middle")
    assert result.counterexample.error == "Failed: last(3) gave 2, expected 3"
    assert "unrelated() gave 0, expected 1" in result.warnings[0]


@pytest.mark.parametrize(
    "tests",
    [
        "def test_add(): assert add(1, 2) == 3",
        "N = 3\ndef test_add(): assert add(1, 2) == N",
        "import unittest\nclass T(unittest.TestCase):\n def test(s): s.assertLess(0, add(1, 2))",
        '"""\n>>> add(1, 2)\n3\n"""',
    ],
)
def test_a_files_own_tests_are_run(debug, tests):
    assert debug({"a.py": f"def add(a, b): return a - b\n{tests}"}).status == "bug-found"


PACKAGE = {
    "shop/prices.py": "from .rates import RATE\ndef f(n: int): return n * RATE",
    "shop/rates.py": "from shop.base import ONE\nRATE = 2 * ONE",
    "shop/base.py": "ONE = 1",
    "shop/__init__.py": "from .prices import f",
}


def test_a_packages_module_is_repaired_among_its_siblings(debug):
    tests = "from shop import f\nassert f(1) == 3\nassert f(5) == 7\nassert f(0) == 2"
    assert "n + RATE" in debug(PACKAGE | {"test_f.py": tests}, fixing=True).code


def test_a_module_is_named_and_served_as_its_package_would_have_it(task_of):
    files = {
        "src/shop/a.py": "import numpy\nfrom shop import b\ndef f(): 0",
        "src/shop/numpy.py": "",
        "src/shop/b.py": "",
        "src/shop/__init__.py": "",
        "src/__init__.py": "",
    }
    modules = task_of(files).task.surroundings.modules
    assert sorted(name for name, _, _ in modules) == ["shop", "shop.a", "shop.b"]


def test_a_whole_program_imports_the_file_beside_it(verdicts):
    files = {
        "a.py": "import lib\nprint(lib.twice(input()))",
        "lib.py": "def twice(s): return s * 2",
    }
    samples = '{"args": ["a\\n"], "expected": "aa\\n"}'
    assert verdicts(files, tests=samples) == ["passed"]


@pytest.mark.parametrize("options", [{"reference": Path("key.py")}, {"is_submission": True}])
def test_the_solution_beside_a_program_cannot_be_imported(task_of, options):
    files = {"a.py": "import key\ndef f(): return key.f()", "key.py": "def f(): return 1"}
    assert task_of(files, **options).task.surroundings.modules == ()


@pytest.mark.parametrize(
    ("files", "named"),
    [
        ({"a.py": "import no_lib\ndef f(n: int): return no_lib.g()"}, "no_lib is not installed"),
        ({"a.py": "def f(): 0", "test_a.py": "import no_lib\nassert no_lib.g(f())"}, "no_lib"),
        ({"a.py": "def f(): 0", "test_a.py": "def test_f(mocker): f()"}, "fixture mocker"),
        (PACKAGE | {"shop/base.py": "1 / 0"}, "shop.base, which it imports, fails to load"),
    ],
)
def test_a_fault_of_the_surroundings_is_an_error_that_names_it(debug, files, named):
    result = debug(files)
    assert result.status == "error"
    assert named in result.error


def test_a_misspelt_standard_module_is_a_bug(debug):
    files = documented("f(0)", "2", "collections.Counter('aa')['a']", before="import collection")
    files["a.py"] = files["a.py"].replace("collections.", "collection.")
    assert debug(files).status == "bug-found"


@pytest.mark.parametrize("shown", ["4\\n", "n? 4\\n"])
def test_a_sample_may_show_the_prompts_or_not(verdicts, shown):
    samples = f'{{"args": ["2\\n"], "expected": "{shown}"}}'
    assert verdicts({"a.py": "print(2 * int(input('n? ')))"}, tests=samples) == ["passed"]
