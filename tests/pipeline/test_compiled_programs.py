"""C, C++ and their helpers, from the caller's files to the result."""

from dataclasses import replace

import pytest

from falsework import check, fix
from falsework.core.attempt import Suggestions
from falsework.core.task import Case, Program, Spec, Task
from falsework.intake.program_task import PROGRAM
from falsework.workspace.file.collect_inputs import gather_inputs
from tests.support.toolchains import needs, shared_toolchains  # noqa: F401

pytestmark = pytest.mark.usefixtures("shared_toolchains")

LARGEST = """\
int largest(int items[], int count) {
    int best = items[0];
    for (int new = 1; new < count; new++)
        if (items[new] > best) best = items[new];
    return best;
}
"""
TESTS = "assert largest([3, 1], 2) == 3\nassert largest([1, 5, 2], 3) == 5\n"


@needs("c")
def test_a_c_function_is_compared_on_arrays_with_their_own_lengths():
    wrong = LARGEST.replace("< count", "< count - 1")
    reference = LARGEST.replace("> best", ">= best")
    result = fix(
        wrong, language="c", tests=TESTS, reference=reference, candidates=[LARGEST], model="none"
    )
    assert (result.status, result.code) == ("fixed", LARGEST)
    items, count = result.counterexample.args
    assert (count, items[-1]) == (len(items), max(items))


@needs("c")
@pytest.mark.parametrize(("header", "status"), [("graphics.h", "error"), ("studio.h", "bug-found")])
def test_a_missing_header_is_an_error_and_a_misspelt_one_a_bug(header, status):
    result = check(f"#include <{header}>\n{LARGEST}", language="c", tests=TESTS, model="none")
    assert result.status == status
    assert header in (result.error or result.counterexample.error)


def test_validators_screen_every_source_of_inputs(sandbox):
    is_even = "import sys\ntext = sys.stdin.read()\nn = int(text)\n"
    is_even += "sys.exit(42 if n % 2 == 0 and text == f'{n}\\n' else 43)"
    samples = (Case(("4\n",), "2\n"),)
    spec = Spec("Print half of n.\n\nInput\nOne integer n (1 <= n <= 30).", PROGRAM, samples)
    task = Task("print(int(input()) // 2)", spec, samples)

    def numbers(task):
        inputs = gather_inputs(task, [("4\n",)], Suggestions(), sandbox)
        drawn = [*inputs.usual, *inputs.large(), *inputs.around([7]), *inputs.smaller(("20\n",))]
        drawn += inputs.mutations(("8\n",), [], 10, 0)
        return inputs, {int(text) for (text,) in drawn}

    _, unscreened = numbers(task)
    inputs, screened = numbers(replace(task, input_validators=(Program(is_even),)))
    assert screened == {n for n in unscreened if n % 2 == 0} != unscreened
    assert screened
    assert [inputs.screen((text,)) for text in ("6 ", "7\n")] == [("6\n",), None]


@needs("c")
def test_a_header_that_the_reference_lacks_is_named():
    reference = f"#include <graphics.h>\n{LARGEST}"
    result = check(LARGEST, language="c", tests=TESTS, reference=reference, model="none")
    assert (result.status, "graphics.h" in result.error) == ("error", True)


@pytest.mark.parametrize("has_unused", [False, True])
def test_an_input_that_all_the_validators_accept_raises_no_doubt(sandbox, has_unused):
    samples = (Case(("4\n",), "2\n"),)
    task = Task("print(int(input()) // 2)", Spec("Print half of n.", PROGRAM, samples), samples)
    task = replace(task, input_validators=(Program("exit(42)"),), has_unused_validators=has_unused)
    inputs = gather_inputs(task, [("4\n",)], Suggestions(), sandbox)
    assert any(map(inputs.doubt, inputs.usual)) == has_unused
