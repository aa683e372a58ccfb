"""Pasted statements, printing functions and notebooks, from the user's text to the result."""

import asyncio
import json

import pytest

from falsework import check, fix
from falsework.core.patch import ORIGINAL
from falsework.intake.program_task import read_either
from falsework.pipeline.samples import with_samples_settled
from falsework.workspace.file.workspace import FileWorkspace
from tests.support.notebooks import notebook_json
from tests.support.scripted_model import ScriptedModel

STACKED = "Output\nThe least, then the most.\nSample Input 1\tSample Output 1\n3\n4 9 2\n2\n9\n"
ENDS = "input()\nxs = sorted(map(int, input().split()))\nprint(xs[0])\nprint(xs[-1])\n"
UNLABELLED = "Die Spanne.\nBeispieleingabe\n3\n4 9 2\nBeispielausgabe\n2\n9\n"
COPY = "Sample Input\n```\n3\n4 9 2\n```\nSample Output\n```\n2\n{}\n```"


@pytest.fixture
def passes(sandbox):
    """Whether code passes all that is read as its tests, without the search that `check` adds."""

    async def run(code, statement=None):
        task = read_either(code, language="python", name="a.py", description=statement)
        task = await with_samples_settled(task, None, sandbox)
        return (await FileWorkspace(task, sandbox).test(ORIGINAL)).passes_all

    return lambda *given: asyncio.run(run(*given))


def test_a_sample_with_no_mark_between_input_and_output_is_divided_by_running_it(passes):
    assert passes(ENDS, STACKED)
    failure = check(ENDS.replace("-1", "1"), STACKED, model="none").counterexample
    assert (failure.args, failure.expected) == (("3\n4 9 2\n",), "2\n9\n")


def test_samples_that_may_be_one_or_several_confirm_a_program_and_convict_none(passes):
    statement = "Output\nOne number.\nExamples\nInput Output\n1\n2\n\n5\n10\n"
    assert passes("print(2 * int(input()))", statement)
    assert check("print(3 * int(input()))", statement, model="none").status == "error"


def test_a_sample_that_cannot_be_read_convicts_nobody():
    result = check("print(input())\n", UNLABELLED, model="none")
    assert (result.status, result.exit_code) == ("error", 2)
    assert "Could not use sample 1" in result.error


@pytest.mark.parametrize(("copied", "is_used"), [("9", True), ("8", False)])
def test_a_models_copy_of_a_sample_counts_only_if_it_is_word_for_word(copied, is_used):
    model = ScriptedModel(lambda request: COPY.format(copied) * (request.step == "samples"))
    result = check(ENDS.replace("-1", "1"), UNLABELLED, model=model)
    assert (result.status == "bug-found") == is_used
    assert any("Could not use sample 1" in warning for warning in result.warnings) != is_used


def test_a_program_may_print_the_lines_that_might_have_been_a_remark(passes):
    statement = "Sample Input\n1\nSample Output\n1\nSee you soon\n"
    code = "print(input())\nprint(bytes.fromhex('{}').decode())\n"
    assert passes(code.format(b"See you soon".hex()), statement)
    assert check(code.format(b"See".hex()), statement, model="none").status == "bug-found"


def test_a_function_that_is_described_as_printing_is_judged_by_what_it_prints(passes):
    spec = "Print a greeting.\n\nInput: name = 'Ann'\nOutput: Hello, Ann!\n"
    code = "def greet(name):\n    print('Hello, ' + name + '!')\n"
    assert passes(code, spec)
    assert check(code.replace("!", "?"), spec, model="none").counterexample.actual == "Hello, Ann?"


def test_an_answer_in_a_comment_is_read_as_print_shows_it(passes):
    code = "def bits(n):\n    return bin(n)[2:]\n\nprint(bits(5))  # 101\n"
    assert passes(code)


def test_the_first_failing_exercise_of_a_notebook_is_mended_and_the_next_is_named(tmp_path):
    cells = [
        *("md:Negate.", "def minus(x):\n    return -x", "n = 2\nassert minus(n) == -2"),
        *("md:Double.", "def twice(x):\n    return x", "assert twice(n) == 4"),
        *("def thrice(x):\n    raise NotImplementedError", "assert thrice(1) == 3"),
        "assert unwritten(1) == 1",
    ]
    (tmp_path / "a.ipynb").write_text(notebook_json(cells, indent=1))
    mended = "def twice(x):\n    return 2 * x\n"
    result = fix(tmp_path / "a.ipynb", candidates=[mended], model="none", quick_repairs=False)
    assert (result.status, result.counterexample.source) == ("fixed", "cell 3, line 2")
    cells[4] = mended.strip()
    assert json.loads(result.code) == json.loads(notebook_json(cells))
    assert "tests in cell 9" in result.warnings[0]
    assert "thrice fail too" in result.warnings[1]
    assert "is cell 5, line 2" in result.warnings[-1]
