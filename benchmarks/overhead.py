"""Falsework's own share of a fix, against a loopback model that answers at once.

The yardstick is a bare process that imports the model's client and runs the same cases through
the original, the candidate and the reference. The two take turns, and the median of each counts.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil

from falsework.core.attempt import Suggestions
from falsework.intake.function_task import read_task
from falsework.sandbox import Sandbox
from falsework.workspace.file.collect_inputs import gather_inputs

EXAMPLE = Path(__file__).parent.parent / "examples" / "longest_streak"
ORIGINAL = (EXAMPLE / "solution.py").read_text()
FIXED = ORIGINAL.replace("+= 1\n", "+= 1\n        else:\n            current = 1\n")
REFERENCE = """
def longest_streak(temps):
    marks = "".join("u" if x < y else " " for x, y in zip(temps, temps[1:]))
    return 1 + max(map(len, marks.split(" ")))
"""
BARE = """
import json, sys
import pydantic_ai.direct, pydantic_ai.models.openai
programs, inputs = json.load(open(sys.argv[1]))
for code in programs:
    exec(code)
    for args in inputs:
        longest_streak(*args)
"""
ROUNDS = 7


class Mock(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        asked = self.rfile.read(int(self.headers["Content-Length"]))
        message = {"role": "assistant", "content": FIXED if b"current" in asked else REFERENCE}
        body = json.dumps({"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]})
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_: object) -> None:
        pass


def seconds(command: list[str]) -> float:
    began = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - began


def peak_megabytes(command: list[str]) -> float:
    """The most that the process and all its descendants hold at once."""
    process, peak = psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL), 0
    while process.poll() is None:
        try:
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        except psutil.Error:
            continue
        time.sleep(0.02)
    return peak / 1e6


def main() -> None:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    server = ThreadingHTTPServer(("127.0.0.1", 0), Mock)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    fix = [sys.executable, "-m", "falsework", "fix", str(EXAMPLE / "solution.py")]
    fix += ["--spec", str(EXAMPLE / "problem.md"), "--json"]
    ours = [*fix, "--model", "openai:x", "--base-url", f"http://127.0.0.1:{server.server_port}/v1"]
    result = json.loads(subprocess.run(ours, check=True, capture_output=True).stdout)
    assert (result["evidence"], result["usage"]["requests"]) == ("cross-checked", 2)

    task = read_task(ORIGINAL, description=(EXAMPLE / "problem.md").read_text())
    known = [case.args for case in task.spec.examples]
    with Sandbox() as sandbox, tempfile.NamedTemporaryFile("w") as cases:
        inputs = gather_inputs(task, known, Suggestions(), sandbox)
        json.dump([[ORIGINAL, FIXED, REFERENCE], [*known, *inputs.usual, *inputs.large()]], cases)
        cases.flush()
        commands = {
            "bare": [sys.executable, "-c", BARE, cases.name],
            "sr-exec": ours,
            "sr": [*ours, "--strategy", "sr"],
        }
        rounds = [{name: seconds(c) for name, c in commands.items()} for _ in range(ROUNDS)]
    times = {name: statistics.median(each[name] for each in rounds) for name in commands}
    for name, median in times.items():
        print(f"{name}: {median:.2f} s, {median / times['bare']:.2f} times bare")
    print(f"Peak memory with a hosted model: {peak_megabytes(ours):.0f} MB")
    if "--embedded" in sys.argv:
        print(f"Peak memory with the embedded model: {peak_megabytes(fix):.0f} MB")


if __name__ == "__main__":
    main()
