import pytest
from hypothesis import given
from hypothesis import strategies as st

from falsework.core.signature import Parameter, Signature
from falsework.languages import language_named
from falsework.strategies.replies import read_code

PYTHON = language_named("python")
ENTRY = Signature("f", parameters=(Parameter("x"),))
OLD = "def f(x):\n    return x - 1\n"
FIX = "def f(x):\n    return x + 1\n"
FORMS = [
    "CODE",
    "```python\nCODE```",
    "```\nCODE```\n",
    "Here is the fix:\n\n````python\nCODE````\n\nIt's fine now.",
    "Here is the fix: ```python\nCODE```",
    "~~~py\nCODE~~~",
    "<code>\nCODE</code>",
    "<code>CODE</code>\nThe sign was wrong.",
    "The sign was wrong, so use this:\n\nCODE\nThis adds one instead.",
    "```python\nCODE",
    "CODE```",
    "CODE```\n\nCall it so:\n```python\nprint(f(1))\n```",
    "<think>Let's try\n```python\ndef f(x):\n    return 0\n```\n</think>\n```python\nCODE```",
    "Perhaps:\n```python\ndef f(x):\n    return 0\n```\nNo, it's not.</think>CODE",
    f"The old code:\n```python\n{OLD}```\nBetter:\n```python\nCODE```",
    f"```python\nCODE```\nIt replaces\n```python\n{OLD}```",
    "```python\nCODE```\nUsage:\n```python\nprint(f(2))\n```\n```\n3\n```",
]
LINES = [
    '    """Use it so:\n\n    ```python\n    f(1)\n    ```\n    """',
    "    x = '''\n```\n</think>\nThe end of it.\n~~~\n'''",
    '    x = "<think>" + "</think>"',
    r'    x = "a\nb" + "\\" + r"\b" + "é"',
    '    x = "```"',
    '    x = "</code>"',
    "    # It's a comment.",
    "    def g(y):\n        return y < x",
    "",
]


def read(reply, original=OLD):
    return read_code(reply, PYTHON, ENTRY, original)


@pytest.mark.parametrize("form", FORMS)
@given(st.lists(st.sampled_from(LINES), max_size=4), st.sampled_from(["", "\nprint(f(1))\n"]))
def test_any_code_in_any_form_is_read_back_whole(form, lines, tail):
    code = "\n".join(["def f(x):", *lines, "    return x + 1\n"]) + tail
    assert read(form.replace("CODE", code)) == code


@pytest.mark.parametrize("reply", ["", "I cannot see a bug here.", "<think>def f(x): return 0"])
def test_a_reply_without_code_gives_none(reply):
    assert read(reply) is None


def test_quoted_code_with_an_unclosed_docstring_does_not_swallow_the_fix():
    old = 'def f(x):\n    """Adds.\n    return x + 1\n'
    fix = old.replace("Adds.", 'Adds."""')
    assert read(f"```python\n{old}```\nshould be\n```python\n{fix}```", old) == fix


def test_an_answer_in_several_blocks_is_joined():
    helper, main = "def g(x):\n    return 1\n", "def f(x):\n    return g(x)\n"
    assert read(f"```python\n{helper}```\nand\n```python\n{main}```") == f"{helper}\n{main}"


def test_a_fence_inside_a_list_loses_its_indentation():
    assert read("1. Change it:\n   ```python\n   def f(x):\n       return x + 1\n   ```") == FIX


def test_functions_that_the_reply_leaves_out_are_kept():
    original = f"def a():\n    return 1\n\n{OLD}\ndef b():\n    return 2\n"
    proposal = read(f"```python\n{FIX}\n# the rest is unchanged\n```", original)
    assert PYTHON.splice(original, proposal, ENTRY) == original.replace(OLD, FIX)
