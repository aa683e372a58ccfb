import pytest

from falsework.intake.description import statement_text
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
    assert found.unread[0].name == "sample 1"


def pairs(statement, code=""):
    found = described_samples(statement_text(statement), code, reads_input=True)
    assert found.unread == ()
    return [(case.args[0], case.expected) for case in found.cases]


@pytest.mark.parametrize(
    "statement",
    [
        "SAMPLE INPUT (file hay.in):\n\n2\n7 8\n\nOUTPUT FORMAT:\n\nThe sum.\n\n"
        "SAMPLE OUTPUT (file hay.out):\n\n15\n1\n\nOUTPUT DETAILS:\n\n3 bales",
        "Sample Input 1\n2\n7 8\nOutput for Sample Input 1\n15\n1",
        "Sample Input 0\n\nSTDIN   Function\n-----   --------\n2       n = 2\n"
        "7 8     a = [7, 8]\nSample Output 0\n\n15\n1\nExplanation 0\n\n4",
        "入力例 1\n2\n7 8\n出力例 1\n15\n1\nSample Input 1\n2\n7 8\nSample Output 1\n15\n1",
        "Sample Input 1\tSample Output 1\n2               15\n7 8             1\n",
        "Sample Input 1\tSample Output 1\n2\t15\n7 8\t1\n",
        "Sample Input 1\tSample Output 1\n\n2\n7 8\n\n\t\n\n15\n1\n",
        "Sample\nInput\nOutput\n```\n2\n7 8\n```\n\n```\n15\n1\n```",
        "Sample Input\tSample Output\n```\n2\n7 8\n```\n```\n15\n1\n```",
        "Sample Input #1\n2\nCup 2031 Problem A. Sums\n7 8\nSample Output #1\n15\n1\n"
        "Cup 2031 Problem A. Sums",
        "<table><tr><th>Input<th>Output<tr><td>2<br>7 8<td>15<br>1</table>",
        "| Input | Output |\n|---|---|\n| 2<br>7 8 | 15<br>1 |\n",
        "Example:\n```\nInput:\n2\n7 8\n\nOutput:\n15\n1\n```\nThat is all.",
        "<h3>Sample Input</h3><p>2</p><p>7 8</p><h3>Sample Output</h3><p>15<br>\n1</p>",
        "<h3>Sample Input <span class='btn-copy'>Kopieren</span></h3><pre>2<br>7 8</pre>"
        "<h3>Sample Output</h3><pre><div>15</div><div>1</div></pre><p>2</p>",
        "<table><thead><tr><th>Input</th><th>Output</th></tr></thead>"
        "<tbody><tr><td><pre>2\n7 8</pre></td><td><pre>15\n1</pre></td></tr></tbody></table>",
        "Add them.<br>\n\n**Input**\n```\n2\n7 8\n```\n**Output**\n```\n15\n1\n```",
    ],
)
def test_pages_tables_and_other_labels_give_the_same_sample(statement):
    assert pairs(statement) == [("2\n7 8\n", "15\n1\n")]


@pytest.mark.parametrize(
    ("output", "after"),
    [
        ("4\n", "The gaps are \n4 and \n1.\n"),
        ("4\n", "A \n1\n​\n is the largest.\n"),
        ("4\n", "2\n is the best choice.\n"),
        ("6\n", "1+2+3=6.\n"),
        ("Yes\n", "He can buy it.\n"),
        ("4\n", "Mathematics\nPrime Tasks\n"),
        ("NO ROUTE\n", "Graph Tasks\nFirst Task\n"),
        ("3\nIMPOSSIBLE\nalice\n", "\nThe first is easy.\n"),
        ("#.#\n...\n", "This is the only way.\n"),
        ("Name: Ann\nAge: 7\n", ""),
        ("ab cd\nef gh\n", ""),
        ("..W..\n?.W0.\n", "That is it.\n"),
        ("Case 1: 5\nno such route\nCase 2: 7\n", ""),
    ],
)
def test_a_pasted_output_ends_where_other_text_begins(output, after):
    assert pairs(f"Sample Input\n1\nSample Output\n{output}{after}") == [("1\n", output)]


def test_a_line_that_may_be_output_is_kept_beside_it_and_named_unless_the_code_prints_it():
    statement = "Sample Input\n1\nSample Output\nThe sum is 3\nGoodbye for now\n"
    found = described_samples(statement)
    assert (found.cases[0].expected, found.cases[0].trailing) == (
        "The sum is 3\n",
        "Goodbye for now",
    )
    assert "Goodbye for now" in found.warnings[0]
    assert pairs(statement, 'print("Goodbye for now")')[0][1] == "The sum is 3\nGoodbye for now\n"


@pytest.mark.parametrize(
    "statement",
    [
        "The second line contains the list.\nSample Input\n2 7 8\nSample Output\n15",
        "Sample Input 1 2 7 8 Sample Output 1 15",
        "Beispieleingabe\n7 8\nBeispielausgabe\n15",
        "Sample Input\n1 2 … 9\nSample Output\n45",
        "Sample Input\nSample Output\n45",
        "Expected output:\n45",
    ],
)
def test_a_sample_that_is_not_certain_is_no_test(statement):
    found = described_samples(statement, reads_input=True)
    assert (found.cases, len(found.unread)) == ((), 1)


@pytest.mark.parametrize(
    ("run", "code", "wanted"),
    [
        ("Sample run:\nEnter n: 4\nIt is 10", "", [("4\n", "It is 10\n")]),
        ("Example\n```\nBill: **4**\nTip: 1\n```", "input('Bill: ')", [("4\n", "Tip: 1\n")]),
        ("Add. Here is a sample run:\n  How many?\n  4\n  10", "", [("4\n", "10\n")]),
        (
            "Sample runs\n$ python a.py\nAge 4\n8\n$ python a.py\nAge 1\n2",
            'cout << "Age "; cin >> n;',
            [("4\n", "8\n"), ("1\n", "2\n")],
        ),
        ("It goes so:\n\nHi\nN = 4\n8", "input('N = ')", [("4\n", "Hi\n8\n")]),
        ("Sample run\nEnter n: 4\n8\n\nEnter n: 1\n2", "", [("4\n", "8\n"), ("1\n", "2\n")]),
        ("Ask until 0.\nSample run\nEnter n: 4\n8\n\nEnter n: 0\n0", "", [("4\n0\n", "8\n\n0\n")]),
    ],
)
def test_a_sample_run_is_divided_into_what_was_typed_and_what_was_printed(run, code, wanted):
    unread = described_samples(run, code, reads_input=True).unread
    assert [(each.likeliest.args[0], each.likeliest.expected) for each in unread] == wanted
