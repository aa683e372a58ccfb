import pytest

from falsework.core.signature import Parameter, Signature, Type
from falsework.core.values import Opaque
from falsework.languages.python.signatures import signatures

METHOD = Signature("f", owner="Counter")

EVERYTHING = """
import os, sys
write = sys.stdout.write
print("loading")
class Counter:
    def __init__(self): self.seen = []
    def f(self, xs):
        self.seen.append(xs.pop())
        print("one", end=" "); write("two "); sys.stdout.flush(); sys.stdout.buffer.write(b"3")
        os.makedirs("logs"); open("logs/run.txt", "a").write(f"left {xs}")
        return 1 // len(xs)
"""


def test_all_that_a_call_did_is_reported_whether_it_returns_or_raises(each):
    outcomes = each(EVERYTHING, [([1, 2],), ([7],)], METHOD, effects=True)
    assert [(o.ending, o.arguments, o.printed, o.receiver, o.files) for o in outcomes] == [
        ("returned", ([1],), "one two 3", {"seen": [2]}, (("logs/run.txt", "left [1]"),)),
        ("raised", ([],), "one two 3", {"seen": [7]}, (("logs/run.txt", "left []"),)),
    ]


def test_effects_are_reported_only_when_asked_for(once):
    outcome = once(EVERYTHING, [1, 2], entry=METHOD)
    assert (outcome.value, outcome.arguments, outcome.printed, outcome.files) == (1, None, "", ())


def test_unchanged_arguments_are_reported_as_given(once):
    assert once("def f(a, b): return 0", [1], {"k": 2}, effects=True).arguments == ([1], {"k": 2})


def test_a_design_class_reports_its_fields(once):
    code = "class Bag:\n def __init__(self): self.n = 0\n def add(self, *, by): self.n += by"
    entry = signatures(code)[-1]
    assert once(code, ["Bag", "add"], [[], [4]], entry=entry, effects=True).receiver == {"n": 4}


def test_large_effects_are_cut_and_still_differ(each):
    code = """
    class Counter:
        def f(self, last, xs):
            self.table, self.last = [[0] * 999] * 999 + [[n] for n in range(10**4)], last
            xs += range(10**5)
            print("x" * 10**6, last, file=open("big", "w"))
            print("x" * 10**6, last)
    """
    one, two = each(code, [(1, []), (2, [])], METHOD, effects=True)
    too_large = Opaque("list", "too large to compare")
    assert (one.receiver, one.arguments) == ({"table": too_large, "last": 1}, (1, too_large))
    assert len(one.printed) == len(one.files[0][1]) < 10_100
    assert one.printed != two.printed
    assert one.files != two.files


def test_an_argument_left_in_a_cycle_does_not_fail_the_call(once):
    entry = Signature("f", parameters=(Parameter("head", Type("linked-list")),))
    outcome = once("def f(head): head.next = head", [1], entry=entry, effects=True)
    assert (outcome.ending, outcome.arguments) == ("returned", (Opaque("ListNode", "a cycle"),))


@pytest.mark.parametrize(
    "code",
    [
        "def f(seen=[]):\n seen.append(0)\n return len(seen)",
        "def f():\n global n\n n = globals().get('n', 0) + 1\n return n",
        "grid = {'a': [[0]]}\ndef f():\n row = grid['a'][0]\n row[0] += 1\n return row[0]",
        "xs = []\ndef f():\n global xs\n xs.append(0)\n xs = xs[:]\n return len(xs)",
        "class C: n = 0\ndef f():\n C.n += 1\n return C.n",
        "class C: pass\nc = C()\ndef f():\n c.n = getattr(c, 'n', 0) + 1\n return c.n",
        "def g():\n n = 0\n def f():\n  nonlocal n\n  n += 1\n  return n\n return f\nf = g()",
        "from functools import cache\n@cache\ndef g(): pass\ndef f(): return g() or sum(g.cache_info()[:2])",  # noqa: E501
        "import itertools\nids = itertools.count(1)\ndef f(): return next(ids)",
        "import queue\nq = queue.Queue()\ndef f():\n q.put(0)\n return q.qsize()",
        "def f():\n print(file=open('log', 'a'))\n return len(open('log').read())",
    ],
)
def test_calls_share_state_only_when_asked_to(each, code):
    assert [o.value for o in each(code, [()] * 3)] == [1, 1, 1]
    assert [o.value for o in each(code, [()] * 3, keep_state=True)] == [1, 2, 3]


def test_keyword_only_parameters_are_passed_by_name(each):
    code = "def f(a, b=1, *, c=2, d=3): return a, b, c, d"
    outcomes = each(code, [(0,), (0, 5, 6), (0, 5, 6, 7)], signatures(code)[0])
    assert [o.value for o in outcomes] == [(0, 1, 2, 3), (0, 5, 6, 3), (0, 5, 6, 7)]


def test_a_name_lost_to_a_failed_star_import_is_blamed_on_the_import(once):
    outcome = once("from no_such_library import *\ndef f(): return tree()")
    assert outcome.error == "ModuleNotFoundError: No module named 'no_such_library'"
