"""Work through items on several cores, saving each result as it comes, so a stopped run resumes."""

import argparse
import json
import os
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor, as_completed
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")
Row = dict[str, Any]


def parser(description: str | None) -> argparse.ArgumentParser:
    flags = argparse.ArgumentParser(description=description)
    flags.add_argument("--data", type=Path, help="DebugBench's folder; default: download it")
    flags.add_argument("--out", type=Path, required=True, help="JSON Lines, one row an item")
    flags.add_argument("--jobs", type=int, default=os.cpu_count())
    flags.add_argument("--every", type=int, default=1, help="take only every Nth item")
    return flags


def work_through(
    items: Mapping[str, T], measure: Callable[[T], Row], flags: argparse.Namespace
) -> dict[str, Row]:
    wanted = list(items)[:: flags.every]
    saved = flags.out.read_text().split("\n")[:-1] if flags.out.exists() else []
    rows = {row["id"]: row for row in map(json.loads, saved)}
    flags.out.parent.mkdir(parents=True, exist_ok=True)
    flags.out.write_text("".join(line + "\n" for line in saved))  # drops a half-written row
    with ProcessPoolExecutor(flags.jobs) as pool, flags.out.open("a", buffering=1) as file:
        jobs = {pool.submit(measure, items[key]): key for key in wanted if key not in rows}
        for job in as_completed(jobs):
            rows[jobs[job]] = {"id": jobs[job], **job.result()}
            file.write(json.dumps(rows[jobs[job]]) + "\n")
    return {key: rows[key] for key in wanted}


def share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / max(whole, 1):.2%})"
