"""What a file's comments, or a question about it, say that it should do."""

import pytest

from falsework.intake.program_task import read_either

TWICE = "def twice(x):\n    return x\n"
STATEMENT = ["Double n.", "", "Sample Input", "2", "Sample Output", "4"]


def task_of(code, language="python", description=None):
    return read_either(code, language=language, name="a", description=description)


def cases(task):
    return [(case.args, case.expected) for case in task.tests]


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("python", "#!/bin/python\n# " + "\n# ".join(STATEMENT) + "\nprint(input())"),
        ("python", 'import sys\n"""\n' + "\n".join(STATEMENT) + '\n"""\nprint(input())'),
        ("cpp", "/**\n * " + "\n * ".join(STATEMENT) + "\n */\nint main() { cin >> n; }"),
        ("cpp", "int main() { cin >> n; }\n// " + "\n// ".join(STATEMENT)),
    ],
)
def test_a_statement_in_a_comment_is_the_description(language, code):
    task = task_of(code, language)
    assert (cases(task), task.spec.description) == ([(("2\n",), "4\n")], "\n".join(STATEMENT))


@pytest.mark.parametrize(
    "header",
    [
        "# Copyright Ann. Given a copy, keep this notice.\n",
        "# Given a number:\n# def twice(x):\n#     if x:\n#         return x + x\n",
    ],
)
def test_a_licence_or_an_earlier_attempt_is_no_description(header):
    assert task_of(header + TWICE).spec.description == ""


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("print(twice([1]))  # Should be [1, 1]", [1, 1]),
        ("print(twice([1]))  # [1, 1]", [1, 1]),
        ("twice([1])  # => [1, 1]", [1, 1]),
        ("print(twice([1]))  # prints [1], but should print [1, 1]", [1, 1]),
        ("print(twice([1]))\n# Expected output: [1, 1]", [1, 1]),
        ("xs = [1]\nprint(twice(xs))  # expected: Eleven", "Eleven"),
        ("print(twice([1]))  # prints [1], why?", None),
        ("print(twice([1]))  # 1 item", None),
        ("xs = [0]\nxs[0] += 1\nprint(twice(xs))  # [1, 1]", None),
        ("print(twice([1]))  # 1\nprint(twice([2]))  # 2", None),
        ("print(twice([1]) * 2)  # [1, 1]", None),
    ],
)
def test_an_answer_beside_a_call_is_a_test_only_if_it_is_promised(lines, expected):
    assert cases(task_of(TWICE + lines)) == ([(([1],), expected)] if expected else [])


def test_an_answer_beside_a_call_is_read_in_cpp():
    code = "int twice(int x) { return x; }\nint main() {\n  cout << twice(2) << endl;  // 4\n}"
    assert cases(task_of(code, "cpp")) == [((2,), 4)]


@pytest.mark.parametrize(
    "question",
    [
        "I ran\n\n    print(twice([1]))\n\nActual:\n\n    [1]\n\nDesired output:\n\n    [1, 1]",
        "With `twice([1])` I expected [1, 1] but got [1].",
        "Why does this print one item? It should print [1, 1].",
    ],
)
def test_a_questions_call_and_what_it_expects_are_a_test(question):
    task = task_of(TWICE + "print(twice([1]))", description=question)
    assert cases(task) == [(([1],), [1, 1])]


def test_an_expectation_that_two_calls_could_have_is_named_and_not_used():
    task = task_of(TWICE, description="I tried twice(1) and twice(2).\nExpected: 4")
    assert (task.tests, len(task.warnings)) == ((), 1)
