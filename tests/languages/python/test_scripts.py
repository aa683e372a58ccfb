from textwrap import dedent

import pytest

from falsework.core.signature import Signature
from falsework.core.task import Script
from falsework.languages.protocol import Conditions
from falsework.languages.python.runtime import run_script

F = Signature("f")

PROGRAM = """
import collections, dataclasses, datetime, decimal, fractions

class Refused(ValueError):
    def __init__(self, code):
        super().__init__(f"refused {code}")
        self.code = code

@dataclasses.dataclass
class Point:
    x: int
    y: int
    def __add__(self, other): return Point(self.x + other.x, self.y + other.y)

class Stack:
    def __init__(self): self.items = []
    def push(self, x): self.items.append(x)
    def __len__(self): return len(self.items)
    def __getitem__(self, at): return self.items[at]

Pair = collections.namedtuple("Pair", "a b")

def f(x):
    if x < 0:
        raise Refused(x)
    return x * 2

def sort(rows, key=None):
    for row in rows:
        row.sort(key=key)
    return rows

def naturals():
    n = 0
    while True:
        yield n
        n += 1

def reverse(head):
    before = None
    while head:
        head.next, before, head = before, head, head.next
    return before

def exact():
    return fractions.Fraction(1, 3), decimal.Decimal("0.10"), datetime.date(2020, 2, 29), Pair(1, 2)

def greet(name): print("hello", name)
def complain(): print("no", file=__import__("sys").stderr)
async def later(x): return x
"""


@pytest.fixture
def check(sandbox):
    def check(source, code=PROGRAM, entry=F, function=None, doctest=False, **conditions):
        together = conditions.pop("together", False)
        script = Script(dedent(source), function=function, doctest=doctest, together=together)
        return run_script(sandbox, dedent(code), entry, script, Conditions(**conditions))

    return check


@pytest.mark.parametrize(
    "source",
    [
        "for i in range(50): assert f(i) == candidate(i) == 2 * i",
        "from anything.at_all import f as g\nassert g(1) == 2",
        "import solution\nassert solution.f(1) == 2",
        "from src import mine\nassert mine.f(1) == 2",
        "from . import f\nassert f(1) == 2",
        "from queue import f\nassert f(1) == 2",
        "from whatever import *\nassert math.isclose(f(0.5), 1)",
        "rows = [[2, 1]]; row = rows[0]\nassert sort(rows) is rows and row == [1, 2]",
        "assert sort([[1, 2]], key=lambda x: -x) == [[2, 1]]",
        "assert list(islice(naturals(), 3)) == [0, 1, 2]",
        "assert Point(1, 2) + Point(1, 1) == Point(2, 3) != Point(3, 2)",
        "assert isinstance(Point(1, 2), Point) and not isinstance(Stack(), Point)",
        "assert len({Point(1, 2), Point(1, 2)}) == 1",
        "s = Stack(); s.push(4); s.items.append(5)\nassert (len(s), s[1], [*s]) == (2, 5, [4, 5])",
        "s = Stack(); held = s.items; len(s); held.append(1)\nassert 1 in s",
        "assert reverse(ListNode(1, ListNode(2))) == ListNode(2, ListNode(1))",
        """
        class Link:
            def __init__(self, val, next=None): self.val, self.next = val, next
        tail = Link(2)
        assert reverse(Link(1, tail)) is tail and tail.next.val == 1
        """,
        """
        import datetime, decimal, fractions
        third, tenth, day, pair = exact()
        assert third * 3 == 1 and tenth == decimal.Decimal("0.1")
        assert day == datetime.date(2020, 2, 29) and pair.b == 2
        """,
        "with pytest.raises(Refused, match='refused -1') as e: f(-1)\nassert e.value.code == -1",
        "with pytest.raises(ValueError): f(-1)\nwith pytest.raises(TypeError): f('a')",
        "class Own(Exception): pass\ndef key(x): raise Own\npytest.raises(Own, sort, [[1]], key)",
        "from pytest import approx\nassert [f(0.1) + 0.1] == approx([0.3]) != [0.31]",
        "assert f.__name__ == 'f' and Point.__doc__.startswith('Point(')",
        "import asyncio\nassert asyncio.run(later(3)) == 3",
    ],
)
def test_a_true_test_passes(check, source):
    outcome = check(source)
    assert (outcome.ending, outcome.error) == ("returned", "")


def test_a_failed_assert_gives_its_text_its_values_and_the_calls(check):
    outcome = check("for n in range(100):\n    assert f(n) == min(2 * n, 99), n", cover=True)
    assert outcome.error == (
        "AssertionError: assert f(n) == min(2 * n, 99), but 100 == 99 is false; 50"
    )
    assert (outcome.calls[0], outcome.calls[-1], len(outcome.calls)) == (
        ((0,), 0),
        ((50,), 100),
        16,
    )
    assert 26 in outcome.lines
    assert 25 not in outcome.lines


def test_an_error_in_the_program_has_its_line(check):
    outcome = check("f(-1)")
    assert (outcome.ending, outcome.error, outcome.line) == ("raised", "Refused: refused -1", 25)


@pytest.mark.parametrize(
    "source",
    ["assert f() == 1", "assert [f()] == [[1]]", "assert abs(f() - 1) < 1", "assert 1 in f()"],
)
def test_an_object_that_agrees_to_everything_fails(check, source):
    code = """
    class Yes:
        __eq__ = __lt__ = __contains__ = lambda self, other: True
        __sub__ = lambda self, other: 0
    def f(): return Yes()
    """
    assert check(source, code).ending == "raised"


@pytest.mark.parametrize(
    ("body", "ending"),
    [
        ("exit(0)", "raised"),
        ("import os; os._exit(0)", "crashed"),
        ("import unittest; raise unittest.SkipTest", "raised"),
        ("return callback.__globals__['SECRET']", "raised"),
        ("while True: pass", "time-limit"),
        ("import time; time.sleep(100)", "time-limit"),
    ],
)
def test_the_program_cannot_dodge_the_test(check, body, ending):
    source = "SECRET = 7\nassert f(lambda: 0) == SECRET"
    assert check(source, f"def f(callback):\n    {body}", cpu=0.1).ending == ending


def test_the_program_cannot_replace_the_tests_builtins(check):
    assert not check("assert all([f()])", "def all(x): return True\ndef f(): return 0").returned


def test_an_endless_test_is_ended(check):
    assert check("while True: f(1)", cpu=0.1).ending == "time-limit"


def test_a_program_that_does_not_compile_is_reported_as_such(check):
    assert check("assert f(1)", "def f(:").ending == "compile-error"


def test_a_method_is_reached_by_class_by_name_and_as_candidate(check):
    outcome = check(
        "assert Solution().f(1) == f(x=2) - 1 == candidate(1)",
        "class Solution:\n    def f(self, x): return x",
        Signature("f", owner="Solution"),
    )
    assert (outcome.ending, outcome.calls) == ("returned", (((1,), 1), ((2,), 2), ((1,), 1)))


def test_a_design_class_is_recorded_as_one_input(check):
    outcome = check("s = Stack(); s.push(1)", entry=Signature("Stack", "design"))
    assert outcome.calls == (((["Stack", "push"], [[], [1]]), [None, None]),)


SUITE = """
import unittest
import pytest

@pytest.fixture(params=[1, 2])
def number(request):
    yield request.param

@pytest.mark.parametrize("x, y", [(1, 2), pytest.param(1, 3, marks=pytest.mark.xfail)])
def test_right(x, y, number):
    assert f(x * number) == y * number

@pytest.mark.parametrize("x", [0, 1])
def test_wrong(x):
    assert f(x) == x

def test_no_error():
    with pytest.raises(Refused):
        f(1)

@pytest.mark.skip(reason="later")
def test_skipped():
    assert False

def test_prints(capsys):
    greet("you")
    assert capsys.readouterr().out == "hello you\\n"

def test_complains(capsys):
    complain()
    assert capsys.readouterr() == ("", "no\\n")

@pytest.mark.skipif("1 > 2", reason="a condition in a string is evaluated")
@pytest.mark.xfail(strict=True)
def test_should_fail():
    f(1)

@pytest.mark.xfail
def test_does_fail():
    f(-1)

@pytest.fixture(scope="module")
def shared():
    return []

@pytest.mark.parametrize("n", [1, 2])
def test_scope(shared, n):
    shared.append(n)
    assert f(len(shared)) == 2 * n

def test_plugin(mocker): ...

async def test_later():
    assert await later(1) == 2

class TestPlain:
    def setup_method(self): self.x = 2
    @pytest.fixture
    def four(self): return 4
    def test_right(self, four): assert f(self.x) == four

class Unit(unittest.TestCase):
    def setUp(self): self.x = 2
    def test_right(self):
        self.assertEqual(f(self.x), 4)
        self.assertRaises(Refused, f, -1)
        self.assertIsInstance(Point(1, 2), Point)
    def test_wrong(self):
        with self.subTest():
            self.assertEqual(f(self.x), 5)

if __name__ == "__main__":
    unittest.main()
"""


@pytest.mark.parametrize(
    ("function", "error", "value"),
    [
        ("test_right", "", None),
        ("test_wrong", "AssertionError: assert f(x) == x, but 2 == 1 is false", None),
        ("test_no_error", "Failed: DID NOT RAISE Refused", None),
        ("test_skipped", "", "skipped"),
        ("test_prints", "", None),
        ("test_complains", "", None),
        ("test_should_fail", "Failed: [XPASS(strict)] ", None),
        ("test_does_fail", "", "skipped"),
        ("test_scope", "", None),
        ("test_plugin", "Failed: fixture 'mocker' not found", None),
        ("test_later", "AssertionError: assert await later(1) == 2, but 1 == 2 is false", None),
        ("TestPlain.test_right", "", None),
        ("Unit.test_right", "", None),
        ("Unit.test_wrong", "AssertionError: 4 != 5", None),
    ],
)
def test_test_functions_run_as_under_pytest(check, function, error, value):
    outcome = check(SUITE, function=function)
    assert (outcome.error.strip(), outcome.value) == (error.strip(), value)


def test_a_doctest_session_is_checked(check):
    session = """
    >>> p = Point(1, 2)
    >>> p
    Point(x=1, y=2)
    >>> greet("you")
    hello you
    >>> f(-1)
    Traceback (most recent call last):
    mine.Refused: refused -1
    >>> f(2)
    5
    """
    assert check(session, doctest=True).error == "Failed: f(2) gave 4, expected 5"


@pytest.mark.parametrize(
    ("source", "passes"),
    [
        ("assert Half(1, 2) == Half(2, 4) and Half(4, 2) == 2 and f() == Half(3, 6)", True),
        ("assert Plain() == Plain()", False),
    ],
)
def test_objects_that_the_test_builds_are_equal_as_their_class_says(check, source, passes):
    code = """
    class Half:
        def __init__(self, a, b): self.a, self.b = a, b
        def __eq__(self, other): return self.a / self.b == other
    class Plain: pass
    def f(): return Half(1, 2)
    """
    assert check(source, code).returned == passes


@pytest.mark.parametrize("together", [False, True])
def test_a_test_that_never_runs_the_program_says_so(check, together):
    values = [check(s, together=together).value for s in ("assert f", "greet(1)", "f(1)")]
    assert values == ["never-called", None, None]


def test_a_test_beside_the_program_still_records_its_calls(check):
    code = "def f(n, *, by=1): return n and by + f(n - 1, by=by)"
    assert check("assert f(3, by=2) == 6", code, together=True).calls == (((3, 2), 6),)


def test_a_program_beside_its_test_cannot_skip_it(check):
    code = "import unittest\ndef f(): raise unittest.SkipTest"
    assert check("f()", code, together=True).ending == "raised"


def test_only_a_test_that_needs_pytest_waits_for_it(check):
    source = "import sys\ndef test_it(): assert f(1) and '_py' + 'test' not in sys.modules"
    assert check(source, function="test_it").returned


@pytest.mark.parametrize("together", [False, True])
def test_a_doctest_has_the_files_imports_and_overlooks_debug_prints(check, together):
    code = "import fractions as fr\ndef f():\n    print('here')\n    return 1"
    session = ">>> f()\n1\n>>> fr.Fraction(_, 2)\nFraction(1, 2)"
    assert check(session, code, doctest=True, together=together).error == ""
