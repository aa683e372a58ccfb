"""Other people's text cannot drive the terminal, in any command."""

import json
import os
import pty
import re
import signal
import subprocess
import sys
from contextlib import suppress

import pytest

from falsework.storage import cache_folder
from tests.support import stored_runs, tiny_bench
from tests.support.chat_server import HANG, ChatServer, refusal
from tests.support.command import COMMAND

# Sets the window's title, clears the screen in both notations, and reverses what follows.
CODES = "\x1b]0;owned\x07\x1b[2J\x9b2J\u202e"
OUR_OWN = re.compile(r"\x1b\[([\d;]*m|\?25[hl]|2K|1A)")
BUGGY = 'def f(x):\n    """\n    >>> f(1)\n    2\n    """\n    {}\n'


def on_a_terminal(*words, cwd, command=COMMAND, started=lambda process: None):
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "200", "PYTHONUTF8": "1"}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    shown = b""
    with subprocess.Popen([*command, *words], cwd=cwd, env=environment, **streams) as process:
        os.close(theirs)
        started(process)
        with suppress(OSError), os.fdopen(ours, "rb", buffering=0) as screen:
            while more := screen.read(65536):
                shown += more
    return shown.decode()


def assert_inert(shown):
    assert "owned" in shown
    assert not re.search("[\x1b\x07\x9b\u202e]", OUR_OWN.sub("", shown))


def hosted(server):
    return "--model", "openai:mock", "--base-url", server.url


def test_in_a_files_name_and_code_and_a_models_reply(tmp_path):
    name = f"{CODES}.py"
    (tmp_path / name).write_text(BUGGY.format(f"raise ValueError('{CODES}')"))
    reply = f"Cause: {CODES}\n```python\ndef f(x):\n    return len('{CODES}'[:2 * x])\n```"
    with ChatServer(reply) as server:
        shown = on_a_terminal("fix", name, "--no-quick", "--write", *hosted(server), cwd=tmp_path)
    assert "Fixed" in shown
    assert_inert(shown)


def test_in_the_name_of_a_file_that_is_restored(tmp_path):
    (tmp_path / f"{CODES}.py").write_text("def f(x)\n    return x\n")
    assert_inert(on_a_terminal("fix", f"{CODES}.py", "--model", "none", "--write", cwd=tmp_path))
    shown = on_a_terminal("undo", cwd=tmp_path)
    assert "Restored" in shown
    assert_inert(shown)


@pytest.mark.parametrize("form", [(), ("--json",)])
def test_in_a_pipe(tmp_path, form):
    (tmp_path / "f.py").write_text(f"def f(x)\n    return '{CODES}'\n")
    words = [*COMMAND, "fix", "f.py", "--model", "none", *form]
    shown = subprocess.run(words, cwd=tmp_path, capture_output=True, check=True).stdout.decode()
    assert_inert(shown)
    assert "git apply" not in shown


def test_a_page_break_in_the_code_still_pipes_into_git(tmp_path):
    (tmp_path / "f.py").write_text("\f\ndef f(x)\n    return x\n")
    words = [*COMMAND, "fix", "f.py", "--model", "none"]
    printed = subprocess.run(words, cwd=tmp_path, capture_output=True, check=True).stdout
    subprocess.run(["git", "apply"], input=printed, cwd=tmp_path, check=True)
    assert (tmp_path / "f.py").read_text() == "\f\ndef f(x):\n    return x\n"


@pytest.mark.parametrize(
    "words",
    [
        ("check", f"{CODES}.py"),
        ("doctor", "--model", f"ollama:{CODES}"),
        ("cache",),
        ("cache", "clear", CODES),
        ("undo", CODES),
        ("fix", "one.py", CODES.removesuffix("\u202e")),
        (CODES,),
    ],
    ids=lambda words: " ".join(word for word in words if word.isprintable()),
)
def test_in_arguments_and_stored_names(tmp_path, words):
    (cache_folder() / "models" / CODES).mkdir(parents=True)
    (cache_folder() / "models" / CODES / "model.gguf").write_text("GGUF")
    assert_inert(on_a_terminal(*words, cwd=tmp_path))


def test_in_a_servers_error_and_a_runs_name(tmp_path):
    data = tiny_bench.write_dataset(tmp_path / "data", 1)
    words = "bench", "run", "humanevalfix", "--data", data, "--strategy", "base", "--out", CODES
    with ChatServer(refusal(400, CODES)) as server:
        shown = on_a_terminal(*words, *hosted(server), cwd=tmp_path)
    assert "refused the request" in shown
    assert_inert(shown)


def test_in_predictions(tmp_path):
    data = tiny_bench.write_dataset(tmp_path / "data", 1)
    line = {"id": 1, "slug": CODES, "language": "python", "code": ""}
    (tmp_path / CODES).write_text(json.dumps(line) + "\n")
    words = "bench", "judge", "humanevalfix", "--data", data, "--predictions", CODES
    assert_inert(on_a_terminal(*words, "--out", f"{CODES}.out", cwd=tmp_path))


@pytest.mark.parametrize("form", ["terminal", "markdown", "csv", "latex", "json"])
def test_in_a_stored_run(tmp_path, form):
    stored_runs.store(tmp_path / CODES, [stored_runs.job(0, model=CODES, category=CODES)])
    assert_inert(on_a_terminal("bench", "report", CODES, "--format", form, cwd=tmp_path))


def test_in_warnings_logs_and_a_crash_of_our_own(tmp_path):
    script = f"""
import logging, warnings
from falsework import cli
def crash(*_, **__):
    warnings.warn({CODES!r})
    logging.getLogger("library").warning({CODES!r})
    raise RuntimeError({CODES!r})
cli.build_app = crash
cli.main()
"""
    shown = on_a_terminal(cwd=tmp_path, command=[sys.executable, "-c", script])
    assert shown.count("owned") >= 3
    assert_inert(shown)


def test_a_killed_run_leaves_the_cursor_visible(tmp_path):
    (tmp_path / "f.py").write_text(BUGGY.format("pass"))
    running = []

    def kill(_):
        running[0].send_signal(signal.SIGKILL)
        return HANG

    with ChatServer(kill) as server:
        words = "fix", "f.py", "--strategy", "base", *hosted(server)
        shown = on_a_terminal(*words, cwd=tmp_path, started=running.append)
    assert re.findall(r"\x1b\[\?25([hl])", shown)[-1] == "h"
