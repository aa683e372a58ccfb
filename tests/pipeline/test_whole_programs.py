import pytest

from falsework import check, fix
from falsework.core.signature import Signature
from falsework.core.task import Spec, Task
from falsework.pipeline.next_sample import save_sample
from tests.support.puzzles import block
from tests.support.scripted_model import ScriptedModel

SPEC = """\
Print the largest of some numbers.

Input
The first line contains n. The second line contains n integers.

Output
Print one integer on a single line.

Sample Input 1
3
4 9 2

Sample Output 1
9
"""
RIGHT = "input()\nprint(max(map(int, input().split())))\n"
ZERO_BASED = (
    "input()\nbest = 0\nfor n in input().split():\n    best = max(best, int(n))\nprint(best)\n"
)
GENERATOR = """\
import random
n = random.randint(1, 6)
print(n)
print(*(random.randint(-9, 9) for _ in range(n)))
"""
DIVISOR_CHECKER = """\
import sys
number, answer = (int(open(name).read()) for name in sys.argv[1:3])
sys.exit({accept} if 1 < answer and number % answer == 0 else 43)
"""


def pairs(folder, **texts):
    for name, text in texts.items():
        (folder / name.replace("_", ".")).write_text(text)
    return folder


def test_samples_come_from_the_description():
    result = fix(RIGHT.replace("max", "min"), SPEC, model="none", candidates=[RIGHT])
    assert (result.status, result.evidence, result.code) == ("fixed", "tested", RIGHT)
    assert result.counterexample.args == ("3\n4 9 2\n",)


def test_a_stress_test_needs_no_description_and_ends_on_a_small_input():
    result = check(ZERO_BASED, reference=RIGHT, generator=GENERATOR, model="none")
    assert result.status == "bug-found"
    assert result.counterexample.args[0].startswith("1\n-")


def test_a_generator_gets_its_seed_as_an_argument():
    counting = "import sys\nprint(1)\nprint(100 - int(sys.argv[1]))\n"
    result = check(ZERO_BASED, reference=RIGHT, generator=counting, model="none")
    assert result.counterexample.args == ("1\n-1\n",)


def test_a_generator_that_fails_is_named():
    result = check(RIGHT, reference=ZERO_BASED, generator="1 / 0\n", model="none")
    assert (result.status, result.exit_code) == ("error", 2)
    assert "generator failed" in result.error
    assert "ZeroDivisionError" in result.error


def test_a_folder_of_pairs_is_compared_by_tokens_with_a_tolerance(tmp_path):
    folder = pairs(tmp_path, a_in="1 3\n", a_out="0.3333333\r\n", b_in="1 2", b_ans=" 0.5")
    code = "a, b = map(int, input().split())\nprint(a / b)\n"
    assert check(code, tests=folder, model="none").evidence == "tested"
    assert check(code.replace("/", "//"), tests=folder, model="none").status == "bug-found"


def test_an_input_without_its_answer_is_refused(tmp_path):
    assert "a.out" in check(RIGHT, tests=pairs(tmp_path, a_in="1\n"), model="none").error


@pytest.mark.parametrize("accept", [0, 42])
def test_the_users_checker_decides_between_answers(tmp_path, accept):
    options = {
        "tests": pairs(tmp_path, a_in="12\n", a_out="2\n"),
        "checker": DIVISOR_CHECKER.format(accept=accept),
        "model": "none",
    }
    assert check("print(int(input()) // 2)\n", **options).evidence == "tested"
    assert check("print(int(input()) - 2)\n", **options).status == "bug-found"


def test_a_broken_checker_is_not_the_programs_fault(tmp_path):
    folder = pairs(tmp_path, a_in="12\n", a_out="2\n")
    result = check("print(input())\n", tests=folder, checker="oops\n", model="none")
    assert result.status == "error"
    assert "checker" in result.error


def test_a_function_with_a_demo_that_reads_input_is_still_a_function():
    code = "def double(n):\n    return 2 * n\n\nprint(double(int(input('n? '))))\n"
    assert check(code, "Double it.\n\nInput: n = 4\nOutput: 8\n", model="none").evidence == "tested"


def test_a_model_s_brute_force_and_generator_find_an_input_that_is_saved_as_a_sample(tmp_path):
    statement = (
        "Print how many words are palindromes.\n\nSample Input\naa b cd\n\nSample Output\n2\n"
    )
    wrong = "print(sum(w[0] == w[-1] for w in input().split()))\n"
    generator = "def generate(seed):\n    return ['abca aba ' * (1 + seed) + '\\n']\n"
    references = [
        "print(sum(w == w[::-1] for w in input().split()))\n",
        "print(len([w for w in input().split() if list(w) == list(reversed(w))]))\n",
    ]
    replies = [f"## Reference\n{block(r)}\n## Generator\n{block(generator)}" for r in references]
    failure = check(wrong, statement, model=ScriptedModel(S2=replies)).counterexample

    task = Task(wrong, Spec(signature=Signature("main", "program")))
    save_sample(tmp_path / "2.in", task, failure)
    assert check(wrong, tests=tmp_path, model="none").status == "bug-found"
    assert check(references[0], tests=tmp_path, model="none").evidence == "tested"
