import pytest

from falsework.core.behaviour import Diagnostic
from falsework.events import listening
from falsework.workspace.project.excerpt import Stock
from falsework.workspace.project.prompt_context import PromptBudget, spec_of
from tests.support.projects import function_in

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


@pytest.mark.parametrize("name", ["Outer.Box.size", "area", "other"])
def test_a_cutting_goes_back_unchanged(tmp_path, name):
    stock = Stock(function_in(tmp_path, MODULE, name))
    assert "The " not in stock.cutting
    assert stock.graft(stock.cutting).code == MODULE


def test_only_the_function_and_what_it_needs_are_taken(tmp_path):
    reply = (
        "import math, os\nimport sys\nLIMIT = 9\nprint('hello')\n"
        "def max(a, b): return 0\ndef other(): return 0\ndef unused(): pass\n"
        "def square(x):\n    return math.pow(x, 2)\n"
        "def area(side):\n    'Another docstring.'\n    return max(square(side), LIMIT)\n"
    )
    assert Stock(function_in(tmp_path, MODULE, "area")).graft(reply).code == (
        MODULE.replace("import os\n", "import os\nimport math\n")
        .replace("if os", "def square(x):\n    return math.pow(x, 2)\n\n\nif os")
        .replace("side + side", "max(square(side), LIMIT)")
    )


def test_a_method_keeps_its_decorator_and_docstring(tmp_path):
    stock = Stock(function_in(tmp_path, MODULE, "Outer.Box.size"))
    graft = stock.graft("class Box:\n    def size(self):\n        return 1\n")
    assert graft.code == MODULE.replace('len("""a\n  b""")', "1")


def test_a_reply_without_the_function_is_refused(tmp_path):
    assert isinstance(Stock(function_in(tmp_path, MODULE, "area")).graft("x = 1"), Diagnostic)


def test_a_long_docstring_is_cut_to_the_model_and_the_cut_is_reported(tmp_path):
    function = function_in(tmp_path, MODULE.replace("The area.", "Words.\n" * 2000), "area")
    events = []
    with listening(events.append):
        spec = spec_of(function, Stock(function).cutting, "The test.", None, PromptBudget(1000))
    assert len(spec.description) < 3000 and spec.description.endswith("The test.")
    assert "side + side" not in spec.description
    assert "the docstring" in events[0].text


def test_a_name_that_is_imported_only_for_types_is_imported_when_a_fix_runs_it(tmp_path):
    head = "from typing import TYPE_CHECKING\n"
    rest = "if TYPE_CHECKING:\n    from decimal import Decimal\ndef half(n: 'Decimal'):\n"
    stock = Stock(function_in(tmp_path, f"{head}{rest}    return n\n", "half"))
    reply = "from decimal import Decimal\ndef half(n: 'Decimal'):\n    return n / Decimal(2)\n"
    assert stock.graft(reply).code.startswith(f"{head}from decimal import Decimal\n{rest}")
