"""Time a repair in a large package against one plain run of its suite, and then a second repair.

    python benchmarks/project_overhead.py --data DIR --work DIR

The package is the source release of more-itertools 10.8.0, and `--data` is as for real_bugs.py.
The model is scripted and takes no time, so all that is measured lies outside it.
"""

import argparse
import asyncio
import os
import resource
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
from functools import partial
from pathlib import Path

from real_bugs import CORRECT, scripted_repair, without_holdout

from falsework.core.result import Result
from falsework.events import Event, Finished, listening
from falsework.sandbox import PROJECT, Limits, Sandbox
from falsework.workspace.project import Target

TEST = "test_more_itertools_range_slice.py"
RELEASE = "more_itertools-10.8.0"


def unpacked(work: Path) -> Path:
    archive = work / f"{RELEASE}.tar.gz"
    if not archive.exists():
        download = ["download", "-q", "--no-deps", "--no-binary", "more-itertools", "-d", str(work)]
        subprocess.run(
            [sys.executable, "-m", "pip", *download, "more-itertools==10.8.0"], check=True
        )
    shutil.rmtree(work / RELEASE, ignore_errors=True)
    with tarfile.open(archive) as files:
        files.extractall(work, filter="data")
    return work / RELEASE


def clocks() -> tuple[float, float]:
    """Wall time, and the CPU time of this process and of all below it that have ended."""
    return time.monotonic(), sum(os.times()[:4])


def since(began: tuple[float, float]) -> tuple[float, float]:
    wall, cpu = clocks()
    return wall - began[0], cpu - began[1]


def plain_run(project: Path) -> str:
    command = [sys.executable, "-m", "pytest", "-q"]
    with Sandbox() as sandbox, sandbox.scratch() as folder:
        shutil.copytree(project, folder / "copy")
        (folder / "pytest.ini").touch()
        limits = Limits(cpu=3600, wall=3600)
        ended = sandbox.run(
            command, profile=PROJECT, limits=limits, scratch=folder, cwd=Path("copy")
        )
        return ended.stdout.decode().splitlines()[-1]


async def repair(project: Path) -> Result:
    target = Target(project, f"tests/{TEST}::test_bug", python=Path(sys.executable))
    return await scripted_repair(target, CORRECT["numeric_range.__getitem__"])


def report_step(began: float, event: Event) -> None:
    if isinstance(event, Finished):
        print(f"  {time.monotonic() - began:6.1f} s  {event.step}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    given = parser.parse_args()
    project = unpacked(given.work.resolve())
    tests = without_holdout((given.data / TEST).read_text("utf-8"))
    (project / "tests" / TEST).write_text(tests, "utf-8")
    began = clocks()
    counts = plain_run(project)
    plain_wall, plain_cpu = since(began)
    print(f"Plain run: {plain_wall:.1f} s, {plain_cpu:.1f} s of CPU ({counts})", flush=True)
    with tempfile.TemporaryDirectory() as cache:
        os.environ["FALSEWORK_CACHE_DIR"] = cache
        for which in ("First", "Second"):
            began = clocks()
            with listening(partial(report_step, began[0])):
                result = asyncio.run(repair(project))
            wall, cpu = since(began)
            print(f"{which} repair: {wall:.1f} s, {cpu:.1f} s of CPU, {result.status}.")
            print(result.summary, *(doubt.text for doubt in result.doubts), sep="\n")
            print(f"Ratio: {wall / plain_wall:.2f} by the clock, {cpu / plain_cpu:.2f} by CPU time")
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    main()
