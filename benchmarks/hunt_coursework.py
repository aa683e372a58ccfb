"""How `check` judges students' programs, given the teacher's solution, one test and no model.

`--data` is a folder with one folder for each task. That holds `solution.py`, `test.py` with one
assert line, and the students' programs in `wrong/` and `right/`, all of which pass that test.
A folder named `TASK.FUNCTION` says which function is meant.
"""

from collections import Counter
from pathlib import Path

from ledger import Row, parser, share, work_through

import falsework


def measure(program: Path) -> Row:
    task = program.parents[1]
    result = falsework.check(
        program.read_text(encoding="utf-8"),
        tests=(task / "test.py").read_text(encoding="utf-8"),
        reference=(task / "solution.py").read_text(encoding="utf-8"),
        function=task.suffix.removeprefix(".") or None,
        model="none",
    )
    outcome = result.evidence or result.status
    if result.status == "bug-found":
        outcome = "convicted with a doubt" if result.doubts else "convicted"
    return {
        "kind": program.parent.name,
        "outcome": outcome,
        "failure": result.counterexample and result.counterexample.describe(),
        "doubts": [doubt.text for doubt in result.doubts],
        "seconds": result.seconds,
    }


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--kind", choices=("wrong", "right"), default="*", help="default: both")
    flags = options.parse_args()
    programs = sorted(flags.data.glob(f"*/{flags.kind}/*.py"))
    jobs = {str(program.relative_to(flags.data)): program for program in programs}
    rows = work_through(jobs, measure, flags).values()
    for kind in ("wrong", "right"):
        outcomes = Counter(row["outcome"] for row in rows if row["kind"] == kind)
        for outcome, count in outcomes.most_common():
            print(f"{kind}, {outcome}: {share(count, outcomes.total())}")


if __name__ == "__main__":
    main()
