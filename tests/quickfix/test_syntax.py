from itertools import chain
from random import Random

import pytest

from falsework.languages.python.parser import diagnose
from falsework.quickfix.syntax import mend

SOUND = '''\
class Tally:
    def count(self, words, limit):
        """Count the long words."""
        total = 0  # so far, café
        for word in words:
            if len(word) == limit and word != "none":
                total += 1
            elif not word:
                print("empty", word)
        return max(total, 0)
'''
SLIPS = [
    ("in words:", "in words"),
    ("limit):", "limit:"),
    ("max(total, 0)", "max(total, 0"),
    ("max(total, 0)", "max(total, 0]"),
    ("max(total, 0)", "max(total, 0))"),
    ('"none":', '"none:'),
    ('"empty", word', "“empty”, word"),
    ('"empty", word', '"empty" word'),
    ('words."""', "words."),
    ('words."""', 'words."'),
    ("== limit", "= limit"),
    (" and ", " && "),
    ("total += 1", "total++"),
    ("elif not word", "else if !word"),
    ("def count", "function count"),
    ("return max", "retrun max"),
    ("total = 0", "int total = 0"),
    ("  # so far", "  // so far ..."),
    ("        total = 0", "          total = 0"),
    ("        total = 0", "\t\ttotal = 0"),
    ("                total +=", "            total +="),
    ("            elif", "          elif"),
    ("    def count", "def count"),
]


@pytest.mark.parametrize(("right", "wrong"), SLIPS)
def test_a_slip_is_undone_and_no_other_byte_changes(right, wrong):
    expected = SOUND.replace("so far", "so far ...") if "//" in wrong else SOUND
    assert mend(SOUND.replace(right, wrong))[0].code == expected


def test_several_slips_are_undone_together_and_each_is_named():
    broken = SOUND.replace("in words:", "in words").replace("== limit", "= limit")
    best = mend(broken.replace("0)\n", "0\n"))[0]
    assert best.code == SOUND
    assert best.cause() == (
        "Line 5 lacked a colon, line 6 had `=` where `==` was needed, "
        "and line 10 never closed a `(`."
    )


def test_a_whole_block_is_moved_back():
    rows = SOUND.splitlines(keepends=True)
    moved = [*rows[:4], *(f"    {row}" for row in rows[4:9]), rows[9]]
    assert mend("".join(moved))[0].code == SOUND


def test_braces_become_blocks():
    code = "def f(x) {\n    if (x > 1) {\n        return 1\n    }\n    return 0\n}\n"
    assert " ".join(mend(code)[0].code.split()) == "def f(x): if (x > 1): return 1 return 0"


def test_a_bracket_that_could_close_in_two_places_gives_both_readings():
    codes = [reading.code for reading in mend("y = len(a + b\n")]
    assert codes[0] == "y = len(a + b)\n"
    assert "y = len(a) + b\n" in codes


def test_most_damaged_code_is_mended_and_every_reading_compiles():
    rng, broken = Random(0), []
    while len(broken) < 12:
        code = SOUND
        for place in rng.sample(range(len(SOUND) - 3), rng.randint(1, 3)):
            code = code[:place] + rng.choice([*"(:'= \n", ""]) + code[place + 1 :]
        if diagnose(code):
            broken.append(code)
    mended = [mend(code) for code in broken]
    assert sum(map(bool, mended)) >= 9
    for reading in chain.from_iterable(mended):
        compile(reading.code, "reading", "exec")


def test_a_guess_is_made_alike_wherever_the_slip_recurs():
    code = "def f(a):\n" + "".join(f"    if a[{n}] = 1:\n        return {n}\n" for n in range(4))
    (reading,) = [v for v in mend(code) if v.code == code.replace(" = ", " != ")]
    assert reading.count("syntax-guess") == 4
