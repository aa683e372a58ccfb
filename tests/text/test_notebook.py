import json

import pytest

from falsework.errors import InputError
from falsework.text.notebook import read_notebook
from tests.support.notebooks import notebook_json

CELLS = [
    "md:Double it.",
    "%matplotlib inline\nimport math",
    "%%bash\nls",
    "def twice(x):\n    !echo é\n    return x\nassert twice(0) == 0\nLIMIT = 1",
    "n = 2\nassert twice(n) == 4",
]


def saved(tmp_path, text, encoding="utf-8"):
    (tmp_path / "a.ipynb").write_bytes(text.encode(encoding))
    return read_notebook(tmp_path / "a.ipynb")


def test_the_program_is_the_code_without_its_tests_and_ipythons_lines(tmp_path):
    notebook = saved(tmp_path, notebook_json(CELLS))
    assert notebook.text == (
        "# %% cell 2\nimport math\n# %% cell 4\ndef twice(x):\n    pass\n    return x\nLIMIT = 1\n"
    )
    assert notebook.place(7) == "cell 4, line 5"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("style", [{"indent": 1, "ensure_ascii": False}, {"indent": 2}])
def test_a_fix_changes_the_bytes_of_its_own_lines_alone(tmp_path, style, encoding):
    text = notebook_json(CELLS, **style).replace("\n", "\r\n")
    notebook = saved(tmp_path, text, encoding)
    assert notebook.encode(notebook.text) == notebook.raw
    fixed = notebook.encode(notebook.text.replace("return x", "return 2 * x"))
    assert fixed == text.replace("return x", "return 2 * x").encode(encoding)


def test_added_and_removed_lines_go_to_their_cells_and_tests_stay(tmp_path):
    notebook = saved(tmp_path, notebook_json(CELLS))
    fixed = "import os\nimport math\ndef twice(x):\n    pass\n    return x\n"
    sources = ["".join(cell["source"]) for cell in json.loads(notebook.restore(fixed))["cells"]]
    assert sources[1] == "import os\n%matplotlib inline\nimport math"
    assert sources[2:] == [CELLS[2], CELLS[3].removesuffix("\nLIMIT = 1"), CELLS[4]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (notebook_json(CELLS)[:-9], "damaged"),
        ("[1]", "damaged"),
        (notebook_json(["md:Only words."]), "no code cell"),
        (notebook_json(CELLS).replace('"python"', '"julia"'), "julia"),
        (notebook_json(["#" * 1_000_001]), "limit is 1 MB"),
    ],
    ids=["cut short", "other JSON", "no code", "other language", "too large"],
)
def test_a_notebook_that_cannot_be_used_is_refused_with_the_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        saved(tmp_path, text)
