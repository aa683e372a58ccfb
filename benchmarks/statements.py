"""Measure how real contest problems are read, and whether accepted submissions are convicted.

Usage: python benchmarks/statements.py FOLDER [--submissions N] [--out FILE]

A problem is any folder below FOLDER with `data/sample/*.in` and `.ans`, which are its true samples.
Its statement is its file `statement.html`, `.md` or `.txt`, or else the folder itself as a package.
Of `submissions/accepted/`, N for each problem are checked with no model, Python first.
With --out, each problem's row is appended there, and a later run goes on from it.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

from falsework import check
from falsework.errors import InputError
from falsework.intake.program_task import read_either
from falsework.intake.statements import read_statement

SUFFIXES = (".py", ".c", ".cpp", ".cc", ".java")


def words(text: str) -> tuple[tuple[str, ...], ...]:
    return tuple(tuple(line.split()) for line in text.splitlines() if line.strip())


def reading(problem: Path, statement: Path) -> str:
    """Return `right`, `said so` if what is missing was named, or `wrong`."""
    truth = {
        (words(given.read_text()), words(given.with_suffix(".ans").read_text()))
        for given in problem.glob("data/sample/*.in")
    }
    try:
        task = read_either(
            "input()", language="python", name="a.py", description=read_statement(statement)
        )
    except InputError:
        return "said so"
    read = {(words(case.args[0]), words(case.expected)) for case in task.spec.examples}
    if read == truth:
        return "right"
    return "said so" if read <= truth and task.unread_samples else "wrong"


def outcome(submission: Path, statement: Path) -> dict[str, str]:
    result = check(submission, statement, model="none")
    status = (
        f"{result.status} with a doubt"
        if result.status == "bug-found" and result.doubts
        else result.status
    )
    detail = result.error or (result.counterexample and result.counterexample.describe()) or ""
    return {"file": submission.name, "status": status, "detail": detail[:300]}


def measure(problem: Path, submissions: int) -> dict[str, object]:
    saved = [problem / f"statement{suffix}" for suffix in (".html", ".md", ".txt")]
    statement = next(filter(Path.is_file, saved), problem)
    accepted = [file for file in problem.glob("submissions/accepted/*") if file.suffix in SUFFIXES]
    accepted.sort(key=lambda file: (SUFFIXES.index(file.suffix), file.name))
    return {
        "samples": reading(problem, statement),
        "submissions": [outcome(file, statement) for file in accepted[:submissions]],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--submissions", type=int, default=1)
    parser.add_argument("--out", type=Path)
    flags = parser.parse_args()
    saved = flags.out.read_text().splitlines() if flags.out and flags.out.exists() else []
    rows = {row["problem"]: row for row in map(json.loads, saved)}
    for problem in sorted({path.parents[2] for path in flags.folder.rglob("data/sample/*.ans")}):
        name = str(problem.relative_to(flags.folder))
        if name not in rows:
            rows[name] = {"problem": name, **measure(problem, flags.submissions)}
            if flags.out:
                with flags.out.open("a") as file:
                    print(json.dumps(rows[name]), file=file)
    samples: dict[str, Counter[str]] = {}
    statuses: Counter[str] = Counter()
    for name, row in rows.items():
        samples.setdefault(Path(name).parts[0], Counter())[row["samples"]] += 1
        statuses.update(each["status"] for each in row["submissions"])
        odd = [each for each in row["submissions"] if each["status"] != "no-bug-found"]
        if odd or row["samples"] != "right":
            print(name, f"samples: {row['samples']}", *odd)
    for archive, counts in samples.items():
        print(f"{archive}: {counts.total()} problems, samples {dict(counts)}")
    print(f"{statuses.total()} accepted submissions: {dict(statuses)}")


if __name__ == "__main__":
    main()
