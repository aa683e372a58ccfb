import pytest

from falsework.bench.report import read_studies
from falsework.core.usage import Usage
from tests.support.stored_runs import job, store


@pytest.fixture
def study_of(tmp_path):
    return lambda *args, **changes: read_studies([store(tmp_path / "run", *args, **changes)])[0]


def failed(number, kind):
    return job(number, False, code=None, verdict=None, error="no", error_kind=kind, seconds=0.0)


def test_errors_stay_in_the_denominator_and_are_counted_apart(study_of):
    study = study_of([job(0), job(1, False), job(2, None), failed(3, "model"), failed(4, "input")])
    (arm,) = study.arms
    assert arm.pass_rate.value == 1 / 5
    assert (arm.rejected, arm.model_errors, arm.judge_errors, arm.other_errors) == (1, 1, 1, 1)
    assert "Errors count as failures" in study.warnings[0]


def test_a_job_that_an_error_cut_short_does_not_make_a_strategy_look_fast(study_of):
    assert study_of([job(0, seconds=4.0), failed(1, "model")]).arms[0].mean_seconds == 4


def test_an_unfinished_run_says_so_and_scores_what_has_ended(study_of):
    study = study_of([job(0), job(1, None, verdict=None)], unstarted=[job(2)])
    (arm,) = study.arms
    assert (arm.finished, arm.planned, arm.pass_rate.value, arm.label) == (1, 3, 1, "sr*")
    assert study.warnings[0].startswith("Unfinished: 1 of 3")


def test_only_a_rejected_program_that_was_called_fixed_is_a_wrong_claim(study_of):
    claimed = [job(n, passed, status="fixed") for n, passed in enumerate((True, False, None))]
    (arm,) = study_of([*claimed, job(3, False, status="not-fixed")]).arms
    assert (arm.claims, arm.wrong_claims) == (3, 1)


def test_a_fix_needed_no_model_only_if_nothing_was_asked(study_of):
    unasked = {"origin": "quick", "usage": Usage()}
    untouched = job(3, code="same", buggy_code="same", usage=Usage())
    records = [job(0, **unasked), job(1, False, **unasked), job(2, origin="quick"), untouched]
    (arm,) = study_of([*records, job(4, changed_lines=7, rewrite=True)]).arms
    assert (arm.fixes, arm.fixes_without_model, arm.fixes_by_quick_repair) == (3, 1, 2)
    assert (arm.mean_changed_lines, arm.rewrites) == (3, 1)


def test_one_unknown_price_makes_the_cost_unknown(study_of):
    assert study_of([job(0), job(1, usage=Usage(1, cost=None))]).arms[0].cost is None


def test_rates_are_broken_down_and_clustered_by_problem(study_of):
    hard = [job(n, n == 1, slug="same", difficulty="Hard", category="syntax") for n in (1, 2)]
    (arm,) = study_of([job(0), *hard]).arms
    assert {name: r.value for name, r in arm.by_difficulty.items()} == {"easy": 1, "hard": 0.5}
    assert {name: r.value for name, r in arm.by_category.items()} == {"logic": 1, "syntax": 0.5}
    assert arm.pass_rate.problems == 2


def test_strategies_that_execute_are_tested_against_sr_exec_and_the_others_against_sr(study_of):
    records = [job(0, strategy=name) for name in ("react", "base", "sr-exec", "sr")]
    study = study_of([*records, job(0, model="none", strategy="quick"), job(0, model="other")])
    assert {(c.question, c.first.strategy, c.second.strategy) for c in study.comparisons} == {
        ("prompting", "base", "sr"),
        ("executing", "react", "sr-exec"),
        ("executing", "quick", "sr-exec"),
        ("execution", "sr-exec", "sr"),
        ("models", "sr", "sr"),
    }


def test_comparisons_pair_the_shared_items_and_are_corrected(study_of):
    others = [job(n, False, strategy=name) for name in ("base", "cot") for n in range(6)]
    for comparison in study_of([*map(job, range(8)), *others]).comparisons:
        assert (comparison.difference.value, comparison.difference.items) == (-1, 6)
        assert (comparison.difference.p, comparison.adjusted_p) == (2 / 64, 4 / 64)


def test_runs_on_the_same_items_share_a_study_and_a_repeated_folder_counts_once(tmp_path):
    one, other = store(tmp_path / "a", [job(0)]), store(tmp_path / "b", [job(0, model="n")])
    (study,) = read_studies([one, other, other / ".." / "a"])
    assert [(arm.model, arm.finished) for arm in study.arms] == [("m", 1), ("n", 1)]


@pytest.mark.parametrize(
    ("record", "changes", "reason"),
    [
        (job(1, model="n"), {}, "sample"),
        (job(0, model="n"), {"suite": "2"}, "suites"),
        (job(0, model="n"), {"dataset_digest": "x"}, "content"),
        (job(0, model="n"), {"rounds": 9}, "rounds"),
        (job(0, model="n"), {"prompts": {"sr": "new"}}, "prompts"),
        (job(0, strategy="cot"), {"sources": {"m": "there"}}, "two sources"),
        (job(0), {}, "same strategy"),
    ],
)
def test_unlike_runs_are_kept_apart_with_the_reason(tmp_path, record, changes, reason):
    one = store(tmp_path / "a", [job(0)], prompts={"sr": "old"}, sources={"m": "here"})
    _, second = read_studies([one, store(tmp_path / "b", [record], **changes)])
    assert reason in second.warnings[0]


def test_a_problem_judged_by_two_versions_of_its_tests_is_flagged(study_of):
    records = [job(n, suite=f"1.{n}", strategy=name) for n in (0, 1) for name in ("sr", "cot")]
    assert "different versions" not in str(study_of(records).warnings)
    assert "different versions" in str(study_of([*records, job(0, suite="2.0")]).warnings)
