"""Read tests as JSON Lines: one `{"args": [...], "expected": ...}` a line."""

import json
import re

from falsework.core.signature import Signature
from falsework.core.values import Value
from falsework.errors import InputError
from falsework.intake.description import plain_typography
from falsework.intake.examples import Example
from falsework.text.limits import check_count, is_too_deep, too_deep

_FORM = 'Write each test as {"args": [...], "expected": ...}.'
_BETWEEN = re.compile(r"(?:[\s,]|(?:#|//)[^\n]*)*")


def is_json(text: str, file: str) -> bool:
    return file.lower().endswith((".jsonl", ".ndjson", ".json")) or text.lstrip()[:1] in ("{", "[")


def json_examples(text: str, file: str) -> list[Example]:
    """Return the file's tests. Objects may span lines, or stand in one array."""
    try:
        return _examples(text, file)
    except InputError:
        if text.isascii():
            raise
        return _examples(plain_typography(text), file)


def doubts_about_keys(examples: list[Example], entry: Signature) -> list[str]:
    """Return a warning if expected keys may be numbers, since JSON writes `1` as `"1"` there."""
    if entry.returns.items:
        return []
    for example in examples:
        keys = list(example.expected) if isinstance(example.expected, dict) else []
        if keys and all(key.lstrip("-").isdecimal() for key in keys):
            return [
                f"The keys expected at {example.name} are taken as strings. If they are numbers, "
                "annotate the result as `dict[int, ...]`, or use assert lines."
            ]
    return []


def _examples(text: str, file: str) -> list[Example]:
    examples, decoder = [], json.JSONDecoder()
    position, line, counted = 0, 1, 0
    if array := re.match(r"\s*\[(?=\s*\{)(.*)\]\s*\Z", text, re.DOTALL):
        position, text = array.start(1), text[: array.end(1)]
    while (gap := _BETWEEN.match(text, position)) and gap.end() < len(text):
        line, counted = line + text.count("\n", counted, gap.end()), gap.end()
        try:
            record, position = decoder.raw_decode(text, gap.end())
        except (ValueError, RecursionError) as error:
            if isinstance(error, RecursionError):
                raise too_deep(f"{file}, line {line}") from None
            cause = getattr(error, "msg", "a number has too many digits")
            raise InputError(f"{file}, line {line}: not valid JSON ({cause}). {_FORM}") from None
        examples.append(_example(record, file, line))
        check_count(len(examples), file)
    return examples


def _example(record: Value, file: str, line: int) -> Example:
    name = f"{file}:{line}"
    match record:
        case {"args": list() | dict() as args, "expected": expected}:
            given = list(args.items()) if isinstance(args, dict) else [(None, a) for a in args]
            if is_too_deep(expected, *(value for _, value in given)):
                raise too_deep(f"{file}, line {line}")
            if isinstance(keywords := record.get("kwargs", {}), dict):
                return Example(name, (*given, *keywords.items()), expected)
    raise InputError(f"{file}, line {line}: this is not a test. {_FORM}")
