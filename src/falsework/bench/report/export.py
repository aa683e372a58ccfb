"""Studies as JSON and CSV: plain numbers, for programs."""

import csv
import io
import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, fields
from typing import Any

from falsework.bench.report import paper
from falsework.bench.report.arms import Arm
from falsework.bench.report.statistics import Rate
from falsework.bench.report.studies import Study
from falsework.text.spreadsheet import text_cell

FORMAT_VERSION = 1

_RATES = ("pass_rate", "by_difficulty", "by_category")
_LABELS = ("model", "strategy", "executes", "planned", "finished")
_TOTALS = tuple(field.name for field in fields(Arm) if field.name not in (*_RATES, *_LABELS))
_COLUMNS = (
    *("study", "runs", "dataset", "language", "suite", *_LABELS, "subset"),
    *("pass_rate", "low", "high", "passed", "items", "problems", "paper_pass_rate", *_TOTALS),
)


def as_json(studies: Sequence[Study]) -> str:
    published = {
        "models": paper.MODELS,
        "difficulties": paper.DIFFICULTIES,
        "categories": paper.CATEGORIES,
        "table_1": {name: row._asdict() for name, row in paper.TABLE_1.items()},
        "table_2": {name: row._asdict() for name, row in paper.TABLE_2.items()},
    }
    report = {"version": FORMAT_VERSION, "studies": [*map(_study, studies)], "paper": published}
    return json.dumps(report, indent=2, default=asdict) + "\n"


def _study(study: Study) -> dict[str, Any]:
    complete = all(arm.finished == arm.planned for arm in study.arms)
    return vars(study) | {"runs": study.folders, "complete": complete}


def as_csv(studies: Sequence[Study]) -> str:
    """A row for each arm, followed by one for each of its difficulties and bug types."""
    out = io.StringIO()
    writer = csv.DictWriter(out, _COLUMNS, lineterminator="\n")
    writer.writeheader()
    for number, study in enumerate(studies, 1):
        shared = {"study": number, "runs": " ".join(study.folders)}
        shared |= {name: getattr(study, name) for name in ("dataset", "language", "suite")}
        for row in (row for arm in study.arms for row in _rows(arm, study.in_paper)):
            writer.writerow({name: _cell(value) for name, value in (shared | row).items()})
    return out.getvalue()


def _rows(arm: Arm, in_paper: bool) -> Iterator[dict[str, Any]]:
    published = _published(arm.strategy) if in_paper and not arm.executes else {}
    subsets: dict[str, Rate | None] = {"all": arm.pass_rate, **arm.by_difficulty, **arm.by_category}
    for subset, rate in subsets.items():
        names = (*_LABELS, *_TOTALS) if subset == "all" else _LABELS
        row = {name: getattr(arm, name) for name in names} | {"subset": subset}
        if rate:
            row |= asdict(rate)
            row["pass_rate"] = row.pop("value")
        if subset in published:
            row["paper_pass_rate"] = published[subset] / 100
        yield row


def _published(strategy: str) -> dict[str, float]:
    """GPT-4.1-mini's figures, since the paper has every method's for that model alone."""
    if row := paper.TABLE_2.get(strategy):
        names = ("all", *paper.DIFFICULTIES, *paper.CATEGORIES)
        return dict(zip(names, (row.passed, *row.by_difficulty, *row.by_category), strict=True))
    method = paper.TABLE_1.get(strategy)
    return {"all": method.by_model[paper.MODELS.index("GPT-4.1-mini")]} if method else {}


def _cell(value: object) -> object:
    if isinstance(value, float):
        return f"{value:.10g}"
    return text_cell(value) if isinstance(value, str) else value
