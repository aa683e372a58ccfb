"""Tell a model how to write an input, and read those that it writes."""

import ast
import json

from falsework.core.signature import Signature
from falsework.core.values import Args
from falsework.workspace.file.collect_inputs import as_args


def shape_of(entry: Signature) -> str:
    if entry.kind == "program":
        return "[the whole standard input as one string]"
    if entry.kind == "design":
        return "[the list of names called, the list of their argument lists]"
    return f"[{', '.join(parameter.name for parameter in entry.parameters)}]"


def read_cases(text: str, entry: Signature) -> tuple[Args, ...]:
    block = "\n".join(line for line in text.split("\n") if not line.lstrip().startswith("```"))
    rows = _literal(block)
    if not isinstance(rows, list):
        rows = [_literal(line.strip().rstrip(",")) for line in block.split("\n")]
    offered = (row["args"] for row in rows if isinstance(row, dict) and "args" in row)
    return tuple(args for value in offered if (args := as_args(value, entry)) is not None)


def _literal(text: str) -> object:
    for read in (json.loads, ast.literal_eval):
        try:
            return read(text)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    return None
