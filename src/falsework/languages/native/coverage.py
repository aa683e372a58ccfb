"""Line coverage, by a probe that is put before each statement of a program's source.

A probe adds no line, so errors keep their places. It needs no tool besides the compiler.
"""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, TypeAlias

from falsework.languages.native import grammar
from falsework.languages.native.dialect import Dialect
from falsework.languages.native.lexer import lex, word_set
from falsework.languages.native.outline import outline, walk
from falsework.languages.native.syntax import unclosed

if TYPE_CHECKING:
    from tree_sitter import Node

MAX_PROBES = 65_532
"""As many as the C++ harness has room for."""

_BODIES = word_set("compound_statement block constructor_body")
_SEQUENCES = _BODIES | word_set(
    "case_statement switch_block_statement_group labeled_statement "
    "preproc_if preproc_ifdef preproc_else preproc_elif"
)
"""Nodes in which one statement may follow another."""
_OTHER_STATEMENTS = word_set(
    "declaration local_variable_declaration for_range_loop switch_expression "
    "explicit_constructor_invocation"
)
_LABELLED = word_set("case_statement switch_block_statement_group switch_rule catch_clause")
_IDLE_WORDS = word_set("{ } ( ) ; else do try finally")
"""A line that holds only these does nothing of its own."""


Probes: TypeAlias = tuple[frozenset[int], ...]
"""For each probe, the lines of its statement, less those of the statements inside it."""


@dataclass(frozen=True)
class Probed:
    """A program with probes, numbered from 0."""

    code: str
    lines: Probes = ()


def runnable_lines(code: str) -> frozenset[int]:
    """Return the lines inside functions' bodies that do something when they run."""
    functions = (item for _, item in walk(outline(code)) if item.kind == "function")
    return frozenset(
        lexeme.line
        for function in functions
        for lexeme in function.lexemes[len(function.header) :]
        if lexeme.kind != "directive" and lexeme.text not in _IDLE_WORDS
    )


@lru_cache(maxsize=32)
def with_probes(dialect: Dialect, code: str) -> Probed:
    """Return the code with probes, or with none if it is plainly broken or too long.

    Macros can mislead the grammar. The result then does not compile, and callers use the original.
    """
    if unclosed(code, lex(code)):
        return Probed(code)
    insertions: list[tuple[int, str]] = []
    lines: list[set[int]] = []
    starts: list[tuple[int, int]] = []
    labels: list[Node] = []
    pending: list[tuple[Node, set[int], bool]] = [(grammar.parse(dialect.name, code), set(), False)]
    while pending:
        node, owner, in_body = pending.pop()
        in_body = in_body or node.type in _BODIES
        latest = owner
        for child in node.children:
            if in_body and _is_statement(child, node):
                probe = dialect.probe.format(len(lines))
                # A statement that can take no probe counts as part of the one before it.
                if edits := list(_insertions(dialect, child, node, probe)):
                    insertions += edits
                    starts.append((child.start_byte, len(lines)))
                    latest = set()
                    lines.append(latest)
                pending.append((child, latest, in_body))
            elif child.type in _BODIES:
                pending.append((child, latest, in_body))
            elif node.type in _LABELLED and not child.type.startswith("preproc"):
                labels.append(child)
            elif child.child_count:
                pending.append((child, owner, in_body))
            elif child.type not in _IDLE_WORDS and not child.is_extra and not child.is_missing:
                owner.add(child.start_point[0] + 1)
    if len(lines) > MAX_PROBES:
        return Probed(code)
    starts.sort()
    for label in labels:  # `case 1:` or `catch (...)` has run if the statement after it has
        following = bisect_left(starts, (label.end_byte, 0))
        if following < len(starts) and not label.is_extra:
            lines[starts[following][1]].add(label.start_point[0] + 1)
    return Probed(_inserted(code, insertions), tuple(map(frozenset, lines)))


def _is_statement(node: "Node", parent: "Node") -> bool:
    """Return whether a node is a statement of its own, and no block or part of a loop's head."""
    if node.type in ("compound_statement", "case_statement", "init_statement"):
        return False
    if not (node.type.endswith("_statement") or node.type in _OTHER_STATEMENTS):
        return False
    if parent.type in _SEQUENCES or parent.type in ("else_clause", "switch_rule"):
        return True
    return any(
        node == parent.child_by_field_name(x) for x in ("body", "consequence", "alternative")
    )


def _insertions(
    dialect: Dialect, node: "Node", parent: "Node", probe: str
) -> Iterator[tuple[int, str]]:
    """Yield the offsets and texts that probe one statement and leave its meaning as it was."""
    start, end = node.start_byte, node.end_byte
    if dialect.name != "java":
        if parent.type not in _SEQUENCES:
            # Braces would mend a macro of several statements, and so hide that bug.
            yield start, f"if (!{probe}); else "
        elif _follows_whole_statement(node):
            yield start, f"{probe}; "
    elif node.type == "explicit_constructor_invocation":  # nothing may come before `super(...)`
        yield end, f" {probe};"
    elif parent.type == "lambda_expression" or parent.type == "labeled_statement":
        return
    elif parent.type in _SEQUENCES:
        yield start, f"{probe}; "
    else:
        yield start, f"{{ {probe}; " + ("yield " if _gives_value(node, parent) else "")
        yield end, "}"


def _follows_whole_statement(node: "Node") -> bool:
    """Return whether what comes before is complete, as the head of a loop macro is not."""
    before = node.prev_sibling
    while before is not None and before.is_extra and before.type == "comment":
        before = before.prev_sibling
    if before is None or before.type.startswith("preproc") or before.type == "\n":
        return True
    if node.parent and before == node.parent.child_by_field_name("name"):  # as in `#ifdef LOCAL`
        return True
    return (before.text or b"").endswith((b";", b"{", b"}", b":"))


def _gives_value(node: "Node", parent: "Node") -> bool:
    """Return whether a statement is the value of a case of one of Java's switch expressions."""
    if parent.type != "switch_rule" or node.type != "expression_statement":
        return False
    switch = parent.parent and parent.parent.parent
    return bool(switch and switch.parent and not _is_statement(switch, switch.parent))


def _inserted(code: str, insertions: list[tuple[int, str]]) -> str:
    source = code.encode("utf-8", "replace")
    parts, done = [], 0
    # Where one statement ends and the next begins, the closing brace comes first.
    for offset, text in sorted(insertions, key=lambda edit: (edit[0], edit[1] != "}")):
        parts += [source[done:offset].decode("utf-8"), text]
        done = offset
    return "".join([*parts, source[done:].decode("utf-8")])
