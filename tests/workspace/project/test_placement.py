import pytest

from falsework.events import listening
from falsework.workspace.project.excerpt import excerpt_of
from falsework.workspace.project.functions import SourceIndex
from falsework.workspace.project.layout import Layout
from falsework.workspace.project.placement import Placer
from falsework.workspace.project.prompt_context import PromptBudget, spec_of
from falsework.workspace.protocol import RefusedEdit
from tests.support.projects import function_in, write

MODULE = '''"""Shapes."""
import os

LIMIT = 3


class Outer:
    class Box:
        @property
        def size(self):
            # in metres
            """The size."""

            return len("""a
  b""")

        @size.setter
        def size(self, value): self._size = value


if os.name:
    def area(side):
        """The area."""
        return side + side


def other():
    return max(1, 2)
'''


@pytest.fixture
def place(tmp_path):
    def placed(proposal, focus="area", module=MODULE, *, confined=False):
        function = function_in(tmp_path, module, focus)
        index = SourceIndex(Layout(tmp_path, tmp_path, (tmp_path,)))
        placer = Placer(proposal, function.module, function, index.defining, confined)
        return placer.texts(), placer.left_out

    return placed


@pytest.mark.parametrize("name", ["Outer.Box.size", "area", "other"])
def test_an_excerpt_goes_back_unchanged(tmp_path, place, name):
    excerpt = excerpt_of(function_in(tmp_path, MODULE, name))
    assert "The " not in excerpt
    assert place(excerpt, name, confined=True) == ({"m.py": MODULE}, [])


REPLY = (
    "import math, os\nimport sys\nLIMIT = 9\nprint('hello')\n"
    "def max(a, b): return 0\ndef other(): return 0\ndef unused(): pass\n"
    "def square(x):\n    return math.pow(x, 2)\n"
    "def area(side):\n    'Another docstring.'\n    return max(square(side), LIMIT)\n"
)
WITH_AREA = MODULE.replace("import os\n", "import os\nimport math\n").replace(
    "side + side", "max(square(side), LIMIT)"
)
SQUARE = "def square(x):\n    return math.pow(x, 2)\n\n\n"


def test_a_confined_proposal_gives_only_the_function_and_what_it_needs(place):
    texts, left_out = place(REPLY, confined=True)
    assert texts == {"m.py": WITH_AREA.replace("if os", f"{SQUARE}if os")}
    assert sorted(left_out) == ["LIMIT", "import sys", "max", "other", "print('hello')", "unused"]


def test_constants_and_other_functions_are_placed_by_name(place):
    texts, left_out = place(REPLY)
    expected = WITH_AREA.replace("LIMIT = 3", "LIMIT = 9").replace("if os", f"{SQUARE}if os")
    assert texts == {
        "m.py": expected.replace("other():\n    return max(1, 2)", "other(): return 0")
    }
    assert sorted(left_out) == ["import sys", "max", "print('hello')", "unused"]


@pytest.mark.parametrize(
    "proposal",
    [
        "class Box:\n    def size(self):\n        return 1\n",
        "    def size(self):\n        return 1\n",
        "class Outer:\n    class Box:\n        def size(self):\n            return 1\n",
    ],
)
def test_a_method_keeps_its_decorator_and_docstring(place, proposal):
    texts, _ = place(proposal, "Outer.Box.size")
    assert texts == {"m.py": MODULE.replace('len("""a\n  b""")', "1")}


def test_a_setter_is_told_from_its_getter(place):
    texts, _ = place("@size.setter\ndef size(self, value): self._size = -value\n")
    assert texts == {"m.py": MODULE.replace("= value", "= -value")}


def test_a_definition_goes_to_the_file_that_has_it_with_its_helper_and_import(tmp_path, place):
    write(tmp_path, {"pkg/tax.py": "RATE = 1\n\n\ndef tax(n):\n    return n\n"})
    proposal = "import math\ndef up(n):\n    return math.ceil(n)\ndef tax(n):\n    return up(n)\n"
    assert place(proposal) == (
        {
            "pkg/tax.py": "import math\nRATE = 1\n\n\ndef up(n):\n    return math.ceil(n)\n\n\n"
            "def tax(n):\n    return up(n)\n"
        },
        [],
    )


def test_a_name_that_several_other_files_define_is_refused(tmp_path, place):
    write(tmp_path, dict.fromkeys(["a.py", "b.py"], "X = 1\ndef tax(n):\n    return n\n"))
    with pytest.raises(RefusedEdit, match=r"several times \(a.py, b.py\)"):
        place("def tax(n):\n    return 0\n")


def test_a_whole_file_is_taken_as_it_is(place):
    whole = MODULE.replace("if os.name:", "if os.sep:").replace("LIMIT = 3", "LIMIT = 4  # more")
    assert place(whole) == ({"m.py": whole}, [])


def test_a_definition_that_only_stands_for_an_existing_one_changes_nothing(place):
    texts, _ = place("def other(): ...\ndef area(side):\n    return side\n")
    assert texts == {"m.py": MODULE.replace("side + side", "side")}


def test_a_confined_proposal_without_the_function_is_refused(place):
    with pytest.raises(RefusedEdit, match="does not define area"):
        place("x = 1", confined=True)


def test_a_name_that_is_imported_only_for_types_is_imported_when_a_fix_runs_it(place):
    head = "from typing import TYPE_CHECKING\n"
    rest = "if TYPE_CHECKING:\n    from decimal import Decimal\ndef half(n: 'Decimal'):\n"
    reply = "from decimal import Decimal\ndef half(n: 'Decimal'):\n    return n / Decimal(2)\n"
    texts, _ = place(reply, "half", f"{head}{rest}    return n\n")
    assert texts["m.py"].startswith(f"{head}from decimal import Decimal\n{rest}")


def test_a_long_docstring_is_cut_to_the_model_and_the_cut_is_reported(tmp_path):
    function = function_in(tmp_path, MODULE.replace("The area.", "Words.\n" * 2000), "area")
    events = []
    with listening(events.append):
        spec = spec_of(function, excerpt_of(function), "The test.", None, PromptBudget(1000))
    assert len(spec.description) < 3000 and spec.description.endswith("The test.")
    assert "side + side" not in spec.description
    assert "the docstring" in events[0].text
