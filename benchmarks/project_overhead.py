"""Time a repair in a large package against one plain run of its suite.

    python benchmarks/project_overhead.py --data DIR --work DIR

The package is the source release of more-itertools 10.8.0, and `--data` is as for real_bugs.py.
The model is scripted and takes no time, so all that is measured lies outside it.
"""

import argparse
import asyncio
import shutil
import subprocess
import sys
import tarfile
import time
from pathlib import Path

from real_bugs import CORRECT, Scripted, without_holdout

from falsework.debugging.loading import settings_for
from falsework.debugging.options import Options
from falsework.debugging.project import debug_project
from falsework.debugging.running import open_run
from falsework.project import Target
from falsework.result import Result
from falsework.sandbox import PROJECT, Limits, Sandbox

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


def plain_run(project: Path) -> tuple[float, str]:
    command = [sys.executable, "-m", "pytest", "-q"]
    with Sandbox() as sandbox, sandbox.scratch() as folder:
        shutil.copytree(project, folder / "copy")
        (folder / "pytest.ini").touch()
        limits, began = Limits(cpu=3600, wall=3600), time.monotonic()
        ended = sandbox.run(
            command, profile=PROJECT, limits=limits, scratch=folder, cwd=Path("copy")
        )
        return time.monotonic() - began, ended.stdout.decode().splitlines()[-1]


async def repair(project: Path) -> Result:
    options = Options(model=Scripted(CORRECT["numeric_range.__getitem__"]))
    target = Target(project, f"tests/{TEST}::test_bug", python=Path(sys.executable))
    async with open_run(settings_for(options), options) as run:
        return (await debug_project(run, target, options))[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    given = parser.parse_args()
    project = unpacked(given.work.resolve())
    tests = without_holdout((given.data / TEST).read_text("utf-8"))
    (project / "tests" / TEST).write_text(tests, "utf-8")
    seconds, counts = plain_run(project)
    print(f"Plain run: {seconds:.1f} s ({counts})", flush=True)
    result = asyncio.run(repair(project))
    print(f"Repair: {result.seconds:.1f} s, {result.status}. {result.summary}")
    print(f"Ratio: {result.seconds / seconds:.2f}")


if __name__ == "__main__":
    main()
