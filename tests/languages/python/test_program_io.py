import pytest

from falsework.core.signature import Signature
from falsework.languages.program_io import input_files

PROGRAM = Signature("main", kind="program")


@pytest.mark.parametrize(
    ("code", "answer", "printed"),
    [
        ("n = input('Größe: ')\nprint(n, input('n: '))", "4 5\n", "Größe: n: 4 5\n"),
        ("print('Age?')\nn = input()\nprint('Age:')\nprint(n)", "Age:\n4\n", "Age?\nAge:\n4\n"),
        ("print('Case:')\nfor _ in 'ab': print(input(), end=' ')", "Case:\n4 5 ", ""),
    ],
)  # fmt: skip
def test_prompts_are_no_part_of_the_answer(once, code, answer, printed):
    outcome = once(code, "4\n5\n", entry=PROGRAM)
    assert (outcome.value, outcome.printed) == (answer, printed)


@pytest.mark.parametrize(
    "code",
    [
        "import sys\nsys.stdin = open('a.in')\nsys.stdout = open('a.out', 'w')\nprint(input())",
        "print('debug')\nopen('output.txt', 'w').write(open('input.txt').read())",
        "T = 'cow'\nout = open(f'{T}.out', 'w')\nout.write(open(T + '.in').read())",
        "import os\nprint(input(), file=open(os.environ['OUTPUT_PATH'], 'w'))\nprint('debug')",
        "open('result.csv', 'w').write(open('numbers.txt').read())",
    ],
)
def test_a_program_may_read_and_answer_in_named_files(once, code):
    outcome = once(code, "42\n", entry=PROGRAM, effects=True)
    assert (outcome.value, outcome.files) == ("42\n", ())


def test_other_files_are_effects(once):
    outcome = once("print(1)\nprint(2, file=open('log', 'w'))", "", entry=PROGRAM, effects=True)
    assert (outcome.value, outcome.files) == ("1\n", (("log", "2\n"),))


@pytest.mark.parametrize(
    ("code", "names"),
    [
        ('freopen("INPUT.TXT", "r", stdin); freopen("OUTPUT.TXT", "w", stdout);', ("INPUT.TXT",)),
        ('freopen((s + ".in").c_str(), "r", stdin); setIO("milk");', ("milk.in",)),
        ("words = open('words.txt').read(); n = input()", ()),
        ("open('../secret.in'); open('/etc/a.in')", ()),
    ],
)
def test_input_files_are_told_from_the_source(code, names):
    assert input_files(code) == names
