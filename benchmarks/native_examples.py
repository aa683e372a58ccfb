"""How many of DebugBench's C++ and Java solutions pass their own examples through `check`.

One solution for each problem is checked from the description alone, with no model. Results are
saved item by item, so a run can be stopped and taken up again. Some solutions that the dataset
files under Java are written in Python: they are checked as Python, and counted apart.

    python benchmarks/native_examples.py --data DIR --out results.jsonl [--every N]
"""

import asyncio

from ledger import Row, parser, work_through

import falsework
from falsework.bench.datasets import load
from falsework.bench.datasets.items import Item
from falsework.core.patch import Patch
from falsework.core.result import Result
from falsework.intake.function_task import read_task
from falsework.languages import language_named
from falsework.sandbox import Sandbox
from falsework.workspace.file.workspace import FileWorkspace

LANGUAGES = ("cpp", "java")


def reason(result: Result) -> str:
    """Why the solution does not count as passing, or nothing if it does."""
    if result.status == "no-bug-found" and result.evidence == "tested":
        return next((text for text in result.warnings if text.startswith("Could not use")), "")
    found = [result.error, result.counterexample and result.counterexample.describe()]
    found += [*result.warnings, *(doubt.text for doubt in result.doubts), result.summary]
    return f"{result.status}: {next(filter(None, found), '')}"[:600]


def is_python(item: Item) -> bool:
    return language_named("python").diagnose(item.solution) is None


def passes_examples(item: Item, language: str) -> bool:
    """A result that shows a crash on a generated input does not say how the examples went."""
    task = read_task(item.solution, language=language, description=item.description)
    with Sandbox() as sandbox:
        report = asyncio.run(FileWorkspace(task, sandbox).test(Patch()))
    return report.passes_all and not task.warnings


def checked(item: Item) -> Row:
    language = "python" if is_python(item) else item.language
    try:
        result = falsework.check(item.solution, item.description, language=language, model="none")
    except Exception as error:  # a fault of ours counts against us, and the run goes on
        result = Result("error", error=f"Falsework raised {error!r}")
    why, doubts = reason(result), [doubt.text[:600] for doubt in result.doubts]
    failure = result.counterexample
    if (
        failure
        and failure.kind == "error"
        and not failure.source
        and passes_examples(item, language)
    ):
        why, doubts = "", [f"convicted on a generated input: {failure.describe()}"]
    return {"reason": why, "doubts": doubts, "seconds": round(result.seconds, 2)}


def main() -> None:
    flags = parser(__doc__).parse_args()
    items: dict[str, Item] = {}
    for language in LANGUAGES:
        for item in load("debugbench", language, flags.data):
            items.setdefault(f"{language} {item.slug}", item)

    groups: dict[str, list[Row]] = {}
    for key, row in work_through(dict(sorted(items.items())), checked, flags).items():
        misfiled = is_python(items[key])
        for group in ["Python, misfiled"] if misfiled else [items[key].language, "C++ and Java"]:
            groups.setdefault(group, []).append(row)
        if row["reason"] or misfiled:
            print(key, "(written in Python)" * misfiled, row["reason"] or "passes")
    for group, rows in groups.items():
        passed = sum(not row["reason"] for row in rows)
        undecided = sum("allows several answers" in row["reason"] for row in rows)
        convicted = sum(text.startswith("convicted") for row in rows for text in row["doubts"])
        print(
            f"{group}: {passed} of {len(rows)} pass ({passed / len(rows):.1%}), {undecided} are "
            f"undecided, {len(rows) - passed - undecided} fail. {convicted} of those that pass "
            "crash on a generated input."
        )


if __name__ == "__main__":
    main()
