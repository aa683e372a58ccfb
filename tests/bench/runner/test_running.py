import asyncio
import threading
import time
from dataclasses import replace

import pytest

from falsework.bench.datasets import Item
from falsework.bench.runner import (
    Experiment,
    RunLimits,
    judge_again,
    machine,
    manifests,
    run_experiment,
)
from falsework.bench.runner.attempt_item import task_of
from falsework.bench.runner.label_record import labelled
from falsework.bench.runs import JobKey, JobRecord, RunWriter, open_run
from falsework.errors import InputError
from falsework.strategies import STRATEGIES, Strategy, prompts
from tests.support.chat_server import ChatServer, Say, refusal
from tests.support.puzzles import STREAK, STREAK_BUGGY, STREAK_FIXED
from tests.support.scripted_model import ScriptedModel
from tests.support.tiny_bench import mend_even, number_in, outcomes, records, write_dataset

MODEL = "openai:gpt-4o"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "run"


@pytest.fixture
def run(tmp_path, out):
    data = write_dataset(tmp_path / "data", 12)

    def start(server=None, limits=None, **changes):
        plan = Experiment(
            "humanevalfix", "python", data, (MODEL,), ("base",), server and server.url
        )
        plan = replace(plan, item_ids=("Python/0", "Python/1"))
        return asyncio.run(run_experiment(replace(plan, **changes), out, limits or RunLimits()))

    return start


def test_a_job_is_stored_with_its_request_label_and_verdict(run, out):
    with ChatServer(mend_even) as server:
        summary = run(server)
    assert (summary.jobs, summary.missing, summary.passed) == (2, 0, 1)
    right, wrong = records(out).values()
    assert (right.status, right.evidence, right.verdict) == ("fixed", "tested", "accepted")
    assert (wrong.status, wrong.passed, wrong.changed_lines) == ("not-fixed", False, 1)
    assert "x * 2" in wrong.code
    assert "x * 2" in wrong.exchanges[0].reply.text
    assert summary.spent == pytest.approx(right.usage.cost + wrong.usage.cost)


def test_every_strategy_runs_and_none_sees_the_solution_or_hidden_tests(run, out):
    with ChatServer(mend_even) as server:
        summary = run(server, strategies=tuple(STRATEGIES), item_ids=("Python/0",))
    assert (summary.jobs, summary.missing, dict(summary.errors)) == (len(STRATEGIES), 0, {})
    for hidden in ("SECRET", "7700", "operator misuse"):
        assert not any(hidden in received.text for received in server.requests)


def test_a_strategy_that_needs_no_model_runs_without_one(run, out):
    assert run(models=("none",), strategies=("sr-exec",)).missing == 0
    assert {record.usage.requests for record in records(out).values()} == {0}
    with pytest.raises(InputError, match="needs a model"):
        run(models=("none",))


def test_resuming_asks_only_for_what_was_added(run, out):
    with ChatServer(mend_even) as server:
        run(server)
        before = records(out)
        run(server, RunLimits(concurrency=1, max_cost=5), strategies=("base", "cot"))
    assert len(server.requests) == 4
    assert before.items() < records(out).items()
    assert [cell.strategy for cell in open_run(out).manifest.cells] == ["base", "cot"]


def test_a_model_error_counts_as_a_failure_and_only_its_request_is_sent_again(run, out):
    job = {"strategies": ("pearl",), "item_ids": ("Python/0",)}

    def slowly(received):
        time.sleep(0.3)
        return mend_even(received)

    with ChatServer(slowly, refusal(400, "Not today.")) as server:
        summary = run(server, **job)
    (failed,) = records(out).values()
    assert (summary.missing, failed.passed, failed.error_kind) == (0, False, "model")
    with ChatServer(mend_even) as server:
        assert run(server, **job).passed == 1
    (retried,) = records(out).values()
    assert retried.exchanges[0] == failed.exchanges[0]
    assert len(server.requests) == retried.usage.requests - 1
    assert retried.seconds >= retried.usage.model_seconds >= failed.usage.model_seconds > 0


def test_an_error_that_a_strategy_carries_on_after_is_still_an_error(run, out):
    def only_analysis(received):
        return mend_even(received) if "x - 1" in received.text else refusal(400, "No.")

    with ChatServer(only_analysis) as server:
        run(server, strategies=("sr-exec",), item_ids=("Python/0",))
    assert [record.error_kind for record in records(out).values()] == ["model"]


@pytest.mark.parametrize(
    "answer", [refusal(401, "Bad key."), refusal(404, "No."), refusal(429, "insufficient_quota")]
)
def test_an_error_that_would_hit_every_request_stops_only_that_model(run, out, answer):
    def by_name(received):
        return answer if received.body["model"] == "gone" else mend_even(received)

    with ChatServer(by_name) as server:
        summary = run(
            server,
            RunLimits(concurrency=1),
            models=("openai:gone", MODEL),
            item_ids=tuple(f"Python/{n}" for n in range(5)),
        )
    assert len(server.requests) == 3 + 5
    assert summary.missing == 2
    assert "openai:gone was stopped early" in summary.stops[0]


def test_the_cap_holds_across_commands_and_a_higher_one_finishes_the_run(run, out):
    def dear(received):
        return Say(mend_even(received), output_tokens=min(1000, limit_of(received)))

    def limit_of(received):
        return received.body.get("max_completion_tokens") or received.body["max_tokens"]

    six = tuple(f"Python/{n}" for n in range(6))
    with ChatServer(dear) as server:
        for _ in range(2):
            summary = run(server, RunLimits(max_cost=0.025), item_ids=six)
            assert summary.missing
            assert 0 < summary.spent <= 0.025
            assert "--max-cost" in summary.stops[0]
        assert run(server, RunLimits(max_cost=1), item_ids=six).missing == 0
    assert len(server.requests) == 6


def test_a_reply_that_the_cap_cut_short_is_billed_but_is_no_result(run, out):
    with ChatServer(Say("```python\ndef", "length", output_tokens=900), mend_even) as server:
        assert run(server, RunLimits(max_cost=0.01), item_ids=("Python/0",)).missing == 1
        summary = run(server, RunLimits(max_cost=1), item_ids=("Python/0",))
    (record,) = records(out).values()
    assert record.passed
    assert summary.spent == pytest.approx(record.usage.cost + record.unused[0].reply.usage.cost)


def test_a_model_of_unknown_price_runs_but_takes_no_cap(run, out):
    with ChatServer(mend_even) as server:
        with pytest.raises(InputError, match="price"):
            run(server, RunLimits(max_cost=1), models=("openai:homemade",))
        run(server, models=("openai:homemade",))
    assert {record.usage.cost for record in records(out).values()} == {None}


def test_as_many_requests_are_in_flight_as_allowed_and_no_more(run):
    together, flying, peaks = threading.Barrier(3), set(), []

    def count(received):
        flying.add(number_in(received))
        together.wait(timeout=30)
        time.sleep(0.05)
        peaks.append(len(flying))
        flying.remove(number_in(received))
        return mend_even(received)

    with ChatServer(count) as server:
        run(server, RunLimits(concurrency=3), item_ids=(), limit=6)
    assert max(peaks) == 3


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"seed": 1}, "--seed was 0"),
        ({"rounds": 5}, "--rounds was 2"),
        ({"item_ids": ("Python/2",)}, "other items"),
        ({"base_url": "http://localhost:1/v1"}, "is now OpenAI"),
        ("prompt", "strategies/prompts"),
        ("dataset", "items have changed"),
        ("suite", "rejudge"),
    ],
)
def test_a_change_is_named_and_never_mixed_into_an_old_run(
    run, out, tmp_path, monkeypatch, change, named
):
    with ChatServer(refusal(400, "No.")) as server:
        run(server)
        stored = {path: path.read_bytes() for path in out.glob("*.json*")}
        if change == "prompt":
            monkeypatch.setattr(prompts, "fingerprint", lambda: "another")
        if change == "suite":
            monkeypatch.setattr(manifests, "SUITE", "another")
        if change == "dataset":
            file = tmp_path / "data" / "python.jsonl"
            file.write_text(file.read_text().replace("plus", "and"))
        with pytest.raises(InputError, match=named):
            run(server, **(change if isinstance(change, dict) else {}))
    assert len(server.requests) == 2
    assert stored == {path: path.read_bytes() for path in stored}


def test_no_key_or_password_is_stored(run, out, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "hush-key")
    with ChatServer(mend_even, refusal(400, "hush-key hush-word hush-query")) as server:
        url = server.url.replace("//", "//someone:hush-word@") + "?token=hush-query"
        assert run(base_url=url).errors
    assert not any(b"hush" in path.read_bytes() for path in out.rglob("*") if path.is_file())


def test_a_run_is_judged_again_without_its_model(run, out, tmp_path):
    with ChatServer(mend_even) as server:
        run(server)
    before = outcomes(out)
    with RunWriter(out) as writer:
        writer.plan(replace(writer.manifest, suite="0"))
        writer.add(replace(writer.record(JobKey(MODEL, "base", "Python/1")), passed=True))
    assert asyncio.run(judge_again(out, tmp_path / "data")).passed == 1
    assert outcomes(out) == before
    assert open_run(out).manifest.suite == manifests.SUITE


def test_a_problems_programs_all_meet_the_same_tests(run, out):
    with ChatServer(mend_even) as server:
        run(server, item_ids=("Python/0",))
        with RunWriter(out) as writer:
            writer.add(replace(writer.record(JobKey(MODEL, "base", "Python/0")), suite="older"))
        run(server, item_ids=("Python/0",), strategies=("cot",))
    assert len({record.suite for record in records(out).values()}) == 1


def test_a_strategy_that_crashes_on_an_item_does_not_end_the_run(run, out, monkeypatch):
    async def crash(task, model, workspace, candidates):
        raise KeyError("odd")

    monkeypatch.setitem(STRATEGIES, "crash", Strategy(crash, needs_model=False))
    assert run(models=("none",), strategies=("crash",)).errors == {"KeyError: 'odd'": 2}


def test_a_run_divided_among_processes_keeps_its_cap_and_asks_nothing_twice(run, out, monkeypatch):
    monkeypatch.setattr(machine, "core_count", lambda: 2)
    monkeypatch.setattr(machine, "_SLOTS_A_PROCESS", 1)
    with ChatServer(lambda received: Say(mend_even(received), output_tokens=200)) as server:
        capped = run(server, RunLimits(concurrency=2, max_cost=0.015), item_ids=())
        assert capped.missing
        assert 0 < capped.spent <= 0.015
        summary = run(server, RunLimits(concurrency=2), item_ids=(), strategies=("base", "cot"))
    assert (summary.missing, summary.passed, len(server.requests)) == (0, 12, 24)


def test_a_local_model_is_asked_only_once_the_job_before_is_judged(run, out, monkeypatch):
    seen = []

    class Watching(ScriptedModel):
        async def answer(self, request):
            seen.append([record.verdict for record in records(out).values()])
            return await super().answer(request)

    model = Watching("no code", "no code")
    model.local = True
    monkeypatch.setattr("falsework.bench.runner.local.open_model", lambda *_, **__: model)
    run(models=("ollama:any",))
    assert seen == [[], ["wrong-answer"]]


def test_a_file_that_shows_no_function_is_labelled_by_its_examples_once_it_does(sandbox):
    item = Item("0", "s", "python", STREAK, "retur )(\n", None, None, "", None, None, "syntax", ())
    task = task_of(item, 0, 0)
    assert not task.tests
    blank = JobRecord("m", "base", "0", "s", "python", None, "syntax", item.buggy_code)
    for code, label in ((STREAK_FIXED, ("fixed", "tested")), (STREAK_BUGGY, ("not-fixed", None))):
        record = replace(blank, code=code, origin="candidate")
        record = asyncio.run(labelled(record, item, task, sandbox))
        assert (record.status, record.evidence) == label
