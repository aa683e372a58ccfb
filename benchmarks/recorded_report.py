"""Store GPT-4's recorded fixes as a run, and set the report's pass rate beside LeetCode's.

Only the items on which LeetCode gave a verdict take part. The records hold no tokens or times.
"""

import argparse
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from falsework.bench.datasets import LANGUAGES, Item, Record, load, recorded
from falsework.bench.judge import Judge, suites
from falsework.bench.report import read_studies, write_page
from falsework.bench.runs import Cell, JobRecord, Manifest, PlannedItem, RunWriter
from falsework.core.usage import Usage
from falsework.text.diff import changed_lines

CELL = Cell("gpt-4", "recorded")
ALLOWED_GAP = 0.005


def judged(judge: Judge, item: Item, fix: Record) -> JobRecord:
    judgement = judge.judge(item.slug, fix.code)
    return JobRecord(
        model=CELL.model,
        strategy=CELL.strategy,
        item_id=item.id,
        slug=item.slug,
        language=item.language,
        difficulty=item.difficulty,
        category=item.category,
        buggy_code=item.buggy_code,
        code=fix.code,
        usage=Usage(requests=1, cost=None),
        changed_lines=changed_lines(item.buggy_code, fix.code),
        passed=judgement.passed,
        verdict=judgement.verdict,
        failure=judgement.error or str(judgement.failure or ""),
        suite=judgement.suite,
    )


def store(folder: Path, data: Path | None, language: str, fixes: dict[str, Record]) -> None:
    items = [item for item in load("debugbench", language, data) if item.id in fixes]
    planned = tuple(PlannedItem(i.id, i.slug, i.difficulty, i.category) for i in items)
    with (
        RunWriter(folder) as writer,
        Judge("debugbench", language, data) as judge,
        ThreadPoolExecutor(os.cpu_count()) as pool,
    ):
        writer.plan(Manifest("debugbench", language, planned, (CELL,), suite=str(suites.VERSION)))
        for record in pool.map(lambda item: judged(judge, item, fixes[item.id]), items):
            writer.add(record)


def compare(folder: Path, data: Path | None, language: str, html: Path | None) -> float:
    records = recorded(data, language, "fix")
    fixes = {fix.item_id: fix for fix in records if fix.item_id and fix.accepted is not None}
    store(folder, data, language, fixes)
    studies = read_studies([folder])
    if html:
        write_page(studies, html)
    (arm,) = studies[0].arms
    ours, accepted = arm.pass_rate, sum(fix.accepted is True for fix in fixes.values())
    assert ours is not None
    gap = ours.value - accepted / len(fixes)
    print(f"LeetCode  {accepted / len(fixes):.2%} ({accepted} of {len(fixes)})")
    print(f"Report    {ours.value:.2%} ({ours.passed} of {ours.items})", end=", ")
    print(f"interval {ours.low:.1%} to {ours.high:.1%}, {arm.judge_errors} judge errors")
    print(f"Gap       {100 * gap:+.2f} points")
    return gap


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="without it, the datasets are downloaded")
    parser.add_argument("--language", choices=LANGUAGES, default="python")
    parser.add_argument("--out", type=Path, help="a new folder in which to keep the run")
    parser.add_argument("--html", type=Path, help="write the report's page too")
    options = parser.parse_args()
    if options.out and options.out.exists():
        parser.error(f"{options.out} exists. Give --out a new folder.")
    data = options.data and options.data / "debugbench"
    with TemporaryDirectory() as scratch:
        gap = compare(options.out or Path(scratch), data, options.language, options.html)
    if abs(gap) > ALLOWED_GAP:
        sys.exit("The gap is more than half a point.")


if __name__ == "__main__":
    main()
