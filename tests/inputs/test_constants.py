import re
from random import Random

import pytest

from falsework.inputs import constants_of
from falsework.inputs.regex_strings import is_regex, matching
from falsework.inputs.text_formats import format_like, formats_in, formats_named
from falsework.languages import language_named


@pytest.mark.parametrize(
    ("language", "code", "wanted"),
    [
        (
            "python",
            "m = 10**9 + 7\nif x > -5 and s == 'a\\n': y = 0x1F",
            {10**9 + 7, -5, "a\n", 31},
        ),
        ("cpp", "long f() { char c = 'q'; return (1 << 20) % 1'000LL; }", {"q", 2**20, 1000}),
        ("java", 'class A { double d = 2.5f; long m = 1_000L * 3; String s = "hi"; }', {2.5, 3000}),
    ],
)
def test_literals_and_formulas_are_found(language, code, wanted):
    assert wanted <= set(constants_of(code, language_named(language)))


def test_a_subtraction_a_comment_and_a_huge_power_give_no_constant():
    code = '"""About 77."""\ny = x - 3  # 88\nz = 9**9**9\n'
    assert constants_of(code, language_named("python")) == (3, 9)


@pytest.mark.parametrize(
    "pattern", [r"\d{4}-(0[1-9]|1[0-2])", r"^(ab|c)+\1$", r"[^a-z\s]\W?\w*", r"#[0-9a-f]{6}"]
)
def test_drawn_strings_match_their_regular_expression(pattern):
    rng = Random(0)
    drawn = {matching(pattern, rng) for _ in range(30)}
    assert len(drawn) > 5
    assert [text for text in drawn if not re.fullmatch(pattern, text)] == []


def test_a_string_from_an_explosive_expression_stays_short():
    assert 0 < len(matching("((a{900}){900}){900}", Random(0))) <= 200


def test_prose_and_broken_expressions_are_no_regular_expressions():
    assert not any(map(is_regex, ["Enter a number:", "[a-", r"(\d"]))


@pytest.mark.parametrize(
    ("formats", "shape"),
    [
        (formats_named("written as dd/mm/yyyy"), r"[0-3]\d/[01]\d/\d{4}"),
        (formats_in(["%H:%M"]), r"[0-2]\d:[0-5]\d"),
        ([format_like("AB-1234")], r"[A-Z]+-\d{4}"),
    ],
)
def test_a_format_comes_from_words_code_or_an_example(formats, shape):
    rng = Random(0)
    drawn = {matching(formats[0], rng) for _ in range(20)}
    assert len(drawn) > 5
    assert [text for text in drawn if not re.fullmatch(shape, text)] == []
