"""How `check` judges GPT-4's Python fixes, with DebugBench's solution as the reference.

LeetCode's recorded verdicts say which are right. Of the rejected fixes, only those that passed ten
or more of its tests are taken, since the examples alone convict most others. There is no model.
"""

from collections import Counter

from ledger import Row, parser, share, work_through

import falsework
from falsework.bench.datasets import Item, Record, load, recorded

LEAST_PASSED = 10


def measure(job: tuple[Item, Record]) -> Row:
    item, fix = job
    result = falsework.check(fix.code, item.description, reference=item.solution, model="none")
    outcome = result.evidence or result.status
    if result.status == "bug-found":
        outcome = "convicted with a doubt" if result.doubts else "convicted"
    return {
        "slug": item.slug,
        "verdict": fix.status,
        "outcome": outcome,
        "failure": result.counterexample and result.counterexample.describe(),
        "doubts": [doubt.text for doubt in result.doubts],
        "seconds": result.seconds,
    }


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--kind", choices=("rejected", "accepted"), required=True)
    flags = options.parse_args()
    items = {item.id: item for item in load("debugbench", "python", flags.data)}
    fixes = recorded(flags.data, "python", "fix")
    if flags.kind == "accepted":
        fixes = [fix for fix in fixes if fix.accepted]
    else:
        fixes = [f for f in fixes if f.accepted is False and f.tests_passed >= LEAST_PASSED]
    jobs = {str(fix.item_id): (items[str(fix.item_id)], fix) for fix in fixes}
    rows = work_through(jobs, measure, flags)
    print(f"{len(rows)} of {len(jobs)} {flags.kind} fixes were checked.")
    for outcome, count in Counter(row["outcome"] for row in rows.values()).most_common():
        print(f"{outcome}: {share(count, len(rows))}")
    for key, row in rows.items():
        if row["outcome"].startswith("convicted") == (flags.kind == "accepted"):
            print(key, row["slug"], row["verdict"], row["outcome"], row["failure"] or "", sep=" | ")


if __name__ == "__main__":
    main()
