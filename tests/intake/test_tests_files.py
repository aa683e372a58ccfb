import pytest

from falsework.core.task import Case, Script
from falsework.errors import InputError
from falsework.intake.function_task import read_task

ADD = "def add(a, b=0):\n    return a - b\n"
METHOD = "class Solution:\n    def add(self, a, b):\n        return a - b\n"


def read(text, code=ADD):
    return read_task(code, tests=text, tests_name="t").tests


@pytest.mark.parametrize(
    ("code", "text"),
    [
        (ADD, "assert add(1, 2) == 3, 'why'"),
        (ADD, "    assert 3 == add(b=2, a=1)\r\n"),
        (ADD, "import sums as s\nif __name__ == '__main__':\n    assert s.add(1, 2) == 3"),
        (
            ADD,
            "from sums import add as plus\ndef test_it():\n    assert plus(1, b=2) == 3\ntest_it()",
        ),
        (ADD, "def check(candidate):\n    assert True\n    assert candidate(1, 2) == 3"),
        (
            ADD,
            "import pytest\nROWS = [((1, 2), 3)]\n@pytest.mark.parametrize('args, total', ROWS)\n"
            "def test_it(args, total):\n    assert add(*args) == total",
        ),
        (METHOD, "assert Solution().add(1, 2) == 3"),
        (
            METHOD,
            "import unittest\nclass Sums(unittest.TestCase):\n    def setUp(self):\n"
            "        self.s = Solution()\n    def test_it(self):\n"
            "        self.assertEqual(self.s.add(1, 2), 3)\nunittest.main()",
        ),
    ],
)
def test_a_literal_assertion_becomes_an_exact_case(code, text):
    (case,) = read(text, code)
    assert (case.args, case.expected, case.exact) == ((1, 2), 3, True)


@pytest.mark.parametrize(
    "text", ["assert add(1, 2)", "assert add(1, 0) is True", "assert add(1, 2) == 1 + 2"]
)
def test_any_other_assertion_is_a_script_of_its_own(text):
    assert read(f"{text}\n{text}") == (Script(f"{text}\n", "t:1"), Script(f"{text}\n", "t:2"))


def test_assertions_that_may_share_state_run_together():
    text = "xs = [1, 2]\nassert add(xs.pop()) == 2\nassert add(xs.pop()) == 1\n"
    assert read(text) == (Script(text, "t:2"),)


def test_an_object_with_state_is_not_split_into_cases():
    code = "class Solution:\n    def add(self, a):\n        self.seen = a\n"
    tests = read("s = Solution()\nassert s.add(1) == 1\nassert s.add(2) == 2", code)
    assert [type(test) for test in tests] == [Script]


def test_each_pytest_function_that_needs_running_is_a_script():
    text = "def test_a():\n    assert add(1) > 0\nclass TestB:\n    def test_b(self, tmp_path): ..."
    assert [test.function for test in read(text)] == ["test_a", "TestB.test_b"]


def test_a_check_function_is_called_with_the_entry_point():
    (script,) = read("def check(f):\n    for n in range(3):\n        assert f(n) == n")
    assert script.source.endswith("check(add)\n")


def test_a_copy_of_the_function_does_not_stand_in_for_it():
    assert read(f"{ADD}assert add(1) > 0") == (Script("assert add(1) > 0\n", "t:3"),)


def test_a_file_of_doctests_is_tests_too():
    assert read(">>> add(1, 2)\n3\n") == (Case((1, 2), 3, "t, doctest 1", verbatim=True),)


@pytest.mark.parametrize(
    "text",
    [
        '\n{"args": [1, 2], "expected": 3}\n\n',
        '\ufeff\r\n{"args": {"b": 2, "a": 1}, "expected": 3}',
        '```json\n{"args": [1, 2], "expected": 3}\n```\n',
        '[\n{"args": [1, 2],\n "expected": 3}\n]',
    ],
)
def test_json_lines_become_cases(text):
    assert read(text) == (Case((1, 2), 3, "t:2"),)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("assert add(1) == 1\nassert add(1 ==", "t, line 2"),
        ('{"args": [1], "expected": 1}\n{"args": [1', "t, line 2: not valid JSON"),
        ('{"args": [1]}', "t, line 1: this is not a test"),
        ('{"args": [1, 2, 3], "expected": 1}', "t, line 1 does not suit add"),
        ("import os\nprint(add(1))", "holds no tests"),
        ("", "holds no tests"),
    ],
)
def test_an_unusable_tests_file_is_refused_with_the_line(text, message):
    with pytest.raises(InputError, match=message):
        read(text)
