import base64
import csv
import hashlib
import json
from pathlib import Path

import pytest

import falsework
from falsework.bench.judge import Judge
from falsework.bench.runs import open_run

MODEL = "openai:gpt-4.1-mini"


def assert_holds(found, frozen, path=""):
    """Assert that `found` has all of the frozen JSON value, as keys or attributes. More is fine."""
    if isinstance(frozen, dict):
        for name, value in frozen.items():
            part = found[name] if isinstance(found, dict) else getattr(found, name)
            assert_holds(part, value, f"{path}.{name}")
    elif isinstance(frozen, list):
        assert len(found) == len(frozen), path
        for number, value in enumerate(frozen):
            assert_holds(found[number], value, f"{path}[{number}]")
    elif isinstance(frozen, float):
        assert found == pytest.approx(frozen), path
    else:
        assert found == frozen, path


def without_version(text):
    fields = json.loads(text)
    del fields["version"]
    return fields


def stored_records(folder):
    return list(map(without_version, (folder / "records.jsonl").read_text().splitlines()))


@pytest.mark.parametrize(("name", "missing"), [("finished-run", 0), ("unfinished-run", 1)])
def test_a_run_opens_whole(frozen, name, missing):
    folder = frozen(name)
    run = open_run(folder)
    records = list(run.records())
    assert_holds(run.manifest, without_version((folder / "manifest.json").read_text()))
    assert_holds(records, stored_records(folder))
    assert run.missing() == [(MODEL, "sr-exec", "python/double/1")] * missing
    assert (records[0].usage + falsework.Usage(requests=1)).requests == 3


def test_an_unfinished_run_is_judged_and_keeps_what_was_paid_for(frozen, command):
    folder = frozen("unfinished-run")
    (before,) = stored_records(folder)
    (answers,) = (folder / "unfinished").iterdir()
    paid = answers.read_bytes()
    assert command("bench rejudge unfinished-run --data", frozen("dataset")).returncode == 0
    (record,) = open_run(folder).records()
    assert (record.passed, record.status, record.evidence) == (True, "fixed", "cross-checked")
    assert_holds(record, {name: before[name] for name in ("code", "grounds", "exchanges", "usage")})
    assert before.keys() <= stored_records(folder)[0].keys()
    assert answers.read_bytes() == paid


def test_a_run_gives_the_report_that_it_gave(frozen, command):
    frozen("finished-run")
    old = json.loads(frozen("report.json").read_text())
    new = json.loads(command("bench report finished-run --json").stdout)
    del old["studies"][0]["warnings"]  # sentences may be reworded
    assert_holds(new, old)
    assert isinstance(new["studies"][0]["warnings"], list)
    old_rows = csv.DictReader(frozen("report.csv").read_text().splitlines())
    new_rows = csv.DictReader(command("bench report finished-run --format csv").stdout.splitlines())
    assert_holds(list(new_rows), list(old_rows))


@pytest.mark.parametrize("named", [[], ["double.py"]])
def test_an_undo_record_restores_its_file(frozen, command, named):
    (file,) = (frozen("state") / "undo").iterdir()
    record, target = json.loads(file.read_text()), Path("double.py").resolve()
    file.write_text(file.read_text().replace(record["path"], str(target)))
    before = base64.b64decode(record["before"])
    target.write_bytes(before.replace(b"x + 2", b"x * 2"))
    assert command("undo", *named).returncode == 0
    assert target.read_bytes() == before


def test_settings_and_a_providers_record_shape_the_request(double, frozen, server):
    settings = frozen("config") / "config.toml"
    settings.write_text(settings.read_text().replace("http://127.0.0.1:45059/v1", server.url))
    (record,) = (frozen("cache") / "providers").iterdir()
    digest = hashlib.sha256(f"{MODEL} {server.url}".encode()).hexdigest()
    record.rename(record.with_stem(digest[:24]))  # it is filed under the model and its address
    server.reply = f"```python\n{double.fixed}```"
    result = falsework.fix(double.buggy, double.spec)
    assert (result.status, result.code) == ("fixed", double.fixed)
    assert "fix" in {step.name for step in result.steps}  # the strategy is `base`
    assert server.requests[0].body["model"] == "gpt-4.1-mini"
    assert "temperature" not in server.requests[0].body


def test_doctor_finds_stored_weights_and_the_three_folders(frozen, command, tmp_path):
    frozen("cache")
    done = command("doctor --json --model embedded:example/tiny")
    found = json.loads(done.stdout)
    assert (done.returncode, found["model"][0]["ok"]) == (0, True)
    for section in ("sandbox", "model", "toolchains", "folders"):
        assert {"ok", "name", "detail"} <= found[section][0].keys()
    for kind in ("cache", "config", "state"):
        assert any(str(tmp_path / kind) in row["detail"] for row in found["folders"])


def test_a_default_that_the_hub_refused_is_not_chosen_again(frozen, command, monkeypatch):
    refused = json.loads((frozen("cache") / "models" / "default.json").read_text())["refused"]
    monkeypatch.setenv("FALSEWORK_THREADS", "13")
    detail = json.loads(command("doctor --json").stdout)["model"][0]["detail"]
    assert refused not in detail
    assert "13 threads" in detail or "GPU" in detail


def test_the_judge_works_beside_cached_suites(frozen):
    frozen("cache")
    records = list(open_run(frozen("finished-run")).records())
    with Judge("debugbench", "python", frozen("dataset")) as judge:
        judgements = [judge.judge(record.slug, record.code) for record in records]
    assert [(j.passed, j.verdict) for j in judgements] == [(r.passed, r.verdict) for r in records]


def test_the_cache_is_listed_and_cleared_by_kind(frozen, command):
    cache = frozen("cache")
    assert "example/tiny" in command("cache").stdout
    assert command("cache clear models providers datasets suites toolchains").returncode == 0
    assert [path for path in cache.rglob("*") if path.is_file()] == []
