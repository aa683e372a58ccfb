import subprocess
import sys

import pytest

from falsework.bench.runs import open_run
from falsework.cli import main
from tests.support.chat_server import ChatServer, refusal
from tests.support.tiny_bench import mend_even, write_dataset


@pytest.fixture
def bench(tmp_path, monkeypatch, capsys):
    """Run the command in this process, which has a provider's library loaded already."""
    data = write_dataset(tmp_path / "data", 8)
    monkeypatch.chdir(tmp_path)

    def call(*words):
        monkeypatch.setattr(sys, "argv", ["falsework", "bench", *words, "--data", str(data)])
        with pytest.raises(SystemExit) as ended:
            main()
        return subprocess.CompletedProcess(words, ended.value.code, *capsys.readouterr())

    return call


def run(bench, server, *words):
    model = ("--model", "openai:gpt-4o", "--base-url", server.url)
    return bench("run", "humanevalfix", "--out", "run", *model, *words)


def test_a_preset_is_estimated_run_and_judged_again(bench, tmp_path):
    with ChatServer(mend_even) as server:
        done = run(bench, server, "--preset", "table2", "--item", "Python/0")
    assert done.returncode == 0
    assert "Rough estimate: 6 requests" in done.stderr
    assert "6 of 6 jobs done: 6 passed" in done.stdout
    assert len(open_run(tmp_path / "run").manifest.cells) == 6
    assert "6 passed" in bench("rejudge", "run").stdout


def test_a_dry_run_asks_nothing_and_begins_no_run(bench, tmp_path):
    with ChatServer(mend_even) as server:
        done = run(bench, server, "--preset", "table1", "--limit", "2", "--dry-run")
    assert (done.returncode, server.requests) == (0, [])
    assert "14 jobs" in done.stdout
    assert not (tmp_path / "run" / "manifest.json").exists()


@pytest.mark.parametrize(("status", "exit_code"), [(400, 0), (401, 3)])
def test_model_errors_leave_a_run_complete_unless_they_stop_the_model(bench, status, exit_code):
    with ChatServer(refusal(status, "Not today.")) as server:
        done = run(bench, server, "--strategy", "base", "--concurrency", "1")
    assert done.returncode == exit_code
    assert "Not today" in done.stderr


@pytest.mark.parametrize(
    "words", [("--preset", "table9"), ("--concurrency", "0"), ("--max-cost", "nan")]
)
def test_bad_usage_is_named(bench, words):
    done = bench("run", "humanevalfix", "--out", "run", "--model", "none", *words)
    assert done.returncode == 2
    assert words[1] in done.stderr
    assert "Traceback" not in done.stderr
