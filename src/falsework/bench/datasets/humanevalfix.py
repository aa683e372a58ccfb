"""HumanEvalFix (Muennighoff et al.): 164 functions with one bug each, and their tests."""

import json
import re
from pathlib import Path

from falsework.bench.datasets.items import Item, reading
from falsework.bench.datasets.upstream import Upstream
from falsework.errors import InputError

UPSTREAM = Upstream("humanevalfix", "bigcode-project/octopack", "e17a8f6")


def load(language: str, data: Path | None) -> list[Item]:
    with reading(_file(language, data)) as text:
        return [_item(json.loads(line), language) for line in text.split("\n") if line.strip()]


def _file(language: str, data: Path | None) -> Path:
    in_clone = f"evaluation/create/humaneval-x/data/{language}/data/humanevalpack.jsonl"
    if data is None:
        return UPSTREAM.fetch(in_clone)[0]
    for file in (data / f"{language}.jsonl", data / in_clone):
        if file.is_file():
            return file
    raise InputError(
        f"{data} holds no HumanEvalFix for {language}. "
        f"Give --data a clone of {UPSTREAM.repository}, or a folder with {language}.jsonl."
    )


def _item(row: dict[str, str], language: str) -> Item:
    row = _corrected(row)
    return Item(
        id=row["task_id"],
        slug=row["task_id"],
        language=language,
        description=row["docstring"],
        buggy_code=row["declaration"] + row["buggy_solution"],
        visible_tests=row["example_test"] if row["example_test"].strip() else None,
        entry=_entry(row),
        solution=row["declaration"] + row["canonical_solution"],
        hidden_tests=row["test"],
        difficulty=None,
        category="logic",
        bug_types=(row["bug_type"],),
    )


def _corrected(row: dict[str, str]) -> dict[str, str]:
    """Return the row, mended if it is one of two C++ rows on which nothing could be judged."""
    if row["task_id"] == "CPP/38":  # the declaration runs on into the body, which the rest repeats
        return row | {
            "declaration": re.sub(r"(?s)(decode_cyclic[^\n]*\n).*", r"\1", row["declaration"])
        }
    if row["task_id"] == "CPP/23":  # a literal would call C's `strlen`, and not the program's
        tests = ("test", "example_test")
        return row | {k: re.sub(r'strlen\((".*?")\)', r"strlen(string(\1))", row[k]) for k in tests}
    return row


def _entry(row: dict[str, str]) -> str:
    """Return the function's name. A few translated rows give the one that it has in Python."""
    declared = re.search(r"(\w+)\s*\(", row.get("signature", ""))
    misnamed = not re.search(rf"\b{re.escape(row['entry_point'])}\s*\(", row["declaration"])
    return declared[1] if declared and misnamed else row["entry_point"]
