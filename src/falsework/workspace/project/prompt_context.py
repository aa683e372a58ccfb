"""Put a function's purpose into words, without its body."""

import ast
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

from falsework.core.signature import Parameter, Signature
from falsework.core.task import Spec
from falsework.events import Notice, emit
from falsework.models import CHARACTERS_A_TOKEN
from falsework.text.fences import fenced
from falsework.workspace.project.failing_trace import FailingTrace
from falsework.workspace.project.failure import Failure
from falsework.workspace.project.functions import (
    Definition,
    Function,
    bound_by,
    first_line,
    last_line,
    names_in,
    statements,
    yields,
)

_COPIES_OF_CODE = 3
"""A request may hold the function and a reference, and must leave room for the reply."""
_FRAMING = 1500
_LEAST_ROOM = 600
_SLOW_ROOM = 1200
"""A slow model is told less than would fit. The user's own words add to it."""
_TEST_LINES, _SLOW_TEST_LINES = 30, 12
_SET_UP = ("setUp", "setUpClass", "setup_method", "setup_class")
_ROOM = 16_000
_VALUE_LENGTH = 240
_CUT = "\n[...]"


@dataclass(frozen=True)
class PromptBudget:
    """How much the model can take."""

    context: int | None = None
    slow: bool = False

    def holds(self, excerpt: str) -> bool:
        """Whether there is room to read a function and write it out again."""
        return not self.context or 2 * len(excerpt) < self.context * CHARACTERS_A_TOKEN


def spec_of(
    function: Function, excerpt: str, test: str, given: str | None, reader: PromptBudget | None
) -> Spec:
    """`test` is the failing test, in words. `given` is the user's own description."""
    owner = function.owner
    used, unused = _surroundings(function)
    about = ast.get_docstring(function.node) or ""
    about_class = (ast.get_docstring(owner) if owner else None) or ""
    if reader and reader.slow:
        about = _compact(about)
    # The most needed first, which is the order in which they get room.
    parts = {
        "the failing test": test,
        "the description": (given or "").strip(),
        "the names that it uses": "\n".join(used),
        "the docstring": about,
        "the class's docstring": about_class.partition("\n\n")[0] if about else about_class,
        "the other names": "" if reader and reader.slow else "\n".join(unused),
    }
    room = _room(reader, excerpt, len(parts["the description"]))
    kept = _fitted(parts, room, function, announce=reader is not None)
    names = "\n".join(filter(None, (kept["the names that it uses"], kept["the other names"])))
    paragraphs = [
        f"`{function.qualified}` is a {'generator ' * yields(function.node)}"
        f"{'method' if owner else 'function'} in {function.module.name}.",
        kept["the description"],
        _titled("Its class", kept["the class's docstring"]),
        _titled("Its docstring", kept["the docstring"]),
        _titled("These exist already, for it to use", names and fenced(names, "python")),
        kept["the failing test"],
    ]
    return Spec("\n\n".join(filter(None, paragraphs)), signature_of(function))


def test_in_words(failure: Failure, trace: FailingTrace, reader: PromptBudget | None) -> str:
    claim = "must pass, even where the docstring says otherwise"
    if (test := trace.test) is None:
        at = trace.statement and f" It fails at:\n{fenced(trace.statement, 'python')}"
        return "" if failure.first.doctest else f"`{failure.first.node}` {claim}.{at}"
    case = "" if failure.command or trace.given else failure.first.node.partition("[")[2]
    which = f" (in the case [{case})" if case else ""
    most = _SLOW_TEST_LINES if reader and reader.slow else _TEST_LINES
    set_up = [f for f in test.module.functions if f.classes == test.classes and f.name in _SET_UP]
    given = [f"# {name} = {text}" for name, text in trace.given.items()]
    code = [
        *given,
        source_of(test, trace.test_line, most),
        *(source_of(f, 0, most) for f in set_up),
    ]
    return f"This test{which} {claim}:\n" + fenced("\n".join(code), "python")


def source_of(test: Function, failing_line: int = 0, most_lines: int = _TEST_LINES) -> str:
    """A test's text. A long one keeps its header and the lines that lead up to the failure."""
    rows = test.module.rows[test.first - 1 : test.last]
    if len(rows) > most_lines:
        ends = (last_line(s) for s in test.node.body if last_line(s) >= failing_line)
        opening = min(test.last, test.node.lineno + most_lines)
        end = next(ends, test.last) if failing_line else opening
        start = max(test.node.lineno, end - most_lines)
        gap = [] if start == test.node.lineno else [" " * test.node.body[0].col_offset + "..."]
        rows = [test.module.rows[test.node.lineno - 1], *gap, *test.module.rows[start:end]]
    return textwrap.dedent("\n".join(rows))


def signature_of(function: Function) -> Signature:
    """Every parameter is listed, so that a recorded call can be shown whole: the receiver last."""
    node, owner = function.node, function.owner
    positional = len(node.args.posonlyargs + node.args.args)
    required = range(has_receiver(function), positional - len(node.args.defaults))
    listed = [Parameter(p.arg, required=at in required) for at, p in enumerate(function.parameters)]
    ordered = (*listed[1:], listed[0]) if has_receiver(function) else tuple(listed)
    # Decorators decide what a body must be. Without them, a copy would also look independent.
    heading = [*(f"@{decorator}" for decorator in _decorators(node)), _header(node)]
    stub = "\n    ".join([f"class {owner.name}:", *heading]) if owner else "\n".join(heading)
    return Signature(node.name, "function", ordered, owner=owner.name if owner else None, stub=stub)


def has_receiver(function: Function) -> bool:
    positional = function.node.args.posonlyargs + function.node.args.args
    return bool(function.owner and positional and "staticmethod" not in _decorators(function.node))


def _room(reader: PromptBudget | None, excerpt: str, given: int) -> int:
    room = _SLOW_ROOM + min(given, _SLOW_ROOM) if reader and reader.slow else _ROOM
    if reader and reader.context:
        left = reader.context * CHARACTERS_A_TOKEN - _COPIES_OF_CODE * len(excerpt) - _FRAMING
        room = min(room, max(left, _LEAST_ROOM))
    return room


def _fitted(parts: dict[str, str], room: int, function: Function, announce: bool) -> dict[str, str]:
    kept, cuts = {}, []
    for name, text in parts.items():
        # No one part may crowd out all those after it.
        share = room if name == "the failing test" else room * 3 // 4
        if len(text) > share:
            short = text[:share].rpartition("\n")[0] or (text[:share] if share > 200 else "")
            cuts.append(f"{name} ({len(short):,} of {len(text):,} characters kept)")
            text = short and short + _CUT + "\n```" * (short.count("```") % 2)
        kept[name] = text
        room = max(0, room - len(text))
    if cuts and announce:
        emit(
            Notice(f"To fit the model, {function.qualified}'s context was cut: {', '.join(cuts)}.")
        )
    return kept


def _compact(docstring: str) -> str:
    """Without margins, blank lines and fences, which cost tokens and say nothing."""
    lines = (line.strip() for line in docstring.split("\n"))
    return "\n".join(line for line in lines if line and not line.startswith("```"))


def _titled(title: str, text: str) -> str:
    return text and f"{title}:\n{text}"


def _surroundings(function: Function) -> tuple[list[str], list[str]]:
    """One line for each name around the function: those that it uses, and the others."""
    mentioned = set().union(*map(names_in, function.node.body))
    used: list[str] = []
    unused: list[str] = []
    for statement in statements(function.module.tree):
        if statement is not function.node and statement not in function.classes:
            names = set(bound_by(statement))
            if names & mentioned:
                used += _declared(statement, function, in_full=True)
            elif names and not all(name.startswith("__") for name in names):
                unused += _declared(statement, function, in_full=False)
    if function.owner:
        used += _class_outline(function, function.owner, mentioned)
    return used, unused[:60]


def _class_outline(function: Function, owner: ast.ClassDef, mentioned: set[str]) -> Iterator[str]:
    yield _class_header(owner)
    attributes = {
        node.attr: None
        for member in owner.body
        if member is not function.node
        for node in ast.walk(member)
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        if isinstance(node.value, ast.Name) and node.value.id == "self"
    }
    if attributes:
        yield f"    # attributes: {', '.join(attributes)}"
    for member in owner.body:
        names = set(bound_by(member))
        if member is not function.node and names & {*mentioned, "__init__", "__len__"}:
            yield from (f"    {line}" for line in _declared(member, function, in_full=True))
    rest = [n for m in owner.body for n in bound_by(m) if n not in {*mentioned, function.name}]
    if rest:
        yield f"    # all members: {', '.join(dict.fromkeys(rest[:60]))}"


def _declared(statement: ast.stmt, function: Function, *, in_full: bool) -> list[str]:
    if isinstance(statement, Definition | ast.ClassDef):
        about = (ast.get_docstring(statement) or "").partition("\n")[0] if in_full else ""
        remark = f"  # {about}" if about else ""
        if isinstance(statement, ast.ClassDef):
            return [f"{_class_header(statement)} ...{remark}"]
        marks = [f"@{d}" for d in _decorators(statement) if d.endswith(("property", "method"))]
        return [*marks, f"{_header(statement)} ...{remark}"]
    if first_line(statement) <= function.first <= last_line(statement):
        return []
    text = ast.unparse(statement)
    most = _VALUE_LENGTH if in_full else _VALUE_LENGTH // 3
    return [text if len(text) <= most else text[:most] + " ..."]


def _class_header(node: ast.ClassDef) -> str:
    bases = ", ".join(map(ast.unparse, node.bases))
    return f"class {node.name}({bases}):" if bases else f"class {node.name}:"


def _header(node: Definition) -> str:
    word = "async def" if isinstance(node, ast.AsyncFunctionDef) else "def"
    returns = f" -> {ast.unparse(node.returns)}" if node.returns else ""
    return f"{word} {node.name}({ast.unparse(node.args)}){returns}:"


def _decorators(node: Definition) -> list[str]:
    return [ast.unparse(decorator) for decorator in node.decorator_list]
