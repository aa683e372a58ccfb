"""All that a call does is compared, and convicts only where it is the result or is spoken of."""

import runpy

import pytest

from falsework import check
from falsework.intake.function_task import read_task
from falsework.intake.stated_effects import StatedEffects, read_effects
from falsework.pipeline.regression_test import regression_test
from falsework.text.source import read_source

SORTS = "def top(xs: list[int]):\n    xs.sort()\n    return xs[-1:]\n"
COPIES = "def top(xs):\n    return sorted(xs)[-1:]\n"
NOISY = "def top(xs: list[int]):\n    print('debug', xs)\n    return [max(xs)] if xs else []\n"
HALVES = "def half(n: int):\n    return n // 2\n"
REFUSES = "def half(n):\n    if n % 2:\n        raise ValueError(n)\n    return n >> 1\n"
ACCOUNT = "class Account:\n    def open(self, n: int):\n        self.balance = {}\n"
SAVES = "def save(n: int):\n    with open('n.txt', 'w') as file:\n        file.write(str({}))\n"
GREETS = "def greet(n: int):\n    print({})\n"

CONVICTED = {
    "printed": (GREETS.format("'Hi', n"), GREETS.format("f'Hello {n}'"), None),
    "arguments": (SORTS, COPIES, "Return the largest, in a list. Do not change `xs`."),
    "exception": (HALVES, REFUSES, "Halve n. Raises ValueError if it is odd."),
    "receiver": (ACCOUNT.format("n + 1"), ACCOUNT.format("n"), None),
    "files": (SAVES.format("n + 1"), SAVES.format("n"), None),
    "value": (
        "SEEN = []\ndef wrap(n: int):\n    SEEN.append(n)\n    return SEEN\n",
        "def wrap(n):\n    return [n]\n",
        None,
    ),
}


@pytest.mark.parametrize("aspect", CONVICTED)
def test_each_part_of_a_behaviour_convicts_and_its_emitted_test_tells_the_two_apart(
    tmp_path, aspect
):
    wrong, right, spec = CONVICTED[aspect]
    found = check(wrong, spec, reference=right, model="none").counterexample
    assert (found.aspect, bool(found.earlier)) == (aspect, aspect == "value")

    file, test = tmp_path / "code.py", tmp_path / "test_code.py"
    file.write_text(wrong)
    task = read_task(wrong, description=spec)
    test.write_text(regression_test(test, read_source(file), task, found))
    with pytest.raises(AssertionError):
        runpy.run_path(str(test))["test_regression"]()
    file.write_text(right)
    runpy.run_path(str(test))["test_regression"]()


@pytest.mark.parametrize("code", [SORTS, NOISY])
def test_an_effect_that_nobody_speaks_of_convicts_nobody(code):
    result = check(code, "Return the largest, in a list.", reference=COPIES, model="none")
    assert (result.status, result.evidence) == ("no-bug-found", "cross-checked")


def test_a_refusal_that_only_the_reference_makes_is_a_doubt():
    result = check(HALVES, reference=REFUSES, model="none")
    assert result.status == "no-bug-found"
    assert "The reference raises an error for half(" in result.doubts[0].text
    assert result.checked.dropped


@pytest.mark.parametrize(
    ("text", "effects"),
    [
        ("Print each name on a line.", StatedEffects(prints=True)),
        ("For example: print(f(1))", StatedEffects()),
        ("It doesn't mutate its input.", StatedEffects(keeps_arguments=True)),
        ("Return a new list of the evens.", StatedEffects(keeps_arguments=True)),
        ("Throw an error for an empty list.", StatedEffects(raises=True)),
        ("Raises:\n  KeyError: if absent", StatedEffects(exceptions={"KeyError"}, raises=True)),
        ("I get a KeyError here.", StatedEffects()),
    ],
)
def test_what_a_description_says_of_effects_is_read(text, effects):
    assert read_effects(text, ()) == effects
