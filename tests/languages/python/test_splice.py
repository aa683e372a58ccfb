from dataclasses import replace

import pytest

from falsework.core.signature import Signature
from falsework.languages.python.signatures import signatures
from falsework.languages.python.splice import splice

FILE = '''\
"""Prices."""
import math

RATE = 2  # per item


# Rounds up.
def whole(x):
    return math.ceil(x)


def price(n):
    return whole(n * RATE) + 1


def label(n):
    return f"{price(n)} coins"


def test_price():
    assert price(1) == 2


if __name__ == "__main__":
    print(label(3))
'''
FIXED = FILE.replace(" + 1", "")
PRICE = "def price(n):\n    return whole(n * RATE)\n"
CLASS = """\
class Solution:
    def depth(self, n: int) -> int:
        return 0 if n < 2 else self.depth(n // 2)

    def other(self):
        return 7
"""
FIXED_CLASS = CLASS.replace("else self", "else 1 + self")
METHOD = "def depth(self, n: int) -> int:\n    return 0 if n < 2 else 1 + self.depth(n // 2)\n"
FUNCTION = METHOD.replace("self, ", "").replace("self.", "")


def indented(code):
    return "".join(f"    {row}" for row in code.splitlines(keepends=True))


def into(original, proposal, name):
    return splice(original, proposal, next(s for s in signatures(original) if s.name == name))


@pytest.mark.parametrize(
    "proposal",
    [
        FIXED,
        PRICE,
        indented(PRICE),
        PRICE.replace("    ", "\t"),
        PRICE.replace("price", "cost"),
        "    return whole(n * RATE)",
        f"# ... imports unchanged ...\n{PRICE}\n# rest unchanged\n",
        f"def whole(x):\n    ...\n\n{PRICE}\n...\ndef label(n):\n    # as before\n    pass\n",
        f"import sys\n{PRICE}\nn = 4\nprint(price(n), file=sys.stderr)\n",
        f"{PRICE}\ndef main():\n    print(price(2))\n\nif __name__ == '__main__':\n    main()\n",
        FIXED.replace("== 2", "== 99").replace("label(3)", "1"),
        "class Solution:\n    def price(self, n):\n        return whole(n * RATE)\n",
    ],
)
def test_any_shape_of_a_fixed_function_gives_the_same_file(proposal):
    assert into(FILE, proposal, "price") == FIXED


@pytest.mark.parametrize(
    "proposal",
    [
        FIXED_CLASS,
        METHOD,
        indented(METHOD),
        indented(METHOD).strip(),
        FUNCTION,
        FUNCTION.replace("depth", "levels"),
        f"class Answer:\n{indented(METHOD.replace('depth', 'solve'))}",
        f"class Solution:\n{indented(METHOD)}\n    # other methods unchanged\n    ...\n",
    ],
)
def test_any_shape_of_a_fixed_method_gives_the_same_file(proposal):
    assert into(CLASS, proposal, "depth") == FIXED_CLASS


@pytest.mark.parametrize(
    ("old", "new"),
    [("RATE = 2", "RATE = 3"), ("Rounds up", "Ceiling"), ("import math", "import cmath")],
)
def test_a_file_that_differs_in_one_line_changes_that_line(old, new):
    assert into(FILE, FILE.replace(old, new), "price") == FILE.replace(old, new)


def test_a_changed_constant_is_taken():
    assert into(FILE, "RATE = 5\n", "price") == FILE.replace("2  # per item", "5")


def test_new_imports_constants_and_helpers_come_before_their_use():
    proposal = (
        "import math\nimport operator\nFEE = 1\ndef scale(n):\n    return operator.mul(n, RATE)\n"
        "def price(n):\n    return scale(n) - FEE\n"
    )
    assert into(FILE, proposal, "price") == FILE.replace(
        "import math\n", "import math\nimport operator\n"
    ).replace(
        "def price(n):\n    return whole(n * RATE) + 1",
        "FEE = 1\n\n\ndef scale(n):\n    return operator.mul(n, RATE)\n\n\n"
        "def price(n):\n    return scale(n) - FEE",
    )


def test_a_fixed_helper_does_not_displace_the_entry_point():
    fix = "def whole(x):\n    return math.floor(x)\n"
    assert into(FILE, fix, "price") == FILE.replace("ceil", "floor")


def test_a_table_that_is_filled_at_the_top_is_mended_not_doubled():
    original = "T = []\nfor i in range(1, 9):\n    T.append(i)\ndef f(n):\n    return T[n]\n"
    fixed = original.replace("1, 9", "9").replace("T[n]", "T[n % 9]")
    assert into(original, fixed, "f") == fixed


def test_indentation_follows_the_original_but_strings_do_not():
    original = "def f():\n\treturn ''\n"
    proposal = "def f():\n    if 1:\n        # why\n        return '''a\n    b'''\n"
    assert (
        into(original, proposal, "f") == "def f():\n\tif 1:\n\t\t# why\n\t\treturn '''a\n    b'''\n"
    )


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("class Solution:", "class Solution"),
        ("        return 0", "return 0"),
        ("    def other", "  def other"),
        ("// 2)", "// 2"),
        ("        return 7", '        """Seven\n        return 7'),
    ],
)
def test_a_whole_proposal_leaves_nothing_of_a_broken_original(old, new):
    assert into(CLASS.replace(old, new), FIXED_CLASS, "depth") == FIXED_CLASS


def test_the_rest_of_a_broken_file_is_kept():
    assert into(FILE.replace("price(n):", "price(n)"), PRICE, "price") == FIXED


def test_a_reference_is_adapted_to_the_entry_point_without_its_demonstration():
    entry = signatures(CLASS)[0]
    cached = f"@cache\n{FUNCTION}"
    assert splice("", f"{cached}print(depth(4))\n", entry) == (
        f"{cached}\n\nclass Solution:\n    def depth(self, n):\n        return depth(n)\n"
    )


def test_a_class_with_state_is_called_through_a_function():
    proposal = "class Solution:\n    def f(self, x):\n        self.x = x\n        return x\n"
    assert into("def f(x):\n    return 0\n", proposal, "f") == (
        f"{proposal}\ndef f(x):\n    return Solution().f(x)\n"
    )


def test_a_program_is_replaced_whole_unless_only_a_function_comes():
    original = "def f(x):\n    return x\n\nprint(f(input()))\n"
    entry = Signature("main", "program")
    assert splice(original, "print(2 * input())\n", entry) == "print(2 * input())\n"
    assert splice(original, "def f(x):\n    return 2\n", entry) == original.replace("n x", "n 2")


def test_a_statement_that_cannot_work_goes_when_its_class_is_restated_without_it():
    assert into(f"{CLASS}    console.log(7)\n", FIXED_CLASS, "depth") == FIXED_CLASS


@pytest.mark.parametrize("name", ["__setitem__", "__init__"])
def test_no_other_method_stands_in_for_a_special_one(name):
    original = f"class Box:\n    def {name}(self, key, value):\n        self.key = key\n"
    entry = replace(signatures(original.replace(name, "put"))[0], name=name)
    other = "\n    def store(self, key, value):\n        self.value = value\n"
    with_helper = original.replace("class Box:", f"class Box:{other}")
    assert splice(original, f"class Box:{other}", entry) == with_helper
    fixed = with_helper.replace("= key", "= value")
    assert splice(original, fixed, entry) == fixed
