import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from falsework.bench.runs import (
    Cell,
    Exchange,
    Grounds,
    JobKey,
    JobRecord,
    Manifest,
    PlannedItem,
    RunWriter,
    open_run,
)
from falsework.bench.runs.json_lines import decode, encode
from falsework.core.attempt import Suggestions
from falsework.core.usage import Usage
from falsework.core.values import Opaque
from falsework.errors import InputError
from falsework.models import Message, Reply, Request

MANIFEST = Manifest(
    "tiny", "python", tuple(PlannedItem(n, n, None, "logic") for n in "abc"), (Cell("m", "s"),)
)


def exchange(text):
    return Exchange(Request((Message("user", text),)), Reply(text, usage=Usage(1, 2, 3, 4.0, 0.25)))


def record(item, **fields):
    return JobRecord("m", "s", item, item, "python", None, "logic", "x = 1\n", **fields)


def store(folder, *records):
    with RunWriter(folder) as writer:
        writer.plan(MANIFEST)
        for each in records:
            writer.add(each)


def test_any_text_comes_back_as_it_went_in(tmp_path):
    odd = "é\ud800\u2028\r\n\0"
    stored = record("a", code=odd, exchanges=(exchange(odd),))
    store(tmp_path, stored)
    assert list(open_run(tmp_path).records()) == [stored]
    assert open_run(tmp_path).manifest == MANIFEST


def test_a_run_in_progress_shows_each_jobs_newest_record_and_what_is_missing(tmp_path):
    with RunWriter(tmp_path) as writer:
        writer.plan(MANIFEST)
        writer.add(record("b"))
        writer.add(record("b", passed=True))
        run = open_run(tmp_path)
        assert [each.passed for each in run.records()] == [True]
        assert run.missing() == [JobKey("m", "s", "a"), JobKey("m", "s", "c")]


def test_a_closed_run_has_one_line_a_job_in_the_plans_order(tmp_path):
    store(tmp_path, record("c"), record("a"), record("c", passed=False))
    lines = (tmp_path / "records.jsonl").read_text().splitlines()
    assert [json.loads(line)["item_id"] for line in lines] == ["a", "c"]


@pytest.mark.parametrize("lost", [1, 2, 50])
def test_a_line_that_a_kill_cut_short_costs_only_that_record(tmp_path, lost):
    store(tmp_path, record("a"), record("b"))
    path = tmp_path / "records.jsonl"
    path.write_bytes(path.read_bytes()[:-lost])
    assert [each.item_id for each in open_run(tmp_path).records()] == ["a"]
    store(tmp_path, record("c"))
    assert [each.item_id for each in open_run(tmp_path).records()] == ["a", "c"]


def test_answers_are_kept_until_a_record_holds_them_and_are_billed_once(tmp_path):
    job = JobKey("m", "s", "a")
    with RunWriter(tmp_path) as writer:
        writer.plan(MANIFEST)
        writer.note(job, exchange("one"))
    (noted,) = (tmp_path / "unfinished").iterdir()
    noted.write_bytes(noted.read_bytes() + b'\n{"version": 1, "requ')
    with RunWriter(tmp_path) as writer:
        writer.note(job, exchange("two"))
        assert writer.paid(job) == (exchange("one"), exchange("two"))
        assert writer.spent() == 0.5
        writer.add(record("a", exchanges=writer.paid(job), error="It failed."))
        assert writer.paid(job) == (exchange("one"), exchange("two"))
        assert writer.spent() == 0.5


def test_a_second_writer_is_refused(tmp_path):
    with (
        RunWriter(tmp_path),
        pytest.raises(InputError, match="Another process"),
        RunWriter(tmp_path),
    ):
        pass


def test_damage_is_named_and_nothing_is_overwritten(tmp_path):
    store(tmp_path, record("a"), replace(record("b"), code="y"))
    path = tmp_path / "records.jsonl"
    path.write_bytes(damaged := b"oops\n" + path.read_bytes())
    with pytest.raises(InputError, match="line 1"):
        store(tmp_path)
    assert path.read_bytes() == damaged


def test_a_later_format_and_a_folder_without_a_run_are_refused(tmp_path):
    with pytest.raises(InputError, match="holds no run"):
        open_run(tmp_path)
    (tmp_path / "manifest.json").write_text('{"version": 99}')
    with pytest.raises(InputError, match="version 99"):
        open_run(tmp_path)


def test_a_field_that_a_borrowed_type_gains_is_not_stored():
    usage = Usage(1, 2, 3, 4.0, 0.25)
    vars(usage)["cached_tokens"] = 9
    assert b"cached_tokens" not in encode(record("a", usage=usage))


def test_suggested_cases_of_version_1_read_with_every_tag():
    text = (
        '{"tuple":[{"tuple":[[1.5,null],{"set":[1]},{"frozenset":[2]},{"dict":[["k",true]]},'
        '{"int":"0xff"},{"bytes":"00"},{"complex":[0,1]},{"opaque":["Point","x=1"]}]}]}'
    )
    case = ([1.5, None], {1}, frozenset({2}), {"k": True}, 255, b"\0", 1j, Opaque("Point", "x=1"))
    assert Grounds(cases=text).suggestions().cases == (case,)
    suggested = Suggestions((case[:-1], ("\ud800",)))
    stored = encode(record("a", grounds=Grounds.of((), suggested)))
    assert decode(JobRecord, stored).grounds.suggestions() == suggested
    with pytest.raises(ValueError, match="cases_version"):
        decode(JobRecord, stored.replace(b'"cases_version": 1', b'"cases_version": 2'))


def test_the_answers_of_a_released_unfinished_run_are_found(tmp_path):
    frozen = Path(__file__).parents[2] / "release" / "frozen" / "unfinished-run"
    with RunWriter(shutil.copytree(frozen, tmp_path / "run")) as writer:
        (paid,) = writer.paid(JobKey("openai:gpt-4.1-mini", "sr-exec", "python/double/1"))
    assert paid.request.step == "S2"
    assert paid.reply.text.startswith("## Reference")
