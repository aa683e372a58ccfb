"""How often the judge agrees with LeetCode, and with the datasets' own labels.

python benchmarks/judge_agreement.py --data DEBUGBENCH [--seeds 0 1 2]
python benchmarks/judge_agreement.py --dataset humanevalfix --data HUMANEVALFIX
"""

import argparse
import hashlib
import json
import os
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from falsework.bench.datasets import load, recorded
from falsework.bench.judge import Judge
from falsework.bench.judge.suites import SuiteError

Verdicts = dict[tuple[str, str], dict[str, Any]]


class Labelled(NamedTuple):
    slug: str
    code: str
    passes: bool


def labelled_sets(dataset: str, language: str, data: Path | None) -> dict[str, list[Labelled]]:
    items = load(dataset, language, data)
    slugs = {item.slug for item in items}  # some records are of problems that the dataset dropped
    sets = {
        "solutions": [Labelled(item.slug, item.solution, True) for item in items],
        "buggy programs": [Labelled(item.slug, item.buggy_code, False) for item in items],
    }
    for kind in ("fix", "solution", "fix-with-traceback") if dataset == "debugbench" else ():
        sets[f"GPT-4 {kind}"] = [
            Labelled(record.slug, record.code, record.accepted)
            for record in recorded(data, language, kind)
            if record.accepted is not None and record.slug in slugs
        ]
    return sets


def judge_all(judge: Judge, programs: list[tuple[str, str]], memo: Path | None) -> Verdicts:
    known = dict(map(json.loads, memo.read_text().splitlines())) if memo and memo.exists() else {}

    def one(program: tuple[str, str]) -> tuple[str, dict[str, Any]]:
        try:
            version = judge.examiner(program[0]).suite.version
        except SuiteError:
            version = ""
        key = hashlib.sha256(repr((version, program)).encode()).hexdigest()
        return key, known.get(key) or judge.judge(*program).as_json() | {"slug": program[0]}

    verdicts = {}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for program, (key, verdict) in zip(programs, pool.map(one, programs), strict=True):
            verdicts[program] = verdict
            if memo and key not in known and verdict["passed"] is not None:
                with memo.open("a") as file:
                    print(json.dumps([key, verdict]), file=file)
    return verdicts


def report(name: str, programs: list[Labelled], verdicts: Verdicts) -> None:
    wrong = [each for each in programs if verdicts[each[:2]]["passed"] != each.passes]
    right = len(programs) - len(wrong)
    print(f"{name}: {right} of {len(programs)} agree ({right / len(programs):.2%})")
    for each, count in sorted(Counter(wrong).items()):
        verdict = verdicts[each[:2]]
        kind = {True: "false accept", False: "false reject", None: "no verdict"}[verdict["passed"]]
        detail = [str(value)[:90] for value in (verdict["failure"] or {}).values()]
        print(f"  {kind} x{count}: {each.slug}", verdict["verdict"], verdict["error"][:90], *detail)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--dataset", default="debugbench")
    parser.add_argument("--language", default="python")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--only", nargs="+", default=[""], help="parts of slugs")
    parser.add_argument("--memo", type=Path, help="keeps verdicts, to be reused while suites stand")
    options = parser.parse_args()
    sets = {
        name: chosen
        for name, programs in labelled_sets(options.dataset, options.language, options.data).items()
        if (chosen := [p for p in programs if any(part in p.slug for part in options.only)])
    }
    distinct = sorted({each[:2] for programs in sets.values() for each in programs})
    runs = []
    for seed in options.seeds:
        with Judge(options.dataset, options.language, options.data, seed) as judge:
            runs.append(judge_all(judge, distinct, options.memo))
        print(f"Seed {seed}")
        for name, programs in sets.items():
            report(name, programs, runs[-1])
        sys.stdout.flush()
    if len(runs) > 1:
        for field in ("passed", "verdict"):
            unsteady = [each for each in distinct if len({run[each][field] for run in runs}) > 1]
            share = 1 - len(unsteady) / len(distinct)
            print(f"Same {field!r} under every seed: {share:.2%} of {len(distinct)} programs")
            print("  not:", dict(Counter(slug for slug, _ in unsteady)))


if __name__ == "__main__":
    main()
