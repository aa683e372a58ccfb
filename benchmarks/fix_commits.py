"""The real fix commits on which project repair and `falsework diff` are measured.

    python benchmarks/fix_commits.py --clones DIR --python PYTHON

This applies the rule and writes fix_commits.jsonl; other benchmarks read that list with `load`.
DIR holds a git clone of each project, named as its repository is. PYTHON has pytest, pytest-cov
and the projects' test dependencies (decorator, freezegun, mock, more-itertools, pydantic 1, pytz,
PyYAML, setuptools, typeguard, whatever). A second run goes on with the projects that the
list lacks.

The rule: go back from the project's pinned commit, and take the first six commits (of at most 24
tried) that
- are no merge, and have a word of FIX_WORDS in their message;
- change a Python file that is no test, and a test or a test's data;
- have a test that runs and fails on the parent's source, and passes on their own.
Nothing depends on the size or shape of the change. The first such test is shown, and the other
tests that the commit added or changed are hidden. Nobody develops on the unseen projects.
"""

import argparse
import ast
import io
import json
import re
import subprocess
import tarfile
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import islice
from pathlib import Path

from falsework.sandbox import PROJECT, Limits, Sandbox
from falsework.workspace.bounds import is_test_file

DEVELOPMENT = {
    "more-itertools/more-itertools": "2fe1b2e",
    "mahmoud/boltons": "967864f",
    "python-humanize/humanize": "c3a124c",
    "r1chardj0n3s/parse": "7384477",
    "msiemens/tinydb": "2283a2b",
    "python-validators/validators": "9bc7e82",
    "cpburnz/python-pathspec": "6568072",
}
UNSEEN = {
    "pytoolz/toolz": "568c2b8",
    "python-semver/python-semver": "d8813b6",
    "keleshev/schema": "310a123",
    "jaraco/inflect": "262a247",
    "dbader/schedule": "82a43db",
    "Suor/funcy": "70fb6e8",
    "lepture/mistune": "b5dd994",
}
GENERATED = {
    "humanize": {
        "src/humanize/_version.py": '__version__ = "0"\n',
        "src/humanize.egg-info": "Metadata-Version: 2.1\nName: humanize\nVersion: 0\n",
    }
}
"""Files that installing a project writes into its tree."""

FIX_WORDS = re.compile(r"\b(fix(e[sd]|ing)?|bug(fix)?|regression|incorrect|wrong|crash)\b", re.I)
COMMITS_A_PROJECT = 6
MOST_TRIED = 24
LIST = Path(__file__).with_suffix(".jsonl")


@dataclass(frozen=True)
class FixCommit:
    project: str
    """The name of its clone's folder."""
    unseen: bool
    commit: str
    sources: list[str]
    """The Python files, other than tests, that it changes."""
    test_files: list[str]
    """The tests and the tests' data that it changes."""
    shown: str
    failing: list[str]
    """The node ids that fail before and pass after, `shown` among them."""
    hidden: list[str]
    """Its other new or changed tests that pass after it."""

    @property
    def id(self) -> str:
        return f"{self.project}-{self.commit[:7]}"


def load() -> list[FixCommit]:
    rows = LIST.read_text().splitlines() if LIST.exists() else []
    return [FixCommit(**json.loads(row)) for row in rows]


def git(clone: Path, *arguments: str) -> bytes:
    return subprocess.run(["git", "-C", clone, *arguments], capture_output=True, check=True).stdout


def export(clone: Path, revision: str, folder: Path) -> None:
    """Write a revision's files into `folder`."""
    with tarfile.open(fileobj=io.BytesIO(git(clone, "archive", revision))) as archive:
        archive.extractall(folder, filter="tar")
    for path, text in GENERATED.get(clone.name, {}).items():
        if (folder / path).parent.is_dir():
            (folder / path).write_text(text)


def content(clone: Path, revision: str, path: str) -> bytes | None:
    """Return a file as a revision has it, or None if it has none."""
    try:
        return git(clone, "show", f"{revision}:{path}")
    except subprocess.CalledProcessError:
        return None


def put(clone: Path, revision: str, paths: Sequence[str], folder: Path) -> None:
    """Make these files in `folder` as a revision has them."""
    for path in paths:
        data = content(clone, revision, path)
        if data is None:
            (folder / path).unlink(missing_ok=True)
        else:
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(data)


def write_buggy(fix: FixCommit, clones: Path, folder: Path) -> None:
    """Write the parent's tree with the shown test, and without the commit's other tests.

    A test is hidden by removing its function, so the other rows of a parametrised shown test stay.
    """
    clone = clones / fix.project
    export(clone, f"{fix.commit}^", folder)
    put(clone, fix.commit, fix.test_files, folder)
    others = {*changed_tests(clone, fix.commit, fix.test_files), *map(function_of, fix.failing)}
    remove_tests(others - {function_of(fix.shown)}, folder)


def true_diff(fix: FixCommit, clones: Path) -> str:
    """Return the maintainers' change to the source files, as a unified diff."""
    return git(
        clones / fix.project, "diff", f"{fix.commit}^", fix.commit, "--", *fix.sources
    ).decode()


def hidden_failures(fix: FixCommit, clones: Path, folder: Path, python: Path) -> list[str]:
    """Put the commit's tests into a repaired tree, and return those that do not pass."""
    put(clones / fix.project, fix.commit, fix.test_files, folder)
    wanted = [fix.shown, *fix.hidden]
    outcomes = run_tests(folder, sorted(set(map(function_of, wanted))), python)
    return [node for node in wanted if outcomes.get(node) != "passed"]


def function_of(node: str) -> str:
    return node.partition("[")[0]


def tests_in(source: bytes | None) -> dict[str, ast.FunctionDef | ast.AsyncFunctionDef]:
    """Return a file's test functions by their node id within it."""
    try:
        tree = ast.parse(source or b"")
    except SyntaxError:
        return {}
    scopes = [("", tree), *((f"{n.name}::", n) for n in tree.body if isinstance(n, ast.ClassDef))]
    return {
        prefix + node.name: node
        for prefix, scope in scopes
        for node in scope.body
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.name.startswith("test")
    }


def changed_tests(clone: Path, commit: str, paths: Sequence[str]) -> list[str]:
    """Return the node ids of the test functions that a commit added or changed."""
    changed = []
    for path in (path for path in paths if path.endswith(".py")):
        before = {k: ast.dump(n) for k, n in tests_in(content(clone, f"{commit}^", path)).items()}
        after = tests_in(content(clone, commit, path))
        changed += [f"{path}::{k}" for k, node in after.items() if before.get(k) != ast.dump(node)]
    return changed


def remove_tests(nodes: Collection[str], folder: Path) -> None:
    for path in {node.partition("::")[0] for node in nodes}:
        source = (folder / path).read_bytes()
        rows = source.splitlines(keepends=True)
        found = [node for name, node in tests_in(source).items() if f"{path}::{name}" in nodes]
        for node in sorted(found, key=lambda node: -node.lineno):
            first = min([node.lineno, *(d.lineno for d in node.decorator_list)])
            indent = rows[node.lineno - 1][: node.col_offset]
            rows[first - 1 : node.end_lineno] = [indent + b"pass\n"] if indent else []
        (folder / path).write_bytes(b"".join(rows))


_REPORTER = """import json, sys, pytest
outcomes = {}
class Reporter:
    def pytest_runtest_logreport(self, report):
        if (report.failed or report.when == "call") and outcomes.get(report.nodeid) != "failed":
            outcomes[report.nodeid] = report.outcome
sys.path[:0] = [".", "src"]
options = ["-q", "--tb=no", "--no-cov", "--rootdir=.", "-p", "no:typeguard"]
pytest.main([*options, *sys.argv[1:]], plugins=[Reporter()])
print("\\n" + json.dumps(outcomes))
"""


def run_tests(folder: Path, nodes: Sequence[str], python: Path) -> dict[str, str]:
    """Run tests on a copy of `folder` in the sandbox, and return each one's outcome."""
    with Sandbox() as sandbox, sandbox.scratch() as scratch:
        (scratch / "pytest.ini").touch()
        copy = scratch / "project"
        subprocess.run(["cp", "-a", folder, copy], check=True)
        ended = sandbox.run(
            [python, "-c", _REPORTER, *nodes],
            profile=PROJECT,
            limits=Limits(cpu=20, wall=60),
            scratch=scratch,
            cwd=copy,
        )
    return json.loads(ended.stdout.splitlines()[-1]) if ended.ok else {}


def candidates(clone: Path, head: str, unseen: bool) -> Iterator[FixCommit]:
    """Yield the commits that meet the rule as far as it can be told without running them."""
    log = git(
        clone,
        "log",
        "--no-merges",
        "--no-renames",
        "--name-only",
        "--format=%x01%H%x02%B%x02",
        head,
    )
    for entry in log.decode("utf-8", "replace").split("\1")[1:]:
        commit, message, names = entry.split("\2")
        paths = names.split()
        tests = [path for path in paths if is_test_file(path)]
        sources = [path for path in paths if path.endswith(".py") and path not in tests]
        if FIX_WORDS.search(message) and tests and sources:
            yield FixCommit(clone.name, unseen, commit, sources, tests, "", [], [])


def validated(fix: FixCommit, clone: Path, python: Path) -> FixCommit | None:
    """Return the commit with its tests filled in, if one fails before it and passes after."""
    nodes = changed_tests(clone, fix.commit, fix.test_files)
    # Where no test function changed, the new cases are in a table or in a file of data.
    nodes = nodes or [path for path in fix.test_files if path.endswith(".py")]
    with Sandbox() as sandbox, sandbox.scratch() as folder:
        export(clone, f"{fix.commit}^", folder)
        put(clone, fix.commit, fix.test_files, folder)
        before = run_tests(folder, nodes, python)
        if "failed" not in before.values():
            return None
        put(clone, fix.commit, fix.sources, folder)
        after = run_tests(folder, nodes, python)
    passing = [node for node, outcome in after.items() if outcome == "passed"]
    failing = [node for node in passing if before.get(node) == "failed"]
    if not failing:
        return None
    hidden = [node for node in (passing if nodes else failing) if node != failing[0]]
    return replace(fix, shown=failing[0], failing=failing, hidden=hidden)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clones", type=Path, required=True)
    parser.add_argument("--python", type=Path, required=True)
    given = parser.parse_args()
    done = {fix.project for fix in load()}
    for repository, head in (DEVELOPMENT | UNSEEN).items():
        clone = given.clones / repository.partition("/")[2]
        if clone.name in done:
            continue
        tried = islice(candidates(clone, head, repository in UNSEEN), MOST_TRIED)
        valid = filter(None, (validated(fix, clone, given.python.absolute()) for fix in tried))
        taken = list(islice(valid, COMMITS_A_PROJECT))
        with LIST.open("a") as file:
            file.writelines(json.dumps(asdict(fix)) + "\n" for fix in taken)
        print(clone.name, len(taken), flush=True)


if __name__ == "__main__":
    main()
