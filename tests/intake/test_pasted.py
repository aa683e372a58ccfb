"""Descriptions and tests as they come from a page, a judge's verdict or a bug report."""

import math
from decimal import Decimal

import pytest

from falsework.intake.function_task import read_task
from falsework.intake.program_task import read_either
from falsework.intake.samples import described_samples, folder_samples

SCALE = "def scale(xs, k):\n    return xs\n"
WANTED = [(([1, 2], 3), [3, 6])]


def cases(task):
    assert task.warnings == ()
    return [(case.args, case.expected) for case in task.tests]


@pytest.mark.parametrize(
    "text",
    [
        "Input\nxs =\n[1,2]\nk =\n3\n\nUse Testcase\nStdout\nhere\nOutput\n[1,2]\nExpected\n[3,6]",
        "Input: xs = [1,2], k = 3\nOutput: [1,2]\nExpected: [3,6]",
        "Input: xs = [1,2], k = 3\nActual output: IndexError\nExpected output: [3,6]",
        "Input: xs = [1,2], k = 3\nExpected: [3,6]\nOutput: [1,2]",
        "Input: xs = [1,2], k = 3\nOutput: [3,6]\nExpected: linear time",
        "| Input | Output |\n|---|---|\n| `xs = [1,2], k = 3` | `[3,6]` |",
        "| # | k | xs | Output | Expected |\n|-|-|-|-|-|\n| 1 | 3 | [1,2] | [] | [3,6] |",
        "xs\tk\tresult\n[1,2]\t3\t[3,6]",
        "<table><tr><th>Input</th><th>Output</th></tr><tr><td>[1,2], 3</td><td>[3,6]</td></tr>",
        "Input -> [1,2], 3\nOutput -> [3,6]",
        "Input - xs = [1,2], k = 3\nOutput = [3,6]",
        "输入：xs = [1,2]，k = 3\n输出：[3,6]\n解释：略",
    ],
)
def test_the_right_answer_is_read_whatever_stands_around_it(text):
    assert cases(read_task(SCALE, description=f"Scale it.\n\n{text}\n")) == WANTED


def test_a_judge_that_quotes_nothing_is_read_by_the_signature():
    text = "Input: s = 101, n = 2\nOutput: Yes"
    task = read_task("def f(s: str, n: int) -> bool: ...", description=text)
    assert cases(task) == [(("101", 2), True)]


@pytest.mark.parametrize("header", ["a, *, b=0, c=0", "a, b=0, c=0", "a, **more"])
def test_a_call_that_needs_its_keywords_is_run_as_written(header):
    (script,) = read_task(f"def f({header}): ...", description=">>> f(1, c='x')\n3").tests
    assert script.source == "assert candidate(1, c='x') == 3\n"


def test_json_keys_that_may_be_numbers_are_warned_of():
    tests = '{"args": [], "expected": {"1": 2}}'
    assert "taken as strings" in read_task("def f(): ...", tests=tests).warnings[0]
    assert cases(read_task("def f() -> dict[int, int]: ...", tests=tests)) == [((), {1: 2})]


def test_a_table_of_prose_is_no_example():
    text = "| Input | Output |\n|---|---|\n| a list of numbers | the same, scaled |"
    assert cases(read_task(SCALE, description=text)) == []


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("Example 1:\nGiven [1,2] and 3\nOutput: [3,6]", "[3,6]"),
        ("Input: [1], 1\nOutput: [1]\n\nImput: [1,2], 3\nOutput: [3,6]", "[3,6]"),
        ("Examples:\n[1,2], 3 -> [3,6]", "[1,2], 3 -> [3,6]"),
    ],
)
def test_an_example_without_its_labels_is_named(text, named):
    (warning,) = read_task(SCALE, description=text).warnings
    assert named in warning


def test_a_page_pasted_into_the_docstring_is_read():
    code = 'def f(s):\n    """\n    Input:\xa0s\xa0= “a”\n    Output: −1\n    """\n    return 0\n'
    assert cases(read_task(code)) == [(("a",), -1)]


@pytest.mark.parametrize(
    "tests",
    [
        "assert\xa0f(“a”) == [true, null, −1];",
        "{“args”:\xa0[“a”], “expected”: [true, null, −1]}",
    ],
)
def test_tests_pasted_from_a_page_are_read(tests):
    assert cases(read_task("def f(s): ...", tests=tests)) == [(("a",), [True, None, -1])]


def test_a_test_that_binds_a_json_word_keeps_it():
    (script,) = read_task("def f(s): ...", tests="null = 5\nassert f(null) == 5").tests
    assert "f(null)" in script.source


@pytest.mark.parametrize(
    ("where", "form"),
    [
        ("description", "Input: 2000\nOutput: N"),
        ("tests", "assert f(2000) == N"),
        ("tests", '{"args": [2000], "expected": N}'),
    ],
)
def test_an_answer_of_thousands_of_digits_is_read(where, form):
    huge = math.factorial(2000)
    task = read_task("def f(n): ...", **{where: form.replace("N", f"{Decimal(huge):f}")})
    assert cases(task) == [((2000,), huge)]


def test_an_imported_assertion_is_a_test():
    tests = "from numpy.testing import assert_equal\nassert_equal(f(1), 2)"
    (script,) = read_task("def f(s): ...", tests=tests).tests
    assert "assert_equal(f(1), 2)" in script.source


def test_a_script_holds_its_own_test_and_what_that_needs():
    text = "K = 2\ndef test_a():\n    assert f(K)\ndef test_b():\n    assert f(K + 1)\n"
    text += "class TestC:\n    n = 1\n    def test_d(self):\n        assert f(self.n)\n"
    text += "    def test_e(self):\n        test_a()\n"
    _, b, d, _ = (test.source for test in read_task("def f(n): ...", tests=text).tests)
    assert ["K = 2" in b, "def test_a" in b, "TestC" in b] == [True, True, False]
    assert ["n = 1" in d, "test_b" in d, "test_e" in d] == [True, False, False]


@pytest.mark.parametrize(
    ("language", "code", "kind"),
    [
        ("python", 'def f(n):\n    """Double the input (a number)."""\n    return n', "function"),
        ("python", 'def f(n):\n    raise ValueError("bad input (or stdin)")', "function"),
        ("cpp", "/* Not from\n   stdin. */\nint f(int n) { return n; }", "function"),
        ("python", "I = input\nprint(I())", "program"),
        ("python", "for line in open('/dev/stdin'):\n    print(line)", "program"),
        ("python", "print(f'{int(input()) * 2} ')", "program"),
        ("python", "n = int(input())\nprint(n", "program"),
        ("cpp", "#define GET(x) std::cin >> x\nint main() { int n; GET(n); }", "program"),
        ("java", "class A { int f() { return System.in.read(); } }", "program"),
    ],
)
def test_only_code_that_reads_stdin_is_a_whole_program(language, code, kind):
    task = read_either(code, language=language, name="a", description="Input\n5\nOutput\n10")
    assert task.spec.signature.kind == kind


@pytest.mark.parametrize(
    ("output", "wanted"),
    [
        ("1 2\n\n3 4\n\nThe first is easy.", "1 2\n\n3 4\n"),
        ("Case 1: a\n\nCase 2: b\n\nCase 1 is the one above.", "Case 1: a\n\nCase 2: b\n"),
        ("7\n\n---\n", "7\n"),
        ("7\nExpected Output\n8\n", "8\n"),
    ],
)
def test_a_samples_output_runs_over_blank_lines_but_not_into_prose(output, wanted):
    (case,) = described_samples(f"Sample Input\n1\nSample Output\n{output}").cases
    assert case.expected == wanted


def test_a_long_sample_that_begins_on_its_label_is_read_whole():
    (case,) = described_samples("Input: " + "1\n" * 2500 + "Output: 2").cases
    assert case.args == ("1\n" * 2500,)


def test_a_long_number_after_a_label_is_no_label():
    assert described_samples(f"Output {'1' * 60} if there is none.").cases == ()


@pytest.mark.parametrize(
    "names",
    [("input/input01.txt", "output/output01.txt"), ("in1.txt", "out1.txt"), ("a.in", "a.a")],
)
def test_pairs_are_found_under_each_judges_names_and_may_be_empty(tmp_path, names):
    for name, text in zip(names, ("1\r\n", ""), strict=True):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(text.encode("utf-16"))
    assert [(case.args, case.expected) for case in folder_samples(tmp_path)] == [(("1\n",), "")]


@pytest.mark.parametrize(
    ("text", "free"),
    [
        ("You can output the answer in any case (upper or lower).", True),
        ("You may print each letter in any case.", True),
        ("Print -1 in any case where there is no path.", False),
        ("Names are case-insensitive. Print them.", False),
    ],
)
def test_the_wording_says_whether_case_matters(text, free):
    task = read_either("print(input())", language="python", name="a", description=text)
    assert task.spec.answers.any_case == free
