"""One HTML file that needs nothing else: tables, charts and a browser of every job."""

import base64
import difflib
import gzip
import hashlib
import json
from collections.abc import Iterator, Sequence
from importlib.resources import files
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from falsework.bench.report import charts, figures
from falsework.bench.report.studies import Study
from falsework.bench.report.tables import lay_out
from falsework.bench.report.trials import ending_of, planned_records
from falsework.bench.runs import Exchange, JobRecord
from falsework.errors import InputError
from falsework.storage import replacing
from falsework.text.spreadsheet import one_line

_JOBS_IN_A_PARCEL = 100


def write_page(studies: Sequence[Study], path: Path) -> None:
    """Write the report as one HTML file.

    Jobs are read, packed and written a few at a time, so memory does not grow with replies.
    """
    target = _checked(path, studies)
    style, script = _asset("page.css"), _asset("page.js")
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, finalize=_visible
    )
    pieces = environment.from_string(_asset("page.html")).generate(
        parts=list(zip_longest(lay_out(studies), studies)),
        charts=charts,
        figures=figures,
        style=Markup(style),
        script=Markup(script),
        policy=Markup(
            f"default-src 'none'; style-src '{_digest(style)}'; script-src '{_digest(script)}'; "
            "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
        ),
        parcels=_parcels(studies),
    )
    with replacing(target) as partial, partial.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(pieces)


def _checked(path: Path, studies: Sequence[Study]) -> Path:
    """Return the page's real path. Raise if it is no file, or could replace part of a run."""
    target = path.resolve()
    if target.exists() and not target.is_file():
        raise InputError(f"{path} is not a file. Give --html a name such as report.html.")
    in_run = any(target.parent == run.folder.resolve() for study in studies for run in study.runs)
    if in_run and target.suffix in (".json", ".jsonl"):
        raise InputError(f"{path} is named like a part of the run. Give --html another name.")
    return target


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def _visible(value: object) -> object:
    return one_line(value) if type(value) is str else value


def _parcels(studies: Sequence[Study]) -> Iterator[tuple[Markup, Markup]]:
    """Yield batches of jobs as rows, which the browser unpacks at once, and as details."""
    for run in (run for study in studies for run in study.runs):
        executing = {cell.strategy for cell in run.manifest.cells if cell.executes}
        records = planned_records(run)
        while batch := list(islice(records, _JOBS_IN_A_PARCEL)):
            rows = [_row(record, str(run.folder), record.strategy in executing) for record in batch]
            yield _packed(rows), _packed([_details(record) for record in batch])


def _packed(value: object) -> Markup:
    """Return the value as gzipped JSON in base 64, which holds nothing that HTML could read."""
    data = gzip.compress(json.dumps(value, separators=(",", ":")).encode(), 6, mtime=0)
    return Markup(base64.b64encode(data).decode())


def _row(record: JobRecord, run: str, executes: bool) -> dict[str, Any]:
    return {
        "run": run,
        "item": record.item_id,
        "problem": record.slug,
        "language": record.language,
        "model": record.model,
        "strategy": record.strategy + "†" * executes,
        "difficulty": record.difficulty or "",
        "category": record.category,
        "ending": ending_of(record),
        "status": record.status or "",
    }


def _details(record: JobRecord) -> dict[str, Any]:
    usage = record.usage
    facts = {
        "Judge's verdict": record.verdict,
        "Falsework's status": record.status,
        "Evidence": record.evidence,
        "Origin": record.origin and record.origin + ", a rewrite" * record.rewrite,
        "Changed lines": record.code and str(record.changed_lines),
        "Time": f"{record.seconds:.2f} s",
        "Tokens in, out": f"{usage.input_tokens:,}, {usage.output_tokens:,}",
        "Cost": figures.dollars(usage.cost),
    }
    return {
        "facts": {name: fact for name, fact in facts.items() if fact},
        "messages": [text for text in (record.error, record.failure, *record.warnings) if text],
        "buggy": record.buggy_code,
        "code": record.code,
        "diff": [] if record.code is None else _diff(record.buggy_code, record.code),
        "steps": [vars(step) for step in record.steps],
        "exchanges": [_exchange(exchange) for exchange in record.exchanges],
    }


def _diff(old: str, new: str) -> list[str]:
    """Return a unified diff that ignores spaces at the ends of lines, which cannot be seen."""
    before, after = ([line.rstrip() for line in text.rstrip().split("\n")] for text in (old, new))
    return list(difflib.unified_diff(before, after, lineterm=""))[2:]


def _exchange(exchange: Exchange) -> dict[str, Any]:
    return {
        "step": exchange.request.step,
        "messages": [vars(message) for message in exchange.request.messages],
        "reply": exchange.reply.text,
        "cutOff": exchange.reply.cut_off,
    }
