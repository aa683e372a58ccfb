"""A label says only what was observed, and no proposal is hidden."""

import asyncio

import pytest

from falsework import check, fix
from falsework.core.attempt import Attempt
from falsework.intake.function_task import read_task
from falsework.pipeline.assess import Assessment
from falsework.pipeline.verdict import label
from falsework.workspace.file.workspace import FileWorkspace
from tests.support.scripted_model import ScriptedModel

FEE = '''def fee(total: int) -> int:
    """A tenth of the total.

    >>> fee(20)
    2
    """
    return total // 10
'''
TENTH = "def fee(total):\n    return divmod(total, 10)[0]\n"
# No constant or mutation leads to this one input.
HIDDEN = FEE.replace(
    "    return", "    if total * 7919 % 1000003 == 4242:\n        return 0\n    return"
)
SECRET = 4242 * pow(7919, -1, 1000003) % 1000003


def test_a_branch_on_a_constant_is_reached():
    wrong = FEE.replace("    return", "    if total == 86_400:\n        return 0\n    return")
    assert check(wrong, reference=TENTH, model="none").counterexample.args == (86_400,)


def test_a_capable_model_is_asked_for_the_input_that_the_hunt_misses():
    unaided = check(HIDDEN, reference=TENTH, model="none")
    assert (unaided.status, unaided.checked.unreached_lines) == ("no-bug-found", (8,))
    model = ScriptedModel(hunt=f'## Cases\n```json\n{{"args": [{SECRET}]}}\n```')
    assert check(HIDDEN, reference=TENTH, model=model).counterexample.args == (SECRET,)


def test_a_changed_line_that_no_input_reaches_is_no_cross_check():
    result = fix(FEE.replace("10", "5"), candidates=[HIDDEN], reference=TENTH, model="none")
    assert (result.status, result.evidence) == ("fixed", "tested")
    assert "no input reached the changed line 8" in result.summary


def test_agreement_on_one_answer_is_no_cross_check():
    code = "def is_key(text: str):\n    return False\n"
    reference = "import zlib\ndef is_key(text):\n    return zlib.crc32(text.encode()) == 7\n"
    result = check(code, tests="assert is_key('a') == False", reference=reference, model="none")
    assert (result.evidence, result.checked.distinct_answers) == ("tested", 1)


@pytest.mark.parametrize("from_model", [False, True])
def test_a_real_change_is_shown_though_nothing_convicts_the_original(from_model):
    given = {"model": "none", "candidates": [FEE]}
    if from_model:
        reply = f"## Cause\nOne total gets no fee.\n## Fix\n```python\n{FEE}```"
        given = {"model": ScriptedModel("I cannot.", A1=reply)}
    result = fix(HIDDEN, **given)
    assert (result.status, result.code, result.exit_code) == ("unverified", FEE, 1)
    assert "-        return 0" in result.diff and result.cause


def test_new_names_and_a_small_model_s_change_do_not_stand_against_the_original():
    renamed = FEE.replace("(total:", "(price:").replace("total //", "price //")
    assert fix(FEE, candidates=[renamed], model="none").status == "no-bug-found"
    assert fix(HIDDEN, model=ScriptedModel("No.", A1=FEE, local=True)).status == "no-bug-found"


def test_with_nothing_checked_the_status_is_unverified():
    result = check("def add(a, b):\n    return a - b\n", model="none")
    assert (result.status, result.evidence, result.exit_code) == ("unverified", None, 1)
    assert result.summary.startswith("Nothing was checked")


def test_an_input_unlike_every_example_convicts_only_with_a_doubt():
    code = "def first(xs):\n    return xs[0] if xs else 0\n"
    reference = "def first(xs):\n    return min(xs, default=0)\n"
    tests = "assert first([1, 4, 6, 9, 13, 17]) == 1\n"
    result = check(code, tests=tests, reference=reference, model="none")
    assert result.status == "bug-found" and "sorted" in result.doubts[0].text


@pytest.mark.parametrize(
    ("code", "candidate", "reference", "doubt"),
    [
        ("import random\ndef f(n):\n    return random.randint(0, 1000 * n)\n", "7", None, "random"),
        ("from datetime import date\ndef f(n):\n    return date.today().year\n", "7", None, "date"),
        ("def f(n):\n    return n * n\n", "n * n - 2", "def f(n):\n    return n**2\n", "agree"),
    ],
)
def test_bending_code_to_a_doubtful_example_is_no_fix(code, candidate, reference, doubt):
    bent = f"{code.rpartition('return')[0]}return {candidate}\n"
    options = {"candidates": [bent], "reference": reference, "quick_repairs": False}
    result = fix(code, tests="assert f(3) == 7\n", model="none", **options)
    assert (result.status, result.code) == ("unverified", bent)
    assert doubt in result.doubts[0].text


def test_a_random_pivot_or_an_unread_date_excuses_no_wrong_answer():
    code = (
        "import random, datetime\ndef f(xs, today=None):\n    if today is None:\n"
        "        today = datetime.date.today()\n    random.shuffle(xs)\n    return min(xs)\n"
    )
    assert check(code, tests="assert f([1, 5], 2) == 5\n", model="none").status == "bug-found"


def test_a_stated_time_limit_convicts_with_no_reference():
    spec = "Time limit: 0.1 seconds\n\nPrint twice n (1 <= n <= 1000000).\n\n"
    spec += "Sample Input\n3\n\nSample Output\n6\n"
    fast = "n = int(input())\nprint(2 * n)\n"
    slow = fast.replace("print", "while n * n == 1e12:\n    pass\nprint")
    result = fix(slow, spec, candidates=[fast], model="none")
    assert (result.status, result.counterexample.kind) == ("fixed", "too-slow")


def test_a_size_that_nothing_asks_for_convicts_nobody():
    loop = "def total(n: int):\n    return sum(k for k in range(n + 1))\n"
    formula = "def total(n):\n    return max(n, 0) * (n + 1) // 2\n"
    assert check(loop, reference=formula, model="none").status == "no-bug-found"


def test_a_run_that_is_cut_short_claims_nothing_of_the_tests_that_did_not_run():
    code = "import time\ndef f(x):\n    time.sleep(30)\n    return x\n"
    result = check(code, tests="assert f(1) == 1\n", model="none", timeout=0.5)
    assert (result.status, result.evidence, result.stopped) == ("unverified", None, "timeout")


def test_a_fault_in_the_file_s_own_calls_is_a_bug():
    result = check(f"{FEE}\nprint(fee(int('ten')))\n", model="none")
    assert (result.status, result.lines) == ("bug-found", (9,))


@pytest.mark.parametrize(
    ("constraints", "status"), [("\nConstraints:\n1 <= n <= 100000\n", "unverified"), ("", "fixed")]
)
def test_a_quick_repair_that_crashes_within_stated_constraints_is_not_called_fixed(
    sandbox, constraints, status
):
    task = read_task(
        FEE.replace("// 10", "// 5").replace("total", "n"), description=f"A tenth.\n{constraints}"
    )
    workspace = FileWorkspace(task, sandbox)
    patch = workspace.callee(task.focus).patch(
        task.code.replace("// 5", "// (n % 20 or 10 * (n == 20))")
    )
    attempt = Attempt(patch, "quick")
    verdict = asyncio.run(Assessment(task, attempt, workspace, fixing=True).complete())
    assert label(verdict).status == status


def test_inputs_that_get_the_same_answer_count_as_one_answer():
    sign = "def sign(n: int):\n    return (n > 0) - (n < 0)\n"
    assert check(sign, tests="assert sign(5) == 1", model="none").checked.distinct_answers == 3


def test_a_program_s_first_line_counts_as_run():
    statement = "Print twice n.\n\nSample Input 1\n4\nSample Output 1\n8\n"
    result = check("n = int(input())\nprint(2 * n)\n", statement, model="none")
    assert result.checked.inputs > 0
    assert result.checked.unreached_lines == ()


def test_tuples_that_are_read_from_the_end_vary_in_length_with_a_doubt():
    code = "def best(laps):\n    return max(laps, key=lambda lap: lap[1])\n"
    test = "assert best([(1, 5), (4, 2)]) == (1, 5)"
    result = check(code, tests=test, reference=code.replace("[1]", "[-1]"), model="none")
    assert result.status == "bug-found"
    assert "may lie outside" in result.doubts[0].text


def test_a_short_list_is_taken_as_sorted_where_its_longer_twin_is():
    merge = "import heapq\ndef join(a, b):\n    return list(heapq.merge(a, b))\n"
    test = "assert join([1, 4, 9], [2, 3]) == [1, 2, 3, 4, 9]"
    code = "def join(a, b):\n    return sorted(a + b)\n"
    result = check(code, tests=test, reference=merge, model="none")
    assert "is sorted, and here it is not" in result.doubts[0].text
