"""Repair contest submissions that pass their samples, and judge them by the contest's own tests.

Usage: python benchmarks/contest_repair.py SUBMISSION... --model MODEL [--base-url URL] --out DIR

Each submission lies in a Kattis package, as `submissions/wrong_answer/x.py`. Falsework gets the
package and the submission. The package's `data/secret` then judges the model's last program and
the program that the result shows. Each row is saved in DIR, and a later run goes on from there.
"""

import argparse
import asyncio
import json
from dataclasses import replace
from pathlib import Path

from ledger import Row, share

from falsework import fix_async
from falsework.core.task import Case
from falsework.pipeline.load import load, settings_for
from falsework.pipeline.options import Options
from falsework.sandbox import Sandbox
from falsework.workspace.file.workspace import FileWorkspace

REPLY_SECONDS = 1400


async def is_accepted(submission: Path, code: str) -> bool:
    """Return whether code passes every secret test, within twice the limit if one is stated."""
    package, options = submission.parents[2], Options(model="none")
    task = load(submission, package, options, settings_for(options)).task
    limit = 2 * (task.spec.time_limit or 2)
    with Sandbox() as sandbox:
        workspace = FileWorkspace(replace(task, tests=()), sandbox)
        callee = workspace.callee(task.focus)
        conditions = replace(callee.conditions(limit), sanitize=False)  # as a judge builds it
        for answer in sorted(package.glob("data/secret/**/*.ans")):
            if not (given := answer.with_suffix(".in")).exists():
                continue
            case = Case((given.read_text(),), answer.read_text())
            (outcome,) = await callee.run(callee.patch(code), [case.args], conditions, 1)
            if (await callee.check(case, outcome)).verdict == "failed":
                return False
    return True


async def measure(submission: Path, flags: argparse.Namespace, judging: asyncio.Lock) -> Row:
    package = submission.parents[2]
    saved = flags.out / f"{package.name}-{submission.name}.json"
    if not saved.exists():
        result = await fix_async(
            submission, package, model=flags.model, base_url=flags.base_url, timeout=REPLY_SECONDS
        )
        saved.write_text(json.dumps(result.to_dict()))
    row = json.loads(saved.read_text())
    if "accepted" not in row:
        async with judging:
            codes = filter(None, {row["code"], row["proposal"]})
            verdicts = {code: await is_accepted(submission, code) for code in codes}
        row["accepted"] = {name: verdicts.get(row[name], False) for name in ("code", "proposal")}
        saved.write_text(json.dumps(row))
    print(
        saved.stem, row["status"], row["evidence"], row["accepted"], row["error"] or "", flush=True
    )
    return row


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("submissions", type=Path, nargs="+")
    parser.add_argument("--model", required=True)
    parser.add_argument("--base-url")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--jobs", type=int, default=3)
    flags = parser.parse_args()
    flags.out.mkdir(parents=True, exist_ok=True)
    slots, judging = asyncio.Semaphore(flags.jobs), asyncio.Lock()

    async def in_turn(submission: Path) -> Row:
        async with slots:
            return await measure(submission, flags, judging)

    rows = await asyncio.gather(*map(in_turn, flags.submissions))
    right = [row for row in rows if row["accepted"]["proposal"]]
    shown = [row for row in right if row["diff"] and row["accepted"]["code"]]
    crossed = [row for row in rows if row["evidence"] == "cross-checked"]
    print("Right repairs:", share(len(right), len(rows)))
    print("Of those, shown:", share(len(shown), len(right)))
    print(
        "With a counterexample:", share(sum(bool(r["counterexample"]) for r in right), len(right))
    )
    print("Cross-checked but wrong:", sum(not row["accepted"]["code"] for row in crossed))


if __name__ == "__main__":
    asyncio.run(main())
