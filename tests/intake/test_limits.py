import re
from pathlib import Path

import pytest

from falsework import check
from falsework.intake.samples import folder
from falsework.text import limits

ECHO = "def f(x):\n    return x\n"


def refusal(code=ECHO, spec=None, **options):
    result = check(code, spec, model="none", **options)
    assert (result.status, result.exit_code) == ("error", 2)
    return result.error


def nested(depth):
    return "[" * depth + "1" + "]" * depth


def test_texts_and_files_that_are_too_large_are_refused(tmp_path):
    assert "limit is 1 MB" in refusal("#" * 1_000_001)
    assert "limit is 20 MB" in refusal(spec=" " * 20_000_001)
    with (tmp_path / "t.py").open("wb") as file:
        file.truncate(10**10)
    assert "limit is 20 MB" in refusal(tests=tmp_path / "t.py")


@pytest.mark.parametrize("form", ['{"args": [V], "expected": V}', "assert f(V) == V"])
def test_values_work_to_the_stated_depth_and_are_refused_beyond(form):
    assert check(ECHO, tests=form.replace("V", nested(100)), model="none").evidence == "tested"
    assert "nested over 100 deep" in refusal(tests=form.replace("V", nested(101)))
    assert "nested" in refusal(tests=form.replace("V", nested(100_000)))


def test_an_example_that_is_nested_too_deeply_is_named():
    result = check(ECHO, f"Input: {nested(5000)}\nOutput: 1", model="none")
    assert result.warnings[0] == "Could not use example 1: it is nested too deeply."


def test_a_test_that_is_nested_too_deeply_to_read_is_refused():
    assert "nested too deeply" in refusal(tests=f"assert f(1) == {' + '.join('1' * 900)}")


def test_a_number_with_too_many_digits_is_refused():
    assert "digits" in refusal(tests=f'{{"args": [1], "expected": {"9" * 100_001}}}')


@pytest.mark.parametrize(
    "given",
    [
        {"tests": "assert f(1) == 1\n" * 10},
        {"tests": '{"args": [1], "expected": 1}\n' * 10},
        {"tests": ">>> f(1)\n1\n" + "".join(f">>> f({n})\n1\n" for n in range(10))},
        {"spec": "Input: 1\nOutput: 1\n" * 10},
    ],
)
def test_too_many_tests_are_refused(monkeypatch, given):
    monkeypatch.setattr(limits, "MOST_TESTS", 9)
    assert "over 9 tests" in refusal(**given)


def test_tables_that_multiply_are_refused_before_they_are_expanded():
    marks = "".join(f"@pytest.mark.parametrize('{n}', {[*range(100)]})\n" for n in "abcde")
    tests = f"{marks}def test_it(a, b, c, d, e):\n    assert f(a) == b\n"
    assert "over 100,000 tests" in refusal(tests=tests)


def test_a_folder_that_holds_too_much_is_refused(tmp_path, monkeypatch):
    for name in ("1.in", "1.out", "2.in", "2.out"):
        with (tmp_path / name).open("wb") as file:
            file.truncate(200_000_000)
    assert "limit is 500 MB" in refusal("print(input())", tests=tmp_path)
    monkeypatch.setattr(folder, "MOST_PAIRS", 1)
    assert "the most is 1" in refusal("print(input())", tests=tmp_path)


def test_a_result_that_is_too_large_fails_its_test():
    result = check(
        "def f(x):\n    return 'a' * x\n", tests="assert f(70_000_000) == ''", model="none"
    )
    assert "too much output" in result.counterexample.error


def test_the_manual_states_each_limit():
    page = (Path(__file__).parents[2] / "docs" / "limits.md").read_text("utf-8")
    for name, value in vars(limits).items():
        if name.isupper() and isinstance(value, int):
            stated = f"{value // 10**6} MB" if name.endswith("BYTES") else f"{value:,}"
            assert re.search(rf"\| {stated}\b", page), name
