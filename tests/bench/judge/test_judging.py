import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from falsework.bench.judge import Judge, examiners
from falsework.errors import InputError
from falsework.intake.function_task import read_task
from falsework.storage import cache_folder
from tests.support.judging import PROBLEMS, SPREAD, solution, write_dataset


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return write_dataset(tmp_path_factory.mktemp("data"))


@pytest.fixture(scope="module")
def judge(data):
    with Judge("debugbench", "python", data) as opened:
        yield opened


@pytest.mark.parametrize(
    ("code", "verdict"),
    [
        (solution("nums.sort()\nprint(nums[0])\nreturn nums[-1] - nums[0]"), "accepted"),
        (solution("return max(0, *nums) - min(nums)"), "wrong-answer"),
        (solution("return float(max(nums) - min(nums))"), "wrong-answer"),
        (solution("return max(nums) - min(nums) + 0 * nums[1]"), "runtime-error"),
        (solution("exit(0)"), "runtime-error"),
        (SPREAD + "print(missing)\n", "runtime-error"),
        ("", "runtime-error"),
        (solution("return max(nums"), "compile-error"),
        (solution("break"), "compile-error"),
        (solution("return len([0] * 10**10)"), "memory-limit"),
    ],
)
def test_a_program_gets_the_verdict_that_leetcode_would_give(judge, code, verdict):
    judgement = judge.judge("spread", code)
    assert (judgement.verdict, judgement.passed) == (verdict, verdict == "accepted")
    assert judgement.suite


def test_the_first_failing_case_is_shown(judge):
    failure = judge.judge("spread", solution("return max(nums)")).failure
    assert (failure.test, failure.input, failure.expected) == (1, "[[4, 1, 9]]", "8")


def test_a_right_but_quadratic_program_runs_out_of_time_on_a_large_input(judge, monkeypatch):
    monkeypatch.setattr(examiners, "LARGE_GRACE", 0.4)
    judgement = judge.judge("spread", solution("return max(a - b for a in nums for b in nums)"))
    assert judgement.verdict == "time-limit"
    assert judgement.failure.test > 100


def test_any_of_many_right_answers_is_accepted(judge):
    last = solution("return len(nums) - 1 - nums[::-1].index(max(nums))")
    assert judge.judge("find-peak-element", last).passed
    assert judge.judge("find-peak-element", solution("return 1")).verdict == "wrong-answer"


def test_a_driver_builds_what_is_no_argument(judge):
    never = solution("return False", "hasCycle(self, head)")
    assert judge.judge("linked-list-cycle", PROBLEMS["linked-list-cycle"][3]).passed
    assert judge.judge("linked-list-cycle", never).verdict == "wrong-answer"


def test_a_failure_of_the_judge_is_not_the_programs(judge):
    judgement = judge.judge("broken", solution("return 1"))
    assert (judgement.verdict, judgement.passed) == ("judge-error", None)
    assert "fails its example 1" in judgement.error


def test_an_unknown_slug_is_bad_input(judge):
    with pytest.raises(InputError, match="no Python problem 'nothing'"):
        judge.judge("nothing", SPREAD)


def test_a_suite_is_built_once_and_again_if_damaged(data):
    def version(seed=0):
        with Judge("debugbench", "python", data, seed) as judge:
            return judge.judge("find-peak-element", "").suite

    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(version, (0, 0))
    (file,) = (cache_folder() / "suites").glob("*.suite")
    written = file.stat().st_mtime_ns
    assert first == second == version()
    assert file.stat().st_mtime_ns == written
    file.write_bytes(file.read_bytes()[:-9])
    assert version() == first != version(seed=1)


def test_a_changed_reading_of_the_constraints_builds_the_suite_again(data, monkeypatch):
    def longest_input():
        with Judge("debugbench", "python", data) as judge:
            return max(len(test.args[0]) for test in judge.examiner(slug).suite.small)

    def read_shorter(code, description, **more):
        return read_task(code, description=description.replace("<= 20", "<= 3"), **more)

    slug = "find-peak-element"
    assert longest_input() > 3
    monkeypatch.setattr("falsework.bench.judge.problems.read_task", read_shorter)
    assert longest_input() == 3


def test_a_dataset_with_test_scripts_is_judged_by_them(tmp_path):
    row = {
        "task_id": "Python/0",
        "docstring": "Double it.",
        "declaration": "def double(x):\n",
        "canonical_solution": "    return 2 * x\n",
        "buggy_solution": "    return x * x\n",
        "example_test": "",
        "test": "def check(double):\n    assert double(3) == 6\ncheck(double)\n",
        "entry_point": "double",
        "bug_type": "operator misuse",
    }
    (tmp_path / "python.jsonl").write_text(json.dumps(row))
    with Judge("humanevalfix", "python", tmp_path) as judge:
        assert judge.judge("Python/0", "def double(x): return x + x").passed
        assert judge.judge("Python/0", "def double(x): return x * x").verdict == "wrong-answer"
