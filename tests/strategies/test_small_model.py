"""What `sr-exec` does with a model that is small and obeys a grammar."""

from falsework import fix
from falsework.strategies.line_edits import OPENING
from tests.support.scripted_model import ScriptedModel, text_of

RIGHT = """def score(words):
    total = 0
    for word in words:
        if word.isalpha():
            total += len(word)
    return total * total
"""
ONE_SLIP = RIGHT.replace("len(word)", "word.count('e')")
TWO_SLIPS = ONE_SLIP.replace("total * total", "sum([total])")
REFERENCE = (
    "```python\ndef score(words):\n    return len(''.join(filter(str.isalpha, words))) ** 2\n```"
)
WEAK = "Square the count of letters in the words that hold only letters.\n\n"
WEAK += 'Input: words = ["ab", "7"]\nOutput: 4\n'
STRONG = WEAK + "".join(
    f'\nInput: words = ["{word}", "x1"]\nOutput: {len(word) ** 2}\n'
    for word in ("abracadabra", "institutionalisation", "lightning")
)


def edit(old, new):
    return f"{OPENING}{old}`. It should be `{new}`"


LENGTH = edit("total += word.count('e')", "total += len(word)")
SQUARE = edit("return sum([total])", "return total * total")
IDLE = edit("total = 0", "total = 1 - 1")


def repair(code, spec, quick_repairs=False, **script):
    model = ScriptedModel("No.", local=True, **script)
    result = fix(code, spec, model=model, quick_repairs=quick_repairs)
    return result, model.requests


def test_an_edit_that_passes_strong_tests_takes_one_request_and_no_reference():
    result, [asked] = repair(ONE_SLIP, STRONG, A1=LENGTH)
    assert (result.code, result.evidence, result.doubts) == (RIGHT, "tested", ())
    assert "gives 0; expected 4" in text_of(asked)
    assert (asked.prefill, asked.draws, asked.temperature) == (OPENING, 1, 0)
    assert "total += word.count('e')`. It should be" in asked.grammar


def test_edits_of_several_draws_are_combined():
    result, asked = repair(TWO_SLIPS, STRONG, A1=SQUARE, I3=f"{IDLE}\n{LENGTH}")
    assert result.code == RIGHT
    assert [each.draws for each in asked] == [1, 4]


def test_quick_repairs_complete_an_edit_that_is_nearly_right():
    nearly = edit("total += hash(word[:0])", "total += len(word) + 1")
    result, asked = repair(
        RIGHT.replace("len(word)", "hash(word[:0])"), STRONG, quick_repairs=True, A1=nearly
    )
    assert (result.code, len(asked)) == (RIGHT, 1)


def test_the_search_goes_on_from_an_edit_that_gets_past_a_missing_name():
    code = RIGHT.replace("len(word)", "size(word)").replace("total * total", "square(total)")
    first = edit("total += size(word)", "total += len(word)")
    result, asked = repair(
        code, STRONG, A1=first, I3=edit("return square(total)", "return total * total")
    )
    assert result.code == RIGHT
    assert "'square' is not defined" in text_of(asked[1])


def test_lines_that_only_failing_tests_run_are_named():
    _, asked = repair(ONE_SLIP, WEAK + '\nInput: words = ["7"]\nOutput: 0\n')
    assert "run these lines:\ntotal += word.count('e')\n" in text_of(asked[0])


def test_the_model_s_own_reference_does_not_vouch_for_its_edit():
    result, asked = repair(ONE_SLIP, WEAK, A1=LENGTH, S2=REFERENCE)
    assert (result.code, result.evidence) == (RIGHT, "tested")
    assert "no independent check" in result.summary
    assert [each.step for each in asked] == ["A1", "S2"]


def test_the_user_s_reference_does():
    model = ScriptedModel(A1=LENGTH, local=True)
    reference = REFERENCE.strip("`").removeprefix("python")
    result = fix(ONE_SLIP, WEAK, model=model, reference=reference, quick_repairs=False)
    assert (result.code, result.evidence) == (RIGHT, "cross-checked")


LUCKY = edit("total += word.count('e')", "total += 2")


def test_an_edit_that_only_weak_tests_chose_is_shown_but_unverified():
    result, _ = repair(ONE_SLIP, WEAK, A1=LUCKY)
    assert (result.status, "total += 2" in result.code) == ("unverified", True)
    assert "by luck" in result.doubts[0].text


def test_a_lucky_edit_gives_way_to_a_reference_that_disputes_it():
    result, _ = repair(ONE_SLIP, WEAK, A1=LUCKY, S2=REFERENCE)
    assert (result.origin, result.evidence) == ("reference", "tested")
    assert "A smaller edit passes your tests too" in result.doubts[0].text


def test_a_lucky_edit_is_revised_on_the_input_that_the_reference_disputes():
    again = edit("total += 2", "total += len(word)")
    result, asked = repair(ONE_SLIP, WEAK, A1=LUCKY, S2=REFERENCE, I3=again)
    assert (result.code, result.evidence) == (RIGHT, "tested")
    assert "(the reference)" in text_of(asked[-1])


def test_a_block_that_has_lost_its_indentation_is_asked_for_whole():
    flat = RIGHT.replace("\n    ", "\n")
    result, asked = repair(flat, STRONG, A1=f"```python\n{RIGHT}```")
    assert (result.code, asked[0].grammar) == (RIGHT, None)


def test_it_is_asked_for_no_edit_where_nothing_fails():
    result, asked = repair(RIGHT, STRONG, S2=REFERENCE)
    assert (result.status, [each.step for each in asked]) == ("no-bug-found", ["S2"])


def test_an_expression_of_the_reference_gives_a_fix_of_one_line():
    reference = RIGHT.replace(
        "if word.isalpha():", "if not word.isalpha():\n" + " " * 12 + "continue"
    )
    reference = reference.replace("    total += len", "total += len").replace("total", "letters")
    result, asked = repair(ONE_SLIP, STRONG, A1=IDLE, I3=IDLE, S2=f"```python\n{reference}```")
    assert (result.code, result.evidence) == (RIGHT, "tested")
    assert asked[-1].step == "S2"
