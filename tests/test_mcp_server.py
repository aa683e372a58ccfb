import asyncio
import os

import pytest
from mcp import Client, StdioServerParameters

from tests.support.command import COMMAND
from tests.support.puzzles import STREAK, STREAK_BUGGY, STREAK_FIXED


@pytest.fixture
def served(tmp_path):
    folder = tmp_path / "served"
    folder.mkdir()
    (folder / "solution.py").write_text(STREAK_BUGGY)
    (folder / "candidate.py").write_text(STREAK_FIXED)
    (folder / "problem.md").write_text(STREAK)
    return folder


def converse(folder, conversation):
    async def connected():
        words = [*COMMAND[1:], "mcp", "--model", "none"]
        server = StdioServerParameters(
            command=COMMAND[0], args=words, cwd=folder, env=dict(os.environ)
        )
        async with Client(server) as client:
            return await conversation(client)

    return asyncio.run(connected())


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
    arguments = {"pytest": "test_it.py::test_it", "candidate": "candidate.py"}
    result = converse(served, lambda client: client.call_tool("fix", arguments))
    assert result.structured_content["code"] == STREAK_FIXED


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
    ]

    async def conversation(client):
        return (await client.list_tools()).tools, [
            await client.call_tool("fix", a) for a in attempts
        ]

    tools, results = converse(served, conversation)
    assert all(r.is_error and "leads outside" in r.content[0].text for r in results)
    offered = {name for tool in tools for name in tool.input_schema["properties"]}
    assert offered.isdisjoint({"model", "base_url", "python", "command", "sandbox", "max_cost"})
