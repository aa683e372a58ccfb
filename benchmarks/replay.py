"""Replay GPT-4's recorded work through `sr-exec`, with no model.

Its fix is the candidate, and its solution from the description is the reference. A result is
scored by LeetCode's recorded verdict on the program that it came from; where there is no such
verdict, as for the original, it counts as a failure. LeetCode never saw a quick repair, so they
are left out unless --quick is given, and then Falsework's own judge scores them.
"""

import asyncio
from collections import Counter
from functools import cache, partial

from ledger import Row, parser, share, work_through

from falsework.bench.datasets import Item, Record, load, recorded
from falsework.bench.judge import Judge
from falsework.errors import InputError
from falsework.pipeline.file import debug_file
from falsework.pipeline.load import load as load_file
from falsework.pipeline.load import settings_for
from falsework.pipeline.options import Options
from falsework.pipeline.run import Run
from falsework.sandbox import Sandbox

sandbox = cache(Sandbox)


def replay(quick: bool, job: tuple[Item, Record | None, Record | None]) -> Row:
    item, fix, solution = job
    options = Options(
        model="none",
        quick_repairs=quick,
        candidates=[fix.code] if fix and fix.code.strip() else [],
        reference=solution.code if solution and solution.code.strip() else None,
    )
    settings = settings_for(options)
    try:
        subject = load_file(item.buggy_code, item.description, options, settings)
    except InputError as error:
        return {"status": "error", "origin": None, "evidence": None, "error": str(error)}
    run = Run(settings, None, sandbox())
    result = asyncio.run(debug_file(run, subject, fixing=True)).result
    return {
        "status": result.status,
        "origin": result.origin,
        "evidence": result.evidence,
        "error": result.error,
        "code": result.code,
        "failure": result.counterexample and result.counterexample.describe(),
        "doubts": [doubt.text for doubt in result.doubts],
        "seconds": result.seconds,
    }


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--quick", action="store_true")
    flags = options.parse_args()
    fixes = {record.item_id: record for record in recorded(flags.data, "python", "fix")}
    solutions: dict[str, Record] = {}
    for record in recorded(flags.data, "python", "solution"):
        solutions.setdefault(record.slug, record)
    items = load("debugbench", "python", flags.data)
    jobs = {item.id: (item, fixes.get(item.id), solutions.get(item.slug)) for item in items}
    rows = work_through(jobs, partial(replay, flags.quick), flags)

    def verdict(key: str) -> bool | None:
        record = {"candidate": jobs[key][1], "reference": jobs[key][2]}.get(rows[key]["origin"])
        return record.accepted if record and rows[key]["code"] is not None else None

    accepted = [key for key in rows if key in fixes and fixes[key].accepted]
    crossed = [key for key in rows if rows[key]["evidence"] == "cross-checked"]
    judged = [key for key in crossed if verdict(key) is not None]
    earned = [key for key in accepted if key in crossed and rows[key]["origin"] == "candidate"]
    print("The fix alone passes:", share(len(accepted), len(rows)))
    print("The result passes:", share(sum(bool(verdict(key)) for key in rows), len(rows)))
    print("Cross-checked and right:", share(sum(bool(verdict(k)) for k in judged), len(judged)))
    print("Accepted fixes that are cross-checked:", share(len(earned), len(accepted)))
    print("Cross-checked but rejected:", [key for key in judged if not verdict(key)])
    if repaired := [k for k, row in rows.items() if row["origin"] == "quick" and row["code"]]:
        with Judge("debugbench", "python", flags.data) as judge:
            right = sum(
                bool(judge.judge(jobs[k][0].slug, rows[k]["code"]).passed) for k in repaired
            )
        print("Quick repairs that our judge accepts:", share(right, len(repaired)))
    kinds = Counter((row["status"], row["origin"], row["evidence"]) for row in rows.values())
    for kind, count in kinds.most_common():
        print(f"{count:6}", *kind)


if __name__ == "__main__":
    main()
