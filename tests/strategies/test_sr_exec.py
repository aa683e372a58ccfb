import asyncio

import pytest

from falsework import fix
from falsework.errors import ModelError
from falsework.models import Reply
from falsework.quickfix import repair
from tests.support.puzzles import (
    STREAK,
    STREAK_BUGGY,
    STREAK_FIXED,
    STREAK_NEARLY,
    STREAK_REFERENCE,
    STREAK_SECOND_REFERENCE,
    STREAK_WRONG_REFERENCE,
    block,
)
from tests.support.scripted_model import ScriptedModel, text_of

SCAFFOLD = f"""## Reference
{block(STREAK_REFERENCE)}
## Explanation
It tries every span.
## Cases
```json
{{"args": [[7, 7, 7]], "expected": 99}}
{{"args": [[1000]], "expected": 1}}
```
## Generator
```python
import random
def generate(seed):
    rng = random.Random(seed)
    return [[rng.randint(0, 3) for _ in range(rng.randint(1, 6))]]
```
"""


@pytest.fixture(autouse=True)
def brief_search(monkeypatch):
    """Most bugs here need the model, and a search in vain would use up its whole budget."""
    monkeypatch.setitem(repair.__kwdefaults__, "seconds", 0.6)


def steps_of(model):
    return [request.step for request in model.requests]


def test_a_fix_that_agrees_with_a_blind_reference_is_cross_checked():
    analysis = f"## Cause\nThe run is never reset.\n## Fix\n{block(STREAK_FIXED)}"
    model = ScriptedModel(A1=analysis, S2=SCAFFOLD)
    result = fix(STREAK_BUGGY, STREAK, model=model)
    assert (result.status, result.evidence) == ("fixed", "cross-checked")
    assert (result.origin, result.code) == ("candidate", STREAK_FIXED)
    assert result.cause == "The run is never reset."
    assert result.counterexample.args == ([3, 5, 6, 2, 4],)
    assert result.usage.requests == 2
    steps = {step.name: step for step in result.steps}
    assert list(steps)[:7] == ["S1", "S2", "S3", "A1", "I1", "I2", "I3"]
    assert "[7, 7, 7]" in steps["S1"].output
    assert steps["S3"].output == "It tries every span."
    assert not steps["I3"].ran


def test_the_scaffold_never_sees_the_body_and_the_analysis_sees_the_real_failure():
    model = ScriptedModel(A1=block(STREAK_FIXED), S2=STREAK_REFERENCE)
    fix(STREAK_BUGGY, STREAK, model=model)
    asked = {request.step: text_of(request) for request in model.requests}
    assert "def longest_streak(temps" in asked["S2"]
    assert "current" not in asked["S2"]
    assert "gives 4; expected 3" in asked["A1"]


def test_a_hosted_model_gets_both_requests_at_once():
    barrier = asyncio.Barrier(2)

    def together(code):
        async def answer(_):
            await asyncio.wait_for(barrier.wait(), 20)
            return code

        return answer

    model = ScriptedModel(A1=together(STREAK_FIXED), S2=together(STREAK_REFERENCE))
    assert fix(STREAK_BUGGY, STREAK, model=model).evidence == "cross-checked"


def test_a_candidate_that_passes_outranks_a_reference_and_the_input_is_a_doubt():
    result = fix(
        STREAK_BUGGY,
        STREAK,
        model="none",
        candidates=[STREAK_FIXED],
        reference=STREAK_WRONG_REFERENCE.replace('"u" if x <= y', '"u" if x < y or x == y == -50'),
    )
    assert (result.status, result.evidence, result.code) == ("fixed", "tested", STREAK_FIXED)
    assert result.doubts[0].counterexample.args == ([-50, -50],)


def test_a_revision_that_saw_the_reference_is_only_tested():
    model = ScriptedModel(A1=STREAK_NEARLY, S2=STREAK_REFERENCE, I3=STREAK_FIXED)
    result = fix(STREAK_BUGGY, STREAK, model=model)
    assert (result.origin, result.evidence, result.code) == ("integration", "tested", STREAK_FIXED)
    assert "expected 1 (the reference)" in text_of(model.requests[-1])


def test_a_second_blind_reference_cross_checks_a_revision():
    references = [STREAK_REFERENCE, STREAK_SECOND_REFERENCE]
    model = ScriptedModel(A1=STREAK_NEARLY, S2=references, I3=STREAK_FIXED)
    result = fix(STREAK_BUGGY, STREAK, model=model, thorough=True)
    assert (result.origin, result.evidence) == ("integration", "cross-checked")


def test_a_revision_that_copies_the_reference_does_not_unseat_a_passing_candidate():
    model = ScriptedModel(A1=STREAK_FIXED, S2=STREAK_WRONG_REFERENCE, I3=STREAK_WRONG_REFERENCE)
    result = fix(STREAK_BUGGY, STREAK, model=model)
    assert (result.code, result.evidence) == (STREAK_FIXED, "tested")


@pytest.mark.parametrize("rounds", [0, 1, 3])
def test_rounds_are_bounded_and_then_the_reference_is_offered_as_a_rewrite(rounds):
    model = ScriptedModel(A1=STREAK_BUGGY, S2=STREAK_REFERENCE, I3=STREAK_BUGGY)
    result = fix(STREAK_BUGGY, STREAK, model=model, rounds=rounds)
    assert steps_of(model).count("I3") == rounds
    assert (result.status, result.origin) == ("fixed", "reference")
    assert (result.rewrite, result.evidence) == (True, "tested")


def test_a_reference_that_fails_the_tests_is_discarded():
    model = ScriptedModel(A1=STREAK_FIXED, S2="def longest_streak(temps):\n    return 3\n")
    result = fix(STREAK_BUGGY, STREAK, model=model)
    assert (result.status, result.evidence, result.doubts) == ("fixed", "tested", ())


def test_a_reference_that_is_the_fix_under_other_names_is_not_independent():
    copy = STREAK_FIXED.replace("current", "run").replace("best", "top")
    result = fix(STREAK_BUGGY, STREAK, model=ScriptedModel(A1=STREAK_FIXED, S2=copy))
    assert (result.status, result.evidence) == ("fixed", "tested")


def test_right_code_is_left_alone_whatever_one_reference_says():
    model = ScriptedModel(A1=STREAK_FIXED, S2=STREAK_WRONG_REFERENCE, I3=STREAK_NEARLY)
    result = fix(STREAK_FIXED, STREAK, model=model)
    assert (result.status, result.code, result.diff) == ("no-bug-found", STREAK_FIXED, "")
    assert result.evidence == "tested"
    assert result.doubts


def test_an_original_that_passes_is_replaced_when_candidate_and_reference_agree_against_it():
    result = fix(STREAK_NEARLY, STREAK, model=ScriptedModel(A1=STREAK_FIXED, S2=STREAK_REFERENCE))
    assert (result.status, result.evidence, result.code) == ("fixed", "cross-checked", STREAK_FIXED)
    (temps,) = result.counterexample.args
    assert len(temps) == 2
    assert temps[0] == temps[1]


def test_a_reply_that_was_cut_off_is_never_used():
    cut = Reply(block(STREAK_FIXED), cut_off=True)
    result = fix(STREAK_BUGGY, STREAK, model=ScriptedModel(cut))
    assert (result.status, result.code, result.exit_code) == ("not-fixed", None, 1)
    assert "cut off" in result.warnings[0]


def test_a_model_that_fails_is_an_error_unless_a_fix_is_already_at_hand():
    down = ModelError("The server is down.")
    lost = fix(STREAK_BUGGY, STREAK, model=ScriptedModel(down))
    assert (lost.status, lost.exit_code, lost.error) == ("error", 3, "The server is down.")
    saved = fix(STREAK_BUGGY, STREAK, model=ScriptedModel(A1=STREAK_FIXED, S2=down))
    assert (saved.status, saved.evidence) == ("fixed", "tested")
    assert "The server is down." in saved.warnings[0]


def test_a_plain_syntax_repair_asks_no_model_unless_thorough():
    broken = STREAK_FIXED.replace("else:", "else")
    model = ScriptedModel(S2=STREAK_REFERENCE)
    result = fix(broken, STREAK, model=model)
    assert (result.origin, result.evidence, result.code) == ("quick", "tested", STREAK_FIXED)
    assert model.requests == []
    assert fix(broken, STREAK, model=model, thorough=True).evidence == "cross-checked"


def test_a_guessed_repair_is_cross_checked_before_it_is_returned():
    model = ScriptedModel(S2=STREAK_REFERENCE)
    result = fix(STREAK_FIXED.replace("max(", "min("), STREAK, model=model)
    assert (result.origin, result.evidence, result.code) == ("quick", "cross-checked", STREAK_FIXED)
    assert steps_of(model) == ["S2"]


def test_the_model_starts_from_a_partial_repair():
    model = ScriptedModel(A1=STREAK_FIXED, S2=STREAK_REFERENCE, local=True)
    result = fix(STREAK_BUGGY.replace("len(temps)):", "len(temps))"), STREAK, model=model)
    assert result.code == STREAK_FIXED
    assert "len(temps)):" in text_of(model.requests[0])


def test_only_the_functions_that_matter_are_sent_and_the_others_are_kept():
    other = "\n\ndef unrelated(secret):\n    return secret * 2\n"
    model = ScriptedModel(A1=STREAK_FIXED, S2=STREAK_REFERENCE)
    result = fix(STREAK_BUGGY + other, STREAK, function="longest_streak", model=model)
    assert result.code == STREAK_FIXED + other
    assert not any("secret" in text_of(request) for request in model.requests)


def test_a_hosted_models_fix_outranks_a_guess_that_no_reference_confirms():
    buggy, tests = "def area(w, h):\n    return w + h\n", "assert area(3, 5) == 15\n"
    tests += "assert area(7, 6) == 42\n"
    assert fix(buggy, "The area, or 0.", tests=tests, model="none").origin == "quick"
    model = ScriptedModel(A1=buggy.replace("w + h", "max(w * h, 0)"), S2="I cannot.")
    assert "max(" in fix(buggy, "The area, or 0.", tests=tests, model=model).code


def test_quick_repairs_do_not_bend_a_passing_candidate_towards_a_wrong_reference():
    options = {"candidates": [STREAK_FIXED], "reference": STREAK_WRONG_REFERENCE}
    result = fix(STREAK_FIXED.replace("else:", "else"), STREAK, model="none", **options)
    assert (result.origin, result.evidence, result.code) == ("candidate", "tested", STREAK_FIXED)
    assert result.counterexample.program == "result"


def test_quick_repairs_can_be_left_out():
    broken = STREAK_FIXED.replace("else:", "else")
    assert fix(broken, STREAK, model="none", quick_repairs=False).status == "not-fixed"


def test_a_file_too_garbled_to_splice_into_is_replaced_by_the_reference():
    garbled = "class Solution:dftop(sef,nums: List[int]) -> int :\n        n = len(nms)\n k = (n\n"
    reference = "class Solution:\n    def top(self, nums):\n        return max(nums)\n"
    result = fix(garbled, "Input: nums = [1,3]\nOutput: 3", model="none", reference=reference)
    assert (result.status, result.rewrite, result.code.strip()) == (
        "fixed",
        True,
        reference.strip(),
    )


CRASHES_ON_ZEROS = STREAK_FIXED.replace("return best", "return best + 0 // sum(map(abs, temps))")


def test_a_local_model_reads_one_example_and_not_how_it_comes_about():
    explained = STREAK.replace("Output: 4\n", "Output: 4\nExplanation: From 1\nup to 4.\n")
    for local in (True, False):
        model = ScriptedModel(A1=STREAK_FIXED, S2=STREAK_REFERENCE, local=local)
        fix(STREAK_BUGGY, explained, model=model)
        for text in map(text_of, model.requests):
            assert ("up to 4" in text) != local
            assert ("temps = [7]" in text) != local
            assert "temps = [3, 5, 6, 2, 4]" in text


def test_a_local_model_that_repeats_itself_is_not_asked_again():
    model = ScriptedModel(STREAK_BUGGY, local=True)
    assert fix(STREAK_BUGGY, STREAK, model=model, rounds=5).status == "not-fixed"
    assert steps_of(model) == ["A1", "I3", "S2"]


def test_a_passing_fix_is_not_revised_for_a_local_models_reference():
    model = ScriptedModel(A1=STREAK_FIXED, S2=STREAK_WRONG_REFERENCE, local=True)
    result = fix(STREAK_BUGGY, STREAK, model=model)
    assert (result.code, result.evidence) == (STREAK_FIXED, "tested")
    assert result.doubts
    assert steps_of(model) == ["A1", "S2"]


def test_a_local_models_fix_that_crashes_on_a_valid_input_is_not_offered():
    model = ScriptedModel(CRASHES_ON_ZEROS, S2="I cannot.", local=True)
    result = fix(STREAK_BUGGY, STREAK, model=model, quick_repairs=False)
    assert result.status == "not-fixed"
    assert "ZeroDivisionError" in result.doubts[-1].text


def test_a_local_models_reference_that_crashes_on_a_valid_input_is_no_rewrite():
    model = ScriptedModel(STREAK_BUGGY, S2=CRASHES_ON_ZEROS, local=True)
    assert fix(STREAK_BUGGY, STREAK, model=model, quick_repairs=False).status == "not-fixed"


def test_a_local_model_reads_a_docstring_once_and_the_file_keeps_it():
    docstring = '    """Count the digits.\n\n    >>> digits(120)\n    3\n    """\n'
    code, body = f"def digits(n):\n{docstring}    return n\n", "    return len(str(n))\n"
    model = ScriptedModel(block(f"def digits(n):\n{body}"), local=True)
    result = fix(code, model=model, quick_repairs=False)
    assert text_of(model.requests[0]).count("Count the digits") == 1
    assert result.code == f"def digits(n):\n{docstring}{body}"
