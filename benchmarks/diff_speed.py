"""Time `falsework diff` on more-itertools, beside a plain run of its suite.

    python benchmarks/diff_speed.py --clones DIR --python PYTHON --out FILE

One function is rewritten without changing its behaviour, and then ten are. That is the slow case,
since the search ends early only on a difference. Each command runs in a process of its own. CPU
time is that of all its processes. Memory is the most that Falsework's own process held, and the
most that any one process in the sandbox did.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random

import fix_commits
from diff_fixes import Row, commit_all, cpu_seconds, flags, saved_rows
from diff_rewrites import rewrite_functions

from falsework.sandbox import PROJECT, Limits, Sandbox

PROJECT_NAME = "more-itertools/more-itertools"
DIFF = """import json, resource, sys, falsework
result = falsework.diff(python=sys.argv[1])
own, others = (resource.getrusage(who).ru_maxrss // 1024 for who in (0, -1))
print(json.dumps({"summary": result.summary, "own_mb": own, "sandbox_mb": others}))
"""


def plain_suite(clone: Path, python: Path) -> Row:
    with Sandbox() as sandbox, sandbox.scratch() as folder:
        fix_commits.export(clone, fix_commits.DEVELOPMENT[PROJECT_NAME], folder)
        command, limits = [python, "-m", "pytest", "-q"], Limits(cpu=600, wall=1200)
        ended = sandbox.run(command, profile=PROJECT, limits=limits, scratch=folder)
    return {"cpu": ended.cpu, "summary": ended.stdout.decode().splitlines()[-1]}


def diff(clone: Path, python: Path, functions: int) -> Row:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        fix_commits.export(clone, fix_commits.DEVELOPMENT[PROJECT_NAME], folder)
        commit_all(folder)
        rewrite_functions(folder, Random(0), functions)
        began, cpu = time.monotonic(), cpu_seconds()
        output = subprocess.check_output([sys.executable, "-c", DIFF, python], cwd=folder)
    return json.loads(output) | {"cpu": cpu_seconds() - cpu, "wall": time.monotonic() - began}


def main() -> None:
    given = flags(__doc__).parse_args()
    clone = given.clones / PROJECT_NAME.partition("/")[2]

    def measure(count: int) -> Row:
        return diff(clone, given.python, count) if count else plain_suite(clone, given.python)

    items = {"one function": 1, "ten functions": 10, "plain suite": 0}
    for row in saved_rows(items.items(), measure, given.out):
        print(row)


if __name__ == "__main__":
    main()
