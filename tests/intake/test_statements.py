"""Problem packages, Competitive Companion's JSON, and the rules that a statement's words set."""

import json

import pytest

from falsework.core.task import Answers
from falsework.errors import InputError
from falsework.intake.program_task import read_either
from falsework.intake.statements import read_statement
from falsework.workspace.answers import match_output

KATTIS = {
    "problem.yaml": "name: Halves\nlimits:\n  time_limit: 1.5\n",
    "statement/problem.de.tex": "Halbiere.",
    "statement/problem.en.tex": "\\problemname{Halves}\n% draft\nHalve $n \\le 10\\,000$.",
    "data/sample/1.in": "3\n",
    "data/sample/1.ans": "1.5\n",
    "data/secret/1.in": "4\n",
    "data/secret/1.ans": "2\n",
}
POLYGON = {
    "problem.xml": """<problem><judging><testset name="tests"><time-limit>2000</time-limit>
        <tests><test/><test/><test/></tests></testset></judging><assets>
        <checker name="std::rcmp4.cpp"><source path="files/check.py"/></checker>
        <validators><validator><source path="files/val.py"/></validator></validators>
        </assets></problem>""",
    "files/check.py": "# the checker\n",
    "files/val.py": "# the validator\n",
    "statement-sections/english/legend.tex": "Halve it.",
    "statement-sections/english/example.01": "3\r\n",
    "statement-sections/english/example.01.a": "1.5\r\n",
    "tests/01": "3\n",
    "tests/01.a": "1.5\n",
    "tests/02": "4\n",
    "tests/02.a": "2\n",
}


def task_of(description, code="print(int(input()) / 2)"):
    return read_either(code, language="python", name="a.py", description=description)


def package(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return read_statement(folder)


def cases(task):
    return [(case.args[0], case.expected) for case in task.tests]


def test_a_kattis_package_gives_its_statement_samples_and_limit_and_keeps_its_secrets(tmp_path):
    task = task_of(package(tmp_path, KATTIS))
    assert (task.spec.description, task.spec.time_limit) == ("Halves\n\nHalve n <= 10000.", 1.5)
    assert (cases(task), task.warnings) == ([("3\n", "1.5\n")], ())
    assert task.spec.answers == Answers(tolerance=0, any_case=True, exact_numbers=True)


@pytest.mark.parametrize(
    "files",
    [
        {"problem.yaml": "validator_flags: case_sensitive float_tolerance 1e-3"},
        {"data/test_group.yaml": "output_validator_args: [case_sensitive, float_tolerance, 0.001]"},
    ],
)
def test_the_default_validators_flags_are_obeyed(tmp_path, files):
    assert package(tmp_path, KATTIS | files).answers == Answers(tolerance=1e-3)


@pytest.mark.parametrize("place", ["output_validators/near/v.py", "output_validator/v.py"])
def test_validators_come_with_their_flags_and_one_that_cannot_be_run_is_named(tmp_path, place):
    files = {
        "problem.yaml": "validation: custom\nvalidator_flags: loose",
        place: "# output\n",
        "input_validators/v.py": "# input\n",
        "input_validators/v.ctd": "INT(1, 9)\n",
    }
    task = task_of(package(tmp_path, KATTIS | files))
    assert (task.answer_checker.code, task.answer_checker.arguments) == ("# output\n", ("loose",))
    assert [program.code for program in task.input_validators] == ["# input\n"]
    assert "v.ctd is not used" in task.warnings[0]


def test_a_polygon_package_gives_its_examples_then_its_tests_and_names_the_missing(tmp_path):
    task = task_of(package(tmp_path, POLYGON))
    assert (cases(task), len(task.spec.examples)) == ([("3\n", "1.5\n"), ("4\n", "2\n")], 1)
    assert (task.spec.time_limit, task.spec.answers.tolerance, task.answer_checker) == (
        2,
        1e-4,
        None,
    )
    assert task.input_validators[0].code == "# the validator\n"
    assert "2 of the package's 3 tests" in task.warnings[0]
    own = POLYGON["problem.xml"].replace("std::rcmp4.cpp", "")
    assert package(tmp_path, {"problem.xml": own}).answer_checker.code == "# the checker\n"


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"notes.txt": "x"}, "no problem package"),
        ({"problem.yaml": "a: [1\nb: 2"}, "line 2: not valid YAML"),
        ({"problem.yaml": "#" * 1_000_001}, "limit is 1 MB"),
        ({"problem.yaml": "type: multi-pass"}, "multi-pass"),
        ({"problem.yaml": "validation: custom interactive"}, "interactive"),
        ({"problem.xml": "<problem><assets><interactor/></assets></problem>"}, "interactive"),
        ({"problem.xml": "<problem>"}, "not valid XML"),
        ({"problem.xml": POLYGON["problem.xml"].replace("files/val", "../val")}, "outside"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_package_that_cannot_be_used_is_refused_with_the_cause(tmp_path, files, cause):
    with pytest.raises(InputError, match=cause):
        task_of(package(tmp_path, files))


def test_competitive_companions_json_gives_samples_and_a_limit():
    text = json.dumps({"timeLimit": 500, "tests": [{"input": "3\n", "output": "1.5\n"}]})
    task = task_of(read_statement(text))
    assert (cases(task), task.spec.time_limit) == ([("3\n", "1.5\n")], 0.5)
    assert read_statement(f"```json\n{text}\n```") == read_statement(text)
    with pytest.raises(InputError, match="not valid JSON"):
        read_statement(text[:-3])
    with pytest.raises(InputError, match="interactive"):
        task_of(read_statement('{"interactive": true, "tests": []}'))


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("Time Limit: 2 sec / Memory Limit: 1024 MiB", 2),
        ("time limit per test0.5 seconds", 0.5),
        ("<li><b>Time limit:</b> 1500 ms</li>", 1.5),
        ("There is a time limit of 9 minutes for the cake.", None),
    ],
)
def test_the_time_limit_is_read(text, limit):
    assert task_of(text).spec.time_limit == limit


@pytest.mark.parametrize(
    "text", ["Expected output:\nHi", "Example\nOutput:\nHi", "Sample Input 1\tSample Output 1\nHi"]
)
def test_a_program_may_take_no_input_and_a_function_that_nothing_calls_is_none(text):
    assert cases(task_of(text, "print('Ho')")) == [("", "Hi\n")]
    assert task_of(text, "def greet():\n    print('Hi')").spec.signature.kind == "function"


def test_a_program_that_prompts_its_user_is_no_interactive_task():
    assert task_of("Write an interactive program.\nInput\n3\nOutput\n1.5").tests
    with pytest.raises(InputError, match="interactive"):
        task_of("The judge answers each query. Flush your output.\nInput\n3\nOutput\n? 1")


@pytest.mark.parametrize(
    ("rule", "expected", "printed", "verdict"),
    [
        ("Print it rounded to 2 decimal places.", "2.50", "2.5", "different"),
        ("Print it with at least two decimals.", "2.50", "2.5", "same"),
        ("Print 2 decimals. An absolute error of 1e-2 is fine.", "2.50", "2.5", "same"),
        ("Print one integer.", "10", "10.0", "different"),
        ("Given an integer, print its half.", "10", "10.0", "same"),
        ("Draw it centred or right-aligned.", " #\n##", "# \n##", "different"),
        ("Draw it right-aligned.", " #\n##", " # \n##\n\n", "same"),
        ("Draw it.", " #\n##", "#\n##", "same"),
        ("Print each on its own line.", "1\n2", "1 2", "different"),
        ("Time limit: 1 s. Print each on its own line.", "1\n2", "1 2", "same"),
        ("Print a random digit.", "1", "2", "undecided"),
        ("A die outputs a random digit. Print it.", "1", "2", "different"),
    ],
)
def test_numbers_and_layout_count_where_the_statement_says_so(rule, expected, printed, verdict):
    task = task_of(f"{rule}\nSample Input\n1\nSample Output\n```\n{expected}\n```")
    assert match_output(task.tests[0].expected, printed, task.spec.answers) == verdict
