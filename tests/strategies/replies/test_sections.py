import pytest

from falsework.strategies.replies import read_prose, read_sections

NAMES = ["Cause", "Fix", "Cases"]


@pytest.mark.parametrize(
    "heading", ["## X\n", "**X:** ", "**X**: ", "X: ", "1. X:\n", "### 2) X\n", "**Step 1: X**\n"]
)
def test_headings_are_found_in_any_style(heading):
    reply = f"Hello.\n{heading.replace('X', 'Cause')}A sign.\n{heading.replace('X', 'Fix')}Flip it."
    assert read_sections(reply, NAMES) == {"Cause": "A sign.", "Fix": "Flip it."}


def test_a_heading_may_have_another_word_in_it():
    assert read_sections("## Root cause\nA.\n## Test Cases\nB.", NAMES) == {
        "Cause": "A.",
        "Cases": "B.",
    }


def test_code_blocks_are_never_split_and_thoughts_are_dropped():
    block = "```python\n## Cause\nx = 1\n```"
    assert read_sections(f"<think>## Cause\nno</think>## Fix\n{block}", NAMES) == {"Fix": block}


def test_prose_is_what_lies_outside_code_and_thoughts():
    assert read_prose("<think>hm</think>One.\n```\nx = 1\n```\nTwo.") == "One.\n\nTwo."
