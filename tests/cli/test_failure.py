import errno
import json
import os
import resource
import subprocess

import pytest

from falsework.cli import drive
from tests.support.chat_server import HANG, ChatServer, Raw, Say, refusal
from tests.support.command import COMMAND, falsework

BUGGY = 'def f(x):\n    """\n    >>> f(1)\n    2\n    """\n'
FIX = ("fix", "f.py", "--strategy", "base", "--model", "azure:mine")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "f.py").write_text(BUGGY)
    return tmp_path


@pytest.mark.parametrize(
    ("error", "status", "cause"),
    [
        (OSError(errno.ENOSPC, "No space left on device"), 3, "Free some space"),
        (PermissionError(errno.EACCES, "Permission denied", "f.py"), 2, "f.py: Permission"),
        (KeyError("oops"), 3, "itself failed"),
    ],
)
def test_any_failure_gives_one_json_object_and_is_not_taken_for_a_bug_found(
    folder, monkeypatch, capsys, error, status, cause
):
    async def fail(*_):
        raise error

    monkeypatch.setattr(drive, "_run", fail)
    with pytest.raises(SystemExit) as caught:
        drive.drive(folder / "f.py", None, drive.Delivery(as_json=True), fixing=True)
    result = json.loads(capsys.readouterr().out)
    assert (caught.value.code, result["status"]) == (status, "error")
    assert cause in result["error"]


def test_output_that_there_is_no_room_for_is_one_error(folder):
    with (folder / "out").open("w") as out:
        done = subprocess.run(
            [*COMMAND, "cache"],
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5, 5)),
            env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
            stdout=out,
            stderr=subprocess.PIPE,
            text=True,
        )
    assert done.returncode == 3
    assert done.stderr == "Error: File too large. Free some space, and run again.\n"


def test_a_fix_that_there_is_no_room_to_write_is_printed(folder):
    broken = "def f(x)\n    return x\n" + "# so that the undo record is the largest file\n" * 1000
    (folder / "f.py").write_text(broken)
    room = len(broken) + 5000
    done = falsework(
        *("fix", "f.py", "--model", "none", "--write"),
        cwd=folder,
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},  # Python would keep a cut .pyc
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert (done.returncode, (folder / "f.py").read_text()) == (2, broken)
    assert "+def f(x):" in done.stdout
    assert "Could not write f.py" in done.stderr


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (Say(None, "filter"), "content filter"),
        (Raw(200, "<html>Sign in</html>"), "HTML page"),
        (refusal(401, "not key-in-variable or key-in-address"), "AZURE_OPENAI_API_KEY"),
    ],
)
def test_a_providers_refusal_is_an_error_that_shows_no_key(folder, monkeypatch, answer, cause):
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "key-in-variable")
    monkeypatch.setenv("OPENAI_LOG", "debug")
    with ChatServer(answer) as server:
        url = f"{server.origin}?code=key-in-address"
        done = falsework(*FIX, "--base-url", url, "--json", cwd=folder)
    result = json.loads(done.stdout)
    assert (done.returncode, result["status"]) == (3, "error")
    assert cause in result["error"]
    assert "key-in-" not in done.stdout + done.stderr


def test_a_server_that_never_answers_ends_the_run_at_its_time_limit(folder):
    with ChatServer(HANG) as server:
        done = falsework(*FIX, "--base-url", server.origin, "--timeout", "1", cwd=folder)
    assert "time limit was reached" in done.stdout


def test_an_unknown_price_is_shown_as_unknown(folder):
    with ChatServer("def f(x):\n    return 2 * x\n") as server:
        assert "cost unknown" in falsework(*FIX, "--base-url", server.origin, cwd=folder).stdout
