"""How often the judge agrees with LeetCode, and with the datasets' own labels.

python benchmarks/judge_agreement.py --data DEBUGBENCH [--language cpp] [--seeds 0 1 2]
python benchmarks/judge_agreement.py --dataset humanevalfix --data HUMANEVALFIX [--language java]

Problems are taken in one shuffled order, so `--problems N` is a fair sample, and a larger N extends
it. With `--memo FILE` each verdict is saved as it is given, and a stopped run resumes.
"""

import argparse
import hashlib
import json
import os
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from falsework.bench.datasets import LANGUAGES, load, recorded
from falsework.bench.datasets.debugbench import RecordKind
from falsework.bench.judge import Judge
from falsework.bench.judge.repeats import without_layout
from falsework.bench.judge.suites import SuiteError

Verdict = dict[str, Any]

RECORDS: dict[str, RecordKind] = {
    "gpt4-fixes": "fix",
    "gpt4-traceback-fixes": "fix-with-traceback",
    "gpt4-solutions": "solution",
}
SETS = ("solutions", "buggy", *RECORDS)


class Labelled(NamedTuple):
    slug: str
    code: str
    passes: bool
    status: str = ""
    """What LeetCode said, where it is recorded."""


def labelled_sets(dataset: str, language: str, data: Path | None) -> dict[str, list[Labelled]]:
    items = load(dataset, language, data)
    slugs = {item.slug for item in items}  # some records are of problems that the dataset dropped
    sets = {
        "solutions": [Labelled(item.slug, item.solution, True) for item in items],
        "buggy": [Labelled(item.slug, item.buggy_code, False) for item in items],
    }
    for name, kind in RECORDS.items() if dataset == "debugbench" else ():
        sets[name] = [
            Labelled(record.slug, record.code, record.accepted, record.status)
            for record in recorded(data, language, kind)
            if record.accepted is not None and record.slug in slugs
        ]
    return sets


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


class Memo:
    """Verdicts by suite version and program. Of two lines for one program, the later counts."""

    def __init__(self, file: Path | None, language: str, again: bool) -> None:
        self._file, self._language, self._again = file, language, again
        self._lock = threading.Lock()
        lines = file.read_text().splitlines() if file and file.exists() else []
        self._saved: dict[str, Verdict] = dict(json.loads(x) for x in lines if x.endswith("}]"))

    def verdict(self, judge: Judge, program: Labelled) -> Verdict:
        try:
            version = judge.examiner(program.slug).suite.version
        except SuiteError:
            version = ""
        text = program.code if self._language == "python" else without_layout(program.code)
        key = digest(version, self._language, program.slug, text)
        saved = self._saved.get(key)
        if saved and not (self._again and saved["passed"] != program.passes):
            return saved
        verdict = judge.judge(program.slug, program.code).as_json() | {"slug": program.slug}
        if verdict["passed"] is not None:
            self._save(key, verdict)
        return verdict

    def _save(self, key: str, verdict: Verdict) -> None:
        with self._lock:
            self._saved[key] = verdict
            if self._file:
                with self._file.open("a") as file:
                    print("\n" + json.dumps([key, verdict]), end="", file=file)


def report(name: str, programs: list[Labelled], whole: int, given: dict[Labelled, Verdict]) -> None:
    kinds = {True: "false accept", False: "false reject", None: "no verdict"}
    wrong = [each for each in programs if given[each]["passed"] != each.passes]
    counts = Counter(given[each]["passed"] for each in wrong)
    right = len(programs) - len(wrong)
    print(
        f"{name}: {right} of {len(programs)} agree ({right / len(programs):.2%});",
        *(f"{kind}: {counts[passed]};" for passed, kind in kinds.items()),
        f"{len({each.slug for each in programs})} problems; the whole set has {whole} programs",
    )
    for each, count in sorted(Counter(wrong).items()):
        verdict = given[each]
        detail = [str(value)[:90] for value in (verdict["failure"] or {}).values()]
        print(
            f"  {kinds[verdict['passed']]} x{count}: {each.slug} {digest(each.code)[:6]}",
            *filter(None, [each.status, verdict["verdict"], verdict["error"][:120], *detail]),
            sep=" | ",
        )


def report_steadiness(runs: list[dict[Labelled, Verdict]]) -> None:
    programs = {each[:2]: each for each in runs[0]}.values()
    for field in ("passed", "verdict"):
        unsteady = [each for each in programs if len({run[each][field] for run in runs}) > 1]
        share = 1 - len(unsteady) / len(programs)
        print(f"Same {field!r} under every seed: {share:.2%} of {len(programs)} programs")
        print("  not:", dict(Counter(each.slug for each in unsteady)))


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--dataset", default="debugbench")
    parser.add_argument("--language", default="python", choices=LANGUAGES)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--sets", nargs="+", default=SETS, choices=SETS)
    parser.add_argument("--problems", type=int, help="only so many, from the shuffled order")
    parser.add_argument("--only", nargs="+", default=[""], help="parts of slugs")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--memo", type=Path, help="keeps verdicts, to be reused while suites stand")
    parser.add_argument("--again", action="store_true", help="judge the memo's disagreements anew")
    return parser.parse_args()


def main() -> None:
    options = arguments()
    whole = labelled_sets(options.dataset, options.language, options.data)
    slugs = sorted({each.slug for each in whole["solutions"]}, key=digest)[: options.problems]
    wanted = {slug for slug in slugs if any(part in slug for part in options.only)}
    sets = {
        name: chosen
        for name in options.sets
        if (chosen := [each for each in whole.get(name, ()) if each.slug in wanted])
    }
    distinct = {each for programs in sets.values() for each in programs}
    ordered = sorted(distinct, key=lambda each: (digest(each.slug), each))
    memo, runs = Memo(options.memo, options.language, options.again), []
    for seed in options.seeds:
        with (
            ThreadPoolExecutor(options.jobs) as pool,
            Judge(options.dataset, options.language, options.data, seed) as judge,
        ):
            verdicts = pool.map(memo.verdict, [judge] * len(ordered), ordered)
            runs.append(dict(zip(ordered, verdicts, strict=True)))
        print(f"Seed {seed}")
        for name, programs in sets.items():
            report(name, programs, len(whole[name]), runs[-1])
        sys.stdout.flush()
    if len(runs) > 1:
        report_steadiness(runs)


if __name__ == "__main__":
    main()
