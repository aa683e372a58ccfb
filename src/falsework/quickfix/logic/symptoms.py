"""Edits that are only worth trying after a certain kind of failure."""

import ast
import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from falsework.core.behaviour import Behaviour
from falsework.core.task import Case, Test
from falsework.core.values import show
from falsework.quickfix.edit import Edit
from falsework.quickfix.edit_sites import ParsedProgram, is_docstring
from falsework.quickfix.logic import flow, references
from falsework.quickfix.misspellings import resemblance
from falsework.quickfix.names.variables import with_self
from falsework.quickfix.scopes import Function, callee

_EMPTY_ANSWERS: tuple[object, ...] = (0, -1, None, False, True, "", [], (), {})


def for_failure(
    source: ParsedProgram, node: ast.stmt | ast.expr, test: Test, failure: Behaviour
) -> Iterator[Edit]:
    """Yield the edits of a node that this failure of this test suggests."""
    mistyped = failure.error.startswith("TypeError")
    if isinstance(node, ast.expr):
        if mistyped and node.lineno == failure.line:
            yield from references.conversion(source, node)
        if failure.error.startswith("IndexError") and node.lineno == failure.line:
            yield from _lower_index(source, node)
        if isinstance(test, Case) and isinstance(node, ast.Constant):
            yield from _misspelt(source, node, test)
        if isinstance(test, Case) and isinstance(test.expected, str) and failure.returned:
            yield from _other_wording(source, node, test.expected, str(failure.value))
        return
    if failure.ending == "time-limit":
        yield from flow.missing_step(source, node)
    elif "NoneType" in failure.error or (failure.value is None and not failure.line):
        yield from flow.missing_return(source, node)
    if isinstance(node, Function):
        if mistyped and "positional argument" in failure.error and node.name in failure.error:
            yield from (e._replace(weight=100) for e in with_self(source, node))
        if isinstance(test, Case) and source.entry and node.name == source.entry.name:
            yield from _empty_case(source, node, test)


def _lower_index(source: ParsedProgram, node: ast.expr) -> Iterator[Edit]:
    if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Name):
        yield source.within(node, *source.span(node.slice), f"{node.slice.id} - 1", 1.0)


def _misspelt(source: ParsedProgram, node: ast.Constant, test: Case) -> Iterator[Edit]:
    """Yield edits that replace a string with a similar word from the test."""
    text = source.text(node)
    if isinstance(node.value, str) and len(node.value) > 2 and text[1:-1] == node.value:
        words = re.findall(r"[^\W\d]{3,}", show((test.args, test.expected), 500))
        for word in dict.fromkeys(words):
            if word not in source.code and resemblance(node.value, word) >= 0.8:
                yield source.replace(node, text[0] + word + text[0], 10)


def _other_wording(
    source: ParsedProgram, node: ast.expr, expected: str, actual: str
) -> Iterator[Edit]:
    """Yield edits that reword a message as it is expected, or drop a prompt of `input`."""
    if isinstance(node, ast.Call) and callee(node) == "input" and node.args:
        yield source.within(node, *source.span(node.args[0]), "", 30)
    if not (isinstance(node, ast.Constant) and isinstance(node.value, str)):
        return
    written, text = node.value, source.text(node)
    if len(written) < 2 or written not in actual or written in expected or text[1:-1] != written:
        return
    rows = expected.split("\n")[:20]
    for meant in dict.fromkeys([*rows, *(word for row in rows for word in row.split()[:20])]):
        alike = SequenceMatcher(None, written.lower()[:200], meant.lower()[:200]).ratio() > 0.7
        if alike and text[0] not in meant and "\\" not in meant:
            yield source.replace(node, text[0] + meant + text[0], 15)


def _empty_case(source: ParsedProgram, function: Function, test: Case) -> Iterator[Edit]:
    """Yield an edit that returns early on empty input, if the test expects an empty answer."""
    start = next((x for x in function.body if not is_docstring(x)), None)
    margin = source.margin(start) if start else None
    if start is None or margin is None or source.entry is None:
        return
    if not any(test.expected == v and type(test.expected) is type(v) for v in _EMPTY_ANSWERS):
        return
    step = margin.removeprefix(source.margin(function) or "")
    for parameter, value in zip(source.entry.parameters, test.args, strict=False):
        if value in ([], (), "", {}, None):
            guard = f"if not {parameter.name}:\n{step}return {test.expected!r}"
            yield from source.insert(start, guard, 4, after=False)
