import asyncio

import pytest

from falsework.bench.report import as_markdown, lay_out, read_studies
from falsework.bench.runner import Experiment, RunLimits, run_experiment
from tests.support.chat_server import ChatServer
from tests.support.native_bench import RIGHT, solution, write_debugbench, write_humanevalfix
from tests.support.tiny_bench import records
from tests.support.toolchains import needs, shared_toolchains  # noqa: F401

pytestmark = [needs("cpp"), needs("java"), pytest.mark.usefixtures("shared_toolchains")]


def run(dataset, language, data, out, code, item):
    with ChatServer(f"```{language}\n{code}```") as server:
        plan = Experiment(
            dataset, language, data, ("openai:gpt-4o",), ("sr", "sr-exec"), server.url, (item,)
        )
        summary = asyncio.run(run_experiment(plan, out, RunLimits()))
    assert (summary.missing, summary.passed, dict(summary.errors)) == (0, 2, {})
    assert {record.status for record in records(out).values()} == {"fixed"}
    return "\n".join(request.text for request in server.requests)


def test_both_languages_are_run_judged_and_reported_side_by_side(tmp_path):
    data, languages = write_debugbench(tmp_path / "data"), ("cpp", "java")
    for name in languages:
        item = f"{name}/other-error/0"
        run("debugbench", name, data, tmp_path / name, solution(name, RIGHT), item)
    report = as_markdown(lay_out(read_studies([tmp_path / name for name in languages])))
    table = report.partition("Pass rate by language")[2]
    assert table.index("C++") < table.index("Java")
    assert table.count("100.0") >= 4


@pytest.mark.parametrize("language", ["cpp", "java"])
def test_a_strategy_has_the_example_tests_and_never_the_hidden_ones(tmp_path, language):
    code = "int triple(int x) {\n    return x + x + x;\n}\n"
    code = code if language == "cpp" else f"class Solution {{\npublic {code}}}\n"
    data = write_humanevalfix(tmp_path / "data")
    shown = run("humanevalfix", language, data, tmp_path / "run", code, "triple")
    assert "7700" not in shown
    assert "SECRET" not in shown
