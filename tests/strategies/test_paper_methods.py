import pytest

from falsework import fix
from falsework.strategies import STRATEGIES
from falsework.strategies.sr import STEPS
from tests.support.puzzles import STREAK, STREAK_BUGGY, STREAK_FIXED, STREAK_REFERENCE, block
from tests.support.scripted_model import ScriptedModel, text_of

WITH_A_MODEL = [name for name, strategy in STRATEGIES.items() if strategy.needs_model]


def run(strategy, model, code=STREAK_BUGGY, **options):
    return fix(code, STREAK, strategy=strategy, model=model, **options)


@pytest.mark.parametrize("strategy", WITH_A_MODEL)
def test_every_method_works_with_a_model_that_only_writes_code(strategy):
    result = run(strategy, ScriptedModel(block(STREAK_FIXED)))
    assert (result.status, result.evidence, result.code) == ("fixed", "tested", STREAK_FIXED)


@pytest.mark.parametrize("strategy", WITH_A_MODEL)
def test_no_method_of_the_paper_falls_back_on_quick_repairs(strategy):
    broken = STREAK_FIXED.replace("else:", "else")
    assert run(strategy, ScriptedModel("I cannot tell."), broken).status == "not-fixed"


def test_a_method_that_needs_a_model_says_so():
    result = run("sr", "none")
    assert (result.status, result.exit_code) == ("error", 2)
    assert "--model" in result.error


def test_sr_is_one_request_that_is_never_retried():
    wrong = STREAK_BUGGY.replace("return best", "return current")
    model = ScriptedModel(block(wrong))
    result = run("sr", model)
    (request,) = model.requests
    assert request.temperature == 0
    assert (result.status, result.code, result.proposal) == ("not-fixed", None, wrong)


def test_sr_is_not_minimised_but_is_checked_like_any_other():
    renamed = STREAK_FIXED.replace("current", "run")
    result = run("sr", ScriptedModel(block(renamed)), reference=STREAK_REFERENCE)
    assert (result.code, result.evidence, result.rewrite) == (renamed, "cross-checked", False)


@pytest.mark.parametrize(
    ("strategy", "kept"),
    [
        ("sr", "S1 S2 S3 A1 I1 I2 I3"),
        ("sr-no-scaffold", "A1 I3"),
        ("sr-no-analysis", "S1 S2 S3 I3"),
        ("sr-typed-compare", "S1 S2 S3 A1 I1 I3"),
        ("sr-pseudocode", "S1 S3 A1 I1 I2 I3"),
        ("sr-no-tests-no-explain", "S2 A1 I1 I2 I3"),
    ],
)
def test_an_ablation_keeps_the_other_steps_word_for_word(strategy, kept):
    model = ScriptedModel(block(STREAK_FIXED))
    run(strategy, model)
    system = model.requests[0].messages[0].content
    assert [name for name, text in STEPS.items() if text in system] == kept.split()


def test_pearl_runs_its_plan_one_action_at_a_time():
    model = ScriptedModel(
        plan="1. LOCATE: the loop\n2. DANCE: around\n3. SUGGEST: a reset",
        action=["Nothing resets it.", "Add an else."],
        fix=block(STREAK_FIXED),
    )
    assert run("pearl", model).status == "fixed"
    _, locate, suggest, answer = map(text_of, model.requests)
    assert "the loop" in locate
    assert "Nothing resets it." in suggest
    assert "Add an else." in answer


def test_react_observes_real_runs_and_not_its_own_inventions():
    model = ScriptedModel(
        "Thought: try it.\nAction: run [[1, 2, 0, 5]]\nObservation: it gives 2",
        f"Thought: reset.\nAction: test\n{block(STREAK_FIXED)}",
        "Thought: done.\nAction: finish",
    )
    assert run("react", model).code == STREAK_FIXED
    conversation = text_of(model.requests[-1])
    assert "longest_streak(temps=[1, 2, 0, 5]) gives 3" in conversation
    assert "it gives 2" not in conversation
    assert "It passes the known tests." in conversation


def test_ldb_shows_real_variable_values_by_block():
    model = ScriptedModel(trace="Block 5 is wrong.", fix=block(STREAK_FIXED))
    assert run("ldb", model).status == "fixed"
    verify, repair = map(text_of, model.requests)
    assert "[block 1]" in verify
    assert "current = 4" in verify
    assert "Block 5 is wrong." in repair


def test_coa_workers_each_read_one_chunk_and_pass_notes_on():
    model = ScriptedModel(worker=["First notes.", "Second notes."], manager=block(STREAK_FIXED))
    assert run("coa", model).status == "fixed"
    first, second, manager = map(text_of, model.requests)
    assert "return best" not in first
    assert "def longest_streak" not in second
    assert "First notes." in second
    assert "Second notes." in manager
