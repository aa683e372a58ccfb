"""What a small model adds on DebugBench's Python items, judged by `falsework bench`'s judge.

Run it alone on the machine. The model is loaded first, and an item's time is all that a user would
then wait. With a file of ids, PYTHONPATH can name the source of b0bee35.

    forty     the 40 items of `bench run --limit 40 --seed 1`
    unfixed   the first 30 other items of a sample of 100, seed 2, that `quick` does not fix
"""

import argparse
import asyncio
import hashlib
import json
import resource
import statistics
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from ledger import Row

import falsework
from falsework.bench.datasets import Item, load
from falsework.bench.judge import Judge
from falsework.bench.report.statistics import rate
from falsework.models import Message, Model, Request, open_model

ARMS: dict[str, Row] = {
    "sr": {"strategy": "sr"},
    "no-quick": {"strategy": "sr-exec", "quick_repairs": False},
    "quick": {"strategy": "quick", "model": "none"},
    "sr-exec": {"strategy": "sr-exec"},
}


def measure(item: Item, arm: str, model: Model | None, timeout: float | None, judge: Judge) -> Row:
    options = {"model": model, "timeout": timeout} | ARMS[arm]
    result = falsework.fix(item.buggy_code, item.description, **options)
    # What is not offered leaves the original, and that is judged in its place.
    code = result.code or item.buggy_code
    return {
        "id": item.id,
        "slug": item.slug,
        "status": result.status,
        "evidence": result.evidence,
        "doubts": len(result.doubts),
        "passed": judge.judge(item.slug, code).passed is True,
        "seconds": result.seconds,
        "stopped": result.stopped,
        "read": result.usage.input_tokens,
        "written": result.usage.output_tokens,
        "megabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
        "steps": [[step.name, step.summary, step.output] for step in result.steps if step.ran],
        "code": code,
    }


def unfixed(sample: list[Item], judge: Judge) -> Iterator[Item]:
    for item in sorted(sample, key=lambda item: hashlib.sha256(item.id.encode()).digest()):
        if not measure(item, "quick", None, None, judge)["passed"]:
            yield item


def chosen_items(flags: argparse.Namespace, judge: Judge) -> list[Item]:
    items = list(load("debugbench", "python", flags.data))
    if flags.items not in ("forty", "unfixed"):
        by_id = {item.id: item for item in items}
        return [by_id[name] for name in Path(flags.items).read_text().split()]
    from falsework.bench.runner.choose_items import choose  # b0bee35 has it elsewhere

    forty = choose(items, [], 40, seed=1)
    others = [item for item in choose(items, [], 100, seed=2) if item not in forty]
    return forty if flags.items == "forty" else list(islice(unfixed(others, judge), 30))


def summary(rows: list[Row]) -> str:
    seconds = [row["seconds"] for row in rows]
    wrong = [row for row in rows if row["status"] == "fixed" and not row["passed"]]
    passes = rate((row["slug"], row["passed"]) for row in rows)
    assert passes is not None
    return (
        f"{passes.passed} of {len(rows)} pass ({passes.low:.0%} to {passes.high:.0%}); "
        f"{len(wrong)} wrongly called fixed, {sum(not row['doubts'] for row in wrong)} "
        f"without a doubt; "
        f"median {statistics.median(seconds):.1f} s, mean {statistics.mean(seconds):.1f} s, "
        f"{sum(bool(row['stopped']) for row in rows)} stopped; "
        f"{max(row['megabytes'] for row in rows):.0f} MB"
    )


def main() -> None:
    options = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    options.add_argument("items", help="forty, unfixed, or a file of item ids")
    options.add_argument("--arm", choices=ARMS, default="sr-exec")
    options.add_argument("--model", default="embedded")
    options.add_argument("--timeout", type=float, help="seconds an item")
    options.add_argument("--data", type=Path, help="DebugBench's folder; default: download it")
    options.add_argument("--out", type=Path, required=True, help="JSON Lines; a run resumes")
    options.add_argument("--list", action="store_true", help="only write the ids to --out")
    flags = options.parse_args()
    judge = Judge("debugbench", "python", flags.data)
    items = chosen_items(flags, judge)
    if flags.list:
        flags.out.write_text("".join(f"{item.id}\n" for item in items))
        return
    model = None if flags.arm == "quick" else open_model(flags.model)
    if model:
        asyncio.run(model.answer(Request((Message("user", "Hello."),), expected_tokens=1)))
    with flags.out.open("a+", buffering=1) as file:
        file.seek(0)
        rows = {row["id"]: row for row in map(json.loads, file)}
        for item in (item for item in items if item.id not in rows):
            rows[item.id] = measure(item, flags.arm, model, flags.timeout, judge)
            file.write(json.dumps(rows[item.id]) + "\n")
    print(summary([rows[item.id] for item in items]))


if __name__ == "__main__":
    main()
