import json
import os
import signal
import socket
import subprocess
import sys
import threading

import pytest

from tests.support.chat_server import HANG, ChatServer
from tests.support.command import COMMAND, falsework, falsework_json
from tests.support.puzzles import STREAK, STREAK_BUGGY, STREAK_FIXED, STREAK_REFERENCE, block

FIX = ("fix", "solution.py", "--spec", "problem.md")
SUPPLIED = (*FIX, "--model", "none", "--candidate", "candidate.py")


@pytest.fixture
def folder(tmp_path):
    for name, text in {
        "solution.py": STREAK_BUGGY,
        "problem.md": STREAK,
        "candidate.py": STREAK_FIXED,
        "reference.py": STREAK_REFERENCE,
    }.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def solution(folder):
    return (folder / "solution.py").read_text()


def hosted(server):
    return "--model", "openai:mock", "--base-url", server.url, "--no-quick"


def by_stream(received):
    return block(STREAK_FIXED if "current" in received.text else STREAK_REFERENCE)


def test_json_holds_the_contracts_fields_and_the_file_stays(folder):
    with ChatServer(by_stream) as server:
        result, status = falsework_json(*FIX, *hosted(server), cwd=folder)
    expected = {
        "version": 1,
        "status": "fixed",
        "evidence": "cross-checked",
        "origin": "candidate",
        "rewrite": False,
        "code": STREAK_FIXED,
        "proposal": STREAK_FIXED,
        "doubts": [],
        "stopped": None,
        "warnings": [],
        "error": None,
        "exit_code": 0,
        "written": False,
    }
    assert (status, {name: result[name] for name in expected}) == (0, expected)
    assert "+        else:" in result["diff"]
    assert "reference" in result["summary"]
    assert isinstance(result["cause"], str)
    assert 1 <= min(result["lines"]) <= max(result["lines"]) <= STREAK_BUGGY.count("\n")
    assert result["counterexample"]["args"] == [[3, 5, 6, 2, 4]]
    assert {"S2", "A1"} <= {step["name"] for step in result["steps"] if step["ran"]}
    assert result["usage"]["requests"] == 2
    assert solution(folder) == STREAK_BUGGY


def test_piped_output_is_plain_and_git_applies_it(folder):
    (folder / "solution.py").write_bytes(STREAK_BUGGY.replace("\n", "\r\n").encode())
    printed = subprocess.run([*COMMAND, *SUPPLIED], cwd=folder, capture_output=True, check=True)
    assert b"\x1b" not in printed.stdout + printed.stderr
    assert b"Evidence: tested. It passes all 4 of your tests" in printed.stdout
    subprocess.run(["git", "apply"], input=printed.stdout, cwd=folder, check=True)
    assert (folder / "solution.py").read_bytes() == STREAK_FIXED.replace("\n", "\r\n").encode()


def test_write_applies_the_fix_and_undo_reverses_it(folder):
    assert falsework(*SUPPLIED, "--write", cwd=folder).returncode == 0
    assert solution(folder) == STREAK_FIXED
    assert falsework("undo", cwd=folder).returncode == 0
    assert solution(folder) == STREAK_BUGGY
    assert falsework("undo", cwd=folder).returncode == 2


def test_a_rewrite_is_written_only_when_allowed(folder):
    words = (*FIX, "--model", "none", "--reference", "reference.py", "--no-quick", "--write")
    assert "--allow-rewrite" in falsework(*words, cwd=folder).stdout
    assert solution(folder) == STREAK_BUGGY
    falsework(*words, "--allow-rewrite", cwd=folder)
    assert "rising" in solution(folder)


def test_a_file_that_changes_while_the_model_thinks_is_not_overwritten(folder):
    def edit_meanwhile(received):
        (folder / "solution.py").write_text("# mine\n")
        return by_stream(received)

    with ChatServer(edit_meanwhile) as server:
        done = falsework(*FIX, *hosted(server), "--write", cwd=folder)
    assert (done.returncode, solution(folder)) == (2, "# mine\n")
    assert "+        else:" in done.stdout


@pytest.mark.parametrize("form", [(), ("--json",)])
def test_a_hint_shows_the_input_and_the_place_but_not_the_fix(folder, form):
    (folder / "solution.py").write_text(STREAK_FIXED.replace("max(", "min("))
    done = falsework(*FIX, "--model", "none", "--hint", *form, cwd=folder)
    assert "[3, 5, 6, 2, 4]" in done.stdout
    assert json.loads(done.stdout)["lines"] == [8] if form else "line 8" in done.stdout
    assert "max" not in done.stdout + done.stderr


def test_check_edits_nothing_and_can_emit_a_test(folder):
    done = falsework("check", *FIX[1:], "--model", "none", "--emit-test", "test_it.py", cwd=folder)
    assert (done.returncode, solution(folder)) == (1, STREAK_BUGGY)
    assert "[3, 5, 6, 2, 4]" in (folder / "test_it.py").read_text()


def test_ctrl_c_prints_the_best_result_so_far(folder):
    asked = threading.Event()

    def stall(_):
        asked.set()
        return HANG

    with ChatServer(stall) as server:
        words = [
            *COMMAND,
            *FIX,
            *hosted(server),
            "--candidate",
            "candidate.py",
            "--json",
            "--write",
        ]
        with subprocess.Popen(words, cwd=folder, stdout=subprocess.PIPE) as process:
            assert asked.wait(60)
            process.send_signal(signal.SIGINT)
            result = json.loads(process.communicate()[0])
    assert (result["status"], result["stopped"]) == ("fixed", "interrupted")
    assert solution(folder) == STREAK_BUGGY


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("fix", "missing.py"), "does not exist"),
        (("fix",), "Name the file"),
        (("fix", "constants.py"), "no function"),
        ((*FIX, "--tests", "problem.md"), "problem.md"),
        ((*FIX, "--strategy", "guess"), "Unknown strategy"),
        ((*FIX, "--model", "oracle"), "oracle"),
        ((*FIX, "--rounds", "-1"), "rounds"),
        ((*FIX, "--emit-test", "reference.py"), "already exists"),
        ((*FIX, "--python", "python3"), "--pytest"),
    ],
)
def test_bad_input_gets_one_message_and_status_two(folder, words, cause):
    (folder / "constants.py").write_text("LIMIT = 3\n")
    done = falsework(*words, "--write", cwd=folder)
    assert (done.returncode, done.stdout, solution(folder)) == (2, "", STREAK_BUGGY)
    assert cause in done.stderr
    assert len(done.stderr.splitlines()) == 1


def test_an_unreachable_model_is_status_three(folder):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{reserved.getsockname()[1]}/v1"
        result, status = falsework_json(
            *FIX, "--model", "openai:x", "--base-url", url, "--no-quick", cwd=folder
        )
    assert (status, result["status"], result["code"]) == (3, "error", None)


def test_text_from_a_program_cannot_drive_the_terminal(folder):
    code = "def longest_streak(temps):\n    raise ValueError('\\x1b[2J[bold]\\U0001f642')\n"
    (folder / "solution.py").write_text(code)
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = falsework("check", *FIX[1:], "--model", "none", cwd=folder, env=ascii_only)
    assert "\\x1b[2J[bold]" in done.stdout
    assert "\x1b" not in done.stdout + done.stderr


def test_help_imports_no_model_library():
    words = [sys.executable, "-X", "importtime", "-m", "falsework", "--help"]
    imported = subprocess.run(words, capture_output=True, text=True, check=True).stderr
    assert "typer" in imported
    for heavy in ("pydantic_ai", "openai", "xllamacpp", "huggingface_hub", "numpy", "scipy"):
        assert heavy not in imported


@pytest.mark.embedded
def test_a_real_embedded_model_is_asked_and_nothing_false_is_claimed(folder, real_cache):
    model = "embedded:HuggingFaceTB/SmolLM2-135M-Instruct"
    result, _ = falsework_json(*FIX, "--model", model, "--rounds", "0", cwd=folder)
    assert result["usage"]["requests"] == 2
    assert result["usage"]["output_tokens"] > 0
    assert result["status"] in ("fixed", "not-fixed")
    if result["status"] == "fixed":
        (folder / "solution.py").write_text(result["code"])
    again, _ = falsework_json("check", *FIX[1:], "--model", "none", cwd=folder)
    assert (again["status"] == "bug-found") == (result["status"] == "not-fixed")
