"""Tests as JSON Lines: one `{"args": [...], "expected": ...}` a line."""

import json
import re

from falsework.errors import InputError
from falsework.intake.examples import Example
from falsework.values import Value

_FORM = 'Write each test as {"args": [...], "expected": ...}.'
_BETWEEN = re.compile(r"(?:[\s,]|(?:#|//)[^\n]*)*")


def is_json(text: str, file: str) -> bool:
    return file.lower().endswith((".jsonl", ".ndjson", ".json")) or text.lstrip()[:1] in ("{", "[")


def json_examples(text: str, file: str) -> list[Example]:
    """Also reads objects that span lines, and one array of them."""
    examples, decoder = [], json.JSONDecoder()
    position, line, counted = 0, 1, 0
    if array := re.match(r"\s*\[(?=\s*\{)(.*)\]\s*\Z", text, re.DOTALL):
        position, text = array.start(1), text[: array.end(1)]
    while (gap := _BETWEEN.match(text, position)) and gap.end() < len(text):
        line, counted = line + text.count("\n", counted, gap.end()), gap.end()
        try:
            record, position = decoder.raw_decode(text, gap.end())
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "a value is too large")
            raise InputError(f"{file}, line {line}: not valid JSON ({cause}). {_FORM}") from None
        examples.append(_example(record, file, line))
    return examples


def _example(record: Value, file: str, line: int) -> Example:
    name = f"{file}:{line}"
    match record:
        case {"args": list() | dict() as args, "expected": expected}:
            given = list(args.items()) if isinstance(args, dict) else [(None, a) for a in args]
            if isinstance(keywords := record.get("kwargs", {}), dict):
                return Example(name, (*given, *keywords.items()), expected)
    raise InputError(f"{file}, line {line}: this is not a test. {_FORM}")
