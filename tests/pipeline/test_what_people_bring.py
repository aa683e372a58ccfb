"""Awkward replies, files and programs, each taken through the API or the command."""

import json
import math
import os
import runpy
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from falsework import check, fix
from tests.support.chat_server import ChatServer, Raw, Say
from tests.support.command import falsework
from tests.support.puzzles import STREAK, STREAK_BUGGY, STREAK_FIXED, block
from tests.support.scripted_model import ScriptedModel
from tests.support.toolchains import needs, shared_toolchains  # noqa: F401

DOUBLE = "def double(n):\n    return 2 * n\n"
SPEC = "Double it.\n\nInput: n = 4\nOutput: 8\n"


def replied(reply, code, spec=SPEC, **options):
    return fix(code, spec, model=ScriptedModel(reply), strategy="base", **options)


def verdict(code, spec=None, **options):
    result = check(code, spec, model="none", **options)
    return result.evidence or result.status


def test_the_bytes_of_a_reply_reach_the_result():
    body = r'''
    """Use it so:

    ```python
    double(1)
    ```
    """
    marks = "<think>", "</think>", "a\nb", "\\", r"\b", "é"
    return n * len(marks) // 3
'''
    reply = f"<think>{block(DOUBLE.replace('2', '5'))}</think>\n{block('def double(n):' + body)}"
    assert replied(reply, DOUBLE.replace("2", "3")).code == f"def double(n):{body}"


def test_a_one_letter_function_keeps_its_nested_helper_and_its_print():
    right = "def f(n):\n    def g(k):\n        return k + k\n    return g(n)\nprint(f(2))\n"
    assert replied(block(right), right.replace("+", "-")).code == right


@pytest.mark.parametrize("remark", ["", "# The other two are unchanged.\n"])
def test_functions_that_do_not_come_back_are_kept(remark):
    right = f"def one():\n    return 1\n\n{DOUBLE}\ndef two():\n    return 2\n"
    assert replied(block(DOUBLE + remark), right.replace("2 *", "3 *")).code == right


@pytest.mark.parametrize(
    "answer",
    [
        Say(block(STREAK_FIXED).removesuffix("```"), "length"),
        Raw(200, f"data: {json.dumps({'choices': [{'delta': {'content': STREAK_FIXED}}]})}\n\n"),
    ],
    ids=["length", "stream"],
)
def test_a_reply_that_does_not_end_is_never_written_though_it_parses(tmp_path, answer):
    (tmp_path / "a.py").write_text(STREAK_BUGGY)
    (tmp_path / "a.md").write_text(STREAK)
    with ChatServer(answer) as server:
        model = "--model", "openai:mock", "--base-url", server.url, "--strategy", "base"
        done = falsework("fix", "a.py", "--spec", "a.md", *model, "--write", cwd=tmp_path)
    assert done.returncode in (1, 3)
    assert (tmp_path / "a.py").read_text() == STREAK_BUGGY


def test_a_candidate_may_be_saved_with_its_fence_and_prose():
    result = fix(STREAK_BUGGY, STREAK, model="none", candidates=[f"Try:\n{block(STREAK_FIXED)}\n"])
    assert (result.origin, result.code) == ("candidate", STREAK_FIXED)


def test_an_awkward_file_survives_a_write_under_an_ascii_locale(tmp_path):
    saved = "\ufeff# 🙂\r\ndef double(n):\n\tpass\r\n\treturn n - n".encode()
    real, link = tmp_path / "my café.py", tmp_path / "a link.py"
    real.write_bytes(saved)
    real.chmod(0o755)
    link.symlink_to(real)
    (tmp_path / "a.md").write_text(f"🙂 {SPEC}", "utf-16")
    plain = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    words = "fix", link.name, "--spec", "a.md", "--model", "none", "--write"
    assert falsework(*words, cwd=tmp_path, env=plain).returncode == 0
    assert (link.is_symlink(), real.stat().st_mode & 0o777) == (True, 0o755)
    assert real.read_bytes() == saved.replace(b"n - n", b"n + n")
    assert falsework("undo", cwd=tmp_path, env=plain).returncode == 0
    assert real.read_bytes() == saved


def test_right_code_is_not_touched_even_with_write(tmp_path):
    file = tmp_path / "a.py"
    file.write_text(DOUBLE)
    (tmp_path / "a.md").write_text(SPEC)
    before = file.stat()
    done = falsework("fix", "a.py", "--spec", "a.md", "--model", "none", "--write", cwd=tmp_path)
    assert (done.returncode, done.stdout.splitlines()[0]) == (0, "No bug found: a.py")
    assert (file.stat().st_ino, file.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (b"", "empty"),
        (b"\x7fELF\x02\0\0", "binary"),
        (b"#" * 2_000_000, "too large"),
        (b"def a(x): ...\ndef b(x): ...", "--function"),
    ],
    ids=["empty", "binary", "huge", "several"],
)
def test_an_unusable_file_is_refused_before_any_request(tmp_path, raw, cause):
    (tmp_path / "a.py").write_bytes(raw)
    result = fix(tmp_path / "a.py", model=ScriptedModel())
    assert (result.exit_code, cause in result.error) == (2, True)


@pytest.mark.parametrize(
    ("name", "code", "sibling", "alone"),
    [
        pytest.param(
            "a.cpp",
            '#include "sums.h"\nint twice(int n) { return add(n, n); }',
            "sums.h",
            "error",
            marks=needs("cpp"),
        ),
        pytest.param(
            "A.java",
            "class A { int twice(int n) { return Sums.add(n, n); } }",
            "Sums.java",
            "bug-found",
            marks=needs("java"),
        ),
    ],
)
@pytest.mark.usefixtures("shared_toolchains")
def test_a_file_that_needs_another_beside_it_is_not_blamed(tmp_path, name, code, sibling, alone):
    (tmp_path / name).write_text(code)
    assert verdict(tmp_path / name, SPEC) == alone
    (tmp_path / sibling).touch()
    assert "a single file is run alone" in check(tmp_path / name, SPEC, model="none").error


@pytest.mark.parametrize(
    "demo", ["print(double(1, 2))", "x = dubble(1)", "if __name__ == '__main__': double()"]
)
def test_a_fault_in_the_demonstration_alone_is_a_bug(demo):
    result = fix(f"{DOUBLE}{demo}\n", SPEC, model="none")
    assert (result.status, result.lines) == ("not-fixed", (3,))
    assert result.counterexample.describe().startswith("Running the file fails at line 3 with")


@pytest.mark.parametrize(
    "code",
    [
        f"{DOUBLE}print(double(1))\n",
        f"{DOUBLE}print(double(int(input())))\n",
        "class Solution:\n    def f(self, n: Optional[int]): return 2 * n\nSolution().f(1)\n",
    ],
)
def test_any_other_demonstration_is_said_to_be_unchecked(code):
    result = check(code, SPEC, model="none")
    assert result.doubts == ()
    assert result.summary.endswith("The top-level code at line 3 was not checked.")


def test_a_file_without_a_demonstration_hears_nothing_of_one():
    code = f"import sys\nsys.setrecursionlimit(9999)\nLIMIT = int(1e9)\n{DOUBLE}"
    assert "top-level" not in check(code, SPEC, model="none").summary


@pytest.mark.parametrize(
    ("body", "wording", "output"),
    [
        ("return xs[::-1]", "Return them in any order.", "[1,2,2]"),
        ("return xs[::-1]", "The order of the result is not significant.", "[1,2,2]"),
        ("return 0.1 + 0.2", "", "0.3"),
        ("return [float('nan')]", "", "[NaN]"),
        ("yield from xs", "", "[1,2,2]"),
        ("xs.reverse()", "Reverse it in place.", "[2,2,1]"),
        ("xs.clear(); return 3", "", "3"),
        ("input('go?'); print('debug'); return 3", "", "3"),
        ("import sys; return len(sys.stdin.read())", "", "0"),
    ],
)
def test_answers_are_compared_as_the_description_says(body, wording, output):
    spec = f"{wording}\n\nInput: xs = [1,2,2]\nOutput: "
    assert verdict(f"def f(xs):\n    {body}\n", spec + output) == "tested"
    assert verdict(f"def f(xs):\n    {body}\n", spec + "[1,1,2]") == "bug-found"


@pytest.mark.parametrize(
    ("returned", "expected"),
    [
        ("map(abs, [1])", "[1]"),
        ("range(1)", "[0]"),
        ("{1: 2}.values()", "[2]"),
        ("{1: 2}.keys()", "{1}"),
        ("list(range(1))", "[0]"),
    ],
)
def test_an_assertion_passes_only_if_python_would_pass_it(tmp_path, returned, expected):
    code, test = f"def f():\n    return {returned}\n", f"assert f() == {expected}\n"
    (tmp_path / "both.py").write_text(code + test)
    try:
        runpy.run_path(tmp_path / "both.py")
    except AssertionError:
        assert verdict(code, tests=test) == "bug-found"
    else:
        assert verdict(code, tests=test) == "tested"


def test_a_program_may_answer_in_any_case_where_the_description_allows():
    samples = "\nSample Input\n1\nSample Output\nYES\n"
    assert verdict("input(); print('Yes')", f"You can print it in any case.{samples}") == "tested"
    assert verdict("input(); print('Yes')", samples) == "bug-found"


def test_a_factorial_of_thousands_of_digits_is_printed_and_returned():
    digits = f"{Decimal(math.factorial(2000)):f}"
    program = "import math\nprint(math.factorial(int(input())))\n"
    assert verdict(program, f"Sample Input\n2000\nSample Output\n{digits}\n") == "tested"
    function = "import math\ndef f(n):\n    return math.factorial(n) + 1\n"
    result = fix(function, f"Input: 2000\nOutput: {digits}", model="none")
    assert json.loads(json.dumps(result.to_dict()))["status"] == "fixed"


def test_deep_recursion_under_the_programs_own_limit_is_right():
    code = "import sys\nsys.setrecursionlimit(10**6)\ndef f(n):\n    return n and 1 + f(n - 1)\n"
    assert verdict(code, tests="assert f(200000) == 200000") == "tested"


@settings(max_examples=6)
@given(st.integers(0, 99), st.integers(2, 4), st.integers(3, 20))
def test_a_shrunk_input_is_still_valid_and_still_fails(seed, least, lowest):
    spec = f"Constraints:\n{least} <= xs.length <= 30\n{lowest} <= xs[i] <= 90\n"
    spec += "1 <= k <= xs.length\nAll the values of xs are unique."
    header = "def f(xs: list[int], k: int) -> int:\n    return "
    reference = f"{header}sorted(xs)[k - 1]\n"
    found = check(f"{header}xs[k - 1]\n", spec, model="none", reference=reference, seed=seed)
    xs, k = found.counterexample.args
    assert least == len(xs) == len(set(xs))
    assert 1 <= k <= len(xs) and lowest <= min(xs) <= max(xs) <= 90
    assert found.counterexample.actual == xs[k - 1] != sorted(xs)[k - 1]
