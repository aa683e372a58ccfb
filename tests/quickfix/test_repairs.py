import asyncio
from dataclasses import replace
from types import SimpleNamespace

import pytest

from falsework.core.signature import Signature
from falsework.core.task import Case, Program, Spec, Task
from falsework.intake.function_task import read_task
from falsework.quickfix import Repairs, repair, trials
from falsework.workspace.file.workspace import FileWorkspace

TOTAL = """\
def total(xs):
    result = 0  # so far
    for i in range(len(xs)):
        result += xs[i] * 2
    return result
"""
TOTAL_TESTS = "assert total([1, 2, 30]) == 66\nassert total([-7, 50]) == 86\n"


def code_of(fix):
    return fix.patch.files[0][1]


@pytest.fixture
def repaired(sandbox):
    def run(code, tests=None, description=None, reference=None):
        task = read_task(code, tests=tests, description=description)
        task = replace(task, reference=reference and Program(reference))
        return asyncio.run(repair(task, FileWorkspace(task, sandbox)))

    return run


def test_a_missing_colon_is_no_guess(repaired):
    (fix,) = repaired(TOTAL.replace("xs)):", "xs))"), TOTAL_TESTS).fixes
    assert (code_of(fix), fix.cause, fix.guessed) == (TOTAL, "Line 3 lacked a colon.", False)


def test_syntax_name_and_logic_edits_chain(repaired):
    code = TOTAL.replace("len(xs)):", "len(xs) + 1)").replace("return result", "return reslt")
    fix = repaired(code, TOTAL_TESTS).fixes[0]
    assert (code_of(fix), fix.guessed) == (TOTAL, True)


def test_without_tests_only_syntax_is_repaired(repaired):
    wrong = TOTAL.replace("* 2", "* 3")
    assert [code_of(fix) for fix in repaired(wrong.replace("xs):", "xs)", 1)).fixes] == [wrong]
    assert repaired(wrong) == Repairs()


def test_right_code_is_left_alone(repaired):
    assert repaired(TOTAL, TOTAL_TESTS) == Repairs()


def test_a_partial_repair_holds_no_guess_at_logic(repaired):
    repairs = repaired(
        "def f(rank)\n    return rnak\n", "assert f(1) == 'one'\nassert f(2) == 'two'\n"
    )
    assert not repairs.fixes
    assert code_of(repairs.partial) == "def f(rank):\n    return rank\n"


def test_an_endless_loop_is_mended(repaired, monkeypatch):
    monkeypatch.setattr("falsework.workspace.file.callee.TEST_CPU", 0.2)
    code = (
        "def digits(n):\n    count = 0\n    while n > 0:\n        count += 1\n{}    return count\n"
    )
    tests = "assert digits(12345) == 5\nassert digits(70) == 2\nassert digits(10**8) == 9\n"
    assert code_of(repaired(code.format(""), tests).fixes[0]) == code.format("        n //= 10\n")


def test_rival_fixes_come_with_the_input_that_would_decide(repaired):
    code = "def sign(a: int, b: int):\n    return 'first' if a > b else 'second'\n"
    repairs = repaired(code, "assert sign(1, 5) == 'first'\nassert sign(6, 2) == 'second'\n")
    assert repairs.undecided.args[0] == repairs.undecided.args[1]
    assert set(repairs.undecided.answers) == {"first", "second"}


def test_a_reference_decides_between_rivals(repaired):
    code = "def sign(a: int, b: int):\n    return 'first' if a > b else 'second'\n"
    swapped = "def sign(a: int, b: int):\n    return 'second' if a > b else 'first'\n"
    reference = "def sign(a, b):\n    return ['second', 'first'][min(a, b) == a]\n"
    repairs = repaired(code, "assert sign(1, 5) == 'first'\n", reference=reference)
    assert code_of(repairs.fixes[0]) in (code.replace(">", "<="), swapped)
    assert repairs.undecided is None


def test_a_reference_finds_a_bug_that_the_tests_miss(repaired):
    code = TOTAL.replace("range(len", "range(1, len")
    reference = "def total(xs):\n    return 2 * sum(xs)\n"
    fix = repaired(code, "assert total([0, 4, 9]) == 26\n", reference=reference).fixes[0]
    assert code_of(fix) in (TOTAL, code.replace("1, len", "0, len"))


def test_a_guess_that_ignores_a_parameter_is_not_offered(repaired):
    code = "def f(a, b):\n    return a + b\n"
    assert not repaired(code, "assert f(37, 1000) == 37\n").fixes


def test_a_test_that_must_be_executed_guides_the_search_too(repaired):
    tests = "def test_total():\n    for n in (3, 8):\n        assert total([n] * n) == 2 * n * n\n"
    assert code_of(repaired(TOTAL.replace("+=", "-="), tests).fixes[0]) == TOTAL


def test_a_program_that_reads_its_input_is_repaired(sandbox, monkeypatch):
    monkeypatch.setattr(trials, "_LEAST_CPU", 0.05)  # a busy machine must time out no variant
    code = "n = input()\nprint('Even' if n % 2 == 0 else 'odd')\n"
    cases = (Case(("4\n",), "Even\n"), Case(("7\n",), "Odd\n"), Case(("10\n",), "Even\n"))
    task = Task(code, Spec(signature=Signature("main", "program")), cases)
    fix = asyncio.run(repair(task, FileWorkspace(task, sandbox))).fixes[0]
    assert code_of(fix) == code.replace("input()", "int(input())").replace("odd", "Odd")


def test_where_many_answers_are_right_a_guess_must_give_the_examples_own(repaired):
    description = (
        "Return any two numbers that add up to n. If there are multiple answers, return any.\n\n"
        "Input: n = 50\nOutput: [17, 33]\n\nInput: n = 90\nOutput: [41, 49]\n"
    )
    code = "def halves(n):\n    return [n // 2, n - rest]\n"
    assert not repaired(code, description=description).fixes


def test_infinity_where_a_whole_number_belongs_is_a_failure(repaired):
    description = (
        "Return the lowest even number, or -1.\n\nInput: xs = [8, 3, 6]\nOutput: 6\n\n"
        "Input: xs = [20, 14]\nOutput: 14\n\nConstraints:\n1 <= xs.length <= 9\n1 <= xs[i] <= 50\n"
    )
    code = (
        "def lowest(xs: list[int]) -> int:\n"
        "    best = min([x for x in xs if x % 2 == 0] + [float('inf')])\n"
        "    return best if best != 'inf' else -1\n"
    )
    fix = repaired(code.replace("int:", "int"), description=description).fixes[0]
    assert code_of(fix) == code.replace("!= 'inf'", '!= float("inf")')


@pytest.mark.parametrize(("load", "goes_on"), [(0.0, False), (1000.0, True)])
def test_only_a_busy_machine_may_search_beyond_the_budget_by_the_clock(monkeypatch, load, goes_on):
    now = [0.0]
    monkeypatch.setattr(trials, "_BUSY", 1.5)
    monkeypatch.setattr(trials, "time", SimpleNamespace(monotonic=lambda: now[0]))
    monkeypatch.setattr("os.getloadavg", lambda: (load, load, load))
    budget = trials.Trials(Task(TOTAL), SimpleNamespace(prefilter=lambda: None), 2.0)
    now[0] = 2.0
    assert (budget.left > 0) == goes_on


def test_weak_tests_do_not_support_a_guess_among_many_slips(repaired):
    right = "def over(a, b, c):\n    if a + b > c:\n        return True\n"
    right += "    else:\n        return False\n"
    tests = "assert over(2, 3, 4) == True\nassert over(2, 2, 4) == False\n"
    wrong = right.replace("a + b", "a - b")
    assert code_of(repaired(wrong, tests).fixes[0]) == right
    garbled = wrong.replace(":", "").replace("def", "function").replace("return", "retrun")
    assert not repaired(garbled + "".join(f"int v{n} = 0\n" for n in range(30)), tests).fixes


EVEN = """Return the positions of two even numbers. If there are several answers, return any.

Example 1:
Input: xs = [1, 4, 7, 8, 10]
Output: [1, 3]

Example 2:
Input: xs = [3, 5, 9, 2, 6]
Output: [3, 4]
"""


def test_where_many_answers_are_right_the_examples_own_are_sought(repaired):
    right = "def pick(xs):\n    return [i for i, x in enumerate(xs) if x % 2 == 0][:2]\n"
    broken = right.replace("== 0", "!= 0").replace("(xs):", "(xs)")
    assert code_of(repaired(broken, description=EVEN).fixes[0]) == right


def test_another_right_answer_is_kept_when_no_edit_gives_the_examples_own(repaired):
    right = "def pick(xs):\n    return sorted(range(len(xs)), key=lambda i: (xs[i] % 2, -i))[:2]\n"
    description = EVEN.replace("[1, 3]", "[4, 1]")
    assert (
        code_of(repaired(right.replace("(xs):", "(xs)"), description=description).fixes[0]) == right
    )
