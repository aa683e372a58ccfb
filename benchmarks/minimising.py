"""Minimise GPT-4's accepted fixes without sight of the hidden tests, then judge them."""

import asyncio
from functools import cache
from statistics import mean

from ledger import Row, parser, work_through

from falsework.bench.datasets import Item, load, recorded
from falsework.bench.judge import Judge
from falsework.errors import InputError
from falsework.intake.function_task import read_task
from falsework.sandbox import Sandbox
from falsework.text.diff import changed_lines
from falsework.text.source import with_lf
from falsework.verify.minimise import minimise
from falsework.workspace.file.workspace import FileWorkspace

sandbox = cache(Sandbox)


def measure(job: tuple[Item, str]) -> Row:
    item, fix = job
    try:
        task = read_task(with_lf(item.buggy_code), description=item.description)
    except InputError:
        return {"code": fix}
    workspace = FileWorkspace(task, sandbox())
    patch = workspace.callee(task.focus).patch(with_lf(fix))
    return {"code": workspace.read(asyncio.run(minimise(task, patch, workspace)), task.name)}


def main() -> None:
    flags = parser(__doc__).parse_args()
    items = {item.id: item for item in load("debugbench", "python", flags.data)}
    jobs = {
        record.item_id: (items[record.item_id], record.code)
        for record in recorded(flags.data, "python", "fix")
        if record.accepted and record.item_id
    }
    small = {key: row["code"] for key, row in work_through(jobs, measure, flags).items()}
    versions = {
        "GPT-4's fixes": {key: jobs[key][1] for key in small},
        "minimised": small,
        "the dataset's own": {key: items[key].solution for key in small},
    }
    for name, codes in versions.items():
        sizes = (changed_lines(items[key].buggy_code, code) for key, code in codes.items())
        print(f"Mean changed lines, {name}: {mean(sizes):.2f}")
    with Judge("debugbench", "python", flags.data) as judge:
        broken = [
            key
            for key, code in small.items()
            if code != jobs[key][1]
            and not judge.judge(items[key].slug, code).passed
            and judge.judge(items[key].slug, jobs[key][1]).passed
        ]
    print(f"Broken by minimising: {len(broken)} of {len(small)}", *broken)


if __name__ == "__main__":
    main()
