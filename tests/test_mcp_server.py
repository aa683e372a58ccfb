import asyncio
import difflib
import json

import pytest
from mcp import Client

from falsework.events import Progress, emit
from falsework.mcp_server import build_server
from tests.support.puzzles import STREAK, STREAK_BUGGY, STREAK_FIXED
from tests.support.repositories import commit
from tests.support.scripted_model import ScriptedModel


@pytest.fixture
def served(tmp_path, monkeypatch):
    folder = tmp_path / "served"
    folder.mkdir()
    monkeypatch.chdir(folder)
    (folder / "solution.py").write_text(STREAK_BUGGY)
    (folder / "candidate.py").write_text(STREAK_FIXED)
    (folder / "problem.md").write_text(STREAK)
    return folder


def converse(folder, conversation, **fixed):
    async def connected():
        async with Client(build_server(folder, **{"model": "none"} | fixed)) as client:
            return await conversation(client)

    return asyncio.run(connected())


def call(folder, arguments, progress=None, **fixed):
    def fix(client):
        return client.call_tool("fix", arguments, progress_callback=progress)

    return converse(folder, fix, **fixed)


def test_a_client_checks_and_fixes_with_structured_results_and_progress(served):
    messages = []

    async def progress(done, total, message):
        messages.append(message)

    async def conversation(client):
        checked = await client.call_tool("check", {"file": "solution.py", "spec": STREAK})
        arguments = {"file": "solution.py", "spec": "problem.md", "candidate": "candidate.py"}
        fixed = await client.call_tool(
            "fix", arguments | {"write": True}, progress_callback=progress
        )
        return checked.structured_content, fixed.structured_content

    checked, fixed = converse(served, conversation)
    assert checked["status"] == "bug-found"
    assert (fixed["status"], fixed["evidence"], fixed["written"]) == ("fixed", "tested", True)
    assert (served / "solution.py").read_text() == STREAK_FIXED
    assert "A candidate was supplied" in messages


def test_a_client_fixes_a_failing_test(served):
    (served / "solution.py").write_text(STREAK_FIXED.replace("max(", "min("))
    test = "from solution import *\n\ndef test_it():\n    assert longest_streak([1, 2, 0]) == 2\n"
    (served / "test_it.py").write_text(test)
    arguments = {"pytest": ["test_it.py::test_it"], "candidate": "candidate.py"}
    assert call(served, arguments).structured_content["code"] == STREAK_FIXED


def test_no_argument_leaves_the_folder_or_sets_the_model(served):
    canary = served.parent / "canary.py"
    canary.write_text("def canary(): pass\n")
    (served / "link.py").symlink_to(canary)
    (served / "pairs").mkdir()
    (served / "pairs" / "1.in").symlink_to(canary)
    attempts = [
        {"file": "../canary.py"},
        {"file": "link.py"},
        {"file": "solution.py", "spec": str(canary)},
        {"file": "solution.py", "reference": str(canary)},
        {"file": "solution.py", "tests": "pairs"},
        {"pytest": "../canary.py::canary"},
        {"pytest": ["solution.py::test_it", "../canary.py::canary"]},
        {"issue": "../canary.py"},
    ]

    async def conversation(client):
        return (await client.list_tools()).tools, [
            await client.call_tool("fix", a) for a in attempts
        ]

    tools, results = converse(served, conversation)
    assert all(r.is_error and "leads outside" in r.content[0].text for r in results)
    offered = {name for tool in tools for name in tool.input_schema["properties"]}
    assert offered.isdisjoint({"model", "base_url", "python", "command", "sandbox", "max_cost"})


def test_diff_is_a_tool_that_stays_inside_the_folder(served):
    commit(served, {"inner/m.py": ""})
    (served / "solution.py").write_text("def (")

    def diff(folder, **arguments):
        return converse(folder, lambda client: client.call_tool("diff", arguments))

    result = diff(served)
    assert result.structured_content["status"] == "unverified"
    assert "does not parse" in result.content[0].text
    assert "leads outside" in diff(served, patch="../fix.diff").content[0].text
    assert "reaches outside" in diff(served / "inner").content[0].text


def patch_to(code):
    old, new = STREAK_BUGGY.splitlines(True), code.splitlines(True)
    return "".join(difflib.unified_diff(old, new, "a/solution.py", "b/solution.py"))


def test_an_agents_patch_is_judged_without_a_model_and_answered_briefly(served):
    model = ScriptedModel()
    arguments = {"file": "solution.py", "spec": "problem.md"}
    answer = call(served, arguments | {"candidate_text": patch_to(STREAK_FIXED)}, model=model)
    fields, [text] = answer.structured_content, [block.text for block in answer.content]
    assert (fields["status"], fields["code"], model.requests) == ("fixed", STREAK_FIXED, [])
    assert text.startswith("status: fixed\nevidence: tested. ")
    assert text.endswith(fields["diff"])
    assert "counterexample to the original: " in text
    assert len(text) < len(json.dumps(fields)) / 2


def test_a_wrong_patch_is_refuted_and_neither_replaced_nor_written(served):
    wrong = STREAK_FIXED.replace("max(", "min(")
    arguments = {"file": "solution.py", "spec": "problem.md", "write": True}
    answer = call(served, arguments | {"candidate_text": wrong})
    assert "gives 1; expected 3" in answer.content[0].text
    assert answer.content[0].text.startswith("status: not-fixed")
    assert "written: no" in answer.content[0].text
    assert (served / "solution.py").read_text() == STREAK_BUGGY


def test_a_download_and_a_long_wait_are_reported_with_rising_numbers(served, monkeypatch):
    monkeypatch.setattr("falsework.mcp_server.progress._SECONDS_BETWEEN_REPORTS", 0.01)
    reports = []

    async def progress(done, total, message):
        reports.append((done, message))

    async def slowly(request):
        emit(Progress("Downloading m", 0, 9_000_000))
        emit(Progress("Downloading m", 4_000_000, 9_000_000))
        while not any("4 of 9 MB" in message for _, message in reports):
            await asyncio.sleep(0.01)
        return STREAK_FIXED

    arguments = {"file": "solution.py", "spec": "problem.md"}
    call(served, arguments, progress, model=ScriptedModel(slowly), strategy="base")
    numbers, messages = zip(*reports, strict=True)
    assert "Downloading m: 0 of 9 MB" in messages
    assert list(numbers) == list(range(1, len(numbers) + 1))


@pytest.mark.parametrize(("model", "online"), [("none", False), (None, True)])
def test_the_hints_say_what_each_tool_may_do(served, model, online):
    tools = converse(served, lambda client: client.list_tools(), model=model).tools
    hints = {tool.name: tool.annotations for tool in tools}
    assert (hints["fix"].read_only_hint, hints["fix"].destructive_hint) == (False, True)
    assert (hints["check"].read_only_hint, hints["fix"].open_world_hint) == (True, online)
