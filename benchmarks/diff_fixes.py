"""Run `falsework diff` on real fix commits, without the tests that tell the versions apart.

    python benchmarks/diff_fixes.py --clones DIR --python PYTHON --out FILE [--unseen]

The commits and the flags are those of fix_commits.py. Every test function that the commit added or
changed is removed, and so are the examples of every docstring that it changed. A difference that
only a test shows is not counted, nor one in `__version__` or `__all__`.
No model is used, and each commit has two minutes. A second run goes on where the first stopped.
"""

import argparse
import ast
import json
import os
import resource
import shlex
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

import fix_commits
from fix_commits import FixCommit, git
from ledger import share

import falsework

T = TypeVar("T")
Row = dict[str, Any]
MOST_SECONDS = 120


def commit_all(folder: Path) -> None:
    git(folder, "init", "-q")
    git(folder, "add", "-A")
    git(folder, "-c", "user.name=benchmark", "-c", "user.email=", "commit", "-q", "-m", "before")


def write_versions(fix: FixCommit, clones: Path, folder: Path) -> None:
    """Make a repository whose last commit has the bug, and whose working tree has the fix."""
    clone = clones / fix.project
    fix_commits.export(clone, f"{fix.commit}^", folder)
    fix_commits.put(clone, fix.commit, [p for p in fix.test_files if p.endswith(".py")], folder)
    telling = fix_commits.changed_tests(clone, fix.commit, fix.test_files)
    fix_commits.remove_tests({*telling, *map(fix_commits.function_of, fix.failing)}, folder)
    commit_all(folder)
    fix_commits.put(clone, fix.commit, fix.sources, folder)
    for path in (path for path in fix.sources if (folder / path).exists()):
        before = fix_commits.content(clone, f"{fix.commit}^", path) or b""
        (folder / path).write_bytes(without_new_examples(before, (folder / path).read_bytes()))


def without_new_examples(before: bytes, after: bytes) -> bytes:
    def texts(source: bytes) -> list[ast.Constant]:
        statements = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Expr))
        return [node.value for node in statements if isinstance(node.value, ast.Constant)]

    known, rows = {node.value for node in texts(before)}, after.splitlines(keepends=True)
    for node in (node for node in texts(after) if node.value not in known):
        for at in range(node.lineno - 1, node.end_lineno):
            rows[at] = rows[at].replace(b">>>", b"   ")
    return b"".join(rows)


def cpu_seconds() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def run_diff(folder: Path, python: Path, **options: Any) -> Row:
    began = cpu_seconds()
    result = falsework.diff(cwd=folder, python=python, timeout=MOST_SECONDS, **options)
    return result.to_dict() | {"cpu": cpu_seconds() - began}


def measure(fix: FixCommit, clones: Path, python: Path) -> Row:
    with tempfile.TemporaryDirectory() as folder:
        write_versions(fix, clones, Path(folder))
        # Tests that are made from files of data have no function to remove.
        os.environ["PYTEST_ADDOPTS"] = shlex.join(f"--deselect={node}" for node in fix.failing)
        return run_diff(Path(folder), python, env=["PYTEST_ADDOPTS"])


def is_found(row: Row) -> bool:
    changes = [change for change in row["changes"] if not change["name"].startswith("__")]
    found = [change["counterexample"] for change in changes if change["counterexample"]]
    return any(difference["source"] != "the project's tests" for difference in found)


def saved_rows(items: Iterable[tuple[str, T]], measure: Callable[[T], Row], out: Path) -> list[Row]:
    """Return a row for each named item, measuring and saving those that `out` lacks."""
    lines = out.read_text().splitlines() if out.exists() else []
    saved, rows = {row["id"]: row for row in map(json.loads, lines)}, []
    for name, item in items:
        if name not in saved:
            saved[name] = {"id": name, **measure(item)}
            with out.open("a") as file:
                file.write(json.dumps(saved[name]) + "\n")
        rows.append(saved[name])
    return rows


def flags(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--clones", type=Path, required=True)
    parser.add_argument("--python", type=lambda text: Path(text).absolute(), required=True)
    parser.add_argument("--out", type=Path, required=True, help="JSON Lines, one row an item")
    parser.add_argument("--only", nargs="*", default=[""], help="items whose names hold these")
    return parser


def main() -> None:
    parser = flags(__doc__)
    parser.add_argument("--unseen", action="store_true")
    given = parser.parse_args()
    fixes = [fix for fix in fix_commits.load() if fix.unseen == given.unseen]
    # The projects take turns, so that a run which is stopped has a sample of each.
    ranks = {
        fix.id: sum(f.project == fix.project for f in fixes[:at]) for at, fix in enumerate(fixes)
    }
    fixes.sort(key=lambda fix: ranks[fix.id])
    items = [(fix.id, fix) for fix in fixes if any(part in fix.id for part in given.only)]
    rows = saved_rows(items, lambda fix: measure(fix, given.clones, given.python), given.out)
    print("differs:", share(sum(map(is_found, rows)), len(rows)))
    for status in ("no-difference-found", "unverified", "error"):
        print(f"{status}:", sum(row["status"] == status for row in rows))


if __name__ == "__main__":
    main()
