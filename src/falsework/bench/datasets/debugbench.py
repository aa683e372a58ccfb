"""DebugBench (Tian et al.): LeetCode solutions with planted bugs, and GPT-4's recorded runs."""

import json
import re
from collections import defaultdict, deque
from pathlib import Path
from typing import Any, Literal, TypeAlias

from falsework.bench.datasets.items import Category, Item, Record, reading, require_language
from falsework.bench.datasets.upstream import Upstream
from falsework.errors import InputError

UPSTREAM = Upstream("debugbench", "thunlp/DebugBench", "2761bab")

RecordKind: TypeAlias = Literal["fix", "fix-with-traceback", "solution"]

_RECORDS = "evalution_result/gpt-4"  # as upstream spells it
_FOLDERS = {"fix": "debug", "fix-with-traceback": "debug_with_traceback"}
_TAGS = {"python": "python3", "cpp": "cpp", "java": "java"}
# Each bug type's category, and its other name, which records and multiple-bug items use.
_BUG_TYPES: dict[str, tuple[Category, str]] = {
    "illegal indentation": ("syntax", "indentation error"),
    "misused == or =": ("syntax", "== and = confusion"),
    "unclosed parentheses": ("syntax", "parentheses mismatch"),
    "missing colons": ("syntax", "colon missing"),
    "unclosed string": ("syntax", "unclosed string"),
    "illegal comment": ("syntax", "wrong comment mark"),
    "illegal separation": ("syntax", "statement separation"),
    "faulty indexing": ("reference", "indexing error"),
    "undefined objects": ("reference", "undefined objects"),
    "undefined methods": ("reference", "undefined methods"),
    "illegal keywords": ("reference", "undefined keywords from other languages"),
    "condition error": ("logic", "conditional statement error"),
    "operation error": ("logic", "operation error"),
    "variable error": ("logic", "variable value error"),
    "other error": ("logic", "other error"),
}
_USUAL_NAMES = {other: usual for usual, (_, other) in _BUG_TYPES.items()}


def load(language: str, data: Path | None) -> list[Item]:
    items = []
    for file in _files(data, f"benchmark/{_TAGS[language]}_"):
        with reading(file) as text:
            items += [_item(row, language, file, n) for n, row in enumerate(json.loads(text))]
    return items


def recorded(data: Path | None, language: str, kind: RecordKind) -> list[Record]:
    """Return GPT-4's fixes, at most one an item and in the items' order, or its solutions."""
    require_language(language)
    if kind == "solution":
        with reading(_files(data, f"{_RECORDS}/code_generation/{_TAGS[language]}")[0]) as text:
            return [_record(row, None, language, "completed_code") for row in json.loads(text)]
    if kind not in _FOLDERS:
        raise InputError(f"Unknown records {kind!r}. Choose from: {', '.join(_FOLDERS)}, solution.")
    items = load(language, data)
    # One buggy program may be several items, each with a record of its own.
    waiting: defaultdict[tuple[str, str, str], deque[str]] = defaultdict(deque)
    for item in items:
        waiting[item.id.rpartition("/")[0], item.slug, item.buggy_code].append(item.id)
    records = {}
    for file in _files(data, f"{_RECORDS}/{_FOLDERS[kind]}/{_TAGS[language]}_"):
        with reading(file) as text:
            for row in json.loads(text):
                if ids := waiting[_group(language, file), row["slug"], row["buggy_code"]]:
                    item_id = ids.popleft()
                    records[item_id] = _record(row, item_id, language, "fixed_code")
    return [records[item.id] for item in items if item.id in records]


def _files(data: Path | None, prefix: str) -> list[Path]:
    files = UPSTREAM.fetch(prefix) if data is None else list(data.glob(f"{prefix}*.json"))
    if not files:
        raise InputError(
            f"{data} holds no {prefix}*.json. Give --data a clone of {UPSTREAM.repository}."
        )
    return sorted(files, key=lambda file: file.name)


def _bug_type(file: Path) -> str:
    name = file.stem.partition("_")[2]
    return _USUAL_NAMES.get(name, name)


def _group(language: str, file: Path) -> str:
    words = re.findall(r"[a-z]+", _bug_type(file).replace("== or =", "equals"))
    return f"{language}/{'-'.join(words)}"


def _item(row: dict[str, Any], language: str, file: Path, number: int) -> Item:
    bug_type = _bug_type(file)
    return Item(
        id=f"{_group(language, file)}/{number}",
        slug=row["slug"],
        language=language,
        description=_description(row),
        buggy_code=row["buggy_code"],
        visible_tests=None,
        entry=None,
        solution=row["oracle_code"],
        hidden_tests=None,
        difficulty=row["level"],
        category=_BUG_TYPES[bug_type][0] if bug_type in _BUG_TYPES else "multiple",
        bug_types=tuple(_USUAL_NAMES.get(name, name) for name in row.get("type", [bug_type])),
    )


def _description(row: dict[str, Any]) -> str:
    parts = [row["description"].strip()]
    parts += [f"Example {n}:\n{text.strip()}" for n, text in enumerate(row["examples"], 1)]
    if constraints := row["constraints"].strip():
        parts.append(f"Constraints:\n{constraints}")
    return "\n\n".join(parts) + "\n"


def _record(row: dict[str, Any], item_id: str | None, language: str, field: str) -> Record:
    result = row["test_result_dict"]
    decided = result["state"] == "SUCCESS"
    status = result["status_msg"] if decided else result["state"]
    accepted = bool(row["test_result_bool"]) if decided else None
    passed = result.get("total_correct") or 0
    return Record(item_id, row["slug"], language, row[field], accepted, status, passed)
