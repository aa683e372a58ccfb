import warnings

import pytest
from hypothesis import given
from hypothesis import strategies as st

from falsework.languages.python.signatures import signatures
from falsework.languages.python.splice import splice
from falsework.languages.python.syntax import definitions, diagnose, tokens

SHELF = '''\
import math


@cache
def area(r):
    """The area of a circle."""
    return math.pi * square(r)


class Shelf:
    def add(self, book: str, copies: int = 1) -> None:
        self.books = [book] * copies

    def count(self):
        return len(self.books)
'''


def texts(code):
    return [token.text for token in tokens(code)]


@pytest.mark.parametrize(
    "code",
    ["def f(:\n", "return 1\n", "def f():\n    break\n", "x = 1\0\n", "(" * 999, "x = '\ud800'"],
)
def test_whatever_compile_refuses_is_diagnosed(code):
    assert diagnose(code) is not None


def test_a_diagnosis_names_the_line():
    assert diagnose("x = 1\nif x\n    pass\n").line == 2


def test_diagnosing_neither_runs_nor_warns():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert diagnose("raise SystemExit('\\d' is 1)\n") is None
    assert not caught


def test_definitions_have_their_lines_owner_docstring_and_mentions():
    area, shelf, add, count = definitions(SHELF)
    assert (area.first_line, area.last_line, area.docstring) == (4, 7, "The area of a circle.")
    assert "square" in area.mentions
    assert "area" not in area.mentions
    assert (shelf.kind, add.owner, count.last_line) == ("class", "Shelf", 15)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("square(r)", "square(r"),
        ("def count(self):", "def count(self)"),
        ("    def add", "def add"),
        ("        return len", "return len"),
        ("[book] * copies", "[book * 'copies"),
        ('circle."""', "circle."),
    ],
)
def test_definitions_survive_syntax_errors(old, new):
    def places(code):
        return [(d.name, d.owner, d.first_line, d.last_line) for d in definitions(code)]

    assert places(SHELF.replace(old, new)) == places(SHELF)


def test_an_unclosed_docstring_never_gives_away_a_body():
    code = (
        'def f(x):\n    """Doubles.\n    return x * 2\n\ndef g(x):\n    """Halves."""\n    pass\n'
    )
    assert [(d.name, d.docstring) for d in definitions(code)] == [("f", ""), ("g", "")]


def test_comments_layout_quotes_and_annotations_are_not_tokens():
    plain = "def f(a, b=1):\n  return g(['x', a], (b,))\n"
    fancy = (
        'def f(a: List[int], b: int = 1) -> tuple[int, int]:\n\t"""Doc."""\n'
        '\treturn g(  # why\n["x", a,],\n (b,),\n)\n'
    )
    assert texts(plain) == texts(fancy)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("for x in y:\n  a()\n  b()\n", "for x in y:\n  a()\nb()\n"),
        ("x = (1,)\n", "x = (1)\n"),
        ("x = y[1,]\n", "x = y[1]\n"),
        ("def f(x: Lisst): pass\n", "def f(x: List): pass\n"),
    ],
)
def test_what_changes_behaviour_changes_the_tokens(one, other):
    assert texts(one) != texts(other)


@pytest.mark.parametrize("colon", [":", ""])
def test_only_names_that_the_program_binds_are_renamable(colon):
    code = f"def f(key){colon}\n    count = sorted(key, key=len).count(1)\n    return count\n"
    renamable = [token.text for token in tokens(code) if token.renamable]
    assert renamable == ["f", "key", "count", "key", "count"]


PARTS = ["def ", "class ", "f", "self", "(", ")", "[", ":", ",", "\n", "\n  ", "'", '"""', "=", "@"]


@given(*[st.lists(st.sampled_from([*PARTS, "->", "\\", "#", "*", "async "])).map("".join)] * 2)
def test_no_text_makes_reading_or_splicing_raise(code, other):
    assert all(d.first_line <= d.last_line for d in definitions(code))
    assert all(token.line >= 1 for token in tokens(code))
    for entry in [None, *signatures(code)]:
        assert isinstance(splice(code, other, entry), str)
