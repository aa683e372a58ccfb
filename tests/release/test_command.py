import asyncio
import json
import os
import signal
import subprocess
import sys
from importlib.metadata import entry_points
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

SHARED = (
    "--spec=x --function=x --tests=x --reference=x --generator=x --checker=x --model=x "
    "--base-url=x --timeout=1 --max-cost=1 --thorough --seed=1 --no-sandbox --emit-test=x --json"
)
FLAGS = {
    "": "",
    "fix": f"{SHARED} --candidate=x --pytest=x --traceback=x --command=x --python=x --env=x "
    "--allow-read=x --strategy=x --rounds=1 --no-quick --write --allow-rewrite --hint",
    "check": SHARED,
    "undo": "",
    "doctor": "--model=x --base-url=x --json",
    "cache list": "",
    "cache clear": "",
    "mcp": "--model=x --base-url=x --max-cost=1 --python=x",
    "bench judge": "--predictions=x --out=x --data=x --seed=1 --jobs=1 --no-sandbox",
    "bench run": "--out=x --data=x --language=x --strategy=x --preset=x --model=x --base-url=x "
    "--item=x --limit=1 --seed=1 --rounds=1 --concurrency=1 --requests-per-minute=1 "
    "--tokens-per-minute=1 --max-cost=1 --timeout=1 --scheduler=x --dry-run --yes",
    "bench rejudge": "--data=x --scheduler=x",
    "bench report": "--html=x --json --format=json",
}
STRATEGIES = (
    "sr-exec quick sr base cot pearl react ldb coa sr-no-scaffold sr-no-analysis "
    "sr-typed-compare sr-pseudocode sr-no-tests-no-explain"
)


@pytest.fixture
def status_of(monkeypatch):
    """Return a function that gives a line's exit status, without the cost of a new process."""
    (script,) = entry_points(group="console_scripts", name="falsework")

    def run(line):
        monkeypatch.setattr(sys, "argv", ["falsework", *line.split()])
        with pytest.raises(SystemExit) as ended:
            script.load()()
        return ended.value.code or 0

    return run


@pytest.mark.parametrize("name", FLAGS)
def test_a_command_takes_its_released_flags(name, status_of, capsys):
    """The whole line is parsed before help is shown, so an unknown flag is refused."""
    assert status_of(f"{name} {FLAGS[name]} --help") == 0
    assert f"falsework {name}" in capsys.readouterr().out
    assert status_of(f"{name} --no-such-flag --help") == 2


def test_the_root_shows_its_version_and_short_help(status_of, capsys):
    assert status_of("--version") == 0
    assert capsys.readouterr().out.startswith("falsework ")
    assert status_of("-h") == 0


@pytest.mark.parametrize("form", ["terminal", "markdown", "csv", "latex", "json"])
def test_a_report_comes_in_each_format(form, frozen, status_of, capsys):
    assert status_of(f"bench report {frozen('finished-run')} --format {form} --html page.html") == 0
    assert "gpt-4.1-mini" in capsys.readouterr().out
    assert "gpt-4.1-mini" in Path("page.html").read_text()


def test_every_strategy_and_preset_is_known(frozen, server, status_of):
    line = f"bench run debugbench --data {frozen('dataset')} --out run --dry-run"
    line += f" --model openai:scripted --base-url {server.url}"
    strategies = " ".join(f"--strategy {name}" for name in STRATEGIES.split())
    assert status_of(f"{line} {strategies} --preset table1 --preset table2") == 0
    assert status_of(f"{line} --strategy nonsense") == 2


@pytest.mark.parametrize("language", ["python", "cpp", "java"])
def test_humanevalfix_is_read_in_every_language(language, status_of):
    texts = ("docstring", "declaration", "buggy_solution", "canonical_solution", "example_test")
    row = dict.fromkeys((*texts, "test", "entry_point"), "f")
    row |= {"task_id": "Any/0", "bug_type": "operator misuse"}
    Path(f"{language}.jsonl").write_text(json.dumps(row))
    line = f"bench run humanevalfix --data . --language {language} --out run --dry-run"
    assert status_of(f"{line} --model none") == 0


def test_fix_prints_the_released_json_and_writes(double, command, keys):
    done = command(
        "fix buggy.py --tests tests.py --candidate fixed.py --model none --no-quick --json "
        "--write --allow-rewrite --emit-test test_double.py"
    )
    result = json.loads(done.stdout)
    assert keys.result <= result.keys()
    assert keys.counterexample <= result["counterexample"].keys()
    assert keys.usage <= result["usage"].keys()
    assert keys.step <= result["steps"][0].keys()
    assert "minimise" in {step["name"] for step in result["steps"]}
    assert (done.returncode, result["exit_code"], result["version"]) == (0, 0, 1)
    assert (result["status"], result["evidence"], result["written"]) == ("fixed", "tested", True)
    assert (result["code"], result["lines"]) == (double.fixed, [2])
    assert Path("buggy.py").read_text() == double.fixed
    assert Path("test_double.py").exists()
    assert command("undo").returncode == 0
    assert Path("buggy.py").read_text() == double.buggy


def test_check_of_one_file_prints_one_object_and_exits_with_1_or_2(double, command, keys):
    found = command("check buggy.py --tests tests.py --model none --json")
    assert (found.returncode, json.loads(found.stdout)["status"]) == (1, "bug-found")
    missing = command("check missing.py --model none --json")
    assert (missing.returncode, json.loads(missing.stdout)["status"]) == (2, "error")
    assert keys.result <= json.loads(missing.stdout).keys()


def test_pytest_needs_no_node_id(double, command):
    Path("test_it.py").write_text(
        "from buggy import double\n\n\ndef test_it():\n    assert double(3) == 6\n"
        "\n\ndef test_type():\n    assert isinstance(double(1), int)\n"
        "\n\ndef test_nothing_of_it():\n    assert len('ab') == 2\n"
    )
    done = command(
        "fix --pytest --candidate fixed.py --model none --no-quick --json --python", sys.executable
    )
    result = json.loads(done.stdout)
    assert (result["status"], result["code"], result["lines"]) == ("fixed", double.fixed, [2])
    assert {"reproduce", "locate", "suite"} <= {step["name"] for step in result["steps"]}


def test_bench_judge_adds_its_fields_to_each_line(frozen, command):
    code = "class Solution:\n    def spread(self, nums):\n        return 0\n"
    given = {"id": "a", "slug": "spread", "language": "python", "code": code}
    Path("in.jsonl").write_text(json.dumps(given) + "\n")
    done = command(
        "bench judge debugbench --predictions in.jsonl --out out.jsonl --jobs 1 --data",
        frozen("dataset"),
    )
    line = json.loads(Path("out.jsonl").read_text())
    assert done.returncode == 0
    assert (given | {"passed": False, "verdict": "wrong-answer"}).items() <= line.items()
    assert {"suite", "error"} <= line.keys()
    assert {"test", "input", "expected", "actual"} <= line["failure"].keys()


def test_an_interrupted_bench_run_exits_with_130(frozen, server):
    server.status = None
    line = f"-m falsework bench run debugbench --data {frozen('dataset')} --out run --strategy base"
    words = [sys.executable, *line.split(), "--model", "openai:scripted", "--base-url", server.url]
    # A shell's background job ignores Ctrl-C, and a child would inherit that.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(words) as running:
        signal.signal(signal.SIGINT, before)
        server.asked.wait(240)
        running.send_signal(signal.SIGINT)
    assert running.returncode == 130


def test_the_mcp_tools_take_their_released_arguments(double, keys):
    async def converse():
        words = ["-m", "falsework", "mcp", "--model", "none"]
        started = StdioServerParameters(command=sys.executable, args=words, env=dict(os.environ))
        async with Client(started) as client:
            checked = await client.call_tool("check", {"file": "buggy.py", "tests": "tests.py"})
            return (await client.list_tools()).tools, checked.structured_content

    tools, result = asyncio.run(converse())
    schemas = {tool.name: tool.input_schema for tool in tools}
    shared = {"file", "spec", "function", "tests", "reference"}
    assert shared <= schemas["check"]["properties"].keys()
    assert {*shared, "candidate", "pytest", "write"} <= schemas["fix"]["properties"].keys()
    assert not schemas["fix"].get("required")
    assert keys.result <= result.keys()
    assert result["status"] == "bug-found"
