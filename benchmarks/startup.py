"""Time the whole process of `falsework fix` on examples/median, against another installation.

    python benchmarks/startup.py --against OTHER/.venv/bin/falsework

The two commands take turns, so that the machine's load meets both alike. CPU time includes the
sandbox's processes. The first round, which compiles bytecode, is not counted.
"""

import argparse
import os
import pty
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

EXAMPLE = Path(__file__).parents[1] / "examples/median/broken_median.py"


def measure(program: Path, environment: dict[str, str], terminal: bool) -> tuple[float, float]:
    """Return the wall and CPU seconds of one run."""
    ours, theirs = pty.openpty() if terminal else os.pipe()
    cpu_before, began = children_cpu(), time.perf_counter()
    command = [program, "fix", EXAMPLE]
    with subprocess.Popen(command, env=environment, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        shown = b""
        with suppress(OSError), os.fdopen(ours, "rb", buffering=0) as output:
            while more := output.read(1 << 16):
                shown += more
    seconds = time.perf_counter() - began, children_cpu() - cpu_before
    if process.returncode or b"Fixed" not in shown:
        sys.exit(f"{program} did not fix the example:\n{shown.decode(errors='replace')}")
    return seconds


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--against", type=Path, required=True, help="another falsework command")
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--terminal", action="store_true", help="print to a pseudo-terminal")
    options = parser.parse_args()
    programs = {"this": Path(sys.executable).with_name("falsework"), "other": options.against}
    runs: dict[str, list[tuple[float, float]]] = {name: [] for name in programs}
    with tempfile.TemporaryDirectory() as home:
        folders = {f"FALSEWORK_{kind}_DIR": home for kind in ("CACHE", "CONFIG", "STATE")}
        environment = {"PATH": os.defpath, "TERM": "xterm", "LANG": "C.UTF-8", **folders}
        for _ in range(options.rounds + 1):
            for name, program in programs.items():
                runs[name].append(measure(program, environment, options.terminal))
    print(f"Medians of {options.rounds} runs, with a load of {os.getloadavg()[0]:.1f} at the end")
    for column, label in enumerate(("wall", "CPU")):
        this, other = (statistics.median(run[column] for run in runs[name][1:]) for name in runs)
        print(f"{label:<5} {this:.3f} s against {other:.3f} s, ratio {this / other:.2f}")


if __name__ == "__main__":
    main()
