"""`check` on a folder against one run for each file: time, verdicts, scaling and memory.

python benchmarks/whole_class.py --data DEBUGBENCH [--size 200] [--singles N] [--scale 10]

The class is the Python programs that DebugBench holds for one problem: half of it those of GPT-4's
that LeetCode accepted, and half those that it rejected and the buggy ones. They are repeated under
other students' names up to `--size`. Falsework shares no work between equal submissions, so a
repeat costs what the first one did. The dataset's solution is the reference, and the description
holds the only tests.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain, cycle, islice
from pathlib import Path
from typing import NamedTuple

from falsework.bench.datasets import load, recorded

FLAGS = ("--spec", "problem.md", "--reference", "solution.py", "--model", "none", "--json")


class Measured(NamedTuple):
    printed: str
    wall: float
    cpu: float
    """Of the command and all the processes under it."""
    megabytes: float
    """The peak of the largest of those processes."""


def check(what: str, folder: Path) -> Measured:
    words = [sys.executable, "-m", "falsework", "check", what, *FLAGS]
    began = time.monotonic()
    with subprocess.Popen(
        words, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as process:
        printed = process.stdout.read()
        _, _, usage = os.wait4(process.pid, 0)
    wall = time.monotonic() - began
    return Measured(printed, wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def set_exercise(data: Path | None, slug: str | None, folder: Path) -> Iterator[str]:
    """Write the description and the reference, and return right and wrong programs in turn."""
    items = load("debugbench", "python", data)
    right, wrong = defaultdict(set), defaultdict(set)
    for item in items:
        wrong[item.slug].add(item.buggy_code)
    for kind in ("fix", "fix-with-traceback", "solution"):
        for record in recorded(data, "python", kind):
            (right if record.accepted else wrong)[record.slug].add(record.code)
    slug = slug or max(sorted(right), key=lambda name: len(right[name]))
    item = next(item for item in items if item.slug == slug)
    (folder / "problem.md").write_text(item.description)
    (folder / "solution.py").write_text(item.solution)
    print(f"{slug}: {len(right[slug])} different right programs, {len(wrong[slug])} wrong ones")
    pairs = zip(cycle(sorted(right[slug])), cycle(sorted(wrong[slug])))
    return chain.from_iterable(pairs)


def check_class(programs: Iterator[str], size: int, folder: Path) -> tuple[Measured, list[dict]]:
    handed_in = folder / f"class{size}"
    handed_in.mkdir()
    for number, code in enumerate(islice(programs, size)):
        (handed_in / f"student{number}.py").write_text(f"{code}\n# student {number}\n")
    run = check(handed_in.name, folder)
    rows = list(map(json.loads, run.printed.splitlines()))
    groups = len({row["group"] for row in rows} - {None})
    print(
        f"A folder of {size}: {run.wall:.1f} s, {run.cpu:.1f} s of CPU, {run.megabytes:.0f} MB;",
        f"{dict(Counter(map(verdict, rows)))}; {groups} groups",
    )
    return run, rows


def verdict(result: dict) -> str:
    return " ".join(filter(None, (result["status"], result["evidence"])))


def compare_with_singles(whole: Measured, rows: list[dict], count: int, folder: Path) -> None:
    singles = [check(row["file"], folder) for row in rows[:count]]
    factor = len(rows) / len(singles)
    wall, cpu = (factor * sum(getattr(run, name) for run in singles) for name in ("wall", "cpu"))
    print(
        f"{len(rows)} single runs ({len(singles)} were run): {wall:.1f} s, {cpu:.1f} s of CPU.",
        f"The folder takes {whole.wall / wall:.1%} of the time, {whole.cpu / cpu:.1%} of the CPU.",
    )
    alone = [verdict(json.loads(run.printed)) for run in singles]
    pairs = Counter(zip(alone, map(verdict, rows), strict=False))
    for (single, together), times in pairs.most_common():
        print(f"  {times} x", single if single == together else f"{single} BECAME {together}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--problem", help="a slug; default: the one with the most right programs")
    parser.add_argument("--size", type=int, default=200)
    parser.add_argument("--singles", type=int, help="run only so many alone, and scale their time")
    parser.add_argument("--scale", type=int, default=10, help="1 leaves the larger class out")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        programs = set_exercise(options.data, options.problem, folder)
        whole, rows = check_class(programs, options.size, folder)
        if options.singles != 0:
            compare_with_singles(whole, rows, options.singles or options.size, folder)
        if options.scale > 1:
            larger, _ = check_class(programs, options.scale * options.size, folder)
            print(
                f"{options.scale} times as many take {larger.wall / whole.wall:.1f} times as long,",
                f"and {larger.cpu / whole.cpu:.1f} times the CPU.",
            )


if __name__ == "__main__":
    main()
