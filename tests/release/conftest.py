"""A new user, the command, and a loopback model. Nothing here imports a private name."""

import json
import os
import shutil
import subprocess
import sys
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest

FROZEN = Path(__file__).parent / "frozen"
PROVIDER_SUFFIXES = ("_API_KEY", "_BASE_URL", "_ENDPOINT", "_API_VERSION", "OLLAMA_HOST")


@pytest.fixture(autouse=True)
def fresh_user(tmp_path, monkeypatch):
    """Work in an empty folder, with no settings, no keys and nothing stored."""
    for name in list(os.environ):
        if name.startswith("FALSEWORK_") or name.endswith(PROVIDER_SUFFIXES):
            monkeypatch.delenv(name)
    for kind in ("cache", "config", "state"):
        monkeypatch.setenv(f"FALSEWORK_{kind.upper()}_DIR", str(tmp_path / kind))
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")


@pytest.fixture
def frozen(tmp_path):
    """Return a function that copies a frozen file or folder to where the release kept it."""

    def restore(name):
        source = FROZEN / name
        target = tmp_path / name if name in ("cache", "config", "state") else Path(name)
        (shutil.copytree if source.is_dir() else shutil.copy)(source, target)
        return target

    return restore


@pytest.fixture
def command():
    """Return a function that runs `falsework` with the words of a line, and then any others."""

    def run(line, *more):
        words = [sys.executable, "-m", "falsework", *line.split(), *map(str, more)]
        return subprocess.run(words, capture_output=True, text=True, check=False)

    return run


@pytest.fixture
def keys():
    """The keys of a result's JSON, and of the objects in it."""
    listed = {
        "result": "version status evidence summary origin rewrite code diff cause lines "
        "counterexample doubts proposal steps usage stopped warnings error exit_code written",
        "counterexample": "kind source call args expected actual error line program",
        "step": "name ran summary output",
        "usage": "requests input_tokens output_tokens model_seconds cost seconds",
    }
    return SimpleNamespace(**{name: set(words.split()) for name, words in listed.items()})


@pytest.fixture
def double():
    """A function with a bug, its fix, a reference and tests, also saved in the working folder."""
    head = "def double(x: int) -> int:\n"
    texts = {
        "buggy": head + "    return 7\n",
        "fixed": head + "    return x * 2\n",
        "reference": head + "    return x + x\n",
        "tests": "assert double(3) == 6\nassert double(5) == 10\n",
    }
    for name, text in texts.items():
        Path(f"{name}.py").write_text(text)
    spec = (
        "Return twice x.\n\nExample 1:\nInput: x = 3\nOutput: 6\n\n"
        "Example 2:\nInput: x = 5\nOutput: 10\n\nConstraints:\n-1000 <= x <= 1000\n"
    )
    Path("problem.md").write_text(spec)
    return SimpleNamespace(**texts, spec=spec)


@pytest.fixture
def server():
    """A loopback model that answers `reply`, refuses with `status`, or hangs if that is None."""
    listener = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
    listener.script = script = SimpleNamespace(
        origin=f"http://127.0.0.1:{listener.server_port}",
        url=f"http://127.0.0.1:{listener.server_port}/v1",
        reply="",
        status=200,
        requests=[],
        asked=threading.Event(),
        closing=threading.Event(),
    )
    threading.Thread(target=listener.serve_forever, args=(0.01,), daemon=True).start()
    yield script
    script.closing.set()
    listener.shutdown()
    listener.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        script = self.server.script
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        script.requests.append(SimpleNamespace(path=self.path, headers=self.headers, body=body))
        script.asked.set()
        if script.status is None:
            script.closing.wait()
            return
        refusal = {"error": {"code": script.status, "message": "Invalid key."}}
        data = json.dumps(_completion(script.reply) if script.status == 200 else refusal).encode()
        with suppress(ConnectionError):
            self.send_response(script.status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        pass


def _completion(text):
    message = {"role": "assistant", "content": text}
    return {
        "id": "reply-1",
        "model": "scripted",
        "object": "chat.completion",
        "created": 1,
        "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 500, "completion_tokens": 20, "total_tokens": 520},
    }
