import pytest

from falsework.intake.samples import described_samples

FORMAT = "Input\nThe first line contains two integers.\n\nOutput\nPrint their sum on one line.\n\n"


@pytest.mark.parametrize(
    "samples",
    [
        "Sample Input 1\n2 3\n#.#\n\nSample Output 1\n5\n\nBecause 2 + 3 = 5.\n",
        "Examples\nInput\nCopy\n2 3\n#.#\nOutput\nCopy\n5\nNote\nEasy.\n",
        "Example\ninputCopy\n2 3\n#.#\noutputCopy\n5\n",
        "### Sample Input\n\n```text\n2 3\n#.#\n```\n\n### Sample Output\n\n```\n5\n```\nDone.\n",
        "**Input:**\n\n    2 3\n    #.#\n\n**Output:**\n\n    5\n",
        "Input: 2 3\n#.#\nOutput: 5\nExplanation: add them.\n",
    ],
)
@pytest.mark.parametrize("before", ["", FORMAT])
def test_each_judges_layout_gives_the_same_sample(before, samples):
    (case,) = described_samples(before + samples).cases
    assert (case.args, case.expected) == (("2 3\n#.#\n",), "5\n")


def test_prose_about_the_format_is_no_sample():
    assert described_samples(FORMAT).cases == ()


def test_a_sample_without_an_output_is_named():
    found = described_samples("Sample Input 1\n1\nSample Input 2\n2\nSample Output 2\n4\n")
    assert [case.name for case in found.cases] == ["sample 2"]
    assert "sample 1" in found.warnings[0]
