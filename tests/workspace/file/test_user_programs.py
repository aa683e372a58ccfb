import pytest

from falsework.core.task import Program
from falsework.errors import InputError
from falsework.events import Notice, listening
from falsework.intake.helper_programs import read_helper
from falsework.workspace.file.user_programs import InputValidators, check_answer
from tests.support.toolchains import needs, shared_toolchains  # noqa: F401

# Each takes the same words in any order. `read(n)` is the file that argument n names.
OPENING = "import os, sys\nread = lambda n: open(sys.argv[n]).read()\n"
OPENING += "same = lambda a, b: sorted(a.split()) == sorted(b.split())\n"
CHECKERS = {
    "testlib": "sys.exit(0 if same(read(2), read(3)) else 1)",
    "says its verdict": "print('OK' if same(read(2), read(3)) else 'WA')",
    "testlib's order with 42": "sys.exit(42 if same(read(2), read(3)) else 43)",
    "stdin and the third file with 42": "sys.exit(42 if same(input(), read(3)) else 43)",
    "needs no answer, with 42": "sys.exit(42 if same(read(2), read(1)) else 43)",
    "kattis": "sys.exit(42 if same(input(), read(2)) else 43)",
    "kattis that leaves at once": "os._exit(42 if same(input(), read(2)) else 43)",
    "kattis that needs no answer": "sys.exit(42 if same(input(), read(1)) else 43)",
    "kattis that wants its folder": (
        "assert os.path.isdir(sys.argv[3])\nsys.exit(42 if same(input(), read(2)) else 43)"
    ),
    "kattis that explains itself": (
        "if same(input(), read(2)): sys.exit(42)\n"
        "open(sys.argv[3] + 'judgemessage.txt', 'w').write('no')\nsys.exit(43)"
    ),
}


@pytest.mark.parametrize("body", CHECKERS.values(), ids=CHECKERS)
def test_a_checkers_convention_is_told_from_how_it_ends(sandbox, body):
    checker = Program(OPENING + body)
    verdicts = [check_answer(checker, ("1 2\n",), "1 2\n", x, sandbox) for x in ("2 1\n", "2 2\n")]
    assert verdicts == ["same", "different"]


def test_a_kattis_validator_gets_its_flags_and_an_answer_that_is_no_output(sandbox):
    body = "sys.exit(42 if input() == sys.argv[4] + read(2) else 43)"
    checker = Program(OPENING + body, arguments=("best=",))
    assert check_answer(checker, ("",), "5", "best=5", sandbox) == "same"


def test_a_testlib_checker_that_blames_the_judge_convicts_nobody(sandbox):
    checker = Program(OPENING + "sys.exit(3 * (read(2) > read(3)))  # registerTestlibCmd")
    assert check_answer(checker, ("",), "5", "6", sandbox) == "undecided"


def test_a_checker_that_accepts_nothing_is_an_error(sandbox):
    with pytest.raises(InputError, match="refuses even the expected"):
        check_answer(Program("exit(43)"), ("",), "5", "6", sandbox)


@needs("c")
@pytest.mark.usefixtures("shared_toolchains")
def test_a_checker_is_built_with_the_headers_beside_it_and_no_others(sandbox, tmp_path):
    folder = tmp_path / "validator"
    folder.mkdir()
    (tmp_path / "outside.h").write_text("#define SECRET 1\n")
    (folder / "codes.h").write_text("#pragma once\nenum { YES = 42, NO };\n")
    (folder / "judge.h").write_text('#include <stdio.h>\n#include "codes.h"\n')
    source = folder / "check.c"
    main = "int main() { return getchar() % 2 ? YES : NO; }\n"
    source.write_text(f'#include "judge.h"\n#include "codes.h"\n{main}')
    verdicts = [check_answer(read_helper(folder), ("",), "1", x, sandbox) for x in "34"]
    assert verdicts == ["same", "different"]

    source.write_text(f'#include "judge.h"\n{main}int broken = ;\n')
    with pytest.raises(InputError, match="at line 3"):
        check_answer(read_helper(source), ("",), "1", "3", sandbox)
    source.write_text(f'#include "../outside.h"\n{main}')
    with pytest.raises(InputError, match=r"needs the header \.\./outside\.h"):
        check_answer(read_helper(source), ("",), "1", "3", sandbox)


@pytest.mark.parametrize("samples", [[("3",)], []])
@pytest.mark.parametrize(("valid", "invalid"), [(42, 0), (42, 43), (0, 3)])
def test_input_validators_of_either_convention_screen_inputs(sandbox, samples, valid, invalid):
    code = f"import sys\nsys.exit({valid} if int(input()) < int(sys.argv[1]) else {invalid})"
    validators = InputValidators([Program(code, arguments=("5",))], samples, sandbox)
    assert [validators.accept((text,)) for text in ("4\n", "5\n", "x\n")] == [True, False, False]


def test_a_validator_that_refuses_a_sample_is_not_used_and_says_so(sandbox):
    heard = []
    with listening(heard.append):
        validators = InputValidators([Program("exit(43)")], [("1\n",)], sandbox)
        assert validators.accept(("2\n",))
    assert not validators.in_use
    assert ["refuses a sample" in each.text for each in heard if isinstance(each, Notice)] == [True]
