import pytest
from hypothesis import given
from hypothesis import strategies as st

from falsework.core.task import Answers, Script
from falsework.errors import InputError
from falsework.intake.description import clean_description
from falsework.intake.function_task import read_task

FIND = "def find(words, key):\n    return words.index(key)\n"
ONE = "def f(n):\n    return n\n"
CLEAN = (
    'Find the key.\n\nExample 1:\nInput: words = ["a",null], key = "a"\nOutput: true\n\n'
    "Constraints:\n1 <= words.length <= 10^5\n"
)
PASTED = {
    "typography": "Find it.\r\n\u200bInput:\xa0words = [“a”,null], key = “a”\r\nOutput: true\r\n"
    "Constraints:\r\n1 ≤ words.length ≤ 10⁵",
    "markdown": '### Example 1\n```text\n**Input:** words = \\["a",null\\], key = "a"\n'
    "**Output:** `true`\n```\n**Constraints:**\n- $1 \\le words.length \\le 10^{5}$",
    "quoted": '> **Input**: `words = ["a",null]`, `key = "a"`\n> **Output**: true\n\n'
    "Constraints:\n* `1 <= words.length <= 10<sup>5</sup>`",
    "html": '<p>Find it.</p><p><strong class="example">Example 1:</strong></p><pre><b>Input:</b> '
    "words = [&quot;a&quot;,null], key = &quot;a&quot;\n<b>Output:</b>&nbsp;true</pre><p>"
    "Constraints:</p><ul><li><code>1 &lt;= words.length &lt;= 10<sup>5</sup></code></li></ul>",
    "terminal": CLEAN.replace("Input:", "\x1b[1mInput:\x1b[0m"),
    "own lines": "Input\nkey =\n'a'\nwords =\n['a',\n None]\n\nOutput\nTrue\n\n"
    "Constraints:\n1 <= words.length <= 105",
    "one line": 'Example 1: Input: w = ["a",null], k = "a" Output: true\n'
    "Constraints:\n1 <= words.length <= 10^5",
}


def examples(code, description=None):
    return [(c.args, c.expected) for c in read_task(code, description=description).spec.examples]


def entry(code, **given):
    return read_task(code, **given).spec.signature


@pytest.mark.parametrize("form", PASTED)
def test_a_pasted_description_reads_as_a_clean_one(form):
    task, clean = (read_task(FIND, description=text) for text in (PASTED[form], CLEAN))
    assert examples(FIND, PASTED[form]) == [((["a", None], "a"), True)]
    assert (task.spec.constraints, task.warnings) == (clean.spec.constraints, ())


def test_cleaning_leaves_data_and_arithmetic_alone():
    text = 'Input: s = "<b>**a**</b> “x” &amp; `²`"\n2**3 <= a<b and c>d <= 2**5'
    assert clean_description(text) == text


@pytest.mark.parametrize(
    "line",
    [
        "f(1) == 2",
        "* f(1) => 2",
        "f(1) ➞ 2  # why",
        "f(n=1) -> 3 - 1 = 2",
        "For example, f(1) should return 2.",
        "f(1)  # returns 2",
        ">>> f(1)\n2\nNote: more prose.",
        ">>> f(1) == 2",
        "For n = 1 the output should be 2.",
        "Input: 1\nOutput: 2 (the next)",
    ],
)
def test_an_example_is_read_in_every_common_style(line):
    assert examples(ONE, f"The next number.\n{line}") == [((1,), 2)]


@pytest.mark.parametrize(
    "prose",
    [
        "f(n) = f(n - 1) + 1",
        "Currently, f(1) returns 5.",
        "f(1) returns 5 instead of 2",
        "2 * f(1) == 4",
        "f(1) = 1 + x",
        "f(1) returns 1 if it is odd",
        "Input: a number\nOutput: the next one",
    ],
)
def test_prose_never_becomes_an_example(prose):
    assert examples(ONE, prose) == []


@pytest.mark.parametrize(
    "broken",
    [
        "Input: n = [1,\nOutput: 2",
        "Input: n = 1\nOutput: 1,000",
        "Input: n = 1, m = 2\nOutput: 2",
        "Input: n = 1\nOutput: 2 or 3",
        "Input: n = 1\nOutput: Error",
        "Input: n = 1",
    ],
)
def test_an_unreadable_example_is_named(broken):
    task = read_task(ONE, description=f"Input: n = 0\nOutput: 1\n\n{broken}")
    assert len(task.tests) == 1
    assert [warning.split(":")[0] for warning in task.warnings] == ["Could not use example 2"]


@given(
    st.lists(st.sampled_from([*"f()[]{},:=\n\"'1 _", ">>> ", "Input:", "Output:", "f(1)", "=>"]))
)
def test_no_description_makes_reading_fail(pieces):
    assert read_task(ONE, description="".join(pieces)).spec.signature.name == "f"


def test_values_take_the_types_of_the_signature():
    code = "def f(x: float, p: tuple[int, int], d: dict[int, str], s: str) -> set[int]: ..."
    found = examples(code, 'Input: x = 2, p = [1,2], d = {"3": "a"}, s = hi\nOutput: [1]')
    assert repr(found) == "[((2.0, (1, 2), {3: 'a'}, 'hi'), {1})]"


def test_a_variadic_function_takes_examples_of_any_length():
    assert examples("def f(*ns): ...", "f(1) == 1\nf(1, 2) == 3") == [((1,), 1), ((1, 2), 3)]


def test_doctests_count_beside_a_description_and_sessions_become_scripts():
    session = "    >>> f(1)\n    2\n    >>> x = 4\n    >>> f(x)\n    5\n"
    code = f'def f(n):\n    """\n{session}    """\n    return n\n'
    task = read_task(code, description="f(7) == 8")
    assert [case.args for case in task.spec.examples] == [(7,), (1,)]
    session = ">>> _ = f(1)\n>>> x = 4\n>>> f(x)\n5\n"
    assert task.tests[-1] == Script(session, "doctests", doctest=True, together=True)


def test_what_a_doctest_prints_is_not_taken_for_a_result():
    task = read_task('def f(n):\n    """\n    >>> f(1)\n    1\n    """\n    print(n)\n')
    assert [type(test) for test in task.tests] == [Script]


def test_a_call_list_means_a_design_class():
    code = "class Tally:\n    def __init__(self, n): ...\n    def add(self, k): ...\n"
    spec = read_task(code, description='Input\n["Tally","add"]\n[[1],[2]]\nOutput\n[null,3]').spec
    assert (spec.signature.kind, spec.signature.methods[0].returns.kind) == ("design", "int")
    assert spec.examples[0].args == (["Tally", "add"], [[1], [2]])


@pytest.mark.parametrize(
    ("returns", "wording", "answers"),
    [
        ("list[int]", "You may return them in any order.", Answers(any_order=True)),
        ("list[int]", "Jobs run in any order. Return the times.", Answers()),
        ("list[list[int]]", "Return all subsets, in any order.", Answers(True, True)),
        ("list[list[int]]", "Return all matching pairs.", Answers(any_order=True)),
        ("int", "If there are several, return any of them.", Answers(many_valid=True)),
        ("int", "Return the largest sum of any valid pair.", Answers()),
        ("float", "Answers within 10<sup>-4</sup> are accepted.", Answers(tolerance=1e-4)),
        ("None", "Reverse it in-place.", Answers(in_place=1)),
        ("list[int]", "Reverse it in-place and return it.", Answers()),
    ],
)
def test_the_wording_says_how_answers_are_compared(returns, wording, answers):
    code = f"def f(k: int, xs: list[int]) -> {returns}: ..."
    assert read_task(code, description=wording).spec.answers == answers


def test_a_count_with_an_array_is_an_answer_in_place():
    text = "Input: xs = [5,5,6]\nOutput: 2, xs = [5,6,_]"
    spec = read_task("def f(xs): return 0", description=text).spec
    assert (spec.answers, spec.examples[0].expected) == (Answers(in_place=0, counted=True), [5, 6])


TWO = "def area(w, h):\n    return w * h\n\ndef double(x):\n    return 2 * x\n"


@pytest.mark.parametrize(
    "given",
    [
        {"function": "double"},
        {"description": "Mend `double`."},
        {"description": "Input: 2\nOutput: 4"},
        {"tests": "assert double(1) == 2"},
        {"tests": '{"args": [1], "expected": 2}'},
    ],
)
def test_the_entry_point_is_the_one_named_or_the_one_that_fits(given):
    assert entry(TWO, **given).name == "double"


def test_a_helper_is_not_the_entry_point():
    assert entry("def b(x):\n    return x\ndef a(x):\n    return b(x)\n").name == "a"


def test_a_guess_among_a_submissions_drafts_is_announced():
    code = "class Solution:\n    def go(self, n): ...\n    def go_slow(self, n): ...\n"
    task = read_task(code, description="Input: n = 1\nOutput: 1")
    assert task.spec.signature.qualified == "Solution.go"
    assert "--function" in task.warnings[0]


def test_a_function_swallowed_by_a_docstring_is_still_found():
    assert entry('"""\nNotes\ndef f(n):\n    return n\n"""', description="f(1) == 1").name == "f"


@pytest.mark.parametrize(
    ("code", "function", "message"),
    [
        (TWO, None, "--function one of: area, double"),
        (TWO, "triple", "no function or class `triple`.*area, double"),
        ("x = 1\n", None, "no function.*--function"),
    ],
)
def test_no_clear_entry_point_is_refused_with_the_choices(code, function, message):
    with pytest.raises(InputError, match=message):
        read_task(code, function=function)


def test_a_file_that_does_not_parse_needs_no_entry_point():
    assert entry("x = (1\n") is None


@pytest.mark.parametrize(
    ("code", "kinds"),
    [
        ("def f(root):\n    return [root.left.val]", ("tree", "list")),
        ("def f(head):\n    head.next = None\n    return head", ("linked-list", "linked-list")),
        ("def f(root):\n    return [c.val for c in root.children]", ("nary-tree", "list")),
        ("def f(root):\n    return root[:1]", ("list", "list")),
    ],
)
def test_missing_types_come_from_use_and_from_examples(code, kinds):
    found = entry(code, description="Input: [1,2]\nOutput: [1]")
    assert (found.parameters[0].type.kind, found.returns.kind) == kinds


def test_pasted_code_is_kept_from_the_description():
    code = "def f(n):\n    total = n * 2\n    return total - 1\n"
    text = read_task(
        code, description=f"Double it.\n```python\n{code}```\nf(1) == 2"
    ).spec.description
    assert "total" not in text
    assert text.startswith("Double it.") and text.endswith("f(1) == 2")
