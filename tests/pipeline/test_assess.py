import pytest

from falsework import check, fix
from tests.support.puzzles import (
    STREAK,
    STREAK_BUGGY,
    STREAK_FIXED,
    STREAK_NEARLY,
    STREAK_REFERENCE,
    STREAK_SECOND_REFERENCE,
    STREAK_WRONG_REFERENCE,
)
from tests.support.scripted_model import ScriptedModel


def test_a_file_that_only_fails_to_parse_needs_no_description():
    result = fix("def double(n)\n    return 2 * n\n", model="none")
    assert (result.status, result.evidence) == ("fixed", "compiles")
    assert result.code == "def double(n):\n    return 2 * n\n"


def test_a_proposal_that_nothing_can_test_is_unverified():
    proposal = "def double(n):\n    return 2 * n\n"
    result = fix("def double(n):\n    return 3 * n\n", model="none", candidates=[proposal])
    assert (result.status, result.evidence, result.exit_code) == ("unverified", None, 1)
    assert result.code == proposal


@pytest.mark.parametrize(
    "body",
    [
        'print("passed")',
        "raise SystemExit(0)",
        'return type("Yes", (), {"__eq__": lambda *_: True})()',
    ],
)
def test_a_candidate_cannot_talk_its_way_to_a_pass(body):
    cheat = f"def longest_streak(temps):\n    {body}\n"
    result = fix(STREAK_BUGGY, STREAK, model=ScriptedModel(cheat), strategy="base")
    assert result.status == "not-fixed"


def test_a_candidate_that_special_cases_the_examples_is_not_cross_checked():
    guard = (
        "    if temps[0] in (3, 5):\n        return 3\n    if len(temps) == 6:\n        return 4\n"
    )
    cheat = STREAK_BUGGY.replace("    best = c", f"{guard}    best = c")
    result = fix(STREAK_BUGGY, STREAK, model="none", candidates=[cheat], reference=STREAK_REFERENCE)
    assert result.evidence == "tested"
    assert result.doubts[0].counterexample.program == "result"


def test_agreement_on_too_few_inputs_is_not_a_cross_check():
    guard = "    assert (len(temps), sum(temps)) in ((5, 20), (6, 13), (1, 7), (10, 27), (1, 1))\n"
    shy = STREAK_REFERENCE.replace("    spans", f"{guard}    spans", 1)
    result = check(STREAK_FIXED, STREAK, model="none", reference=shy)
    assert (result.status, result.evidence) == ("no-bug-found", "tested")
    assert "too few" in result.summary


def test_agreement_on_the_whole_of_a_small_domain_is_a_cross_check():
    spec = "Return n squared.\n\nInput: n = 2\nOutput: 4\n\nConstraints:\n1 <= n <= 5\n"
    reference = "def square(n):\n    return sum(range(1, 2 * n, 2))\n"
    result = check("def square(n):\n    return n * n\n", spec, model="none", reference=reference)
    assert result.evidence == "cross-checked"
    assert "every valid input" in result.summary


def test_check_believes_the_users_reference_and_shrinks_the_input():
    result = check(STREAK_NEARLY, STREAK, model="none", reference=STREAK_REFERENCE)
    assert (result.status, result.code, result.exit_code) == ("bug-found", None, 1)
    assert len(result.counterexample.args[0]) == 2
    assert (result.counterexample.expected, result.counterexample.actual) == (1, 2)


def test_check_needs_a_second_program_to_side_with_a_models_reference():
    twice = ScriptedModel(S2=[STREAK_REFERENCE, STREAK_SECOND_REFERENCE])
    assert check(STREAK_NEARLY, STREAK, model=twice).status == "bug-found"
    alone = ScriptedModel(S2=STREAK_WRONG_REFERENCE, A1=STREAK_FIXED)
    doubted = check(STREAK_FIXED, STREAK, model=alone)
    assert (doubted.status, doubted.counterexample) == ("no-bug-found", None)
    assert doubted.doubts[0].counterexample


def test_check_asks_no_model_when_a_test_already_fails():
    model = ScriptedModel()
    assert check(STREAK_BUGGY, STREAK, model=model).status == "bug-found"
    assert model.requests == []


def test_a_crash_convicts_only_where_the_input_is_surely_valid():
    code = "def gap(nums):\n    return nums[1] - nums[0] if nums[0] else 0\n"
    spec = "Return the first gap.\n\nInput: nums = [1, 4]\nOutput: 3\n\nConstraints:\n"
    spec += "1 <= nums.length <= 9\n1 <= nums[i] <= 9\n"
    assert check(code, spec, model="none").counterexample.error.startswith("IndexError")
    unsure = check(code, spec + "The list has a shape that pleases the judges.\n", model="none")
    assert unsure.status == "no-bug-found"
    assert "pleases the judges" in unsure.doubts[0].text


def test_a_function_far_slower_than_the_reference_is_reported_as_such():
    spec = (
        "Return the nth Fibonacci number.\n\nInput: n = 6\nOutput: 8\n\nConstraints:\n0 <= n <= 80"
    )
    slow = "def fib(n):\n    return n if n < 2 else fib(n - 1) + fib(n - 2)\n"
    fast = "def fib(n, a=0, b=1):\n    return fib(n - 1, b, a + b) if n else a\n"
    found = check(slow, spec, model="none", reference=fast).counterexample
    assert found.kind == "too-slow"
    assert "far slower than the reference" in found.describe()


def test_another_valid_answer_is_no_counterexample():
    spec = (
        "Return the index of a largest item. If there are multiple answers, return any of them.\n\n"
        "Input: nums = [1, 5, 5]\nOutput: 1\n\nInput: nums = [9, 5]\nOutput: 0\n"
    )
    last = "def top(nums):\n    return max((n, i) for i, n in enumerate(nums))[1]\n"
    first = "def top(nums):\n    return nums.index(max(nums))\n"
    result = check(last, spec, model="none", reference=first)
    assert (result.status, result.evidence, result.counterexample) == ("no-bug-found", None, None)


def test_a_skipped_test_is_no_evidence():
    tests = "import pytest\n\ndef test_it():\n    pytest.skip('later')\n    assert one() == 1\n"
    result = check("def one():\n    return 2\n", tests=tests, model="none")
    assert (result.status, result.evidence) == ("unverified", None)


@pytest.mark.parametrize("header", ["df longest_streaktemps:", "def longest_streak(extra, temps):"])
@pytest.mark.parametrize("strategy", ["sr-exec", "sr"])
def test_the_examples_still_count_when_the_bug_is_in_the_signature(header, strategy):
    broken = header + STREAK_FIXED[STREAK_FIXED.index("\n") :]
    options = {"model": ScriptedModel(STREAK_FIXED), "strategy": strategy}
    result = fix(broken, STREAK, reference=STREAK_REFERENCE, **options)
    assert (result.status, result.evidence) == ("fixed", "cross-checked")


def test_compiling_is_no_fix_while_the_examples_have_nothing_to_call():
    headless = "class Solution:\n    return 1\n"
    result = fix(headless, STREAK, model="none", candidates=["class Solution:\n    answer = 1\n"])
    assert (result.status, result.evidence, result.exit_code) == ("unverified", None, 1)
    assert "no function that your examples could call" in result.summary
