"""Run `falsework diff` on rewrites that should change no behaviour.

    python benchmarks/diff_rewrites.py --clones DIR --python PYTHON --out FILE

The projects and the flags are those of fix_commits.py.

Real refactorings: commits since 2019 whose subject has a word of REFACTORING_WORDS, whose message
has no word of a fix, and that change one or two definitions and no test. Each project gives its
newest in turn, until there are 30. One may really differ: read the calls that are printed.

Mechanical rewrites: in each project, five functions of three statements or more, drawn with a
fixed seed whether or not a test reaches them, each with one rewrite of rewrites.py, if any
applies. A project's five are compared in one run. Each counts as `no-difference-found` if its
definitions are `same`.
"""

import ast
import re
import tempfile
import textwrap
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice, zip_longest
from pathlib import Path
from random import Random

import fix_commits
from diff_fixes import Row, commit_all, flags, run_diff, saved_rows
from fix_commits import git
from rewrites import REWRITES

from falsework.changes.find import find_changes
from falsework.changes.git import Versions, read_versions
from falsework.changes.tree import SourceTree
from falsework.workspace.bounds import is_test_file

REFACTORING_WORDS = re.compile(r"\b(refactor|simplif|clean.?up|tidy|readab|dedup)", re.IGNORECASE)
REAL = 30
A_PROJECT = 5
NOT_THE_LIBRARY = re.compile(r"(docs?|bench\w*|misc|dev|examples|scripts|package|tlz)/|[^/]*$")


def refactorings(clone: Path, head: str) -> Iterator[tuple[Path, str]]:
    log = git(clone, "log", "--no-merges", "--since=2019-01-01", "--format=%x01%H%x02%B", head)
    for entry in log.decode("utf-8", "replace").split("\1")[1:]:
        commit, message = entry.split("\2")
        subject = message.partition("\n")[0]
        if REFACTORING_WORDS.search(subject) and not fix_commits.FIX_WORDS.search(message):
            versions = read_versions(clone, f"{commit}^..{commit}")
            trees = (SourceTree(versions, side) for side in (versions.old, versions.new))
            changes = find_changes(versions.changed, *trees)
            if 1 <= len(changes) <= 2 and not any(map(is_test_file, versions.changed)):
                yield clone, commit


def measure_real(item: tuple[Path, str], python: Path) -> Row:
    clone, commit = item
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        fix_commits.export(clone, f"{commit}^", folder)
        commit_all(folder)
        changed = git(clone, "diff", "--name-only", "--no-renames", f"{commit}^", commit)
        fix_commits.put(clone, commit, changed.decode().splitlines(), folder)
        return run_diff(folder, python)


def rewrite_functions(folder: Path, rng: Random, count: int) -> list[tuple[str, str, str]]:
    """Rewrite functions in place, and return each one's path, its name and its rewrite."""
    tree = SourceTree(Versions(folder, {}, {}, ()), {})
    paths = [p for p in tree.paths if not NOT_THE_LIBRARY.match(p) or p == f"{folder.name}.py"]
    functions = [
        definition
        for path in paths
        for definition in tree.definitions(path).values()
        if definition.outermost_function is definition and len(definition.nodes) == 1
        if isinstance(definition.function, ast.FunctionDef) and len(definition.statements) > 3
    ]
    done = []
    chosen = rng.sample(functions, count)
    for definition in sorted(chosen, key=lambda definition: -definition.nodes[0].lineno):
        node = ast.parse(ast.unparse(definition.nodes[0])).body[0]
        applying = (each for each in rng.sample(REWRITES, len(REWRITES)) if each(node))
        if (rewrite := next(applying, None)) is None:
            continue
        old, file = definition.nodes[0], folder / definition.path
        rows = file.read_text().split("\n")
        margin = rows[old.lineno - 1][: old.col_offset]
        first = min([old.lineno, *(decorator.lineno for decorator in old.decorator_list)])
        rows[first - 1 : old.end_lineno] = [textwrap.indent(ast.unparse(node), margin)]
        file.write_text("\n".join(rows))
        done.append((definition.path, definition.name, rewrite.__name__))
    return done


def measure_mechanical(item: tuple[Path, str], python: Path) -> Row:
    clone, head = item
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name, clone.name)
        fix_commits.export(clone, head, folder)
        commit_all(folder)
        rewritten = rewrite_functions(folder, Random(clone.name), A_PROJECT)
        return run_diff(folder, python) | {"rewritten": rewritten}


def statuses(row: Row) -> Iterator[str]:
    for path, name, _ in row["rewritten"]:
        own = [
            c for c in row["changes"] if f"{c['path']}::{c['name']}.".startswith(f"{path}::{name}.")
        ]
        verdicts = {change["verdict"] for change in own}
        same = "no-difference-found" if verdicts == {"same"} else "unverified"
        yield "differs" if "differs" in verdicts else same


def main() -> None:
    given = flags(__doc__).parse_args()
    heads = fix_commits.DEVELOPMENT | fix_commits.UNSEEN
    projects = [(given.clones / name.partition("/")[2], head) for name, head in heads.items()]

    def wanted(
        items: Iterator[tuple[Path, str]], kind: str
    ) -> Iterator[tuple[str, tuple[Path, str]]]:
        named = ((f"{kind}-{clone.name}-{commit[:7]}", (clone, commit)) for clone, commit in items)
        return ((name, item) for name, item in named if any(part in name for part in given.only))

    items = wanted(iter(projects), "mechanical")
    mechanical = saved_rows(items, lambda item: measure_mechanical(item, given.python), given.out)
    print("mechanical:", dict(Counter(status for row in mechanical for status in statuses(row))))
    in_turn = chain.from_iterable(zip_longest(*(refactorings(*project) for project in projects)))
    items = wanted(islice(filter(None, in_turn), REAL), "real")
    real = saved_rows(items, lambda item: measure_real(item, given.python), given.out)
    print("real:", dict(Counter(row["status"] for row in real)))
    for row in (*mechanical, *real):
        for found in filter(None, (change["counterexample"] for change in row["changes"])):
            print(f"\n{row['id']}\n{found['call']}\n{found['before']}\n{found['after']}")


if __name__ == "__main__":
    main()
