"""A Python file as its definitions, each in a form that ignores comments, docstrings and layout."""

import ast
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, TypeAlias

from falsework.workspace.project.functions import bound_by, bound_by_alias, first_line, last_line

FunctionNode: TypeAlias = ast.FunctionDef | ast.AsyncFunctionDef
Kind: TypeAlias = Literal["function", "class", "constant", "import", "statements"]

TOP_LEVEL = "<module>"
_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")
_IGNORED = (*_BLOCKS, "ctx", "kind", "type_comment", "simple")


@dataclass(frozen=True, eq=False)
class Statement:
    """A simple statement, or the header of a compound one."""

    node: ast.AST
    context: str
    """The headers under which it lies."""
    annotated: bool = False
    """Its annotations may have an effect, as those of a dataclass's fields do."""
    origin: str = ""
    """For an import, where the one name that is meant comes from."""

    @cached_property
    def key(self) -> str:
        """Equal for two statements that read the same and lie in the same kind of block."""
        return self.context + (self.origin or _dump(self.node, annotations=self.annotated))

    @cached_property
    def lines(self) -> range:
        node = self.node
        if isinstance(node, ast.stmt) and not any(hasattr(node, name) for name in _BLOCKS):
            return range(node.lineno, last_line(node) + 1)
        placed = [part for part in self.parts[1:] if isinstance(part, ast.expr | ast.pattern)]
        starts = [part.lineno for part in (node, *placed) if hasattr(part, "lineno")]
        return range(min(starts), max([*starts, *(part.end_lineno or 0 for part in placed)]) + 1)

    @property
    def runs(self) -> bool:
        """Whether a tracer is told of it in every version of Python."""
        silent = ast.Global | ast.Nonlocal | ast.Try | ast.TryStar | ast.Pass
        return not isinstance(self.node, silent) and not _is_declaration(self.node)

    @cached_property
    def parts(self) -> list[ast.AST]:
        """Its nodes, without those of the blocks under it and of idle annotations."""
        parts, waiting = [self.node], _children(self.node, _BLOCKS + self._idle_fields)
        while waiting:
            parts.append(waiting.pop())
            waiting += _children(parts[-1], self._idle_fields)
        return parts

    @property
    def _idle_fields(self) -> tuple[str, ...]:
        return ("ctx",) if self.annotated else ("ctx", "annotation", "returns")

    @cached_property
    def names(self) -> frozenset[str]:
        """The variables and attributes that it mentions."""
        variables = [part.id for part in self.parts if isinstance(part, ast.Name)]
        attributes = [part.attr for part in self.parts if isinstance(part, ast.Attribute)]
        imported = [part.name for part in self.parts if isinstance(part, ast.alias)]
        return frozenset((*variables, *attributes, *imported))


@dataclass(eq=False)
class Definition:
    """All that a file says of one name. A property's getter and setter are one definition."""

    path: str
    name: str
    """Qualified, as in `Class.method.inner`."""
    kind: Kind
    parent: "Definition | None"
    rows: Sequence[str] = field(repr=False)
    """The lines of its file."""
    statements: list[Statement] = field(default_factory=list)
    """Its own: nested definitions have theirs."""
    nodes: list[ast.stmt] = field(default_factory=list)

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def owner(self) -> "Definition | None":
        """The class in whose body it stands."""
        return self.parent if self.parent and self.parent.kind == "class" else None

    @property
    def outermost_function(self) -> "Definition":
        """The function that it is nested in, or else itself."""
        outer, found = self.parent, self
        while outer:
            found = outer if outer.kind == "function" else found
            outer = outer.parent
        return found

    @property
    def is_special(self) -> bool:
        return self.short_name.startswith("__") and self.short_name.endswith("__")

    @property
    def is_public(self) -> bool:
        named = self.is_special or not self.short_name.startswith("_")
        return named and self.outermost_function is self and self.kind != "statements"

    @property
    def function(self) -> FunctionNode | None:
        return next((node for node in self.nodes if isinstance(node, FunctionNode)), None)

    @property
    def decorators(self) -> list[str]:
        listed = [d for node in self.nodes for d in getattr(node, "decorator_list", ())]
        called = [d.func if isinstance(d, ast.Call) else d for d in listed]
        return [ast.unparse(decorator).rpartition(".")[2] for decorator in called]

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(name for statement in self.statements for name in statement.names)

    @cached_property
    def text(self) -> str:
        spans = (self.rows[first_line(node) - 1 : last_line(node)] for node in self.nodes)
        return "\n".join(row for span in spans for row in span)

    def mentions(self, names: Collection[str]) -> bool:
        return any(name in self.text and name in self.names for name in names)

    def reads_as(self, other: "Definition", *, with_annotations: bool = False) -> bool:
        """Whether only comments, docstrings, layout and idle annotations tell the two apart."""
        contexts = [[(s.context, s.annotated) for s in d.statements] for d in (self, other)]
        if self.text == other.text and contexts[0] == contexts[1]:
            return True
        mine, theirs = (
            [replace(s, annotated=s.annotated or with_annotations).key for s in d.statements]
            for d in (self, other)
        )
        return mine == theirs


def read_definitions(path: str, text: str, tree: ast.Module) -> dict[str, Definition]:
    """Return a module's definitions by qualified name."""
    reader = _Reader(path, text.split("\n"))
    reader.block(tree.body, None, "")
    return reader.found


class _Reader:
    def __init__(self, path: str, rows: Sequence[str]) -> None:
        self.found: dict[str, Definition] = {}
        self._path, self._rows = path, rows

    def block(self, body: Sequence[ast.AST], scope: Definition | None, context: str) -> None:
        """`context` says under which headers the block lies."""
        for node in body:
            if isinstance(node, FunctionNode | ast.ClassDef):
                self._define(node, scope, context)
            elif not _is_text(node):
                self._add(node, scope, context)

    def _define(
        self, node: FunctionNode | ast.ClassDef, scope: Definition | None, context: str
    ) -> None:
        if any(ast.unparse(decorator).endswith("overload") for decorator in node.decorator_list):
            return
        kind: Kind = "class" if isinstance(node, ast.ClassDef) else "function"
        definition = self._named(node.name, kind, scope)
        if definition.kind != "function":
            definition.kind = kind
        if isinstance(
            node, ast.ClassDef
        ):  # the order of fields is that of a constructor's arguments
            context += repr(
                [
                    ast.unparse(n.target)
                    for n in node.body
                    if isinstance(n, ast.AnnAssign) and _has_fields(node)
                ]
            )
        definition.nodes.append(node)
        # Decorators may act on annotations. Without one, annotations change no call.
        definition.statements.append(Statement(node, context, annotated=bool(node.decorator_list)))
        self.block(node.body, definition, "")

    def _add(self, node: ast.AST, scope: Definition | None, context: str) -> None:
        in_function = scope is not None and scope.kind == "function"
        annotated = scope is not None and _has_fields(scope.nodes[-1])
        if _is_declaration(node) and not annotated:
            return
        statement = Statement(node, context, annotated)
        blocks = [name for name in _BLOCKS if getattr(node, name, None)]
        if scope and in_function:
            scope.statements.append(statement)
        elif not blocks and isinstance(node, ast.stmt):
            self._bind(node, statement, scope)
        for name in blocks:
            # Outside functions nothing is traced, so a condition counts with what stands under it.
            header = context + type(node).__name__ if in_function else statement.key
            self.block(getattr(node, name), scope, f"{header}.{name}/")

    def _bind(self, node: ast.stmt, statement: Statement, scope: Definition | None) -> None:
        """Add a statement of a module or a class to the names that it gives a value or alters."""
        if isinstance(node, ast.Import | ast.ImportFrom):
            module = f"{getattr(node, 'level', 0)} {getattr(node, 'module', '')}"
            bound = {
                bound_by_alias(a): replace(statement, origin=f"{module} {a.name}")
                for a in node.names
            }
            kind: Kind = "import"
        elif isinstance(node, ast.Pass):
            return
        elif names := bound_by(node) or self._altered(node, scope):
            bound, kind = dict.fromkeys(names, statement), "constant"
        else:
            bound, kind = {TOP_LEVEL: statement}, "statements"
        for name, binding in bound.items():
            definition = self._named(name, kind, scope)
            definition.nodes.append(node)
            definition.statements.append(binding)

    def _altered(self, node: ast.stmt, scope: Definition | None) -> list[str]:
        """Return the constant that a statement like `TABLE[key] = 1` or `TABLE.sort()` alters."""
        target: ast.AST | None = None
        match node:
            case ast.Assign(targets=[target, *_]) | ast.AugAssign(target=target):
                pass
            case ast.Expr(value=ast.Call(func=ast.Attribute() as target)):
                pass
        while isinstance(target, ast.Attribute | ast.Subscript):
            target = target.value
        if not isinstance(target, ast.Name):
            return []
        known = self.found.get(f"{scope.name}.{target.id}" if scope else target.id)
        return [target.id] if known and known.kind == "constant" else []

    def _named(self, name: str, kind: Kind, scope: Definition | None) -> Definition:
        qualified = f"{scope.name}.{name}" if scope else name
        return self.found.setdefault(
            qualified, Definition(self._path, qualified, kind, scope, self._rows)
        )


def _is_text(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _is_declaration(node: ast.AST) -> bool:
    return isinstance(node, ast.AnnAssign) and node.value is None


def _has_fields(node: ast.stmt) -> bool:
    """Whether a class may turn annotations into fields, as a dataclass or a named tuple does."""
    return isinstance(node, ast.ClassDef) and bool(node.decorator_list or node.bases)


def _children(node: ast.AST, without: Collection[str]) -> list[ast.AST]:
    values = [getattr(node, name, None) for name in node._fields if name not in without]
    listed = (child for value in values for child in (value if type(value) is list else [value]))
    return [child for child in listed if isinstance(child, ast.AST)]


def _dump(node: ast.AST, *, annotations: bool) -> str:
    """Return a statement's own syntax as text."""
    if isinstance(node, ast.AnnAssign) and node.value and not annotations:
        node = ast.Assign([node.target], node.value)
    left_out = {"ctx", "kind", "type_comment", *(() if annotations else ("annotation", "returns"))}

    def text(value: object) -> str:
        if isinstance(value, list):
            return f"[{','.join(map(text, value))}]"
        if not isinstance(value, ast.AST):
            return hex(value) if type(value) is int else repr(value)
        fields = (text(part) for name, part in ast.iter_fields(value) if name not in left_out)
        return f"{type(value).__name__}({','.join(fields)})"

    omitted = {*_IGNORED, *left_out, *(["name"] if hasattr(node, "decorator_list") else [])}
    own = [value for name, value in ast.iter_fields(node) if name not in omitted]
    return type(node).__name__ + text(own)
