"""Small runs on disk, for testing what reads them."""

from falsework.bench.runs import Cell, JobRecord, Manifest, PlannedItem, RunWriter
from falsework.core.usage import Usage

EXECUTING = {"sr-exec", "react", "ldb", "quick"}


def job(number, passed=True, **changes):
    fields = {
        "model": "m",
        "strategy": "sr",
        "item_id": f"item/{number}",
        "slug": f"problem-{number}",
        "language": "python",
        "difficulty": "easy",
        "category": "logic",
        "buggy_code": "def f(x):\n    return x - 1\n",
        "code": "def f(x):\n    return x + 1\n",
        "usage": Usage(1, 100, 20, 1.0, 0.01),
        "seconds": 2.0,
        "changed_lines": 1,
        "passed": passed,
        "verdict": {True: "accepted", False: "wrong-answer", None: "judge-error"}[passed],
    }
    return JobRecord(**fields | changes)


def store(folder, records, unstarted=(), **changes):
    """The plan holds the items and cells of `records` and of `unstarted`."""
    planned = [*records, *unstarted]
    items = (PlannedItem(r.item_id, r.slug, r.difficulty, r.category) for r in planned)
    cells = (Cell(r.model, r.strategy, r.strategy in EXECUTING) for r in planned)
    fields = {
        "dataset": "debugbench",
        "language": "python",
        "items": tuple(dict.fromkeys(items)),
        "cells": tuple(dict.fromkeys(cells)),
        "suite": "1",
    }
    with RunWriter(folder) as writer:
        writer.plan(Manifest(**fields | changes))
        for record in records:
            writer.add(record)
    return folder
