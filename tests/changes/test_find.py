import pytest

from tests.support.repositories import changes_between

MODULE = '''"""Prices."""
import math

RATE = 10
FACTOR = RATE / 100


class Cart:
    limit = 3

    def total(self, prices):
        def net(price):
            return price - price * FACTOR

        return sum(map(net, prices[: self.limit]))


def rounded(price, digits=2):
    if price < 0:
        raise ValueError(price)
    return math.floor(price)
'''


def marked(change):
    return [(mark.side, mark.statement.lines.start) for mark in change.marks]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"""Prices."""', "'''What things cost.'''  # and a comment"),
        ("    if price < 0:", '    """Round down."""\n    if (\n  price\n < 0x0):'),
        ("price, digits=2)", "price: float, digits: int = 2) -> int"),
        ("import math", "import math\nimport os"),
        ("\n", "\r\n"),
    ],
)
def test_comments_docstrings_layout_and_idle_text_are_no_change(tmp_path, old, new):
    assert changes_between(tmp_path, MODULE, MODULE.replace(old, new)) == {}


@pytest.mark.parametrize(
    ("old", "new", "name", "marks"),
    [
        ("price < 0", "price <= 0", "rounded", [("new", 19)]),
        ("digits=2", "digits=3", "rounded", [("new", 18)]),
        ("price - price", "price + price", "Cart.total.net", [("new", 13)]),
        ("limit = 3", "limit = 4", "Cart.limit", [("new", 15)]),
        ("RATE = 10", "RATE = 12", "RATE", [("new", 13)]),
        ("import math", "import cmath as math", "math", [("new", 21)]),
        ("import math", "", "math", [("old", 21)]),
        ("class Cart:", "class Cart(list):", "Cart", [("new", 11)]),
        (
            "    if price < 0:\n        raise ValueError(price)\n",
            "",
            "rounded",
            [("old", 19), ("old", 20)],
        ),
    ],
)
def test_a_change_is_placed_with_the_lines_that_show_it(tmp_path, old, new, name, marks):
    changes = changes_between(tmp_path, MODULE, MODULE.replace(old, new))
    assert {found: marked(change) for found, change in changes.items()} == {name: marks}


def test_definitions_are_added_removed_renamed_and_moved(tmp_path):
    before = {"a.py": "def f(x): return x + 1\ndef g(x): return x\ndef h(x): return [x]\n"}
    after = {
        "a.py": "from b import g\ndef plus(x): return x + 1\n",
        "b.py": "def g(x): return x\nclass K:\n    def m(self): return 2\n",
    }
    changes = changes_between(tmp_path, before, after)
    assert {name: (c.path, c.how) for name, c in changes.items()} == {
        "plus": ("a.py", "renamed"),
        "g": ("b.py", "moved"),
        "h": ("a.py", "removed"),
        "K.m": ("b.py", "added"),
    }


def test_a_constant_is_followed_into_the_modules_that_import_it(tmp_path):
    reader = {"b.py": "from a import RATE as R\ndef tax(x):\n    return x * R\n"}
    changes = changes_between(
        tmp_path, {"a.py": "RATE = 1", **reader}, {"a.py": "RATE = 2", **reader}
    )
    assert [mark.definition.name for mark in changes["RATE"].marks] == ["tax"]


@pytest.mark.parametrize(("header", "kept"), [("a, b, c=1", True), ("x, b", True), ("b, a", False)])
def test_a_signature_is_kept_while_positions_mean_the_same(tmp_path, header, kept):
    changes = changes_between(tmp_path, "def f(a, b): pass", f"def f({header}): pass")
    assert changes["f"].keeps_signature is kept


def test_a_file_that_does_not_parse_is_one_change_with_the_cause(tmp_path):
    (change,) = changes_between(tmp_path, MODULE, MODULE + "def (").values()
    assert "does not parse after the change" in change.obstacle
    assert "line 22" in change.obstacle
