from types import SimpleNamespace

import pytest

from falsework.changes.observation import Observation, contrasts, is_comparable
from falsework.changes.scripts import Origin, read_script
from falsework.changes.shrink import simpler_scripts
from falsework.changes.wording import describe
from falsework.guest.project.facts import Observer

SCRIPT = read_script("f([1, 2])", {"f": "from m import f"}, Origin("test", "test_it"))


class Account:
    def __init__(self, **fields):
        vars(self).update(fields)


def returned(value):
    observer = Observer(lambda kind: kind is Account)
    observer.observe("result", value)
    return Observation("returned", observer.facts)


def raised(error, meant=False):
    return Observation("raised", error=error, meant=meant)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (returned(0.1 + 0.2), returned(0.3)),
        (returned(SimpleNamespace(x=0.1 + 0.2)), returned(SimpleNamespace(x=0.3))),
        (returned(float("nan")), returned(float("nan"))),
        (returned({"a": 1, "b": 2}), returned({"b": 2, "a": 1})),
        (returned(repr(Account())), returned(repr(Account(other=1)))),
        (returned(x for x in (1, 2)), returned(map(abs, (1, 2)))),
        (returned(Account(_items=[1])), returned(Account(_by_name={1: 1}))),
        (raised("IndexError: list index out of range"), raised("IndexError: pop from empty list")),
    ],
)
def test_the_form_of_the_code_is_no_difference(old, new):
    assert contrasts(SCRIPT, old, new) == []


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        (returned(4), returned(4.0), ("f([1, 2])", "4", "4.0")),
        (returned([1]), returned((1,)), ("f([1, 2])", "[1]", "(1,)")),
        (returned(iter([1])), returned(iter([2])), ("list(f([1, 2]))", "[1]", "[2]")),
        (returned(Account(n=1)), returned(Account(n=2)), ("f([1, 2]).n", "1", "2")),
        (returned(1), raised("KeyError: 3"), ("f([1, 2])", "1", "raises KeyError: 3")),
        (
            raised("ValueError: a", meant=True),
            raised("ValueError: b", meant=True),
            ("f([1, 2])", "raises ValueError: a", "raises ValueError: b"),
        ),
    ],
)
def test_a_difference_is_shown_as_one_would_type_it(old, new, shown):
    difference = describe(SCRIPT, contrasts(SCRIPT, old, new)[0], old, new)
    assert (difference.call, difference.before, difference.after) == shown


@pytest.mark.parametrize(
    ("old", "new", "is_order"),
    [(28817, 28871, False), (-1.25, -2.15, False), ([1, 2], [2, 1], True), ("12", "21", True)],
)
def test_numbers_with_the_same_digits_are_not_one_value_in_two_orders(old, new, is_order):
    found = contrasts(SCRIPT, returned(old), returned(new))
    assert {contrast.is_order for contrast in found} == {is_order}


def test_a_crash_on_a_guessed_type_counts_for_nothing():
    guessed = SCRIPT.varied(SCRIPT.steps, doubtful=True)
    old, new = raised("TypeError: object has no len()"), returned(True)
    assert is_comparable(SCRIPT, old, new)
    assert not is_comparable(guessed, old, new)


def test_a_script_keeps_only_the_setup_that_it_uses_and_names_its_objects():
    setup = {"Cart": "from shop import Cart", "idle": "idle = 1"}
    text = "cart__7 = Cart()\ncart__7.__setitem__('a', [1])\ncart__7.__len__()"
    assert read_script(text, setup, Origin("test")).code.split("\n") == [
        "from shop import Cart",
        "cart = Cart()",
        "argument = [1]",
        "cart['a'] = argument",
        "result = len(cart)",
    ]


def test_simpler_scripts_lose_steps_items_and_keywords():
    script = read_script("a = A()\na.f(1)\na.g('xy', n=20)", {}, Origin("test"))
    simpler = {tuple(text for _, text in other.body[1:]) for other in simpler_scripts(script)}
    assert {("a.g('xy', n=20)",), ("a.f(1)", "a.g('xy')"), ("a.f(1)", "a.g('y', n=20)")} <= simpler
