"""A small run imports only what it needs, and reports the time that the user waited."""

import json
import subprocess
import sys
from pathlib import Path

EXAMPLE = Path(__file__).parents[2] / "examples/median/broken_median.py"
SLOW_TO_START = """
import atexit, sys, time
from falsework.cli import main
atexit.register(lambda: print(*sys.modules, file=sys.stderr))
began = time.monotonic()
time.sleep(0.3)
from falsework.cli import drive
debug = drive.debug
def noting(*given, **more):
    print("before the run:", time.monotonic() - began, file=sys.stderr)
    return debug(*given, **more)
drive.debug = noting
main()
"""
NOT_NEEDED = (
    *("rich", "numpy", "scipy", "pydantic_ai", "http.client", "tomllib", "tree_sitter"),
    *("falsework.bench", "falsework.changes", "falsework.models.hosted"),
    *("falsework.languages.cpp", "falsework.languages.java", "falsework.pipeline.project"),
)


def test_a_small_fix_imports_little_and_counts_its_start_in_its_time():
    command = [sys.executable, "-c", SLOW_TO_START, "fix", EXAMPLE, "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    first, *_, imported = done.stderr.splitlines()
    assert "falsework.quickfix" in imported.split()
    assert not set(NOT_NEEDED) & set(imported.split())
    assert json.loads(done.stdout)["usage"]["seconds"] > float(first.split()[-1])
