"""What judging costs over running the same tests bare, and how it grows with the predictions.

python benchmarks/judge_speed.py --data DEBUGBENCH [--limit N] [--times 10]

The bare side runs the dataset's own solutions outside the sandbox. It is for Linux.
"""

import argparse
import json
import marshal
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from falsework.bench.datasets import Item, load
from falsework.bench.judge import Judge, submission
from falsework.bench.judge.examiners import ByInputs
from falsework.guest.calls import environment
from falsework.guest.calls.entry_point import JobContext, LoadedProgram
from falsework.guest.calls.plan import JobPlan
from falsework.languages import Conditions
from falsework.languages.python import requests

JUDGE = (
    "import sys, pathlib, falsework.bench.judge as j; data, *files = sys.argv[1:];"
    "j.judge_file('debugbench', pathlib.Path(data), *map(pathlib.Path, files))"
)
JOBS: list[tuple[str, JobPlan, bytes]] = []  # global, so that forks inherit it and nothing is sent


def prepare(items: list[Item], data: Path) -> None:
    """Builds the suites too, so that neither side is charged for that."""
    inputs: dict[str, bytes] = {}
    with Judge("debugbench", "python", data) as judge:
        for item in items:
            examiner = judge.examiner(item.slug)
            assert isinstance(examiner, ByInputs)
            entry, rule = examiner.problem.entry, examiner.problem.rule
            if item.slug not in inputs:
                tests = [test for tier in examiner.suite.tiers() for test in tier]
                inputs[item.slug] = marshal.dumps([requests.encoded(test.args) for test in tests])
            code = submission.submitted(
                item.solution, "python", entry.owner or entry.name, rule.driver
            )
            JOBS.append(
                (code, requests.plan(entry, Conditions(keep_state=True), [30]), inputs[item.slug])
            )


def run_bare(number: int) -> int:
    """One fork for one program. No answer is sent back or compared."""
    code, plan, inputs = JOBS[number]
    if child := os.fork():
        return os.waitpid(child, 0)[1]
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    program = LoadedProgram(code, plan, JobContext())
    os._exit(any(program.answer(one, 30)["ending"] != "returned" for one in marshal.loads(inputs)))


def family(pid: int) -> Iterator[int]:
    yield pid
    for file in Path(f"/proc/{pid}/task").glob("*/children"):
        for child in file.read_text().split():
            yield from family(int(child))


def megabytes(pid: int) -> float:
    """The proportional memory of a process and all below it."""
    total = 0
    with suppress(OSError):
        for member in family(pid):
            rollup = Path(f"/proc/{member}/smaps_rollup").read_text()
            total += sum(int(row.split()[1]) for row in rollup.splitlines() if row[:4] == "Pss:")
    return total / 1024


def run_judged(items: list[Item], data: Path) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        predictions, out = Path(folder, "in.jsonl"), Path(folder, "out.jsonl")
        rows = (
            {"id": i.id, "slug": i.slug, "language": "python", "code": i.solution} for i in items
        )
        predictions.write_text("\n".join(map(json.dumps, rows)))
        start, peak = time.perf_counter(), 0.0
        with subprocess.Popen([sys.executable, "-c", JUDGE, data, predictions, out]) as process:
            while process.poll() is None:
                peak = max(peak, megabytes(process.pid))
                time.sleep(0.2)
        seconds = time.perf_counter() - start
        passed = sum(json.loads(row)["passed"] is True for row in out.read_text().splitlines())
    print(f"judged: {passed} of {len(items)} accepted in {seconds:.1f} s, peak {peak:.0f} MB")
    return seconds, peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--limit", type=int)
    parser.add_argument("--times", type=int, default=10)
    options = parser.parse_args()
    items = load("debugbench", "python", options.data)[: options.limit]
    prepare(items, options.data)
    environment.implicit_names(True)
    start = time.perf_counter()
    with multiprocessing.get_context("fork").Pool() as pool:
        failed = sum(map(bool, pool.imap_unordered(run_bare, range(len(JOBS)))))
    bare = time.perf_counter() - start
    print(f"bare: {len(JOBS) - failed} of {len(JOBS)} ran to the end in {bare:.1f} s")
    seconds, peak = run_judged(items, options.data)
    print(f"judged / bare: {seconds / bare:.2f}")
    if options.times > 1:
        more, higher = run_judged(items * options.times, options.data)
        print(
            f"x{options.times} predictions: time x{more / seconds:.1f}, memory x{higher / peak:.2f}"
        )


if __name__ == "__main__":
    main()
