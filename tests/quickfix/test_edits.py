import pytest

from falsework.core.behaviour import Behaviour
from falsework.core.task import Case
from falsework.languages.python.lexer import rewrite
from falsework.languages.python.parser import parse
from falsework.quickfix.edit_sites import ParsedProgram
from falsework.quickfix.logic import logic_edits
from falsework.quickfix.names import name_edits
from falsework.quickfix.smells import smells
from falsework.quickfix.strength_of_tests import strength


def function(body):
    return "def f(xs, n):\n" + "".join(f"    {row}\n" for row in body.split("\n"))


def variants(code):
    edits = logic_edits(ParsedProgram(code), lambda _: 1.0, Case((), 1), Behaviour("returned"))
    return [rewrite(code, edit.changes) for edit in edits]


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("return 'é' if n < 3 else xs", "return 'é' if n <= 3 else xs"),
        ("return xs[n]", "return xs[n - 1]"),
        ("return 2 * (n + 1)", "return 2 * (n)"),
        ("return n + 4 // 2", "return (n + 4) // 2"),
        ("return n - xs[0]", "return abs(n - xs[0])"),
        ("return min(xs)", "return max(xs)"),
        ("return sorted(xs)", "return sorted(xs, reverse=True)"),
        ("return xs.sort()", "return sorted(xs)"),
        ("print(n)", "return n"),
        ("n == 3\nreturn n", "n = 3\nreturn n"),
        ("m = n * 2", "m = n * 2\nreturn m"),
        ("# n += 1\nreturn n", "n += 1\nreturn n"),
        ("for x in xs:\n    n += x\n    return n", "for x in xs:\n    n += x\nreturn n"),
        ("return xs[n + 1] * xs[-n + 1]", "return xs[n] * xs[-n]"),
        ("if n:\n    return True\nreturn False", "if n:\n    return False\nreturn True"),
        ("a = xs[0]\nb = xs[n]\nreturn a - b", "b = xs[0]\na = xs[n]\nreturn a - b"),
        ("if xs in n:\n    print(xs)", "if n in xs:\n    print(n)"),
        ("for x in xs:\n    t = 0\n    t += x", "t = 0\nfor x in xs:\n    t += x"),
        (
            "t = 0\nfor x in xs:\n    t += 1\n    if x:\n        print(t)",
            "t = 0\nfor x in xs:\n    t += 1\n    if x:\n        print(t)\n        t = 0",
        ),
        ("return n + xs[0]", "return (n + xs[0]) / 2"),
        ("for x in xs:\n    n = x * 2", "for x in xs:\n    n = max(n, x * 2)"),
        ("for x in xs:\n    n = min(xs)", "for x in xs:\n    n = min(n, x)"),
        ("print(xs[0].size)\nreturn n + 2", "print(xs[0].size)\nreturn xs[0].size + 2"),
        ("m = (n + 3)", "m = (n + 3) // 2"),
        ("if n:\n    return xs\nreturn n", "if n:\n    return n\nreturn xs"),
        ("return max(xs)", "return max(xs, key=len)"),
        ("return n in 'aeiou'", "return n.lower() in 'aeiou'"),
        (
            "t = 0\nfor x in xs:\n    if x:\n        n += 1\nreturn t",
            "t = 0\nfor x in xs:\n    if x:\n        n += 1\n    else:\n        t += 1\nreturn t",
        ),
        ("return 'True'", "return True"),
        ("for x in xs:\n    xs.remove(n)", "for x in list(xs):\n    xs.remove(n)"),
        ("return 0 if xs == [] else n", "return 0 if len(xs) == 0 else n"),
    ],
)
def test_the_edit_is_on_offer(wrong, right):
    assert function(right) in variants(function(wrong))


def test_nearly_every_edit_gives_a_program_that_parses():
    body = (
        "best, i = [0] * (n + 1), 0\nwhile i < len(xs) and not best[i]:\n"
        "    best[i] = max(best[i - 1], -xs[i] ** 2); i += 1\n"
        "    if xs[i:] in (1, 2): break\nreturn [x for x in best[1:n] if x % 2 == 0]"
    )
    found = variants(function(body))
    assert len(found) > 100
    assert sum(parse(code) is None for code in found) < len(found) / 50


@pytest.mark.parametrize(
    ("head", "owner", "dropped"),
    [("import math", "math", False), ("class Box: pass", "Box", False), ("", "xs", True)],
)
def test_a_call_is_reduced_to_a_value_but_not_to_a_module_or_class(head, owner, dropped):
    code = f"{head}\n" + function(f"if not {owner}.get(n):\n    return 1")
    assert (code.replace(".get(n)", "") in variants(code)) is dropped


def test_the_tests_in_a_file_are_never_edited():
    tail = "\ndef test_f():\n    assert f([1], 2) == 3\n\nassert f([], 0) == 0\n"
    found = variants(function("return n + 1") + tail)
    assert found
    assert all(code.endswith(tail) for code in found)


@pytest.mark.parametrize(
    ("wrong", "error", "right"),
    [
        (function("total = 1\nreturn totl"), "totl", function("total = 1\nreturn total")),
        (function("n = 1\nreturn true"), "true", function("n = 1\nreturn True")),
        (function("n = 1\nreturn Math.max(xs)"), "Math", function("n = 1\nreturn max(xs)")),
        (
            function("n = 4\nreturn sqrt(n)"),
            "sqrt",
            "from math import sqrt\n" + function("n = 4\nreturn sqrt(n)"),
        ),
        (
            "class A:\n  def f(self):\n    return g()\n  def g(self): pass\n",
            "g",
            "class A:\n  def f(self):\n    return self.g()\n  def g(self): pass\n",
        ),
    ],
)
def test_the_likeliest_edit_for_an_unknown_name_is_the_plain_one(wrong, error, right):
    edits = name_edits(ParsedProgram(wrong), f"NameError: name '{error}' is not defined", 3)
    assert rewrite(wrong, max(edits, key=lambda edit: edit.weight).changes) == right


@pytest.mark.parametrize(
    ("body", "smell"),
    [
        ("return xs", "ignored parameter"),
        ("m = n\nreturn xs", "unused variable"),
        ("return xs\nreturn n", "unreachable code"),
        ("return xs[n - n]", "operand twice"),
    ],
)
def test_what_nobody_writes_on_purpose_is_noticed(body, smell):
    assert list(smells(ParsedProgram(function(body)))) == [smell]


def test_varied_answers_are_stronger_evidence_than_one_truth_value_repeated():
    assert strength([Case((i,), True) for i in range(5)]) < strength([Case((), [3, 1, 4])])
