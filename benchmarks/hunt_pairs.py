"""How often `check` finds HumanEvalFix's Python bugs, given only the solution as the reference.

There are no tests, no examples, no description and no model. With `--crosshair`, CrossHair's
`diffbehavior` gets the same pairs in the same run. Install `crosshair-tool` in an environment of
its own, and give that environment's folder.
"""

import ast
import json
import resource
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from ledger import Row, parser, share, work_through

from falsework.bench.datasets import Item, load
from falsework.sandbox import Limits, Profile, Sandbox

CROSSHAIR_SEARCH = 10
"""Seconds for each pair. Left to itself, CrossHair stops after five paths that show nothing new."""
CROSSHAIR_CPU = 60


def is_annotated(item: Item) -> bool:
    functions = (
        node for node in ast.parse(item.solution).body if isinstance(node, ast.FunctionDef)
    )
    entry = next(function for function in functions if function.name == item.entry)
    return all(argument.annotation for argument in entry.args.args)


def write_pair(item: Item, folder: Path) -> None:
    (folder / "buggy.py").write_text(item.buggy_code, encoding="utf-8")
    (folder / "right.py").write_text(item.solution, encoding="utf-8")


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def with_falsework(item: Item) -> Row:
    """Run the command, so that its start-up counts as CrossHair's does."""
    command = [sys.executable, "-m", "falsework", "check", "buggy.py", "--reference", "right.py"]
    command += ["--function", str(item.entry), "--model", "none", "--json"]
    with tempfile.TemporaryDirectory() as folder:
        write_pair(item, Path(folder))
        before = children_cpu()
        done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    result = json.loads(done.stdout)
    return {
        "found": result["status"] == "bug-found",
        "cpu": children_cpu() - before,
        "status": result["status"],
        "evidence": result["evidence"],
        "call": (result["counterexample"] or {}).get("call"),
        "doubts": [doubt["text"] for doubt in result["doubts"]],
    }


def with_crosshair(item: Item, environment: Path) -> Row:
    python = environment / "bin" / "python"
    command = [python, "-m", "crosshair", "diffbehavior", f"buggy.{item.entry}"]
    with Sandbox() as sandbox, sandbox.scratch() as folder:
        write_pair(item, folder)
        end = sandbox.run(
            [*command, f"right.{item.entry}", f"--per_condition_timeout={CROSSHAIR_SEARCH}"],
            profile=Profile(readable=(environment, python.resolve().parents[1])),
            limits=Limits(cpu=CROSSHAIR_CPU, wall=10 * CROSSHAIR_CPU),
            scratch=folder,
        )
    return {"found": b"Given:" in end.stdout, "cpu": end.cpu, "said": repr(end.stdout + end.stderr)}


def measure(crosshair: Path | None, item: Item) -> Row:
    row = {"annotated": is_annotated(item), "falsework": with_falsework(item)}
    return row | ({"crosshair": with_crosshair(item, crosshair)} if crosshair else {})


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--annotated", action="store_true", help="only fully annotated pairs")
    options.add_argument("--crosshair", type=Path, help="an environment that has crosshair-tool")
    flags = options.parse_args()
    items = load("humanevalfix", "python", flags.data)
    chosen = {item.id: item for item in items if is_annotated(item) or not flags.annotated}
    rows = work_through(chosen, partial(measure, flags.crosshair), flags)
    for annotated in sorted({row["annotated"] for row in rows.values()}, reverse=True):
        kind = "annotated" if annotated else "not annotated"
        for tool in ("falsework", "crosshair") if flags.crosshair else ("falsework",):
            runs = {key: row[tool] for key, row in rows.items() if row["annotated"] == annotated}
            missed = [key for key, run in runs.items() if not run["found"]]
            cpu = sum(run["cpu"] for run in runs.values()) / max(len(runs), 1)
            found = share(len(runs) - len(missed), len(runs))
            print(f"{kind}, {tool}: found {found}, in {cpu:.2f} s of CPU each; missed {missed}")


if __name__ == "__main__":
    main()
