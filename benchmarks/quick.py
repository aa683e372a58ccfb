"""`--strategy quick` on a dataset's Python items, judged by `falsework bench`'s judge.

The edits were developed on a seeded third of the problems, so the rest are reported apart.
"""

import hashlib
import statistics
import time
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from ledger import Row, parser, share, work_through

import falsework
from falsework.bench.datasets import DATASETS, Item, load
from falsework.bench.judge import Judge
from falsework.errors import InputError
from falsework.events import Finished, Started

SPLIT_SEED = 0
PARTS = ("development", "held-out")


def part_of(item: Item) -> str:
    digest = hashlib.sha256(f"{SPLIT_SEED}:{item.slug}".encode()).hexdigest()
    return PARTS[int(digest, 16) % 3 != 0]


@cache
def judge_of(dataset: str, data: Path | None) -> Judge:
    return Judge(dataset, "python", data)


def measure(job: tuple[Item, str, Path | None]) -> Row:
    item, dataset, data = job
    moments: list[float] = []

    def note(event: object) -> None:
        if isinstance(event, Started | Finished) and event.step == "quick":
            moments.append(time.perf_counter())

    row: Row = {"part": part_of(item), "category": item.category, "search": 0.0, "seconds": 0.0}
    try:
        result = falsework.fix(
            item.buggy_code,
            item.description,
            tests=item.visible_tests,
            function=item.entry,
            strategy="quick",
            model="none",
            on_event=note,
        )
    except InputError as error:
        return row | {"status": "error", "error": str(error), "passed": None}
    claimed = result.code if result.status == "fixed" else None
    return row | {
        "status": result.status,
        "evidence": result.evidence,
        "code": result.code,
        "passed": judge_of(dataset, data).judge(item.slug, claimed).passed if claimed else None,
        "search": moments[-1] - moments[0] if moments else 0.0,
        "seconds": result.seconds,
    }


def summary(rows: Sequence[Row]) -> str:
    """A claim that the judge could not test counts as wrong."""
    claims = [row for row in rows if row["status"] == "fixed"]
    right = sum(row["passed"] is True for row in claims)
    searches = sorted(row["search"] for row in rows)
    return (
        f"fixed {share(right, len(rows))}; "
        f"called fixed but wrong {share(len(claims) - right, len(rows))}; "
        f"search median {statistics.median(searches):.2f} s, longest {searches[-1]:.2f} s; "
        f"whole run median {statistics.median(row['seconds'] for row in rows):.2f} s"
    )


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--dataset", choices=list(DATASETS), default="debugbench")
    options.add_argument("--part", choices=PARTS, help="default: both")
    flags = options.parse_args()
    items = load(flags.dataset, "python", flags.data)
    chosen = [item for item in items if flags.part in (None, part_of(item))]
    jobs = {item.id: (item, flags.dataset, flags.data) for item in chosen}
    rows = list(work_through(jobs, measure, flags).values())
    print("all:", summary(rows))
    for field in ("part", "category"):
        for value in sorted({row[field] for row in rows}):
            print(f"{value}:", summary([row for row in rows if row[field] == value]))


if __name__ == "__main__":
    main()
