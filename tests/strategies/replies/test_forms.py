"""Replies in every language, and in the forms that models fall into."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from falsework.core.signature import Parameter, Signature
from falsework.languages import language_named
from falsework.strategies.replies import read_code, read_sections

ENTRY = Signature("f", parameters=(Parameter("x"),))
SHELLS = {
    "python": "def f(x):\nLINES    return x + 1\n",
    "cpp": "int f(int x) {\nLINES    return x + 1;\n}\n",
    "java": "class Solution {\n  int f(int x) {\nLINES    return x + 1;\n  }\n}\n",
}
NATIVE = [
    "    /**\n     * Use it so:\n     * ```\n     * f(1)\n     * ```\n     */",
    "    /*\n```\nf(1)\n```\n</think>\n    */",
    "    /* Example: <code>f(1)</code>\n       <code>f(2)</code>\n    */",
    "    // ```\n    // It's </think>\n    // ```",
    r'    g("<think>", "</think>", "a\nb", "\\", "é", "```", "&lt;", "/*");',
    "    g('\"');",
]
LINES = {
    "python": [
        '    """Use it so:\n\n```python\nf(1)\n```\n    """',
        "    # ```python\n    # f(1)\n    # ```",
        "    x = '&lt;' + '</answer>' + '[/THINK]'  #</think>",
        '    x = """\n<think>\n</answer>\n"""',
        '    x = R"(a)b" + "/*"',
    ],
    "cpp": [*NATIVE, '    auto s = R"x(\n```\n</think>\n)x";'],
    "java": [*NATIVE, '    var s = """\n```\n</think>\n""";'],
}
FORMS = [
    "CODE",
    "```TAG\nCODE```",
    "Here is the fix:\n\n````TAG\nCODE````\n\nIt's fine now.",
    "~~~\nCODE~~~",
    "<code>\nCODE</code>",
    "<code>\nCODE</code> That is all.",
    "<code>\n```TAG\nCODE```\n</code>",
    "The sign was wrong, so use this:\n\nCODE\nThis adds one instead.",
    "CODE```",
    "```TAG\n```TAG\nCODE```",
    "```TAG\nCODE``` That is all.\nIt was the sign.",
    "````TAG\nCODE```\nIt was the sign.",
    "```markdown\nThe fix:\n```TAG\nCODE```\n```",
    "````md\nThe fix:\n```TAG\nCODE```\n````",
    "<answer>\nCODE</answer>",
    "<answer>```TAG\nCODE```</answer>",
    "[PYTHON]\nCODE[/PYTHON]",
    "```TAG\nCODE```<|im_end|>",
    "<think>\n```TAG\nDRAFT```\n</think>\n```TAG\nCODE```",
    "```TAG\nDRAFT```\n</think>\nCODE",
    "[THINK]Try\n```TAG\nDRAFT```\n[/THINK]CODE",
    "<|channel|>analysis<|message|>DRAFT<|channel|>final<|message|>CODE",
    "```TAG\nCODE```\n<think>Or else\n```TAG\nDRAFT```",
    "The old code:\n```TAG\nOLD```\nBetter:\n```TAG\nCODE```",
    "```TAG\nOLD```TAG\nCODE```",
    "```TAG\nCODE```\nUsage:\n```TAG\nprint(f(2));\n```",
]


def read(reply, name="python", old=""):
    return read_code(reply, language_named(name), ENTRY, old)


@pytest.mark.parametrize("name", SHELLS)
@settings(max_examples=12)
@given(data=st.data())
def test_any_code_of_any_language_in_any_form_is_read_back_whole(name, data):
    lines = data.draw(st.lists(st.sampled_from(LINES[name]), max_size=4))
    code = SHELLS[name].replace("LINES", "".join(f"{line}\n" for line in lines))
    old, draft = (SHELLS[name].replace("LINES", "").replace("+", sign) for sign in "-*")
    for form in FORMS:
        reply = form.replace("TAG", name).replace("OLD", old).replace("DRAFT", draft)
        assert read(reply.replace("CODE", code), name, old) == code, form


def test_a_quoted_fence_loses_its_marks():
    assert (
        read("> ```python\n> def f(x):\n>\n>     return 1\n> ```") == "def f(x):\n\n    return 1\n"
    )


def test_entities_are_undone_where_the_code_itself_was_escaped():
    assert (
        read('<code>def f(x):\n    return x &lt; "a"</code>') == 'def f(x):\n    return x < "a"\n'
    )


def test_a_comment_above_code_without_a_fence_comes_with_it():
    code = "/**\n * Adds one.\n */\nint f(int x) {\n    return x + 1;\n}\n"
    assert read(f"Here is what I would write.\n\n{code}", "cpp") == code


def test_old_code_with_an_unclosed_comment_does_not_swallow_the_fix():
    old = "int f(int x) {\n    /* Adds.\n    return x + 1;\n}\n"
    fix = old.replace("Adds.", "Adds. */")
    assert read(f"```cpp\n{old}```\nshould be\n```cpp\n{fix}```", "cpp", old) == fix


def test_sections_are_found_inside_a_markdown_block():
    reply = "```markdown\n## Cases\n1\n## Reference\n```python\nx = 1\n```\n```"
    assert read_sections(reply, ["Cases", "Reference"])["Reference"] == "```python\nx = 1\n```"


@pytest.mark.parametrize(
    "loop", ["<think>a</think>", "a</think>", "x = 1\nThat is not it.\n", "<code>\n```\nx\n```\n"]
)
def test_a_model_caught_in_a_loop_does_not_overflow_the_stack(loop):
    code = SHELLS["python"].replace("LINES", "")
    assert read(f"{loop * 1100}\n```python\n{code}```") == code
