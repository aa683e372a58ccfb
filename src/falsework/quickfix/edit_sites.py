"""Find the places at which a parsed program can be edited, and build edits for them."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, pairwise

from falsework.core.signature import Signature
from falsework.languages.python import roles
from falsework.languages.python.parser import parse
from falsework.quickfix.edit import Edit, contrast
from falsework.quickfix.scopes import VariableScope, names_in, scopes_of

LEAVES = (ast.Return, ast.Break, ast.Continue, ast.Raise)
LOOPS = (ast.For, ast.While)

_ATOM = re.compile(r"[\w.]+|\[\]|\{\}|\"[^\"]*\"|'[^']*'")
_TIGHT = (ast.BinOp, ast.UnaryOp, ast.Attribute, ast.Starred, ast.Await)
_LOOSE = (ast.BoolOp, ast.IfExp, ast.Lambda, ast.Compare, ast.NamedExpr)
_NOT_CODE = ("annotation", "returns")


@dataclass(frozen=True)
class ParsedProgram:
    """A program that parses, with the source span and the scope of each node."""

    code: str
    entry: Signature | None = None
    _spans: dict[ast.AST, tuple[int, int]] = field(default_factory=dict)

    @cached_property
    def tree(self) -> ast.Module:
        return parse(self.code) or ast.Module([], [])

    @cached_property
    def rows(self) -> list[str]:
        return self.code.split("\n")

    @cached_property
    def _row_starts(self) -> list[int]:
        return [0, *accumulate(len(row) + 1 for row in self.rows)]

    @cached_property
    def parents(self) -> dict[ast.AST, ast.AST]:
        return {child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)}

    @cached_property
    def scopes(self) -> dict[ast.AST, VariableScope]:
        """For each node, the scope that it lies in."""
        return scopes_of(self.tree, self.entry)

    @cached_property
    def nodes(self) -> list[ast.stmt | ast.expr]:
        """The nodes to edit: all but the user's tests, annotations, docstrings and f-strings."""
        declarations = (ast.ClassDef, ast.Import, ast.ImportFrom)
        only_declares = all(isinstance(top, declarations) for top in self.tree.body)
        # Finding usage is slow, and a file of classes that names no `test` or `Test` has none.
        unused = only_declares and "est" not in self.code
        usage = [] if unused else roles.usage(self.code, self.entry)
        tops = [x for x in self.tree.body if not any(s.first <= x.lineno <= s.last for s in usage)]
        return [node for top in tops for node in _editable(top)]

    @cached_property
    def numbers(self) -> list[int]:
        """The integer literals, in order of appearance."""
        values = (node.value for node in self.nodes if isinstance(node, ast.Constant))
        return list(dict.fromkeys(v for v in values if type(v) is int and v < 10**18))

    @cached_property
    def lookups(self) -> dict[VariableScope, dict[str, set[str]]]:
        """The items and fields that each scope mentions, with the names that each needs."""
        found: dict[VariableScope, dict[str, set[str]]] = {}
        for node in self.nodes:
            called = getattr(self.parents[node], "func", None) is node
            if isinstance(node, ast.Attribute | ast.Subscript) and not called:
                names = {x.id for x in names_in(node)}
                found.setdefault(self.scopes[node], {})[self.text(node)] = names
        return found

    def offset(self, line: int, column: int = 0) -> int:
        """Return a position in the text. `column` counts bytes, as the parser does."""
        row = self.rows[line - 1] if line <= len(self.rows) else ""
        characters = column if row.isascii() else len(row.encode()[:column].decode())
        return min(self._row_starts[line - 1] + characters, len(self.code))

    def span(self, node: ast.stmt | ast.expr | ast.keyword | ast.arg) -> tuple[int, int]:
        if node not in self._spans:
            end = self.offset(node.end_lineno or node.lineno, node.end_col_offset or 0)
            self._spans[node] = self.offset(node.lineno, node.col_offset), end
        return self._spans[node]

    def text(self, node: ast.stmt | ast.expr | ast.keyword) -> str:
        start, end = self.span(node)
        return self.code[start:end]

    def operand(self, node: ast.expr) -> str:
        """Return the node's text, bracketed if an operator beside it could split it."""
        compound = isinstance(node, (ast.BinOp, ast.UnaryOp, *_LOOSE))
        return f"({self.text(node)})" if compound else self.text(node)

    def margin(self, statement: ast.stmt) -> str | None:
        """Return a statement's indentation, or None if it does not begin its line."""
        before = self.code[self.offset(statement.lineno) : self.span(statement)[0]]
        return None if before.strip() else before

    def row_end(self, statement: ast.stmt) -> int:
        line = statement.end_lineno or statement.lineno
        return self.offset(line) + len(self.rows[line - 1])

    def statement(self, node: ast.AST) -> ast.stmt:
        while not isinstance(node, ast.stmt):
            node = self.parents[node]
        return node

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            node = self.parents[node]
            yield node

    def block(self, statement: ast.stmt) -> list[ast.stmt]:
        """Return the list of statements that holds this one."""
        parent = self.parents[statement]
        blocks = (getattr(parent, part, []) for part in ("body", "orelse", "finalbody"))
        return next(block for block in blocks if statement in block)

    def following(self, statement: ast.stmt) -> ast.stmt | None:
        """Return the next statement of the same block."""
        return dict(pairwise(self.block(statement))).get(statement)

    def replace(self, node: ast.stmt | ast.expr, text: str, weight: float, fault: str = "") -> Edit:
        """Return an edit that replaces a node with text that binds at least as tightly."""
        return Edit(((*self.span(node), text),), node.lineno, weight, fault)

    def substitute(self, node: ast.expr, text: str, weight: float) -> Edit:
        """Return an edit that replaces a node with a sum or the like, bracketed if need be."""
        start, end = self.span(node)
        parent = self.parents[node]
        subject = isinstance(parent, ast.Subscript) and parent.value is node
        leads_sum = (
            isinstance(parent, ast.BinOp)
            and isinstance(parent.op, ast.Add | ast.Sub)
            and (parent.left is node or isinstance(parent.op, ast.Add))
        )
        bracketed = self.code[start - 1 : start] == "(" and self.code[end : end + 1] == ")"
        if (subject or isinstance(parent, _TIGHT)) and not (leads_sum or bracketed):
            text = text if _ATOM.fullmatch(text) else f"({text})"
        return self.replace(node, text, weight)

    def reduce(self, node: ast.expr, part: ast.expr, weight: float) -> Edit:
        """Return an edit that keeps only one part of an expression."""
        if isinstance(part, _LOOSE) and isinstance(self.parents[node], (*_TIGHT, *_LOOSE)):
            same = isinstance(node, ast.BoolOp) and not isinstance(part, ast.BoolOp | ast.IfExp)
            return self.replace(node, self.text(part) if same else self.operand(part), weight)
        if isinstance(part, ast.BinOp | ast.UnaryOp):
            return self.substitute(node, self.text(part), weight)
        return self.replace(node, self.text(part), weight)

    def within(
        self, node: ast.stmt | ast.expr, start: int, end: int, text: str, weight: float
    ) -> Edit:
        """Return an edit of a span inside a node, which is described by the whole node."""
        return Edit(((start, end, text),), node.lineno, weight, "", self.span(node))

    def exchange(self, node: ast.expr, one: ast.expr, other: ast.expr, weight: float) -> Edit:
        """Return an edit that swaps two parts of a node."""
        (a, b), (c, d) = sorted([self.span(one), self.span(other)])
        return self.within(node, a, d, self.code[c:d] + self.code[b:c] + self.code[a:b], weight)

    def delete(self, statement: ast.stmt, weight: float) -> Edit:
        """Return an edit that removes a statement, leaving `pass` where one is needed."""
        start, end = self.span(statement)
        fault = contrast(self.code[start:end], "")
        rest = self.code[end : self.row_end(statement)].strip()
        alone = self.margin(statement) is not None and rest[:1] in ("", "#")
        if len(self.block(statement)) == 1 or not alone:
            return Edit(((start, end, "pass"),), statement.lineno, weight, fault)
        end = min(self.row_end(statement) + 1, len(self.code))
        return Edit(((self.offset(statement.lineno), end, ""),), statement.lineno, weight, fault)

    def insert(self, anchor: ast.stmt, text: str, weight: float, *, after: bool) -> Iterator[Edit]:
        """Yield an edit that adds a statement beside `anchor`, if that begins its line."""
        margin = self.margin(anchor)
        if margin is None or self.text(anchor).startswith("elif"):
            return
        rows = margin + text.replace("\n", f"\n{margin}")
        first = min([anchor.lineno, *(d.lineno for d in getattr(anchor, "decorator_list", []))])
        at = self.row_end(anchor) if after else self.offset(first)
        fault = contrast("", text) + (" after it" if after else " before it")
        yield Edit(((at, at, f"\n{rows}" if after else f"{rows}\n"),), anchor.lineno, weight, fault)


def is_docstring(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _editable(top: ast.AST) -> Iterator[ast.stmt | ast.expr]:
    stack = [top]
    while stack:
        node = stack.pop()
        if is_docstring(node):
            continue
        if isinstance(node, ast.stmt | ast.expr):
            yield node
        if isinstance(node, ast.JoinedStr):
            continue
        for name, value in reversed(list(ast.iter_fields(node))):
            children = value if isinstance(value, list) else [value]
            if name not in _NOT_CODE:
                stack += [child for child in reversed(children) if isinstance(child, ast.AST)]
