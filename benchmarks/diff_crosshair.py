"""Run CrossHair's `diffbehavior` on the functions that diff_fixes.py has compared.

    python benchmarks/diff_crosshair.py --clones DIR --python PYTHON --ours FILE --out FILE

PYTHON has `crosshair-tool`, which is no dependency of Falsework. `--ours` is the output of
diff_fixes.py, of which the first two commits of each project are taken. A commit's changed
functions share the CPU time that Falsework used on it, start-up and tests included. Every
difference that CrossHair prints is counted, whatever its input.
"""

import json
from collections import Counter
from pathlib import Path

import fix_commits
from diff_fixes import Row, flags, saved_rows
from fix_commits import FixCommit

from falsework.changes.find import find_changes
from falsework.changes.git import read_versions
from falsework.changes.tree import SourceTree
from falsework.sandbox import MB, PROJECT, Limits, Sandbox

A_PROJECT = 2
VERSIONS = """import functools, importlib, sys

def load(folder):
    for name in [n for n in sys.modules if n.partition(".")[0] == {module!r}.partition(".")[0]]:
        del sys.modules[name]
    sys.path.insert(0, folder + "/" + {home!r})
    found = functools.reduce(getattr, {name!r}.split("."), importlib.import_module({module!r}))
    return getattr(found, "fget", found)

before, after = load("before"), load("after")
"""


def measure(item: tuple[FixCommit, Row], clones: Path, python: Path) -> Row:
    fix, ours = item
    clone = clones / fix.project
    versions = read_versions(clone, f"{fix.commit}^..{fix.commit}")
    old, new = (SourceTree(versions, side) for side in (versions.old, versions.new))
    changes = [c for c in find_changes(fix.sources, old, new) if c.how == "changed" and c.new]
    functions = [c.new for c in changes if c.new.function and c.new.outermost_function is c.new]
    verdicts = {(change["path"], change["name"]): change["verdict"] for change in ours["changes"]}
    seconds, rows = ours["cpu"] / max(len(functions), 1), []
    with Sandbox() as sandbox, sandbox.scratch() as folder:
        fix_commits.export(clone, f"{fix.commit}^", folder / "before")
        fix_commits.export(clone, fix.commit, folder / "after")
        for function in functions:
            path, name = function.path, function.name
            driver = VERSIONS.format(module=new.module_name(path), home=new.home(path), name=name)
            (folder / "versions.py").write_text(driver)
            command = [
                python,
                "-m",
                "crosshair",
                "diffbehavior",
                "versions.before",
                "versions.after",
            ]
            ended = sandbox.run(
                [
                    *command,
                    f"--per_condition_timeout={seconds}",
                    "--max_uninteresting_iterations=0",
                ],
                profile=PROJECT,
                limits=Limits(cpu=2 * seconds + 5, wall=4 * seconds + 30, memory=2048 * MB),
                scratch=folder,
            )
            output = (ended.stdout + ended.stderr).decode("utf-8", "replace")
            rows.append(
                {
                    "name": name,
                    "falsework": verdicts.get((path, name)) == "differs",
                    "crosshair": "Given: " in output,
                    "cpu": ended.cpu,
                    "output": output[-300:],
                }
            )
    return {"functions": rows, "allowed": ours["cpu"]}


def main() -> None:
    parser = flags(__doc__)
    parser.add_argument("--ours", type=Path, required=True)
    given = parser.parse_args()
    ours = {row["id"]: row for row in map(json.loads, given.ours.read_text().splitlines())}
    taken: Counter[str] = Counter()
    items = []
    for fix in fix_commits.load():
        taken[fix.project] += 1
        if fix.id in ours and taken[fix.project] <= A_PROJECT:
            items.append((fix.id, (fix, ours[fix.id])))
    rows = saved_rows(items, lambda item: measure(item, given.clones, given.python), given.out)
    functions = [function for row in rows for function in row["functions"]]
    print(f"{len(functions)} functions of {len(rows)} commits")
    for tool in ("falsework", "crosshair"):
        print(f"{tool}: {sum(function[tool] for function in functions)} differ")


if __name__ == "__main__":
    main()
